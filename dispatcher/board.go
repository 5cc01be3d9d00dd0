package dispatcher

import (
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// A Board runs the first-free market. Its methods must not run concurrently.
type Board struct {
	rules    *freight.Rules
	observer market.Observer
	ledger   Ledger

	// The rest follows from the ledger, or is scratch memory.
	index         index
	filed         []bool  // whether each truck is in its pool's idle list
	passed, spent []int32 // the trucks whose accounts say so
	owed          int     // the replies outstanding
	near          ranking
	marks         marks
}

// New returns a board without trucks or orders. The observer may be nil.
func New(rules *freight.Rules, observer market.Observer) *Board {
	return &Board{rules: rules, observer: observer, index: index{rules: rules, pools: make([]*pool, freight.FirstTerminalZone)}}
}

// Join adds trucks. They join in the order of their numbers, from 0.
func (b *Board) Join(joins ...market.Join) {
	b.ledger.Trucks = slices.Grow(b.ledger.Trucks, len(joins))
	for _, join := range joins {
		if int(join.Truck) != len(b.ledger.Trucks) {
			panic("dispatcher: trucks must join in the order of their numbers")
		}
		b.ledger.Trucks = append(b.ledger.Trucks, Account{Scope: join.Scope, Outlook: join.State})
		b.enrol(join.Truck)
	}
}

// enrol brings what follows from the ledger up to date with a new account.
func (b *Board) enrol(truck int32) {
	a := &b.ledger.Trucks[truck]
	if p, made := b.index.pool(a.Outlook.Type); made {
		for _, entry := range b.ledger.Orders {
			if entry.Status == Open && b.rules.Refuses(p.truckType, entry.Job) == freight.Allowed {
				p.open = append(p.open, urgency(entry.Job))
			}
		}
		p.open.sort()
	}
	b.index.overview = nil // it lacks this truck
	b.filed = append(b.filed, false)
	if a.Passed {
		b.passed = append(b.passed, truck)
	}
	if a.Spent {
		b.spent = append(b.spent, truck)
	}
	for _, owes := range [...]bool{a.OwesBid, a.OwesAck} {
		if owes {
			b.owed++
		}
	}
	b.refile(truck)
}

// Settled reports whether every reply that the board waits for is in.
func (b *Board) Settled() bool { return b.owed == 0 }

// refile puts a truck on or off its pool's idle list, as its account now requires.
func (b *Board) refile(truck int32) {
	a := &b.ledger.Trucks[truck]
	idle := a.idle()
	if idle == b.filed[truck] {
		return
	}
	b.filed[truck] = idle
	if p := b.index.pools[a.Outlook.Type]; idle {
		p.idle.insert(rank{number: truck})
		b.index.enliven(p)
	} else {
		p.idle.remove(rank{number: truck})
	}
}

func (b *Board) expect(truck int32, outlook *freight.State) {
	a := &b.ledger.Trucks[truck]
	if o := b.index.overview; o != nil && a.Outlook.Free != outlook.Free {
		o.outlooks.remove(rank{a.Outlook.Free, truck})
		o.outlooks.insert(rank{outlook.Free, truck})
	}
	a.Outlook = *outlook
}

func (b *Board) owe(flag *bool, owes bool) {
	switch {
	case owes && !*flag:
		b.owed++
	case !owes && *flag:
		b.owed--
	}
	*flag = owes
}

// account returns nil for a truck that has not joined.
func (b *Board) account(truck int32) *Account {
	if truck < 0 || int(truck) >= len(b.ledger.Trucks) {
		return nil
	}
	return &b.ledger.Trucks[truck]
}

func (b *Board) job(order int32) *freight.Job { return b.ledger.Orders[order].Job }

func (b *Board) observe(message any) {
	if b.observer != nil {
		b.observer(b.ledger.Now, message)
	}
}

// next adds an empty message to a list, to be filled in place, which saves copying it.
func next[M any](list *[]M) *M {
	var empty M
	*list = append(*list, empty)
	return &(*list)[len(*list)-1]
}
