package review

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
)

// A Move is a trade in which the order changed hands.
type Move struct {
	Time float64 `json:"time"`
	// From and To are trucks, or empty for the board.
	From string `json:"from"`
	To   string `json:"to"`
	// Trucks counts the schedules that the trade changed. Gain and GainKm are the cost,
	// in minutes of lateness, and the empty kilometres that it saved them all by their
	// own quotes. Placed is how many more orders had a truck after it than before.
	Trucks int     `json:"trucks"`
	Gain   float64 `json:"gain"`
	GainKm float64 `json:"gain_km"`
	Placed int     `json:"placed,omitzero"`
}

// A Burden is what the order adds to a truck's whole schedule, at its best place there.
type Burden struct {
	Cost    float64 `json:"cost"`
	EmptyKm float64 `json:"empty_km"`
}

func (w *witness) isOrder(job *freight.Job) bool { return job.Order == w.job.Order }

// trade notes a trade that moves the order.
func (w *witness) trade(now float64, trade *market.Trade) {
	placed := math.Round(trade.Gain / schedule.Unserved)
	move := Move{Time: now, Trucks: len(trade.Changes), Gain: trade.Gain - placed*schedule.Unserved, GainKm: trade.GainKm, Placed: int(placed)}
	for _, change := range trade.Changes {
		id := w.setup.Day.Trucks[change.Truck].ID
		if slices.ContainsFunc(w.trucks[change.Truck].schedule, w.isOrder) {
			move.From = id
		}
		if slices.Contains(change.Orders, w.job.Order) {
			move.To = id
		}
	}
	if move.From != move.To {
		w.Moves = append(w.Moves, move)
	}
}

// burden returns what the order adds to a truck's schedule, or nil if it does not fit there.
func (w *witness) burden(t *standing, now float64) *Burden {
	var pricer schedule.Pricer
	rest := slices.DeleteFunc(slices.Clone(t.schedule), w.isOrder)
	pricer.Hold(w.setup.Rules, &schedule.Terms{Now: now, Guide: exchange.KmWeight}, &schedule.Holder{State: t.State}, rest)
	without := pricer.Price()
	with := pricer.With([]*freight.Job{w.job}, without.Cost+schedule.Unserved)
	if with == schedule.Declined {
		return nil
	}
	return &Burden{Cost: (with.Cost - without.Cost) * w.setup.Rules.LateMinute, EmptyKm: float64(with.Km - without.Km)}
}
