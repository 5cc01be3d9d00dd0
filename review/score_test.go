package review_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/review"
	"github.com/dray-fleet/dray/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ruleDay is a varied day that, for odd seeds, also has chains, charters and opening hours.
func ruleDay(seed uint64) *freight.Day {
	day := must(sim.Varied{}.Generate(seed))
	if seed%2 == 0 {
		return day
	}
	for i := 3; i < len(day.Orders); i += 4 {
		day.Orders[i].After, day.Orders[i].Gap = day.Orders[i-1-i%3].ID, 20
		day.Orders[i-2].Destination.Opens, day.Orders[i-2].Destination.Closes = 480, 1080
	}
	for i := 1; i < len(day.Trucks); i += 5 {
		day.Trucks[i].Price, day.Trucks[i].PricePerKm = 100, 0.5
	}
	return day
}

// smallDay's orders each take an hour at the depot, where all the trucks start at 06:00.
func smallDay() *freight.Day {
	depot := freight.Place{Lat: 51.6, Lon: 5.5, Zone: freight.Region, Service: freight.Decoupling}
	day := &freight.Day{Terminals: []freight.Place{depot}}
	for _, id := range []string{"T1", "T2"} {
		day.Trucks = append(day.Trucks, freight.Truck{ID: id, Type: freight.Region, Home: depot, Start: 360})
	}
	for i, id := range []string{"A", "B", "C"} {
		day.Orders = append(day.Orders, freight.Order{ID: id, Origin: depot, Destination: depot, Deadline: float64(400 + i), Handling: 60})
	}
	return day
}

func TestOurOwnPlansBreakNoRuleAndKeepTheirKPIs(t *testing.T) {
	for seed := range uint64(48) {
		setup := must(freight.Compile(ruleDay(seed)))
		p := []policy.Policy{policy.EarliestDeadline(), policy.Closest(), policy.Default()}[seed%3]
		plan := must(sim.Run(t.Context(), setup, sim.With(p)))
		card := must(review.Score(setup, dayfile.PlanRows(plan), dayfile.Date{}))
		if len(card.Breaches) > 0 {
			t.Errorf("seed %d: %+v", seed, card.Breaches[0])
		}
		for _, kpi := range slices.Concat(freight.AllKPIs, freight.CostKPIs) {
			if got, want := *kpi.In(&card.Plan.KPIs), *kpi.In(&plan.KPIs); !(math.Abs(got-want) <= 1e-9*max(want, 1)) {
				t.Errorf("seed %d: %s is %v, want %v", seed, kpi.Key, got, want)
			}
		}
	}
}

func TestEachBrokenRuleIsListedByRow(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(*freight.Day)
		// plan has rows of the form ORDER[:TRUCK[:DEPART]].
		plan, want string
		lateness   float64
	}{
		{"a sound plan", nil, "A:T1 B:T1 C:T2", "", 19},
		{"an order left undone on purpose", nil, "A:T1 B C:T2", "", 0},
		{"times put rows in sequence", nil, "B:T1:420 A:T1:360 C", "", 19},
		{"a time rounded down", func(d *freight.Day) { d.Orders[0].Handling = 60.5 }, "A:T1 B:T1:420 C", "", 19.5},
		{"unknown, doubled and missing", nil, "A:T1 X:T1 A:T2 B:T9",
			"2 the day has no such order|3 the order is also in row 1|4 the day has no such truck|0 the order is not in the plan", 0},
		{"busy", nil, "A:T1 B:T1:390 C", "2 it sets off at 06:30, before the truck finishes its previous order at 07:00", 19},
		{"before the shift", nil, "A:T1:300 B C", "1 it sets off at 05:00, before the truck's shift starts at 06:00", 0},
		{"before release", func(d *freight.Day) { d.Orders[0].Release = 380 }, "A:T1:370 B C", "1 it sets off at 06:10, before the order is released at 06:20", 0},
		{"every refusal of a row", func(d *freight.Day) {
			d.Orders[1].Origin.Zone, d.Orders[1].Skills, d.Orders[1].Cutoff = freight.Port, []string{"reefer"}, new(410.0)
		}, "A:T1 B:T1 C", "2 the truck would miss the cut-off|2 the truck lacks a required skill|2 the truck may not enter the port", 19},
		{"a zone under the basic rules", func(d *freight.Day) { d.Orders[0].Origin.Zone = freight.Port }, "A:T1 B C", "1 the truck may not enter the port", 0},
		{"no terminal", func(d *freight.Day) {
			d.Terminals[0].Zone, d.Orders[0].Destination.Service = freight.Port, freight.Craning
		}, "A:T1 B C", "1 the truck needs a chassis and may visit no terminal; the row is left out", 0},
		{"the way home", func(d *freight.Day) { d.Trucks[0].End, d.Orders[0].Destination.Lat = new(470.0), 51.8 },
			"A:T1 B C", "1 the truck would not be home by the end of its shift", 0},
		{"a follower waits for a later row", chain, "A:T1 B:T2 C", "", 30},
		{"a follower ahead on one truck", chain, "A:T1 B:T1 C", `1 it must follow "B", but row 2 puts that order later`, 19},
		{"a follower without its leader", chain, "A:T1 B C", `1 it must follow "B", which is not done`, 0},
		{"a follower off too soon", chain, "A:T1:360 B:T2:380 C", `1 it sets off at 06:00, before "B", which it follows, is under way at 06:20`, 50},
		{"disruptions are left out", func(d *freight.Day) {
			d.Disruptions = &freight.Disruptions{Noise: []freight.Noise{{Order: "A", Empty: 2, Loaded: 2, Handling: 2}}}
		}, "A:T1 B:T1 C", "", 19},
	} {
		t.Run(c.name, func(t *testing.T) {
			day := smallDay()
			if c.change != nil {
				c.change(day)
			}
			card := must(review.Score(must(freight.Compile(day)), rowsOf(c.plan), dayfile.Date{}))
			want := strings.FieldsFunc(c.want, func(r rune) bool { return r == '|' })
			if !slices.EqualFunc(card.Breaches, want, func(b review.Breach, want string) bool {
				return strings.HasPrefix(fmt.Sprint(b.Row, " ", b.Problem), want)
			}) {
				t.Errorf("got %+v, want %q", card.Breaches, want)
			}
			if k := card.Plan.KPIs; k.Lateness != c.lateness || int(k.Unserved) != len(card.Plan.Unserved) {
				t.Errorf("got %+v and %v, want lateness %v", k, card.Plan.Unserved, c.lateness)
			}
		})
	}
}

func chain(d *freight.Day) { d.Orders[0].After, d.Orders[0].Gap = "B", 10 }

func rowsOf(plan string) (rows []dayfile.PlanRow) {
	for i, text := range strings.Fields(plan) {
		parts := append(strings.Split(text, ":"), "", "")
		row, depart := dayfile.PlanRow{Row: i + 1, Order: parts[0], Truck: parts[1]}, 0.0
		if _, err := fmt.Sscan(parts[2], &depart); err == nil {
			row.Depart = &depart
		}
		rows = append(rows, row)
	}
	return rows
}
