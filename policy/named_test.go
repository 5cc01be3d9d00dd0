package policy_test

import (
	"reflect"
	"testing"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/actors"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func TestShippedNetworksHalveTheBaselinesLatenessOnEitherEngine(t *testing.T) {
	setup, err := sim.Draw(sim.Scenario{Number: 4}, 1)
	if err != nil {
		t.Fatal(err)
	}
	baseline, err := sim.Run(t.Context(), setup, sim.With(policy.EarliestDeadline()))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{policy.DefaultName, "onepass", "iterative", "attention"} {
		p, err := policy.Named(name)
		if err != nil {
			t.Fatal(err)
		}
		direct, err := sim.Run(t.Context(), setup, sim.With(p))
		if err != nil {
			t.Fatal(err)
		}
		if ratio := direct.KPIs.Lateness / baseline.KPIs.Lateness; ratio > 0.5 || len(direct.Unserved) > 0 {
			t.Errorf("%s has %.2f of the baseline's lateness, and leaves %d orders", name, ratio, len(direct.Unserved))
		}
		if plan, err := actors.Run(t.Context(), setup, sim.With(p), zap.NewNop()); err != nil || !reflect.DeepEqual(plan, direct) {
			t.Errorf("%s plans differently as actors; error: %v", name, err)
		}
	}
}
