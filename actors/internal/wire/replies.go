package wire

import (
	"errors"
	"math"
	"slices"

	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
)

// maxPrice is beyond any true price, and low enough for sums of prices to stay finite.
const maxPrice = 1e6 * schedule.Unserved

// Answers encodes the joins, acknowledgements, bids and quotes that answer a batch.
func Answers(epoch uint64, replies []any) *pb.Answers {
	return &pb.Answers{Epoch: epoch, Replies: each(replies, encodeReply)}
}

func encodeReply(reply any) *pb.Reply {
	switch m := reply.(type) {
	case *market.Join:
		s := m.Scope
		return &pb.Reply{Body: &pb.Reply_Scope{Scope: &pb.Scope{Urgent: s.Urgent, Near: s.Near, Others: s.Others, Rivals: s.Rivals}}}
	case *market.Ack:
		return &pb.Reply{Body: &pb.Reply_Ack{Ack: &pb.Ack{Version: m.Version}}}
	case *market.Bid:
		return &pb.Reply{Body: &pb.Reply_Bid{Bid: &pb.Bid{
			Orders: each(m.Offers, func(o market.Offer) int32 { return o.Order }),
			Values: each(m.Offers, func(o market.Offer) float64 { return o.Value }),
			Leaves: each(m.Offers, func(o market.Offer) float64 { return o.Leave }),
			Heard:  m.Heard,
		}}}
	case *market.Quote:
		n := 0
		for _, price := range m.Prices {
			if price != schedule.Declined {
				n++
			}
		}
		q := &pb.Quote{Lots: make([]uint32, 0, n), Costs: make([]float64, 0, n), Kms: make([]float32, 0, n), Ats: make([]int32, 0, n)}
		for lot, price := range m.Prices {
			if price != schedule.Declined {
				q.Lots, q.Costs, q.Kms, q.Ats = append(q.Lots, uint32(lot)), append(q.Costs, price.Cost), append(q.Kms, price.Km), append(q.Ats, price.At)
			}
		}
		return &pb.Reply{Body: &pb.Reply_Quote{Quote: q}}
	}
	panic("wire: not a truck's reply")
}

// Answer decodes the reply to a question, and refuses one that no truck could have
// given. The truck and the stamp are the question's. Of a join only the scope is
// carried, and of an acknowledgement the version: the board works out the rest for itself.
func Answer(question any, reply *pb.Reply) (any, error) {
	switch q := question.(type) {
	case *Seat:
		if s := reply.GetScope(); s != nil && min(s.Urgent, s.Near, s.Others, s.Rivals) >= 0 {
			return &market.Join{Truck: q.State.Number, Scope: policy.Scope{Urgent: s.Urgent, Near: s.Near, Others: s.Others, Rivals: s.Rivals}}, nil
		}
	case *market.Award:
		if ack := reply.GetAck(); ack != nil && ack.Version >= q.Version {
			return &market.Ack{Stamp: q.Stamp, Truck: q.Truck, Version: ack.Version}, nil
		}
	case *market.Call:
		if bid := reply.GetBid(); bid != nil {
			return decodeBid(q, bid)
		}
	case *market.Tender:
		if quote := reply.GetQuote(); quote != nil {
			return decodeQuote(q, quote)
		}
	}
	return nil, errors.New("a reply does not answer its question")
}

func decodeBid(call *market.Call, in *pb.Bid) (any, error) {
	n := len(in.Orders)
	if n > int(call.Offers) || len(in.Values) != n || len(in.Leaves) != n {
		return nil, errors.New("a bid has the wrong number of offers")
	}
	if in.Heard != call.Heard { // A link loses nothing, so telling it again would not help.
		return nil, errors.New("a truck has lost track of what it was told")
	}
	bid := &market.Bid{Stamp: call.Stamp, Truck: call.Truck, Heard: in.Heard, Offers: make([]market.Offer, n)}
	for i, order := range in.Orders {
		if slices.Contains(in.Orders[:i], order) || !slices.ContainsFunc(call.Jobs, func(job *freight.Job) bool { return job.Order == order }) {
			return nil, errors.New("a bid is for an order twice, or for one that was not on offer")
		}
		if !within(in.Values[i], math.MaxFloat64) || !within(in.Leaves[i], maxPrice) {
			return nil, errors.New("a bid has a number out of range")
		}
		bid.Offers[i] = market.Offer{Order: order, Value: in.Values[i], Leave: in.Leaves[i]}
	}
	return bid, nil
}

func decodeQuote(tender *market.Tender, in *pb.Quote) (any, error) {
	if n := len(in.Lots); len(in.Costs) != n || len(in.Kms) != n || len(in.Ats) != n {
		return nil, errors.New("a quote's lists differ in length")
	}
	prices := make([]schedule.Price, len(tender.Lots))
	for lot := range prices {
		prices[lot] = schedule.Declined
	}
	for i, lot := range in.Lots {
		price := schedule.Price{Cost: in.Costs[i], Km: in.Kms[i], At: in.Ats[i]}
		if uint64(lot) >= uint64(len(prices)) || price.At < 0 || int(price.At) > len(tender.Keep) ||
			!within(price.Cost, maxPrice) || !within(float64(price.Km), maxPrice) {
			return nil, errors.New("a quote has a number out of range")
		}
		prices[lot] = price
	}
	for lot := range prices {
		if len(tender.Lots[lot].Jobs) == 0 && prices[lot] == schedule.Declined {
			return nil, errors.New("a quote lacks the price of the schedule as it is")
		}
	}
	return &market.Quote{Stamp: tender.Stamp, Truck: tender.Truck, Prices: prices}, nil
}

// within is false for NaN.
func within(x, limit float64) bool { return math.Abs(x) <= limit }
