package sim

import (
	"context"
	"slices"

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
	return d.World().Plan(), nil
}

// A Direct is a day in progress on the direct engine. It stops at each call for
// bids, where a learner can look, choose for the truck, or branch off a copy.
type Direct struct {
	options Options
	world   *World
	board   *dispatcher.Board
	trucks  []*truck.Truck

	// call is the call that awaits its answer, if any. Its lists live in calling,
	// and whatever the answer sets going passes through settling.
	call              *market.Call
	choices           []*freight.Job // the shortlist as Next last showed it
	calling, settling market.Outbox
	news              market.News
	bid               market.Bid
	ack               market.Ack
}

// NewDirect returns a day before its first event.
func NewDirect(setup *freight.Setup, options Options) (*Direct, error) {
	board, trucks, err := NewFleet(setup, options)
	if err != nil {
		return nil, err
	}
	return &Direct{options: options, world: NewWorld(setup, options), board: board, trucks: trucks}, nil
}

// World returns the day's world.
func (d *Direct) World() *World { return d.world }

// Next runs on to the next call at which a truck has a choice, and returns that
// truck's view, or nil at the end of the day. Until [Direct.Bid] or [Direct.Take]
// answers the call, Next returns it again.
func (d *Direct) Next(ctx context.Context) (*policy.View, error) {
	for {
		if more, err := d.advance(ctx); !more {
			return nil, err
		}
		if view := d.trucks[d.call.Truck].View(d.call); view != nil {
			d.choices = view.Jobs
			return view, nil
		}
		if err := d.Bid(); err != nil {
			return nil, err
		}
	}
}

func (d *Direct) advance(ctx context.Context) (bool, error) {
	for d.call == nil {
		if more, err := d.world.Next(ctx, d.board.Wake(), &d.news); !more {
			return false, err
		}
		d.calling.Reset()
		d.board.Hear(&d.news, &d.calling)
		d.deliver(&d.calling)
		if len(d.calling.Calls) > 0 {
			d.call = &d.calling.Calls[0]
		}
	}
	return true, nil
}

// Bid has the called truck answer by its own policy.
func (d *Direct) Bid() error {
	if err := d.trucks[d.call.Truck].Bid(d.call, &d.bid); err != nil {
		return TruckError(d.world.setup, d.call.Truck, err)
	}
	d.settle()
	return nil
}

// Take has the called truck bid on the order at position i of the
// view that [Direct.Next] returned.
func (d *Direct) Take(i int) {
	d.bid.Stamp, d.bid.Truck = d.call.Stamp, d.call.Truck
	d.bid.Offers = append(d.bid.Offers[:0], market.Offer{Order: d.choices[i].Order})
	d.settle()
}

// settle carries the bid to the board, and all that follows from it.
func (d *Direct) settle() {
	d.call = nil
	d.settling.Reset()
	d.board.Bid(&d.bid, &d.settling)
	d.deliver(&d.settling)
}

// deliver carries everything in an outbox but its calls, and what the
// acknowledgements add to it.
func (d *Direct) deliver(out *market.Outbox) {
	for i := range out.Reports {
		d.trucks[out.Reports[i].Truck].Hear(&out.Reports[i])
	}
	sent := len(out.Dispatches)
	d.setOff(out.Dispatches)
	for i := range out.Awards {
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
	c := &Direct{
		options: d.options,
		world:   d.world.clone(),
		board:   dispatcher.Restore(setup.Rules, d.board.Ledger(), nil),
		trucks:  make([]*truck.Truck, len(d.trucks)),
	}
	for i, t := range d.trucks {
		c.trucks[i] = truck.New(t.State(), setup.Rules, d.options.Policies.For(setup.Day.Trucks[i].Type))
	}
	if d.call != nil {
		c.call = &market.Call{Stamp: d.call.Stamp, Truck: d.call.Truck, Sight: d.call.Clone()}
		c.choices = slices.Clone(d.choices)
	}
	return c
}
