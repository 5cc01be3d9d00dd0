package dayfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/pelletier/go-toml/v2"

	"github.com/dray-fleet/dray/dayfile/internal/input"
)

// ReadTOML reads a settings file. An error gives the line and column.
func ReadTOML(r io.Reader) (map[string]any, error) {
	var document map[string]any
	err := toml.NewDecoder(input.Text(input.Limit(r))).Decode(&document)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		err = fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	return document, err
}

// UnknownKey returns the error for a misspelt key in a settings file, which
// names the nearest of the known keys.
func UnknownKey(key string, known []string) error {
	nearest, _ := input.Nearest(key, known)
	return fmt.Errorf("%.64q is not a known key; the nearest is %q", key, nearest)
}
