package experiments

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/build"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/report"
)

const plotsDir = "plots"

// Page returns the report. Each of its charts names its file under plots.
func (r *Results) Page() *report.Page {
	page := &report.Page{
		Title: r.Study.Title, Lead: r.Study.About,
		Footer: fmt.Sprintf("Run %s of %s, by dray %s on the %s kernels. The figures are in the CSV files beside this page, and every setting is in manifest.json.",
			r.ID, r.Began.UTC().Format(time.DateOnly), build.Version(), nn.Kernel()),
	}
	if r.Study.Quick {
		page.Blocks = append(page.Blocks, report.Block{Warning: "This was a quick run of a few episodes, days and rounds. It shows that the study runs; its figures mean nothing."})
	}
	page.Sections = r.noticeSections()
	if len(r.Contests) > 1 {
		page.Sections = append(page.Sections, report.Section{Title: "Overview", Blocks: []report.Block{{Table: r.overview()}}})
	}
	for _, c := range r.Contests {
		page.Sections = append(page.Sections, c.section())
	}
	page.Sections = append(page.Sections, r.method())

	notWord := regexp.MustCompile(`[^a-z0-9]+`)
	for i, chart := range page.Charts() {
		stem := notWord.ReplaceAllString(strings.ToLower(fmt.Sprintf("%02d %s", i+1, chart.File)), "-")
		chart.File = plotsDir + "/" + strings.TrimSuffix(stem[:min(len(stem), 80)], "-") + ".svg"
	}
	return page
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// overview has a row for each rival and a column for each set of days.
func (r *Results) overview() *report.Table {
	lateness, first := freight.AllKPIs[0], r.Contests[0]
	table := &report.Table{
		Header: []string{"Policy"},
		Caption: fmt.Sprintf("Mean lateness on the test days, as a ratio to %s's and in minutes a day. The lowest in each column is bold.",
			first.Baseline.Name),
	}
	var all []*Rival
	for _, c := range r.Contests {
		all = append(all, c.Rivals...)
	}
	for _, namesakes := range groups(all, func(r *Rival) string { return r.Name }) {
		table.Rows = append(table.Rows, []report.Cell{{Text: namesakes[0].Name}})
	}
	for _, c := range r.Contests {
		table.Header = append(table.Header, capital(c.Set.Name))
		best := c.best(lateness)
		for i, row := range table.Rows {
			rival := c.named(row[0].Text)
			if rival == nil {
				table.Rows[i] = append(row, report.Cell{Text: absent})
				continue
			}
			mean := rival.Mean(lateness).Mean
			cell := report.Cell{Text: times(rival.Ratio(c.Baseline, lateness)), Note: figure(mean, lateness.Unit), Strong: mean == best}
			if n := rival.Diverged(); n == len(rival.Trials) {
				cell.Note = "diverged"
			} else if n > 0 {
				cell.Note += fmt.Sprintf("; %d diverged", n)
			}
			table.Rows[i] = append(table.Rows[i], cell)
		}
	}
	return table
}

// best returns the best mean of a KPI: the highest of a share, and otherwise the lowest.
func (c *Contest) best(kpi freight.KPI) float64 {
	best := math.NaN()
	for _, r := range c.Rivals {
		if mean := r.Mean(kpi).Mean; math.IsNaN(best) || !math.IsNaN(mean) && (mean > best) == (kpi.Unit == freight.Share) {
			best = mean
		}
	}
	return best
}

func (c *Contest) section() report.Section {
	blocks := []report.Block{{Text: c.finding()}}
	for _, warning := range c.warnings() {
		blocks = append(blocks, report.Block{Warning: warning})
	}
	blocks = append(blocks, c.curveBlocks()...)
	blocks = append(blocks,
		report.Block{Heading: "Results on " + count(len(c.Days), "test day"), Table: c.kpiTable()},
		report.Block{Table: c.ratioTable(), Folded: "Ratios to random and to earliest-deadline"},
	)
	blocks = append(blocks, c.differenceBlocks("Paired differences from "+c.Baseline.Name, "differences", c.Pairs())...)
	if pairs := c.SweepPairs(); len(pairs) > 0 {
		blocks = append(blocks, c.differenceBlocks("Paired differences from the first value of each sweep", "sweep differences", pairs)...)
	}
	return report.Section{Title: capital(c.Set.Name), Blocks: blocks}
}

// finding says which rival is least late, and whether it is clear of the baseline.
func (c *Contest) finding() string {
	lateness := freight.AllKPIs[0]
	best := c.best(lateness)
	if c.Baseline.Mean(lateness).Mean == best {
		return fmt.Sprintf("No policy is less late than “%s”, at %s a day.", c.Baseline.Name, figure(best, lateness.Unit))
	}
	leader := c.Rivals[slices.IndexFunc(c.Rivals, func(r *Rival) bool { return r.Mean(lateness).Mean == best })]
	finding := fmt.Sprintf("Least late is “%s”, at %s a day against %s for “%s”.",
		leader.Name, figure(best, lateness.Unit), figure(c.Baseline.Mean(lateness).Mean, lateness.Unit), c.Baseline.Name)
	if d, _ := leader.Minus(c.Baseline, lateness); !math.IsNaN(d.Margin) {
		finding += fmt.Sprintf(" The 95%% interval of the difference is %s to %s min.", signed(d.Low(), lateness.Unit), signed(d.High(), lateness.Unit))
		if !d.Clear() {
			finding += " It includes zero, so the lead may be chance."
		}
	}
	return finding
}

func (r *Rival) cell() report.Cell {
	cell := report.Cell{Text: r.Name}
	if full := rivalName(r.Policy, r.Market); full != r.Name {
		cell.Note = full
	}
	if v := r.Variant; v != nil {
		cell.Note = fmt.Sprintf("%s, %s weights", count(len(r.Trials), "seed"), v.Weights)
		if v.On != "" {
			cell.Note += ", trained on " + v.On
		}
		if n := r.Diverged(); n > 0 {
			cell.Note += fmt.Sprintf("; %d diverged", n)
		}
	}
	return cell
}

func (c *Contest) kpiHeader() []string {
	header := []string{"Policy"}
	for _, kpi := range c.kpis() {
		header = append(header, kpi.Title)
	}
	return header
}

func (c *Contest) kpiTable() *report.Table {
	table := &report.Table{
		Header: append(c.kpiHeader(), "Time to plan"),
		Caption: "Means a day, with 95% intervals below them; the best of each column is bold. These intervals hold the differences " +
			"between days, which all policies share: compare policies by the paired differences. The time to plan is by the wall clock, on one thread.",
	}
	for _, r := range c.Rivals {
		table.Rows = append(table.Rows, []report.Cell{r.cell()})
	}
	for _, kpi := range c.kpis() {
		best := c.best(kpi)
		for i, r := range c.Rivals {
			mean := r.Mean(kpi)
			table.Rows[i] = append(table.Rows[i], report.Cell{Text: figure(mean.Mean, kpi.Unit), Note: margin(mean, kpi.Unit), Strong: mean.Mean == best})
		}
	}
	for i, r := range c.Rivals {
		table.Rows[i] = append(table.Rows[i], report.Cell{Text: duration(r.Seconds())})
	}
	return table
}

func (c *Contest) ratioTable() *report.Table {
	table := &report.Table{Header: []string{"Policy"}, Caption: "Ratios of means, since a single day's lateness can be zero."}
	for _, r := range c.Rivals {
		table.Rows = append(table.Rows, []report.Cell{{Text: r.Name}})
	}
	for _, name := range yardsticks {
		for _, kpi := range freight.AllKPIs {
			if !hasRatio(kpi) {
				continue
			}
			table.Header = append(table.Header, kpi.Title+" ÷ "+name)
			for i, r := range c.Rivals {
				table.Rows[i] = append(table.Rows[i], report.Cell{Text: times(r.Ratio(c.Rival(name), kpi))})
			}
		}
	}
	return table
}

// differenceBlocks returns a chart of the first three KPIs and any cost and traffic, and a table of all.
func (c *Contest) differenceBlocks(heading, file string, pairs []Pair) []report.Block {
	chart := &report.Chart{
		File: phrase(c.Set.Name, file),
		Caption: "Mean differences a day, with 95% intervals. The upright stroke is zero, and a marker is filled if its interval leaves zero out. " +
			"An arrow points off the scale.",
	}
	table := &report.Table{
		Header:  c.kpiHeader(),
		Caption: "Mean differences a day in minutes, kilometres or percentage points, with 95% intervals. Bold ones leave zero out.",
	}
	for _, pair := range pairs {
		table.Rows = append(table.Rows, []report.Cell{{Text: pair.Rival.Name, Note: "less " + pair.Against.Name}})
	}
	trains := slices.ContainsFunc(pairs, func(p Pair) bool { return p.Rival.Variant != nil && p.Rival.Diverged() < len(p.Rival.Trials) })
	for k, kpi := range c.kpis() {
		panel, scale := report.Intervals{Title: kpi.Title, XLabel: string(kpi.Unit) + "; lower is better"}, 1.0
		if kpi.Unit == freight.Share {
			panel.XLabel, scale = "percentage points; higher is better", 100
		}
		for i, pair := range pairs {
			d, _ := pair.Rival.Minus(pair.Against, kpi)
			cell := report.Cell{Text: signed(d.Mean, kpi.Unit), Note: margin(d, kpi.Unit), Strong: d.Clear()}
			table.Rows[i] = append(table.Rows[i], cell)
			panel.Rows = append(panel.Rows, report.Interval{
				Name: pair.Rival.Name, Figure: strings.TrimSpace(cell.Text + " " + cell.Note), Value: scale * d.Mean, Margin: scale * d.Margin,
				// A weak heuristic would squeeze the rivals of interest into a dot.
				Aside: pair.Rival.Variant == nil && (trains || len(pairs) > 1 && pair.Rival.Name == policy.RandomName) ||
					pair.Rival.Market == market.FirstFree && pair.Against.Market != market.FirstFree,
			})
		}
		if k < 3 || kpi.Unit == freight.Money || kpi.Unit == freight.Number {
			chart.Panels = append(chart.Panels, panel)
		}
	}
	return []report.Block{{Heading: heading, Chart: chart}, {Table: table, Folded: "The differences in every KPI"}}
}

func (r *Results) method() report.Section {
	blocks := []report.Block{{
		Text: "Every policy plays the same test days, so differences are paired by day. For a fixed policy the unit of replication is the day, " +
			"and intervals are Student's. They are not corrected for the number of comparisons.",
	}}
	if len(r.Study.Variants) > 0 {
		blocks = append(blocks, report.Block{
			Text: "For a trained policy both the seed and the day are replicated. The variance of its mean is that over the seeds' means plus " +
				"that over the days' means, with Welch and Satterthwaite's degrees of freedom, which errs on the wide side. With one seed the " +
				"interval covers only the days: it describes that one network, not the way it was trained. Two trained policies are also paired by seed.",
		}, report.Block{
			Text: "Training days, the evaluation days that draw the curves and pick the best weights, and the test days come from three separate " +
				"random streams. Days drawn from a history share its pool of orders.",
		})
	}
	for _, v := range r.Study.Variants {
		blocks = append(blocks, report.Block{Folded: "The settings of " + v.Name, Code: v.settingsText()})
	}
	return report.Section{Title: "Method", Blocks: blocks}
}

// settingsText lists the settings that the variant itself decides, as TOML.
func (v *Variant) settingsText() string {
	var settings block
	text, err := toml.Marshal(v.Settings)
	if err = cmp.Or(err, toml.Unmarshal(text, &settings)); err == nil {
		for _, key := range []string{"days", "seed", "threads"} {
			delete(settings, key)
		}
		text, err = toml.Marshal(settings)
	}
	if err != nil {
		return err.Error()
	}
	return string(text)
}
