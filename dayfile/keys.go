package dayfile

import (
	"fmt"

	"github.com/dray-fleet/dray/dayfile/internal/input"
)

// UnknownKey returns the error for a misspelt key in a settings file, which
// names the nearest of the known keys.
func UnknownKey(key string, known []string) error {
	nearest, _ := input.Nearest(key, known)
	return fmt.Errorf("%.64q is not a known key; the nearest is %q", key, nearest)
}
