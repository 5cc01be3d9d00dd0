package policy

import (
	"fmt"
	"sync"

	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/qnet"
)

// The sets of features.
const (
	// MarketFeatures describe an order by how it fits the truck, its rivals and the other orders.
	MarketFeatures = "market"
	// ThesisFeatures are those of the thesis's Tables 6 and 7.
	ThesisFeatures = "thesis"
	// BothFeatures are the thesis's, with the market features added to each order that the truck may do.
	BothFeatures = "both"
)

// A Shape is a network's architecture and size.
type Shape = qnet.Shape

// A Design says what a Q-network sees and how it is built.
type Design struct {
	Features string `json:"features" toml:"features"`
	Shape
	// Near is how many of the order slots go to the orders that the truck could
	// start soonest, when there are more orders than slots. The rest go by deadline.
	Near int `json:"near,omitzero" toml:"near"`
	// Shuffle deals orders and trucks to random slots, instead of in order of urgency.
	Shuffle bool `json:"shuffle,omitzero" toml:"shuffle"`
	// PerType gives terminal, region and port trucks a network each.
	PerType bool `json:"per_type,omitzero" toml:"per_type"`
}

// A Q is a Q-network as a policy. Nothing may change it while trucks use it.
type Q struct {
	Design  Design
	Weights []float32
	// Minutes is the fleet cost that one unit of the network's output stands for.
	Minutes float64
	// Seed and Settings record how it was trained; Settings is JSON.
	Seed     uint64
	Settings string

	net qnet.Net
}

// NewQ returns a network of the given design, with every weight zero.
func NewQ(design Design) (*Q, error) {
	if design.Features != MarketFeatures {
		return nil, fmt.Errorf("features is %.64q; it must be %s", design.Features, MarketFeatures)
	}
	net, err := qnet.New(design.Shape, qnet.Widths{Order: marketWidth})
	if err != nil {
		return nil, err
	}
	return &Q{Design: design, Weights: make([]float32, net.Layout().Size()), Minutes: 1, net: net}, nil
}

// Net returns the architecture, for training.
func (q *Q) Net() qnet.Net { return q.net }

// Encode returns the network's input for a view, for training.
func (q *Q) Encode(ws *nn.Workspace, view *View) qnet.Input {
	rows := ws.Matrix(len(view.Jobs), marketWidth)
	encodeMarket(view, rows)
	return qnet.Input{Orders: rows, Choices: len(view.Jobs)}
}

// Scope implements [Policy].
func (q *Q) Scope() Scope { return marketScope }

// workspaces lets a fleet of any size share as much scratch memory as there are cores.
var workspaces = sync.Pool{New: func() any { return new(nn.Workspace) }}

// Value implements [Policy]. The network learns how much better one order is
// than another, so its favourite is put on the yardstick that all policies share.
func (q *Q) Value(view *View, values []float64) error {
	ws := workspaces.Get().(*nn.Workspace)
	defer workspaces.Put(ws)
	ws.Reset()
	outputs := q.net.Forward(ws, q.Weights, []qnet.Input{q.Encode(ws, view)}).Values
	best := Best(view.Jobs, outputs)
	top := plainValue(view, best)
	for i, output := range outputs {
		values[i] = top + q.Minutes*(float64(output)-float64(outputs[best]))
	}
	return nil
}
