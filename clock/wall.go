package clock

import (
	"context"
	"time"
)

// A Wall is a clock that runs by itself.
type Wall struct {
	began  time.Time
	minute float64
	speed  float64
}

// NewWall returns a clock that reads minute now and runs speed times as fast as
// real time. The speed must be positive.
func NewWall(minute, speed float64) *Wall { return &Wall{time.Now(), minute, speed} }

// Now returns the time in minutes.
func (w *Wall) Now() float64 { return w.minute + w.speed*time.Since(w.began).Minutes() }

// Wait returns once the clock reads minute, or with the context's error.
func (w *Wall) Wait(ctx context.Context, minute float64) error {
	const longest = float64(1 << 62) // nanoseconds; more would overflow a Duration
	select {
	case <-time.After(time.Duration(min((minute-w.Now())/w.speed*float64(time.Minute), longest))):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
