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
		if err := r.beginDay(ctx, day, &t.Status); err != nil {
			return nil, err
		}
	}
	disruptions := cmp.Or(day.Disruptions, &freight.Disruptions{})
	orders, due := r.postings(day, disruptions)
	acts := r.acts(day, disruptions)
	if t.Unplayed = len(disruptions.Noise); !stepped {
		// A delay states its own times, so it alone can be told in advance.
		all := len(acts)
		acts = slices.DeleteFunc(acts, func(a act) bool { return a.route != setHoldup })
		t.Unplayed += all - len(acts)
		for i := range acts {
			acts[i].at = 0
		}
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
			// As in a run, a change that comes too late changes nothing. Nor does one that the service finds invalid.
			err := r.Client.Call(ctx, acts[0].route, acts[0].body, nil)
			if refusal, ok := errors.AsType[*StatusError](err); ok && slices.Contains([]int{http.StatusConflict, http.StatusNotFound, http.StatusUnprocessableEntity}, refusal.Status) {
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

// beginDay begins the service's next date with a day's trucks, mended if they had broken down.
func (r *Replay) beginDay(ctx context.Context, day *freight.Day, status *live.Status) error {
	var fleet struct {
		Trucks []desk.TruckState `json:"trucks"`
	}
	for _, call := range []struct {
		route        string
		body, answer any
	}{{"PUT /v1/roster", day.Trucks, nil}, {"POST /v1/clock/next-day", nil, status}, {"GET /v1/trucks", nil, &fleet}} {
		if err := r.Client.Call(ctx, call.route, call.body, call.answer); err != nil {
			return err
		}
	}
	for _, t := range fleet.Trucks {
		if t.Status != "broken-down" {
			continue
		}
		if err := r.Client.Call(ctx, "POST /v1/reports", desk.Report{ID: "ready on " + status.Date, Truck: t.ID, Kind: desk.Ready}, nil); err != nil {
			return err
		}
	}
	return nil
}

// postings returns a day's orders in the order in which they are to be posted, and when:
// at its release, or sooner if a change to it or an order that follows it comes sooner.
func (r *Replay) postings(day *freight.Day, d *freight.Disruptions) (orders []dayfile.Posting, due []float64) {
	ids, turns := day.IDs(), make([]int32, 0, len(day.Orders))
	at, named := make([]float64, len(day.Orders)), make([]float64, len(day.Orders))
	byRelease := make([]int32, len(day.Orders))
	for i := range byRelease {
		byRelease[i], at[i], named[i] = int32(i), -1, day.Orders[i].Release
	}
	for _, c := range d.Cancellations {
		named[ids.Orders[c.Order]] = min(named[ids.Orders[c.Order]], c.At)
	}
	for _, c := range d.Changes {
		named[ids.Orders[c.Order]] = min(named[ids.Orders[c.Order]], c.At)
	}
	if len(d.Cancellations) > 0 {
		// The service refuses an order that follows a cancelled one, so it must have it by then.
		for i := range day.Orders {
			if day.Orders[i].After != "" {
				named[i] = 0
			}
		}
	}
	slices.SortStableFunc(byRelease, func(a, b int32) int { return cmp.Compare(named[a], named[b]) })
	for _, first := range byRelease {
		from := len(turns)
		for i, ok := first, true; ok && at[i] < 0; i, ok = ids.Orders[day.Orders[i].After] {
			at[i], turns = named[first], append(turns, i)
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

const setHoldup = "POST /v1/holdups"

func (r *Replay) acts(day *freight.Day, d *freight.Disruptions) (acts []act) {
	path := func(order string) string { return " /v1/orders/" + url.PathEscape(r.Prefix+order) }
	for i, delay := range d.Delays {
		terminal := &day.Terminals[delay.Terminal-1]
		acts = append(acts, act{delay.From, setHoldup, desk.Holdup{
			ID: fmt.Sprintf("%sdelay %d", r.Prefix, i+1), Place: terminal.Name, Lat: &terminal.Lat, Lon: &terminal.Lon,
			From: &delay.From, Until: delay.Until, Minutes: delay.Minutes,
		}})
	}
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
