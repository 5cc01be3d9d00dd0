package env

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
)

// MayPass reports whether a truck at an auction may wait instead of bidding: until
// its whole shortlist is overdue. Without that limit, never to bid would be never to be late.
func MayPass(view *policy.View) bool {
	return slices.ContainsFunc(view.Jobs, func(job *freight.Job) bool { return job.Deadline > view.Now })
}

// Bid answers an auction, with a bid for each of [Episode.Views], and runs on to the
// next. A nil bid is a pass. If any bid is malformed, none is made.
func (e *Episode) Bid(ctx context.Context, bids []*policy.Answer) (outcome Outcome, err error) {
	switch {
	case len(e.views) == 0:
		return outcome, ErrOver
	case !e.views[0].Auction:
		return outcome, errors.New("bids are for an auction; under first-free, send an action")
	case len(bids) != len(e.views):
		return outcome, fmt.Errorf("there are %d bids for %d calls", len(bids), len(e.views))
	}
	values := make([][]float64, len(bids))
	for i, bid := range bids {
		view := e.views[i]
		if bid == nil {
			if MayPass(view) {
				continue
			}
			bid, outcome.Illegal = &policy.Answer{Action: new(int64)}, true
		}
		values[i] = make([]float64, len(view.Jobs))
		if err := bid.Value(view, values[i]); err != nil {
			return Outcome{}, fmt.Errorf("bid %d: %w", i, err)
		}
	}
	for _, offer := range values {
		if _, err := e.day.Next(ctx); err != nil {
			return outcome, err
		}
		if offer == nil {
			e.day.Wait()
		} else {
			e.day.Offer(offer)
		}
	}
	outcome.Reward, err = e.advance(ctx)
	return outcome, err
}
