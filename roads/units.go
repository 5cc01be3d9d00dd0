package roads

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A quantity is what a matrix's cells measure.
type quantity struct {
	name string
	// titles are the usual names of its column, less the unit.
	titles []string
	units  []unit
}

// A unit has spellings, of which the first is ours. A figure in it, multiplied by
// times and divided by over, is in minutes or kilometres.
type unit struct {
	spellings   []string
	times, over float64
}

var (
	duration = &quantity{"time", []string{"time", "duration", "travel time", "drive time", "driving time"}, []unit{
		{[]string{"seconds", "second", "secs", "sec", "s", "seconden", "sekunden"}, 1, 60},
		{[]string{"minutes", "minute", "mins", "min", "minuten"}, 1, 1},
		{[]string{"hours", "hour", "hrs", "hr", "h", "uren", "stunden"}, 60, 1},
	}}
	distance = &quantity{"distance", []string{"distance", "dist", "length", "travel distance", "driving distance"}, []unit{
		{[]string{"metres", "metre", "meters", "meter", "m"}, 1, 1000},
		{[]string{"km", "kms", "kilometres", "kilometre", "kilometers", "kilometer"}, 1, 1}, //nolint:misspell // as others write it
		{[]string{"miles", "mile", "mi"}, 1.609344, 1},
	}}
)

// headers returns the names by which the quantity's column is recognised.
func (q *quantity) headers() []string {
	names := slices.Clone(q.titles)
	for _, u := range q.units {
		for _, spelling := range u.spellings {
			if len(spelling) > 1 {
				names = append(names, spelling)
			}
			for _, title := range q.titles {
				names = append(names, title+" "+spelling, title+" in "+spelling)
			}
		}
	}
	return names
}

// word matches the words of "time_s", "Time (MIN)" and "driveMinutes", and keeps "driver's" whole.
var word = regexp.MustCompile(`\p{Lu}?\p{Ll}[\p{Ll}'’]*|\p{Lu}[\p{Lu}'’]*`)

// unitsIn returns the units that a header names.
func (q *quantity) unitsIn(header string) (named []*unit) {
	words := word.FindAllString(header, -1)
	for i := range q.units {
		if slices.ContainsFunc(words, q.units[i].spelt) {
			named = append(named, &q.units[i])
		}
	}
	return named
}

func (u *unit) spelt(text string) bool { return slices.Contains(u.spellings, strings.ToLower(text)) }

// unit returns the unit that a setting states, or else the header. They must agree.
func (q *quantity) unit(stated, header string) (*unit, error) {
	named := q.unitsIn(header)
	choices := fmt.Sprintf("%s, %s or %s", q.units[0].spellings[0], q.units[1].spellings[0], q.units[2].spellings[0])
	if stated == "" {
		if len(named) != 1 {
			return nil, fmt.Errorf("the header %.64q does not say whether the %s is in %s; say so there, or give --matrix-%[2]s-unit", header, q.name, choices)
		}
		return named[0], nil
	}
	i := slices.IndexFunc(q.units, func(u unit) bool { return u.spelt(stated) })
	switch {
	case i < 0:
		return nil, fmt.Errorf("the %s unit is %.64q; it must be %s", q.name, stated, choices)
	case len(named) > 0 && !slices.Contains(named, &q.units[i]):
		return nil, fmt.Errorf("the %s unit is set to %s, but the header says %.64q", q.name, stated, header)
	}
	return &q.units[i], nil
}
