package policy

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/internal/nn"
)

const (
	fileFormat  = "dray-policy"
	fileVersion = 1
	// MaxFileBytes is the largest weights file that Load reads.
	MaxFileBytes = 1 << 30
)

// MarshalBinary returns the network as a safetensors file.
func (q *Q) MarshalBinary() ([]byte, error) { return q.MarshalWith(nil) }

// MarshalWith is MarshalBinary with more metadata and vectors in the file, for checkpoints.
func (q *Q) MarshalWith(more map[string]string, vectors ...nn.Vector) ([]byte, error) {
	design, err := json.Marshal(q.Design)
	if err != nil {
		return nil, err
	}
	metadata := map[string]string{
		"format":   fileFormat,
		"version":  strconv.Itoa(fileVersion),
		"design":   string(design),
		"features": q.Design.featureList(),
		"minutes":  strconv.FormatFloat(q.Minutes, 'g', -1, 64),
		"seed":     strconv.FormatUint(q.Seed, 10),
		"settings": q.Settings,
	}
	maps.Copy(metadata, more)
	return nn.Encode(q.layout, q.Weights, metadata, vectors...)
}

// Load reads a weights file.
func Load(path string) (*Q, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	q, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return q, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	tooLarge := fmt.Errorf("%s: a weights file may have at most %d bytes", path, MaxFileBytes)
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileBytes {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if len(data) > MaxFileBytes {
		return nil, tooLarge
	}
	return data, err
}

// Decode reads the contents of a weights file.
func Decode(data []byte) (*Q, error) {
	file, err := nn.Decode(data)
	if err != nil {
		return nil, err
	}
	meta := file.Metadata
	if meta["format"] != fileFormat {
		return nil, errors.New("it is a safetensors file, but its metadata does not say that it holds a dray policy")
	}
	if meta["version"] != strconv.Itoa(fileVersion) {
		return nil, fmt.Errorf("its format version is %.20q, and this dray reads version %d", meta["version"], fileVersion)
	}
	var design Design
	if err := json.Unmarshal([]byte(meta["design"]), &design, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("its design cannot be read: %w", err)
	}
	// The weights are made only from what the file really holds, never on the design's word.
	q := &Q{Design: design}
	if q.net, q.layout, err = design.build(); err != nil {
		return nil, fmt.Errorf("its design cannot be built: %w", err)
	}
	if meta["features"] != design.featureList() {
		return nil, fmt.Errorf("its list of features is not that of %q", design.Features)
	}
	if q.Minutes, err = strconv.ParseFloat(meta["minutes"], 64); err != nil || !(q.Minutes > 0) || math.IsInf(q.Minutes, 0) {
		return nil, fmt.Errorf("its minutes are %.20q; they must be a positive number", meta["minutes"])
	}
	if q.Seed, err = strconv.ParseUint(meta["seed"], 10, 64); err != nil {
		return nil, fmt.Errorf("its seed is %.20q; it must be a whole number", meta["seed"])
	}
	q.Settings = meta["settings"]
	if q.Weights, err = file.Weights(q.layout); err != nil {
		return nil, err
	}
	return q, nil
}
