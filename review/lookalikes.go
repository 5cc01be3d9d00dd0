package review

import (
	"fmt"
	"strings"
)

// lookalikes holds ids as they come back from a spreadsheet, which drops leading zeros, or from a keyboard.
type lookalikes map[string]string

func loosely(id string) string { return strings.TrimLeft(strings.ToLower(id), "0") }

func lookalikesOf(ids map[string]int32) lookalikes {
	l := make(lookalikes, len(ids))
	for id := range ids {
		key := loosely(id)
		l[key] = max(l[key], id)
	}
	return l
}

// hint returns a remark in brackets on an unknown id, or nothing.
func (l lookalikes) hint(id string) string {
	if known := l[loosely(id)]; known != "" {
		return fmt.Sprintf(" (it has %q)", known)
	}
	return ""
}
