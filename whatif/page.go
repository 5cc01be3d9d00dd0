package whatif

import (
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"

	"github.com/dray-fleet/dray/internal/build"
	"github.com/dray-fleet/dray/report"
)

// partsOnPage is how many of a finding's parts a page shows.
const partsOnPage = 16

// pageStyle lines up the findings' tables, and sets four panels two by two.
const pageStyle = `
.parts { width: 100%; max-width: 44rem; border-block-width: 1px; }
.parts thead th { font-weight: normal; color: var(--quiet); white-space: nowrap; border-color: var(--rule); }
.panels:has(> :nth-child(4):last-child) { max-width: 52rem; }
h3 + p, h3 + ul { margin-block: 0; }
`

// WritePage writes the result as one HTML file that works offline.
func (r *Result) WritePage(w io.Writer) error {
	page := report.Page{
		Title: "What if: " + filepath.Base(r.Source), Lead: r.headline(), Blocks: []report.Block{{Text: r.basis()}}, Style: pageStyle,
		Footer: fmt.Sprintf("Made by dray %s with seed %d. The method is CoEv-Soar-RL, by Zhao, Hemberg, Derbinsky, Mata and O'Reilly (GECCO 2022).", build.Version(), r.Seed),
	}
	for _, warning := range r.Warnings() {
		page.Blocks = append(page.Blocks, report.Block{Warning: warning})
	}
	if r.Refusal == "" {
		if r.From == FromHistory {
			page.Blocks = append(page.Blocks, report.Block{Warning: associations})
		}
		page.Blocks = append(page.Blocks, r.overview()...)
		page.Sections = []report.Section{
			r.findingsSection("Risk", r.Risks, r.riskVerdict), r.findingsSection("Response", r.Responses, r.responseVerdict), r.searchSection(),
		}
	}
	if r.Surrogate != nil {
		page.Sections = append(page.Sections, r.surrogateSection())
	}
	return page.Write(w)
}

func (r *Result) overview() []report.Block {
	p, figures := r.phrasing(), r.figuresTable()
	figures.Caption = fmt.Sprintf("Each figure is %s; the lowest of a row is bold.", p.measure)
	blocks := []report.Block{
		{Heading: "What would hurt most", Markup: p.gist(&r.Risks[0])},
		{Heading: "What holds up best", Markup: p.gist(&r.Responses[0])},
		{Heading: "Each against each", Table: figures},
	}
	if r.Check == nil {
		return blocks
	}
	figures.Caption += " Margins are for 95% intervals over the seeds."
	if r.Check.Rematch != nil {
		blocks = append(blocks, report.Block{Heading: "Beside random search", Text: r.rematchAccount(), Table: r.rematchTable()})
	}
	return blocks
}

// gist lists a finding's main parts.
func (p phrasing) gist(f *Finding) template.HTML {
	const shown = 6
	list := "<ul>"
	for _, row := range p.partsTable(f, shown).Rows {
		list += "<li>" + template.HTMLEscapeString(row[0].Text) + "</li>"
	}
	return template.HTML(list + "</ul>")
}

func (r *Result) findingsSection(noun string, findings []Finding, verdict func(*Finding) string) report.Section {
	p, section := r.phrasing(), report.Section{Title: noun + "s"}
	for i := range findings {
		parts := p.partsTable(&findings[i], partsOnPage)
		parts.Header, parts.Class, parts.Caption = []string{"part", "does to " + p.factor}, "parts", p.seen(findings[i].Seen)
		section.Blocks = append(section.Blocks, report.Block{Heading: fmt.Sprintf("%s %d", noun, i+1), Text: verdict(&findings[i]), Table: parts})
	}
	return section
}

// curves are those of the paper's Figure 1.
var curves = []struct {
	name string
	of   func(*Generation) float64
}{
	{"best against best", func(g *Generation) float64 { return g.BestVsBest }},
	{"best, mean", func(g *Generation) float64 { return g.BestMean }},
	{"best, minimum", func(g *Generation) float64 { return g.BestMin }},
	{"population maximum", func(g *Generation) float64 { return g.PopulationMax }},
	{"population mean", func(g *Generation) float64 { return g.PopulationMean }},
	{"population minimum", func(g *Generation) float64 { return g.PopulationMin }},
}

