package audit

import (
	"math"

	"github.com/dray-fleet/dray/freight"
)

// kpis adds the day up.
func (a *audit) kpis() error {
	var want freight.KPIs
	for _, t := range a.trucks {
		if t.used {
			want.DistanceKm += t.km
			want.LoadedDistance += t.loadedKm
			want.LoadedTime += t.loadedTime
			want.Worked += t.driver.now - t.Start
			want.EndOfDay = max(want.EndOfDay, t.driver.now)
			want.Cost.Charters += t.Price + t.PricePerKm*t.km
		}
	}
	late := 0.0
	for _, done := range a.plan.Assignments {
		want.Lateness += done.Lateness
		want.WorstLateness = max(want.WorstLateness, done.Lateness)
		want.Cost.Lateness += a.latenessCost(a.orders[done.Order].Order, done.Lateness)
		if done.Lateness > 0 {
			late++
		}
	}
	got, unserved := &a.plan.KPIs, float64(len(a.plan.Unserved))
	if unserved > 0 {
		// The penalty is a power of ten, and more than all that dropping an order could save.
		least := math.Floor(math.Log10(1+want.Cost.Lateness+want.Cost.Charters)) + 1
		want.Cost.Unserved = unserved * math.Pow(10, max(least, math.Round(math.Log10(got.Cost.Unserved/unserved))))
	}
	for _, figure := range []struct {
		rule      Rule
		name      string
		got, want float64
	}{
		{KPIs, "lateness", got.Lateness, want.Lateness},
		{KPIs, "worst lateness", got.WorstLateness, want.WorstLateness},
		{KPIs, "distance", got.DistanceKm, want.DistanceKm},
		{KPIs, "share on time", got.OnTime, 1 - share(late, float64(len(a.plan.Assignments)))},
		{KPIs, "time worked", got.Worked, want.Worked},
		{KPIs, "end of the day", got.EndOfDay, want.EndOfDay},
		{KPIs, "share of time loaded", got.LoadedTime, share(want.LoadedTime, want.Worked)},
		{KPIs, "share of distance loaded", got.LoadedDistance, share(want.LoadedDistance, want.DistanceKm)},
		{KPIs, "count of unserved orders", got.Unserved, unserved},
		{Cost, "cost of lateness", got.Cost.Lateness, want.Cost.Lateness},
		{Cost, "cost of charters", got.Cost.Charters, want.Cost.Charters},
		{Cost, "cost of unserved orders", got.Cost.Unserved, want.Cost.Unserved},
		{Cost, "total cost", got.Cost.Total, want.Cost.Lateness + want.Cost.Charters + want.Cost.Unserved},
	} {
		if !near(figure.got, figure.want) {
			return breach(figure.rule, "the %s is %v, not %v", figure.name, figure.want, figure.got)
		}
	}
	return nil
}

func share(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

func (a *audit) latenessCost(o *freight.Order, minutes float64) float64 {
	cost := minutes
	for _, factor := range []*float64{a.day.Rules.LateMinute, o.Priority} {
		if factor != nil {
			cost *= *factor
		}
	}
	if doubles := a.day.Rules.LatenessDoubles; doubles != 0 {
		cost += cost * minutes / (2 * doubles)
	}
	return cost
}
