package desk

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// A boardLink is what the board has yet to hear.
type boardLink struct {
	// stale is true if only a new board can be told, and doubtful if that has reason to trade.
	stale, doubtful bool
	// fresh is true until a new board's first news.
	fresh    bool
	holdings []market.Holding
	orders   list[*order]
	trucks   list[*truck]
}

// doubt asks for a new board, which looks at every schedule again.
func (d *Desk) doubt() { d.board.stale, d.board.doubtful, d.reliefs = true, true, d.reliefs+1 }

// Dismiss gives up on the board, as after a policy's failure.
func (d *Desk) Dismiss() { d.board.stale = true }

// Stale reports whether the board and its trucks must be replaced. What they still have to say is void.
func (d *Desk) Stale() bool { return d.board.stale }

// Muster returns the fleet for a new board, which [Desk.News] must tell the rest at once.
func (d *Desk) Muster() *freight.Setup {
	setup := &freight.Setup{Day: d.intake.Day, Rules: d.rules, Trucks: make([]freight.State, len(d.trucks)), Hauled: make([]float64, len(d.trucks))}
	doubtful := d.board.doubtful || d.head.Trading
	d.board = boardLink{fresh: true}
	for o := range d.each {
		o.posted = nil
		if d.board.orders.add(o); o.Status == Done || o.queued() && !o.NextShift {
			setup.Hauled[d.truckByID[o.Truck].state.Number] += o.job.Haul.Minutes
		}
	}
	for i, t := range d.trucks {
		setup.Trucks[i] = d.outlook(t)
		t.told = toldState{state: setup.Trucks[i]}
		d.compareWithBoard(t)
		holding := market.Holding{Truck: int32(i), Doubtful: doubtful}
		for _, o := range slices.Clone(t.schedule) {
			if d.offered(o) && d.unfit(t, o) == freight.Allowed {
				holding.Jobs = append(holding.Jobs, o.post())
			} else {
				d.detach(o)
				d.tell(o, Event{Event: string(Open)})
			}
		}
		if holding.Jobs != nil {
			d.board.holdings = append(d.board.holdings, holding)
		}
	}
	return setup
}

// post returns the order's job, as newer than any that the board has had.
func (o *order) post() *freight.Job {
	if o.job.Revision != o.postings {
		o.job = o.job.Amended()
		o.job.Revision = o.postings
	}
	o.posted, o.postings = o.job, o.postings+1
	return o.job
}

// News returns what the board has yet to hear, and whether there is anything.
func (d *Desk) News() (news *market.News, some bool) {
	news = &market.News{Now: d.Now(), Holdings: d.board.holdings}
	d.board.holdings = nil
	for _, t := range d.board.trucks.take() {
		news.Reports = d.appendReports(news.Reports, t)
	}
	orders := d.board.orders.take()
	slices.SortFunc(orders, func(a, b *order) int { return cmp.Compare(a.Number, b.Number) })
	for _, o := range orders {
		switch offered := d.offered(o); {
		case offered && o.posted != o.job:
			news.Posts = append(news.Posts, o.post())
		case !offered && o.posted != nil:
			o.posted, news.Withdrawals = nil, append(news.Withdrawals, o.Number)
		default:
			continue
		}
		if o.Status == Tentative {
			d.detach(o)
			d.tell(o, Event{Event: string(Open)})
		}
	}
	if len(news.Posts) > 0 {
		d.head.Barometer.Post(d.Now(), news.Posts)
	}
	some = len(news.Holdings)+len(news.Reports)+len(news.Withdrawals)+len(news.Posts) > 0
	if some && d.board.fresh {
		news.Barometer, d.board.fresh = new(d.head.Barometer), false
	}
	return news, some
}

// appendReports brings the board up to date with a truck.
func (d *Desk) appendReports(reports []market.Report, t *truck) []market.Report {
	told, expected := &t.told, t.told.state.Free
	told.state, told.standing = d.outlook(t), d.standing(t)
	report := func(what market.Happening, order int32) {
		reports = append(reports, market.Report{What: what, Truck: t.state.Number, Order: order, State: told.state})
	}
	if t.out() && !told.out {
		report(market.BrokeDown, freight.Nobody)
	}
	told.out = t.out()
	o := told.fixed
	switch {
	case o != nil && t.holds(o):
		report(market.Started, o.Number)
		return reports
	case o != nil && o.Status == Done && o.Truck == t.ID:
		report(market.Finished, o.Number)
		d.head.Barometer.Finish(o.job, told.state.Free-expected)
	case o != nil:
		report(market.Stopped, o.Number)
	case told.standing:
		report(market.Ready, freight.Nobody)
	}
	if told.fixed = nil; !told.standing && !told.out {
		report(market.Engaged, freight.Nobody)
	}
	return reports
}

// A Bid is a truck's value for an order, in minutes of fleet cost saved.
type Bid struct {
	Truck string  `json:"truck"`
	Value float64 `json:"value"`
	At    float64 `json:"at"`
}

// maxBids is how many trucks' bids an order remembers.
const maxBids = 8

// A Clerk takes down what a board decides during one turn, for [Desk.Settle].
type Clerk struct {
	bids   []market.Bid
	awards []market.Award
	// gains has, for each truck that has traded, what the trade saved.
	gains map[int32]string
}

