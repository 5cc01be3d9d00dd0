package wire

import (
	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
)

// An Encoder writes one worker's batches during one epoch. The zero value is ready for use.
type Encoder struct {
	stops      map[*freight.Stop]uint32
	truckTerms map[*freight.TruckTerms]uint32
	orderTerms map[*freight.OrderTerms]uint32
	jobs       map[*freight.Job]uint32

	// The rest is for the batch in hand.
	batch   *pb.Batch
	states  map[freight.State]uint32
	shelves map[shelf]uint32
}

// A shelf identifies a list of lots, which the tenders of a group share.
type shelf struct {
	first *market.Lot
	lots  int
}

// enter returns a key's position in a table, which is 0 for the zero key. If the
// key is new, it calls add, which must not use that table.
func enter[K comparable](table *map[K]uint32, key K, add func()) uint32 {
	position, known := (*table)[key]
	if !known && key != *new(K) {
		if *table == nil {
			*table = map[K]uint32{}
		}
		position = uint32(len(*table) + 1)
		(*table)[key] = position
		add()
	}
	return position
}

// Batch encodes messages for which [Addressee] has an answer.
func (e *Encoder) Batch(messages []any) *pb.Batch {
	e.batch = &pb.Batch{}
	e.batch.Messages = each(messages, e.message)
	clear(e.states)
	clear(e.shelves)
	return e.batch
}

func (e *Encoder) message(message any) *pb.Message {
	out := &pb.Message{}
	out.Truck, _ = Addressee(message)
	var stamp market.Stamp
	switch m := message.(type) {
	case *Seat:
		s := &m.State
		stamp.Epoch, out.Body = s.Epoch, &pb.Message_Seat{Seat: &pb.Seat{
			Id: m.ID, Type: m.Type, Policy: m.Policy, Seed: s.Seed, Position: e.state(s.Position), Heading: e.job(s.Heading),
			Depart: s.Depart, Schedule: each(s.Schedule, e.job), Version: s.Version, Awarded: s.Awarded, Hauled: s.Hauled, Serial: s.Serial,
		}}
	case *market.Report:
		stamp.Epoch, out.Body = m.Epoch, &pb.Message_Report{Report: &pb.Report{
			What: uint32(m.What), Order: m.Order, State: e.state(m.State), Serial: m.Serial, Hauled: m.Hauled,
		}}
	case *market.Dispatch:
		stamp, out.Body = m.Stamp, &pb.Message_Dispatch{Dispatch: &pb.Dispatch{Version: m.Version, Job: e.job(m.Job), Depart: m.Depart, Serial: m.Serial}}
	case *market.Award:
		stamp, out.Body = m.Stamp, &pb.Message_Award{Award: &pb.Award{Version: m.Version, Now: m.Now, Schedule: each(m.Schedule, e.job)}}
	case *market.Call:
		stamp, out.Body = m.Stamp, &pb.Message_Call{Call: e.call(m)}
	case *market.Tender:
		t := &m.Terms
		stamp, out.Body = m.Stamp, &pb.Message_Tender{Tender: &pb.Tender{
			Now: t.Now, Guide: t.Guide, Even: t.Even, Flow: t.Climate.Flow, Surprise: t.Climate.Surprise,
			Keep: each(m.Keep, e.job), Shelf: e.shelf(m.Lots), Own: m.Own, Limit: m.Limit,
		}}
	}
	out.Epoch, out.Round = stamp.Epoch, stamp.Round
	return out
}

func (e *Encoder) call(s *market.Call) *pb.Call {
	b := &s.Backlog
	return &pb.Call{
		Now: s.Now, Jobs: each(s.Jobs, e.job), Others: each(s.Others, e.job), Offers: s.Offers, Auction: s.Auction, Heard: s.Heard,
		RivalTrucks: each(s.Rivals, func(r policy.Rival) int32 { return r.Truck }),
		RivalStates: each(s.Rivals, func(r policy.Rival) uint32 { return e.state(r.State) }),
		Backlog:     &pb.Backlog{Trucks: b.Trucks, Open: b.Open, Overdue: b.Overdue, DueSoon: b.DueSoon, Work: b.Work, LastDeadline: b.LastDeadline},
	}
}

func (e *Encoder) shelf(lots []market.Lot) uint32 {
	if len(lots) == 0 {
		return 0
	}
	return enter(&e.shelves, shelf{&lots[0], len(lots)}, func() {
		s := &pb.Shelf{Sizes: make([]uint32, len(lots)), Worths: make([]float64, len(lots)), Jobs: make([]uint32, 0, 2*len(lots))}
		for i, lot := range lots {
			s.Sizes[i], s.Worths[i] = uint32(len(lot.Jobs)), lot.Worth
			for _, job := range lot.Jobs {
				s.Jobs = append(s.Jobs, e.job(job))
			}
		}
		e.batch.Shelves = append(e.batch.Shelves, s)
	})
}

func (e *Encoder) state(s freight.State) uint32 {
	return enter(&e.states, s, func() {
		e.batch.States = append(e.batch.States, &pb.State{
			At: e.stop(s.At), Free: s.Free, Terms: e.termsOfTruck(s.TruckTerms), Driven: s.Driven, SinceBreak: s.SinceBreak,
			Type: int32(s.Type), Chassis: s.Chassis, SplitBreak: s.SplitBreak, Used: s.Used,
		})
	})
}

func (e *Encoder) job(j *freight.Job) uint32 {
	return enter(&e.jobs, j, func() {
		e.batch.Jobs = append(e.batch.Jobs, &pb.Job{
			Order: j.Order, Type: int32(j.Type), Origin: encodeStop(&j.Origin), Destination: encodeStop(&j.Destination),
			Earliest: j.Earliest, Deadline: j.Deadline, Due: j.Due, Release: j.Release, HaulMinutes: j.Haul.Minutes, HaulKm: j.Haul.Km,
			Revision: j.Revision, Handling: j.Handling, Terms: e.termsOfOrder(j.OrderTerms),
		})
	})
}

func (e *Encoder) termsOfOrder(t *freight.OrderTerms) uint32 {
	return enter(&e.orderTerms, t, func() {
		e.batch.OrderTerms = append(e.batch.OrderTerms, &pb.OrderTerms{
			Priority: t.Priority, AtDestination: t.AtDestination, Cutoff: t.Cutoff, OriginHandling: t.OriginHandling, Skills: t.Skills,
			Pinned: t.Pinned, Forbidden: t.Forbidden, Follows: t.Follows, Gap: t.Gap, Return: e.stop(t.Return),
		})
	})
}

func (e *Encoder) termsOfTruck(t *freight.TruckTerms) uint32 {
	return enter(&e.truckTerms, t, func() {
		e.batch.TruckTerms = append(e.batch.TruckTerms, &pb.TruckTerms{
			Number: t.Number, Home: encodeStop(&t.Home), ShiftEnd: t.ShiftEnd, Skills: t.Skills, Price: t.Price, PricePerKm: t.PricePerKm,
		})
	})
}

func (e *Encoder) stop(s *freight.Stop) uint32 {
	return enter(&e.stops, s, func() { e.batch.Stops = append(e.batch.Stops, encodeStop(s)) })
}
