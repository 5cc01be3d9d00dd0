package freight

import "math"

const (
	earthRadiusKm = 6371.0
	// detour turns a great-circle distance into a road distance.
	detour = 1.2
)

// A Point is a position on the globe as a unit vector, which makes a distance
// one square root and no trigonometry.
type Point struct{ X, Y, Z float64 }

// PointAt returns the point at a latitude and longitude in degrees.
func PointAt(lat, lon float64) Point {
	sinLat, cosLat := math.Sincos(lat * (math.Pi / 180))
	sinLon, cosLon := math.Sincos(lon * (math.Pi / 180))
	return Point{cosLat * cosLon, cosLat * sinLon, sinLat}
}

// haversine returns the haversine of the angle between two points.
func (p *Point) haversine(q *Point) float64 {
	dx, dy, dz := p.X-q.X, p.Y-q.Y, p.Z-q.Z
	return (dx*dx + dy*dy + dz*dz) / 4
}

// Km returns the road distance to q: 1.2 times the haversine distance.
func (p *Point) Km(q *Point) float64 {
	h := p.haversine(q)
	if h > seriesLimit {
		return 2 * detour * earthRadiusKm * math.Asin(math.Sqrt(min(h, 1)))
	}
	return nearbyKm(h)
}

// seriesLimit is the haversine of about 400 km. Up to there, the arcsine's series is
// exact to the last bit or two, and far quicker.
const seriesLimit = 1e-3

func nearbyKm(h float64) float64 {
	return 2 * detour * earthRadiusKm * math.Sqrt(h) * (1 + h*(1.0/6+h*(3.0/40+h*(5.0/112+h*(35.0/1152)))))
}

// DriveMinutes returns the time for one leg: the first 10 km at 20 km/h, the
// next 25 km at 50 km/h and the rest at 70 km/h.
func DriveMinutes(km float64) float64 {
	// Each stretch is faster than the last, so the lowest of the three lines applies.
	// Distances are never negative or NaN, so their bits compare as they do, and faster.
	return math.Float64frombits(min(math.Float64bits(3*km), math.Float64bits(18+1.2*km), math.Float64bits(30+6.0/7*km)))
}

// driveKm is the inverse of [DriveMinutes].
func driveKm(minutes float64) float64 {
	return later(later(minutes/3, (minutes-18)/1.2), (minutes-30)*7/6)
}

// surelyWithin reports, without a square root, that the drive to q is well under so many minutes.
func (p *Point) surelyWithin(minutes float64, q *Point) bool {
	h, reach := p.haversine(q), (minutes-31)*(0.999*7/6/(2*detour*earthRadiusKm))
	return reach > 0 && h < reach*reach && h < seriesLimit
}

// A Leg is the time and distance of some driving.
type Leg struct{ Minutes, Km float64 }

// Drive returns the leg from one stop straight to another, at the usual speed.
// It is infinite if there is no road.
func (r *Rules) Drive(from, to *Stop) Leg {
	h := from.haversine(&to.Point)
	if h > seriesLimit || r.Roads != nil {
		return r.driveOtherwise(from, to)
	}
	km := nearbyKm(h)
	return Leg{DriveMinutes(km), km}
}

// driveOtherwise holds Drive's rarer cases, so that its usual one needs no stack.
func (r *Rules) driveOtherwise(from, to *Stop) Leg {
	if r.Roads != nil && from.Site != OffRoads && to.Site != OffRoads {
		return r.Roads.Legs[int(from.Site)*len(r.Roads.Sites)+int(to.Site)]
	}
	km := from.Km(&to.Point)
	return Leg{DriveMinutes(km), km}
}
