package whatif

import (
	"fmt"
	"math"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/report"
)

func cells(texts ...string) []report.Cell {
	row := make([]report.Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// cell shows a figure, with a fleet's interval below it.
func (p phrasing) cell(f Figure) report.Cell {
	c := report.Cell{Text: p.figure(f)}
	if f.Margin > 0 && f.Unserved == 0 {
		c.Note = "±" + p.figure(Figure{Value: f.Margin})
	}
	return c
}

// figuresTable sets every risk against every response.
func (r *Result) figuresTable() *report.Table {
	p := r.phrasing()
	t := &report.Table{Header: []string{"", p.usualDecisions}}
	var calm []Figure
	for j, response := range r.Responses {
		t.Header, calm = append(t.Header, fmt.Sprintf("response %d", j+1)), append(calm, response.Usual)
	}
	add := func(name string, usual Figure, against []Figure) {
		row, figures := cells(name), append([]Figure{usual}, against...)
		for _, f := range figures {
			row = append(row, p.cell(f))
		}
		row[1+best(figures)].Strong = true
		t.Rows = append(t.Rows, row)
	}
	add(p.usualConditions, r.Usual, calm)
	for i, risk := range r.Risks {
		add(fmt.Sprintf("risk %d", i+1), risk.Usual, risk.Against)
	}
	return t
}

// scoresTable sets the surrogates beside the base rate.
func (s *Surrogate) scoresTable() *report.Table {
	t := &report.Table{Header: []string{"", "AUC", "accuracy", "calibration error", "log loss"}}
	for _, score := range s.All {
		row := cells(score.Name, fmt.Sprintf("%.3f", score.AUC), report.Figure(score.Accuracy, freight.Share),
			report.Figure(score.CalibrationError, freight.Share), fmt.Sprintf("%.3f", score.LogLoss))
		for i := range row {
			row[i].Strong = score.Name == s.Name
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// rematchTable sets the search beside random search.
func (r *Result) rematchTable() *report.Table {
	p, m := r.phrasing(), r.Check.Rematch
	row := func(name string, found, random Figure) []report.Cell {
		ratio := "-"
		if random.Value > 0 {
			ratio = fmt.Sprintf("%.2f", found.Value/random.Value)
		}
		return []report.Cell{{Text: name}, p.cell(found), p.cell(random), {Text: ratio}}
	}
	return &report.Table{
		Header: []string{"", "found", "rival", "ratio"},
		Rows: [][]report.Cell{
			row("worst conditions, against random search's", m.Risk, m.RandomRisk),
			row("best response's worst case, against doing nothing", m.Response, m.Nothing),
			row("best response's worst case, against random search's", m.Response, m.RandomResponse),
		},
	}
}

func (r *Result) rematchAccount() string {
	p, m := r.phrasing(), r.Check.Rematch
	verdict := "too little to tell from luck"
	if math.Abs(m.Lead.Value) > m.Lead.Margin {
		verdict = "more than luck explains"
	}
	way := "better"
	if m.Lead.Value < 0 {
		way = "worse"
	}
	return fmt.Sprintf("Random search had %s for the conditions, and as many again for the decisions. The winners met on %s. "+
		"The best response did %s than its rival by %s, give or take %s: %s.", counted(m.Simulations, "simulation"), counted(m.Seeds, "further seed"),
		way, p.figure(Figure{Value: math.Abs(m.Lead.Value)}), p.figure(Figure{Value: m.Lead.Margin}), verdict)
}

// championsTable says how realistic each experiment's fittest are.
func (r *Result) championsTable() *report.Table {
	t := &report.Table{Header: []string{"", "attributes", "most in any row", "seen together", "association", "reward", "history's best"}}
	for _, e := range r.Experiments {
		for role, c := range []Champion{e.Conditions, e.Decisions} {
			t.Rows = append(t.Rows, cells(fmt.Sprintf("%s %s: %s", e.Name, e.Fitness, roleNames[role]),
				fmt.Sprint(c.Size), fmt.Sprint(c.MostSeen), fmt.Sprint(c.Seen.Shared),
				fmt.Sprintf("%.2f", c.Association), fmt.Sprintf("%.3f", c.Reward), fmt.Sprintf("%.3f", c.HistoryReward)))
		}
	}
	return t
}

func pairsTable(pairs []Pair, factor string) *report.Table {
	t := &report.Table{Header: []string{"", factor}}
	for _, p := range pairs {
		t.Rows = append(t.Rows, cells(p.First+", and "+p.Second, factorWords(p.Factor)))
	}
	return t
}

// partsTable lists the first few of a finding's parts.
func (p phrasing) partsTable(f *Finding, shown int) *report.Table {
	t := &report.Table{}
	for _, part := range f.Parts[:min(len(f.Parts), shown)] {
		t.Rows = append(t.Rows, cells(part.Words, factorWords(part.Factor)))
	}
	switch more := len(f.Parts) - shown; {
	case more > 0:
		t.Rows = append(t.Rows, cells("and "+counted(more, "lesser part"), ""))
	case len(f.Parts) == 0:
		t.Rows = append(t.Rows, cells(p.nothing, ""))
	}
	return t
}
