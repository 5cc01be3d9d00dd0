package freight

import "math"

func onGlobe(lat, lon float64) bool { return math.Abs(lat) <= 90 && math.Abs(lon) <= 180 }

// An area is the box of latitudes and longitudes around some places. Longitudes
// count from the first place's, so the box may straddle the date line.
type area struct {
	filled       bool
	meridian     float64
	south, north float64
	west, east   float64
}

func (a *area) offset(lon float64) float64 {
	switch d := lon - a.meridian; {
	case d > 180:
		return d - 360
	case d < -180:
		return d + 360
	default:
		return d
	}
}

func (a *area) add(p *Place) {
	if !onGlobe(p.Lat, p.Lon) {
		return
	}
	if !a.filled {
		*a = area{filled: true, meridian: p.Lon, south: p.Lat, north: p.Lat}
	}
	lon := a.offset(p.Lon)
	a.south, a.north = min(a.south, p.Lat), max(a.north, p.Lat)
	a.west, a.east = min(a.west, lon), max(a.east, lon)
}

// kmTo returns the distance from the box to a position, and 0 if the box is empty.
func (a *area) kmTo(lat, lon float64) float64 {
	if !a.filled {
		return 0
	}
	lon = a.offset(lon)
	edge := PointAt(min(max(lat, a.south), a.north), min(max(lon, a.west), a.east))
	p := PointAt(lat, lon)
	return edge.Km(&p) / detour
}

// within reports whether a position is on the globe and at most km from the box.
func (a *area) within(km, lat, lon float64) bool {
	if !onGlobe(lat, lon) {
		return false
	}
	// No degree is longer than this, which settles nearly every place without trigonometry.
	const degreeKm = earthRadiusKm * math.Pi / 180
	degrees := math.Abs(lat-a.south) + math.Abs(lon-(a.meridian+a.west))
	return degrees*degreeKm <= km || a.kmTo(lat, lon) <= km
}
