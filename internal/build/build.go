// Package build says which dray this is.
package build

import "runtime/debug"

// Module is dray's module path.
const Module = "github.com/dray-fleet/dray"

// Version returns the module's version, as the go command recorded it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == Module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
