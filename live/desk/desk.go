package desk

import (
	"math"
	"time"

	"github.com/dray-fleet/dray/clock"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nearby"
	"github.com/dray-fleet/dray/live/journal"
	"github.com/dray-fleet/dray/schedule"
)

// Settings say how far the desk acts by itself. Durations are minutes.
type Settings struct {
	// Advisory publishes nothing unless the planner does.
	Advisory bool
	// ApproveMoves has the desk propose the revocations that it would otherwise make.
	ApproveMoves bool
	// SimulatedDrivers accept every award, and start and finish it as predicted.
	SimulatedDrivers bool
	// AcceptWithin is how long after it should have set off a driver has to accept. With 0, awards never expire.
	AcceptWithin float64
	// Slip is how much later than promised a published order may become before
	// it is revoked, unless its truck is on its way. With 0, it never is.
	Slip float64
	// MaxOpen is the most unfinished orders.
	MaxOpen int
	// Zone is where dates begin and end. Nil is the journal's own or, for a new one, that of its first midnight.
	Zone *time.Location
}

// The defaults of [Settings], which the zero value does not have.
const (
	DefaultAcceptWithin = 15
	DefaultSlip         = 30
	DefaultMaxOpen      = 100_000
)

// An Archive finds the records that a desk has put away. A [journal.Journal] is one.
type Archive interface {
	Get(kind, key string) (*journal.Record, error)
}

// A Desk holds one date's work. Its methods must not run concurrently, and one
// that returns an error has changed nothing.
type Desk struct {
	settings Settings
	archive  Archive
	head     head
	roster   roster

	intake *freight.Intake
	// rules are shared with the board, so they are replaced and never changed.
	rules *freight.Rules
	// roadless are the same rules with every leg estimated.
	roadless *freight.Rules
	atlas    atlas
	cycle    cycle

	trucks    []*truck
	truckByID map[string]*truck
	homes     *nearby.Tree
	// reliefs counts the changes after which a truck may be able to do what none could.
	reliefs int
	// orders goes by number, and may have gaps.
	orders    []*order
	orderByID map[string]*order
	followers map[string][]*order
	// unfinished counts the orders that are neither done nor cancelled.
	unfinished int
	damaged    []string
	// away has the ids of the trucks whose own worker is out of reach. It is not in the records.
	away map[string]bool

	alarms   clock.Queue[alarm]
	toReview list[*truck]
	board    boardLink
	unsaved  unsaved
}

// head is the record that every commit rewrites.
type head struct {
	// ID tells this journal's events from another's.
	ID   string  `json:"id"`
	Now  float64 `json:"now"`
	Zone string  `json:"zone"`
	// Simulated tells that the clock is not the wall's.
	Simulated   bool  `json:"simulated,omitzero"`
	Events      int64 `json:"events"`
	Awards      int64 `json:"awards"`
	Revocations int64 `json:"revocations"`
	// Trading tells that the board had more to do.
	Trading bool `json:"trading,omitzero"`
	// Barometer hears what the board's own does, and outlasts it.
	Barometer schedule.Barometer `json:"barometer,omitzero"`
}

// An alarm has a truck or an order looked at again. One that is no longer needed does no harm.
type alarm struct {
	truck *truck
	order *order
}

// ID returns what tells this desk's journal from any other.
func (d *Desk) ID() string { return d.head.ID }

// Simulated reports whether the journal was begun on a simulated clock.
func (d *Desk) Simulated() bool { return d.head.Simulated }

// Now returns the time, in minutes from [Desk.Midnight].
func (d *Desk) Now() float64 { return d.head.Now }

// Midnight returns the instant at which the desk's date began.
func (d *Desk) Midnight() time.Time { return d.roster.Midnight.In(d.settings.Zone) }

func (d *Desk) date() string { return d.roster.Day.Date }

// dayLength returns the minute of the next midnight.
func (d *Desk) dayLength() float64 { return NextMidnight(d.Midnight()).Sub(d.Midnight()).Minutes() }

func (d *Desk) instant(minutes float64) time.Time {
	return d.Midnight().Add(time.Duration(minutes * float64(time.Minute))).Round(time.Millisecond)
}

// SetClock moves the time on, but never back. What falls due waits for [Desk.Ring].
func (d *Desk) SetClock(now float64) { d.head.Now = max(d.head.Now, now) }

// Alarm returns when [Desk.Ring] next has something to do, or +Inf.
func (d *Desk) Alarm() float64 { return d.alarms.Next() }

// Ring does what has fallen due: releases, the starts of shifts, expiries, and simulated drivers' reports.
func (d *Desk) Ring() {
	d.followClocks()
	for d.alarms.Next() <= d.Now() {
		if a := d.alarms.Pop(); a.order != nil {
			d.board.orders.add(a.order)
		} else {
			a.truck.alarm = math.Inf(1)
			d.toReview.add(a.truck)
		}
	}
	d.reviewTrucks()
}

// A list is a set that remembers the order in which it was filled.
type list[T comparable] struct {
	items []T
	has   map[T]bool
}

func (l *list[T]) add(item T) {
	if l.has == nil {
		l.has = map[T]bool{}
	}
	if !l.has[item] {
		l.has[item], l.items = true, append(l.items, item)
	}
}

// take empties the list.
func (l *list[T]) take() []T {
	items := l.items
	*l = list[T]{}
	return items
}
