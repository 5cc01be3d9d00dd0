package freight

// A Plan says who did what and when, and what came of it.
type Plan struct {
	// Assignments are in the order in which the trucks set off.
	Assignments []Assignment `json:"assignments"`
	Unserved    []Unserved   `json:"unserved"`
	KPIs        KPIs         `json:"kpis"`
}

// An Assignment is one order done by one truck.
type Assignment struct {
	Order    string  `json:"order"`
	Truck    string  `json:"truck"`
	Depart   float64 `json:"depart"`
	Start    float64 `json:"start"`
	Finish   float64 `json:"finish"`
	Lateness float64 `json:"lateness"`
}

// Unserved is an order that nobody did, and why.
type Unserved struct {
	Order  string `json:"order"`
	Reason string `json:"reason"`
}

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
