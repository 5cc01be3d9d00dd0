// Package experiments compares policies on equal days, training them first
// where need be.
//
// A [Study] is a grid of days, policies, training settings, markets and seeds,
// read from TOML by [Load]. [NewGrid] breaks it into jobs. A [Job] is plain data, and
// its [Outcome] depends on nothing else, so each is stored under a hash of all
// that decides it and never run twice. [Results] hold the statistics, and write
// themselves as CSV, plots and a page.
package experiments