// Observe is a [market.Observer].
func (c *Clerk) Observe(_ float64, message any) {
	switch m := message.(type) {
	case *market.Bid:
		c.bids = append(c.bids, market.Bid{Truck: m.Truck, Offers: slices.Clone(m.Offers)})
	case *market.Award:
		c.awards = append(c.awards, *m) // Between actors, its lists are never reused.
	case *market.Trade:
		if c.gains == nil {
			c.gains = map[int32]string{}
		}
		gain := fmt.Sprintf("a trade among %d trucks changed lateness by %+d minutes and empty driving by %+d km", len(m.Changes), -int(m.Gain), -int(m.GainKm))
		if m.Gain > freight.MaxMinutes {
			gain = "a trade made room for an order that no truck had"
		}
		for _, change := range m.Changes {
			c.gains[change.Truck] = gain
		}
	}
}

// Settle takes over what the board decided in a turn, and empties the clerk. The
// desk may have changed meanwhile; then its word holds, and the board's next news says so.
func (d *Desk) Settle(c *Clerk, dispatches []market.Dispatch, more bool) {
	for _, bid := range c.bids {
		for _, offer := range bid.Offers {
			d.orders[offer.Order].noteBid(Bid{d.trucks[bid.Truck].ID, offer.Value, d.Now()})
		}
	}
	d.takeAwards(c)
	for i := range dispatches {
		d.takeDispatch(&dispatches[i])
	}
	*c, d.head.Trading = Clerk{}, more
	d.reviewTrucks()
}

// noteBid keeps each truck's latest bid, and of those the newest and then the best.
func (o *order) noteBid(bid Bid) {
	o.Bids = append(slices.DeleteFunc(o.Bids, func(b Bid) bool { return b.Truck == bid.Truck }), bid)
	slices.SortStableFunc(o.Bids, func(a, b Bid) int { return cmp.Or(cmp.Compare(b.At, a.At), cmp.Compare(b.Value, a.Value)) })
	o.Bids = o.Bids[:min(len(o.Bids), maxBids)]
}

// current returns the order of a job, or nil if the desk has since changed or withdrawn it.
func (d *Desk) current(job *freight.Job) *order {
	if o := d.orders[job.Order]; o.job == job && d.offered(o) {
		return o
	}
	return nil
}

func (d *Desk) takeAwards(c *Clerk) {
	var before []*order
	held, awarded := map[*order]bool{}, map[int32]bool{}
	// Only a truck's last award counts.
	for _, award := range slices.Backward(c.awards) {
		t := d.trucks[award.Truck]
		if awarded[award.Truck] || t.out() {
			continue
		}
		awarded[award.Truck], before, t.schedule = true, append(before, t.schedule...), nil
		d.unsaved.trucks.add(t)
		for _, job := range award.Schedule {
			o := d.current(job)
			if o == nil {
				continue
			}
			if held[o], t.schedule = true, append(t.schedule, o); o.Truck != t.ID {
				o.Status, o.Truck = Tentative, t.ID
				d.tell(o, Event{Event: string(Tentative), Reason: cmp.Or(c.gains[award.Truck], o.winningBid())})
			}
		}
	}
	for _, o := range before {
		if !held[o] {
			d.detach(o)
			d.tell(o, Event{Event: string(Open), Reason: "its truck gave it up"})
		}
	}
}

func (o *order) winningBid() string {
	if i := slices.IndexFunc(o.Bids, func(b Bid) bool { return b.Truck == o.Truck }); i >= 0 {
		return fmt.Sprintf("it bid %.1f", o.Bids[i].Value)
	}
	return ""
}

func (d *Desk) takeDispatch(dispatch *market.Dispatch) {
	t, o := d.trucks[dispatch.Truck], d.orders[dispatch.Job.Order]
	t.told.fixed, t.told.standing = o, false
	valid := d.current(dispatch.Job) != nil && d.standing(t)
	if o.posted = nil; valid {
		d.publish(o, t, dispatch.Depart, "it is time to set off")
		t.told.state = d.outlook(t)
		return
	}
	if d.board.orders.add(o); o.Status == Tentative {
		d.detach(o)
	}
	d.board.trucks.add(t)
}

// SetAway says which of the board's trucks are out of its reach, and tells the planner if that has changed.
func (d *Desk) SetAway(trucks []int32) {
	away := make(map[string]bool, len(trucks))
	for _, number := range trucks {
		away[d.trucks[number].ID] = true
	}
	if maps.Equal(away, d.away) {
		return
	}
	const listed = 20
	d.away, d.reliefs = away, d.reliefs+1
	text, ids := "every truck has its worker again", d.unavailable()
	if len(ids) > 0 {
		text = "unavailable until their worker returns: " + strings.Join(ids[:min(len(ids), listed)], ", ")
	}
	if len(ids) > listed {
		text += fmt.Sprintf(" and %d more", len(ids)-listed)
	}
	d.Notify(text, Notice{Source: "workers", Trouble: len(ids) > 0})
}

func (d *Desk) unavailable() []string {
	ids := []string{}
	for _, t := range d.trucks {
		if d.away[t.ID] {
			ids = append(ids, t.ID)
		}
	}
	return ids
}
