package whatif

import (
	"fmt"
	"slices"

	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

// Some rows give their outcome away if they lack all but one in giveawayRatio of the
// good cases, or of the bad ones, that the other rows would lead one to expect, and
// that is at least leastMissing independent cases.
const giveawayRatio, leastMissing = 50, 30

// giveaway looks for values of a factor that settle the outcome in the rows that have
// them, as a reason for delay does even if few late rows have one. The AUC hardly
// shows those. It says which they are, or returns "".
func (f *factor) giveaway(cases []grouped) (words string) {
	var all surrogate.Tally
	byCode := make([]surrogate.Tally, len(f.values))
	// groups counts the cases' groups by the value of their first rows, which makes it a safe count for any values together.
	groups := make([]float64, len(f.values))
	for i, c := range cases {
		code := f.codes[c.row]
		all.Add(c.bad)
		byCode[code].Add(c.bad)
		if i == 0 || c.group != cases[i-1].group {
			groups[code]++
		}
	}
	most := float64(leastMissing)
	var some surrogate.Tally
	independent := 0.0
	add := func(codes []int32) {
		for _, code := range codes {
			some, independent = some.Plus(byCode[code]), independent+groups[code]
		}
	}
	weigh := func(which func() string) {
		rows, others := some.Bad+some.Good, all.Bad+all.Good-some.Bad-some.Good
		for _, side := range []struct {
			verb          string
			missing, ever float64
		}{{"badly", some.Good, all.Good}, {"well", some.Bad, all.Bad}} {
			share := (side.ever - side.missing) / max(others, 1)
			if share*independent >= most && giveawayRatio*side.missing <= share*rows {
				most = share * independent
				words = fmt.Sprintf("of the %s where it %s, %s went %s", counted(int(rows), "row"), which(), allBut(int(side.missing)), side.verb)
			}
		}
	}
	afresh := func() { some, independent = surrogate.Tally{}, 0 }

	for _, k := range append(slices.Clone(f.classes), class{words: "is blank", codes: []int32{blank}}) {
		afresh()
		add(k.codes)
		weigh(func() string { return k.words })
	}
	afresh()
	for code := range int32(len(f.values)) {
		if code != blank {
			add([]int32{code})
		}
	}
	weigh(func() string { return "is filled in" })
	runs := f.byFigure()
	for _, end := range []string{"less", "more"} {
		afresh()
		for _, run := range runs {
			add(run)
			weigh(func() string {
				if f.kind == flags {
					return "is " + f.values[run[0]].text
				}
				return fmt.Sprintf("is %s or %s", f.show(f.values[run[0]].figure), end)
			})
		}
		slices.Reverse(runs)
	}
	return words
}

func allBut(n int) string {
	if n == 0 {
		return "all"
	}
	return fmt.Sprint("all but ", n)
}
