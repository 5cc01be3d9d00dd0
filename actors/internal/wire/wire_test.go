package wire_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/dray-fleet/dray/actors/internal/wire"
	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
)

const advice = "a new field needs its place in pb/dray.proto (then make proto), in the encoder and in the decoder"

// A filler gives every field of a value, however deep, a random value.
type filler struct {
	*testing.T
	rng *rand.Rand
}

func (f filler) fill(v reflect.Value) {
	switch {
	case v.CanInt():
		v.SetInt(1 + f.rng.Int64N(math.MaxInt64>>(64-v.Type().Bits())))
	case v.CanUint():
		v.SetUint(1 + f.rng.Uint64N(math.MaxUint64>>(64-v.Type().Bits())))
	case v.CanFloat():
		v.SetFloat(f.rng.NormFloat64())
	case v.Kind() == reflect.Bool:
		v.SetBool(f.rng.IntN(2) == 0)
	case v.Kind() == reflect.String:
		v.SetString(strconv.Itoa(f.rng.Int()))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		f.fill(v.Index(0))
		f.fill(v.Index(1))
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				f.fill(value)
			} else if v.Type() != reflect.TypeFor[freight.Rules]() { // Theirs are indexes, which change no result.
				f.Fatalf("%v.%s is private, and so cannot be carried", v.Type(), field.Name)
			}
		}
	default:
		f.Fatalf("%v is not plain data", v.Type())
	}
}

func filled[T any](f filler) *T {
	value := new(T)
	f.fill(reflect.ValueOf(value).Elem())
	return value
}

func eachSeed(t *testing.T, test func(filler)) {
	for seed := range uint64(20) {
		test(filler{t, rand.New(rand.NewPCG(seed, 0))})
	}
}

// carried returns a message as it arrives.
func carried[M proto.Message](tb testing.TB, message M) M {
	tb.Helper()
	data, err := proto.Marshal(message)
	arrived := message.ProtoReflect().New().Interface()
	if err != nil || proto.Unmarshal(data, arrived) != nil {
		tb.Fatal("it cannot be carried:", err)
	}
	return arrived.(M)
}

func TestEveryFieldReachesATruck(t *testing.T) {
	eachSeed(t, func(f filler) {
		sent := []any{filled[wire.Seat](f)}
		// Whatever an outbox can hold must travel. Its other lists are only the messages' memory.
		for field, list := range reflect.ValueOf(filled[market.Outbox](f)).Elem().Fields() {
			if field.Name != "Lots" && field.Name != "Jobs" && field.Name != "Rivals" {
				sent = append(sent, list.Index(0).Addr().Interface(), list.Index(1).Addr().Interface())
			}
		}
		var encoder wire.Encoder
		var decoder wire.Decoder
		for again := range 2 {
			batch := carried(t, encoder.Batch(sent))
			if again > 0 && len(batch.Jobs)+len(batch.Stops)+len(batch.TruckTerms)+len(batch.OrderTerms) > 0 {
				t.Error("what never changes was sent twice")
			}
			got, err := decoder.Batch(batch)
			if err != nil {
				t.Fatal(err)
			}
			for i := range sent {
				if !reflect.DeepEqual(got[i], sent[i]) {
					t.Fatalf("%T has changed on its way: %s\n got %+v\nwant %+v", sent[i], advice, got[i], sent[i])
				}
			}
		}
	})
}

func TestEveryFieldOfTheRulesReachesAWorker(t *testing.T) {
	eachSeed(t, func(f filler) {
		sent := filled[wire.Muster](f)
		// The sites' names stay with the board. This many legs take several messages.
		const sites = 200
		sent.Rules.Roads = &freight.Roads{Sites: make([]freight.Site, sites), Legs: make([]freight.Leg, sites*sites)}
		sent.Rules.Roads.Legs[1], sent.Rules.Roads.Legs[sites*sites-1] = freight.NoRoad(), *filled[freight.Leg](f)
		var decoder wire.Decoder
		pieces := sent.Encode()
		for _, piece := range pieces[:len(pieces)-1] {
			decoder.Legs(carried(t, piece.(*pb.Legs)))
		}
		if got, err := decoder.Muster(carried(t, pieces[len(pieces)-1].(*pb.Muster))); err != nil || !reflect.DeepEqual(got, sent) {
			t.Fatalf("the muster has changed on its way (%v): %s", err, advice)
		}
	})
}

