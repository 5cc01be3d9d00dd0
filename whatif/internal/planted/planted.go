// Package planted generates history tables whose true effects are known, to test
// and to measure the search.
package planted

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

// A Shape is the size of a table. Its columns are flags named c0, c1 and so on for
// the conditions, d0, d1 and so on for the decisions, and late for the outcome.
type Shape struct{ Rows, Conditions, Decisions int }

// PaperSize returns the shape of a table with as many columns as the paper's.
func PaperSize(rows int) Shape { return Shape{rows, 369, 120} }

// An Effect adds to the log-odds of being late wherever all its columns are set.
type Effect struct {
	Columns []string
	LogOdds float64
}

// A Table is a history, and the truth about it.
type Table struct {
	// Risks are the conditions, alone or in pairs, that do harm. Remedies are the
	// decisions that always help, and Blunders those that always hurt.
	Risks, Remedies, Blunders []Effect
	// Counters pair a risk with a decision that helps against it. Otherwise that
	// decision does a little harm, which is its entry in Costs.
	Counters, Costs []Effect

	names []string
	flags [][]bool
	late  []bool
}

// Flags come in families of three that tend to be set together, each in about 8% of the rows.
const (
	familySize                = 3
	familyChance              = 0.1
	chanceInside, chanceAlone = 0.35, 0.05
	usualLogOdds              = -1.5
)

// New returns a table. It needs at least 9 conditions and 9 decisions.
func New(shape Shape, seed uint64) *Table {
	rng, t := rand.New(rand.NewPCG(seed, 0)), &Table{}
	columns := func(prefix string, n int) (shuffled []string) {
		for _, i := range rng.Perm(n) {
			t.names, shuffled = append(t.names, fmt.Sprint(prefix, len(shuffled))), append(shuffled, fmt.Sprint(prefix, i))
		}
		return shuffled
	}
	t.plant(columns("c", shape.Conditions), columns("d", shape.Decisions))
	positions := map[string]int{}
	for i, name := range t.names {
		positions[name] = i
	}
	for range shape.Rows {
		flags, chance := make([]bool, len(t.names)), 0.0
		for i := range flags {
			if i%familySize == 0 {
				if chance = chanceAlone; rng.Float64() < familyChance {
					chance = chanceInside
				}
			}
			flags[i] = rng.Float64() < chance
		}
		late := rng.Float64() < surrogate.Chance(t.LogOdds(func(name string) bool { return flags[positions[name]] }))
		t.flags, t.late = append(t.flags, flags), append(t.late, late)
	}
	return t
}

func (t *Table) plant(conditions, decisions []string) {
	for i := range 5 {
		t.Risks = append(t.Risks, Effect{conditions[i : i+1], 1})
	}
	// The conditions of these pairs are harmless on their own.
	t.Risks = append(t.Risks, Effect{conditions[5:7], 1.5}, Effect{conditions[7:9], 1.5})
	for i := range 4 {
		t.Remedies = append(t.Remedies, Effect{decisions[i : i+1], -0.8})
	}
	t.Blunders = []Effect{{decisions[4:5], 0.8}, {decisions[5:6], 0.8}}
	for i, decision := range decisions[6:9] {
		t.Counters = append(t.Counters, Effect{[]string{conditions[i], decision}, -1.8})
		t.Costs = append(t.Costs, Effect{[]string{decision}, 0.3})
	}
}

// In reports whether all of the effect's columns are set.
func (e Effect) In(isSet func(column string) bool) bool {
	for _, column := range e.Columns {
		if !isSet(column) {
			return false
		}
	}
	return true
}

// LogOdds returns the true log-odds of being late.
func (t *Table) LogOdds(isSet func(column string) bool) float64 {
	sum := usualLogOdds
	for _, effects := range [...][]Effect{t.Risks, t.Remedies, t.Blunders, t.Counters, t.Costs} {
		for _, e := range effects {
			if e.In(isSet) {
				sum += e.LogOdds
			}
		}
	}
	return sum
}

// Shuffle deals the outcomes out at random, so that nothing explains them.
func (t *Table) Shuffle(seed uint64) {
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(t.late), func(i, j int) { t.late[i], t.late[j] = t.late[j], t.late[i] })
}

// CSV returns the table as a file.
func (t *Table) CSV() []byte {
	text := []byte(strings.Join(t.names, ",") + ",late\n")
	write := func(flag bool, end byte) {
		digit := byte('0')
		if flag {
			digit = '1'
		}
		text = append(text, digit, end)
	}
	for i, flags := range t.flags {
		for _, flag := range flags {
			write(flag, ',')
		}
		write(t.late[i], '\n')
	}
	return text
}
