package sim

import (
	"context"
	"runtime"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/truck"
)

// Run plays a day on the direct engine.
func Run(ctx context.Context, setup *freight.Setup, options Options) (*freight.Plan, error) {
	d, err := NewDirect(setup, options)
	if err != nil {
		return nil, err
	}
	if err := d.Finish(ctx); err != nil {
		return nil, err
	}
	return d.Plan(), nil
}

// A Direct is a day in progress on the direct engine. It stops at each call for
// bids, where a learner can look, choose for the truck, or branch off a copy.
type Direct struct {
	options Options
	world   *World
	board   *dispatcher.Board
	trucks  []*truck.Truck

	// calls are those that await their answers. Their lists live in calling,
	// and whatever an answer sets going passes through settling.
	calls             []market.Call
	calling, settling market.Outbox
	quote             market.Quote
	view              *policy.View // as Next last showed it
	news              market.News
	bid               market.Bid
	ack               market.Ack
}

// NewDirect returns a day before its first event.
func NewDirect(setup *freight.Setup, options Options) (*Direct, error) {
	// A loop of days never blocks, so on busy cores a collection that has begun would
	// wait long for its turn, and every pointer written meanwhile would pay for that.
	runtime.Gosched()
	board, trucks, err := NewFleet(setup, options)
	if err != nil {
		return nil, err
	}
	d := &Direct{options: options, world: NewWorld(setup, options), board: board, trucks: trucks}
	// Most days begin with every truck reporting at once.
	d.news.Reports, d.calling.Reports = make([]market.Report, 0, len(trucks)), make([]market.Report, 0, len(trucks))
	return d, nil
}

// World returns the day's world.
func (d *Direct) World() *World { return d.world }

// Plan returns what has been done so far.
func (d *Direct) Plan() *freight.Plan { return d.world.PlanOf(d.board) }

// Next runs on to the next call at which a truck has a choice, and returns that
// truck's view, or nil at the end of the day. Until [Direct.Bid], [Direct.Take] or
// [Direct.Offer] answers the call, Next returns it again.
func (d *Direct) Next(ctx context.Context) (*policy.View, error) {
	for {
		if more, err := d.advance(ctx); !more {
			return nil, err
		}
		if d.view = d.trucks[d.calls[0].Truck].View(&d.calls[0]); d.view != nil {
			return d.view, nil
		}
		if err := d.Bid(); err != nil {
			return nil, err
		}
	}
}

// Together returns the view that [Direct.Next] would, and then those of the other
// trucks that have a choice at the same auction. Next comes to each in that order.
func (d *Direct) Together(ctx context.Context, views []*policy.View) ([]*policy.View, error) {
	view, err := d.Next(ctx)
	if view == nil {
		return views[:0], err
	}
	views = append(views[:0], view)
	for i := 1; i < len(d.calls); i++ {
		if view := d.trucks[d.calls[i].Truck].View(&d.calls[i]); view != nil {
			views = append(views, view)
		}
	}
	return views, nil
}

func (d *Direct) advance(ctx context.Context) (bool, error) {
	for len(d.calls) == 0 {
		if more, err := d.world.Next(ctx, d.board.Wake(), &d.news); !more {
			return false, err
		}
		d.calling.Reset()
		d.board.Hear(&d.news, &d.calling)
		d.deliver(&d.calling)
		for i := range d.calling.Tenders {
			tender := &d.calling.Tenders[i]
			d.trucks[tender.Truck].Quote(tender, &d.quote)
			d.board.Quote(&d.quote)
		}
		d.calls = d.calling.Calls
	}
	return true, nil
}

// Bid has the called truck answer by its own policy.
func (d *Direct) Bid() error {
	call := &d.calls[0]
	if err := d.trucks[call.Truck].Bid(call, &d.bid); err != nil {
		return TruckError(d.world.setup, call.Truck, err)
	}
	d.settle()
	return nil
}

// Take has the called truck bid on the order at position i of the
// view that [Direct.Next] returned, and set off for it at once if it wins.
func (d *Direct) Take(i int) {
	d.bid.Offers = append(d.bid.Offers[:0], market.Offer{Order: d.view.Jobs[i].Order})
	d.settle()
}

// Offer has the called truck bid by the given values, one for each order of the
// view that [Direct.Next] returned, and overwrites them. With none, it passes.
func (d *Direct) Offer(values []float64) {
	if d.bid.Offers = d.bid.Offers[:0]; len(values) > 0 {
		truck.Offer(d.view, values, &d.bid)
	}
	d.settle()
}

// Wait has the called truck pass, and be called again in a few minutes.
func (d *Direct) Wait() {
	d.board.Remind(d.calls[0].Truck)
	d.Offer(nil)
}

// settle carries the bid to the board, and all that follows from it.
func (d *Direct) settle() {
	d.bid.Stamp, d.bid.Truck, d.bid.Heard, d.calls = d.calls[0].Stamp, d.calls[0].Truck, d.calls[0].Heard, d.calls[1:]
	d.settling.Reset()
	d.board.Bid(&d.bid, &d.settling)
	d.deliver(&d.settling)
}

// deliver carries everything in an outbox but its calls and tenders, and what the
// acknowledgements add to it.
func (d *Direct) deliver(out *market.Outbox) {
	for i := range out.Reports {
		d.trucks[out.Reports[i].Truck].Hear(&out.Reports[i])
	}
	sent := len(out.Dispatches)
	d.setOff(out.Dispatches)
	for i := 0; i < len(out.Awards); i++ { //nolint:intrange // an acknowledgement can add to the list
		d.trucks[out.Awards[i].Truck].Accept(&out.Awards[i], &d.ack)
		d.board.Ack(&d.ack, out)
	}
	d.setOff(out.Dispatches[sent:])
}

func (d *Direct) setOff(dispatches []market.Dispatch) {
	for i := range dispatches {
		d.trucks[dispatches[i].Truck].SetOff(&dispatches[i])
		d.world.Execute(&dispatches[i])
	}
}

// Finish plays the rest of the day by the trucks' own policies.
func (d *Direct) Finish(ctx context.Context) error {
	for {
		if more, err := d.advance(ctx); !more {
			return err
		}
		if err := d.Bid(); err != nil {
			return err
		}
	}
}

// Clone returns a copy that runs on by itself, unobserved and at full speed.
func (d *Direct) Clone() *Direct {
	setup := d.world.setup
	c := &Direct{options: d.options, world: d.world.clone(), trucks: make([]*truck.Truck, len(d.trucks))}
	c.options.Observer = nil
	c.board = dispatcher.Restore(setup.Rules, d.board.Ledger(), c.options.board())
	for i, t := range d.trucks {
		c.trucks[i] = truck.New(t.State(), setup.Rules, d.options.mind(setup.Day.Trucks[i].Type))
	}
	for i := range d.calls {
		c.calls = append(c.calls, market.Call{Stamp: d.calls[i].Stamp, Truck: d.calls[i].Truck, Sight: d.calls[i].Clone()})
	}
	if len(c.calls) > 0 {
		c.view = c.trucks[c.calls[0].Truck].View(&c.calls[0])
	}
	return c
}
