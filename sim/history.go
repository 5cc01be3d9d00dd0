package sim

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/stream"
)

// A History is a [Source] of days made of real orders and trucks, drawn at
// random from past days. Each keeps its places and its times of day.
type History struct {
	// Trucks and Orders are the size of a day.
	Trucks, Orders int
	// NoEarliest and Notice are as in a [Scenario].
	NoEarliest bool
	Notice     *float64
	// KeepReleases keeps the orders' own release times, unless Notice is set.
	KeepReleases bool

	pool freight.Day
}

// Add puts a past day in the pool. The rules of the last one added apply.
func (h *History) Add(day *freight.Day) {
	for _, terminal := range day.Terminals {
		if !slices.Contains(h.pool.Terminals, terminal) {
			h.pool.Terminals = append(h.pool.Terminals, terminal)
		}
	}
	h.pool.AreaKm, h.pool.Rules = max(h.pool.AreaKm, day.AreaKm), day.Rules
	h.pool.Trucks = append(h.pool.Trucks, day.Trucks...)
	h.pool.Orders = append(h.pool.Orders, day.Orders...)
}

// Generate implements [Source].
func (h *History) Generate(seed uint64) (*freight.Day, error) {
	if h.Trucks < 1 || h.Trucks > freight.MaxTrucks || h.Orders < 1 || h.Orders > freight.MaxOrders {
		return nil, fmt.Errorf("days of %d trucks and %d orders cannot be drawn from a history; give a scenario, or trucks (at most %d) and orders (at most %d)",
			h.Trucks, h.Orders, freight.MaxTrucks, freight.MaxOrders)
	}
	if len(h.pool.Trucks) == 0 || len(h.pool.Orders) == 0 {
		return nil, errors.New("the history has no trucks or no orders")
	}
	rng := stream.New(seed, stream.History)
	day := &freight.Day{
		AreaKm: h.pool.AreaKm, Rules: h.pool.Rules, Terminals: h.pool.Terminals,
		Trucks: sample(rng, h.pool.Trucks, h.Trucks), Orders: sample(rng, h.pool.Orders, h.Orders),
	}
	for i := range day.Trucks {
		day.Trucks[i].ID = "T" + strconv.Itoa(i+1)
	}
	for i := range day.Orders {
		o := &day.Orders[i]
		// What it said of other orders and of particular trucks belonged to its own day.
		o.ID, o.After, o.Gap, o.Pinned, o.Forbidden = "O"+strconv.Itoa(i+1), "", 0, "", nil
		if h.NoEarliest {
			o.Earliest = 0
		}
		if h.Notice != nil {
			o.Release = max(o.Deadline-*h.Notice, 0)
		} else if !h.KeepReleases {
			o.Release = 0
		}
	}
	return day, nil
}

// sample draws n items, and repeats none until it has drawn them all. It is a
// shuffle that records only the positions it has touched, so that its cost does
// not depend on the size of the pool.
func sample[T any](rng *rand.Rand, pool []T, n int) []T {
	drawn, moved := make([]T, n), map[int]int{}
	at := func(i int) int {
		if j, ok := moved[i]; ok {
			return j
		}
		return i
	}
	for i := range drawn {
		first := i % len(pool)
		pick := first + rng.IntN(len(pool)-first)
		drawn[i] = pool[at(pick)]
		moved[pick], moved[first] = at(first), at(pick)
	}
	return drawn
}
