package exchange_test

import (
	"slices"
	"testing"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
)

func TestCompanyIsTheNearestAbleTrucksOrAllOfASmallCrowd(t *testing.T) {
	// The trucks stand in a line, a degree apart, and every tenth is out of action.
	crowd := exchange.Crowd{
		Truck: func(i int) int32 { return int32(i) },
		State: func(truck int32) *freight.State {
			if truck%10 == 9 {
				return nil
			}
			return &freight.State{At: &freight.Stop{Point: freight.PointAt(0, min(float64(truck), 170))}}
		},
	}
	for size, want := range map[int][]int32{8: {0, 7}, 1000: {0, 43}} {
		crowd.Size = size
		company := crowd.AppendCompany(nil, []int32{3})
		if slices.Min(company) != want[0] || slices.Max(company) != want[1] || len(company) != min(size, exchange.GroupSize) || slices.Contains(company, 9) {
			t.Errorf("of %d trucks, the company of the fourth is %v", size, company)
		}
	}
}