func (e *Experiment) lines() report.Lines {
	const mostPoints = 201
	lines := report.Lines{Title: fmt.Sprintf("%s, %s fitness: reward", e.Name, e.Fitness), XLabel: "generation"}
	for _, curve := range curves {
		points := make([]report.Point, len(e.Curve))
		for i := range e.Curve {
			points[i] = report.Point{X: float64(i), Y: curve.of(&e.Curve[i])}
		}
		lines.Series = append(lines.Series, report.Series{Name: curve.name, Points: spaced(points, mostPoints)})
	}
	return lines
}

func heat(title string, rewards [][]float64) report.Heat {
	all := slices.Concat(rewards...)
	return report.Heat{
		Title: title, XLabel: "decisions, from the fittest →", YLabel: "← conditions, from the fittest",
		Cells: rewards, Low: slices.Min(all), High: slices.Max(all), KeyLabel: "reward",
	}
}

func (r *Result) searchSection() report.Section {
	section := report.Section{Title: "The search", Blocks: []report.Block{{
		Text: "Conditions and decisions evolved in turn against each other, starting from the best of the history. " +
			"The reward is the decisions', by the surrogate: " + r.phrasing().reward + ".",
	}}}
	if r.From == FromFleet {
		section.Blocks[0].Text += " This is the last of several runs. Between them, the best of each side were improved in the simulator."
	}
	chart := &report.Chart{}
	for i := range r.Experiments {
		chart.Panels = append(chart.Panels, r.Experiments[i].lines())
	}
	chart.Caption = "The fittest decisions against the fittest conditions, against all on average and against the hardest for them; and the range of all the decisions' mean rewards."
	used := r.Experiments[slices.IndexFunc(r.Experiments, func(e Experiment) bool { return e.Fitness == r.Fitness })]
	section.Blocks = append(section.Blocks, report.Block{Chart: chart}, report.Block{Heading: "Engagements", Chart: &report.Chart{
		Panels:  []report.Panel{heat("First generation", used.First), heat("Last generation", used.Last)},
		Caption: fmt.Sprintf("Evenly spaced ranks of each side in %s, from which the advice starts. Best meets best at the top left. Each map has its own scale.", used.Name),
	}})
	if r.From == FromHistory {
		champions := r.championsTable()
		champions.Caption = "The last generation's fittest. Association is a half for attributes that meet as often as chance has it, and 0 for those that never do. " +
			"Rewards are each side's own, against the other's last generation."
		section.Blocks = append(section.Blocks, report.Block{Heading: "How realistic the winners are", Table: champions})
	}
	if len(r.Links) > 0 {
		links := pairsTable(r.Links, "lift")
		links.Caption = "Lift is how many times more often two attributes meet than they would by chance."
		section.Blocks = append(section.Blocks, report.Block{Heading: "What goes together", Table: links})
	}
	return section
}

func (r *Result) surrogateSection() report.Section {
	s := r.Surrogate
	scores := s.scoresTable()
	scores.Caption = "AUC is the chance that a bad row is ranked above a good one; a half is chance. Calibration error is the mean gap between forecast and outcome."
	calibration := report.Lines{Title: r.phrasing().badness, XLabel: "forecast"}
	top := 0.0
	for _, score := range s.All[1:] {
		series := report.Series{Name: score.Name}
		for _, bin := range score.Calibration {
			series.Points, top = append(series.Points, report.Point{X: bin.Predicted, Y: bin.Observed}), max(top, bin.Predicted)
		}
		calibration.Series = append(calibration.Series, series)
	}
	calibration.Series = append(calibration.Series, report.Series{Name: "perfect", Points: []report.Point{{}, {X: top, Y: top}}})
	section := report.Section{Title: "The surrogate", Blocks: []report.Block{
		{Text: s.account(), Table: scores},
		{Heading: "Calibration", Chart: &report.Chart{Panels: []report.Panel{calibration}, Caption: "The held-out rows, in tenths by their forecast."}},
	}}
	if len(r.Interactions) > 0 {
		interactions := pairsTable(r.Interactions, "together")
		interactions.Caption = fmt.Sprintf("What two attributes do to %s together, on top of what each does alone.", r.phrasing().factor)
		section.Blocks = append(section.Blocks, report.Block{Heading: "Interactions", Table: interactions})
	}
	return section
}
