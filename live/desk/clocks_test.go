package desk

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/freight"
)

func TestACycleAgreesWithTheClocksFor18Hours(t *testing.T) {
	open := func(opens, closes, at float64) bool {
		return opens == closes || withinDay(at-opens) < withinDay(closes-opens)
	}
	factor := func(speeds []freight.Speed, at float64) float64 {
		next := slices.IndexFunc(speeds, func(s freight.Speed) bool { return s.From > withinDay(at) })
		return speeds[(max(next, 0)+len(speeds)-1)%len(speeds)].Factor
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		change := []clockChange{{120, 60}, {180, -60}, {0, 60}, {1560, 60}, {1620, -60}, {1440, -60}}[rng.IntN(6)]
		now, opens := rng.Float64()*1500, float64(rng.IntN(48)*30)
		closes := withinDay(opens + float64((3+rng.IntN(45))*30))
		var speeds []freight.Speed
		for from := rng.IntN(8) * 30; from < minutesPerDay; from += (1 + rng.IntN(8)) * 30 {
			speeds = append(speeds, freight.Speed{From: float64(from), Factor: rng.Float64()})
		}
		c := change.cycleAt(now)
		from, until := c.hours(opens, closes)
		fitted := c.speeds(speeds)
		for at := now - 4*60; at < now+18*60; at += 20 {
			if at >= change.At && at < change.At-change.Ahead {
				continue // What the clocks show again does not happen again.
			}
			if shown := change.shown(at); open(from, until, at) != open(opens, closes, shown) || factor(fitted, at) != factor(speeds, shown) {
				t.Fatalf("%+v is wrong at %v: %v to %v became %v to %v, and %v became %v", c, at, opens, closes, from, until, speeds, fitted)
			}
		}
	}
}
