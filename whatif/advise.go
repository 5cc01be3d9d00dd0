package whatif

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

// usualRows is how many of a history's rows stand for what is usual.
const usualRows = 100

// Advise learns a surrogate from the history, runs the paper's four experiments on
// it, and returns the risks and responses from the spec's one. If the history
// supports no advice, the result says why in its Refusal.
func (h *History) Advise(ctx context.Context, o Options) (*Result, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	r, e, err := h.learn(ctx, &o)
	if err != nil || r.Refusal != "" {
		return r, err
	}
	if err := h.search(ctx, r, e, &o); err != nil {
		return nil, err
	}
	return r, nil
}

// search runs the experiments on a result's surrogate, and gives it its findings.
func (h *History) search(ctx context.Context, r *Result, e *evidence, o *Options) error {
	s := newSearch(e, r.Surrogate.model, o)
	matches, experiments, err := s.playAll(ctx, o)
	if err != nil {
		return err
	}
	chosen := slices.Index(Fitnesses(), h.spec.Fitness)
	r.Experiments, r.Fitness, s.game.Fitness, s.trims = experiments, h.spec.Fitness, variants[chosen].Fitness, true
	l, err := s.shortlist(ctx, matches[chosen], [2][]set{}, o.Seed)
	if err != nil {
		return err
	}
	r.rank(l.findings(l.factor), s.chances(l.finalists), [2]set{})
	r.Interactions, r.Links = s.interactions(), s.links()
	return nil
}

// learn holds rows out, leaves out leaks, and trains the surrogates.
func (h *History) learn(ctx context.Context, o *Options) (*Result, *evidence, error) {
	r := newResult(FromHistory, h.source, o.Seed)
	r.Outcome, r.Rows, r.Notes = h.outcome.words, len(h.cases), slices.Clone(h.notes)
	cases, heldOutWords := h.order(o.Seed)
	rows := make([]surrogate.Row, len(cases))
	for i, c := range cases {
		if rows[i].Group = c.group; c.bad {
			rows[i].Bad = 1
		}
	}
	training, heldOut := surrogate.Split(rows)
	if r.Refusal = tooThin(training, heldOut); r.Refusal != "" {
		return r, nil, nil
	}

	var kept [2][]factor
	leaks := h.leaks(cases, len(training), o.threads())
	for role, factors := range h.factors {
		for _, f := range factors {
			leak, found := leaks[f.position]
			if found {
				r.Leaks = append(r.Leaks, leak)
			}
			if !leak.LeftOut {
				kept[role] = append(kept[role], f)
			}
		}
		if kept[role] == nil {
			r.Refusal = fmt.Sprintf("every column of %s was left out", roleNames[role])
		}
	}
	if r.Refusal != "" {
		return r, nil, nil
	}

	e := encode(kept, cases, rows)
	r.Conditions, r.Decisions = e.split(), len(e.vocabularies[decisions].words)
	account, err := e.contest(ctx, o, func(s *Score) float64 { return s.AUC })
	if err != nil {
		return nil, nil, err
	}
	account.HeldOut = heldOutWords
	r.Surrogate, r.Refusal = account, account.doubt()
	if account.AUC >= uncannyAUC && h.spec.Trust == nil && !slices.ContainsFunc(r.Leaks, func(l Leak) bool { return !l.LeftOut }) {
		r.Notes = append(r.Notes, fmt.Sprintf("An AUC of %.3f is rare in real records. Some columns may give the outcome away together, as a start and an end do.", account.AUC))
	}
	return r, e, nil
}

// encode turns the factors into attributes, and gives the cases' rows theirs.
func encode(factors [2][]factor, cases []grouped, rows []surrogate.Row) *evidence {
	e := &evidence{}
	var sets [2][]set
	for role := range factors {
		v := &vocabulary{}
		e.vocabularies[role], sets[role] = v, make([]set, len(factors[role][0].codes))
		for _, f := range factors[role] {
			column, classOf := v.nextColumn(), f.classOf()
			for _, k := range f.classes {
				v.add(f.name+" "+k.words, coevolve.Attribute{Column: column, Required: f.required, Barred: k.vague})
			}
			for row, code := range f.codes {
				if class := classOf[code]; class != noClass {
					sets[role][row] = append(sets[role][row], int32(column)+class)
				}
			}
		}
	}
	for i, c := range cases {
		e.add([2]set{sets[conditions][c.row], sets[decisions][c.row]}, rows[i], c.number)
	}
	for role, sets := range e.sets {
		e.usual[role] = spaced(sets, usualRows)
	}
	return e
}

// chances returns the surrogate's chance of a bad outcome for the usual conditions
// and each risk, with the usual decisions and each response. For the usual with
// the usual, it is the history's own share.
func (s *search) chances(finalists [2][]set) (table [][]Figure) {
	var choices [2][][]set
	for role := range choices {
		choices[role] = slices.AppendSeq([][]set{s.usual[role]}, slices.Chunk(finalists[role], 1))
	}
	for _, c := range choices[conditions] {
		var row []Figure
		for _, d := range choices[decisions] {
			reward := stat.Mean(s.game.Utilities(decisions, d, c), nil)
			row = append(row, Figure{Value: (1 - reward) / 2})
		}
		table = append(table, row)
	}
	table[0][0].Value = badShare(s.rows)
	return table
}
