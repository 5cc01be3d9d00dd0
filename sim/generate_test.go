package sim_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/sim"
)

func TestScenariosHaveTheThesissCounts(t *testing.T) {
	for _, c := range []struct {
		scenario       sim.Scenario
		trucks, orders [4]int // Veghel, Cuijk, region, port
	}{
		{sim.Scenario{Number: 1}, [4]int{0, 0, 1, 1}, [4]int{4, 1, 7, 1}},
		{sim.Scenario{Number: 2, NoTerminals: true}, [4]int{1, 0, 2, 2}, [4]int{12, 2, 21, 3}},
		{sim.Scenario{Number: 3, Scale: 2}, [4]int{4, 4, 16, 16}, [4]int{80, 16, 140, 20}},
		{sim.Scenario{Number: 4, Tiles: 12}, [4]int{48, 36, 180, 180}, [4]int{960, 180, 1680, 240}},
	} {
		setup := must[*freight.Setup](t)(sim.Draw(c.scenario, 5))
		column := func(zone freight.Zone) int {
			if zone < freight.FirstTerminalZone {
				return 2 + int(zone)
			}
			return int(zone) % 2
		}
		var trucks, orders [4]int
		for i := range setup.Trucks {
			trucks[column(setup.Trucks[i].Type)]++
		}
		for i := range setup.Jobs {
			orders[column(setup.Jobs[i].Type)]++
		}
		if trucks != c.trucks || orders != c.orders || len(setup.Day.Terminals) != 2*max(c.scenario.Tiles, 1) {
			t.Errorf("%+v has trucks %v and orders %v", c.scenario, trucks, orders)
		}
	}
}

func TestOrdersFollowTheThesissDistributions(t *testing.T) {
	day := must[*freight.Day](t)(sim.Scenario{Number: 4, Scale: 100}.Generate(1))
	samples := map[string][]float64{}
	add := func(name string, value float64) { samples[name] = append(samples[name], value) }
	indicate := func(name string, yes bool) { add(name, map[bool]float64{true: 1}[yes]) }
	for _, o := range day.Orders {
		add("deadline", o.Deadline)
		add("window", o.Deadline-o.Earliest)
		add("handling", o.Handling)
		address, outbound := o.Origin, o.Origin.Name != ""
		if outbound {
			address = o.Destination
		}
		zone := strings.TrimPrefix(address.Zone, freight.TerminalPrefix)
		add(zone+" lat", address.Lat)
		add(zone+" lon", address.Lon)
		indicate(zone+" live", address.Service == freight.LiveLoading)
		indicate(zone+" craning", address.Service == freight.Craning)
		if address.Service == freight.LiveLoading {
			indicate("live outbound", outbound)
		} else {
			indicate("outbound", outbound)
		}
	}
	for name, want := range map[string][2]float64{
		"deadline": {400, 1200}, "window": {30, 90}, "handling": {15, 45},
		"region lat": {51.3, 52}, "region lon": {4.9, 6.25}, "port lat": {51.8, 52}, "port lon": {4, 4.7},
		"veghel lat": {51.5935, 51.6435}, "veghel lon": {5.4587, 5.5587}, "cuijk lat": {51.732, 51.782}, "cuijk lon": {5.796, 5.896},
	} {
		values := samples[name]
		slices.Sort(values)
		for i, value := range values {
			if share := (value - want[0]) / (want[1] - want[0]); math.Abs(share-float64(i)/float64(len(values))) > 0.05 || share < -0.002 || share > 1.002 {
				t.Fatalf("%s is not uniform from %v to %v", name, want[0], want[1])
			}
		}
	}
	for name, want := range map[string]float64{
		"veghel live": 0.2, "cuijk live": 0.9, "region live": 0.5, "port live": 0,
		"veghel craning": 0, "cuijk craning": 0, "region craning": 0.05, "port craning": 1, "outbound": 0.5, "live outbound": 1,
	} {
		if got := stat.Mean(samples[name], nil); !(math.Abs(got-want) < 0.02) {
			t.Errorf("the share of %s is %.3f, want %v", name, got, want)
		}
	}
}

