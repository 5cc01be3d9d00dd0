package whatif

import (
	"fmt"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

// A column is suspect if it alone ranks the rows with an AUC of suspectAUC, and is
// left out from leakAUC.
const (
	suspectAUC = 0.9
	leakAUC    = 0.98
)

// A Leak is a column that gives the outcome away, and is probably known only afterwards.
type Leak struct {
	Column string `json:"column"`
	// AUC is how well it tells bad rows from good ones on its own.
	AUC     float64 `json:"auc"`
	LeftOut bool    `json:"left_out"`
	Words   string  `json:"words"`
}

// leak returns how a factor gives the outcome away, or false if it does not.
func (h *History) leak(f *factor, training, heldOut []grouped) (Leak, bool) {
	if f.position == h.outcome.column.position {
		return Leak{f.name, 1, true, fmt.Sprintf("%s gives the outcome away, since the outcome is made from it. It was left out.", f.name)}, true
	}
	auc, how := f.byClass(training, heldOut), "on its own"
	if f.ordered() {
		auc = max(auc, f.bySize(heldOut))
	}
	if f.ordered() && f.kind == h.outcome.column.kind && h.outcome.other != nil {
		if standIn := h.asStandIn(f, heldOut); standIn > auc {
			auc, how = standIn, "when set against "+h.outcome.other.name
		}
	}
	leak := Leak{Column: f.name, AUC: auc, LeftOut: auc >= leakAUC && !f.trusted}
	switch {
	case leak.LeftOut:
		leak.Words = fmt.Sprintf("%s gives the outcome away: %s it has an AUC of %.3f. It was left out; if it is known beforehand, list it under trust.", f.name, how, auc)
	case auc >= suspectAUC && !f.trusted:
		leak.Words = fmt.Sprintf("%s may give the outcome away: %s it has an AUC of %.3f. It was kept; drop it if it is known only afterwards.", f.name, how, auc)
	}
	return leak, leak.Words != ""
}

// tally counts bad and good cases by the group of codes that their value is in.
func (c *column) tally(cases []grouped, groups [][]int32) []surrogate.Tally {
	byCode := make([]surrogate.Tally, len(c.values))
	for i := range cases {
		byCode[c.codes[cases[i].row]].Add(cases[i].bad)
	}
	tallies := make([]surrogate.Tally, len(groups))
	for i, codes := range groups {
		for _, code := range codes {
			tallies[i] = tallies[i].Plus(byCode[code])
		}
	}
	return tallies
}

// byClass ranks held-out cases by how their class fared in training.
func (f *factor) byClass(training, heldOut []grouped) float64 {
	// The last group is for the values of no class.
	groups := make([][]int32, len(f.classes)+1)
	for code, class := range f.classOf() {
		if class == noClass {
			class = int32(len(f.classes))
		}
		groups[class] = append(groups[class], int32(code))
	}
	learnt, tested := f.tally(training, groups), f.tally(heldOut, groups)
	safety := func(i int) float64 { return (learnt[i].Good + 0.5) / (learnt[i].Bad + learnt[i].Good + 1) }
	var ranked []surrogate.Tally
	for _, group := range coevolve.BestFirst(len(groups), safety) {
		ranked = append(ranked, tested[group])
	}
	return surrogate.AUC(ranked)
}

// bySize ranks cases by their figures, up or down, which bins would blur.
func (f *factor) bySize(cases []grouped) float64 {
	tallies := f.tally(cases, f.byFigure())
	var all surrogate.Tally
	for _, t := range tallies {
		all = all.Plus(t)
	}
	if min(all.Bad, all.Good) < leastEvidence {
		return 0.5
	}
	auc := surrogate.AUC(tallies)
	return max(auc, 1-auc)
}

// asStandIn puts a factor in the place of the outcome's own column.
func (h *History) asStandIn(f *factor, cases []grouped) float64 {
	var seemGood, unknown, seemBad surrogate.Tally
	for _, c := range cases {
		switch bad, known := h.outcome.compare(f.at(c.row), c.row); {
		case !known:
			unknown.Add(c.bad)
		case bad:
			seemBad.Add(c.bad)
		default:
			seemGood.Add(c.bad)
		}
	}
	return surrogate.AUC([]surrogate.Tally{seemGood, unknown, seemBad})
}
