package sim

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// excuses explain, at the end of a day, why orders were left undone.
type excuses struct {
	*World
	done  []bool
	types []freight.Zone
	// rested lists the trucks by their time at the wheel, the least first.
	rested []int
}

func newExcuses(w *World, done []bool) *excuses {
	e := &excuses{World: w, done: done, types: make([]freight.Zone, len(w.trucks))}
	for i := range w.trucks {
		e.types[i], e.rested = w.trucks[i].Type, append(e.rested, i)
	}
	slices.SortFunc(e.rested, func(a, b int) int { return cmp.Compare(w.trucks[a].Driven, w.trucks[b].Driven) })
	slices.Sort(e.types)
	e.types = slices.Compact(e.types)
	return e
}

// never says why no truck could have done an order even as its first of the day.
var never = map[freight.Refusal]string{
	freight.PastCutoff:       "no truck could meet its cut-off",
	freight.PastDrivingLimit: "no truck could do it and get home within 9 hours of driving",
	freight.PastShiftEnd:     "no truck could do it and be home by the end of its shift",
	freight.Unreachable:      "there is no road to it, for it, or home from it",
	freight.NoChassis:        "it needs a chassis, and no truck that may do it may visit a terminal",
	freight.Forbidden:        "every truck that could do it is forbidden",
	freight.LacksSkill:       "no truck that may do it has the skills",
	freight.NoPort:           "no truck may enter the port",
	freight.OutsideZone:      "no truck may visit both of its ends",
}

// crowded says why no truck could do it after its other work.
var crowded = map[freight.Refusal]string{
	freight.Allowed:          "it waited for another truck until it was too late for those that were free",
	freight.PastCutoff:       "no truck was free in time for its cut-off",
	freight.PastDrivingLimit: "no truck had enough driving time left",
	freight.PastShiftEnd:     "no truck had enough of its shift left",
	freight.Unreachable:      "no truck was at a place with a road to it",
}

// unserved gives the gravest reason of the truck that came nearest to being allowed.
func (e *excuses) unserved(number int32) string {
	rules, job := e.setup.Rules, &e.setup.Jobs[number]
	if e.story != nil {
		job = e.story.orders[number].job
	}
	nearest := freight.PinnedElsewhere
	for _, truckType := range e.types {
		nearest = min(nearest, rules.Refuses(truckType, job))
	}
	if nearest != freight.Allowed {
		return never[nearest]
	}
	if job.Follows != freight.Nobody && !e.done[job.Follows] {
		return fmt.Sprintf("it follows %s, which was not done", e.setup.Day.Orders[job.Follows].ID)
	}

	// from is when the order could first have been taken, and last when it was last amended.
	from, last, prefix := job.Release, job.Release, ""
	if e.story != nil {
		o := &e.story.orders[number]
		if o.posted != nil {
			job = o.posted
		}
		from, last = max(from, o.since), max(last, o.postedAt)
		if o.dropped {
			prefix = "its truck broke down, and "
		}
	}
	fresh, spent, declined := freight.PinnedElsewhere, freight.PinnedElsewhere, false
	for _, i := range e.rested {
		if gravest(spent) <= freight.PastDrivingLimit && rules.EUHours && rules.Speeds == nil && e.trucks[i].Driven+job.Driving() > freight.MaxDriving+1 {
			break // No truck from here on comes nearer.
		}
		if fresh == freight.Allowed && noNearer(rules, &e.trucks[i].State, job, from, spent) || noNearer(rules, &e.setup.Trucks[i], job, from, fresh) {
			continue
		}
		if refusal := rules.Refuses(e.trucks[i].Type, job) | rules.Price(&e.setup.Trucks[i], job, from).Refusal; refusal != freight.Allowed {
			// In lighter traffic after its other work, a truck may manage what it could not first thing.
			if v := &e.trucks[i]; rules.Speeds == nil || !e.options.looksAhead() || v.broken || rules.Price(&v.State, job, from).Refusal != freight.Allowed {
				fresh = min(fresh, refusal)
				continue
			}
		}
		fresh = freight.Allowed
		if v := &e.trucks[i]; !v.broken {
			refusal := rules.Price(&v.State, job, from).Refusal
			if refusal == freight.Allowed && e.options.looksAhead() {
				return prefix + crowded[freight.Allowed]
			}
			declined = declined || refusal == freight.Allowed && v.Priced()
			spent = min(spent, cmp.Or(refusal, rules.Price(&v.State, job, last).Refusal))
		}
	}
	switch {
	case fresh != freight.Allowed:
		return prefix + never[gravest(fresh)]
	case declined:
		return prefix + "a charter left it to other trucks until it was too late"
	case spent == freight.PinnedElsewhere:
		return "every truck that could do it broke down"
	default:
		return prefix + crowded[gravest(spent)]
	}
}

// noNearer reports whether a truck is plainly kept from a job by a reason as grave as the nearest refusal so far.
func noNearer(rules *freight.Rules, truck *freight.State, job *freight.Job, now float64, nearest freight.Refusal) bool {
	return nearest != freight.Allowed && rules.Rebuffs(truck, job, now, gravest(nearest))
}

func gravest(r freight.Refusal) freight.Refusal { return 1 << bits.Len16(uint16(r)) >> 1 }
