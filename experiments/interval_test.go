package experiments

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dray-fleet/dray/freight"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-5 || math.IsNaN(a) && math.IsNaN(b) }

func TestIntervalsMatchKnownValues(t *testing.T) {
	for name, c := range map[string]struct {
		table [][]float64
		want  Estimate
	}{
		"five days, t(4) = 2.776445":    {[][]float64{{1, 2, 3, 4, 5}}, Estimate{3, 1.963243}},
		"five seeds":                    {[][]float64{{1}, {2}, {3}, {4}, {5}}, Estimate{3, 1.963243}},
		"seeds that agree add nothing":  {[][]float64{{1, 2, 3, 4, 5}, {1, 2, 3, 4, 5}}, Estimate{3, 1.963243}},
		"both vary, t(2) = 4.302653":    {[][]float64{{0, 2}, {2, 4}}, Estimate{2, 4.302653 * math.Sqrt2}},
		"nothing varies":                {[][]float64{{7, 7}}, Estimate{7, 0}},
		"one value has no interval":     {[][]float64{{7}}, Estimate{7, math.NaN()}},
		"no values have no mean either": {nil, Estimate{math.NaN(), math.NaN()}},
	} {
		if got := estimate(c.table); !near(got.Mean, c.want.Mean) || !near(got.Margin, c.want.Margin) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestIntervalsCoverTheTruthWhenSeedsAndDaysBothVary(t *testing.T) {
	const tries = 2000
	rng, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range tries {
		days := make([]float64, 30)
		for d := range days {
			days[d] = 3 * rng.NormFloat64()
		}
		table := make([][]float64, 5)
		for s := range table {
			seed := rng.NormFloat64()
			for _, day := range days {
				table[s] = append(table[s], seed+day+rng.NormFloat64())
			}
		}
		if !estimate(table).Clear() {
			covered++
		}
	}
	if share := float64(covered) / tries; share < 0.935 || share > 0.975 {
		t.Errorf("the intervals hold the true mean %.3f of the time", share)
	}
}

func lateBy(minutes ...float64) (trial Trial) {
	for _, m := range minutes {
		trial.Days = append(trial.Days, freight.KPIs{Lateness: m})
	}
	return trial
}

func TestPairedDifferenceOfStudentsSleepData(t *testing.T) {
	first := &Rival{Trials: []Trial{lateBy(0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2)}}
	second := &Rival{Trials: []Trial{lateBy(1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4)}}
	if d, _ := second.Minus(first, freight.AllKPIs[0]); !near(d.Low(), 0.7001142) || !near(d.High(), 2.4598858) {
		t.Errorf("got %v to %v", d.Low(), d.High())
	}
}

func TestVariantsArePairedOverTheSeedsThatBothFinished(t *testing.T) {
	a := &Rival{Variant: &Variant{}, Trials: []Trial{lateBy(11, 21), {Diverged: "yes"}, lateBy(101, 201)}}
	b := &Rival{Variant: &Variant{}, Trials: []Trial{lateBy(10, 20), lateBy(50, 50), lateBy(100, 200)}}
	if d, seeds := a.Minus(b, freight.AllKPIs[0]); d != (Estimate{1, 0}) || seeds != 2 {
		t.Errorf("got %v over %d seeds", d, seeds)
	}
}

func TestRatiosAreOfMeans(t *testing.T) {
	a, b, never := &Rival{Trials: []Trial{lateBy(1, 1)}}, &Rival{Trials: []Trial{lateBy(0, 8)}}, &Rival{Trials: []Trial{lateBy(0, 0)}}
	if got, none := a.Ratio(b, freight.AllKPIs[0]), a.Ratio(never, freight.AllKPIs[0]); got != 0.25 || !math.IsNaN(none) {
		t.Errorf("got %v and %v", got, none)
	}
}
