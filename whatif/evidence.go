package whatif

import (
	"context"
	"fmt"
	"slices"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

type set = coevolve.Set

const (
	conditions = coevolve.Conditions
	decisions  = coevolve.Decisions
)

var (
	roles     = [...]coevolve.Role{conditions, decisions}
	roleNames = [...]string{conditions: "conditions", decisions: "decisions"}
)

// paired returns a role's set and its opponent as conditions and decisions.
func paired[T any](role coevolve.Role, own, opponent T) (both [2]T) {
	both[role], both[role.Opponent()] = own, opponent
	return both
}

// A vocabulary is a side's attributes, with the words for each.
type vocabulary struct {
	coevolve.Space
	words []string
}

func (v *vocabulary) add(words string, attribute coevolve.Attribute) {
	v.words, v.Attributes = append(v.words, legible(words)), append(v.Attributes, attribute)
}

// nextColumn returns a column that no attribute has yet.
func (v *vocabulary) nextColumn() int { return len(v.Attributes) }

// An evidence is a history in attributes, whether it came from a table or the simulator.
type evidence struct {
	vocabularies [2]*vocabulary
	// sets has each row's conditions and decisions. In rows they are one list, in
	// which the decisions are numbered after the conditions.
	sets [2][]set
	rows []surrogate.Row
	// numbers says what each row is called.
	numbers []int
	// usual stands for what each side is like if nobody chooses.
	usual [2][]set
}

// split returns the number of the first decision in a row's list.
func (e *evidence) split() int { return len(e.vocabularies[conditions].words) }

// words returns those of every attribute, as the rows number them.
func (e *evidence) words() []string {
	return slices.Concat(e.vocabularies[conditions].words, e.vocabularies[decisions].words)
}

// add appends a row. Its attributes are those of two sets.
func (e *evidence) add(sets [2]set, row surrogate.Row, number int) {
	row.Present = slices.Concat(sets[conditions], sets[decisions])
	for i := len(sets[conditions]); i < len(row.Present); i++ {
		row.Present[i] += int32(e.split())
	}
	e.sets[conditions], e.sets[decisions] = append(e.sets[conditions], sets[conditions]), append(e.sets[decisions], sets[decisions])
	e.rows, e.numbers = append(e.rows, row), append(e.numbers, number)
}

func badShare(rows []surrogate.Row) float64 {
	var t surrogate.Tally
	for i := range rows {
		t.Add(rows[i].IsBad())
	}
	return t.Bad / float64(len(rows))
}

// leastEvidence is how many bad cases, and how many good ones, must be held out.
const leastEvidence = 10

// tooThin says why some held-out rows cannot test a surrogate, or returns "".
func tooThin(training, heldOut []surrogate.Row) string {
	bad, good := surrogate.Evidence(heldOut)
	switch {
	case len(training) == 0:
		return "no rows are left to learn from once a quarter is held out, in whole groups"
	case min(bad, good) < leastEvidence:
		return fmt.Sprintf("the held-out rows have %d bad and %d good cases that are independent, and a test needs %d of each", bad, good, leastEvidence)
	}
	return ""
}

// contest trains and tests the surrogates. If the options leave the choice open,
// the one with the most merit is to be used.
func (e *evidence) contest(ctx context.Context, o *Options, merit func(*Score) float64) (*Surrogate, error) {
	training, heldOut := surrogate.Split(e.rows)
	s := &Surrogate{TrainingRows: len(training), HeldOutRows: len(heldOut), BaseRate: badShare(heldOut), words: e.words()}
	entrants, err := surrogate.Contest(ctx, training, heldOut, len(s.words), forLearning.seed(o.Seed, 0), o.threads())
	if err != nil {
		return nil, err
	}
	for _, entrant := range entrants {
		s.All = append(s.All, entrant.Score)
		if entrant.Name == SoarRL {
			s.preferences = entrant.Model.Preferences
		}
		eligible := entrant.Name == o.Surrogate || o.Surrogate == Best && entrant.Name != surrogate.BaseRate
		if eligible && (s.model == nil || merit(&entrant.Score) > merit(&s.Score)) {
			s.Score, s.model = entrant.Score, entrant.Model
		}
	}
	return s, nil
}

// doubt says why the surrogate cannot be trusted, or returns "".
func (s *Surrogate) doubt() string {
	if s.BeatsChance() {
		return ""
	}
	return fmt.Sprintf("the surrogate does not beat chance: its AUC on %s is %.3f, which luck could explain up to %.3f",
		counted(s.HeldOutRows, "held-out row"), s.AUC, 0.5+s.AUC-s.Least())
}
