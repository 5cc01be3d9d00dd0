// Package review answers a planner's two questions about a day.
//
// [Explain] says why an order went to its truck, or to none, by replaying the day
// and noting every call for bids while the order was on the board. [Score] works
// out a plan that was made elsewhere under the day's rules, and lists those that
// it breaks.
//
// Both return plain data; package report puts it into words.
package review
