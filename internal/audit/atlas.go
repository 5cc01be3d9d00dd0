package audit

import (
	"math"
	"strings"

	"github.com/dray-fleet/dray/freight"
)

// A spot is where a truck can stand: a place, or a point along a road.
type spot struct {
	freight.Place
	midRoad bool
}

// opening returns the first moment from now on at which the spot is open.
func (s *spot) opening(now float64) float64 {
	if s.Opens == s.Closes {
		return now
	}
	length := s.Closes - s.Opens
	if length < 0 {
		length += 1440
	}
	opened := s.Opens + 1440*math.Floor((now-s.Opens)/1440)
	if now <= opened+length+slack {
		return now
	}
	return opened + 1440
}

func mayVisit(t *freight.Truck, zone string) bool {
	if strings.HasPrefix(t.Type, "terminal-") {
		return zone == t.Type
	}
	return t.Type != "region" || zone != "port"
}

// An atlas is what holds for every truck: roads, speeds, hours and terminals.
type atlas struct {
	roads     *freight.Roads
	sites     map[freight.Site]int
	speeds    []freight.Speed
	euHours   bool
	terminals []spot
	delays    []freight.TerminalDelay
}

func newAtlas(day *freight.Day) *atlas {
	m := &atlas{roads: day.Roads, sites: map[freight.Site]int{}, speeds: day.Rules.Speeds, euHours: day.Rules.Hours == "eu"}
	if day.Roads != nil {
		for i, site := range day.Roads.Sites {
			m.sites[site] = i
		}
	}
	for _, p := range day.Terminals {
		m.terminals = append(m.terminals, spot{Place: p})
	}
	if day.Disruptions != nil {
		m.delays = day.Disruptions.Delays
	}
	return m
}

func (m *atlas) leg(from, to *spot) freight.Leg {
	if m.roads == nil || from.midRoad || to.midRoad {
		return estimate(from, to)
	}
	site := func(s *spot) int { return m.sites[freight.Site{Name: s.Name, Lat: s.Lat, Lon: s.Lon}] }
	return m.roads.Legs[site(from)*len(m.roads.Sites)+site(to)]
}

func estimate(from, to *spot) freight.Leg {
	const radian = math.Pi / 180
	north, east := math.Sin((to.Lat-from.Lat)*radian/2), math.Sin((to.Lon-from.Lon)*radian/2)
	km := 1.2 * 2 * 6371 * math.Asin(math.Sqrt(north*north+math.Cos(from.Lat*radian)*math.Cos(to.Lat*radian)*east*east))
	return freight.Leg{Km: km, Minutes: 60 * (min(km, 10)/20 + min(max(km-10, 0), 25)/50 + max(km-35, 0)/70)}
}

// speed returns the factor on speed now, and until when it holds.
func (m *atlas) speed(now float64) (factor, until float64) {
	if len(m.speeds) == 0 {
		return 1, never
	}
	factor = m.speeds[len(m.speeds)-1].Factor
	for midnight := 1440 * math.Floor(now/1440); ; midnight += 1440 {
		for _, s := range m.speeds {
			if midnight+s.From > now+hair {
				return factor, midnight + s.From
			}
			factor = s.Factor
		}
	}
}

// delay returns for how long a truck that reaches a spot now is held there.
func (m *atlas) delay(at *spot, now float64) (minutes float64) {
	for _, d := range m.delays {
		if t := &m.terminals[d.Terminal-1]; t.Lat == at.Lat && t.Lon == at.Lon && d.From <= now && now < d.Until {
			minutes += d.Minutes
		}
	}
	return minutes
}
