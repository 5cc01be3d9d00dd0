package sim

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/stream"
)

// Mishaps say how much goes wrong on a day. [Mishaps.Draw] turns them into
// particular disruptions.
type Mishaps struct {
	// Noise is the sigma of the lognormal factors, with mean 1, on each order's
	// empty driving, loaded driving and handling.
	Noise float64 `json:"noise,omitzero" toml:"noise"`
	// Breakdowns is the chance of each truck's breaking down.
	Breakdowns float64 `json:"breakdowns,omitzero" toml:"breakdowns"`
	// Cancellations and Changes are the chances of each order's being cancelled,
	// or getting a deadline up to an hour earlier or later, in its last four hours.
	Cancellations float64 `json:"cancellations,omitzero" toml:"cancellations"`
	Changes       float64 `json:"changes,omitzero" toml:"changes"`
	// Delays is the chance of each terminal's holding trucks up, by 15 to 60
	// minutes each, for one to three hours.
	Delays float64 `json:"delays,omitzero" toml:"delays"`
}

type rate struct {
	name  string
	value *float64
}

func (m *Mishaps) rates() []rate {
	return []rate{{"noise", &m.Noise}, {"breakdowns", &m.Breakdowns}, {"cancellations", &m.Cancellations}, {"changes", &m.Changes}, {"delays", &m.Delays}}
}

// Set reads rates from text such as "noise=0.2,breakdowns=0.05".
func (m *Mishaps) Set(text string) error {
	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(pair, "=")
		rates := m.rates()
		i := slices.IndexFunc(rates, func(r rate) bool { return r.name == strings.TrimSpace(name) })
		number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if i < 0 || err != nil {
			return fmt.Errorf("%q is not of the form KIND=NUMBER, where the kinds are noise, breakdowns, cancellations, changes and delays", pair)
		}
		*rates[i].value = number
	}
	return m.Validate()
}

// Validate says what is wrong with the rates, if anything.
func (m *Mishaps) Validate() error {
	var errs []error
	for _, r := range m.rates() {
		if !(*r.value >= 0 && *r.value <= 1) {
			errs = append(errs, fmt.Errorf("%s is %v; it must be from 0 to 1", r.name, *r.value))
		}
	}
	return errors.Join(errs...)
}

// Draw returns a copy of a day with disruptions drawn for it, or the day itself
// if every rate is 0. Each truck, order and terminal has a stream of its own for
// each kind, so raising one rate only adds to what goes wrong.
func (m Mishaps) Draw(day *freight.Day, seed uint64) (*freight.Day, error) {
	if err := m.Validate(); err != nil || m == (Mishaps{}) {
		return day, err
	}
	if day.Disruptions != nil {
		return nil, errors.New("the day lists disruptions of its own, so no more can be drawn for it")
	}
	// strikes returns the stream for one kind and subject, or nil if nothing happens to it.
	strikes := func(kind uint64, subject int, chance float64) *rand.Rand {
		if stream.Uniform(seed, stream.Disruption, kind, uint64(subject)) >= chance {
			return nil
		}
		return stream.New(seed, stream.Disruption, kind, uint64(subject), 0)
	}
	between := func(rng *rand.Rand, low, high float64) float64 {
		return min(max(round(uniform(rng, low, high), 1e3), 0), freight.MaxMinutes)
	}
	first, last := math.Inf(1), 0.0
	for i := range day.Trucks {
		first = min(first, day.Trucks[i].Start)
	}

	d := &freight.Disruptions{}
	for i := range day.Orders {
		o := &day.Orders[i]
		last = max(last, o.Deadline)
		if rng := strikes(0, i, math.Ceil(m.Noise)); rng != nil {
			factor := func() float64 {
				f := math.Exp(m.Noise*rng.NormFloat64() - m.Noise*m.Noise/2)
				return min(max(round(f, 1e4), 1.0/freight.MaxFactor), freight.MaxFactor)
			}
			d.Noise = append(d.Noise, freight.Noise{Order: o.ID, Empty: factor(), Loaded: factor(), Handling: factor()})
		}
		from := min(max(o.Release, o.Deadline-240), o.Deadline)
		if rng := strikes(1, i, m.Cancellations); rng != nil {
			d.Cancellations = append(d.Cancellations, freight.Cancellation{Order: o.ID, At: between(rng, from, o.Deadline)})
		}
		if rng := strikes(2, i, m.Changes); rng != nil {
			at := between(rng, from, o.Deadline)
			deadline := between(rng, max(o.Deadline-60, o.Earliest, at), o.Deadline+60)
			d.Changes = append(d.Changes, freight.DeadlineChange{Order: o.ID, At: at, Deadline: deadline})
		}
	}
	for i := range day.Trucks {
		if t, rng := &day.Trucks[i], strikes(3, i, m.Breakdowns); rng != nil {
			d.Breakdowns = append(d.Breakdowns, freight.Breakdown{Truck: t.ID, At: between(rng, t.Start, max(t.Start, last))})
		}
	}
	for i := range day.Terminals {
		if rng := strikes(4, i, m.Delays); rng != nil {
			from := between(rng, first, max(first, last))
			d.Delays = append(d.Delays, freight.TerminalDelay{
				Terminal: i + 1, From: from, Until: between(rng, from+60, from+180), Minutes: between(rng, 15, 60),
			})
		}
	}
	disrupted := *day
	disrupted.Disruptions = d
	return &disrupted, nil
}

// Disrupted returns a source that draws mishaps for another's days.
func Disrupted(source Source, mishaps Mishaps) Source { return disrupted{source, mishaps} }

type disrupted struct {
	Source
	mishaps Mishaps
}

func (d disrupted) Generate(seed uint64) (*freight.Day, error) {
	day, err := d.Source.Generate(seed)
	if err != nil {
		return nil, err
	}
	return d.mishaps.Draw(day, seed)
}
