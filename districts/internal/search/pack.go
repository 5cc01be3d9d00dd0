package search

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
)

// A packer fits the stops into a fleet that has almost no room to spare. Annealing passes an overload
// only between neighbouring routes; a packer trades stops between any two, and minds distance only in a tie.
type packer struct {
	problem *cvrp.Problem
	random  *rand.Rand
	bins    []bin
}

// A bin is a vehicle's stops. It keeps its tour's price, which annealing has raised to what the fleet needs.
type bin struct {
	tour
	load int
	// weight is what a unit of overload costs here. It grows while that cannot be shed, until another bin takes it.
	weight float64
	lots   []lot
}

// A lot is up to two stops of a bin, with 0 for none.
type lot struct {
	stops [2]int
	load  int
}

const (
	// pairedStops is the most stops of a bin that offers them in pairs too.
	pairedStops = 8
	// triedBins is the most bins to which an overload is offered at a time.
	triedBins = 256
)

func newPacker(p *cvrp.Problem, tours []tour, random *rand.Rand) *packer {
	k := &packer{problem: p, random: random, bins: make([]bin, min(p.Vehicles, p.Nodes()))}
	for i := range k.bins {
		if k.bins[i].weight, k.bins[i].price = 1, tours[i%len(tours)].price; i < len(tours) {
			k.bins[i].stops = slices.Clone(tours[i].stops)
		}
		k.recount(&k.bins[i])
	}
	return k
}

func (k *packer) recount(b *bin) {
	demands := k.problem.Demands
	b.load, b.lots = 0, append(b.lots[:0], lot{})
	for i, stop := range b.stops {
		b.load, b.lots = b.load+demands[stop], append(b.lots, lot{[2]int{stop}, demands[stop]})
		if len(b.stops) <= pairedStops {
			for _, other := range b.stops[:i] {
				b.lots = append(b.lots, lot{[2]int{stop, other}, demands[stop] + demands[other]})
			}
		}
	}
}

// pack weighs about so many trades. If no bin is then overloaded, it returns their tours.
func (k *packer) pack(ctx context.Context, s spell, trades int) (tours []tour) {
	for heavy := true; heavy; {
		heavy, trades = false, trades-len(k.bins)
		for i := range k.bins {
			if b := &k.bins[i]; b.load > k.problem.Capacity {
				if trades < 0 || s.over(ctx) {
					return nil
				}
				heavy, trades = true, trades-k.shed(b)
			}
		}
	}
	for _, b := range k.bins {
		if len(b.stops) > 0 {
			tours = append(tours, b.tour)
		}
	}
	return tours
}

// shed makes the trade of lots with another bin that cuts their weighted overload most, and returns how many it weighed.
func (k *packer) shed(a *bin) (weighed int) {
	var (
		partner      *bin
		given, taken lot
		most, least  float64
	)
	fine := func(b *bin, more int) float64 { return b.weight * float64(max(b.load+more-k.problem.Capacity, 0)) }
	first := k.random.IntN(len(k.bins))
	for i := range min(len(k.bins), triedBins) {
		b := &k.bins[(first+i)%len(k.bins)]
		if b == a {
			continue
		}
		before := fine(a, 0) + fine(b, 0)
		weighed += len(a.lots) * len(b.lots)
		for _, out := range a.lots[1:] {
			for _, in := range b.lots {
				gain := before - fine(a, in.load-out.load) - fine(b, out.load-in.load)
				if gain <= 0 || gain < most {
					continue
				}
				if far := k.distance(out, b) + k.distance(in, a); gain > most || far < least {
					partner, given, taken, most, least = b, out, in, gain, far
				}
			}
		}
	}
	if partner == nil {
		a.weight++
	} else {
		k.trade(a, given, taken)
		k.trade(partner, taken, given)
	}
	return weighed
}

// distance returns roughly how far a lot's stops lie from a bin's.
func (k *packer) distance(l lot, b *bin) (sum float64) {
	for _, stop := range l.stops {
		if stop != 0 && len(b.stops) > 0 {
			sum += k.problem.Distance(stop, b.stops[len(b.stops)/2])
		}
	}
	return sum
}

func (k *packer) trade(b *bin, out, in lot) {
	b.stops = slices.DeleteFunc(append(b.stops, in.stops[:]...), func(stop int) bool {
		return stop == 0 || stop == out.stops[0] || stop == out.stops[1]
	})
	k.recount(b)
}
