package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/valid"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
)

// A Lineup adds rivals to a study: each of its policies under each of its markets,
// and each planner once.
type Lineup struct {
	// Policies defaults to the shipped one, and Markets to first-free.
	Policies []Fixed  `json:"policies,omitzero"`
	Markets  []string `json:"markets,omitzero" toml:"markets"`
	// Name is what results call a lone rival.
	Name string `json:"name,omitzero" toml:"name"`
	// Title makes a sweep of the rivals: they get a chart of their own, and are set against the first.
	Title string `json:"title,omitzero" toml:"title"`
	// On names the one set of days that they play. If it is empty, they play all.
	On string `json:"on,omitzero" toml:"days"`

	variants []Variant
}

// ParseRival reads a rival as results name it: "closest", "q (trade view=5)" or "central time=1s".
func ParseRival(name string) Lineup {
	if isPlanner(name) {
		return Lineup{Markets: []string{name}}
	}
	if i := strings.LastIndex(name, " ("); i >= 0 && strings.HasSuffix(name, ")") {
		return Lineup{Policies: []Fixed{ParseFixed(name[:i])}, Markets: []string{name[i+2 : len(name)-1]}}
	}
	return Lineup{Policies: []Fixed{ParseFixed(name)}}
}

// rivalName is the inverse of [ParseRival].
func rivalName(policy, spec string) string {
	switch {
	case policy == "":
		return spec
	case spec == market.FirstFree:
		return policy
	}
	return policy + " (" + spec + ")"
}

// lineups returns all that play on a set of days: the yardsticks, the study's own
// policies and variants under its markets, and its further rivals.
func (s *Study) lineups(set *DaySet) []Lineup {
	lineups := []Lineup{{Policies: []Fixed{{yardsticks[0]}, {yardsticks[1]}}}}
	if len(s.Policies)+len(s.Variants)+len(s.Markets) > 0 {
		lineups = append(lineups, Lineup{Policies: s.Policies, Markets: s.Markets, variants: s.Variants})
	}
	for _, l := range s.Rivals {
		if l.On == "" || l.On == set.Name {
			lineups = append(lineups, l)
		}
	}
	return lineups
}

func (l *Lineup) policies() []Fixed {
	if len(l.Policies)+len(l.variants) == 0 {
		return []Fixed{{policy.DefaultName}}
	}
	return l.Policies
}

func (l *Lineup) markets() []string {
	if len(l.Markets) == 0 {
		return []string{market.FirstFree}
	}
	return l.Markets
}

// entries lists the rivals, without their jobs.
func (l *Lineup) entries() (entries []*entry) {
	for _, spec := range l.markets() {
		spec = joinMarket(splitMarket(spec))
		add := func(e entry) {
			e.name, e.market = cmp.Or(l.Name, rivalName(e.policy, spec)), spec
			entries = append(entries, &e)
		}
		if isPlanner(spec) {
			add(entry{})
			continue
		}
		for _, fixed := range l.policies() {
			add(entry{policy: fixed.Name(), fixed: fixed})
		}
		for i := range l.variants {
			add(entry{policy: l.variants[i].Name, variant: &l.variants[i]})
		}
	}
	return entries
}

// validateMarkets returns all that is wrong with some specs, and the files that they name.
func (s *Study) validateMarkets(specs []string) error {
	faults := []error{distinct("markets", specs)}
	for _, spec := range specs {
		test := s.testUnder(spec, false)
		_, err := test.options()
		faults = append(faults, under("markets", err))
	}
	return errors.Join(faults...)
}

func (s *Study) validateLineup(ctx context.Context, l *Lineup, samples []*freight.Day, sets []string) error {
	faults := []error{s.validateMarkets(l.Markets)}
	for _, fixed := range l.Policies {
		faults = append(faults, fixed.validate(ctx, s.Own, samples))
	}
	if l.On != "" {
		faults = append(faults, valid.OneOf("days", l.On, sets...))
	}
	if len(l.Policies) > 0 && !slices.ContainsFunc(l.markets(), func(spec string) bool { return !isPlanner(spec) }) {
		faults = append(faults, fmt.Errorf("%s takes no policy", l.Markets[0]))
	}
	if l.Name != "" && len(l.policies())*len(l.markets()) > 1 {
		faults = append(faults, fmt.Errorf("name %q is for one policy under one market; several take a title", l.Name))
	}
	return errors.Join(faults...)
}
