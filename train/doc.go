// Package train teaches a Q-network centrally, on the direct engine, for every
// truck to use on its own.
//
// [Trainer.Run] is the loop that all recipes share: learn from a few new days, now and
// then evaluate on fixed days that are never learned from, and keep the best
// weights. A recipe is the learner inside that loop.
package train
