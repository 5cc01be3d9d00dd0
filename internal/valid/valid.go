// Package valid words the errors of settings that are out of bounds.
package valid

import (
	"fmt"
	"slices"
	"strings"
)

// Within returns an error unless the named setting is from low to high. NaN never is.
func Within[N int | float64](name string, value, low, high N) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be from %v to %v", name, value, low, high)
}

// OneOf returns an error unless the named setting is one of the words.
func OneOf[S ~string](name string, value S, words ...S) error {
	if slices.Contains(words, value) {
		return nil
	}
	listed := make([]string, len(words))
	for i, word := range words {
		if listed[i] = string(word); strings.ContainsAny(listed[i], ", ") {
			listed[i] = fmt.Sprintf("%q", word)
		}
	}
	return fmt.Errorf("%s is %.64q; it must be one of %s", name, value, strings.Join(listed, ", "))
}
