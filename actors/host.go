package actors

import (
	"errors"
	"slices"

	"github.com/dray-fleet/dray/actors/internal/wire"
	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/market"
)

// batchMessages is the most in one batch. It keeps the answers small, and the work within a deadline.
const batchMessages = 2048

// A letter is a message on its way to a truck.
type letter struct {
	message any
	truck   int32
	asks    bool
	// ack, for an award, is what the board's own copy of the truck answered.
	ack *market.Ack
}

// A host is a place where trucks run, as a roster sees it.
type host struct {
	// worker is nil for the board's own process.
	worker *member
	send   func(batch)

	// queued holds what has yet to be sent. It waits until urgent, since what asks
	// for no reply can go with the next thing that does.
	queued []letter
	urgent int
	// asked holds the questions of the batch that is out, while busy.
	asked []letter
	busy  bool
}

func (h *host) enqueue(l letter) {
	if h.queued = append(h.queued, l); l.asks {
		h.urgent++
	}
}

// flush sends the next batch if it is time to, and reports whether one is out.
func (h *host) flush() bool {
	if h.busy || h.urgent == 0 && len(h.queued) < batchMessages {
		return h.busy
	}
	messages := make(batch, min(len(h.queued), batchMessages))
	h.asked, h.busy = h.asked[:0], true
	for i, l := range h.queued[:len(messages)] {
		if messages[i] = l.message; l.asks {
			h.asked = append(h.asked, l)
		}
	}
	h.queued, h.urgent = slices.Delete(h.queued, 0, len(messages)), h.urgent-len(h.asked)
	h.send(messages)
	return true
}

// decode returns the replies to the batch that is out, if every one is sound.
func (h *host) decode(answers *pb.Answers) (replies []any, err error) {
	if !h.busy || len(answers.Replies) != len(h.asked) {
		return nil, errors.New("the replies do not match the questions")
	}
	replies = make([]any, len(h.asked))
	for i := range replies {
		if replies[i], err = wire.Answer(h.asked[i].message, answers.Replies[i]); err != nil {
			return nil, err
		}
	}
	return replies, nil
}

// unanswered returns the questions that a lost host leaves.
func (h *host) unanswered() []letter {
	if !h.busy {
		h.asked = nil
	}
	return slices.DeleteFunc(append(h.asked, h.queued...), func(l letter) bool {
		_, seat := l.message.(*wire.Seat)
		return seat || !l.asks
	})
}
