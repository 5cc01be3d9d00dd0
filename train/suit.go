package train

import (
	"cmp"
	"context"

	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/sim"
)

// suit fills in the settings that were left to suit the days, from a sample of them.
func (s *Settings) suit(source sim.Source) error {
	const sample = 16
	d := &s.Design
	needsSlots := d.Slotted() && (d.OrderSlots == 0 || d.TruckSlots == 0)
	needsUnit := s.Learner == DQN && s.CostUnit == 0
	if !needsSlots && !needsUnit {
		return nil
	}
	orders, trucks, unit := 1, 1, 0.0
	for i := range uint64(sample) {
		day, err := drawDay(context.Background(), source, stream.Seed(0, stream.Calibration, i))
		if err != nil {
			return err
		}
		orders, trucks = max(orders, len(day.setup.Jobs)), max(trucks, len(day.setup.Trucks))
		unit += day.baseline.Lateness / sample
	}
	if needsSlots {
		d.OrderSlots, d.TruckSlots = cmp.Or(d.OrderSlots, orders), cmp.Or(d.TruckSlots, trucks)
	}
	if needsUnit {
		s.CostUnit = max(unit/unitsADay, 1)
	}
	return nil
}

// unitsADay is earliest-deadline's lateness on a mean day, in a DQN's units.
const unitsADay = 16
