package whatif

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"runtime"

	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/internal/valid"
	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

// The surrogates.
const (
	// Best is whichever of the others does best on held-out rows.
	Best = "best"
	// SoarRL is the paper's: a sum of preferences, learnt from rewards.
	SoarRL = surrogate.SoarRL
	// Logistic is logistic regression with a ridge penalty.
	Logistic = surrogate.Logistic
	// Interactions is logistic regression over attributes and their pairs, with a penalty that keeps few.
	Interactions = surrogate.Interactions
)

// Surrogates lists the choices for [Options.Surrogate], the default first.
func Surrogates() []string { return []string{Best, SoarRL, Logistic, Interactions} }

// Limits on a search.
const (
	MaxPopulation  = 1000
	MaxGenerations = 10_000
	// MaxAttributes is for conditions and decisions together.
	MaxAttributes = 4000
)

// Options say how to search.
type Options struct {
	Seed uint64
	// Surrogate is one of [Surrogates].
	Surrogate string
	// Population is the size of each side, and Generations how often each is bred.
	Population, Generations int
	// Threads is how many cores to use; 0 means all. It does not change the result.
	Threads int
}

// DefaultOptions returns the options that suit a history of the paper's size.
func DefaultOptions() Options { return Options{Surrogate: Best, Population: 100, Generations: 200} }

// Validate says what is wrong with the options, if anything.
func (o *Options) Validate() error {
	return errors.Join(
		valid.OneOf("surrogate", o.Surrogate, Surrogates()...),
		valid.Within("population", o.Population, 2, MaxPopulation),
		valid.Within("generations", o.Generations, 1, MaxGenerations),
		valid.Within("threads", o.Threads, 0, 4096),
	)
}

func (o *Options) threads() int { return cmp.Or(o.Threads, runtime.GOMAXPROCS(0)) }

// A use tells one of the package's random streams from the others.
type use uint64

const (
	forSplit use = iota
	forLearning
	forPlay
	forShortlist
	forSampling
	forSimulating
	forChecking
	forRandomSearch
	forRandomChecking
	forRematch
	forStaging
	forRefining
)

func (u use) seed(seed uint64, number int) uint64 {
	return stream.Seed(seed, stream.WhatIf, uint64(u), uint64(number))
}

func (u use) stream(seed uint64, number int) *rand.Rand {
	return stream.New(seed, stream.WhatIf, uint64(u), uint64(number))
}

// A variant is one of the paper's four fitness functions.
type variant struct {
	experiment, name string
	coevolve.Fitness
}

// variants has each with the length penalty right after the same without it.
var variants = [...]variant{
	{"E1", "basic", coevolve.Fitness{}},
	{"E2", "length", coevolve.Fitness{Length: true}},
	{"E3", "lift", coevolve.Fitness{Lift: true}},
	{"E4", "lift-length", coevolve.Fitness{Length: true, Lift: true}},
}

// Fitnesses lists the choices for [Spec.Fitness]: the paper's experiments E1 to E4.
func Fitnesses() (names []string) {
	for _, v := range variants {
		names = append(names, v.name)
	}
	return names
}
