package audit

import (
	"math"

	"github.com/dray-fleet/dray/freight"
)

// follow checks that the truck's timeline goes on as a driver's log does, and
// moves the truck to where that ends. Either may cut a stretch into more pieces.
func (t *truck) follow(d *driver, orderID string) error {
	for i := 0; i < len(d.log); i++ {
		want := d.log[i]
		for i+1 < len(d.log) && d.log[i+1].activity == want.activity {
			i++
			want.end, want.to, want.km = d.log[i].end, d.log[i].to, want.km+d.log[i].km
		}
		if want.end-want.before.now < slack {
			continue
		}
		got := t.read(orderID, want.end)
		if got.Activity != want.activity || !near(got.Begin, want.before.now) || !near(got.End, want.end) ||
			!near(got.Km, want.km) || !lies(got.From, want.before.at) || !lies(got.To, want.to) {
			rule := want.rule
			if got.End > want.end+slack && i+1 < len(d.log) && d.log[i+1].rule == Breaks {
				rule = Breaks
			}
			return breach(rule, "%s should have %q for %q from %v to %v, over %v km to %v, %v, but has %q for %q from %v to %v, over %v km to %v",
				t.ID, want.activity, orderID, want.before.now, want.end, want.km, want.to.Lat, want.to.Lon,
				got.Activity, got.Order, got.Begin, got.End, got.Km, got.To)
		}
		t.km += want.km
		if want.activity != freight.DrivingEmpty {
			t.loadedKm += want.km
		}
		if want.to == d.at && d.at.midRoad {
			// Positions are rounded, and later legs start from the rounded one.
			d.at.Lat, d.at.Lon = float64(got.To.Lat), float64(got.To.Lon)
		}
	}
	t.skipInstants()
	t.driver = *d
	return nil
}

// read takes the next stretch of one activity for an order off the timeline, up to a time.
func (t *truck) read(orderID string, until float64) (stretch freight.Segment) {
	for t.skipInstants(); len(t.unread) > 0 && t.unread[0].Order == orderID; t.skipInstants() {
		next := t.unread[0]
		switch {
		case stretch.Activity == "":
			stretch = next
		case next.Activity == stretch.Activity && near(next.Begin, stretch.End) && !near(stretch.End, until):
			stretch.End, stretch.To, stretch.Km = next.End, next.To, stretch.Km+next.Km
		default:
			return stretch
		}
		t.unread = t.unread[1:]
	}
	return stretch
}

func (t *truck) skipInstants() {
	for len(t.unread) > 0 && math.Abs(t.unread[0].End-t.unread[0].Begin) < slack && t.unread[0].Km < 10*slack {
		t.unread = t.unread[1:]
	}
}

// lies reports whether a position is within a few metres of a spot.
func lies(p freight.Position, s *spot) bool {
	return math.Abs(float64(p.Lat)-s.Lat) < 5e-5 && math.Abs(float64(p.Lon)-s.Lon) < 5e-5
}