func TestNoticeAndNoEarliestChangeNothingElse(t *testing.T) {
	want := must[*freight.Day](t)(sim.Scenario{Number: 2}.Generate(9))
	for i := range want.Orders {
		want.Orders[i].Earliest = 0
	}
	got := must[*freight.Day](t)(sim.Scenario{Number: 2, NoEarliest: true, Notice: new(500.0)}.Generate(9))
	for i := range got.Orders {
		o := &got.Orders[i]
		if math.Abs(o.Release-max(0, o.Deadline-500)) > 1e-6 {
			t.Errorf("%s is due at %v and released at %v", o.ID, o.Deadline, o.Release)
		}
		o.Release = 0
	}
	if !reflect.DeepEqual(got, want) {
		t.Error("the days differ")
	}
}

func TestAHistoryRepeatsNoOrderUntilItHasUsedThemAll(t *testing.T) {
	past := must[*freight.Day](t)(sim.Scenario{Number: 2, Notice: new(60.0)}.Generate(0))
	for _, orders := range []int{10, 38, 76} {
		h := sim.History{Trucks: 3, Orders: orders}
		h.Add(past)
		day := must[*freight.Setup](t)(sim.Draw(&h, 4)).Day
		times := map[float64]int{}
		for _, o := range day.Orders {
			if times[o.Deadline]++; o.Release != 0 || times[o.Deadline] > (orders+37)/38 {
				t.Fatalf("of %d orders, %+v is drawn too often or keeps its release", orders, o)
			}
		}
		if len(day.Trucks) != 3 || len(day.Orders) != orders || reflect.DeepEqual(day, must[*freight.Day](t)(h.Generate(5))) {
			t.Errorf("%d orders: the day has the wrong size, or ignores its seed", orders)
		}
	}
}

func TestVariedDaysAreValid(t *testing.T) {
	kinds := map[string]bool{}
	for seed := range uint64(200) {
		for _, rule := range must[*freight.Setup](t)(sim.Draw(sim.Varied{}, seed)).Applied {
			kinds[rule] = true
		}
	}
	if len(kinds) < 6 {
		t.Errorf("they use only %v", kinds)
	}
}

func TestMishapsHaveTheirRatesAndOnlyAddUp(t *testing.T) {
	day := must[*freight.Day](t)(sim.Scenario{Number: 4, Scale: 20}.Generate(0))
	var few sim.Mishaps
	if err := few.Set("noise=0.2, breakdowns=0.1,cancellations=0.05,changes=0.2,delays=1"); err != nil {
		t.Fatal(err)
	}
	many := few
	many.Cancellations = 0.5
	a, b := must[*freight.Day](t)(few.Draw(day, 1)), must[*freight.Day](t)(many.Draw(day, 1))
	if err := a.Validate(); err != nil || day.Disruptions != nil {
		t.Fatal("the day is spoilt:", err)
	}
	d := a.Disruptions
	var factors, logs []float64
	for _, n := range d.Noise {
		factors, logs = append(factors, n.Loaded), append(logs, math.Log(n.Loaded))
	}
	for name, c := range map[string][2]float64{
		"mean noise": {stat.Mean(factors, nil), 1}, "sigma": {stat.StdDev(logs, nil), 0.2}, "breakdowns": {float64(len(d.Breakdowns)) / 740, 0.1},
		"cancellations": {float64(len(d.Cancellations)) / 5100, 0.05}, "changes": {float64(len(d.Changes)) / 5100, 0.2}, "delays": {float64(len(d.Delays)), 2},
	} {
		if math.Abs(c[0]-c[1]) > 0.025 {
			t.Errorf("%s: got %.3f, want %v", name, c[0], c[1])
		}
	}
	for _, c := range d.Cancellations {
		if !slices.Contains(b.Disruptions.Cancellations, c) {
			t.Fatalf("a higher rate lost %+v", c)
		}
	}
	if !slices.Equal(d.Noise, b.Disruptions.Noise) || !slices.Equal(d.Breakdowns, b.Disruptions.Breakdowns) {
		t.Error("more cancellations changed the other disruptions")
	}
	for _, bad := range []string{"noise", "fog=1", "noise=2", "noise=NaN"} {
		if few.Set(bad) == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}
