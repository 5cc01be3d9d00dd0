// Package qnet holds the Q-networks' architectures. They work on rows of
// features and know nothing of trucks; package policy makes the rows.
package qnet

import (
	"fmt"

	"github.com/dray-fleet/dray/internal/nn"
)

// An Input is one decision, encoded.
type Input struct {
	// Orders has a row for each order. The first Choices rows are those that the truck may take.
	Orders  nn.Matrix
	Choices int
}

// A Net is an architecture. It holds no weights, so goroutines share it.
type Net interface {
	Layout() *nn.Layout
	// Forward values every choice of every input.
	Forward(ws *nn.Workspace, weights []float32, inputs []Input) Pass
}

// A Pass is the result of a forward pass. It lives in that pass's workspace.
type Pass struct {
	// Values holds the inputs' values end to end.
	Values []float32
	// Backward adds to grad the gradient of the sum of Values weighted by dValues.
	Backward func(grad, dValues []float32)
}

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
}

// Limits on a shape, which keep a damaged file from asking for all memory.
const (
	maxWidth = 2048
	maxDepth = 8
)

// Widths are the numbers of features in an input's rows.
type Widths struct{ Order int }

// New builds a network.
func New(shape Shape, widths Widths) (Net, error) {
	if shape.Width < 1 || shape.Width > maxWidth {
		return nil, fmt.Errorf("width is %d; it must be from 1 to %d", shape.Width, maxWidth)
	}
	if shape.Depth < 0 || shape.Depth > maxDepth {
		return nil, fmt.Errorf("depth is %d; it must be from 0 to %d", shape.Depth, maxDepth)
	}
	if shape.Model != Scorer {
		return nil, fmt.Errorf("model is %.64q; it must be %s", shape.Model, Scorer)
	}
	return newScorer(shape, widths), nil
}
