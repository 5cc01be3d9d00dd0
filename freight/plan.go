package freight

// A Plan says who did what and when, and what came of it. Each order is in
// exactly one of Assignments, Unserved and Cancelled.
type Plan struct {
	// Rules names the rules that applied.
	Rules []string `json:"rules,omitempty"`
	// Assignments are in the order in which the trucks set off.
	Assignments []Assignment `json:"assignments"`
	Unserved    []Unserved   `json:"unserved"`
	Cancelled   []Unserved   `json:"cancelled,omitempty"`
	// Interrupted lists the trips that a disruption cut short.
	Interrupted []Interruption `json:"interrupted,omitempty"`
	// Remarks are what else a planner should know, such as a limit that delays made a truck overrun.
	Remarks []Remark `json:"remarks,omitempty"`
	KPIs    KPIs     `json:"kpis"`
	// Timelines has one for each truck, in the day's order, if the run was asked for them.
	Timelines []Timeline `json:"timelines,omitempty"`
}

// An Assignment is one order done by one truck.
type Assignment struct {
	Order    string  `json:"order"`
	Truck    string  `json:"truck"`
	Depart   float64 `json:"depart"`
	Start    float64 `json:"start"`
	Finish   float64 `json:"finish"`
	Lateness float64 `json:"lateness"`
	// Recovery is true if the truck took the container from where another broke down.
	Recovery bool `json:"recovery,omitzero"`
}

// Unserved is an order that nobody did, and why.
type Unserved struct {
	Order  string `json:"order"`
	Reason string `json:"reason"`
}

// An Interruption is a trip that ended early, at Stop.
type Interruption struct {
	Order  string  `json:"order"`
	Truck  string  `json:"truck"`
	Depart float64 `json:"depart"`
	Stop   float64 `json:"stop"`
	Reason string  `json:"reason"`
}

// A Remark is about a truck, an order or both.
type Remark struct {
	Truck string `json:"truck,omitzero"`
	Order string `json:"order,omitzero"`
	Text  string `json:"text"`
}
