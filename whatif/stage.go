package whatif

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/whatif/internal/coevolve"
)

// A catalogue is a vocabulary whose attributes each make a change to a day.
type catalogue struct {
	vocabulary
	changes []change
	traits  []traits
	// numbers holds the number of each trait.
	numbers map[label]uint64
	// column is the one that is being filled.
	column int
}

// A change alters a stage. It draws its particulars from rng.
type change func(s *stage, rng *rand.Rand)

// newColumn starts a column: the changes that are offered until the next exclude each other.
func (c *catalogue) newColumn() { c.column = c.nextColumn() }

// offer adds an attribute to the column that is being filled.
func (c *catalogue) offer(words string, l label, budget, cost int, apply change) {
	c.add(words, coevolve.Attribute{Column: c.column, Budget: budget, Cost: cost})
	c.changes, c.traits = append(c.changes, apply), append(c.traits, c.traitsOf(l))
}

// A stage is a copy of a day, and of its policies, that may be changed.
type stage struct {
	freight.Day
	policies policy.Mix
	// switched lists the changes of policy, as --policy takes them.
	switched []string
	// ids holds those that are taken, by a truck or an order.
	ids map[string]bool
}

// stage returns the day under some conditions and decisions. Each attribute has its
// own stream, so for one seed a disruption strikes alike whatever is decided.
func (f *Fleet) stage(sets [2]set, seed uint64) *stage {
	s := &stage{Day: *f.setup.Day, policies: f.spec.Run.Policies}
	s.Trucks, s.Orders = slices.Clone(s.Trucks), slices.Clone(s.Orders)
	s.policies.ByType = maps.Collect(maps.All(s.policies.ByType))
	if s.Disruptions != nil {
		s.Disruptions = new(*s.Disruptions)
	}
	for role, chosen := range sets {
		for _, a := range chosen {
			f.catalogues[role].changes[a](s, forStaging.stream(seed, int(a)))
		}
	}
	return s
}

// disruptions returns the stage's own, whose lists must be clipped before they grow.
func (s *stage) disruptions() *freight.Disruptions {
	if s.Disruptions == nil {
		s.Disruptions = &freight.Disruptions{}
	}
	return s.Disruptions
}

// newID returns an id that no truck or order has: a word and a number.
func (s *stage) newID(word string, from int) string {
	if s.ids == nil {
		s.ids = make(map[string]bool, len(s.Trucks)+len(s.Orders))
		for i := range s.Trucks {
			s.ids[s.Trucks[i].ID] = true
		}
		for i := range s.Orders {
			s.ids[s.Orders[i].ID] = true
		}
	}
	for number := from; ; number++ {
		if id := word + "-" + strconv.Itoa(number); !s.ids[id] {
			s.ids[id] = true
			return id
		}
	}
}

// later returns a time that is moved by some minutes, but not out of a day's range.
func later(time, minutes float64) float64 { return min(max(time+minutes, 0), freight.MaxMinutes) }

// laterIfSet is [later] for a time that may be absent.
func laterIfSet(time *float64, minutes float64) *float64 {
	if time == nil {
		return nil
	}
	return new(later(*time, minutes))
}

// sortInto returns the positions from 0 to n by their keys, and the keys in the order first met.
func sortInto[K comparable](n int, key func(i int) K) (keys []K, members map[K][]int) {
	members = map[K][]int{}
	for i := range n {
		k := key(i)
		if members[k] == nil {
			keys = append(keys, k)
		}
		members[k] = append(members[k], i)
	}
	return keys, members
}
