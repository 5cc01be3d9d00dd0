package coevolve

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// How a generation is bred.
const (
	tournamentSize = 4
	// One individual in eliteEvery survives as it is.
	eliteEvery      = 10
	crossoverChance = 0.8
	// mutationChance is for a child that is new without it. A duplicate always mutates.
	mutationChance = 0.3
	// triesEach parent bounds the search for new sets, of which a small space has few.
	triesEach = 4
)

// A population is some distinct sets from one side, the fittest first once ranked.
type population struct {
	side    *Side
	sets    []Set
	fitness Fitness
	// bonuses holds each set's realism.
	bonuses []float64
}

func newPopulation(side *Side, sets []Set, f Fitness) *population {
	p := &population{side: side, fitness: f}
	for _, set := range sets {
		p.add(set)
	}
	return p
}

func (p *population) add(set Set) {
	p.sets, p.bonuses = append(p.sets, set), append(p.bonuses, p.side.realism(set, p.fitness))
}

// rank sorts the sets by their mean rewards plus their realism, and returns where each came from.
func (p *population) rank(rewards []float64) []int {
	order := BestFirst(len(p.sets), func(i int) float64 { return rewards[i] + p.bonuses[i] })
	p.sets, p.bonuses = gather(p.sets, order), gather(p.bonuses, order)
	return order
}

func gather[T any](items []T, order []int) []T {
	gathered := make([]T, len(order))
	for i, from := range order {
		gathered[i] = items[from]
	}
	return gathered
}

// tournament returns the fittest of a few.
func (p *population) tournament(rng *rand.Rand) Set {
	best := len(p.sets)
	for range tournamentSize {
		best = min(best, rng.IntN(len(p.sets)))
	}
	return p.sets[best]
}

// breed returns the next generation of a ranked population. It is smaller than
// size only if so many distinct sets could not be found.
func (p *population) breed(size int, rng *rand.Rand) *population {
	next, seen := &population{side: p.side, fitness: p.fitness}, make(register, size)
	offer := func(set Set) bool {
		taken := len(next.sets) < size && seen.add(set)
		if taken {
			next.add(set)
		}
		return taken
	}
	for _, set := range p.sets[:min(len(p.sets), 1+(size-1)/eliteEvery)] {
		offer(set)
	}
	for tries := triesEach * len(p.sets); tries > 0 && len(next.sets) < size; tries-- {
		a, b := p.tournament(rng), p.tournament(rng)
		if rng.Float64() < crossoverChance {
			a, b = p.side.Cross(a, b, rng)
		}
		for _, child := range [...]Set{a, b} {
			if rng.Float64() < mutationChance || !offer(child) {
				offer(p.side.Mutate(child, rng))
			}
		}
	}
	for _, set := range p.sets {
		offer(set)
	}
	return next
}

// BestFirst returns the numbers below n, from the highest merit down. Ties go to the lower.
func BestFirst(n int, merit func(i int) float64) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(merit(b), merit(a)), cmp.Compare(a, b)) })
	return order
}
