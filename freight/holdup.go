package freight

// HoldupKm is how near to a [Holdup] a stop must be, by road, to count as its place.
const HoldupKm = 0.3

// A Holdup is a delay or a closure at a place. Unlike a [TerminalDelay], every truck knows of it.
type Holdup struct {
	Point
	From, Until float64
	// Minutes is the delay to each truck that arrives in that time. With 0, the place is closed.
	Minutes float64
}

// sitOut takes the walk through the holdups where it has just arrived, and
// returns the first moment from ready at which none of them closes the place.
func (w *walk) sitOut(ready float64) float64 {
	held := 0.0
	for i := range w.rules.Holdups {
		if h := &w.rules.Holdups[i]; h.covers(w.At, w.Free) {
			held += h.Minutes
		}
	}
	w.spend(Held, held)
	for moved := true; moved; {
		moved, ready = false, w.At.nextOpen(max(ready, w.Free))
		for i := range w.rules.Holdups {
			if h := &w.rules.Holdups[i]; h.Minutes == 0 && h.covers(w.At, ready) {
				moved, ready = true, h.Until
			}
		}
	}
	return ready
}

func (h *Holdup) covers(stop *Stop, now float64) bool {
	return h.From <= now && now < h.Until && h.Km(&stop.Point) <= HoldupKm
}
