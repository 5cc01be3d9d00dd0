package live

import (
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/desk"
)

// A pace is how the desk's clock moves.
type pace struct {
	// A fast clock read origin when the wall's read began.
	origin, began time.Time
	// journey is the call that is moving a stepped clock to target, if there is one.
	journey *task
	target  float64
}

func (l *loop) startClock() {
	start := math.Inf(1)
	for _, t := range l.desk.Trucks() {
		start = min(start, t.Start)
	}
	if l.desk.LastEvent() > 0 {
		start = l.desk.Now()
	}
	l.began, l.origin = time.Now(), l.desk.Midnight().Add(time.Duration(start*float64(time.Minute)))
}

// instant returns the time on a clock that runs.
func (l *loop) instant() time.Time {
	if l.options.Speed == 0 {
		return time.Now()
	}
	return l.origin.Add(time.Duration(l.options.Speed * float64(time.Since(l.began))))
}

func (l *loop) minute() float64 { return l.instant().Sub(l.desk.Midnight()).Minutes() }

// followClock brings the desk up to a clock that runs, into a new date if need be.
func (l *loop) followClock() error {
	if l.options.Stepped {
		return nil
	}
	if now := l.instant(); !now.Before(desk.NextMidnight(l.desk.Midnight())) {
		l.origin, l.began = now, time.Now() // Or a fast clock's elapsed time would overflow in the end.
		midnight := desk.MidnightOf(now.In(l.desk.Midnight().Location()))
		l.desk.SetClock(midnight.Sub(l.desk.Midnight()).Minutes())
		if err := l.beginDay(midnight); err != nil {
			return err
		}
	}
	l.desk.SetClock(l.minute())
	l.desk.Ring()
	return nil
}

func (l *loop) beginDay(midnight time.Time) error {
	l.options.Logger.Info("a new date begins, and minutes count from its midnight", zap.String("date", midnight.Format(time.DateOnly)))
	return l.desk.BeginDay(midnight)
}

// driveClock moves the clock as far as it should go now, and reports whether a journey has reached its target.
func (l *loop) driveClock() (arrived bool, err error) {
	if !l.options.Stepped {
		// While the board has steps to take at one instant, time stands still for it unless something falls due.
		if l.wake > l.desk.Now() || l.desk.Alarm() <= l.minute() || l.hurried() {
			err = l.followClock()
		}
		return false, err
	}
	for l.journey != nil && l.turn == nil && !time.Now().Before(l.closed) {
		if l.desk.Ring(); l.stepMarket() {
			break
		}
		next := min(l.wake, l.desk.Alarm())
		if next >= l.target {
			if !math.IsInf(l.target, 1) {
				l.desk.SetClock(l.target)
			}
			return true, nil
		}
		l.desk.SetClock(next)
	}
	return false, nil
}

// untilDue returns how long it is until the desk or the board has something to do, on a clock that runs.
func (l *loop) untilDue() time.Duration {
	next := l.desk.Alarm()
	if l.turn == nil && !l.desk.Stale() {
		next = min(next, l.wake)
	}
	if l.options.Stepped {
		return time.Hour
	}
	minutes := min(next-l.minute(), 60)
	if l.options.Speed > 0 {
		minutes /= l.options.Speed
	}
	return time.Duration(minutes * float64(time.Minute))
}

func (l *loop) endJourney(err error) {
	if l.journey != nil {
		l.journey.answer <- err
		l.journey = nil
	}
}

func (l *loop) checkStepped() error {
	switch {
	case !l.options.Stepped:
		return desk.Refuse(desk.Conflict, "this service's clock runs by itself; only one started with --clock simulated can be moved")
	case l.journey != nil:
		return desk.Refuse(desk.Conflict, "the clock is being moved already")
	}
	return nil
}

// Advance plays the present instant of a stepped clock, and then all that falls due
// before a minute. What falls due at that minute waits for the next call, so that
// orders posted meanwhile are news of the same instant. With +Inf, simulated
// drivers work until nothing is left.
func (s *Service) Advance(minute float64) error {
	t := &task{writes: true, later: true}
	t.run = func(l *loop) error {
		switch err, endless := l.checkStepped(), math.IsInf(minute, 1); {
		case err != nil:
			return err
		case endless && !l.options.Desk.SimulatedDrivers:
			return desk.RefuseInvalid(freight.Faults{{Field: "to", Problem: "is missing, and only simulated drivers' work ends by itself"}})
		case !endless && !(minute >= l.desk.Now() && minute <= freight.MaxMinutes):
			return desk.Refuse(desk.Conflict, "to is minute %v, and it is now minute %v; the clock moves only forward, by at most a year", minute, l.desk.Now())
		}
		l.journey, l.target = t, minute
		return nil
	}
	return s.submit(t)
}

// NextDay begins the next date on a stepped clock. One that runs does so at midnight.
func (s *Service) NextDay() error {
	return s.submit(&task{writes: true, run: func(l *loop) error {
		if err := l.checkStepped(); err != nil {
			return err
		}
		return l.beginDay(desk.NextMidnight(l.desk.Midnight()))
	}})
}
