package freight

import "fmt"

// A rule is one that a day may use beyond the basic ones.
type rule uint8

const (
	euHours rule = iota
	shiftEnds
	openingHours
	placeHandling
	destinationDeadlines
	cutoffs
	chains
	skills
	pins
	priorities
	risingCost
	prices
	roadTimes
	speeds
	disrupted
)

var ruleNames = [...]string{
	euHours: "EU driving time", shiftEnds: "shift ends", openingHours: "opening hours", placeHandling: "handling at places",
	destinationDeadlines: "deadlines at the destination", cutoffs: "cut-offs", chains: "orders in sequence", skills: "skills",
	pins: "pinned or forbidden trucks", priorities: "priorities", risingCost: "rising cost of lateness", prices: "charter prices",
	roadTimes: "road times", speeds: "speeds by time of day", disrupted: "disruptions",
}

type ruleSet uint32

func (s *ruleSet) add(r rule, used bool) {
	if used {
		*s |= 1 << r
	}
}

// basic reports whether none of the rules can stop or refuse a truck.
func (s ruleSet) basic() bool { return s&^(1<<risingCost|1<<disrupted) == 0 }

// applied adds the rules of the day as a whole to those that were met, and names them all.
func (c *compiler) applied() []string {
	c.used.add(euHours, c.rules.EUHours)
	c.used.add(risingCost, c.rules.LatenessDoubles > 0)
	c.used.add(roadTimes, c.rules.Roads != nil)
	c.used.add(speeds, len(c.rules.Speeds) > 0)
	c.used.add(disrupted, c.day.Disruptions != nil)
	names := []string{"basic"}
	for r, name := range ruleNames {
		if c.used&(1<<r) == 0 {
			continue
		}
		if rule(r) == roadTimes && c.rules.Roads.Source != "" {
			name = fmt.Sprintf("%s from %s", name, c.rules.Roads.Source)
		}
		names = append(names, name)
	}
	return names
}
