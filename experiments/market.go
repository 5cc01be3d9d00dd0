package experiments

import (
	"context"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/solve"
)

// quickEffort replaces the time and the rounds of every search in a quick run.
const quickEffort = "rounds=0.2"

// planners may be named where a market could be. They take no policy.
var planners = []string{solve.Central, solve.Hindsight}

// Markets lists the markets and planners that a study may name. Settings may
// follow a name, as in "trade view=5 loss=0.1".
func Markets() []string { return slices.Concat(market.Names(), planners) }

// splitMarket returns a spec's name and its settings.
func splitMarket(spec string) (name string, settings []string) {
	words := strings.Fields(spec)
	if len(words) == 0 {
		return "", nil
	}
	return strings.ToLower(words[0]), words[1:]
}

func joinMarket(name string, settings []string) string {
	return strings.Join(append([]string{name}, settings...), " ")
}

func isPlanner(spec string) bool {
	name, _ := splitMarket(spec)
	return slices.Contains(planners, name)
}

// searches reports whether a market improves schedules, and so has an effort and a foresight.
func searches(spec string) bool {
	name, _ := splitMarket(spec)
	return name == market.Trading || isPlanner(name)
}

// testUnder begins a test under a market. The foresight is taken out of the spec,
// so that its path can be found from the study's, and a key can hold its contents.
func (s *Study) testUnder(spec string, quick bool) (test Test) {
	if !searches(spec) {
		return Test{Market: spec}
	}
	name, settings := splitMarket(spec)
	var kept []string
	for _, setting := range settings {
		switch key, value, _ := strings.Cut(setting, "="); {
		case key == "foresight":
			if test.Foresight = value; !slices.Contains([]string{"", schedule.Shipped, schedule.None}, strings.ToLower(value)) {
				test.Foresight = s.path(value)
			}
		case !quick || key != "time" && key != "rounds":
			kept = append(kept, setting)
		}
	}
	if quick {
		kept = append(kept, quickEffort)
	}
	test.Market = joinMarket(name, kept)
	return test
}

// options returns how the test's days are run, but for the policies and the seed.
func (t *Test) options() (options sim.Options, err error) {
	options.Traffic = true
	if err := options.SetMarket(t.Market, Markets()...); err != nil {
		return options, err
	}
	if options.Foresight, err = schedule.NamedForesight(t.Foresight); err == nil && isPlanner(t.Market) {
		err = solve.Check(&options)
	}
	return options, err
}

func play(ctx context.Context, setup *freight.Setup, options sim.Options) (*freight.Plan, error) {
	if isPlanner(options.Market) {
		return solve.Run(ctx, setup, options, 1)
	}
	return sim.Run(ctx, setup, options)
}
