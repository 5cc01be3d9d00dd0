// Package wire turns the market's messages into protobuf and back, bit for bit.
//
// Jobs, stops and terms never change, so an [Encoder] sends each once and then
// refers to it by number. What a worker sends back is checked against what it was
// asked: see [Answer].
package wire

import (
	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/truck"
)

// A Seat hands a host a truck, as it stands. The host answers with a [market.Join].
type Seat struct {
	ID, Type string
	// Policy is a position in the [Muster]'s.
	Policy uint32
	State  truck.State
}

// Addressee returns the truck that a message is for, and whether it must reply.
func Addressee(message any) (truck int32, asks bool) {
	switch m := message.(type) {
	case *Seat:
		return m.State.Number, true
	case *market.Report:
		return m.Truck, false
	case *market.Dispatch:
		return m.Truck, false
	case *market.Award:
		return m.Truck, true
	case *market.Call:
		return m.Truck, true
	case *market.Tender:
		return m.Truck, true
	}
	panic("wire: not a message for a truck")
}

func encodeStop(s *freight.Stop) *pb.Stop {
	return &pb.Stop{
		X: s.X, Y: s.Y, Z: s.Z, Lat: s.Lat, Lon: s.Lon, Opens: s.Opens, Closes: s.Closes,
		Zone: int32(s.Zone), Site: s.Site, Craning: s.Craning, LiveLoading: s.LiveLoading,
	}
}

func decodeStop(s *pb.Stop) freight.Stop {
	return freight.Stop{
		Point: freight.Point{X: s.GetX(), Y: s.GetY(), Z: s.GetZ()}, Lat: s.GetLat(), Lon: s.GetLon(), Opens: s.GetOpens(), Closes: s.GetCloses(),
		Zone: freight.Zone(s.GetZone()), Site: s.GetSite(), Craning: s.GetCraning(), LiveLoading: s.GetLiveLoading(),
	}
}

// each converts a list, and keeps an empty one nil.
func each[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i := range list {
		converted[i] = convert(list[i])
	}
	return converted
}
