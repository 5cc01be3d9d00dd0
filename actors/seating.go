package actors

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/dray-fleet/dray/actors/internal/link"
	"github.com/dray-fleet/dray/actors/internal/wire"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// A worker's first batch has longer than the others, for the rules and the policies to reach it and be loaded.
const (
	musterTime           = 5 * time.Second
	musterBytesPerSecond = 1 << 20
)

// admit takes in the workers that have joined, which it does only before a turn's news.
// It returns false while the hub is still waiting for its first ones.
func (r *roster) admit() bool {
	if changed, ready := r.hub.update(&r.roll); !changed {
		return ready
	}
	r.dropHosts()
	for _, m := range r.roll.members {
		if !slices.ContainsFunc(r.hosts, func(h *host) bool { return h.worker == m }) {
			r.hosts = append(r.hosts, r.hostAt(m))
		}
	}
	r.deal()
	// A live fleet can grow, so the hub lets a worker name a truck that is not there.
	strays := maps.Clone(r.roll.owners)
	for i := range r.setup.Day.Trucks {
		delete(strays, r.setup.Day.Trucks[i].ID)
	}
	if len(strays) > 0 {
		r.hub.options.Logger.Warn("some carriers' trucks are not in the fleet", zap.Strings("trucks", slices.Sorted(maps.Keys(strays))))
	}
	return true
}

// hostAt returns a host that sends a worker the muster with its first batch.
func (r *roster) hostAt(m *member) *host {
	muster := &wire.Muster{Epoch: r.epoch, Rules: r.setup.Rules}
	if len(r.fleet) > 0 {
		muster.Foresight = r.fleet[0].Mind().Foresight
	}
	if m.OwnPolicy {
		muster.Types = typesOf(r.setup.Day)
	} else {
		muster.Policies = r.policies
	}
	encoder := &wire.Encoder{}
	return &host{worker: m, send: func(messages batch) {
		patience := r.hub.options.Deadline
		if muster != nil {
			bytes := 0
			for _, piece := range muster.Encode() {
				bytes += proto.Size(piece)
				m.line.Send(piece)
			}
			muster, patience = nil, patience+musterTime+time.Duration(bytes/musterBytesPerSecond)*time.Second
		}
		encoded := encoder.Batch(messages)
		r.hub.messages.Add(int64(len(messages)))
		m.line.Expect(patience)
		m.line.Send(encoded)
	}}
}

func typesOf(day *freight.Day) (types []string) {
	for i := range day.Trucks {
		types = append(types, day.Trucks[i].Type)
	}
	for i := range day.Terminals {
		types = append(types, day.Terminals[i].Zone)
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// dropLost moves the trucks of the workers whose links have ended.
func (r *roster) dropLost() {
	if r.dropHosts() {
		r.deal()
	}
}

func (r *roster) dropHosts() (some bool) {
	r.hosts = slices.DeleteFunc(r.hosts, func(h *host) bool {
		lost := h.worker != nil && h.worker.line.Err() != nil
		if lost {
			some, r.orphans = true, append(r.orphans, h.unanswered()...)
		}
		return lost
	})
	return some
}

// deal seats each carrier's trucks with it, and the rest in turn with the other
// workers, or at home if there are none. Then it asks again what was left unanswered.
func (r *roster) deal() {
	var others []*host
	carriers := map[string]*host{}
	for _, h := range r.hosts[1:] {
		if h.worker.carrier {
			carriers[h.worker.Name] = h
		} else {
			others = append(others, h)
		}
	}
	dealt, kept := 0, 0
	for i := range r.seats {
		s, listed, h := &r.seats[i], &r.setup.Day.Trucks[i], r.home
		switch owner := r.roll.owners[listed.ID]; {
		case owner != "":
			if h = carriers[owner]; h != nil && s.policy < 0 && !h.worker.OwnPolicy {
				h.worker.line.Close(link.Refusal(fmt.Sprintf("the board's policy for truck %q cannot be sent; give --policy", listed.ID)))
				h = nil
			}
		case len(others) > 0 && s.policy >= 0:
			h = others[dealt%len(others)]
			dealt++
		case len(others) > 0:
			kept++
		}
		if h != s.host && h != nil {
			seat := &wire.Seat{ID: listed.ID, Type: listed.Type, Policy: uint32(max(s.policy, 0)), State: r.fleet[i].State()}
			h.enqueue(letter{message: seat, truck: int32(i), asks: true})
		}
		s.host, r.moved = h, r.moved || s.suspended != (h == nil)
	}
	if kept > 0 {
		r.hub.options.Logger.Warn("some trucks stay with the board, since their policy is a program and cannot be sent", zap.Int("trucks", kept))
	}
	orphans := r.orphans
	r.orphans = nil
	for _, l := range orphans {
		r.route(l)
	}
}

// callRoll tells the board which trucks it should no longer wait for and
// which are back. Every host must have answered.
func (r *roster) callRoll(out *market.Outbox) {
	// The board may wait for one that is suspended already, having given it back an earlier board's schedule.
	awaited := map[int32]bool{}
	if !r.board.Settled() {
		for _, l := range r.orphans {
			awaited[l.truck] = true
		}
	}
	if r.orphans = nil; !r.moved && len(awaited) == 0 {
		return
	}
	var gone, back []int32
	r.away = nil
	for i := range r.seats {
		s, number := &r.seats[i], int32(i)
		if s.host == nil {
			r.away = append(r.away, number)
			if !s.suspended || awaited[number] {
				gone = append(gone, number)
			}
		} else if s.suspended {
			back = append(back, number)
		}
		s.suspended = s.host == nil
	}
	if r.moved = false; len(gone) > 0 {
		r.board.Suspend(gone, out)
	}
	if len(back) > 0 {
		r.board.Resume(back, out)
	}
}
