package whatif

import (
	"fmt"
	"slices"

	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

// A column is left out if it alone ranks the rows with an AUC of leakAUC. It is named
// from suspectAUC or, if it is twice as far above chance as any other, from loneAUC.
const (
	leakAUC    = 0.98
	suspectAUC = 0.8
	loneAUC    = 0.7
	// uncannyAUC is that from which a whole surrogate is in doubt.
	uncannyAUC = 0.95
)

// A Leak is a column that gives the outcome away, and is probably known only afterwards.
type Leak struct {
	Column string `json:"column"`
	// AUC is how well it tells bad rows from good ones on its own.
	AUC     float64 `json:"auc"`
	LeftOut bool    `json:"left_out"`
	Words   string  `json:"words"`
}

// leaks returns the factors that give the outcome away in whole or in part, by their positions.
func (h *History) leaks(cases []grouped, training, threads int) map[int]Leak {
	factors, leaks := slices.Concat(h.factors[:]...), map[int]Leak{}
	aucs, hows, giveaways := make([]float64, len(factors)), make([]string, len(factors)), make([]string, len(factors))
	_ = parallel.Each(threads, len(factors), func(_, i int) error { // Nothing here fails.
		aucs[i], hows[i] = h.alone(&factors[i], cases[:training], cases[training:])
		giveaways[i] = factors[i].giveaway(cases)
		return nil
	})
	// A column that is left out does not hide the next.
	rest := slices.DeleteFunc(slices.Clone(aucs), func(auc float64) bool { return auc >= leakAUC })
	slices.Sort(rest)
	named := suspectAUC
	if len(rest) > 2 {
		named = min(suspectAUC, max(loneAUC, 2*rest[len(rest)-2]-0.5))
	}
	for i, f := range factors {
		leak := Leak{Column: f.name, AUC: aucs[i]}
		sign := fmt.Sprintf("%s it has an AUC of %.3f", hows[i], aucs[i])
		switch {
		case f.position == h.outcome.column.position:
			leak.LeftOut, leak.Words = true, f.name+" gives the outcome away, since the outcome is made from it. It was left out."
		case f.trusted:
			continue
		case leak.AUC >= leakAUC:
			leak.LeftOut, leak.Words = true, fmt.Sprintf("%s gives the outcome away: %s. It was left out; if it is known beforehand, list it under trust.", f.name, sign)
		default:
			if giveaways[i] != "" {
				sign = giveaways[i]
			} else if leak.AUC < named {
				continue
			}
			leak.Words = fmt.Sprintf("%s may give the outcome away: %s. It was kept; drop it if it is known only afterwards, or else list it under trust.", f.name, sign)
		}
		leaks[f.position] = leak
	}
	return leaks
}

// alone returns a factor's AUC on its own, and says how it was reached.
func (h *History) alone(f *factor, training, heldOut []grouped) (auc float64, how string) {
	if f.position == h.outcome.column.position {
		return 1, ""
	}
	auc, how = f.byClass(training, heldOut), "on its own"
	if f.ordered() {
		auc = max(auc, f.bySize(heldOut))
	}
	if f.ordered() && f.kind == h.outcome.column.kind && h.outcome.other != nil {
		if standIn := h.asStandIn(f, heldOut); standIn > auc {
			auc, how = standIn, "when set against "+h.outcome.other.name
		}
	}
	return auc, how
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
