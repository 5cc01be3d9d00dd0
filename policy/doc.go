// Package policy is what a truck sees, and how it values orders.
//
// A [Policy] names the [Scope] that it wants to be shown and values each order of
// the resulting [View]. Values share one unit, minutes of fleet cost saved, so
// that trucks with different policies can bid against each other. Rules that
// only rank orders, such as the four heuristics, get their values from [Ranked].
// A [Q] is a trained network; [Named] finds any of them by name or file.
package policy
