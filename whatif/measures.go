package whatif

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

var (
	// charterStarts are in minutes after the first shift's start, and shiftMoves after a truck's own.
	charterStarts = [...]float64{-120, 0, 240}
	shiftMoves    = [...]float64{-120, -60, 120}
)

// nearbyTerminals is how many other terminals a truck may be moved to.
const nearbyTerminals = 2

// A crew is the trucks of one type with one home. They are taken as alike, so that
// what is learnt of one serves for all.
type crew struct {
	words  string
	trucks []int
}

// crews sorts the trucks by type and by the terminal that is their home, if any is.
func crews(day *freight.Day) (all []crew) {
	type key struct {
		truckType string
		terminal  int
	}
	keys, members := sortInto(len(day.Trucks), func(i int) key { return key{day.Trucks[i].Type, homeTerminal(day, &day.Trucks[i])} })
	for _, k := range keys {
		home := "no terminal"
		if k.terminal >= 0 {
			home = terminalName(day, k.terminal)
		}
		all = append(all, crew{fmt.Sprintf("%s trucks based at %s", k.truckType, home), members[k]})
	}
	return all
}

func homeTerminal(day *freight.Day, t *freight.Truck) int {
	return slices.IndexFunc(day.Terminals, func(p freight.Place) bool { return p.Lat == t.Home.Lat && p.Lon == t.Home.Lon })
}

// lots returns the numbers of trucks that one decision may be about: 1, 2, 3, 6, 12 and so on, and the most.
func lots(most int) (sizes []int) {
	for n := 1; n < 2*most; n += max(n/3*3, 1) {
		sizes = append(sizes, min(n, most))
	}
	return slices.Compact(sizes)
}

// measuresFor returns all that may be decided on a day, within the budgets.
func measuresFor(setup *freight.Setup, spec *FleetSpec) *catalogue {
	c := &catalogue{}
	c.Budgets = spec.Budgets.ofDecisions()
	c.offerCharters(setup.Day)
	for _, crew := range crews(setup.Day) {
		c.offerShifts(setup.Day, crew)
		c.offerHomes(setup, crew)
	}
	c.offerPolicies(setup.Day, spec)
	return c
}

func (c *catalogue) offerCharters(day *freight.Day) {
	var starts []float64
	for _, minutes := range charterStarts {
		starts = append(starts, later(firstStart(day), minutes))
	}
	offer := func(name string, home freight.Place) {
		for _, start := range slices.Compact(slices.Clone(starts)) {
			c.newColumn()
			for _, n := range lots(c.Budgets[charterBudget]) {
				words := fmt.Sprintf("hire %s at %s from %s", counted(n, "charter"), name, clock(start))
				c.offer(words, label{"charter", name, clock(start)}, charterBudget, n, func(s *stage, _ *rand.Rand) {
					for i := range n {
						s.Trucks = append(s.Trucks, freight.Truck{ID: s.newID(freight.Charter, i+1), Type: freight.Charter, Home: home, Start: start})
					}
				})
			}
		}
	}
	for i, terminal := range day.Terminals {
		offer(terminalName(day, i), terminal)
	}
	if len(day.Terminals) == 0 {
		offer("the home of "+day.Trucks[0].ID, day.Trucks[0].Home)
	}
}

// offerShifts moves the whole shifts of a crew's first trucks.
func (c *catalogue) offerShifts(day *freight.Day, crew crew) {
	c.newColumn()
	for _, n := range lots(min(c.Budgets[shiftBudget], len(crew.trucks))) {
		moved := crew.trucks[:n]
		for _, minutes := range shiftMoves {
			if slices.ContainsFunc(moved, func(i int) bool { return day.Trucks[i].Start+minutes < 0 }) {
				continue
			}
			way := "later"
			if minutes < 0 {
				way = "earlier"
			}
			words := fmt.Sprintf("start %d of the %s %s %s (%s)", n, crew.words, counted(int(math.Abs(minutes))/60, "hour"), way, truckIDs(day, moved))
			c.offer(words, label{"shift", crew.words, fmt.Sprint(minutes)}, shiftBudget, n, func(s *stage, _ *rand.Rand) {
				for _, i := range moved {
					t := &s.Trucks[i]
					t.Start, t.End = later(t.Start, minutes), laterIfSet(t.End, minutes)
				}
			})
		}
	}
}

// offerHomes moves a crew's last trucks to one of the nearest terminals that they may visit.
func (c *catalogue) offerHomes(setup *freight.Setup, crew crew) {
	day, terminals, sample := setup.Day, setup.Rules.Terminals, &setup.Trucks[crew.trucks[0]]
	home := homeTerminal(day, &day.Trucks[crew.trucks[0]])
	var targets []int
	for i := range terminals {
		if i != home && freight.MayVisit(sample.Type, terminals[i].Zone) {
			targets = append(targets, i)
		}
	}
	km := func(i int) float64 { return sample.At.Km(&terminals[i].Point) }
	slices.SortStableFunc(targets, func(a, b int) int { return cmp.Compare(km(a), km(b)) })
	c.newColumn()
	for _, n := range lots(min(c.Budgets[homeBudget], len(crew.trucks))) {
		moved := crew.trucks[len(crew.trucks)-n:]
		for _, target := range targets[:min(len(targets), nearbyTerminals)] {
			words := fmt.Sprintf("move %d of the %s to %s (%s)", n, crew.words, terminalName(day, target), truckIDs(day, moved))
			c.offer(words, label{"home", crew.words, terminalName(day, target)}, homeBudget, n, func(s *stage, _ *rand.Rand) {
				for _, i := range moved {
					s.Trucks[i].Home = day.Terminals[target]
				}
			})
		}
	}
}

func (c *catalogue) offerPolicies(day *freight.Day, spec *FleetSpec) {
	if spec.Budgets.Policies == 0 {
		return
	}
	types, _ := trucksByType(day)
	for _, name := range types {
		c.newColumn()
		for _, p := range spec.Alternatives {
			words := fmt.Sprintf("have the %s trucks follow the policy %s", name, p.Name)
			c.offer(words, label{"policy", name, p.Name}, policyBudget, 1, func(s *stage, _ *rand.Rand) {
				s.policies.ByType[name], s.switched = p.Policy, append(s.switched, name+"="+p.Name)
			})
		}
	}
}

func truckIDs(day *freight.Day, trucks []int) string {
	ids := make([]string, len(trucks))
	for i, truck := range trucks {
		ids[i] = day.Trucks[truck].ID
	}
	return listed(ids)
}
