package exchange

import "math"

// Temperatures are in minutes of lateness. These figures were chosen on generated
// days of seeds 1000 to 1015, and results change little with any of them.
const (
	// A spell starts at baseHeat plus heatPerCost times the mean cost of an order, up to maxHeat, and cools by a factor.
	baseHeat    = 5
	heatPerCost = 1.5
	maxHeat     = 80
	cooling     = 20
	// Talks of fewer rounds than longTalks start cooler, having no time to come back from afar.
	longTalks = 3000
	// The weight of an empty kilometre falls likewise. While most orders are on time, it is all that tells drafts apart.
	firstGuide = 0.12
	lastGuide  = 0.025
	// polish is the share of a spell after which it only improves on the best drafts.
	polish = 0.95
	// A spell takes spellEffort rounds an order, and at least leastSpell. Several short ones beat one long one.
	spellEffort = 12
	leastSpell  = 200
)

// The heat is how far a round may stray from the best matching.
type heat struct {
	// start is the spell's first temperature, or 0 until the members have priced their schedules.
	start float64
	// temperature is the scale of the noise on a quote, and guide the weight of an empty kilometre.
	temperature, guide float64
	polishing          bool
	// A long search is a series of spells, each from the best drafts so far. This one
	// began at a round and a share of the way, and is so much hotter than the first.
	round        int
	since, boost float64
}

// warm sets the heat for a share of the way through the talks.
func (t *Talks) warm(progress float64) {
	h := &t.heat
	if progress = t.spell(progress); h.start == 0 && t.rounds > 0 {
		h.start = min(baseHeat+heatPerCost*t.meanCost(), maxHeat) * math.Sqrt(min(float64(t.agenda.Rounds+1)/longTalks, 1))
	}
	if progress < polish {
		h.temperature = h.start * (1 + h.boost*(1-progress)) * math.Pow(cooling, -progress/polish)
		h.guide = firstGuide * math.Pow(lastGuide/firstGuide, progress/polish)
		return
	}
	if !h.polishing {
		t.backToBest()
	}
	h.temperature, h.guide, h.polishing = 0, KmWeight, true
}

// spell returns the share of the present spell that has gone, having begun the next if that was all of it.
func (t *Talks) spell(progress float64) float64 {
	h := &t.heat
	if t.rounds-h.round >= t.spellRounds {
		t.backToBest()
		*h = heat{round: t.rounds, since: progress, boost: 2 * t.rng.Float64()}
	}
	return max(float64(t.rounds-h.round)/float64(t.spellRounds), (progress-h.since)/(1-h.since))
}
