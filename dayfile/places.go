package dayfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
)

// An entry is a named place in the places or terminals table. Like every place
// that is being read, it has NaN and "" for the parts that are not known.
type entry struct {
	freight.Place
	sheet *sheet
	row   int
	// faulty keeps an entry from being used.
	faulty bool
}

func (e *entry) String() string { return fmt.Sprintf("%s, row %d", e.sheet.file, e.row) }

// placeKey makes letter case, spacing and the coding of accents irrelevant to a place's name.
func placeKey(name string) string { return table.Name(strings.ToLower(name)) }

// enter makes a sheet's places known by name. Among terminals a name may recur, and only
// adds what the first to have it lacks.
func (im *importer) enter(s *sheet, places []freight.Place) {
	for i, p := range places {
		key := placeKey(p.Name)
		switch first := im.entries[key]; {
		case key == "":
		case first == nil:
			im.entries[key] = &entry{Place: p, sheet: s, row: s.numbers[i]}
		case s.layout == placesLayout:
			first.faulty = true
			s.faults = append(s.faults, freight.Fault{Record: s.record, Index: i, ID: p.Name, Field: "name", Problem: alsoRow(first.row)})
		default:
			complete(&first.Place, p)
		}
	}
	if s == nil {
		return
	}
	for _, f := range s.faults {
		if e := im.entries[placeKey(f.ID)]; e != nil && e.sheet == s {
			e.faulty = true
		}
	}
}

// readPlace takes each part of a place from the first to have it: the row's own
// cells, the entry of that name, the mapping's constants.
func (r *row) readPlace(p *freight.Place) {
	b, before := r.binding, len(r.sheet.faults)
	*p = r.placeFrom(func(f *feed) string { return r.Cell(f.column) })
	p.Name = cmp.Or(p.Name, b.feeds[namePart].constant)
	var known *entry
	if p.Name != "" && len(r.entries) > 0 {
		if known = r.entries[placeKey(p.Name)]; known != nil && !known.faulty {
			// One spelling serves the whole day, since a road matrix goes by it.
			p.Name = known.Name
			complete(p, known.Place)
		}
	}
	if known == nil || !known.faulty {
		complete(p, r.placeFrom(func(f *feed) string { return f.constant }))
	}
	if r.sheet.layout == placesLayout {
		if p.Name == "" {
			r.fault("name", errMissing)
		}
		return
	}
	p.Service = cmp.Or(p.Service, freight.Service(b.shape.field("service").fallback))
	if b.key != "" {
		r.calendar.settle(p)
	}

	// A part that could not be read is lacking too, but has its fault already.
	read := r.sheet.faults[before:]
	parts := slices.DeleteFunc(lacks(p), func(part string) bool {
		return slices.ContainsFunc(read, func(f freight.Fault) bool { return f.Field == r.path(part) })
	})
	// The places table cannot mend half a position.
	incomplete := len(parts) > 0 && p.Name != "" && math.IsNaN(p.Lat) == math.IsNaN(p.Lon)
	if b.key != "" && incomplete && checkText(p.Name) != nil {
		r.fault(b.key, errExplained)
		return
	}
	if b.key != "" && (incomplete || known != nil && known.faulty) {
		r.fault(b.key, r.unknown(p, known, strings.Join(parts, ", ")))
		return
	}
	if b.key != "" && len(read) == 0 && math.IsNaN(p.Lat) && math.IsNaN(p.Lon) && p.Zone == "" {
		r.fault(b.key, fmt.Errorf("%w; give its name, or its %s", errMissing, strings.Join(parts, ", ")))
		return
	}
	for _, part := range parts {
		r.fault(r.path(part), errMissing)
	}
}

// unknown explains why a named place is incomplete, and remembers it if no table lists it.
func (r *row) unknown(p *freight.Place, known *entry, parts string) error {
	switch {
	case known != nil && known.faulty:
		return fmt.Errorf("%.64q has a fault in %v", p.Name, known)
	case known != nil:
		return fmt.Errorf("%.64q has no %s; complete it in %v", p.Name, parts, known)
	}
	if key := placeKey(p.Name); !r.listed[key] {
		r.listed[key] = true
		r.Unknown = append(r.Unknown, *p)
	}
	return fmt.Errorf("%.64q has no %s; add it to the places table", p.Name, parts)
}

