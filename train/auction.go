package train

import (
	"context"
	"math/rand/v2"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/grow"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/qnet"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

const (
	// auctionMinutes is the worth of a unit of output at an auction, and the scale of the noise that explores.
	auctionMinutes = 8
	// matchings is how many more are drawn at each auction, to tell what might have been.
	matchings = 4
	// decisive is a bid that wins whatever the others are.
	decisive = 1e6
)

// A hall is a play's memory for auctions.
//
// With Gumbel noise on every bid, a matching wins about as often as the
// exponential of its worth. The gradient of the log of an outcome's chance is then
// how much more often each bid wins, given that outcome, than it does anyway. The
// outcome is that of the trucks that are about to set off; the others only claim.
type hall struct {
	scratch  nn.Workspace
	views    []*policy.View
	inputs   []qnet.Input
	values   [][]float64
	bids     []market.Bid
	outcome  []int32
	shifts   [][]float32
	noisy    []float64
	clearing market.Clearing

	// kept holds the bids with a gradient: for each its input, its choice, its step and its shift.
	kept    []qnet.Input
	choices []int
	steps   []int
	weights []float32
}

func (h *hall) reset() {
	h.kept, h.choices, h.steps, h.weights = h.kept[:0], h.choices[:0], h.steps[:0], h.weights[:0]
}

// auction has every bidder of the next auction bid, with noise.
func (l *actorCritic) auction(ctx context.Context, p *play, run *sim.Direct, rng *rand.Rand) (err error) {
	h := &p.hall
	if h.views, err = run.Together(ctx, h.views); err != nil {
		return err
	}
	h.scratch.Reset()
	n := len(h.views)
	h.inputs, h.values, h.bids, h.shifts = grow.Resize(h.inputs, n), grow.Resize(h.values, n), grow.Resize(h.bids, n), grow.Resize(h.shifts, n)
	for i, view := range h.views {
		h.inputs[i] = l.q.Encode(&h.scratch, view)
		outputs := l.q.Net().Forward(&h.scratch, l.q.Weights, h.inputs[i:i+1]).Values
		h.values[i], h.shifts[i] = grow.Resize(h.values[i], len(view.Jobs)), h.scratch.Zeros(1, len(outputs)).Data
		l.q.Worth(view, outputs, h.values[i])
	}

	h.draw(rng, l.q.Minutes)
	h.outcome = append(h.outcome[:0], h.clearing.Match(h.bids)...)
	h.noisy = h.noisy[:0]
	for i := range h.bids {
		for _, offer := range h.bids[i].Offers {
			h.noisy = append(h.noisy, offer.Value)
		}
	}
	for range matchings {
		h.draw(rng, l.q.Minutes)
		h.compare()
	}
	h.keep(len(p.steps) - 1)

	noisy := h.noisy
	for i := range n {
		if _, err := run.Next(ctx); err != nil {
			return err
		}
		noisy = noisy[copy(h.values[i], noisy[:len(h.shifts[i])]):]
		run.Offer(h.values[i])
	}
	return nil
}

// draw makes the bids anew, with fresh noise.
func (h *hall) draw(rng *rand.Rand, minutes float64) {
	for i, view := range h.views {
		offers := h.bids[i].Offers[:0]
		for j := range h.shifts[i] {
			offers = append(offers, market.Offer{Order: view.Jobs[j].Order, Value: h.values[i][j] + minutes*stream.Gumbel(rng.Uint32())})
		}
		h.bids[i].Offers = offers
	}
}

// compare matches the bids as they are and, unless that gives the outcome anyway,
// again with the outcome forced. The difference goes into the shifts.
func (h *hall) compare() {
	won, differs := h.clearing.Match(h.bids), false
	for i, view := range h.views {
		differs = differs || acts(view) && won[i] != h.outcome[i]
	}
	if !differs {
		return
	}
	h.shift(won, -1.0/matchings)
	for i, view := range h.views {
		if !acts(view) {
			continue
		}
		if h.outcome[i] == freight.Nobody {
			h.bids[i].Offers = h.bids[i].Offers[:0]
		} else {
			h.bids[i].Offers[h.outcome[i]].Value += decisive
		}
	}
	h.shift(h.clearing.Match(h.bids), 1.0/matchings)
}

func acts(view *policy.View) bool { return view.Self.Free <= view.Now+market.CommitMinutes }

func (h *hall) shift(won []int32, by float32) {
	for i, choice := range won {
		if choice != freight.Nobody {
			h.shifts[i][choice] += by
		}
	}
}

// keep copies out the bids that have a shift, for when the step's advantage is known.
func (h *hall) keep(step int) {
	for i, shifts := range h.shifts {
		var input *qnet.Input
		for choice, shift := range shifts {
			if shift == 0 {
				continue
			}
			if input == nil {
				input = new(h.inputs[i].Clone())
			}
			h.kept, h.choices = append(h.kept, *input), append(h.choices, choice)
			h.steps, h.weights = append(h.steps, step), append(h.weights, shift)
		}
	}
}

// reinforceBids takes the actor's gradient on a play of auctions.
func (l *actorCritic) reinforceBids(p *play, siblings []play) {
	const batch = 256
	h := &p.hall
	for from := 0; from < len(h.kept); from += batch {
		to := min(from+batch, len(h.kept))
		h.scratch.Reset()
		l.q.Net().Fit(&h.scratch, l.q.Weights, p.actorGrad, h.kept[from:to], h.choices[from:to], func(i int, _ float32) float32 {
			advantage, _ := p.lead(h.steps[from+i], siblings)
			return -float32(advantage) * h.weights[from+i]
		})
	}
}