// exchanges returns a question of each kind, and a sound reply to each.
func exchanges(f filler) (questions, replies []any) {
	seat, join := filled[wire.Seat](f), filled[market.Join](f)
	join.Truck = seat.State.Number
	award, ack := filled[market.Award](f), filled[market.Ack](f)
	ack.Stamp, ack.Truck, ack.Version = award.Stamp, award.Truck, award.Version
	// These the board takes from its own copy of the truck.
	join.State, join.Hauled, ack.Outlook, ack.Heard = freight.State{}, 0, freight.State{}, 0

	call, bid := filled[market.Call](f), filled[market.Bid](f)
	bid.Stamp, bid.Truck, bid.Heard, call.Offers = call.Stamp, call.Truck, call.Heard, 2
	bid.Offers[0].Order, bid.Offers[1].Order = call.Jobs[1].Order, call.Jobs[0].Order

	tender, quote := filled[market.Tender](f), filled[market.Quote](f)
	quote.Stamp, quote.Truck, quote.Prices[0].At, quote.Prices[1].At = tender.Stamp, tender.Truck, 1, 2
	tender.Lots, quote.Prices = append(tender.Lots, tender.Lots[0]), append(quote.Prices, schedule.Declined)
	tender.Lots[0].Jobs = nil
	return []any{seat, award, call, tender}, []any{join, ack, bid, quote}
}

func TestEveryFieldOfAReplyReachesTheBoard(t *testing.T) {
	eachSeed(t, func(f filler) {
		questions, sent := exchanges(f)
		for i, reply := range carried(t, wire.Answers(1, sent)).Replies {
			if got, err := wire.Answer(questions[i], reply); err != nil || !reflect.DeepEqual(got, sent[i]) {
				t.Fatalf("%T has changed on its way (%v): %s\n got %+v\nwant %+v", sent[i], err, advice, got, sent[i])
			}
		}
	})
}

func TestRepliesThatNoTruckCouldGiveAreRefused(t *testing.T) {
	const scope, ack, bid, quote = 0, 1, 2, 3
	for what, c := range map[string]struct {
		kind  int
		spoil func(*pb.Reply)
	}{
		"no body":                    {bid, func(r *pb.Reply) { r.Body = nil }},
		"another kind":               {quote, func(r *pb.Reply) { r.Body = &pb.Reply_Bid{Bid: &pb.Bid{}} }},
		"a negative scope":           {scope, func(r *pb.Reply) { r.GetScope().Near = -1 }},
		"an older schedule":          {ack, func(r *pb.Reply) { r.GetAck().Version-- }},
		"an order not on offer":      {bid, func(r *pb.Reply) { r.GetBid().Orders[0] = -1 }},
		"an order twice":             {bid, func(r *pb.Reply) { r.GetBid().Orders[0] = r.GetBid().Orders[1] }},
		"a value missing":            {bid, func(r *pb.Reply) { r.GetBid().Values = nil }},
		"a value of NaN":             {bid, func(r *pb.Reply) { r.GetBid().Values[1] = math.NaN() }},
		"leaving never":              {bid, func(r *pb.Reply) { r.GetBid().Leaves[0] = math.Inf(1) }},
		"a truck that missed a word": {bid, func(r *pb.Reply) { r.GetBid().Heard-- }},
		"a lot not shown":            {quote, func(r *pb.Reply) { r.GetQuote().Lots[1] = 3 }},
		"a place past the schedule":  {quote, func(r *pb.Reply) { r.GetQuote().Ats[1] = 3 }},
		"an infinite gain":           {quote, func(r *pb.Reply) { r.GetQuote().Costs[1] = math.Inf(-1) }},
		"a distance missing":         {quote, func(r *pb.Reply) { r.GetQuote().Kms = nil }},
		"no price for its schedule":  {quote, func(r *pb.Reply) { r.GetQuote().Lots[0] = 2 }},
	} {
		questions, replies := exchanges(filler{t, rand.New(rand.NewPCG(1, 0))})
		reply := wire.Answers(1, replies).Replies[c.kind]
		c.spoil(reply)
		if got, err := wire.Answer(questions[c.kind], reply); err == nil {
			t.Errorf("%s: got %+v", what, got)
		}
	}
}

func FuzzDecodingNeverPanics(f *testing.F) {
	questions, replies := exchanges(filler{nil, rand.New(rand.NewPCG(1, 0))})
	for _, message := range []proto.Message{new(wire.Encoder).Batch(questions), wire.Answers(1, replies), &pb.Muster{Rules: &pb.Rules{}}} {
		data, err := proto.Marshal(message)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		batch, muster, answers := &pb.Batch{}, &pb.Muster{}, &pb.Answers{}
		if proto.Unmarshal(data, batch) == nil {
			if messages, err := new(wire.Decoder).Batch(batch); err == nil && len(messages) != len(batch.Messages) {
				t.Error("a message has vanished")
			}
		}
		if proto.Unmarshal(data, muster) == nil {
			_, _ = new(wire.Decoder).Muster(muster)
		}
		if proto.Unmarshal(data, answers) == nil {
			for i, reply := range answers.Replies {
				_, _ = wire.Answer(questions[i%len(questions)], reply)
			}
		}
	})
}
