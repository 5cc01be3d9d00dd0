package live

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/journal"
)

// MaxWaiting is the most calls that wait for a service at once.
const MaxWaiting = 4096

// The errors after which a caller should try again later.
var (
	ErrBusy    = fmt.Errorf("%d requests are waiting already", MaxWaiting)
	ErrStorage = errors.New("the journal cannot be written, so nothing was changed")
	ErrStopped = errors.New("the service is stopping")
)

// A Service is safe for concurrent use.
type Service struct {
	options Options
	journal *journal.Journal
	metrics *metrics

	surveyor surveyor
	pruning  sync.WaitGroup

	tasks chan *task
	// stop asks the loop to end, and done tells that it has, with err.
	stop, done chan struct{}
	stopOnce   sync.Once
	err        error
	latest     atomic.Pointer[snapshot]
}

// A task is a caller's function, which the loop runs.
type task struct {
	run    func(*loop) error
	writes bool
	// later tasks are answered by whatever they have set going.
	later  bool
	answer chan error
}

// A snapshot is what callers may know without the loop. It is replaced after each commit.
type snapshot struct {
	Frame
	lastEvent int64
	// trouble is why the last commit failed, if it did.
	trouble error
	// replaced is closed when there is a newer snapshot.
	replaced chan struct{}
}

// Open starts a service on a new journal, or where the last one on that journal left off.
func Open(options Options) (*Service, error) {
	if err := options.complete(); err != nil {
		return nil, OptionError{err}
	}
	j, err := journal.Open(options.Data, options.MaxBytes)
	if err != nil {
		return nil, err
	}
	s := &Service{options: options, journal: j, tasks: make(chan *task, MaxWaiting), stop: make(chan struct{}), done: make(chan struct{})}
	s.metrics = newMetrics(s)
	l, err := newLoop(s)
	if err != nil {
		return nil, errors.Join(err, j.Close())
	}
	if options.KeepDays > 0 {
		s.pruning.Go(s.keepPruned)
	}
	go func() {
		defer close(s.done)
		s.err = l.run()
	}()
	return s, nil
}

// Done is closed when the service has stopped: by [Service.Close], or because its journal can no longer be read.
func (s *Service) Done() <-chan struct{} { return s.done }

// Close stops the service, and returns the error that stopped it first, if any.
func (s *Service) Close() error {
	s.stopOnce.Do(func() {
		close(s.stop)
		<-s.done
		s.pruning.Wait()
		s.err = errors.Join(s.err, s.journal.Close())
	})
	return s.err
}

// Logger returns the service's logger.
func (s *Service) Logger() *zap.Logger { return s.options.Logger }

// Journal returns the journal, for reading.
func (s *Service) Journal() *journal.Journal { return s.journal }

// Ready returns why the service cannot take changes now, or nil.
func (s *Service) Ready() error {
	if s.stopping() {
		return ErrStopped
	}
	return s.latest.Load().trouble
}

func (s *Service) stopping() bool {
	select {
	case <-s.stop:
		return true
	default:
		return false
	}
}

// Change runs a function on the desk, and returns once its changes are on disk.
// The function must be quick, and must not keep the desk. If it returns a
// [*desk.Unsurveyed], it is run again once those road times are there.
func (s *Service) Change(change func(*desk.Desk) error) error {
	err := s.change(change)
	if errors.As(err, new(*desk.Unsurveyed)) {
		return s.changeOnNewRoads(change)
	}
	return err
}

func (s *Service) change(change func(*desk.Desk) error) error {
	return s.submit(&task{run: func(l *loop) error { return change(l.desk) }, writes: true})
}

// Read is [Service.Change] for a function that changes nothing. It sees only what is on disk.
func (s *Service) Read(read func(*desk.Desk) error) error {
	return s.submit(&task{run: func(l *loop) error { return read(l.desk) }})
}

func (s *Service) submit(t *task) error {
	t.answer = make(chan error, 1)
	select {
	case s.tasks <- t:
	default:
		return ErrBusy
	}
	select {
	case err := <-t.answer:
		return err
	case <-s.done:
		return ErrStopped
	}
}

// Follow gives use the events after a number, in order and in batches, as they reach
// the disk. After each idle spell without any it gives an empty batch. It returns
// use's error, or that of whatever ended it.
func (s *Service) Follow(ctx context.Context, after int64, idle time.Duration, use func([]journal.Event) error) error {
	const batch = 500
	for {
		var events []journal.Event
		var err error
		if latest := s.latest.Load(); after < latest.lastEvent {
			if events, err = s.journal.Events(after, batch); len(events) == 0 {
				return errors.Join(fmt.Errorf("the events after %d cannot be read", after), err)
			}
			after = events[len(events)-1].Number
		} else {
			select {
			case <-latest.replaced:
				continue
			case <-time.After(idle):
			case <-ctx.Done():
				return ctx.Err()
			case <-s.stop:
				return ErrStopped
			}
		}
		if err := errors.Join(ctx.Err(), use(events)); err != nil {
			return err
		}
	}
}

// LastEvent returns the number of the newest event on disk.
func (s *Service) LastEvent() int64 { return s.latest.Load().lastEvent }

// A Status is the date so far, and how the service runs.
type Status struct {
	desk.Summary
	Market       string `json:"market"`
	Clock        string `json:"clock" enum:"wall,fast,simulated"`
	Drivers      string `json:"drivers" enum:"real,simulated"`
	Advisory     bool   `json:"advisory"`
	ApproveMoves bool   `json:"approve_moves"`
	// Trouble is why changes are refused, if they are.
	Trouble string `json:"trouble,omitzero"`
}

// Status returns the service's status.
func (s *Service) Status() (*Status, error) {
	o := &s.options
	status := &Status{Market: o.Play.Market, Clock: "wall", Drivers: "real", Advisory: o.Desk.Advisory, ApproveMoves: o.Desk.ApproveMoves}
	if o.Stepped {
		status.Clock = "simulated"
	} else if o.Speed > 0 {
		status.Clock = "fast"
	}
	if o.Desk.SimulatedDrivers {
		status.Drivers = "simulated"
	}
	if err := s.Ready(); err != nil {
		status.Trouble = err.Error()
	}
	return status, s.Read(func(d *desk.Desk) error {
		status.Summary = *d.Summary()
		return nil
	})
}