// describedIn returns the entry, in another table, of the place that a fault is about, or nil.
func (im *importer) describedIn(day *freight.Day, f freight.Fault) *entry {
	var name string
	switch key, _, _ := strings.Cut(f.Field, "."); {
	case f.Record == terminalsLayout.record:
		name = f.ID
	case key == "home":
		name = day.Trucks[f.Index].Home.Name
	case key == "origin":
		name = day.Orders[f.Index].Origin.Name
	case key == "destination":
		name = day.Orders[f.Index].Destination.Name
	}
	if e := im.entries[placeKey(name)]; e != nil && e.sheet.record != f.Record {
		return e
	}
	return nil
}

// path returns the day file's name for a part of the place being read.
func (r *row) path(part string) string { return strings.TrimPrefix(r.binding.key+"."+part, ".") }

// placeFrom reads the parts of a place for which text gives anything.
func (r *row) placeFrom(text func(*feed) string) freight.Place {
	feeds := r.binding.feeds
	p := freight.Place{
		Name: text(feeds[namePart]), Lat: math.NaN(), Lon: math.NaN(),
		Zone: word(text(feeds[zonePart])), Service: freight.Service(word(text(feeds[servicePart]))),
	}
	if err := cmp.Or(checkText(p.Name), checkText(text(feeds[zonePart]))); err != nil {
		r.fault(r.binding.key, err)
	}
	r.readPlaceTerms(&p, text)
	lat, lon := text(feeds[latPart]), text(feeds[lonPart])
	if pair := text(feeds[latLonPart]); pair != "" && lat == "" && lon == "" {
		var ok bool
		if p.Lat, p.Lon, ok = ReadLatLon(pair); !ok {
			r.fault(r.path("lat_lon"), fmt.Errorf("is %.64q; it must be a latitude and a longitude, such as 51.62,5.51", pair))
			r.fault(r.path("lat"), errExplained)
			r.fault(r.path("lon"), errExplained)
		}
		return p
	}
	p.Lat, p.Lon = r.degrees("lat", lat), r.degrees("lon", lon)
	return p
}

func (r *row) degrees(part, cell string) float64 {
	if cell == "" {
		return math.NaN()
	}
	// Degrees never run to thousands, so 51.618 and 51,618 are not ambiguous.
	if degrees, ok := table.Fraction(cell); ok {
		return degrees
	}
	r.fault(r.path(part), fmt.Errorf("is %.64q; it must be a number of degrees, such as 51.62", cell))
	return math.NaN()
}

// ReadLatLon reads "51.62,5.51", "51,62; 5,51", "(51.62 5.51)" and the like.
func ReadLatLon(cell string) (lat, lon float64, ok bool) {
	cell = strings.Trim(cell, "()[] ")
	for _, separator := range []string{";", ", ", " ", ","} {
		first, second, _ := strings.Cut(cell, separator)
		lat, latOK := table.Fraction(strings.TrimSpace(first))
		lon, lonOK := table.Fraction(strings.TrimSpace(second))
		// "51,62" and "51,62,5" are not pairs that can be told apart from other things.
		if latOK && lonOK && (separator != "," || strings.Contains(cell, ".") && !strings.Contains(second, ",")) {
			return lat, lon, true
		}
	}
	return math.NaN(), math.NaN(), false
}

// complete fills in what p lacks. Latitude and longitude come together or not at all, as do the hours.
func complete(p *freight.Place, from freight.Place) {
	if math.IsNaN(p.Lat) && math.IsNaN(p.Lon) {
		p.Lat, p.Lon = from.Lat, from.Lon
	}
	if math.IsNaN(p.Opens) {
		p.Opens, p.Closes = from.Opens, from.Closes
	}
	if math.IsNaN(p.Handling) {
		p.Handling = from.Handling
	}
	p.Zone, p.Service = cmp.Or(p.Zone, from.Zone), cmp.Or(p.Service, from.Service)
}

func lacks(p *freight.Place) (parts []string) {
	for part, lacking := range [...]bool{
		latPart: math.IsNaN(p.Lat), lonPart: math.IsNaN(p.Lon), zonePart: p.Zone == "", servicePart: p.Service == "",
	} {
		if lacking {
			parts = append(parts, placeParts[part][0])
		}
	}
	return parts
}
