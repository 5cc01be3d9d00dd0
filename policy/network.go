package policy

import (
	"math"
	"sync"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/qnet"
)

// A Q is a Q-network as a policy. Nothing may change it while trucks use it.
type Q struct {
	Design  Design
	Weights []float32
	// Minutes is the fleet cost that one unit of the network's output stands for.
	Minutes float64
	// Seed and Settings record how it was trained; Settings is JSON.
	Seed     uint64
	Settings string

	// AtAuction, if set, answers in its place at auctions. It must have the same scope, and is no part of its file.
	AtAuction *Q

	net    qnet.Net
	layout *nn.Layout
}

// NewQ returns a network of the given design, with every weight zero.
func NewQ(design Design) (*Q, error) {
	net, layout, err := design.build()
	if err != nil {
		return nil, err
	}
	return &Q{Design: design, Weights: make([]float32, layout.Size()), Minutes: 1, net: net, layout: layout}, nil
}

// Net returns the architecture, for training.
func (q *Q) Net() qnet.Net { return q.net }

// Layout returns the layout of the weights, for training.
func (q *Q) Layout() *nn.Layout { return q.layout }

// Encode returns the network's input for a view, for training.
func (q *Q) Encode(ws *nn.Workspace, view *View) qnet.Input { return q.Design.encode(ws, view) }

// Scope implements [Policy].
func (q *Q) Scope() Scope { return q.Design.scope() }

// workspaces lets a fleet of any size share as much scratch memory as there are cores.
var workspaces = sync.Pool{New: func() any { return new(nn.Workspace) }}

// Value implements [Policy].
func (q *Q) Value(view *View, values []float64) error {
	if view.Auction && q.AtAuction != nil {
		q = q.AtAuction
	}
	ws := workspaces.Get().(*nn.Workspace)
	defer workspaces.Put(ws)
	ws.Reset()
	q.Worth(view, q.net.Forward(ws, q.Weights, []qnet.Input{q.Encode(ws, view)}).Values, values)
	return nil
}

// Worth turns the network's outputs into minutes. One that was trained for auctions
// corrects the minutes that each order plainly wastes. Any other has learned only
// how much better one order is than another, so its favourite is put on the
// yardstick that all policies share.
func (q *Q) Worth(view *View, outputs []float32, values []float64) {
	best, top := 0, 0.0
	if !q.Design.Auction {
		best = Best(view.Jobs, outputs)
		top = plainValue(view, best)
	}
	var trip freight.Trip
	charge := q.backlogCharge(view)
	for i, output := range outputs {
		if q.Design.Auction || charge > 0 {
			trip = view.Trip(i)
		}
		if q.Design.Auction {
			// Lateness that has come about already is the same whoever takes the order.
			values[i] = trip.Depart - trip.Start - min(trip.Lateness, trip.Start-view.Now) + q.Minutes*float64(output)
		} else {
			values[i] = top + q.Minutes*(float64(output)-float64(outputs[best]))
		}
		if charge > 0 {
			// Empty driving counts twice, since it is the part that another choice would save for good.
			values[i] -= charge * (trip.Finish - trip.Depart + trip.Empty.Minutes) / view.Jobs[i].Priority
		}
	}
	// A view wider than the scope has orders that found no slot.
	for i := len(outputs); i < len(values); i++ {
		values[i] = -math.MaxFloat64
	}
}

// backlogCharge is the cost of each minute of a trip, in backlogs deeper than those of training days. That
// minute then delays all the orders that wait, and those to come. Where lateness has a rising cost
// or a hard limit, long orders cannot be put off like that, and the network is left to itself.
func (q *Q) backlogCharge(view *View) float64 {
	const minutesPerDepth = 3
	if q.Design.Features != OutlookFeatures || !view.Rules.Basic || view.Rules.LatenessDoubles > 0 {
		return 0
	}
	return minutesPerDepth * view.Backlog.Depth()
}
