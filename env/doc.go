// Package env offers days to a learner as a reinforcement-learning environment.
//
// An [Episode] is one day in which the learner chooses for whichever truck is
// called or, under the auction market, bids for all that are. [Serve] offers
// episodes to a program in any language, as JSON lines. Their observations are
// those that a [policy.Exec] sends, so what was trained here can bid there. The
// protocol is set out in docs/python.md.
package env
