package desk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
)

// MaxHoldups is the most delays and closures at once.
const MaxHoldups = 100

// A Holdup is a delay or a closure at a place, for every truck.
type Holdup struct {
	ID      string   `json:"id"`
	Place   string   `json:"place,omitzero" doc:"The name of a terminal or of an order's place; or give lat and lon"`
	Lat     *float64 `json:"lat,omitzero"`
	Lon     *float64 `json:"lon,omitzero"`
	From    *float64 `json:"from,omitzero" doc:"By default, now"`
	Until   float64  `json:"until"`
	Minutes float64  `json:"minutes,omitzero" doc:"How long each truck that arrives is held up"`
	Closed  bool     `json:"closed,omitzero" doc:"In place of minutes: trucks wait for its end"`
}

// SetHoldups adds holdups, or replaces those of the same ids.
func (d *Desk) SetHoldups(holdups *dayfile.Records[Holdup]) error {
	var found findings
	all := slices.Clone(d.roster.Holdups)
	for i := range holdups.List {
		h := &holdups.List[i]
		found.record = freight.Fault{Record: "holdup", Index: i, ID: h.ID}
		d.checkHoldup(h, &found)
		if at := slices.IndexFunc(all, func(old Holdup) bool { return old.ID == h.ID }); at >= 0 {
			all[at] = *h
		} else {
			all = append(all, *h)
		}
		if len(all) > MaxHoldups {
			return Refuse(Full, "the limit is %d delays and closures", MaxHoldups)
		}
	}
	if err := RefuseInvalid(holdups.Faults(found.faults)); err != nil || sameJSON(all, d.roster.Holdups) {
		return err
	}
	d.changeHoldups(all, fmt.Sprintf("%d set", len(holdups.List)))
	return nil
}

// checkHoldup also completes it.
func (d *Desk) checkHoldup(h *Holdup, found *findings) {
	found.checkID(h.ID)
	if h.Lat != nil && h.Lon != nil {
		found.adopt(d.intake.CheckPosition(*h.Lat, *h.Lon))
	} else if p := d.placeNamed(h.Place); p != nil {
		h.Lat, h.Lon = new(p.Lat), new(p.Lon)
	} else {
		found.add("place", "is %.64q; it must name a terminal or an order's place, or else give lat and lon", h.Place)
	}
	if h.From = cmp.Or(h.From, new(d.Now())); !(*h.From < h.Until && h.Until <= freight.MaxMinutes) {
		found.add("until", "is minute %.1f; it must be after minute %.1f, and within a year", h.Until, *h.From)
	}
	if h.Closed == (h.Minutes != 0) || h.Minutes < 0 || h.Minutes > minutesPerDay {
		found.add("minutes", "is %v; give either a delay of up to %d minutes, or closed", h.Minutes, minutesPerDay)
	}
}

// Places returns the terminals and the date's orders' places that have names, the first of each name.
func (d *Desk) Places() []freight.Place {
	places, seen := []freight.Place{}, map[string]bool{"": true}
	add := func(some ...freight.Place) {
		for _, p := range some {
			if name := strings.ToLower(p.Name); !seen[name] {
				seen[name], places = true, append(places, p)
			}
		}
	}
	add(d.roster.Day.Terminals...)
	for o := range d.each {
		add(o.Origin, o.Destination)
	}
	return places
}

func (d *Desk) placeNamed(name string) *freight.Place {
	for _, p := range d.Places() {
		if strings.EqualFold(p.Name, name) {
			return &p
		}
	}
	return nil
}

// LiftHoldup removes a holdup.
func (d *Desk) LiftHoldup(id string) error {
	rest := slices.DeleteFunc(slices.Clone(d.roster.Holdups), func(h Holdup) bool { return h.ID == id })
	if len(rest) == len(d.roster.Holdups) {
		return Refuse(Unknown, "there is no delay or closure %.64q", id)
	}
	d.changeHoldups(rest, "lifted "+id)
	return nil
}

func (d *Desk) changeHoldups(holdups []Holdup, change string) {
	d.roster.Holdups, d.unsaved.roster = holdups, true
	d.emit(Event{Event: HoldupSet, Reason: change})
	d.makeRules()
	d.doubt()
	for _, t := range d.trucks {
		d.toReview.add(t)
	}
	d.reviewTrucks()
}

// Holdups lists the delays and closures.
func (d *Desk) Holdups() []Holdup { return append([]Holdup{}, d.roster.Holdups...) }
