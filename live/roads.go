package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/roads"
)

// ErrRoads is the error, which may pass, for a change that names a new place while road times cannot be had.
var ErrRoads = errors.New("the road times of a new place cannot be had")

// surveyWait is how long a change waits for others to fetch their road times.
const surveyWait = 10 * time.Second

// A surveyor fetches road times in its callers' goroutines, so that the loop never waits for them.
type surveyor struct {
	// busy holds a value while the roads are being extended.
	busy chan struct{}
	// saved are the roads that suit the desk on disk.
	saved atomic.Pointer[freight.Roads]
}

// changeOnNewRoads makes a change, first fetching the road times that the desk asks for.
func (s *Service) changeOnNewRoads(change func(*desk.Desk) error) error {
	select {
	case s.surveyor.busy <- struct{}{}:
		defer func() { <-s.surveyor.busy }()
	case <-time.After(surveyWait):
		return fmt.Errorf("%w: others are still waiting for theirs", ErrRoads)
	}
	// The roads may have grown during the wait, so the desk is asked again.
	err, refused := s.change(change), map[freight.Site]string{}
	for {
		lack, ok := errors.AsType[*desk.Unsurveyed](err)
		if !ok {
			return err
		}
		found, reasons, failure := s.options.Roads.Extend(lack.Known, lack.Sites)
		if failure != nil {
			s.Logger().Warn("a request that names a new place is turned away", zap.Error(failure))
			return fmt.Errorf("%w: %w", ErrRoads, failure)
		}
		maps.Copy(refused, reasons)
		err = s.change(func(d *desk.Desk) error { return d.WithRoads(found, refused, change) })
	}
}

// layRoads gives a desk that has just been made or restored its road times.
func (l *loop) layRoads() error {
	o := &l.options
	if l.surveyor.busy = make(chan struct{}, 1); o.Roads == nil && o.Fleet != nil && o.Fleet.Roads != nil {
		o.Roads = roads.Fixed(o.Fleet.Roads)
	}
	if source := l.desk.RoadSource(); o.Roads == nil && source != "" && !o.NoRoads {
		return OptionError{fmt.Errorf("the service has used %s; give --matrix or --osrm again, or --no-roads to estimate every leg from now on", source)}
	} else if o.Roads == nil {
		l.desk.ForgetRoads()
		return nil
	}
	needed, wanted := l.desk.Sites()
	if o.Stepped && o.Fleet != nil {
		wanted = append(wanted, o.Fleet.Sites()...) // A replay of that day then keeps one board throughout, as a run does.
	}
	found, refused, err := o.Roads.Extend(nil, slices.Concat(needed, wanted))
	if errors.As(err, new(*roads.ServerError)) || errors.Is(err, context.Canceled) {
		return err
	}
	for i := 0; i < len(needed) && err == nil; i++ {
		if why := refused[needed[i]]; why != "" {
			err = fmt.Errorf("a place of the fleet or of an unfinished order has no road times: %s", why)
		}
	}
	if err != nil {
		return OptionError{err}
	}
	l.desk.SetRoads(found)
	l.surveyor.saved.Store(found)
	return nil
}

// pastRoads returns the legs between the sites of an export, or nil if they cannot all be had.
func (s *Service) pastRoads(sites []freight.Site) *freight.Roads {
	if s.options.Roads == nil {
		return nil
	}
	found, refused, err := s.options.Roads.Extend(s.surveyor.saved.Load().Among(sites), sites)
	if err != nil || len(refused) > 0 {
		s.Logger().Warn("an export has estimated distances, for want of road times", zap.Error(err), zap.Int("places refused", len(refused)))
		return nil
	}
	return found
}
