package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
)

// batchOrders is the most orders in one request.
const batchOrders = 2000

// A Replay feeds a day to a running service, whose minutes are taken to be the day's.
//
// If the service's clock is simulated, the replay moves it: to each instant at which
// something happens, and then to the end of the work. Otherwise it posts every order
// at once, and the service holds each back until its release.
type Replay struct {
	Client *Client
	// Prefix goes before every order's id, since a service takes an id only once.
	Prefix string
	// NextDay first begins the service's next date, with the day's trucks.
	NextDay bool
	// Rate, if positive, posts the orders one by one, so many a second.
	Rate float64
}

// A Tally is what came of a replay.
type Tally struct {
	// Outcomes counts the orders by what posting them came to.
	Outcomes map[string]int
	// Unplayed counts the day's disruptions that were left out.
	Unplayed int
	Status   live.Status
}

// An act is a disruption as a request.
type act struct {
	at    float64
	route string
	body  any
}

// Play feeds one day.
func (r *Replay) Play(ctx context.Context, day *freight.Day) (*Tally, error) {
	t := &Tally{Outcomes: map[string]int{}}
	if err := r.Client.Call(ctx, "GET /v1/status", nil, &t.Status); err != nil {
		return nil, err
	}
	stepped := t.Status.Clock == "simulated"
	if r.NextDay && !stepped {
		return nil, errors.New("the service's clock runs by itself, so its next date cannot be begun early")
	} else if r.NextDay {
		if err := r.Client.Call(ctx, "PUT /v1/roster", day.Trucks, nil); err != nil {
			return nil, err
		}
		if err := r.Client.Call(ctx, "POST /v1/clock/next-day", nil, &t.Status); err != nil {
			return nil, err
		}
	}
	orders, due := r.postings(day)
	acts := r.acts(day)
	if d := day.Disruptions; d != nil {
		t.Unplayed = len(d.Noise) + len(d.Delays)
	}
	if !stepped {
		t.Unplayed, acts = t.Unplayed+len(acts), nil
		clear(due)
	}
	for len(orders)+len(acts) > 0 {
		now := math.Inf(1)
		if len(orders) > 0 {
			now = due[0]
		}
		if len(acts) > 0 {
			now = min(now, acts[0].at)
		}
		if now > t.Status.Now {
			if err := r.Client.Call(ctx, "POST /v1/clock", map[string]float64{"to": now}, &t.Status); err != nil {
				return nil, err
			}
		}
		n, _ := slices.BinarySearch(due, math.Nextafter(now, math.Inf(1)))
		if err := r.post(ctx, orders[:n], t); err != nil {
			return nil, err
		}
		for orders, due = orders[n:], due[n:]; len(acts) > 0 && acts[0].at <= now; acts = acts[1:] {
			// As in a run, a change that comes too late changes nothing.
			err := r.Client.Call(ctx, acts[0].route, acts[0].body, nil)
			if refusal, ok := errors.AsType[*StatusError](err); ok && slices.Contains([]int{http.StatusConflict, http.StatusNotFound}, refusal.Status) {
				t.Unplayed++
			} else if err != nil {
				return nil, err
			}
		}
	}
	switch {
	case stepped && t.Status.Drivers == "simulated":
		return t, r.Client.Call(ctx, "POST /v1/clock", struct{}{}, &t.Status)
	case stepped:
		return t, r.Client.Call(ctx, "POST /v1/clock", map[string]float64{"to": t.Status.Now}, &t.Status)
	}
	return t, r.Client.Call(ctx, "GET /v1/status", nil, &t.Status)
}

// postings returns a day's orders in the order in which they are to be posted, and
// when: at its release or, so that it is known in time, at that of one that follows it.
func (r *Replay) postings(day *freight.Day) (orders []dayfile.Posting, due []float64) {
	ids, turns := day.IDs(), make([]int32, 0, len(day.Orders))
	at := make([]float64, len(day.Orders))
	byRelease := make([]int32, len(day.Orders))
	for i := range byRelease {
		byRelease[i], at[i] = int32(i), -1
	}
	slices.SortStableFunc(byRelease, func(a, b int32) int { return cmp.Compare(day.Orders[a].Release, day.Orders[b].Release) })
	for _, first := range byRelease {
		from := len(turns)
		for i, ok := first, true; ok && at[i] < 0; i, ok = ids.Orders[day.Orders[i].After] {
			at[i], turns = day.Orders[first].Release, append(turns, i)
		}
		slices.Reverse(turns[from:])
	}
	for _, i := range turns {
		o := day.Orders[i]
		if o.ID = r.Prefix + o.ID; o.After != "" {
			o.After = r.Prefix + o.After
		}
		orders, due = append(orders, dayfile.Posting{Order: o, Position: int(i) + 1}), append(due, at[i])
	}
	return orders, due
}

func (r *Replay) acts(day *freight.Day) (acts []act) {
	d := cmp.Or(day.Disruptions, &freight.Disruptions{})
	path := func(order string) string { return " /v1/orders/" + url.PathEscape(r.Prefix+order) }
	for _, b := range d.Breakdowns {
		report := desk.Report{ID: fmt.Sprintf("%sbreakdown at %v", r.Prefix, b.At), Truck: b.Truck, Kind: desk.Breakdown}
		acts = append(acts, act{b.At, "POST /v1/reports", report})
	}
	for _, c := range d.Cancellations {
		acts = append(acts, act{c.At, "POST" + path(c.Order) + "/cancel", nil})
	}
	for _, c := range d.Changes {
		acts = append(acts, act{c.At, "PATCH" + path(c.Order), map[string]float64{"deadline": c.Deadline}})
	}
	slices.SortStableFunc(acts, func(a, b act) int { return cmp.Compare(a.at, b.at) })
	return acts
}

func (r *Replay) post(ctx context.Context, orders []dayfile.Posting, t *Tally) error {
	size := batchOrders
	if r.Rate > 0 {
		size = 1
	}
	for batch := range slices.Chunk(orders, size) {
		began := time.Now()
		var receipt desk.Receipt
		if err := r.Client.Call(ctx, "POST /v1/orders", batch, &receipt); err != nil {
			return err
		}
		for _, o := range receipt.Orders {
			t.Outcomes[o.Outcome]++
		}
		if r.Rate > 0 && !sleep(ctx, time.Duration(float64(time.Second)/r.Rate)-time.Since(began)) {
			return ctx.Err()
		}
	}
	return nil
}
