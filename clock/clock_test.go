package clock_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/clock"
)

func ExampleQueue() {
	var q clock.Queue[string]
	q.Push(420, "T2 finishes")
	q.Push(360, "T1 starts")
	q.Push(420, "O7 is released")
	for !math.IsInf(q.Next(), 1) {
		at := q.Next()
		fmt.Println(at, q.Pop())
	}
	// Output:
	// 360 T1 starts
	// 420 T2 finishes
	// 420 O7 is released
}

func TestEventsComeOutByTimeAndThenByArrival(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var q clock.Queue[int]
		times := rapid.SliceOf(rapid.IntRange(-5, 10)).Draw(t, "times")
		var waiting []int
		for i, at := range times {
			if at >= 0 {
				q.Push(float64(at), i)
				waiting = append(waiting, i)
				continue
			}
			if len(waiting) == 0 {
				continue
			}
			slices.SortStableFunc(waiting, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
			twin := q.Clone()
			if at, got, again := q.Next(), q.Pop(), twin.Pop(); got != waiting[0] || again != got || at != float64(times[got]) {
				t.Fatalf("popped %d at %v, and its clone %d; want %d", got, at, again, waiting[0])
			}
			waiting = waiting[1:]
		}
	})
}

func TestWallRunsAtItsSpeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, wall := time.Now(), clock.NewWall(360, 60)
		if err := wall.Wait(t.Context(), 390); err != nil {
			t.Fatal(err)
		}
		if took := time.Since(began); took != 30*time.Second || wall.Now() != 390 {
			t.Errorf("30 minutes took %v, and the clock reads %v", took, wall.Now())
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := wall.Wait(ctx, math.MaxFloat64); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("waiting for ever gave %v", err)
		}
	})
}
