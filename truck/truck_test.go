package truck_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/truck"
)

// yard is a day whose orders O0 to O2 go nowhere, take 60 minutes, and are all
// due at minute 0. Truck T0 is the haulier's own, and T1 a charter at 100.
func yard() *freight.Setup {
	here := freight.Place{Lat: 51, Lon: 5, Zone: freight.Region, Service: freight.Decoupling}
	day := &freight.Day{Trucks: []freight.Truck{
		{ID: "T0", Type: freight.Region, Home: here},
		{ID: "T1", Type: freight.Charter, Home: here, Price: 100},
	}}
	for i := range 3 {
		day.Orders = append(day.Orders, freight.Order{ID: fmt.Sprint("O", i), Origin: here, Destination: here, Handling: 60})
	}
	setup, err := freight.Compile(day)
	if err != nil {
		panic(err)
	}
	return setup
}

func jobs(setup *freight.Setup, orders ...int) (list []*freight.Job) {
	for _, order := range orders {
		list = append(list, &setup.Jobs[order])
	}
	return list
}

func newTruck(setup *freight.Setup, number int32, p policy.Policy) *truck.Truck {
	return truck.New(truck.State{Number: number, Position: setup.Trucks[number]}, setup.Rules, truck.Mind{Policy: p})
}

func ExampleTruck_Bid() {
	setup := yard()
	call := market.Call{Sight: policy.Sight{Now: 42, Jobs: jobs(setup, 2, 1), Offers: 1}}
	var bid market.Bid
	if err := newTruck(setup, 0, policy.EarliestDeadline()).Bid(&call, &bid); err != nil {
		panic(err)
	}
	// The deadlines tie, so the order listed first in the day wins. It is 42 minutes late.
	fmt.Printf("%+v\n", bid.Offers)
	// Output: [{Order:1 Value:-42 Leave:0}]
}

func TestRankersBidInTheirOwnOrderAndChangeNothing(t *testing.T) {
	setup := yard()
	ranker := func(scores ...float64) policy.Policy {
		return policy.Ranked(policy.Scope{}, func(_ *policy.View, out []float64) error {
			copy(out, scores)
			return nil
		})
	}
	tr := newTruck(setup, 0, ranker(1e6, -3, 2e6))
	before, bid := tr.State(), market.Bid{}
	call := market.Call{Stamp: market.Stamp{Epoch: 2, Round: 9}, Sight: policy.Sight{Now: 10, Jobs: jobs(setup, 0, 1, 2), Offers: 2}}
	if err := tr.Bid(&call, &bid); err != nil {
		t.Fatal(err)
	}
	if want := []market.Offer{{Order: 2, Value: -10}, {Order: 0, Value: math.Nextafter(-10, -11)}}; !slices.Equal(bid.Offers, want) || bid.Stamp != call.Stamp {
		t.Errorf("got %+v, want %v", bid, want)
	}
	if !reflect.DeepEqual(tr.State(), before) {
		t.Error("bidding changed the truck")
	}
	if err := newTruck(setup, 0, ranker(1, math.NaN(), 2)).Bid(&call, &bid); !errors.Is(err, policy.ErrNotFinite) {
		t.Errorf("a NaN gave %v", err)
	}
}

func TestRepeatedAndLateAwardsChangeNothing(t *testing.T) {
	setup := yard()
	tr := newTruck(setup, 0, policy.Closest())
	for _, c := range []struct {
		epoch, version uint32
		orders         []int
		wantVersion    uint32
		wantFree       float64
	}{
		{0, 2, []int{0, 1}, 2, 120},
		{0, 2, []int{0, 1}, 2, 120},
		{0, 1, []int{2}, 2, 120},
		{1, 1, []int{2}, 1, 60}, // a new board's word holds
		{0, 9, nil, 1, 60},
	} {
		var ack market.Ack
		tr.Accept(&market.Award{Stamp: market.Stamp{Epoch: c.epoch}, Version: c.version, Schedule: jobs(setup, c.orders...)}, &ack)
		if ack.Version != c.wantVersion || ack.Outlook.Free != c.wantFree {
			t.Errorf("after %+v it holds version %d and expects to be free at %v", c, ack.Version, ack.Outlook.Free)
		}
		tr = truck.New(tr.State(), setup.Rules, truck.Mind{Policy: policy.Closest()})
	}
}

func TestTheWorldsReportReplacesThePrediction(t *testing.T) {
	setup := yard()
	tr := newTruck(setup, 0, policy.Closest())
	tr.Accept(&market.Award{Version: 1, Schedule: jobs(setup, 0, 1)}, &market.Ack{})
	for range 2 {
		tr.SetOff(&market.Dispatch{Version: 2, Job: &setup.Jobs[0], Depart: 30})
	}
	if free, left := tr.Join().State.Free, tr.State().Schedule; free != 90 || !slices.Equal(left, jobs(setup, 1)) {
		t.Errorf("it expects to be free at %v, with %d orders left", free, len(left))
	}
	tr.Hear(&market.Report{What: market.Finished, State: setup.Trucks[0].After(&setup.Jobs[0], 115)})
	if free := tr.Join().State.Free; free != 115 {
		t.Errorf("after the report it expects to be free at %v", free)
	}
}

