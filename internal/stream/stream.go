// Package stream derives independent random streams from one seed, so that
// drawing more for one purpose never changes what another purpose gets.
package stream

import (
	"math"
	"math/rand/v2"
)

// A Purpose names a family of streams. The numbers are part of every seeded
// result, so new purposes go at the end.
type Purpose uint64

// The purposes.
const (
	Demand Purpose = iota + 1
	Choice
	Weights
	Exploration
	TrainingDays
	ValidationDays
	Calibration
	Replay
	Slots
	Disruption
	History
	Trading
	Loss
	WhatIf
	RouteTraining
	RouteDecoding
	Routing
)

// Seed returns the seed of the stream for a purpose and, within it, a path of
// numbers such as an episode and a sample.
func Seed(seed uint64, purpose Purpose, path ...uint64) uint64 {
	seed = mix(mix(seed) + uint64(purpose))
	for _, step := range path {
		seed = mix(seed + step)
	}
	return seed
}

// New returns the stream that [Seed] names.
func New(seed uint64, purpose Purpose, path ...uint64) *rand.Rand {
	seed = Seed(seed, purpose, path...)
	return rand.New(rand.NewPCG(seed, mix(seed)))
}

// Uniform returns the one number in [0, 1) that [Seed] names.
func Uniform(seed uint64, purpose Purpose, path ...uint64) float64 {
	return float64(Seed(seed, purpose, path...)>>11) / (1 << 53)
}

// Gumbel returns, for random bits, noise under which the highest of several
// figures is drawn as a softmax would draw it. It comes from a table, for speed.
func Gumbel(bits uint32) float64 { return gumbel[bits%uint32(len(gumbel))] }

var gumbel = func() (noise [1 << 10]float64) {
	for i := range noise {
		noise[i] = -math.Log(-math.Log((float64(i) + 0.5) / float64(len(noise))))
	}
	New(0, Trading).Shuffle(len(noise), func(i, j int) { noise[i], noise[j] = noise[j], noise[i] })
	return noise
}()

// mix is the SplitMix64 step: neighbouring inputs give unrelated outputs.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
