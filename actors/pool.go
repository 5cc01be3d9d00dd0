package actors

import (
	"sync"

	"github.com/asynkron/protoactor-go/actor"
)

// A pool is a Proto.Actor dispatcher that keeps its goroutines. The library's own
// starts one each time a mailbox fills, and growing their stacks anew would take
// a fifth of a round of trading.
type pool struct {
	// idle holds the inbox of each goroutine that waits for work.
	idle   []chan func()
	closed bool
	mutex  sync.Mutex
}

// props describes an actor that runs on the pool.
func (p *pool) props(a actor.Actor) *actor.Props {
	return actor.PropsFromProducer(func() actor.Actor { return a }, actor.WithDispatcher(p))
}

// Schedule never waits, so a truck that is slow holds up no other.
func (p *pool) Schedule(task func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		go p.serve(task)
		return
	}
	p.idle[last] <- task
	p.idle = p.idle[:last]
}

func (p *pool) serve(task func()) {
	inbox := make(chan func(), 1)
	for ; task != nil; task = <-inbox {
		task()
		p.mutex.Lock()
		if p.closed {
			close(inbox)
		} else {
			p.idle = append(p.idle, inbox)
		}
		p.mutex.Unlock()
	}
}

// Throughput is the number of messages after which a mailbox lets other goroutines run.
func (p *pool) Throughput() int { return 300 }

// close ends each goroutine once it has no work.
func (p *pool) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, inbox := range p.idle {
		close(inbox)
	}
	p.idle, p.closed = nil, true
}
