package freight

// Disruptions are all that goes wrong on a day. They are tied to orders, trucks
// and times, never to a plan, so rival policies meet the same ones.
type Disruptions struct {
	Noise         []Noise          `json:"noise,omitempty"`
	Breakdowns    []Breakdown      `json:"breakdowns,omitempty"`
	Cancellations []Cancellation   `json:"cancellations,omitempty"`
	Changes       []DeadlineChange `json:"changes,omitempty"`
	Delays        []TerminalDelay  `json:"delays,omitempty"`
}

// Noise multiplies the times of an order's empty driving, loaded driving and handling.
type Noise struct {
	Order    string  `json:"order"`
	Empty    float64 `json:"empty"`
	Loaded   float64 `json:"loaded"`
	Handling float64 `json:"handling"`
}

// A Breakdown stops a truck for the rest of the day.
type Breakdown struct {
	Truck string  `json:"truck"`
	At    float64 `json:"at"`
}

// A Cancellation drops an order and all that follow it, unless it has started.
type Cancellation struct {
	Order string  `json:"order"`
	At    float64 `json:"at"`
}

// A DeadlineChange gives an order a new deadline, unless it has started.
type DeadlineChange struct {
	Order    string  `json:"order"`
	At       float64 `json:"at"`
	Deadline float64 `json:"deadline"`
}

// A TerminalDelay holds up, for Minutes, each truck that reaches a terminal from
// the time From until the time Until.
type TerminalDelay struct {
	// Terminal is the terminal's position in the day's list, from 1.
	Terminal int     `json:"terminal"`
	From     float64 `json:"from"`
	Until    float64 `json:"until"`
	Minutes  float64 `json:"minutes"`
}
