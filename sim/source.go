package sim

import (
	"cmp"
	"errors"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
)

// A Source makes a day for every seed, and the same day for the same seed. It is
// safe for concurrent use.
type Source interface {
	Generate(seed uint64) (*freight.Day, error)
}

// Draw returns a source's day for a seed, ready to run.
func Draw(source Source, seed uint64) (*freight.Setup, error) {
	day, err := source.Generate(seed)
	if err != nil {
		return nil, err
	}
	return freight.Compile(day)
}

// Days names a source as settings files do: a scenario, the varied mix, or a history.
type Days struct {
	Scenario
	// Varied stands for [Varied].
	Varied bool `json:"varied,omitzero" toml:"varied"`
	// History lists day files to sample from. The scenario then gives only the
	// size of a day, NoEarliest and Notice.
	History []string `json:"history,omitzero" toml:"history"`
	// Trucks and Orders replace the scenario's size in a history. With neither, a
	// day has the files' mean size.
	Trucks int `json:"trucks,omitzero" toml:"trucks"`
	Orders int `json:"orders,omitzero" toml:"orders"`
	// KeepReleases keeps a history's own release times. Otherwise, as in the
	// thesis, every order is known from midnight.
	KeepReleases bool `json:"keep_releases,omitzero" toml:"keep_releases"`
	// Disrupt draws disruptions for each day.
	Disrupt Mishaps `json:"disrupt,omitzero" toml:"disrupt"`
}

// Open checks the description, reads any history, and returns the source.
func (d Days) Open() (Source, error) {
	source, err := d.open()
	if err != nil || d.Disrupt == (Mishaps{}) {
		return source, err
	}
	return disrupted{source, d.Disrupt}, d.Disrupt.Validate()
}

func (d Days) open() (Source, error) {
	switch {
	case len(d.History) == 0 && (d.Trucks != 0 || d.Orders != 0 || d.KeepReleases):
		return nil, errors.New("trucks, orders and keep_releases apply only to a history")
	case d.Varied && (d.Scenario != Scenario{} || len(d.History) > 0):
		return nil, errors.New("varied days take no scenario, scenario options or history")
	case d.Varied:
		return Varied{}, nil
	case len(d.History) == 0:
		return d.Scenario, d.Validate()
	case d.NoTerminals || d.Tiles > 1:
		return nil, errors.New("no_terminals and tiles apply only to generated days, not to a history")
	}
	h := &History{Trucks: d.Trucks, Orders: d.Orders, NoEarliest: d.NoEarliest, Notice: d.Notice, KeepReleases: d.KeepReleases}
	if d.Number != 0 {
		if err := d.Validate(); err != nil {
			return nil, err
		}
		trucks, orders := d.Size()
		h.Trucks, h.Orders = cmp.Or(d.Trucks, trucks), cmp.Or(d.Orders, orders)
	}
	var trucks, orders int
	for _, path := range d.History {
		day, err := dayfile.Load(path)
		if err != nil {
			return nil, err
		}
		h.Add(day)
		trucks, orders = trucks+len(day.Trucks), orders+len(day.Orders)
	}
	h.Trucks, h.Orders = cmp.Or(h.Trucks, trucks/len(d.History)), cmp.Or(h.Orders, orders/len(d.History))
	// One day shows whether the sizes make sense and the files belong together.
	_, err := Draw(h, 0)
	return h, err
}
