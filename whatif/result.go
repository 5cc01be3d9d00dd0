package whatif

import (
	"io"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

// Version is that of a result's JSON.
const Version = 1

// Where a result's history came from.
const (
	FromHistory = "history"
	FromFleet   = "fleet"
)

// A Result is the answer to a what-if.
type Result struct {
	Version int `json:"version"`
	// From is FromHistory or FromFleet, and Source names the table or the day.
	From   string `json:"from"`
	Source string `json:"source"`
	Seed   uint64 `json:"seed"`
	// Outcome says what counts as bad in a table. For a fleet it is what the
	// figures measure: "lateness", or "cost" if that is more than lateness.
	Outcome string `json:"outcome"`
	// Rows is the length of the history, and Conditions and Decisions count attributes.
	Rows       int `json:"rows"`
	Conditions int `json:"conditions"`
	Decisions  int `json:"decisions"`
	// Refusal says why there is no advice. If it is set, all after Surrogate is empty.
	Refusal string   `json:"refusal,omitempty"`
	Notes   []string `json:"notes"`
	Leaks   []Leak   `json:"leaks"`
	// Surrogate is nil if there was too little to learn from.
	Surrogate *Surrogate `json:"surrogate"`

	// Usual is the figure for the usual conditions and decisions: those of a table's
	// rows, or a fleet's day as it was given.
	Usual Figure `json:"usual,omitzero"`
	// Risks starts with the worst under the usual decisions, and Responses with the
	// best in its worst case. A fleet's first may trail the second by less than its margin.
	Risks     []Finding `json:"risks"`
	Responses []Finding `json:"responses"`
	// Check is set for a fleet.
	Check *Check `json:"check,omitempty"`
	// Interactions are the surrogate's strongest, by the factor on the odds. Links
	// are the attributes of a table that go together most, by lift.
	Interactions []Pair `json:"interactions"`
	Links        []Pair `json:"links"`
	// Fitness is that of the experiment from which the findings came.
	Fitness     string       `json:"fitness,omitempty"`
	Experiments []Experiment `json:"experiments"`
}

func newResult(from, source string, seed uint64) *Result {
	return &Result{Version: Version, From: from, Source: legible(source), Seed: seed}
}

// WriteJSON writes the result. Equal results give equal bytes.
func (r *Result) WriteJSON(w io.Writer) error { return dayfile.WriteJSON(w, r) }

// A Score says how well a surrogate foresaw the outcomes of held-out rows: its
// Name, AUC, AUCError, Accuracy, LogLoss, CalibrationError and Calibration.
type Score = surrogate.Score

// A Surrogate is an account of the one that was used, and of its rivals.
type Surrogate struct {
	Score
	TrainingRows int `json:"training_rows"`
	HeldOutRows  int `json:"held_out_rows"`
	// HeldOut says how those rows were chosen, and BaseRate is the share of them that is bad.
	HeldOut  string  `json:"held_out"`
	BaseRate float64 `json:"base_rate"`
	// All scores the forecast of the base rate, and then each learner.
	All []Score `json:"all"`

	// model is the one that is used, and preferences are Soar-RL's.
	model       *surrogate.Model
	preferences []surrogate.Preferences
	// words has those of each of their attributes.
	words []string
}

// A Figure is the surrogate's chance of a bad outcome or, for a fleet, the mean
// of the outcome in the simulator.
type Figure struct {
	Value float64 `json:"value"`
	// Margin is half the width of a fleet's 95% interval.
	Margin float64 `json:"margin,omitzero"`
	// Lateness and Unserved are a fleet's mean minutes and orders, and Cost is Value
	// without the penalty for those orders.
	Lateness float64 `json:"lateness,omitzero"`
	Cost     float64 `json:"cost,omitzero"`
	Unserved float64 `json:"unserved,omitzero"`
}

// A Finding is a risk, which is a set of conditions, or a response, which is a set of decisions.
type Finding struct {
	// Parts starts with the one that matters most.
	Parts []Part `json:"parts"`
	// Usual is its figure when the other side is as usual, and Against that with
	// each of the other side's findings.
	Usual   Figure   `json:"usual"`
	Against []Figure `json:"against"`
	Seen    Seen     `json:"seen"`

	set set
	// at is a risk's row in the table that ranked it.
	at int
}

// A Part is one attribute of a finding.
type Part struct {
	Words string `json:"words"`
	// Factor is by how much it is thought to multiply the odds of a bad outcome, or a
	// fleet's lateness.
	Factor float64 `json:"factor"`
}

// Seen says how near a set of attributes lies to the history.
type Seen struct {
	// Shared is the most of its Of attributes that any row has.
	Shared int `json:"shared"`
	Of     int `json:"of"`
	// Rows have that many, and Bad of them went badly. Example is the number of the first.
	Rows    int `json:"rows"`
	Bad     int `json:"bad"`
	Example int `json:"example"`
}

// A Pair is two attributes, and a factor that they have together.
type Pair struct {
	First  string  `json:"first"`
	Second string  `json:"second"`
	Factor float64 `json:"factor"`
}

// A Generation sums up the decisions' rewards, from -1 for a sure failure to 1 for
// a sure success, as the curves of the paper's Figure 1 do.
type Generation = coevolve.Generation

// An Experiment is one coevolution.
type Experiment struct {
	// Name is the paper's, from E1 to E4.
	Name    string       `json:"name"`
	Fitness string       `json:"fitness"`
	Curve   []Generation `json:"curve"`
	// First and Last hold the decisions' rewards in those generations: a row for each
	// set of conditions and a column for each of decisions, at evenly spaced ranks
	// from the fittest.
	First [][]float64 `json:"first"`
	Last  [][]float64 `json:"last"`
	// Conditions and Decisions are the fittest of the last generation.
	Conditions Champion `json:"conditions"`
	Decisions  Champion `json:"decisions"`
}

// A Champion is the fittest of a side.
type Champion struct {
	// Size counts its attributes, and MostSeen those of history's largest set.
	Size     int `json:"size"`
	MostSeen int `json:"most_seen"`
	// Association is the mean of lift/(1+lift) over its pairs.
	Association float64 `json:"association"`
	Seen        Seen    `json:"seen"`
	// Reward is its side's mean against the other's last generation, and
	// HistoryReward the most that a set from the first generation gets there.
	Reward        float64 `json:"reward"`
	HistoryReward float64 `json:"history_reward"`
}
