package live

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/journal"
)

const (
	// batchTasks is the most tasks that share a commit.
	batchTasks = 1024
	// respite is how long the loop rests after a failed commit, and the market after a failed policy.
	respite = time.Second
)

// A loop is the part of a service that only its one goroutine touches.
type loop struct {
	*Service
	desk *desk.Desk
	floor
	pace
	policies policies

	// resting is until when no change is tried, after a failed commit.
	resting time.Time
	// nextCommit is when the market's decisions are next saved for their own sake.
	nextCommit time.Time
}

func newLoop(s *Service) (*loop, error) {
	l, o := &loop{Service: s}, &s.options
	if err := l.restore(); errors.As(err, new(*desk.Refusal)) {
		return nil, OptionError{err}
	} else if err != nil {
		return nil, err
	}
	simulated := o.Stepped || o.Speed > 0
	switch {
	case l.desk == nil && o.Fleet == nil:
		return nil, OptionError{errors.New("the data folder is new, so the service needs a fleet")}
	case l.desk == nil:
		date, err := dayfile.DateOf(o.Fleet)
		if err != nil {
			return nil, OptionError{err}
		}
		zone := cmp.Or(o.Desk.Zone, date.Zone, time.Local)
		midnight, err := desk.MidnightOn(cmp.Or(o.Fleet.Date, time.Now().In(zone).Format(time.DateOnly)), zone)
		if err == nil {
			l.desk, err = desk.New(o.Fleet, midnight, simulated, o.Desk, s.journal)
		}
		if err != nil {
			return nil, OptionError{err}
		}
	case l.desk.Simulated() != simulated:
		return nil, OptionError{errors.New("one data folder cannot serve both the wall clock and a simulated one; give another")}
	case o.Fleet != nil:
		if _, err := freight.NewIntake(o.Fleet); err != nil {
			return nil, OptionError{err}
		}
		if l.desk.Refile(o.Fleet) {
			o.Logger.Warn("the fleet has changed; it takes over on the next date, and trucks can be added or withdrawn until then")
		}
	}
	// The flags that started a service must start it again after a type's last truck has left.
	if err := o.Play.Policies.Check(l.desk.Fleet()); err != nil && o.Play.Policies.Check(l.desk.Filed()) != nil {
		return nil, OptionError{err}
	}
	if err := l.layRoads(); err != nil {
		return nil, err
	}
	for _, id := range l.desk.Damaged() {
		o.Logger.Error("an order's row in the journal is damaged; post the order again, or restore a backup", zap.String("order", id))
	}
	l.startClock()
	if err := l.followClock(); err != nil {
		return nil, err
	}
	_, err := l.commit()
	return l, err
}

// restore replaces the desk with the one on disk, if there is one.
func (l *loop) restore() error {
	records, err := l.journal.Shelf(journal.Current)
	if err == nil && len(records) > 0 {
		l.desk, err = desk.Restore(records, l.options.Desk, l.journal)
	}
	return err
}

func (l *loop) run() error {
	defer l.dismissCrew()
	timer := time.NewTimer(0)
	for {
		var err error
		select {
		case first := <-l.tasks:
			err = l.serve(first)
		case turn := <-l.turn:
			l.settle(turn)
		case notice := <-l.options.Workers.Notices():
			l.hearOfWorker(notice)
		case <-timer.C:
		case <-l.stop:
			_, err := l.commit()
			return err
		}
		if err = cmp.Or(err, l.proceed()); err != nil {
			return err
		}
		timer.Reset(l.idleFor())
	}
}

// serve runs the tasks that are waiting, with one commit for them all.
func (l *loop) serve(first *task) error {
	batch := []*task{first}
	for len(batch) < batchTasks && len(l.tasks) > 0 {
		batch = append(batch, <-l.tasks)
	}
	resting := time.Now().Before(l.resting)
	answers := make([]error, len(batch))
	var trouble error
	if resting {
		trouble = l.latest.Load().trouble
	} else {
		err := l.followClock()
		for i, t := range batch {
			if t.writes && err == nil {
				answers[i] = t.run(l)
			}
		}
		if err == nil && (l.desk.Changed() || l.latest.Load().trouble != nil) {
			l.keepMarketGoing() // It works while the disk does.
			trouble, err = l.commit()
		}
		if err != nil {
			return err
		}
	}
	for i, t := range batch {
		if t.writes && (!t.later || answers[i] != nil || resting) {
			t.answer <- cmp.Or(trouble, answers[i])
		}
	}
	for _, t := range batch {
		if !t.writes {
			t.answer <- t.run(l)
		}
	}
	return nil
}

// proceed does what the clock and the market have to do, and saves that in good time.
func (l *loop) proceed() error {
	if time.Now().Before(l.resting) {
		return nil
	}
	arrived, err := l.driveClock()
	if err != nil {
		return err
	}
	l.keepMarketGoing()
	unsaved := l.desk.Changed() || l.latest.Load().trouble != nil
	// Tasks that are waiting are about to have a commit, which will do for the market too.
	if arrived || unsaved && len(l.tasks) == 0 && (l.turn == nil || !time.Now().Before(l.nextCommit)) {
		_, err = l.commit()
	}
	if arrived {
		l.endJourney(nil)
	}
	return err
}

// idleFor returns how long the loop may sleep.
func (l *loop) idleFor() time.Duration {
	if rest := time.Until(l.resting); rest > 0 {
		return rest
	}
	// The wall clock may be set, or the machine suspended.
	idle := min(time.Second, l.untilDue())
	if l.desk.Changed() {
		idle = min(idle, time.Until(l.nextCommit))
	}
	return idle
}

// commit saves the desk's changes. If the disk will not have them, that is the
// trouble, and the desk goes back to what is on disk. The error is for when it cannot.
func (l *loop) commit() (trouble, err error) {
	began := time.Now()
	records, events := l.desk.Changes()
	if failure := l.journal.Commit(records, events); failure != nil {
		trouble = fmt.Errorf("%w: %w", ErrStorage, failure)
		l.options.Logger.Error("a commit failed; changes are refused until one succeeds", zap.Error(failure))
		l.metrics.failures.Inc()
		l.desk, l.resting = nil, time.Now().Add(respite)
		l.endJourney(trouble)
		if err := l.restore(); l.desk == nil {
			return trouble, errors.Join(trouble, err)
		}
		l.desk.SetRoads(l.surveyor.saved.Load())
		l.startClock()
	} else {
		l.surveyor.saved.Store(l.desk.Roads())
		l.metrics.committed(events, time.Since(began))
	}
	// Saving the market's decisions takes at most a third of the loop's time.
	l.nextCommit = time.Now().Add(2 * time.Since(began))
	next := &snapshot{Frame: l.frame(), lastEvent: l.desk.LastEvent(), trouble: trouble, replaced: make(chan struct{})}
	if last := l.latest.Swap(next); last != nil {
		close(last.replaced)
	}
	return trouble, nil
}
