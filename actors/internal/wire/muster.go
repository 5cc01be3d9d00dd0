package wire

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
)

// legsEach is the most legs in one message, so that a large matrix does not pass for silence.
const legsEach = 1 << 15

// A Muster is what a worker must know before it is given trucks. Of the roads it
// has the legs, but neither the sites' names nor their source.
type Muster struct {
	Epoch     uint64
	Rules     *freight.Rules
	Foresight *schedule.Foresight
	Policies  []policy.Parcel
	// Types has the fleet's types of truck and its terminals' zones, which a worker's own policies may name.
	Types []string
}

// Encode returns the messages that carry the muster, in their order.
func (m *Muster) Encode() (messages []proto.Message) {
	r := m.Rules
	rules := &pb.Rules{
		Terminals: each(r.Terminals, func(s freight.Stop) *pb.Stop { return encodeStop(&s) }),
		Speeds:    each(r.Speeds, func(s freight.Speed) *pb.Speed { return &pb.Speed{From: s.From, Factor: s.Factor} }),
		Holdups: each(r.Holdups, func(h freight.Holdup) *pb.Holdup {
			return &pb.Holdup{X: h.X, Y: h.Y, Z: h.Z, From: h.From, Until: h.Until, Minutes: h.Minutes}
		}),
		EuHours: r.EUHours, LateMinute: r.LateMinute, LatenessDoubles: r.LatenessDoubles, Basic: r.Basic,
	}
	if r.Roads != nil {
		rules.Sites = new(uint32(len(r.Roads.Sites)))
		for legs := range slices.Chunk(r.Roads.Legs, legsEach) {
			messages = append(messages, &pb.Legs{
				Minutes: each(legs, func(l freight.Leg) float64 { return l.Minutes }), Km: each(legs, func(l freight.Leg) float64 { return l.Km }),
			})
		}
	}
	muster := &pb.Muster{
		Epoch: m.Epoch, Rules: rules, Types: m.Types,
		Policies: each(m.Policies, func(p policy.Parcel) *pb.Policy { return &pb.Policy{Name: p.Name, Files: p.Files} }),
	}
	if m.Foresight != nil {
		muster.Foresight = each(m.Foresight.Weights(), func(w *float64) float64 { return *w })
	}
	return append(messages, muster)
}

var errMuster = errors.New("the board's rules are incomplete")

// Legs takes a piece of the next muster's road matrix.
func (d *Decoder) Legs(legs *pb.Legs) {
	for i := range min(len(legs.Minutes), len(legs.Km)) {
		d.legs = append(d.legs, freight.Leg{Minutes: legs.Minutes[i], Km: legs.Km[i]})
	}
}

// Muster begins an epoch, and empties the decoder's tables.
func (d *Decoder) Muster(m *pb.Muster) (*Muster, error) {
	r, legs := m.Rules, d.legs
	*d = Decoder{}
	if r == nil || uint64(len(legs)) != uint64(r.GetSites())*uint64(r.GetSites()) {
		return nil, errMuster
	}
	muster := &Muster{
		Epoch: m.Epoch, Types: m.Types,
		Rules: &freight.Rules{
			Terminals: each(r.Terminals, decodeStop),
			Speeds:    each(r.Speeds, func(s *pb.Speed) freight.Speed { return freight.Speed{From: s.From, Factor: s.Factor} }),
			Holdups: each(r.Holdups, func(h *pb.Holdup) freight.Holdup {
				return freight.Holdup{Point: freight.Point{X: h.X, Y: h.Y, Z: h.Z}, From: h.From, Until: h.Until, Minutes: h.Minutes}
			}),
			EUHours: r.EuHours, LateMinute: r.LateMinute, LatenessDoubles: r.LatenessDoubles, Basic: r.Basic,
		},
		Policies: each(m.Policies, func(p *pb.Policy) policy.Parcel { return policy.Parcel{Name: p.Name, Files: p.Files} }),
	}
	if r.Sites != nil {
		muster.Rules.Roads = &freight.Roads{Sites: make([]freight.Site, *r.Sites), Legs: legs}
	}
	muster.Rules.Chart()
	if m.Foresight != nil {
		muster.Foresight = &schedule.Foresight{}
		weights := muster.Foresight.Weights()
		if len(weights) != len(m.Foresight) {
			return nil, errMuster
		}
		for i, w := range weights {
			*w = m.Foresight[i]
		}
	}
	return muster, nil
}
