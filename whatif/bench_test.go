package whatif

import (
	"bytes"
	"testing"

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

// BenchmarkLearn times 100,000 rows of the paper's 489 columns, from the bytes of
// the file to the scores of all three surrogates.
func BenchmarkLearn(b *testing.B) {
	file, o := planted.New(planted.PaperSize(100_000), 1).CSV(), DefaultOptions()
	for b.Loop() {
		if _, _, err := readPlanted(file).learn(b.Context(), &o); err != nil {
			b.Fatal(err)
		}
	}
}
