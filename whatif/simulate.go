package whatif

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/sim"
)

// A trial is one day to be played: conditions, decisions and the seed of their particulars.
type trial struct {
	sets [2]set
	seed uint64
}

// A simulator plays a fleet's trials, and counts them.
type simulator struct {
	*Fleet
	options *Options
	mutex   sync.Mutex
	played  int
	// costly is set once a day has cost anything but its minutes of lateness.
	costly bool
}

func (s *simulator) play(ctx context.Context, trials []trial) ([]freight.KPIs, error) {
	kpis, penalty := make([]freight.KPIs, len(trials)), s.setup.UnservedCost()
	return kpis, parallel.Each(s.options.threads(), len(trials), func(_, i int) error {
		staged := s.stage(trials[i].sets, trials[i].seed)
		setup, err := freight.Compile(&staged.Day)
		if err != nil {
			return fmt.Errorf("the day cannot take its disruptions and measures: %w", err)
		}
		run := s.spec.Run
		run.Policies, run.Seed = staged.policies, trials[i].seed
		plan, err := sim.Run(ctx, setup, run)
		if err != nil {
			return err
		}
		k := &kpis[i]
		*k = plan.KPIs
		// Each day has a penalty of its own, but days compare only under one.
		k.Cost.Unserved = k.Unserved * penalty
		k.Cost.Total = k.Cost.Lateness + k.Cost.Charters + k.Cost.Unserved
		s.count(k)
		return ctx.Err()
	})
}

func (s *simulator) count(k *freight.KPIs) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.costly = s.costly || math.Abs(k.Cost.Total-k.Lateness) > 1e-6*(1+k.Lateness)
	if s.played++; s.spec.OnProgress != nil {
		s.spec.OnProgress(s.played)
	}
}

// outcome says what the costs of the days so far measure.
func (s *simulator) outcome() string {
	if s.costly {
		return costOutcome
	}
	return latenessOutcome
}

// pairings returns the trials of every set of conditions with every set of decisions, all on the same few seeds.
func (s *simulator) pairings(sets [2][]set, seeds int, purpose use) (trials []trial) {
	for _, c := range sets[conditions] {
		for _, d := range sets[decisions] {
			for i := range seeds {
				trials = append(trials, trial{[2]set{c, d}, purpose.seed(s.options.Seed, i)})
			}
		}
	}
	return trials
}

// tabulate gives the days of some pairings a row for each set of conditions, and a cell for each of decisions.
func tabulate[Cell any](days []freight.KPIs, columns, seeds int, cell func([]freight.KPIs) Cell) [][]Cell {
	var cells []Cell
	for pairing := range slices.Chunk(days, seeds) {
		cells = append(cells, cell(pairing))
	}
	return slices.Collect(slices.Chunk(cells, columns))
}

// cross plays some pairings, and returns their figures.
func (s *simulator) cross(ctx context.Context, sets [2][]set, seeds int, purpose use) ([][]Figure, error) {
	days, err := s.play(ctx, s.pairings(sets, seeds, purpose))
	if err != nil {
		return nil, err
	}
	return tabulate(days, len(sets[decisions]), seeds, sumUp), nil
}

func costsOf(days []freight.KPIs) []float64 {
	costs := make([]float64, len(days))
	for i := range days {
		costs[i] = days[i].Cost.Total
	}
	return costs
}

// sumUp returns the mean cost of at least two days.
func sumUp(days []freight.KPIs) Figure {
	mean := freight.MeanKPIs(days)
	return Figure{Value: mean.Cost.Total, Margin: margin(costsOf(days)), Lateness: mean.Lateness, Cost: mean.Cost.Lateness + mean.Cost.Charters, Unserved: mean.Unserved}
}

// margin returns half the width of Student's 95% interval for the mean of some figures.
func margin(figures []float64) float64 {
	// They are taken from the first, so that equal ones give a margin of exactly 0.
	n, excess := float64(len(figures)), slices.Clone(figures)
	floats.AddConst(-figures[0], excess)
	return distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(stat.StdDev(excess, nil), n)
}
