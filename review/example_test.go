package review_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/review"
	"github.com/dray-fleet/dray/sim"
)

func ExampleExplain() {
	setup := must(freight.Compile(smallDay()))
	why := must(review.Explain(context.Background(), setup, sim.With(policy.LatestDeparture()), "C"))
	for _, call := range why.Calls {
		fmt.Println(call.Time, call.Truck, call.Answer)
	}
	// Output:
	// 360 T1 preferred-another
	// 360 T2 preferred-another
	// 420 T1 took
}

func ExampleScore() {
	setup := must(freight.Compile(smallDay()))
	rows := must(dayfile.ReadPlanRows(strings.NewReader("order,truck,depart\nA,T1,\nB,T1,6:30\nC,T2,\n"), dayfile.Date{}))
	card := must(review.Score(setup, rows, dayfile.Date{}))
	fmt.Println("row", card.Breaches[0].Row, card.Breaches[0].Problem)
	fmt.Println("lateness", card.Plan.KPIs.Lateness)
	// Output:
	// row 3 it sets off at 06:30, before the truck finishes its previous order at 07:00
	// lateness 19
}
