// Package exchange holds the moves by which schedules improve.
//
// In a round, each truck of a group puts up a lot: one order, a run of them, its
// whole tail, or nothing. Each then quotes what its own schedule would cost with
// each lot in it, and the lots go to the best matching of the quotes. So one round
// weighs every hand-over, swap and longer cycle of those lots at once. Noise on the
// quotes, which falls from round to round, lets the search leave a rut.
//
// [Talks] only keep drafts and match quotes; they price nothing themselves. The
// order board carries their tenders to the trucks, and the central optimiser
// answers them on the spot.
package exchange
