package dispatcher

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// Options say how a board runs its market. The zero value is first-free.
type Options struct {
	// Market is one of [market.Names], or empty for [market.FirstFree].
	Market string
	Dials  market.Dials
	// Seed feeds the choice of lots, and the loss of messages.
	Seed uint64
	// Stopwatch, if set, limits trading by time instead of rounds.
	Stopwatch *exchange.Stopwatch
	// Observer, if set, is shown the board's messages.
	Observer market.Observer
}

// Validate says what is wrong with the options, if anything.
func (o *Options) Validate() error {
	if _, ok := mechanisms[o.Market]; !ok {
		return fmt.Errorf("market is %.64q; it must be one of %s", o.Market, strings.Join(market.Names(), ", "))
	}
	return o.Dials.Validate()
}

type mechanism uint8

const (
	firstFree mechanism = iota
	auction
	trading
)

var mechanisms = map[string]mechanism{"": firstFree, market.FirstFree: firstFree, market.Auction: auction, market.Trading: trading}

// A Board runs a market. Its methods must not run concurrently.
type Board struct {
	rules   *freight.Rules
	options Options
	market  mechanism
	lulls   []float64
	ledger  Ledger

	// The rest follows from the ledger, or is scratch memory.
	index     index
	filed     []bool  // whether each truck is in its pool's idle list
	passed    []int32 // the trucks whose accounts say so
	leaving   ranking // the trucks that wait to set off, by when they will
	watchlist roll    // the trucks on a trip with more to follow, by when they would be doubted
	retries   roll    // the spent trucks that wait for lighter traffic, by when it comes
	latitudes roll    // under a narrow view, all trucks from south to north
	owed      int     // the replies outstanding
	near      ranking
	marks     marks
	bidders   []int32
	clearing  market.Clearing
	sitting   sitting
}

// New returns a board without trucks or orders. The options must be valid.
func New(rules *freight.Rules, options Options) *Board {
	b := &Board{rules: rules, options: options, market: mechanisms[options.Market], lulls: lulls(rules)}
	b.reindex()
	return b
}

// Traffic returns how much the board and its trucks have told each other.
func (b *Board) Traffic() market.Traffic { return b.ledger.Traffic }

// Join adds trucks. They join in the order of their numbers, from 0.
func (b *Board) Join(joins ...market.Join) {
	b.ledger.Trucks = slices.Grow(b.ledger.Trucks, len(joins))
	for _, join := range joins {
		if int(join.Truck) != len(b.ledger.Trucks) {
			panic("dispatcher: trucks must join in the order of their numbers")
		}
		b.ledger.Trucks = append(b.ledger.Trucks, Account{Scope: join.Scope, Position: join.State, Outlook: join.State, Hauled: join.Hauled})
	}
	b.reindex()
}

// reindex works out anew all that follows from the ledger.
func (b *Board) reindex() {
	l := &b.ledger
	b.index = index{rules: b.rules, ledger: l, pools: make([]*pool, len(l.Trucks))}
	if b.market != firstFree {
		b.index.borders = drawBorders(b.rules, l.Trucks)
	}
	for number := range b.index.borders.count() {
		b.index.districts = append(b.index.districts, &district{number: number, pools: make([]*pool, freight.FirstTerminalZone)})
	}
	if len(l.Venues) != len(b.index.districts) {
		b.clearVenues()
	}
	b.filed, b.passed, b.leaving, b.owed = make([]bool, len(l.Trucks)), nil, nil, 0
	b.watchlist, b.retries, b.latitudes = roll{}, roll{}, roll{}
	for truck := range int32(len(l.Trucks)) {
		b.enrol(truck)
	}
	for _, entry := range l.Orders {
		if entry.Status == Open {
			b.index.addOrder(entry.Job)
		}
	}
	if b.market != firstFree {
		b.index.survey()
	}
}

func (b *Board) enrol(truck int32) {
	a, number := &b.ledger.Trucks[truck], int32(0)
	if borders := b.index.borders; borders != nil {
		number = borders.homes[truck]
		// Its home has a pool for it even while it is away, to tell that there are orders for it.
		b.index.districts[number].pool(a.Outlook.Type)
	}
	if a.Lent {
		number = a.Host
	}
	b.index.pools[truck], _ = b.index.districts[number].pool(a.Outlook.Type)
	if a.Passed {
		b.passed = append(b.passed, truck)
	}
	if a.Spent {
		b.spend(truck, a.retry())
	}
	if a.Leaving {
		b.leaving.insert(rank{a.Leave, truck})
	}
	b.locate(truck)
	a.OwesQuote = 0 // the talks begin again
	for _, owes := range [...]bool{a.OwesBid, a.OwesAck} {
		if owes {
			b.owed++
		}
	}
	b.refile(truck)
}

// Settled reports whether every reply that the board waits for is in.
func (b *Board) Settled() bool { return b.owed == 0 }

// refile puts a truck on or off its pool's idle list and the watchlist, as its account now requires.
func (b *Board) refile(truck int32) {
	if b.market != firstFree {
		b.watch(truck)
	}
	a := &b.ledger.Trucks[truck]
	idle := a.idle()
	if idle == b.filed[truck] {
		return
	}
	b.filed[truck] = idle
	if p := b.index.pools[truck]; idle {
		p.idle.insert(rank{number: truck})
		p.enliven()
	} else {
		p.idle.remove(rank{number: truck})
	}
}

func (b *Board) expect(truck int32, outlook *freight.State) {
	a := &b.ledger.Trucks[truck]
	if o := b.index.pools[truck].district.overview; o != nil && a.Outlook.Free != outlook.Free {
		o.outlooks.remove(rank{a.Outlook.Free, truck})
		o.outlooks.insert(rank{outlook.Free, truck})
	}
	// What was beyond a truck's hours may not be after a trade, or an early finish.
	if a.Spent && b.market != firstFree && !alike(a.Outlook, *outlook) {
		b.revive(truck)
	}
	a.Outlook = *outlook
}

// alike compares two states of one truck by value: an engine may carry its own copy of a place.
func alike(a, b freight.State) bool {
	here, there := a.At.Point, b.At.Point
	a.At, a.TruckTerms = b.At, b.TruckTerms
	return a == b && here == there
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
	if b.options.Observer != nil {
		b.options.Observer(b.ledger.Now, message)
	}
}

// next adds an empty message to a list, to be filled in place, which saves copying it.
func next[M any](list *[]M) *M {
	var empty M
	*list = append(*list, empty)
	return &(*list)[len(*list)-1]
}

// reserve makes room at the end of one of an outbox's stores of lists. Earlier messages
// keep the memory that they point into, so nothing is copied.
func reserve[T any](store *[]T, room int) {
	if cap(*store)-len(*store) < room {
		*store = make([]T, 0, max(room, 2*cap(*store)))
	}
}
