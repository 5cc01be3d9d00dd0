package surrogate

import (
	"context"
	"math/rand/v2"

	"github.com/dray-fleet/dray/internal/parallel"
)

// The learners, and the forecast of the base rate that they are all set beside.
const (
	SoarRL       = "soar-rl"
	Logistic     = "logistic"
	Interactions = "interactions"
	BaseRate     = "base-rate"
)

// Learn fits the named learner. The rows of a group must stand together, and the
// last rows should be those most like what is to come.
func Learn(name string, rows []Row, attributes int, seed uint64) *Model {
	switch name {
	case SoarRL:
		return learnSoar(rows, attributes, rand.New(rand.NewPCG(seed, 0)))
	case Logistic:
		return learnLogistic(rows, attributes)
	case Interactions:
		return learnInteractions(rows, attributes)
	}
	m := newModel(attributes)
	m.Bias = baseLogOdds(rows)
	return m
}

// Split holds out the last quarter of the rows, and the rest of any group that
// reaches into it.
func Split(rows []Row) (training, heldOut []Row) {
	cut := boundary(rows, quarters-1)
	return rows[:cut], rows[cut:]
}

const quarters = 4

// boundary returns where a quarter of the rows begins, moved back to the start of a group.
func boundary(rows []Row, quarter int) int {
	at := len(rows) * quarter / quarters
	for at > 0 && at < len(rows) && rows[at-1].Group == rows[at].Group {
		at--
	}
	return at
}

// Evidence returns how many groups have a bad row, and how many a good one.
func Evidence(rows []Row) (bad, good int) {
	lastBad, lastGood := int32(-1), int32(-1)
	for i := range rows {
		switch r := &rows[i]; {
		case r.IsBad() && r.Group != lastBad:
			bad, lastBad = bad+1, r.Group
		case !r.IsBad() && r.Group != lastGood:
			good, lastGood = good+1, r.Group
		}
	}
	return bad, good
}

// An Entrant is a model with its score on held-out rows.
type Entrant struct {
	Score
	Model *Model
}

// Contest trains every learner and scores it. The base rate comes first, and then
// the learners from the simplest.
func Contest(ctx context.Context, training, heldOut []Row, attributes int, seed uint64, threads int) ([]Entrant, error) {
	names := []string{BaseRate, SoarRL, Logistic, Interactions}
	entrants := make([]Entrant, len(names))
	return entrants, parallel.Each(threads, len(names), func(_, task int) error {
		i := len(names) - 1 - task // The slowest starts first.
		m := Learn(names[i], training, attributes, seed)
		entrants[i] = Entrant{score(names[i], m, heldOut), m}
		return ctx.Err()
	})
}
