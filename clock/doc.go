// Package clock keeps time, in minutes from the day's midnight: simulated, as a
// [Queue] of events, or real, as a [Wall].
package clock
