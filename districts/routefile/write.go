package routefile

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"

	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/districts/cvrp"
)

// version is that of the JSON and GeoJSON formats.
const version = 1

// A summary is a route's figures, in the user's units.
type summary struct {
	Route    int      `json:"route"`
	Stops    []string `json:"stops"`
	Load     float64  `json:"load"`
	Length   float64  `json:"length"`
	Duration float64  `json:"duration"`
}

func summarise(p *cvrp.Problem, routes cvrp.Routes) []summary {
	summaries := make([]summary, len(routes))
	for r, route := range routes {
		t := p.Tally(route)
		summaries[r] = summary{r + 1, make([]string, len(route)), p.Quantity(t.Load), tidy(t.Length), tidy(p.Duration(t.Length, t.Service))}
		for i, stop := range route {
			summaries[r].Stops[i] = id(p, stop)
		}
	}
	return summaries
}

// A visit is a vehicle's call at a node. Distance and Arrival count from the route's start.
type visit struct {
	node     int
	Route    int     `json:"route"`
	Sequence int     `json:"sequence"`
	ID       string  `json:"id"`
	District string  `json:"district,omitempty"`
	Demand   float64 `json:"demand"`
	// Aboard is the load with which the vehicle leaves.
	Aboard   float64 `json:"aboard"`
	Distance float64 `json:"distance"`
	Arrival  float64 `json:"arrival"`
}

// visits returns a route's calls, with the depot at both ends.
func visits(p *cvrp.Problem, number int, route []int) []visit {
	var list []visit
	aboard, at, length, service := p.Tally(route).Load, 0, 0.0, 0.0
	for i, node := range slices.Concat([]int{0}, route, []int{0}) {
		aboard, length = aboard-p.Demands[node], length+p.Distance(at, node)
		list = append(list, visit{
			node, number, i, id(p, node), district(p, node),
			p.Quantity(p.Demands[node]), p.Quantity(aboard), tidy(length), tidy(p.Duration(length, service)),
		})
		at, service = node, service+p.ServiceAt(node)
	}
	return list
}

func id(p *cvrp.Problem, node int) string {
	if p.IDs == nil {
		return strconv.Itoa(node)
	}
	return p.IDs[node]
}

func district(p *cvrp.Problem, node int) string {
	if p.Districts == nil {
		return ""
	}
	return p.Districts[node]
}

func tidy(figure float64) float64 { return math.Round(figure*1e6) / 1e6 }

func plain(figure float64) string { return strconv.FormatFloat(figure, 'f', -1, 64) }

// calls returns a header, and a row of texts and numbers for each call of each route, the depot's included.
func calls(p *cvrp.Problem, routes cvrp.Routes) [][]any {
	rows := [][]any{{"route", "sequence", "id", "district", "x", "y", "demand", "aboard", "distance", "arrival"}}
	if p.Places != nil {
		copy(rows[0][4:], []any{"lat", "lon"})
	}
	for r, route := range routes {
		for _, v := range visits(p, r+1, route) {
			var first, second any = "", ""
			if p.Places != nil {
				first, second = p.Places[v.node].Lat, p.Places[v.node].Lon
			} else if p.Points != nil {
				first, second = p.Points[v.node].X, p.Points[v.node].Y
			}
			rows = append(rows, []any{float64(v.Route), float64(v.Sequence), v.ID, v.District, first, second, v.Demand, v.Aboard, v.Distance, v.Arrival})
		}
	}
	return rows
}

// WriteCSV writes a row for each call of each route, the depot's included.
func WriteCSV(w io.Writer, p *cvrp.Problem, routes cvrp.Routes) error {
	text := bufio.NewWriter(w)
	// Excel needs a byte-order mark to read anything but ASCII; other programs would rather have none.
	if strings.ContainsFunc(strings.Join(slices.Concat(p.IDs, p.Districts), ""), func(r rune) bool { return r > unicode.MaxASCII }) {
		_, _ = text.WriteRune('\ufeff') // Flush reports any error.
	}
	var records [][]string
	for _, row := range calls(p, routes) {
		records = append(records, table.Record(row))
	}
	return errors.Join(csv.NewWriter(text).WriteAll(records), text.Flush())
}

// WriteWorkbook writes the rows of [WriteCSV] as XLSX, where an id such as 007 stays text.
func WriteWorkbook(w io.Writer, p *cvrp.Problem, routes cvrp.Routes) (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	for i, row := range calls(p, routes) {
		if err := sheet.SetRow("A"+strconv.Itoa(i+1), row); err != nil {
			return err
		}
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

// WriteJSON writes the total length, and each route's stops and figures.
func WriteJSON(w io.Writer, p *cvrp.Problem, routes cvrp.Routes) error {
	return json.NewEncoder(w).Encode(struct {
		Version int       `json:"version"`
		Length  float64   `json:"length"`
		Routes  []summary `json:"routes"`
	}{version, tidy(p.Length(routes)), summarise(p, routes)})
}

// Errors for a problem that a format cannot show. The writers return them before they write anything.
var (
	ErrNoPlaces = errors.New("GeoJSON needs latitudes and longitudes, and this problem has none")
	ErrNoPoints = errors.New("a map needs coordinates, and this problem has only a matrix")
)

// WriteGeoJSON writes a line for each route, and a point for the depot and each stop.
func WriteGeoJSON(w io.Writer, p *cvrp.Problem, routes cvrp.Routes) error {
	if p.Places == nil {
		return ErrNoPlaces
	}
	type object = map[string]any
	feature := func(kind string, coordinates, properties any) object {
		return object{"type": "Feature", "geometry": object{"type": kind, "coordinates": coordinates}, "properties": properties}
	}
	at := func(node int) [2]float64 { return [2]float64{p.Places[node].Lon, p.Places[node].Lat} }
	var lines []object
	points := []object{feature("Point", at(0), object{"id": id(p, 0), "depot": true})}
	for r, summary := range summarise(p, routes) {
		var line [][2]float64
		for _, v := range visits(p, r+1, routes[r]) {
			if line = append(line, at(v.node)); v.node != 0 {
				points = append(points, feature("Point", at(v.node), v))
			}
		}
		lines = append(lines, feature("LineString", line, summary))
	}
	return json.NewEncoder(w).Encode(object{"type": "FeatureCollection", "version": version, "features": append(lines, points...)})
}
