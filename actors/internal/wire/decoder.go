package wire

import (
	"errors"

	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/truck"
)

// A Decoder reads what an [Encoder] wrote, in the same order. The zero value is ready for use.
type Decoder struct {
	legs       []freight.Leg
	stops      []*freight.Stop
	truckTerms []*freight.TruckTerms
	orderTerms []*freight.OrderTerms
	jobs       []*freight.Job

	// The rest is for the batch in hand.
	states  []freight.State
	shelves [][]market.Lot
	err     error
}

var errBatch = errors.New("a batch from the board refers to something that it has not sent")

// at returns a table's entry, or the zero value for position 0.
func at[T any](d *Decoder, table []T, position uint32) (entry T) {
	if uint64(position) > uint64(len(table)) {
		d.err = errBatch
	} else if position > 0 {
		entry = table[position-1]
	}
	return entry
}

// Batch returns a batch's messages. After an error, the decoder is of no use until the next muster.
func (d *Decoder) Batch(b *pb.Batch) ([]any, error) {
	for _, s := range b.Stops {
		d.stops = append(d.stops, new(decodeStop(s)))
	}
	for _, t := range b.TruckTerms {
		d.truckTerms = append(d.truckTerms, &freight.TruckTerms{
			Number: t.Number, Home: decodeStop(t.Home), ShiftEnd: t.ShiftEnd, Skills: t.Skills, Price: t.Price, PricePerKm: t.PricePerKm,
		})
	}
	for _, t := range b.OrderTerms {
		d.orderTerms = append(d.orderTerms, &freight.OrderTerms{
			Priority: t.Priority, AtDestination: t.AtDestination, Cutoff: t.Cutoff, OriginHandling: t.OriginHandling, Skills: t.Skills,
			Pinned: t.Pinned, Forbidden: t.Forbidden, Follows: t.Follows, Gap: t.Gap, Return: at(d, d.stops, t.Return),
		})
	}
	for _, j := range b.Jobs {
		d.jobs = append(d.jobs, &freight.Job{
			Order: j.Order, Type: freight.Zone(j.Type), Origin: decodeStop(j.Origin), Destination: decodeStop(j.Destination),
			Earliest: j.Earliest, Deadline: j.Deadline, Due: j.Due, Release: j.Release, Haul: freight.Leg{Minutes: j.HaulMinutes, Km: j.HaulKm},
			Revision: j.Revision, Handling: j.Handling, OrderTerms: at(d, d.orderTerms, j.Terms),
		})
	}
	d.states, d.shelves = each(b.States, d.state), each(b.Shelves, d.shelf)
	messages := each(b.Messages, d.message)
	return messages, d.err
}

func (d *Decoder) job(position uint32) *freight.Job { return at(d, d.jobs, position) }

func (d *Decoder) state(s *pb.State) freight.State {
	return freight.State{
		At: at(d, d.stops, s.At), Free: s.Free, TruckTerms: at(d, d.truckTerms, s.Terms), Driven: s.Driven, SinceBreak: s.SinceBreak,
		Type: freight.Zone(s.Type), Chassis: s.Chassis, SplitBreak: s.SplitBreak, Used: s.Used,
	}
}

func (d *Decoder) shelf(s *pb.Shelf) []market.Lot {
	lots, jobs := make([]market.Lot, len(s.Sizes)), each(s.Jobs, d.job)
	for i, size := range s.Sizes {
		if uint64(size) > uint64(len(jobs)) || i >= len(s.Worths) {
			d.err = errBatch
			return nil
		}
		lots[i], jobs = market.Lot{Jobs: jobs[:size:size], Worth: s.Worths[i]}, jobs[size:]
	}
	return lots
}

func (d *Decoder) message(in *pb.Message) any {
	stamp := market.Stamp{Epoch: in.Epoch, Round: in.Round}
	switch body := in.Body.(type) {
	case *pb.Message_Seat:
		m := body.Seat
		return &Seat{ID: m.Id, Type: m.Type, Policy: m.Policy, State: truck.State{
			Number: in.Truck, Seed: m.Seed, Epoch: in.Epoch, Position: at(d, d.states, m.Position), Heading: d.job(m.Heading),
			Depart: m.Depart, Schedule: each(m.Schedule, d.job), Version: m.Version, Awarded: m.Awarded, Hauled: m.Hauled, Serial: m.Serial,
		}}
	case *pb.Message_Report:
		m := body.Report
		return &market.Report{
			What: market.Happening(m.What), Truck: in.Truck, Order: m.Order, State: at(d, d.states, m.State),
			Epoch: in.Epoch, Serial: m.Serial, Hauled: m.Hauled,
		}
	case *pb.Message_Dispatch:
		m := body.Dispatch
		return &market.Dispatch{Stamp: stamp, Truck: in.Truck, Version: m.Version, Job: d.job(m.Job), Depart: m.Depart, Serial: m.Serial}
	case *pb.Message_Award:
		m := body.Award
		return &market.Award{Stamp: stamp, Truck: in.Truck, Version: m.Version, Now: m.Now, Schedule: each(m.Schedule, d.job)}
	case *pb.Message_Call:
		return &market.Call{Stamp: stamp, Truck: in.Truck, Sight: d.sight(body.Call), Heard: body.Call.Heard}
	case *pb.Message_Tender:
		m := body.Tender
		return &market.Tender{
			Stamp: stamp, Truck: in.Truck, Keep: each(m.Keep, d.job), Lots: at(d, d.shelves, m.Shelf), Own: m.Own, Limit: m.Limit,
			Terms: schedule.Terms{Now: m.Now, Guide: m.Guide, Even: m.Even, Climate: schedule.Climate{Flow: m.Flow, Surprise: m.Surprise}},
		}
	}
	d.err = errBatch
	return nil
}

func (d *Decoder) sight(c *pb.Call) policy.Sight {
	rivals, b := each(c.RivalTrucks, func(truck int32) policy.Rival { return policy.Rival{Truck: truck} }), c.Backlog
	if len(c.RivalStates) != len(rivals) || b == nil {
		d.err = errBatch
		return policy.Sight{}
	}
	for i, state := range c.RivalStates {
		rivals[i].State = at(d, d.states, state)
	}
	return policy.Sight{
		Now: c.Now, Jobs: each(c.Jobs, d.job), Others: each(c.Others, d.job), Rivals: rivals, Offers: c.Offers, Auction: c.Auction,
		Backlog: policy.Backlog{Trucks: b.Trucks, Open: b.Open, Overdue: b.Overdue, DueSoon: b.DueSoon, Work: b.Work, LastDeadline: b.LastDeadline},
	}
}
