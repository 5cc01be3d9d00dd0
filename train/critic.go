package train

import (
	"math"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/grow"
	"github.com/dray-fleet/dray/internal/nn"
)

// horizons are the minutes ahead at which the critic compares work with trucks.
var horizons = [...]float64{0, 30, 60, 100, 150, 220, 320, 460, 700, math.Inf(1)}

const (
	perHorizon  = 5
	criticWidth = perHorizon*len(horizons) + 6
)

// describe writes the central critic's features: at each horizon, the orders and
// work that fall due and the trucks' time that is already spoken for, all per
// truck, with the same for the port. Scale is the unit of the day's costs.
func (t *tally) describe(now, scale float64, features []float32) {
	var sums [len(horizons)]struct{ orders, work, portWork, busy, portBusy float64 }
	h, due := 0, sums[0]
	for _, job := range t.left {
		for ; job.Deadline > now+horizons[h]; h++ {
			sums[h] = due
		}
		due.orders++
		due.work += job.Haul.Minutes
		if job.Type == freight.PortZone {
			due.portWork += job.Haul.Minutes
		}
	}
	for ; h < len(horizons); h++ {
		sums[h] = due
	}

	portTrucks, remote := 0.0, 0.0
	for i := range t.trucks {
		truck := &t.trucks[i]
		back := t.remote[i]
		remote += back
		busy := max(0, truck.Free-now) + back/2
		if truck.Type == freight.PortZone {
			portTrucks++
		}
		for h, horizon := range horizons {
			taken := min(busy, horizon+15)
			sums[h].busy += taken
			if truck.Type == freight.PortZone {
				sums[h].portBusy += taken
			}
		}
	}

	trucks := float64(len(t.trucks))
	for h, s := range sums {
		span, f := min(horizons[h], 900)+60, features[perHorizon*h:]
		f[0] = soften(100 * s.orders / trucks / span)
		f[1] = soften(s.work / trucks / span)
		f[2] = soften(s.busy / trucks / min(span, 150))
		f[3] = soften((s.work + s.busy - trucks*min(horizons[h], 900)) / trucks / 100)
		f[4] = soften((s.portWork + s.portBusy) / max(portTrucks, 1) / span)
	}
	last := now
	if len(t.left) > 0 {
		last = t.left[len(t.left)-1].Deadline
	}
	f := features[perHorizon*len(horizons):]
	f[0] = soften((last - now) / 300)
	f[1] = soften(remote / trucks / 30)
	f[2] = float32(math.Log(trucks) - 2)
	f[3] = float32(math.Log(scale/trucks) - 5)
	f[4] = soften(100 * trucks / scale)
	f[5] = soften(100 * sums[0].orders / scale)
}

// soften is x near zero, and grows as a square root further out.
func soften(x float64) float32 { return float32(x / math.Sqrt(1+math.Abs(x)/2)) }

// criticise works out each step's advantage, by generalised advantage estimation
// with both rates per minute, and moves the critic towards the costs that followed.
func (l *actorCritic) criticise(p *play, states nn.Matrix, scale float64) {
	p.criticGrad = grow.Resize(p.criticGrad, len(l.critic.weights))
	clear(p.criticGrad)
	p.loss = 0
	if len(p.steps) == 0 {
		return
	}
	tape := l.criticNet.Forward(&p.ws, l.critic.weights, states)
	misses := p.ws.Matrix(len(p.steps), 1)
	var next step
	nextEstimate := 0.0
	for t := len(p.steps) - 1; t >= 0; t-- {
		st, estimate := &p.steps[t], float64(tape.Out.Row(t)[0])
		minutes := max(next.now-st.now, 0)
		gamma, lambda := math.Pow(l.settings.Gamma, minutes), math.Pow(l.settings.Lambda, minutes)
		st.advantage = estimate - st.cost/scale - gamma*nextEstimate + gamma*lambda*next.advantage
		st.toGo = st.cost + next.toGo
		misses.Row(t)[0] = float32(st.advantage / float64(len(p.steps)))
		p.loss += st.advantage * st.advantage / float64(len(p.steps))
		next, nextEstimate = *st, estimate
	}
	l.criticNet.Backward(&p.ws, l.critic.weights, p.criticGrad, tape, misses)
}
