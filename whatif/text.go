package whatif

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dray-fleet/dray/report"
)

// partsInText is how many of a finding's parts a summary shows.
const partsInText = 10

// A summary is plain text for a terminal, in which a table's cells can do no harm.
type summary struct{ strings.Builder }

func (s *summary) line(format string, args ...any) {
	s.WriteString(report.Printable(fmt.Sprintf(format, args...)) + "\n")
}

func (s *summary) section(format string, args ...any) {
	s.WriteString("\n")
	s.line(format, args...)
}

// table writes a table, without its cells' notes.
func (s *summary) table(indent string, t *report.Table) {
	rows := t.Rows
	if t.Header != nil {
		rows = append([][]report.Cell{cells(t.Header...)}, rows...)
	}
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, c := range row {
			fmt.Fprintf(columns, "%s\t", report.Printable(c.Text))
		}
		fmt.Fprintln(columns)
	}
	_ = columns.Flush() // A builder takes everything.
	for line := range strings.Lines(text.String()) {
		s.line("%s%s", indent, strings.TrimRight(line, " \n"))
	}
}

func (s *summary) findings(p phrasing, findings []Finding, verdict func(*Finding) string) {
	for i := range findings {
		s.line("  %d. %s", i+1, verdict(&findings[i]))
		s.table("       ", p.partsTable(&findings[i], partsInText))
		if seen := p.seen(findings[i].Seen); seen != "" {
			s.line("     %s", seen)
		}
	}
}

// WriteText writes a summary: the findings, their figures, and the surrogate's scores.
func (r *Result) WriteText(w io.Writer) error {
	var s summary
	p := r.phrasing()
	s.line("%s: %s", r.Source, r.basis())
	for _, warning := range r.Warnings() {
		s.line("%s", warning)
	}
	if r.Refusal == "" {
		s.section("%s", r.headline())
		if r.From == FromHistory {
			s.line(associations)
		}
		s.section("Risks, with what each part does to %s", p.factor)
		s.findings(p, r.Risks, r.riskVerdict)
		s.section("Responses")
		s.findings(p, r.Responses, r.responseVerdict)
		s.section("Each against each")
		s.table("  ", r.figuresTable())
	}
	if r.Check != nil && r.Check.Rematch != nil {
		s.section("%s", r.rematchAccount())
		s.table("  ", r.rematchTable())
	}
	if r.Surrogate != nil {
		s.section("Surrogates. %s", r.Surrogate.account())
		s.table("  ", r.Surrogate.scoresTable())
	}
	_, err := io.WriteString(w, s.String())
	return err
}
