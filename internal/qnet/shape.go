package qnet

import (
	"errors"
	"fmt"

	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/valid"
)

// The models.
const (
	Scorer    = "scorer"
	OnePass   = "onepass"
	Iterative = "iterative"
	Attention = "attention"
)

// A Shape says which network to build.
type Shape struct {
	Model string `json:"model" toml:"model"`
	// Width is the size of the hidden representation.
	Width int `json:"width" toml:"width"`
	// Depth counts the hidden layers after the input layer.
	Depth int `json:"depth" toml:"depth"`

	// Attention has DepthBefore hidden layers, Encoders encoder layers that are
	// FeedForward wide inside, and DepthAfter more hidden layers, instead of Depth.
	DepthBefore int `json:"depth_before,omitzero" toml:"depth_before"`
	Encoders    int `json:"encoders,omitzero" toml:"encoders"`
	FeedForward int `json:"feed_forward,omitzero" toml:"feed_forward"`
	DepthAfter  int `json:"depth_after,omitzero" toml:"depth_after"`

	// OrderSlots and TruckSlots are the most orders and trucks in an input, the
	// chooser included. Attention takes zero for no limit.
	OrderSlots int `json:"order_slots,omitzero" toml:"order_slots"`
	TruckSlots int `json:"truck_slots,omitzero" toml:"truck_slots"`
	// Shuffle has OnePass and Iterative deal rows to random slots, instead of in the order given.
	Shuffle bool `json:"shuffle,omitzero" toml:"shuffle"`

	// PerType gives each of [Types] a network of its own.
	PerType bool `json:"per_type,omitzero" toml:"per_type"`
}

// Slotted reports whether the model has a fixed number of slots.
func (s Shape) Slotted() bool { return s.Model == OnePass || s.Model == Iterative }

// Limits on a shape, which keep a damaged file from asking for all memory.
const (
	maxWidth   = 2048
	maxDepth   = 8
	maxSlots   = 4096
	maxWeights = 1 << 25
)

func (s Shape) check() error {
	var faults []error
	within := func(name string, value, low, high int) { faults = append(faults, valid.Within(name, value, low, high)) }
	leastSlots := 0
	if s.Slotted() {
		leastSlots = 1
	}
	within("width", s.Width, 1, maxWidth)
	within("depth", s.Depth, 0, maxDepth)
	within("depth_before", s.DepthBefore, 0, maxDepth)
	within("encoders", s.Encoders, 0, maxDepth)
	within("depth_after", s.DepthAfter, 0, maxDepth)
	within("order_slots", s.OrderSlots, leastSlots, maxSlots)
	within("truck_slots", s.TruckSlots, leastSlots, maxSlots)
	if s.Model == Attention && s.Encoders > 0 {
		within("feed_forward", s.FeedForward, 1, maxWidth)
		if s.Width%heads != 0 {
			faults = append(faults, fmt.Errorf("width is %d; it must be a multiple of attention's %d heads", s.Width, heads))
		}
	}
	if s.Model == Attention && s.Depth != 0 {
		faults = append(faults, errors.New("depth does not apply to attention, which has depth_before and depth_after"))
	}
	return errors.Join(faults...)
}

// New builds a network, and returns it with the layout of its weights. It allocates none.
func New(shape Shape, widths Widths) (Net, *nn.Layout, error) {
	if err := shape.check(); err != nil {
		return nil, nil, err
	}
	layout := new(nn.Layout)
	var build func(prefix string) Net
	switch shape.Model {
	case Scorer:
		build = func(prefix string) Net { return newScorer(layout, prefix, shape, widths) }
	case OnePass:
		build = func(prefix string) Net { return newOnePass(layout, prefix, shape, widths) }
	case Iterative:
		build = func(prefix string) Net { return newIterative(layout, prefix, shape, widths) }
	case Attention:
		build = func(prefix string) Net { return newAttention(layout, prefix, shape, widths) }
	default:
		return nil, nil, fmt.Errorf("model is %.64q; it must be %s, %s, %s or %s", shape.Model, Scorer, OnePass, Iterative, Attention)
	}
	var net Net
	if shape.PerType {
		net = newPerType(build)
	} else {
		net = build("")
	}
	if layout.Size() > maxWeights {
		return nil, nil, fmt.Errorf("the network would have %d weights; the limit is %d", layout.Size(), maxWeights)
	}
	return net, layout, nil
}
