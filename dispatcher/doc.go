// Package dispatcher is the order board: it posts orders, calls for bids, and
// keeps the ledger of who owns what. It has no opinion of its own on who should
// do what, does no I/O and reads no clock.
//
// A [Board] is a state machine. An engine gives it the world's news and the
// trucks' replies, and delivers what it puts in a [market.Outbox]. The engine
// moves the clock only when the board is [Board.Settled].
//
// Ownership changes in two ways: a bid wins an open order, or a [market.Trade] is
// checked against the versions of the schedules involved and committed whole.
// No truck is sent off before it has acknowledged its schedule, so an award that
// goes unanswered can always be taken back.
package dispatcher