func TestACharterBidsOnlyWhereItPays(t *testing.T) {
	setup := yard()
	for _, c := range []struct {
		name   string
		rivals []policy.Rival
		orders []int
		want   []market.Offer
	}{
		{"the rival would be 0 and 60 minutes late", []policy.Rival{{State: setup.Trucks[0]}}, []int{0, 1}, nil},
		{"and 120 for a third", []policy.Rival{{State: setup.Trucks[0]}}, []int{0, 1, 2}, []market.Offer{{Order: 2}}},
		{"nobody else can", nil, []int{1}, []market.Offer{{Order: 1}}},
	} {
		var bid market.Bid
		call := market.Call{Sight: policy.Sight{Jobs: jobs(setup, c.orders...), Rivals: c.rivals, Offers: 1}}
		if err := newTruck(setup, 1, policy.EarliestDeadline()).Bid(&call, &bid); err != nil || !slices.Equal(bid.Offers, c.want) {
			t.Errorf("%s: got %v, %v", c.name, bid.Offers, err)
		}
	}
}

func TestACharterTakesAnOrderThatItCouldNotRescueLater(t *testing.T) {
	for _, c := range []struct {
		name                 string
		charterEnd, rivalEnd float64
		rivals               int
		hired                bool
	}{
		{"both are near their ends", 80, 120, 1, true},
		{"a second rival is no better off", 80, 120, 2, true},
		{"it can step in later", 120, 120, 1, false},
		{"the rival has time for other work first", 80, 600, 1, false},
	} {
		day := yard().Day
		day.Trucks[0].Start, day.Trucks[0].End, day.Trucks[1].End = 30, &c.rivalEnd, &c.charterEnd
		setup, err := freight.Compile(day)
		if err != nil {
			t.Fatal(err)
		}
		var bid market.Bid
		call := market.Call{Sight: policy.Sight{Jobs: jobs(setup, 0), Rivals: slices.Repeat([]policy.Rival{{State: setup.Trucks[0]}}, c.rivals), Offers: 1}}
		if err := newTruck(setup, 1, policy.EarliestDeadline()).Bid(&call, &bid); err != nil || (len(bid.Offers) > 0) != c.hired {
			t.Errorf("%s: got %v, %v", c.name, bid.Offers, err)
		}
	}
}

func TestATruckKeepsNoCallAlive(t *testing.T) {
	setup := yard()
	tr, shortlist := newTruck(setup, 0, policy.Closest()), jobs(setup, 0, 1, 2)
	kept := weak.Make(&shortlist[0])
	if err := tr.Bid(&market.Call{Sight: policy.Sight{Jobs: shortlist, Offers: 1}}, &market.Bid{}); err != nil {
		t.Fatal(err)
	}
	if runtime.GC(); kept.Value() != nil {
		t.Error("the shortlist is still in memory")
	}
	runtime.KeepAlive(tr)
}

func TestReportsAndDispatchesCountOnlyInTheirOrder(t *testing.T) {
	setup := yard()
	tr := newTruck(setup, 0, policy.Closest())
	tr.Accept(&market.Award{Version: 1, Schedule: jobs(setup, 0, 1)}, &market.Ack{})
	tr.Hear(&market.Report{What: market.Finished, Serial: 3, Hauled: 60, State: setup.Trucks[0].After(&setup.Jobs[0], 115)})
	tr.Hear(&market.Report{What: market.Started, Serial: 2, Hauled: 60, State: setup.Trucks[0].After(&setup.Jobs[0], 90)})

	call, bid := market.Call{Sight: policy.Sight{Jobs: jobs(setup, 2), Offers: 1}, Heard: market.Heard(3, 2)}, market.Bid{}
	if err := tr.Bid(&call, &bid); err != nil || len(bid.Offers) > 0 || bid.Heard >= call.Heard {
		t.Errorf("without the dispatch it bid %+v, %v", bid, err)
	}
	tr.SetOff(&market.Dispatch{Version: 2, Serial: 1, Job: &setup.Jobs[0], Depart: 30})
	if err := tr.Bid(&call, &bid); err != nil || len(bid.Offers) != 1 || bid.Heard != call.Heard {
		t.Errorf("with it, it bid %+v, %v", bid, err)
	}
	if join := tr.Join(); join.State.Free != 115 || join.Hauled != 60 {
		t.Errorf("it expects to be free at %v, and has hauled for %v minutes", join.State.Free, join.Hauled)
	}
}
