package review

import (
	"fmt"

	"github.com/dray-fleet/dray/dayfile/table"
)

// lookalikes holds ids as they come back from a spreadsheet, which drops leading zeros, or from a keyboard.
type lookalikes map[string]string

func lookalikesOf(ids map[string]int32) lookalikes {
	l := make(lookalikes, len(ids))
	for id := range ids {
		key := table.Loosely(id)
		l[key] = max(l[key], id)
	}
	return l
}

// hint returns a remark in brackets on an unknown id, or nothing.
func (l lookalikes) hint(id string) string {
	if known := l[table.Loosely(id)]; known != "" {
		return fmt.Sprintf(" (it has %q)", known)
	}
	return ""
}
