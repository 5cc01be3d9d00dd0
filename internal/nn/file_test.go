package nn

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"strings"
	"testing"
)

func mustEncode(tb testing.TB, layout *Layout, weights []float32, metadata map[string]string, extra ...Vector) []byte {
	tb.Helper()
	data, err := Encode(layout, weights, metadata, extra...)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func mustDecode(t *testing.T, data []byte) *File {
	t.Helper()
	file, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestFilesAreRepeatableAndRoundTrip(t *testing.T) {
	var layout Layout
	layout.MLP("mlp", 19, 10, 1)
	layout.Encoder("encoder", 8, 2, 12)
	weights, metadata := layout.Init(newRand()), map[string]string{"a": "1", "b": "2", "c": "3"}
	extra := []Vector{{"scales", []float32{1, 2, 3}}, {"empty", nil}}
	data := mustEncode(t, &layout, weights, metadata, extra...)
	for range 5 {
		if !bytes.Equal(data, mustEncode(t, &layout, weights, metadata, extra...)) {
			t.Fatal("equal input gave different bytes")
		}
	}
	file := mustDecode(t, data)
	if !maps.Equal(file.Metadata, metadata) {
		t.Errorf("metadata %v", file.Metadata)
	}
	got, err := file.Weights(&layout)
	if err != nil {
		t.Fatal(err)
	}
	wantClose(t, "weights", got, weights, 0)
	for _, v := range extra {
		if got, err = file.Vector(v.Name); err != nil {
			t.Fatal(err)
		}
		wantClose(t, v.Name, got, v.Data, 0)
	}
	if _, err := file.Vector("absent"); err == nil {
		t.Error("found an absent vector")
	}
	if err := file.Restore(Vector{"scales", make([]float32, 4)}); err == nil {
		t.Error("restored a vector of another length")
	}
}

// rawFile builds a file from its header and numbers.
func rawFile(header string, values ...float32) []byte {
	data := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
	}
	return data
}

// smallHeader describes the tensors of smallLayout.
const smallHeader = `{"l.bias":{"dtype":"F32","shape":[2],"data_offsets":[0,8]},` +
	`"l.weight":{"dtype":"F32","shape":[2,3],"data_offsets":[8,32]}}`

func smallLayout() (*Layout, Dense) {
	var layout Layout
	return &layout, layout.Dense("l", 3, 2)
}

func load(data []byte) ([]float32, error) {
	file, err := Decode(data)
	if err != nil {
		return nil, err
	}
	layout, _ := smallLayout()
	return file.Weights(layout)
}

func TestAMatrixInAFileHasARowForEachOutput(t *testing.T) {
	weights, err := load(rawFile(smallHeader, 10, 20, 1, 2, 3, 4, 5, 6))
	if err != nil {
		t.Fatal(err)
	}
	_, dense := smallLayout()
	out := dense.Forward(new(Workspace), weights, NewMatrix(1, 3, []float32{0, 1, 0})).Out
	wantClose(t, "output", out.Data, []float32{12, 25}, 0)
}

// badFiles maps part of the error that each should give to the file.
func badFiles() map[string][]byte {
	zeros := make([]float32, 8)
	edited := func(from, to string) []byte { return rawFile(strings.Replace(smallHeader, from, to, 1), zeros...) }
	good := rawFile(smallHeader, zeros...)
	return map[string][]byte{
		"only 0 bytes":           nil,
		"cannot hold its header": good[:40],
		"truncated or damaged":   good[:len(good)-1],
		"not a safetensors file": []byte("id,origin,destination"),
		"over the limit":         append(bytes.Repeat([]byte{0xff}, 8), '{'),
		"overflow":               edited("[2,3]", "[4294967296,4294967296,2]"),
		`"l.bias" is missing`:    edited("l.bias", "m.bias"),
		"type I32":               edited("F32", "I32"),
		"shape [3 2], want":      edited("[2,3]", "[3,2]"),
		`"x" is not part`:        edited("{", `{"x":{"dtype":"F32","shape":[0],"data_offsets":[0,0]},`),
		`"l.bias" holds NaN`:     rawFile(smallHeader, 0, float32(math.NaN()), 0, 0, 0, 0, 0, 0),
		`"l.weight" holds +Inf`:  rawFile(smallHeader, 0, 0, 0, 0, 0, 0, 0, float32(math.Inf(1))),
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	for want, data := range badFiles() {
		if _, err := load(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestEncodeRefusesWhatCouldNotBeRead(t *testing.T) {
	layout, _ := smallLayout()
	weights := make([]float32, layout.Size())
	if _, err := Encode(layout, weights[1:], nil); err == nil {
		t.Error("encoded too few weights")
	}
	if _, err := Encode(layout, weights, nil, Vector{Name: "v"}, Vector{Name: "v"}); err == nil {
		t.Error("encoded two vectors of one name")
	}
	weights[3] = float32(math.NaN())
	if _, err := Encode(layout, weights, nil); err == nil {
		t.Error("encoded NaN")
	}
}

func FuzzDecode(f *testing.F) {
	layout, _ := smallLayout()
	f.Add(mustEncode(f, layout, layout.Init(newRand()), map[string]string{"a": "b"}, Vector{"v", []float32{1}}))
	for _, data := range badFiles() {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if weights, err := load(data); err == nil {
			mustEncode(t, layout, weights, nil)
		}
	})
}
