package actors

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
)

// join makes a worker a member until its line ends, or says why not.
func (h *Hub) join(hello *pb.Hello, l line) (err error) {
	_, listed := h.options.Carriers[hello.Name]
	m := &member{Hello: hello, line: l, carrier: listed || len(hello.Trucks) > 0}
	h.change(func() {
		if err = h.vet(m, listed); err == nil {
			l.Send(&pb.Welcome{})
			h.members = append(h.members, m)
			h.joins++
		}
	})
	if err != nil {
		if errors.As(err, new(Refusal)) {
			h.options.Logger.Warn("a worker is refused", zap.String("worker", m.Name), zap.Error(err))
		}
		return err
	}
	if m.Kernel != nn.Kernel() {
		h.options.Logger.Warn("a worker has another kernel path, which can tip a close bid; --kernel sets it", zap.String("worker", m.Name), zap.String("ours", nn.Kernel()))
	}
	h.notify(Notice{Text: "worker " + m.Name + " has joined"})
	go h.seeOut(m)
	return nil
}

func (h *Hub) vet(m *member, listed bool) error {
	switch {
	case h.closed:
		return errors.New("it is stopping")
	case m.OwnPolicy && !m.carrier:
		return Refusal("a worker's own --policy is for its own trucks; name them with --only-trucks, or on the board with --carrier")
	case m.carrier && h.carrier(m.Name) != nil:
		return fmt.Errorf("a worker named %s has joined already", m.Name)
	}
	if i := slices.IndexFunc(m.Trucks, func(id string) bool { return h.owners[id] != m.Name }); listed && i >= 0 {
		return Refusal(fmt.Sprintf("the board's --carrier does not give truck %.64q to %s", m.Trucks[i], m.Name))
	}
	return h.reserve(m.Name, m.Trucks)
}

// reserve gives a worker some trucks for as long as the hub lasts, all of them or none.
func (h *Hub) reserve(name string, trucks []string) error {
	if len(trucks) == 0 {
		return nil
	}
	owners := map[string]string{}
	maps.Copy(owners, h.owners)
	for _, id := range trucks {
		switch owner := owners[id]; {
		case len(id) > freight.MaxNameBytes || len(owners) > freight.MaxTrucks || h.fleet != nil && !h.fleet[id]:
			return Refusal(fmt.Sprintf("the fleet has no truck %.64q", id))
		case owner != "" && owner != name:
			return Refusal(fmt.Sprintf("truck %.64q belongs to worker %s", id, owner))
		}
		owners[id] = name
	}
	h.owners = owners
	return nil
}

// carrier returns the member that hosts a name's own trucks, or nil.
func (h *Hub) carrier(name string) *member {
	for _, m := range h.members {
		if m.carrier && m.Name == name {
			return m
		}
	}
	return nil
}

// seeOut removes a member once its line has ended.
func (h *Hub) seeOut(m *member) {
	<-m.line.Done()
	closed := false
	h.change(func() {
		h.members, closed = slices.DeleteFunc(h.members, func(other *member) bool { return other == m }), h.closed
	})
	fate := "go to other hosts"
	if m.carrier {
		fate = "are unavailable until it returns"
	}
	if !closed {
		h.notify(Notice{fmt.Sprintf("worker %s is lost (%v); its trucks %s", m.Name, m.line.Err(), fate), true})
	}
}

func (h *Hub) notify(notice Notice) {
	h.say(notice)
	select {
	case h.notices <- notice:
	default:
	}
}

func (h *Hub) say(notice Notice) {
	if h.options.Say != nil {
		h.options.Say(notice)
	}
}
