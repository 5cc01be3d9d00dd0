// Package live runs the board and the trucks of package actors for real work, day
// after day, and loses nothing.
//
// A [Service] is one goroutine that owns a [desk.Desk]. It runs its callers'
// changes in batches, commits each batch to the journal, and only then answers.
// The market runs beside it, a step at a time, so a caller never waits for a
// truck. What the market decides is likewise committed before anyone can see it.
//
// Package api puts a service on HTTP, and package feed connects it to NATS and to a folder.
package live
