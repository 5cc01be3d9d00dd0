package schedule

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	fileFormat   = "dray-foresight"
	fileVersion  = 1
	maxFileBytes = 1 << 16
	// MaxWeight is the most that any of a foresight's weights may be.
	MaxWeight = 1e6
)

// The names that stand for no file.
const (
	Shipped = "shipped"
	None    = "none"
)

type file struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Settings records how it was trained.
	Settings jsontext.Value `json:"settings,omitzero"`
	Weights  Foresight      `json:"weights"`
}

//go:embed foresight.json
var shippedFile []byte

var shipped = sync.OnceValue(func() Foresight {
	f, err := Decode(shippedFile)
	if err != nil {
		panic(fmt.Errorf("the shipped foresight: %w", err))
	}
	return *f
})

// DefaultForesight returns the foresight inside the binary.
func DefaultForesight() *Foresight { return new(shipped()) }

// NamedForesight returns the [Shipped] foresight, [None], or the one in a file.
func NamedForesight(nameOrFile string) (*Foresight, error) {
	switch strings.ToLower(nameOrFile) {
	case Shipped, "":
		return DefaultForesight(), nil
	case None:
		return &Foresight{}, nil
	}
	in, err := os.Open(nameOrFile)
	if err != nil {
		return nil, fmt.Errorf("the foresight is neither %s, %s nor a file: %w", Shipped, None, err)
	}
	defer in.Close() //nolint:errcheck // it was only read
	data, err := io.ReadAll(io.LimitReader(in, maxFileBytes))
	if err != nil {
		return nil, err
	}
	f, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", nameOrFile, err)
	}
	return f, nil
}

// Decode reads the contents of a foresight's file.
func Decode(data []byte) (*Foresight, error) {
	var f file
	if err := json.Unmarshal(data, &f, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("it is not a foresight: %w", err)
	}
	if f.Format != fileFormat || f.Version != fileVersion {
		return nil, fmt.Errorf("it is %.32q version %d, and this dray reads %s version %d", f.Format, f.Version, fileFormat, fileVersion)
	}
	if slices.ContainsFunc(f.Weights.Weights(), func(w *float64) bool { return *w < 0 || *w > MaxWeight }) {
		return nil, fmt.Errorf("each of its weights must be from 0 to %v", MaxWeight)
	}
	return &f.Weights, nil
}

// Encode returns the foresight as a file, with the settings that trained it.
func (f *Foresight) Encode(settings any) ([]byte, error) {
	recorded, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(file{fileFormat, fileVersion, recorded, *f}, jsontext.WithIndent("  "))
	return append(data, '\n'), err
}
