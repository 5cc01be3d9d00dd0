package policy

import (
	"math"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
)

// testView shows a region truck three orders that it may do, a port order, and a charter.
func testView(tb testing.TB) *View {
	tb.Helper()
	place := func(lat, lon float64, zone string) freight.Place {
		return freight.Place{Lat: lat, Lon: lon, Zone: zone, Service: freight.Decoupling}
	}
	a, b, c := place(51, 5, "terminal-a"), place(51, 5.25, "terminal-b"), place(51.25, 5, "terminal-c")
	shop, quay := place(51.5, 6, freight.Region), place(52, 4, freight.Port)
	shop.Service, quay.Service = freight.LiveLoading, freight.Craning
	order := func(id string, from, to freight.Place, deadline float64) freight.Order {
		return freight.Order{ID: id, Origin: from, Destination: to, Earliest: deadline - 50, Deadline: deadline, Handling: 20}
	}
	setup, err := freight.Compile(&freight.Day{
		Terminals: []freight.Place{a, b, c},
		Trucks:    []freight.Truck{{ID: "T1", Type: freight.Region, Home: a, Start: 400}, {ID: "T2", Type: freight.Charter, Home: b, Start: 450}},
		Orders:    []freight.Order{order("O1", b, shop, 300), order("O2", b, b, 500), order("O3", c, c, 600), order("O4", quay, a, 700)},
	})
	if err != nil {
		tb.Fatal(err)
	}
	jobs := setup.Jobs
	return &View{Rules: setup.Rules, Self: setup.Trucks[0], Sight: Sight{
		Now: 400, Offers: 1, Backlog: Backlog{Trucks: 2, Open: 4, LastDeadline: 700},
		Jobs: []*freight.Job{&jobs[0], &jobs[1], &jobs[2]}, Others: []*freight.Job{&jobs[3]},
		Rivals: []Rival{{Truck: 1, State: setup.Trucks[1]}},
	}}
}

func TestTheThesisFeaturesAreThoseOfItsTables(t *testing.T) {
	view := testView(t)
	in := smallDesigns[3].encode(new(nn.Workspace), view)
	if in.Orders.Rows != 4 || in.Choices != 3 || in.Trucks.Rows != 2 {
		t.Fatalf("%d orders, %d choices and %d trucks", in.Orders.Rows, in.Choices, in.Trucks.Rows)
	}
	haul, empty := view.Jobs[0].Haul, view.Trip(0).Empty
	for what, c := range map[string]struct {
		got  []float32
		want []float64
	}{
		"a late order that ends where it began": {in.Orders.Row(0), []float64{
			0, 0, 1, 0, 0, 0.5, 0, 0, 0.5, 0, -1.5, -1, 0.5,
			haul.Minutes / 100, haul.Km / 10, empty.Minutes / 100, empty.Km / 10, 1 + empty.Minutes/100, 1,
		}},
		"the second terminal's order": {in.Orders.Row(1)[:4], []float64{0, 1, 0, 0}},
		"the third terminal's order":  {in.Orders.Row(2)[:4], []float64{1, 0, 0, 0}},
		"the port order":              {in.Orders.Row(3)[:10], []float64{0, 0, 0, 1, 2, -2, 1, 0, 0, 0}},
		"the chooser":                 {in.Chooser, []float64{0, 0, 1, 0, 0, 1}},
		"the charter":                 {in.Trucks.Row(1), []float64{0, 0, 0, 1, 0, 0.5, 0, 0.5, 1}},
	} {
		if !slices.EqualFunc(c.got, c.want, func(got float32, want float64) bool { return math.Abs(float64(got)-want) < 1e-5 }) {
			t.Errorf("%s is %v, want %v", what, c.got, c.want)
		}
	}
}

func TestSlotsGoToTheOrdersThatTheTruckMayDoFirst(t *testing.T) {
	view := testView(t)
	for slots, want := range map[int][2]int{2: {2, 2}, 3: {3, 3}, 4: {4, 3}, 9: {4, 3}} {
		design := smallDesigns[1]
		design.Features, design.OrderSlots = BothFeatures, slots
		in := design.encode(new(nn.Workspace), view)
		if got := [2]int{in.Orders.Rows, in.Choices}; got != want {
			t.Errorf("%d slots hold %v orders and choices, want %v", slots, got, want)
		}
		values := make([]float64, len(view.Jobs))
		if err := randomQ(t, design).Value(view, values); err != nil || CheckFinite(values) != nil || Best(view.Jobs, values) >= slots {
			t.Errorf("%d slots gave %v, %v", slots, values, err)
		}
	}
}

func TestAShuffleFollowsTheViewsSeed(t *testing.T) {
	design := smallDesigns[1]
	design.Width, design.OrderSlots = 16, 20
	q, view := randomQ(t, design), testView(t)
	under := func(seed uint64) []float64 {
		values := make([]float64, len(view.Jobs))
		view.Seed = seed
		if err := q.Value(view, values); err != nil {
			t.Fatal(err)
		}
		return values
	}
	if first := under(1); slices.Equal(first, under(2)) || !slices.Equal(first, under(1)) {
		t.Errorf("seed 1 gave %v and then %v, and seed 2 %v", first, under(1), under(2))
	}
}
