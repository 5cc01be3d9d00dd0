package exchange

import (
	"math"
	"os"
	"strconv"
)

func K(name string, d float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv(name), 64); err == nil {
		return v
	}
	return d
}

var (
	baseHeat     = K("BH", 5)
	heatPerCost  = K("HC", 1.5)
	maxHeat      = K("MH", 80)
	cooling      = K("CO", 20)
	firstGuide   = K("G0", 0.12)
	lastGuide    = K("G1", 0.025)
	longTalks    = K("LT", 3000)
	polish       = K("PO", 0.95)
	tailShare    = K("PT", 0.4)
	emptyShare   = K("PE", 0.4)
	runShare     = K("PL", 0.55)
	scatterShare = K("PR", 0.1)
	jitter       = K("JI", 160)
	margin0      = K("M0", 15)
	marginT      = K("MT", 4)
	aimedShare = K("AI", 0.25)
	anchorDraws = int(K("AN", 8))
)

// The heat is how far a round may stray from the best matching.
type heat struct {
	// start is the first temperature, or 0 until the members have priced their schedules.
	start float64
	// temperature is the scale of the noise on a quote, in minutes of lateness, and
	// guide is the weight of an empty kilometre.
	temperature, guide float64
	polishing bool
}

// warm sets the heat for a share of the way through the talks. Short talks stay
// cool, having no time to come back from afar. The last rounds polish the best drafts.
func (t *Talks) warm(progress float64) {
	h := &t.heat
	if h.start == 0 && t.rounds > 0 {
		h.start = min(baseHeat+heatPerCost*t.meanCost(), maxHeat) * math.Sqrt(min(float64(t.agenda.Rounds+1)/longTalks, 1))
	}
	if progress < polish {
		h.temperature = h.start * math.Pow(cooling, -progress/polish)
		h.guide = firstGuide * math.Pow(lastGuide/firstGuide, progress/polish)
		if t.agenda.Rounds < 200 {
			h.guide = KmWeight
		}
		return
	}
	if !h.polishing {
		t.backToBest()
	}
	h.temperature, h.guide, h.polishing = 0, KmWeight, true
}
