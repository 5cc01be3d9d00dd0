package whatif

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/report"
)

// counted returns "1 row" or "2,000 rows".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return report.Figure(float64(n), freight.Unit(noun))
}

// listed joins the first few of some names.
func listed(names []string) string {
	const shown = 10
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// factorWords returns a factor to two or three digits, as in "×0.45".
func factorWords(factor float64) string {
	switch {
	case factor >= 10:
		return fmt.Sprintf("×%.0f", factor)
	case factor < 0.1:
		return "×" + strconv.FormatFloat(factor, 'g', 2, 64)
	}
	return fmt.Sprintf("×%.2f", factor)
}

// associations is said once in each report on a table.
const associations = "These are associations in past rows, not causes. Try a response on a small scale before relying on it."

// A phrasing holds the words that differ between a table and a fleet.
type phrasing struct {
	// usual names each side when nobody has chosen, and nothing a finding with no parts.
	usualConditions, usualDecisions, nothing string
	// measure says what the figures are, and factor what a part's factor multiplies.
	measure, factor string
	// reward explains the search's scale, and badness that of calibration.
	reward, badness string
	row             string
	unit            freight.Unit
}

func (r *Result) phrasing() phrasing {
	if r.From == FromHistory {
		return phrasing{
			usualConditions: "usual conditions", usualDecisions: "usual decisions", nothing: "none of the columns' values",
			measure: "the chance that " + r.Outcome, factor: "the odds", row: "row", unit: freight.Share,
			reward: "1 is a sure success and −1 a sure failure", badness: "Share that went badly",
		}
	}
	p := phrasing{
		usualConditions: "no disruption", usualDecisions: "no response", nothing: "no change",
		measure: "the day's " + r.Outcome, factor: "the " + r.Outcome, row: "simulated day", unit: freight.Minutes,
		reward: "1 is no " + r.Outcome + ", 0 that of a typical simulated day and −1 far more", badness: "Mean of " + r.Outcome + " / (" + r.Outcome + " + typical)",
	}
	if r.Outcome == costOutcome {
		p.unit = ""
	}
	return p
}

// figure shows unserved orders as such, since their penalty would swamp the rest.
func (p phrasing) figure(f Figure) string {
	if f.Unserved > 0 {
		return fmt.Sprintf("%s + %.2f unserved", p.figure(Figure{Value: f.Cost}), f.Unserved)
	}
	return strings.TrimSpace(report.Figure(f.Value, p.unit))
}

// seen says how near a finding lies to the history.
func (p phrasing) seen(s Seen) string {
	rows := counted(s.Rows, p.row)
	if p.unit == freight.Share {
		rows = fmt.Sprintf("%s (%d went badly; see row %d)", rows, s.Bad, s.Example)
	}
	switch {
	case s.Of == 0:
		return ""
	case s.Shared == s.Of:
		return fmt.Sprintf("Seen whole in %s.", rows)
	}
	return fmt.Sprintf("Never seen whole: at most %d of its %d parts, in %s.", s.Shared, s.Of, rows)
}

// riskVerdict sums up a risk's figures.
func (r *Result) riskVerdict(risk *Finding) string {
	p, answer := r.phrasing(), best(risk.Against)
	return fmt.Sprintf("%s with %s; %s with response %d.", p.figure(risk.Usual), p.usualDecisions, p.figure(risk.Against[answer]), answer+1)
}

// responseVerdict sums up a response's figures.
func (r *Result) responseVerdict(response *Finding) string {
	p := r.phrasing()
	return fmt.Sprintf("%s in its worst case; %s with %s.", p.figure(worst(response.Against)), p.figure(response.Usual), p.usualConditions)
}

// headline says what was learnt from, and then the main answer.
func (r *Result) headline() string {
	p := r.phrasing()
	if r.Refusal != "" {
		return "No advice: " + r.Refusal + "."
	}
	return fmt.Sprintf("The worst conditions found take %s from %s to %s. With the best response, the worst case is %s.",
		p.measure, p.figure(r.Usual), p.figure(r.Risks[0].Usual), p.figure(worst(r.Responses[0].Against)))
}

// basis says what the result rests on.
func (r *Result) basis() string {
	attributes := fmt.Sprintf("%s and %s", counted(r.Conditions, "possible condition"), counted(r.Decisions, "possible decision"))
	switch {
	case r.Check != nil:
		return fmt.Sprintf("%s, under the %s market, of %s. Budgets: %s. Every figure is a mean over %s.",
			counted(r.Check.Simulations, "simulation"), r.Check.Market, attributes, r.Check.Budgets.words(), counted(r.Check.Seeds, "fresh seed"))
	case r.From == FromFleet:
		return fmt.Sprintf("%s, of %s.", counted(r.Rows, "simulation"), attributes)
	case r.Surrogate == nil:
		return fmt.Sprintf("%s. A row is bad if %s.", counted(r.Rows, "row"), r.Outcome)
	}
	return fmt.Sprintf("%s, with %s. A row is bad if %s.", counted(r.Rows, "row"), attributes, r.Outcome)
}

// Warnings returns what a reader must know before the advice: the leaks and the notes.
func (r *Result) Warnings() (warnings []string) {
	for _, leak := range r.Leaks {
		warnings = append(warnings, leak.Words)
	}
	return append(warnings, r.Notes...)
}

// account says how the surrogate was tested.
func (s *Surrogate) account() string {
	return fmt.Sprintf("Learnt from %s and tested on %s (%s), of which %s were bad. The one used is %s.",
		counted(s.TrainingRows, "row"), counted(s.HeldOutRows, "other"), s.HeldOut, report.Figure(s.BaseRate, freight.Share), s.Name)
}
