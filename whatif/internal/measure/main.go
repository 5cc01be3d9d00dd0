// Command measure prints the figures on tables that docs/whatif-method.md gives.
//
//	go run ./whatif/internal/measure [-seed N] [-seeds N] [SCMS.csv]
//
// Without a file it measures planted tables, and with one the public SCMS history.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"

	"github.com/dray-fleet/dray/whatif"
	"github.com/dray-fleet/dray/whatif/internal/planted"
)

func main() {
	first, seeds := flag.Uint64("seed", 200, "the first seed"), flag.Uint64("seeds", 10, "how many seeds")
	flag.Parse()
	var f figures
	for seed := *first; seed < *first+*seeds; seed++ {
		measure := f.planted
		if flag.NArg() > 0 {
			measure = func(seed uint64) error { return f.scms(flag.Arg(0), seed) }
		}
		if err := measure(seed); err != nil {
			log.Fatal(err)
		}
	}
	if err := f.print(); err != nil {
		log.Fatal(err)
	}
}

// figures collects each figure's values over the seeds.
type figures struct {
	names  []string
	values map[string][]float64
}

func (f *figures) add(name string, value float64) {
	if f.values == nil {
		f.values = map[string][]float64{}
	}
	if f.values[name] == nil {
		f.names = append(f.names, name)
	}
	f.values[name] = append(f.values[name], value)
}

func (f *figures) count(name string, holds bool) {
	f.add(name, map[bool]float64{true: 1}[holds])
}

func (f *figures) print() error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\tmean\tleast\tmost")
	for _, name := range f.names {
		values := f.values[name]
		fmt.Fprintf(w, "%s\t%.3f\t%.3f\t%.3f\n", name, stat.Mean(values, nil), slices.Min(values), slices.Max(values))
	}
	return w.Flush()
}

func advise(h *whatif.History, surrogate string, seed uint64) (*whatif.Result, error) {
	o := whatif.DefaultOptions()
	o.Surrogate, o.Seed = surrogate, seed
	return h.Advise(context.Background(), o)
}

func (f *figures) planted(seed uint64) error {
	spec, table := whatif.DefaultSpec(), planted.New(planted.PaperSize(50_000), seed)
	spec.Conditions, spec.Decisions, spec.Outcome = []string{"c*"}, []string{"d*"}, "late"
	h, err := whatif.ReadHistory(bytes.NewReader(table.CSV()), "planted", spec)
	if err != nil {
		return err
	}
	results, err := f.both(h, seed)
	if err != nil {
		return err
	}
	for _, r := range results {
		f.recovery(r, table)
	}
	table.Shuffle(seed)
	if h, err = whatif.ReadHistory(bytes.NewReader(table.CSV()), "shuffled", spec); err != nil {
		return err
	}
	r, err := advise(h, whatif.Best, seed)
	if err == nil {
		f.count("refuses shuffled outcomes", r.Refusal != "")
	}
	return err
}

func (f *figures) scms(path string, seed uint64) error {
	spec := whatif.DefaultSpec()
	spec.Conditions = []string{"Country", "Product Group", "Dosage Form", "Line Item Quantity", "Line Item Value"}
	spec.Decisions = []string{"Shipment Mode", "Fulfill Via", "Vendor INCO Term", "Vendor"}
	spec.Outcome, spec.Group = "Delivered to Client Date > Scheduled Delivery Date", "ASN/DN #"
	h, err := whatif.LoadHistory(path, spec)
	if err == nil {
		_, err = f.both(h, seed)
	}
	return err
}

// both scores the default surrogate, and runs the paper's experiments on the paper's.
func (f *figures) both(h *whatif.History, seed uint64) (results []*whatif.Result, _ error) {
	for _, name := range []string{whatif.Best, whatif.SoarRL} {
		r, err := advise(h, name, seed)
		if err != nil {
			return nil, err
		}
		if r.Refusal != "" {
			return nil, fmt.Errorf("seed %d: %s", seed, r.Refusal)
		}
		results = append(results, r)
	}
	f.scores(results[0].Surrogate)
	for _, e := range results[1].Experiments {
		f.experiment(&e)
	}
	return results, nil
}

func (f *figures) scores(s *whatif.Surrogate) {
	for _, score := range s.All {
		f.add(score.Name+": AUC", score.AUC)
		f.add(score.Name+": accuracy", score.Accuracy)
		f.add(score.Name+": calibration error", score.CalibrationError)
		f.count(score.Name+": chosen", score.Name == s.Name)
		if score.Name == whatif.Logistic {
			f.add("default: AUC", s.AUC)
			f.add("default: AUC less logistic regression's", s.AUC-score.AUC)
		}
	}
}

func (f *figures) experiment(e *whatif.Experiment) {
	first, last := e.Curve[0], e.Curve[len(e.Curve)-1]
	f.add(e.Name+": best against best, first", first.BestVsBest)
	f.add(e.Name+": best against best, last", last.BestVsBest)
	f.count(e.Name+": best against best fell", last.BestVsBest < first.BestVsBest)
	f.add(e.Name+": change of best decisions' mean", last.BestMean-first.BestMean)
	f.add(e.Name+": change of best conditions' mean", first.MeanVsBest-last.MeanVsBest)
	var late []float64
	for _, g := range e.Curve[len(e.Curve)/2:] {
		late = append(late, g.BestVsBest)
	}
	f.add(e.Name+": range of best against best, second half", slices.Max(late)-slices.Min(late))
	for i, c := range []whatif.Champion{e.Conditions, e.Decisions} {
		side := e.Name + []string{": conditions", ": decisions"}[i]
		f.add(side+", size", float64(c.Size))
		f.add(side+", size beyond history's largest", float64(max(c.Size-c.MostSeen, 0)))
		f.add(side+", association", c.Association)
		f.count(side+", new and better than history's best", c.Seen.Shared < c.Size && c.Reward > c.HistoryReward)
	}
}

// recovery counts the planted effects that are in the first risk and the first response.
func (f *figures) recovery(r *whatif.Result, table *planted.Table) {
	has := func(parts []whatif.Part) func(string) bool {
		return func(column string) bool {
			return slices.ContainsFunc(parts, func(p whatif.Part) bool { return strings.HasPrefix(p.Words, column+" ") })
		}
	}
	both, name := has(slices.Concat(r.Risks[0].Parts, r.Responses[0].Parts)), "default finds: "
	if r.Surrogate.Name == whatif.SoarRL {
		name = "soar-rl finds: "
	}
	share := func(what string, effects []planted.Effect, found func(planted.Effect) bool) {
		n := 0.0
		for _, e := range effects {
			if found(e) {
				n++
			}
		}
		f.add(name+what, n/float64(len(effects)))
	}
	inFindings := func(e planted.Effect) bool { return e.In(both) }
	share("single risks", table.Risks[:5], inFindings)
	share("paired risks", table.Risks[5:], inFindings)
	share("remedies", table.Remedies, inFindings)
	share("counters", table.Counters, inFindings)
	share("blunders, which it should not", table.Blunders, inFindings)
	share("pairs among the listed interactions", slices.Concat(table.Risks[5:], table.Counters), func(e planted.Effect) bool {
		return slices.ContainsFunc(r.Interactions, func(p whatif.Pair) bool { return e.In(has([]whatif.Part{{Words: p.First}, {Words: p.Second}})) })
	})
	f.add(name+"parts of the first risk (9 planted)", float64(len(r.Risks[0].Parts)))
	f.add(name+"parts of the first response (7 planted)", float64(len(r.Responses[0].Parts)))
}
