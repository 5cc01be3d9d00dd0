package routenet

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/dray-fleet/dray/internal/nn"
)

// Version is that of the weight files. It stands for the layers and the features too.
const Version = "1"

const format = "dray-route"

// A Level says which of the two networks a file holds.
type Level string

// The levels.
const (
	City     Level = "city"
	District Level = "district"
)

// Encode returns a safetensors file of the network, with any notes and extra vectors.
func (n *Network) Encode(level Level, notes map[string]string, extra ...nn.Vector) ([]byte, error) {
	shape, err := json.Marshal(n.Shape)
	if err != nil {
		return nil, err
	}
	metadata := map[string]string{"format": format, "version": Version, "level": string(level), "shape": string(shape)}
	maps.Copy(metadata, notes)
	return nn.Encode(&n.Layout, n.Weights, metadata, extra...)
}

// Decode reads what Encode wrote. The file has the notes and extra vectors.
func Decode(data []byte) (*Network, Level, *nn.File, error) {
	file, err := nn.Decode(data)
	if err != nil {
		return nil, "", nil, err
	}
	m := file.Metadata
	level := Level(m["level"])
	if m["format"] != format || level != City && level != District {
		return nil, "", nil, fmt.Errorf("these are not the weights of a routing network, which dray train route makes")
	}
	if m["version"] != Version {
		return nil, "", nil, fmt.Errorf("the routing network has version %q, and this program reads version %s", m["version"], Version)
	}
	var shape Shape
	if err := json.Unmarshal([]byte(m["shape"]), &shape); err != nil {
		return nil, "", nil, fmt.Errorf("the network's shape: %w", err)
	}
	if err := shape.Check(); err != nil {
		return nil, "", nil, err
	}
	n := New(shape)
	if n.Weights, err = file.Weights(&n.Layout); err != nil {
		return nil, "", nil, err
	}
	return n, level, file, nil
}
