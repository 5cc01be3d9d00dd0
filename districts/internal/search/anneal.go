package search

import (
	"context"
	"math"
	"time"
)

// A spell is a stretch of annealing on one part.
type spell struct {
	temperature float64
	// leniency is the share by which a price falls in a batch.
	leniency float64
	// rounds and, unless it is zero, until both end the spell.
	rounds int
	until  time.Time
}

func (s spell) over(ctx context.Context) bool {
	return ctx.Err() != nil || !s.until.IsZero() && !time.Now().Before(s.until)
}

const (
	// batch is the number of rounds between looks at the clock and the prices.
	batch = 32
	// Prices are in steps. In a batch, one rises by the factor rise or falls by at most the share mostLeniency.
	firstPrice, leastPrice, mostPrice = 30, 0.1, 1e15
	rise, mostLeniency                = 1.03, 0.003
)

// anneal returns where the part stands after a spell, the shortest state within the limits
// that it passed through or else nil, and the number of rounds that it did.
func (p *part) anneal(ctx context.Context, s spell) (last, best []tour, rounds int) {
	var next []int32
	shortest := math.Inf(1)
	note := func() {
		if p.broken == 0 && p.length < shortest {
			next, shortest = p.successors(next[:0]), p.length-1e-9*p.step
		}
	}
	note()
	for rounds < s.rounds && !s.over(ctx) {
		meanSize := p.survey()
		// The longer the routes, the more they gain by crossing.
		crosses := min(int(3+0.4*meanSize), 30)
		for range min(batch, s.rounds-rounds) {
			allowed := p.random.allowance(s.temperature)
			for range crosses {
				p.cross(allowed)
			}
			p.rebuild(meanSize, allowed)
			note()
			rounds++
		}
		p.reprice(s.leniency)
	}
	if next != nil {
		best = p.tours(next)
	} else if rounds > 0 {
		// An excess can outrun its price by passing from route to route, so it gets dearer on all.
		for r := range p.routes {
			p.routes[r].price = min(2*p.routes[r].price, mostPrice*p.step)
		}
	}
	return p.tours(p.successors(nil)), best, rounds
}

// reprice makes excess dearer on the routes that have some, and slowly cheaper on the others.
// So each route hovers about its limits, and stops can pass through routes that are full.
func (p *part) reprice(leniency float64) {
	for r := range p.routes {
		if route := &p.routes[r]; route.excess > 0 {
			route.price = min(route.price*rise, mostPrice*p.step)
		} else if route.size > 0 {
			route.price = max(route.price*(1-leniency), leastPrice*p.step)
		}
	}
}
