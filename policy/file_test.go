package policy

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var testUnits = Units{Minutes: 100, Km: 10, Degrees: 0.5}

var smallDesigns = []Design{
	{Features: MarketFeatures, Shape: Shape{Model: "scorer", Width: 2}},
	{Features: ThesisFeatures, Shape: Shape{Model: "onepass", Width: 2, OrderSlots: 3, TruckSlots: 2, Shuffle: true}, Units: testUnits},
	{Features: BothFeatures, Shape: Shape{Model: "iterative", Width: 2, OrderSlots: 2, TruckSlots: 1, PerType: true}, Near: 1, Units: testUnits},
	{Features: ThesisFeatures, Shape: Shape{Model: "attention", Width: 8, Encoders: 1, FeedForward: 2}, Units: testUnits},
}

func randomQ(tb testing.TB, design Design) *Q {
	tb.Helper()
	q, err := NewQ(design)
	if err != nil {
		tb.Fatal(err)
	}
	q.Weights, q.Minutes, q.Seed, q.Settings = q.Layout().Init(rand.New(rand.NewPCG(1, 2))), 12.5, 7, `{"gamma":1}`
	return q
}

func fileOf(tb testing.TB, q *Q, metadata map[string]string) []byte {
	tb.Helper()
	data, err := q.MarshalWith(metadata)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestAFileKeepsTheDesignTheScalingAndTheWeights(t *testing.T) {
	for _, design := range smallDesigns {
		q := randomQ(t, design)
		got, err := Decode(fileOf(t, q, nil))
		if err != nil {
			t.Fatal(err)
		}
		if got.Design != design || !slices.Equal(got.Weights, q.Weights) || !bytes.Equal(fileOf(t, got, nil), fileOf(t, q, nil)) {
			t.Errorf("%+v came back as %+v", q, got)
		}
	}
}

func TestBadFilesAreRefusedBeforeAnyLargeAllocation(t *testing.T) {
	q := randomQ(t, smallDesigns[1])
	good := fileOf(t, q, nil)
	with := func(key, value string) []byte { return fileOf(t, q, map[string]string{key: value}) }
	onePass := func(size string) []byte {
		return with("design", `{"features":"thesis","model":"onepass","units":{"minutes":1,"km":1,"degrees":1},"truck_slots":2,`+size+`}`)
	}
	for want, data := range map[string][]byte{
		"only 0 bytes":        nil,
		"truncated or":        good[:len(good)-1],
		"not a safetensors":   []byte("order,truck\n1,2\n"),
		"holds NaN":           binary.LittleEndian.AppendUint32(slices.Clone(good[:len(good)-4]), math.Float32bits(float32(math.NaN()))),
		"a dray policy":       with("format", "pt"),
		`version is "2"`:      with("version", "2"),
		"list of features":    with("features", "deadline"),
		"its minutes":         with("minutes", "-1"),
		"its seed":            with("seed", "x"),
		"cannot be read":      with("design", `{"colour":"red"}`),
		"units are 0 minutes": with("design", `{"features":"thesis","model":"scorer","width":1}`),
		"width is 1000000000": onePass(`"width":1000000000,"order_slots":3`),
		"near is 3":           onePass(`"width":2,"order_slots":3,"near":3`),
		"the limit is":        onePass(`"width":2048,"order_slots":4096`),
		"has shape":           onePass(`"width":2048,"order_slots":700`),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Decode(data)
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 4<<20 {
			t.Errorf("%s: it took %d bytes to find out", want, taken)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, design := range smallDesigns {
		f.Add(fileOf(f, randomQ(f, design), nil))
	}
	view := testView(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		q, err := Decode(data)
		if err != nil {
			return
		}
		if err := q.Value(view, make([]float64, len(view.Jobs))); err != nil {
			t.Error(err)
		}
	})
}
