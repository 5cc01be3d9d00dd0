package live

import (
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/actors"
	"github.com/dray-fleet/dray/live/desk"
)

// patience is how long talks may keep a truck from setting off, on a clock that runs.
const patience = 2 * time.Second

// A floor is where the market runs.
type floor struct {
	crew  *actors.Crew
	clerk *desk.Clerk
	// turn is nil unless the board is at work on a step.
	turn <-chan actors.Turn
	// wake is when the board has another step to take, and eager since when that has been at once.
	wake  float64
	eager time.Time
	// closed is until when the market rests, after a policy has failed.
	closed time.Time
	// reseat is true if a worker has come or gone since the board's last step began.
	reseat bool
}

// keepMarketGoing steps the market on a clock that runs. On a stepped one only a journey does, since
// the instant at which it ends must wait for the orders that are posted then.
func (l *loop) keepMarketGoing() {
	if !l.options.Stepped {
		l.stepMarket()
	}
}

// stepMarket has the board take a step, if it is free and has news or a reason of its own. It reports whether it is at work.
func (l *loop) stepMarket() bool {
	if l.turn != nil || time.Now().Before(l.closed) {
		return l.turn != nil
	}
	if l.desk.Stale() {
		if err := l.musterCrew(); err != nil {
			l.fail(err)
			return false
		}
	}
	news, some := l.desk.News()
	if !some && !l.reseat && l.wake > news.Now {
		l.eager = time.Time{}
		return false
	}
	if l.eager.IsZero() {
		l.eager = time.Now()
	}
	news.Hurry = l.hurried()
	l.turn, l.reseat = l.crew.Tell(news), false
	l.metrics.steps.Inc()
	return true
}

// hearOfWorker tells the planner that a worker has come or gone, and has the board take a step for it.
func (l *loop) hearOfWorker(notice actors.Notice) {
	l.desk.Notify(notice.Text, desk.Notice{Source: "workers", Trouble: notice.Trouble})
	l.reseat = true
}

func (l *loop) hurried() bool {
	return !l.options.Stepped && !l.eager.IsZero() && time.Since(l.eager) > patience
}

func (l *loop) musterCrew() (err error) {
	l.dismissCrew()
	options := l.options.Play
	l.clerk = &desk.Clerk{}
	options.Policies, options.Observer = l.mix(), l.clerk.Observe
	l.wake = math.Inf(1)
	l.crew, err = l.options.Workers.Start(l.desk.Muster(), options, l.options.Logger.WithOptions(zap.IncreaseLevel(max(zap.WarnLevel, l.options.Logger.Level()))))
	return err
}

func (l *loop) dismissCrew() {
	if l.crew != nil {
		l.crew.Stop()
		l.crew = nil
	}
}

func (l *loop) settle(turn actors.Turn) {
	l.turn = nil
	switch {
	case l.desk.Stale():
	case turn.Err != nil:
		l.fail(turn.Err)
	default:
		l.wake = turn.Wake
		l.desk.SetAway(turn.Away)
		l.desk.Settle(l.clerk, turn.Dispatches, turn.Wake <= l.desk.Now())
	}
}

// fail keeps the fleet at work when a policy has failed, on the shipped one.
func (l *loop) fail(err error) {
	l.options.Logger.Error("a policy failed; every truck follows the shipped one until the next swap or restart", zap.Error(err))
	if l.policies.failed {
		l.closed = time.Now().Add(respite)
	} else {
		l.desk.Notify("a policy failed, so every truck follows the shipped one: "+firstLine(err.Error()), desk.Notice{Source: "market", Trouble: true})
	}
	l.policies.failed = true
	l.desk.Dismiss()
}
