package freight

import "slices"

// KPIs are a day's seven key figures, which cover the orders that were done, and
// three that keep those honest.
type KPIs struct {
	// Lateness is the sum of the minutes by which orders started after their deadlines.
	Lateness float64 `json:"lateness"`
	// DistanceKm includes the way home.
	DistanceKm float64 `json:"distance_km"`
	// OnTime is the share of orders without lateness, and 1 if there are none.
	OnTime float64 `json:"on_time"`
	// Worked sums the minutes from each truck's start until it is home. An unused truck adds nothing.
	Worked float64 `json:"worked_minutes"`
	// EndOfDay is when the last truck that worked is home.
	EndOfDay float64 `json:"end_of_day"`
	// LoadedTime is the share of Worked spent moving or handling a container.
	LoadedTime float64 `json:"loaded_time"`
	// LoadedDistance is the share of DistanceKm driven with a container.
	LoadedDistance float64 `json:"loaded_distance"`

	// WorstLateness is that of the latest order.
	WorstLateness float64 `json:"worst_lateness"`
	// Unserved counts the orders left undone. Leaving one can lower the figures
	// above, but always raises Cost.
	Unserved float64 `json:"unserved"`
	Cost     Cost    `json:"cost"`

	// Messages counts those between the board and its trucks, and Items the orders,
	// rivals, offers and prices in them. A run counts them only if asked to.
	Messages float64 `json:"messages,omitzero"`
	Items    float64 `json:"items,omitzero"`
}

// A Unit is what a KPI is measured in.
type Unit string

// The units.
const (
	Minutes    Unit = "min"
	Kilometres Unit = "km"
	Share      Unit = "share"
	// TimeOfDay is minutes from midnight.
	TimeOfDay Unit = "time"
	// Count is for a number of orders, and Money for a cost.
	Count Unit = "orders"
	Money Unit = "cost"
	// Number is for a count of anything else.
	Number Unit = "number"
)

// A KPI describes one of the figures in [KPIs], for tables and plots.
type KPI struct {
	// Key is its name in files, and Title its name for people.
	Key, Title string
	Unit       Unit
	// In returns the figure's field.
	In func(*KPIs) *float64
}

// AllKPIs lists the seven figures.
var AllKPIs = []KPI{
	{"lateness", "Lateness", Minutes, func(k *KPIs) *float64 { return &k.Lateness }},
	{"distance_km", "Distance", Kilometres, func(k *KPIs) *float64 { return &k.DistanceKm }},
	{"on_time", "Orders on time", Share, func(k *KPIs) *float64 { return &k.OnTime }},
	{"worked_minutes", "Time worked", Minutes, func(k *KPIs) *float64 { return &k.Worked }},
	{"end_of_day", "End of the day", TimeOfDay, func(k *KPIs) *float64 { return &k.EndOfDay }},
	{"loaded_time", "Time loaded", Share, func(k *KPIs) *float64 { return &k.LoadedTime }},
	{"loaded_distance", "Distance loaded", Share, func(k *KPIs) *float64 { return &k.LoadedDistance }},
}

// CostKPIs lists the figures that go with the seven when a day has rules under
// which trucks can leave orders undone.
var CostKPIs = []KPI{
	{"worst_lateness", "Worst lateness", Minutes, func(k *KPIs) *float64 { return &k.WorstLateness }},
	{"unserved", "Unserved", Count, func(k *KPIs) *float64 { return &k.Unserved }},
	{"lateness_cost", "Lateness cost", Money, func(k *KPIs) *float64 { return &k.Cost.Lateness }},
	{"charter_cost", "Charter cost", Money, func(k *KPIs) *float64 { return &k.Cost.Charters }},
	{"unserved_cost", "Unserved cost", Money, func(k *KPIs) *float64 { return &k.Cost.Unserved }},
	{"cost", "Total cost", Money, func(k *KPIs) *float64 { return &k.Cost.Total }},
}

// TrafficKPIs lists the figures that say how much talk a plan took.
var TrafficKPIs = []KPI{
	{"messages", "Messages", Number, func(k *KPIs) *float64 { return &k.Messages }},
	{"items", "Items in messages", Number, func(k *KPIs) *float64 { return &k.Items }},
}

// MeanKPIs returns the mean of each figure over some days.
func MeanKPIs(days []KPIs) KPIs {
	var mean KPIs
	for _, kpi := range slices.Concat(AllKPIs, CostKPIs, TrafficKPIs) {
		for i := range days {
			*kpi.In(&mean) += *kpi.In(&days[i]) / float64(len(days))
		}
	}
	return mean
}
