package policy_test

import (
	"encoding/binary"
	"encoding/json"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// observeScenario4 returns the encoder for a hello, and the first view of a day under it.
func observeScenario4(tb testing.TB, hello policy.Hello) (*policy.Encoder, *policy.View) {
	tb.Helper()
	hello.Version, hello.Scope = policy.ProtocolVersion, &policy.HelloScope{Urgent: 24, Near: 8, Others: 4, Rivals: 8}
	encoder, err := hello.Encoder()
	if err != nil {
		tb.Fatal(err)
	}
	setup, err := sim.Draw(sim.Scenario{Number: 4}, 1)
	if err != nil {
		tb.Fatal(err)
	}
	day, err := sim.NewDirect(setup, sim.With(policy.Ranked(encoder.Scope(), nil)))
	if err != nil {
		tb.Fatal(err)
	}
	view, err := day.Next(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return encoder, view
}

type observation[Table any] struct {
	Mask           []int
	Orders, Rivals Table
}

func decodeObservation[Table any](t *testing.T, hello policy.Hello) (o observation[Table], view *policy.View) {
	t.Helper()
	encoder, view := observeScenario4(t, hello)
	if err := json.Unmarshal(encoder.Append(nil, view), &o); err != nil {
		t.Fatal(err)
	}
	return o, view
}

func TestAnObservationPricesTheShortlistAndMasksTheRest(t *testing.T) {
	got, view := decodeObservation[[][]float64](t, policy.Hello{Columns: map[string][]string{"orders": {"start", "order"}}})
	if len(got.Orders) != 36 || len(got.Mask) != 36 || len(got.Rivals) != 8 {
		t.Fatalf("%d orders, %d in the mask, %d rivals", len(got.Orders), len(got.Mask), len(got.Rivals))
	}
	for i, job := range slices.Concat(view.Jobs, view.Others) {
		mask, start := 0, 0.0
		if i < len(view.Jobs) {
			mask, start = 1, view.Trip(i).Start
		}
		if got.Mask[i] != mask || !slices.Equal(got.Orders[i], []float64{start, float64(job.Order)}) {
			t.Errorf("row %d is %v, with mask %d", i, got.Orders[i], got.Mask[i])
		}
	}
}

func TestPackedAndPlainTablesHoldTheSameNumbers(t *testing.T) {
	plain, _ := decodeObservation[[][]float64](t, policy.Hello{})
	packed, _ := decodeObservation[[]byte](t, policy.Hello{Packed: true})
	want, err := binary.Append(nil, binary.LittleEndian, slices.Concat(slices.Concat(plain.Orders, plain.Rivals)...))
	if err != nil || !slices.Equal(slices.Concat(packed.Orders, packed.Rivals), want) {
		t.Errorf("they differ (error %v)", err)
	}
}

func BenchmarkObservation(b *testing.B) {
	for name, packed := range map[string]bool{"plain": false, "packed": true} {
		b.Run(name, func(b *testing.B) {
			encoder, view := observeScenario4(b, policy.Hello{Packed: packed})
			var line []byte
			for b.Loop() {
				line = encoder.Append(line[:0], view)
			}
			b.ReportMetric(float64(len(line)), "bytes")
		})
	}
}
