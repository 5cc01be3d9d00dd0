package freight

// KPIs are a day's seven key figures. They cover the orders that were done.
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

// MeanKPIs returns the mean of each figure over some days.
func MeanKPIs(days []KPIs) KPIs {
	var mean KPIs
	for _, kpi := range AllKPIs {
		for i := range days {
			*kpi.In(&mean) += *kpi.In(&days[i]) / float64(len(days))
		}
	}
	return mean
}
