package cvrp

import "math"

const (
	earthRadius = 6371 // km
	radians     = math.Pi / 180
)

// A LatLon is a position on the globe, in degrees.
type LatLon struct{ Lat, Lon float64 }

// Project maps a place to a plane in kilometres, with x to the east and y to the
// north of the centre. The projection is azimuthal equidistant: distances from the
// centre are true, and within 500 km of it all others are right to about 0.1%.
func (centre LatLon) Project(place LatLon) Point {
	sin0, cos0 := math.Sincos(centre.Lat * radians)
	sinLat, cosLat := math.Sincos(place.Lat * radians)
	sinLon, cosLon := math.Sincos((place.Lon - centre.Lon) * radians)
	east, north := cosLat*sinLon, float64(cos0*sinLat)-float64(sin0*cosLat*cosLon)
	arc := earthRadius * math.Atan2(math.Hypot(east, north), sin0*sinLat+cos0*cosLat*cosLon)
	sin, cos := math.Sincos(math.Atan2(north, east))
	return Point{arc * cos, arc * sin}
}
