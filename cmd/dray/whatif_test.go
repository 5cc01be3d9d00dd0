package main

import (
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/rogpeppe/go-internal/testscript"
)

// trips writes a history in which storms make trips late, and nothing explains coin: "trips FILE".
func trips(ts *testscript.TestScript, _ bool, args []string) {
	rng, text := rand.New(rand.NewPCG(1, 1)), []byte("trip,weather,kg,mode,late,coin\n")
	for i := range 600 {
		storm := rng.IntN(2)
		text = fmt.Appendf(text, "%d,%s,%d,%s,%t,%d\n", i/2, []string{"calm", "storm"}[storm], rng.IntN(900),
			[]string{"truck", "barge"}[rng.IntN(2)], rng.IntN(10) < 2+6*storm, rng.IntN(2))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), text, 0o666))
}
