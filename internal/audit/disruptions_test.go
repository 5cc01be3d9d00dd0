package audit_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/freight"
)

// withDisruptions returns a copy of a day, and its disruptions for the caller to change.
func withDisruptions(d *day) (*day, *disruptions) {
	copied, list := *d, *cmp.Or(d.Disruptions, &disruptions{})
	copied.Disruptions = &disruptions{
		Noise: slices.Clone(list.Noise), Breakdowns: slices.Clone(list.Breakdowns), Cancellations: slices.Clone(list.Cancellations),
		Changes: slices.Clone(list.Changes), Delays: slices.Clone(list.Delays),
	}
	return &copied, copied.Disruptions
}

type decision struct {
	order, truck string
	depart       float64
}

func decisionsBefore(p *plan, now float64) (made []decision) {
	for _, a := range p.Assignments {
		made = append(made, decision{a.Order, a.Truck, a.Depart})
	}
	for _, cut := range p.Interrupted {
		made = append(made, decision{cut.Order, cut.Truck, cut.Depart})
	}
	slices.SortFunc(made, func(a, b decision) int { return cmp.Or(cmp.Compare(a.depart, b.depart), cmp.Compare(a.order, b.order)) })
	return slices.DeleteFunc(made, func(d decision) bool { return d.depart >= now })
}

func sameBefore(now float64, with, without *plan) error {
	if a, b := decisionsBefore(with, now), decisionsBefore(without, now); !slices.Equal(a, b) {
		return fmt.Errorf("a disruption at %v changes earlier decisions from %v to %v", now, b, a)
	}
	return nil
}

// pluck removes a random element from a list, if it has any.
func pluck[T any](rng *rand.Rand, list *[]T) (plucked T, ok bool) {
	if len(*list) == 0 {
		return plucked, false
	}
	i := rng.IntN(len(*list))
	plucked, *list = (*list)[i], slices.Delete(slices.Clone(*list), i, i+1)
	return plucked, true
}

func TestNobodyLearnsOfADisruptionEarly(t *testing.T) {
	forDays(t, 2, func(c trial) error {
		if c.day.Disruptions == nil {
			return nil
		}
		rng, full := rand.New(rand.NewPCG(c.options.Seed, 1)), c.run(c.day)
		calmer, list := withDisruptions(c.day)
		// Whatever is taken away, nothing may change before the first of it.
		first := math.Inf(1)
		if b, ok := pluck(rng, &list.Breakdowns); ok {
			first = min(first, b.At)
		}
		if cancelled, ok := pluck(rng, &list.Cancellations); ok {
			first = min(first, cancelled.At)
		}
		if change, ok := pluck(rng, &list.Changes); ok {
			first = min(first, change.At)
		}
		if delay, ok := pluck(rng, &list.Delays); ok {
			first = min(first, delay.From)
		}
		made := decisionsBefore(full, first)
		list.Noise = slices.DeleteFunc(list.Noise, func(n freight.Noise) bool {
			return !slices.ContainsFunc(made, func(d decision) bool { return d.order == n.Order })
		})
		return sameBefore(first, full, c.run(calmer))
	})
}

// Random times seldom hit the very end of a step, or one container again and again. These are aimed.
func TestAimedDisruptionsBreakNoRule(t *testing.T) {
	forDays(t, 4, func(c trial) error {
		d := rand.New(rand.NewPCG(c.options.Seed, 2))
		hit, list := withDisruptions(c.day)
		p, now, victim := c.run(hit), 0.0, ""
		for range 4 {
			truck, step, ok := aim(d, p, now, victim)
			if !ok {
				break
			}
			// Whole seconds tie exactly with a step's ends, or not at all.
			now, victim = math.Round(60*[]float64{step.Begin, step.End, (step.Begin + step.End) / 2}[d.IntN(3)])/60, step.Order
			switch d.IntN(6) {
			case 0:
				list.Cancellations = append(list.Cancellations, freight.Cancellation{Order: victim, At: now})
			case 1:
				list.Changes = append(list.Changes, freight.DeadlineChange{Order: victim, At: now, Deadline: now})
			default:
				list.Breakdowns = append(list.Breakdowns, freight.Breakdown{Truck: truck, At: now})
			}
			before := p
			p = c.run(hit)
			if err := cmp.Or(c.check(hit, p), sameBefore(now, p, before)); err != nil {
				if *onlySeed >= 0 {
					c.Logf("plan with the aimed disruptions: %s", asJSON(c.T, p))
				}
				return fmt.Errorf("with %+v: %w", *list, err)
			}
		}
		return nil
	})
}

// aim picks a step that begins from now on, and is for the victim if any is.
func aim(d *rand.Rand, p *plan, now float64, victim string) (truck string, step freight.Segment, ok bool) {
	best := 0.0
	for _, line := range p.Timelines {
		for _, s := range line.Segments {
			score := d.Float64()
			if s.Order == victim {
				score++
			}
			if s.Order != "" && s.Begin >= now && score > best {
				truck, step, ok, best = line.Truck, s, true, score
			}
		}
	}
	return truck, step, ok
}
