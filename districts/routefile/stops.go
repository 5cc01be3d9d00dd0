package routefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/freight"
)

// A stop is a row of a table.
type stop struct {
	row          int
	id, district string
	// at holds latitude and longitude, or x and y.
	at              [2]float64
	demand, service float64
	fault           error
}

func (s stop) place() cvrp.LatLon { return cvrp.LatLon{Lat: s.at[0], Lon: s.at[1]} }

// readStops reads a table with a row for each stop, and perhaps one for the depot.
func readStops(r io.Reader, o Options) (*draft, error) {
	s, err := readSheet(r, o.TableOptions)
	if err != nil {
		return nil, err
	}
	if len(s.Rows) > cvrp.MaxStops+1 {
		return nil, fmt.Errorf("there are %d rows; the limit is %d stops", len(s.Rows), cvrp.MaxStops)
	}
	stops, err := s.stops(o.Depot)
	if err != nil {
		return nil, err
	}
	if s.onGlobe() {
		if err := checkArea(stops, cmp.Or(o.AreaKm, freight.DefaultAreaKm)); err != nil {
			return nil, err
		}
	}
	d := &draft{File: File{Problem: &cvrp.Problem{}, Table: true}}
	var faults cvrp.Faults
	for _, stop := range stops {
		if stop.fault == nil && o.Capacity > 0 && stop.demand > o.Capacity {
			stop.fault = fmt.Errorf("the demand of %v is above the capacity of %v", stop.demand, o.Capacity)
		}
		switch {
		case stop.fault == nil:
			d.add(s, stop, cmp.Or(o.Detour, 1))
		case o.SkipInvalid:
			d.notef("skipped row %d (id %.40q): %v", stop.row, stop.id, stop.fault)
		default:
			faults.Addf("row %d (id %.40q): %v", stop.row, stop.id, stop.fault)
		}
	}
	if !s.onGlobe() && likeDegrees(stops) {
		d.notef("x and y are taken to lie in a plane; if they are degrees, name them with --map lon=COLUMN --map lat=COLUMN")
	}
	return d, faults.Err()
}

// likeDegrees reports whether x and y lie as a town's longitudes and latitudes do: close together, and far from 0.
func likeDegrees(stops []stop) bool {
	x, y := stops[0].at[0], stops[0].at[1]
	far := func(s stop) bool {
		return s.fault == nil && math.Hypot(s.at[0]-x, s.at[1]-y) >= min(5, math.Hypot(x, y)/4)
	}
	return onGlobe(cvrp.LatLon{Lat: y, Lon: x}) && !slices.ContainsFunc(stops, far)
}

func (d *draft) add(s *sheet, stop stop, detour float64) {
	at := cvrp.Point{X: stop.at[0], Y: stop.at[1]}
	if s.onGlobe() {
		d.Places = append(d.Places, stop.place())
		at = d.Places[0].Project(stop.place())
	}
	d.Points = append(d.Points, cvrp.Point{X: at.X * detour, Y: at.Y * detour})
	d.IDs, d.demands = append(d.IDs, stop.id), append(d.demands, stop.demand)
	if s.has("district") {
		d.Districts = append(d.Districts, stop.district)
	}
	if s.has("service") {
		d.Service = append(d.Service, stop.service)
	}
}

// stops returns the depot, which has no fault, and then the other rows.
func (s *sheet) stops(depot string) ([]stop, error) {
	stops := []stop{{id: "depot"}}
	rowOf := map[string]int{}
	for _, row := range s.Rows {
		next := stop{row: row.Number, id: s.text(row, "id"), district: s.text(row, "district")}
		if !s.has("id") {
			next.id = strconv.Itoa(row.Number)
		}
		isDepot := depot != "" && next.id == depot || depot == "" && strings.EqualFold(next.id, "depot")
		switch first := rowOf[next.id]; {
		case next.id == "":
			next.fault = errors.New("id is missing")
		case first != 0:
			next.fault = fmt.Errorf("row %d has the same id", first)
		default:
			rowOf[next.id], next.fault = row.Number, s.fill(&next, row, isDepot)
		}
		switch {
		case !isDepot || stops[0].row != 0:
			stops = append(stops, next)
		case next.fault != nil:
			return nil, fmt.Errorf("row %d, the depot: %w", next.row, next.fault)
		default:
			stops[0] = next
		}
	}
	switch {
	case stops[0].row != 0:
		return stops, nil
	case depot == "":
		return nil, errors.New(`there is no depot: give a row the id "depot", or use --depot with a row's id or a position such as 22.34,114.12`)
	case rowOf["depot"] != 0:
		return nil, fmt.Errorf("row %d is a depot, and --depot gives another; only one is supported", rowOf["depot"])
	}
	first, second, ok := position(depot, s.onGlobe())
	if !ok {
		return nil, fmt.Errorf("--depot is %.40q, which is neither a row's id nor a position such as 22.34,114.12", depot)
	}
	stops[0].at = [2]float64{first, second}
	return stops, nil
}

