package desk

import (
	"cmp"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/schedule"
)

// An Explanation says why an order went where it did.
type Explanation struct {
	Order   *OrderState `json:"order"`
	History []Step      `json:"history"`
	Bids    []Bid       `json:"bids" doc:"The trucks' latest bids for it, in minutes of fleet cost saved"`
	Quotes  []Quote     `json:"quotes" doc:"What it would add to each truck's schedule now, cheapest first; empty once it has started"`
}

// A Quote is what an order would add to a truck's tentative schedule, at its best place there.
type Quote struct {
	Truck   string  `json:"truck"`
	Cost    float64 `json:"cost" doc:"In minutes of lateness"`
	EmptyKm float64 `json:"empty_km"`
	Refusal string  `json:"refusal,omitzero" doc:"Why the truck cannot do it"`
}

// Why explains an order of any date.
func (d *Desk) Why(id string) (*Explanation, error) {
	state, err := d.Order(id)
	if err != nil {
		return nil, err
	}
	o, err := d.find(id)
	if err != nil {
		return nil, err
	}
	e := &Explanation{Order: state, History: slices.Clone(o.History), Bids: append([]Bid{}, o.Bids...), Quotes: []Quote{}}
	if o.final() || o.Status == Started {
		return e, nil
	}
	var pricer schedule.Pricer
	for _, t := range d.trucks {
		e.Quotes = append(e.Quotes, d.quote(&pricer, t, o))
	}
	slices.SortStableFunc(e.Quotes, func(a, b Quote) int {
		return cmp.Or(min(len(a.Refusal), 1)-min(len(b.Refusal), 1), cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.EmptyKm, b.EmptyKm))
	})
	return e, nil
}

func (d *Desk) quote(pricer *schedule.Pricer, t *truck, o *order) Quote {
	q := Quote{Truck: t.ID, Refusal: d.objection(t, o)}
	if q.Refusal != "" {
		return q
	}
	// The truck that has it is priced as if it did not.
	without := truck{state: t.state, queue: slices.DeleteFunc(slices.Clone(t.queue), func(x *order) bool { return x == o })}
	holder := schedule.Holder{State: d.outlook(&without)}
	var jobs []*freight.Job
	for _, other := range t.schedule {
		if other != o {
			jobs = append(jobs, other.job)
		}
	}
	pricer.Hold(d.rules, &schedule.Terms{Now: d.Now()}, &holder, jobs)
	before, after := pricer.Price(), pricer.With([]*freight.Job{o.job}, math.Inf(1))
	if added := after.Cost - before.Cost; added < schedule.Unserved {
		q.Cost, q.EmptyKm = added, float64(after.Km-before.Km)
	} else if refusal := d.rules.Price(&holder.State, o.job, d.Now()).Refusal; refusal != freight.Allowed {
		q.Refusal = refusal.String()
	} else {
		q.Refusal = "has no room in its schedule"
	}
	return q
}
