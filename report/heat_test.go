package report_test

import (
	"math"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/report"
)

func TestAHeatMapColoursItsCellsByTheKey(t *testing.T) {
	// The key itself has one orange step and one blue.
	heat := report.Heat{Title: "<b>", Cells: [][]float64{{-1, -5, 0}, {1, math.NaN(), 0}}, Low: -1, High: 1}
	var svg strings.Builder
	if err := (&report.Chart{Panels: []report.Panel{heat}}).WriteSVG(&svg); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{"fill:#D55E00": 3, "fill:#0072B2": 2, "fill:#F2F2F2": 2, "−1.00": 1, "<b>": 0, "NaN": 0} {
		if got := strings.Count(svg.String(), text); got != want {
			t.Errorf("%q is there %d times, want %d", text, got, want)
		}
	}
}
