package report_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/report"
	"github.com/dray-fleet/dray/review"
	"github.com/dray-fleet/dray/sim"
)

// BenchmarkResults times all that is made of a plan. The cheapest policy plays, so that planning hides nothing.
func BenchmarkResults(b *testing.B) {
	for _, orders := range []int{255, 2550, 25_500, 100_000} {
		b.Run(fmt.Sprint(orders), func(b *testing.B) { benchmarkResults(b, orders) })
	}
}

func benchmarkResults(b *testing.B, orders int) {
	day := sure(sim.Scenario{Number: 4, Scale: (orders + 254) / 255}.Generate(1002))
	day.Orders = day.Orders[:orders]
	setup, options := sure(freight.Compile(day)), sim.With(policy.EarliestDeadline())
	traced := options
	traced.Timelines = true
	shown := &report.Day{Day: day, Plan: sure(sim.Run(b.Context(), setup, traced))}
	bare := *shown.Plan
	bare.Timelines = nil
	var sheet bytes.Buffer
	if err := shown.WriteCSV(&sheet); err != nil {
		b.Fatal(err)
	}
	for name, write := range map[string]func(io.Writer) error{
		"json": func(w io.Writer) error { return dayfile.WritePlan(w, &bare) },
		"csv":  shown.WriteCSV,
		"xlsx": shown.WriteWorkbook,
		"page": shown.WritePage,
		"play": func(io.Writer) error {
			_, err := sim.Run(b.Context(), setup, options)
			return err
		},
		"events": func(w io.Writer) error {
			log, logged := sim.NewEventLog(w, day), options
			logged.Observer = log.Observe
			sure(sim.Run(b.Context(), setup, logged))
			return log.Flush()
		},
		"explain": func(w io.Writer) error {
			return report.WriteExplanation(w, sure(review.Explain(b.Context(), setup, options, day.Orders[orders/2].ID)), shown.Date, false)
		},
		"score": func(io.Writer) error {
			_, err := review.Score(setup, sure(dayfile.ReadPlanRows(bytes.NewReader(sheet.Bytes()), shown.Date)), shown.Date)
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := write(io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
