// Package osrmtest stands in for OSRM's table service in tests. It holds requests
// to the service's reference, and answers from a made-up map.
package osrmtest

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// The map has roads everywhere up to these latitudes.
const (
	// Shore ends the mainland. No road leads back from beyond it.
	Shore = 53
	// Edge ends the map. A place beyond it snaps to it.
	Edge = 54
)

// A Service is a table service whose --max-table-size is TableSize.
type Service struct {
	TableSize int
	// Requests and Cells count what it has answered.
	Requests, Cells atomic.Int64
}

// A Location is a longitude and a latitude.
type Location [2]float64

// Leg returns the seconds and metres between two locations, if there is a road.
// Eastward legs are slower.
func Leg(from, to Location) (seconds, metres float64, ok bool) {
	metres = math.Round(70_000*math.Abs(to[0]-from[0]) + 111_000*math.Abs(to[1]-from[1]))
	if seconds = metres / 20; to[0] > from[0] {
		seconds = metres / 16
	}
	return seconds, metres, from[1] <= Shore || to[1] > Shore
}

var (
	tablePath  = regexp.MustCompile(`^/table/v1/[\w.~:-]+/([^/]+)$`)
	coordinate = regexp.MustCompile(`^(-?\d+(?:\.\d+)?),(-?\d+(?:\.\d+)?)$`)
)

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, code := s.answer(r)
	if code != "Ok" {
		w.WriteHeader(http.StatusBadRequest)
		// OSRM, too, quotes the URL in its complaints.
		answer = map[string]any{"message": fmt.Sprintf("Malformed close to %q", r.URL)}
	}
	answer["code"] = code
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *Service) answer(r *http.Request) (answer map[string]any, code string) {
	q, code := parse(r)
	if code != "Ok" {
		return nil, code
	}
	// The limit is on the product, not on either side or on the coordinates.
	cells := len(q.sources) * len(q.destinations)
	if cells > s.TableSize*s.TableSize {
		return nil, "TooBig"
	}
	s.Requests.Add(1)
	s.Cells.Add(int64(cells))
	tables := map[string][][]any{}
	for _, from := range q.sources {
		durations, distances := make([]any, len(q.destinations)), make([]any, len(q.destinations))
		for j, to := range q.destinations {
			if seconds, metres, ok := Leg(from, to); ok {
				durations[j], distances[j] = seconds, metres
			}
		}
		tables["duration"], tables["distance"] = append(tables["duration"], durations), append(tables["distance"], distances)
	}
	answer = map[string]any{"sources": waypoints(q.sources), "destinations": waypoints(q.destinations)}
	for _, name := range q.annotations {
		answer[name+"s"] = tables[name]
	}
	return answer, "Ok"
}

func waypoints(locations []Location) (list []map[string]any) {
	for _, l := range locations {
		list = append(list, map[string]any{"name": "", "location": l})
	}
	return list
}

// A query is a request with its coordinates snapped to the map.
type query struct {
	sources, destinations []Location
	annotations           []string
}

func parse(r *http.Request) (q query, code string) {
	path := tablePath.FindStringSubmatch(r.URL.Path)
	if path == nil || r.Method != http.MethodGet {
		return q, "InvalidUrl"
	}
	var all []Location
	for text := range strings.SplitSeq(path[1], ";") {
		parts := coordinate.FindStringSubmatch(text)
		if parts == nil {
			return q, "InvalidQuery"
		}
		lon, _ := strconv.ParseFloat(parts[1], 64)
		lat, _ := strconv.ParseFloat(parts[2], 64)
		if math.Abs(lon) > 180 || math.Abs(lat) > 90 {
			return q, "InvalidOptions"
		}
		all = append(all, Location{lon, min(lat, Edge)})
	}
	q = query{all, all, []string{"duration"}}
	// Semicolons are part of the values, which net/url does not allow.
	for option := range strings.FieldsFuncSeq(r.URL.RawQuery, func(r rune) bool { return r == '&' }) {
		switch name, value, _ := strings.Cut(option, "="); {
		case name == "sources":
			q.sources = pick(all, value)
		case name == "destinations":
			q.destinations = pick(all, value)
		case name == "annotations" && slices.Contains([]string{"duration", "distance", "duration,distance", "distance,duration"}, value):
			q.annotations = strings.Split(value, ",")
		case name != "generate_hints" || value != "true" && value != "false":
			return q, "InvalidQuery"
		}
	}
	if len(all) < 2 || q.sources == nil || q.destinations == nil {
		return q, "InvalidOptions"
	}
	return q, "Ok"
}

// pick returns the locations that a list of indices names, or nil if it is invalid.
func pick(all []Location, list string) (picked []Location) {
	for text := range strings.SplitSeq(list, ";") {
		i, err := strconv.Atoi(text)
		if err != nil || i < 0 || i >= len(all) {
			return nil
		}
		picked = append(picked, all[i])
	}
	return picked
}
