package schedule_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/sim"
)

func ExamplePricer() {
	setup, err := sim.Draw(sim.Scenario{Number: 1}, 0)
	if err != nil {
		panic(err)
	}
	var pricer schedule.Pricer
	pricer.Hold(setup.Rules, &schedule.Terms{}, &schedule.Holder{State: setup.Trucks[0]}, []*freight.Job{&setup.Jobs[0]})
	port := pricer.With([]*freight.Job{&setup.Jobs[12]}, math.Inf(1))
	fmt.Println("a region truck declines the port:", port == schedule.Declined)
	// Output: a region truck declines the port: true
}

// drawSchedule returns a day's last truck, which may go anywhere, and some of its orders by deadline.
func drawSchedule(t *rapid.T) (*freight.Setup, freight.State, []*freight.Job) {
	setup, err := sim.Draw(sim.Varied{}, rapid.Uint64Range(0, 60).Draw(t, "seed"))
	if err != nil {
		t.Fatal(err)
	}
	var jobs []*freight.Job
	for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, len(setup.Jobs)-1), 2, 8, rapid.ID).Draw(t, "orders") {
		jobs = append(jobs, &setup.Jobs[i])
	}
	slices.SortFunc(jobs, func(a, b *freight.Job) int { return int(a.Deadline - b.Deadline) })
	return setup, setup.Trucks[len(setup.Trucks)-1], jobs
}

func TestAQuoteIsThePriceOfTheScheduleThatItWouldMake(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup, truck, jobs := drawSchedule(t)
		from := rapid.IntRange(0, len(jobs)-1).Draw(t, "from")
		to := rapid.IntRange(from+1, len(jobs)).Draw(t, "to")
		lot, keep := jobs[from:to], slices.Concat(jobs[:from], jobs[to:])
		holder := &schedule.Holder{State: truck, Hauled: 100, Foresight: schedule.DefaultForesight()}
		terms := &schedule.Terms{Now: 300, Guide: 0.1, Even: rapid.SampledFrom([]float64{0, 2}).Draw(t, "even")}
		if rapid.Bool().Draw(t, "foresees") {
			terms.Climate = schedule.Climate{Flow: 0.8, Surprise: 0.1}
		}
		var pricer schedule.Pricer
		pricer.Hold(setup.Rules, terms, holder, keep)
		quote := pricer.With(lot, math.Inf(1))
		pricer.Hold(setup.Rules, terms, holder, slices.Insert(slices.Clone(keep), int(quote.At), lot...))
		if whole := pricer.Price(); math.Abs(whole.Cost-quote.Cost) > 1e-4 || math.Abs(float64(whole.Km-quote.Km)) > 1e-2 {
			t.Fatalf("it quotes %+v for a schedule that costs %+v", quote, whole)
		}
	})
}

func TestWaitingToSetOffCostsNothing(t *testing.T) {
	waits := 0
	rapid.Check(t, func(t *rapid.T) {
		setup, truck, jobs := drawSchedule(t)
		for _, job := range jobs {
			leave, prompt := schedule.Leave(setup.Rules, &truck, job, 0), truck
			if leave > truck.Free {
				waits++
			}
			if schedule.Pass(setup.Rules, &prompt, job, 0) != schedule.Pass(setup.Rules, &truck, job, leave) || prompt != truck {
				t.Fatalf("leaving at %v ends in %+v, and leaving at once in %+v", leave, truck, prompt)
			}
		}
	})
	if waits == 0 {
		t.Error("no truck ever waits")
	}
}

func TestForesightCountsOnlyWhileSomethingIsToCome(t *testing.T) {
	setup, err := sim.Draw(sim.Scenario{Number: 2}, 1)
	if err != nil {
		t.Fatal(err)
	}
	cost := func(f *schedule.Foresight, b *schedule.Barometer) float64 {
		var pricer schedule.Pricer
		pricer.Hold(setup.Rules, &schedule.Terms{Climate: b.Climate(0, 1)}, &schedule.Holder{State: setup.Trucks[4], Foresight: f}, []*freight.Job{&setup.Jobs[20]})
		return pricer.Price().Cost
	}
	var b schedule.Barometer
	b.Post(0, []*freight.Job{&setup.Jobs[0]})
	b.Finish(&setup.Jobs[0], 1e-9)
	if with, without := cost(schedule.DefaultForesight(), &b), cost(nil, &b); with != without {
		t.Errorf("after one batch and no delay, foresight makes a cost of %v into %v", without, with)
	}
	b.Post(0, []*freight.Job{&setup.Jobs[1]})
	if with, without := cost(schedule.DefaultForesight(), &b), cost(&schedule.Foresight{}, &b); with <= without {
		t.Errorf("with orders coming in, foresight makes a cost of %v into %v", without, with)
	}
}

func TestAForesightsFileIsReadWholeOrRefused(t *testing.T) {
	good, err := schedule.DefaultForesight().Encode(map[string]int{"seed": 1})
	if err != nil {
		t.Fatal(err)
	}
	for text, fault := range map[string]string{
		string(good):      "",
		string(good[:50]): "not a foresight",
		strings.Replace(string(good), `"version": 1`, `"version": 2`, 1): "version 2",
		strings.Replace(string(good), `"soon": `, `"soon": -`, 1):        "from 0",
		strings.Replace(string(good), `"soon"`, `"son"`, 1):              "son",
	} {
		path := filepath.Join(t.TempDir(), "f.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		f, err := schedule.NamedForesight(path)
		if fault == "" && (err != nil || *f != *schedule.DefaultForesight()) || fault != "" && !strings.Contains(fmt.Sprint(err), fault) {
			t.Errorf("got %v, %v; want the fault %q", f, err, fault)
		}
	}
}

func FuzzDecode(f *testing.F) {
	good, _ := schedule.DefaultForesight().Encode(nil)
	f.Add(good)
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := schedule.Decode(data); err == nil {
			for _, w := range got.Weights() {
				if !(*w >= 0 && *w <= schedule.MaxWeight) {
					t.Fatalf("a weight is %v", *w)
				}
			}
		}
	})
}
