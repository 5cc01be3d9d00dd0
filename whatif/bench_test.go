package whatif

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/whatif/internal/planted"
)

func plantedSpec() Spec {
	spec := DefaultSpec()
	spec.Conditions, spec.Decisions, spec.Outcome = []string{"c*"}, []string{"d*"}, "late"
	return spec
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readPlanted(file []byte) *History {
	return must(ReadHistory(bytes.NewReader(file), "planted", plantedSpec()))
}

// BenchmarkCoevolve times 200 generations of 100 against 100 on Soar-RL, at the paper's size.
func BenchmarkCoevolve(b *testing.B) {
	o := DefaultOptions()
	o.Surrogate = SoarRL
	r, e, err := readPlanted(planted.New(planted.PaperSize(10_000), 1).CSV()).learn(b.Context(), &o)
	if err != nil {
		b.Fatal(err)
	}
	s := newSearch(e, r.Surrogate.model, &o)
	for _, v := range variants {
		b.Run(v.experiment, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := s.play(b.Context(), v, 1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

var keep = flag.String("keep", "", "a folder in which BenchmarkHistory leaves its tables")

// shipmentTable returns a table such as planners keep: names, figures, and times that hardly repeat.
func shipmentTable(rows int) ([]byte, Spec) {
	rng, text := rand.New(rand.NewPCG(2000, 0)), []byte("shipment,customer,lane,weather,weight_kg,value,rush,mode,carrier,booked_slot,promised,delivered\n")
	for i := range rows {
		customer, lane, weather, kg := rng.IntN(1+rng.IntN(200)), rng.IntN(30), rng.IntN(3), 2000+rng.IntN(26_000)
		rush, mode, carrier, slot := rng.IntN(2), rng.IntN(3), rng.IntN(12), rng.IntN(2)
		hours := 2*rng.NormFloat64() - 4 + float64(customer%3+lane%4+weather*mode+rush-2*slot-carrier%3) + float64(kg)/20_000
		promised := time.Unix(1_700_000_000+rng.Int64N(60_000_000), 0).UTC()
		text = fmt.Appendf(text, "S%d,Customer %d,Lane %d,%s,%d,€%.2f,%t,%s,Carrier %d,%t,%s,%s\n",
			i, customer, lane, []string{"fair", "rain", "storm"}[weather], kg, 9000*rng.Float64(), rush == 1, []string{"truck", "rail", "barge"}[mode],
			carrier, slot == 1, promised.Format(time.DateTime), promised.Add(time.Duration(hours*float64(time.Hour))).Format(time.DateTime))
	}
	spec := DefaultSpec()
	spec.Conditions, spec.Decisions = []string{"customer", "lane", "weather", "weight_kg", "value", "rush"}, []string{"mode", "carrier", "booked_slot"}
	spec.Outcome, spec.Time = "delivered > promised", "promised"
	return text, spec
}

func plantedTable(rows int) ([]byte, Spec) {
	return planted.New(planted.PaperSize(rows), 2000).CSV(), plantedSpec()
}

// BenchmarkHistory times each stage from the bytes of a table to its page. One that gets no advice has no search.
func BenchmarkHistory(b *testing.B) {
	for name, table := range map[string]func(int) ([]byte, Spec){"shipments": shipmentTable, "planted": plantedTable} {
		for _, rows := range []int{1000, 10_000, 100_000} {
			b.Run(fmt.Sprint(name, "-", rows, "-rows"), func(b *testing.B) {
				file, spec := table(rows)
				if *keep != "" {
					must(0, os.WriteFile(filepath.Join(*keep, fmt.Sprint(name, "-", rows, ".csv")), file, 0o666))
				}
				o, seconds := DefaultOptions(), map[string]float64{}
				for b.Loop() {
					last := time.Now()
					lap := func(stage string) { seconds[stage], last = seconds[stage]+time.Since(last).Seconds(), time.Now() }
					h := must(ReadHistory(bytes.NewReader(file), name, spec))
					lap("read")
					r, e, err := h.learn(b.Context(), &o)
					must(0, err)
					lap("learn")
					if r.Refusal == "" {
						must(0, h.search(b.Context(), r, e, &o))
						lap("search")
					}
					must(0, r.WritePage(io.Discard))
					lap("report")
				}
				for stage, sum := range seconds {
					b.ReportMetric(sum/float64(b.N), stage+"-s")
				}
			})
		}
	}
}

// BenchmarkSimulation times one of a fleet's simulations, of conditions and decisions drawn at random.
func BenchmarkSimulation(b *testing.B) {
	defer nn.UseKernel(nn.Kernel()) //nolint:errcheck // it is in use
	for name, size := range map[string]sim.Scenario{"small": {Number: 2}, "usual": {Number: 4}, "tenfold": {Number: 4, Scale: 10}} {
		for _, kernel := range nn.Kernels() {
			b.Run(name+"/"+kernel, func(b *testing.B) {
				must(0, nn.UseKernel(kernel))
				f, rng := must(NewFleet(must(sim.Draw(size, 2000)), name, DefaultFleetSpec())), rand.New(rand.NewPCG(1, 1))
				s := &simulator{Fleet: f, options: &Options{Threads: 1}}
				for b.Loop() {
					must(s.play(b.Context(), []trial{{[2]set{f.draw(conditions, rng), f.draw(decisions, rng)}, rng.Uint64()}}))
				}
			})
		}
	}
}
