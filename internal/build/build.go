// Package build says which dray this is.
package build

import "runtime/debug"

// Version returns the module's version, as the go command recorded it.
func Version() string {
	const module = "github.com/dray-fleet/dray"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
