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
