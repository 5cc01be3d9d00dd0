// Package whatif asks which realistic conditions would hurt most, and which
// decisions hold up against them.
//
// It learns a surrogate of the outcome from a history, tests it on rows that it
// has not seen, and coevolves conditions against decisions on it. The method is
// CoEv-Soar-RL, by Zhao, Hemberg, Derbinsky, Mata and O'Reilly (GECCO 2022).
//
// A [History] comes from a table, and its advice rests on associations. A [Fleet]
// makes its own history by simulating a day, and checks its advice in the
// simulator. Both give a [Result], which is the same for a seed on any number of cores.
package whatif
