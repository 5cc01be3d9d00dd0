package coevolve

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Role is a side's part in the game.
type Role int

// Conditions attack, and seek a bad outcome. Decisions defend.
const (
	Conditions Role = iota
	Decisions
)

// Opponent returns the other role.
func (r Role) Opponent() Role { return 1 - r }

// A Game sets two sides against each other. Its methods are safe for concurrent use.
type Game struct {
	Sides [2]*Side
	// Engage returns the log-odds of a bad outcome for each set of conditions, a
	// row, with each set of decisions.
	Engage  func(conditions, decisions []Set) [][]float64
	Fitness Fitness
	// Size is that of each population.
	Size, Generations int
}

// A Generation sums up the defender's rewards, which run from -1 for a sure
// failure to 1 for a sure success. The best of a side is its fittest.
type Generation struct {
	// PopulationMin, PopulationMean and PopulationMax are over the decisions' mean rewards.
	PopulationMin  float64 `json:"population_min"`
	PopulationMean float64 `json:"population_mean"`
	PopulationMax  float64 `json:"population_max"`
	// BestMin and BestMean are the best decisions' rewards over all the conditions.
	BestMin  float64 `json:"best_min"`
	BestMean float64 `json:"best_mean"`
	// BestVsBest is their reward under the best conditions, and MeanVsBest that of all the decisions.
	BestVsBest float64 `json:"best_vs_best"`
	MeanVsBest float64 `json:"mean_vs_best"`
}

// A Match is the record of one coevolution.
type Match struct {
	// Curve starts with the first generation, before any breeding.
	Curve []Generation
	// First and Last hold those generations' rewards: a row for each set of
	// conditions and a column for each of decisions, the fittest first.
	First, Last [][]float64
	// Final holds each side's last generation, the fittest first, and Champions
	// the fittest of every generation.
	Final, Champions [2][]Set
}

// rewards returns the defender's expected reward in each engagement.
func (g *Game) rewards(conditions, decisions []Set) [][]float64 {
	table := g.Engage(conditions, decisions)
	for _, row := range table {
		for j, logOdds := range row {
			row[j] = 2/(1+math.Exp(logOdds)) - 1
		}
	}
	return table
}

// utilities returns the mean reward of each of a role's sets, as that role sees it.
func utilities(role Role, rewards [][]float64) []float64 {
	if role == Conditions {
		means := make([]float64, len(rewards))
		for i, row := range rewards {
			means[i] = -stat.Mean(row, nil)
		}
		return means
	}
	means := make([]float64, len(rewards[0]))
	for _, row := range rewards {
		floats.Add(means, row)
	}
	floats.Scale(1/float64(len(rewards)), means)
	return means
}

// Play evolves the two sides in turn from their first generations, each against
// the other's latest.
func (g *Game) Play(ctx context.Context, first [2][]Set, rng *rand.Rand) (*Match, error) {
	var sides [2]*population
	for role, sets := range first {
		sides[role] = newPopulation(g.Sides[role], sets, g.Fitness)
	}
	m := &Match{}
	engage := func() {
		rewards := g.rewards(sides[Conditions].sets, sides[Decisions].sets)
		columns := sides[Decisions].rank(utilities(Decisions, rewards))
		m.Last = gather(rewards, sides[Conditions].rank(utilities(Conditions, rewards)))
		for i, row := range m.Last {
			m.Last[i] = gather(row, columns)
		}
	}
	record := func() {
		m.Curve = append(m.Curve, sumUp(m.Last))
		for role, p := range sides {
			m.Final[role], m.Champions[role] = p.sets, append(m.Champions[role], p.sets[0])
		}
	}
	engage()
	record()
	m.First = m.Last
	for range g.Generations {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for role := range sides {
			sides[role] = sides[role].breed(g.Size, rng)
			engage()
		}
		record()
	}
	return m, nil
}

func sumUp(rewards [][]float64) Generation {
	means, best := utilities(Decisions, rewards), make([]float64, len(rewards))
	for i, row := range rewards {
		best[i] = row[0]
	}
	return Generation{
		PopulationMin: slices.Min(means), PopulationMean: stat.Mean(means, nil), PopulationMax: slices.Max(means),
		BestMin: slices.Min(best), BestMean: means[0], BestVsBest: best[0], MeanVsBest: stat.Mean(rewards[0], nil),
	}
}

// Utilities returns the mean reward, as a role sees it, of each of its sets against some opponents.
func (g *Game) Utilities(role Role, sets, opponents []Set) []float64 {
	if role == Conditions {
		return utilities(role, g.rewards(sets, opponents))
	}
	return utilities(role, g.rewards(opponents, sets))
}

// Rank returns a role's sets from the fittest down, against some opponents.
func (g *Game) Rank(role Role, sets, opponents []Set) []Set {
	p := newPopulation(g.Sides[role], sets, g.Fitness)
	p.rank(g.Utilities(role, sets, opponents))
	return p.sets
}

// Answer evolves one side against opponents who stand still. It starts from the
// fittest of some distinct sets, and returns its last generation, the fittest first.
// It stops early once the fittest has led for two generations for each attribute of its side.
func (g *Game) Answer(ctx context.Context, role Role, sets, opponents []Set, rng *rand.Rand) ([]Set, error) {
	sets = g.Rank(role, sets, opponents)
	p := newPopulation(g.Sides[role], sets[:min(len(sets), g.Size)], g.Fitness)
	patience := 2 * len(p.side.Attributes)
	for generation, last := 0, patience; generation < min(last, g.Generations); generation++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		leader := p.sets[0]
		p = p.breed(g.Size, rng)
		if p.rank(g.Utilities(role, p.sets, opponents)); !slices.Equal(p.sets[0], leader) {
			last = generation + 1 + patience
		}
	}
	return p.sets, nil
}
