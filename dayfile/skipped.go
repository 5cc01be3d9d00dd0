package dayfile

import (
	"fmt"
	"strings"

	"github.com/dray-fleet/dray/freight"
)

// AddSkipped lists the orders that were skipped as unserved in a plan of the
// imported day, and charges for them, so that skipping never lowers the cost.
// One whose id is missing or taken also goes by its row: "A7 (row 12)".
func (im *Import) AddSkipped(plan *freight.Plan, setup *freight.Setup) {
	if len(im.Skipped) == 0 {
		return
	}
	taken, before, row := im.Day.IDs().Orders, len(plan.Unserved), 0
	for _, f := range im.Skipped {
		if f.Record != ordersLayout.record {
			continue
		}
		problem := strings.ToValidUTF8(strings.TrimSpace(f.Field+" "+f.Problem), "\ufffd")
		if f.Row == row {
			plan.Unserved[len(plan.Unserved)-1].Reason += "; " + problem
			continue
		}
		id := strings.ToValidUTF8(f.ID, "\ufffd")
		if _, ok := taken[id]; ok || id == "" {
			id = strings.TrimSpace(fmt.Sprintf("%s (row %d)", id, f.Row))
		}
		row, taken[id] = f.Row, 0
		plan.Unserved = append(plan.Unserved, freight.Unserved{Order: id, Reason: fmt.Sprintf("row %d was skipped: %s", f.Row, problem)})
	}
	skipped, k := float64(len(plan.Unserved)-before), &plan.KPIs
	cost := skipped * setup.UnservedCost()
	k.Unserved, k.Cost.Unserved, k.Cost.Total = k.Unserved+skipped, k.Cost.Unserved+cost, k.Cost.Total+cost
}
