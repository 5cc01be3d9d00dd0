package learned

import (
	_ "embed"
	"sync"

	"github.com/dray-fleet/dray/districts/internal/routenet"
)

var (
	//go:embed weights/city.safetensors
	cityWeights []byte
	//go:embed weights/district.safetensors
	districtWeights []byte
)

// A Model is a network for each level. The zero value has the shipped ones.
// Goroutines may share a Model once it is loaded.
type Model struct {
	city, district *routenet.Network
}

// Load reads a file that training wrote, in place of the network of the file's level.
func (m *Model) Load(weights []byte) error {
	net, level, _, err := routenet.Decode(weights)
	switch {
	case err != nil:
		return err
	case level == routenet.City:
		m.city = net
	default:
		m.district = net
	}
	return nil
}

var shipped = sync.OnceValue(func() (m Model) {
	for _, weights := range [][]byte{cityWeights, districtWeights} {
		if err := m.Load(weights); err != nil {
			panic("learned: the shipped weights are broken: " + err.Error())
		}
	}
	return m
})