// position reads a pair of figures as the command line gives it, or of degrees as a cell may.
func position(text string, degrees bool) (first, second float64, ok bool) {
	before, after, _ := strings.Cut(text, ",")
	first, err1 := figure(strings.TrimSpace(before))
	second, err2 := figure(strings.TrimSpace(after))
	if ok = err1 == nil && err2 == nil; !ok && degrees {
		return dayfile.ReadLatLon(text)
	}
	return first, second, ok
}

// fill reads a row's figures, and returns all that is wrong with them.
func (s *sheet) fill(stop *stop, row table.Row, isDepot bool) error {
	if err := s.Check(row); err != nil {
		return err
	}
	var faults []string
	read := func(field string, least float64) float64 {
		number, err := s.number(row, field)
		if err == nil && (number < least || number > cvrp.MaxFigure) {
			err = fmt.Errorf("is %v; it must be from %g to %g", number, least, cvrp.MaxFigure)
		}
		if err != nil {
			faults = append(faults, field+" "+err.Error())
		}
		return number
	}
	switch {
	case s.has("lat", "lon"):
		stop.at = [2]float64{read("lat", -360), read("lon", -360)}
	case s.has("lat_lon"):
		var ok bool
		if stop.at[0], stop.at[1], ok = dayfile.ReadLatLon(s.text(row, "lat_lon")); !ok {
			faults = append(faults, fmt.Sprintf("lat_lon is %.40q; it must be a latitude and a longitude, such as 51.62,5.51", s.text(row, "lat_lon")))
		}
	default:
		stop.at = [2]float64{read("x", -cvrp.MaxFigure), read("y", -cvrp.MaxFigure)}
	}
	if !isDepot {
		if stop.demand = read("demand", 0); s.has("service") {
			stop.service = read("service", 0)
		}
	} else if demand, _ := s.number(row, "demand"); demand != 0 && s.sources["demand"].constant == "" {
		faults = append(faults, fmt.Sprintf("demand is %v, and a depot can have none", demand))
	}
	if faults != nil {
		return errors.New(strings.Join(faults, "; "))
	}
	return nil
}

// number reads a field. Its errors complete a sentence that starts with the field's name.
func (s *sheet) number(row table.Row, field string) (float64, error) {
	cell, parser := s.text(row, field), s.sources[field].parser
	switch {
	case cell == "":
		return 0, errors.New("is missing")
	case field == "lat" || field == "lon":
		if degrees, ok := table.Fraction(cell); ok {
			return degrees, nil
		}
		return 0, fmt.Errorf("is %.40q; it must be a number of degrees, such as 51.62", cell)
	case field == "service" && strings.Contains(cell, ":"):
		if t, err := parser.Time(cell); err == nil && t.Date.IsZero() {
			return t.Clock.Minutes(), nil
		}
	}
	return parser.Number(cell)
}

// checkArea finds fault with the stops that are far from the depot, or with the depot if it is far from most.
func checkArea(stops []stop, km float64) error {
	sound := slices.DeleteFunc(slices.Clone(stops[1:]), func(s stop) bool { return s.fault != nil || !onGlobe(s.place()) })
	depot, middle := stops[0].place(), stops[0].place()
	if len(sound) > 1 {
		gap := func(s stop) float64 {
			return math.Abs(s.at[0]-depot.Lat) + math.Abs(math.Remainder(s.at[1]-depot.Lon, 360))
		}
		slices.SortFunc(sound, func(a, b stop) int { return cmp.Compare(gap(a), gap(b)) })
		middle = sound[(len(sound)-1)/2].place()
	}
	if err := astray(depot, middle, "most stops", km); err != nil {
		return fmt.Errorf("the depot at %w", err)
	}
	for i, s := range stops {
		if s.fault == nil {
			stops[i].fault = astray(s.place(), depot, "the depot", km)
		}
	}
	return nil
}

func onGlobe(p cvrp.LatLon) bool { return math.Abs(p.Lat) <= 90 && math.Abs(p.Lon) <= 180 }

func astray(place, centre cvrp.LatLon, name string, km float64) error {
	away := func(p cvrp.LatLon) float64 { return centre.Project(p).Distance(cvrp.Point{}) }
	fault := "is not on the globe"
	if onGlobe(place) {
		if away(place) <= km {
			return nil
		}
		fault = fmt.Sprintf("is %.0f km from %s, and --area-km is %v", away(place), name, km)
	}
	if swapped := (cvrp.LatLon{Lat: place.Lon, Lon: place.Lat}); onGlobe(swapped) && (!onGlobe(centre) || away(swapped) <= km) {
		fault += "; are latitude and longitude swapped?"
	}
	return fmt.Errorf("%v, %v %s", place.Lat, place.Lon, fault)
}
