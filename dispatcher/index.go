package dispatcher

import (
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// An index finds open orders and trucks quickly. It holds nothing that the
// ledger does not, and is rebuilt from it after a restore.
type index struct {
	rules *freight.Rules
	// overview is nil until a truck first asks for more than its own shortlist.
	overview *overview
	// pools has an entry for each type of truck, and nil for types that the fleet lacks.
	pools []*pool
	// lively lists the pools that may have both an idle truck and an open order.
	lively []*pool
}

// An overview is the whole board in order.
type overview struct {
	// open holds every open order, by deadline; work sums their whole minutes of hauling.
	open ranking
	work int64
	// outlooks holds every truck, by when it expects to be free.
	outlooks ranking
}

func newOverview(ledger *Ledger) *overview {
	o := &overview{}
	for _, entry := range ledger.Orders {
		if entry.Status == Open {
			o.open, o.work = append(o.open, urgency(entry.Job)), o.work+int64(entry.Job.Haul.Minutes)
		}
	}
	for i := range ledger.Trucks {
		o.outlooks = append(o.outlooks, rank{ledger.Trucks[i].Outlook.Free, int32(i)})
	}
	o.open.sort()
	o.outlooks.sort()
	return o
}

// A pool is the trucks of one type that want work, and the open orders that
// they may do.
type pool struct {
	truckType freight.Zone
	open      ranking
	idle      ranking // by number alone: every idle truck counts as free now
	listed    bool    // whether it is in index.lively
}

func urgency(job *freight.Job) rank { return rank{job.Deadline, job.Order} }

// pool returns the pool for a type of truck, and true if it had to make it.
func (x *index) pool(truckType freight.Zone) (*pool, bool) {
	x.pools = atLeast(x.pools, int(truckType)+1)
	made := x.pools[truckType] == nil
	if made {
		x.pools[truckType] = &pool{truckType: truckType}
	}
	return x.pools[truckType], made
}

// candidates returns the pools whose trucks might do a job, padded with nil.
func (x *index) candidates(job *freight.Job) (pools [3]*pool) {
	pools[0], pools[1] = x.pools[freight.PortZone], x.pools[freight.RegionZone]
	if job.Type >= freight.FirstTerminalZone && int(job.Type) < len(x.pools) {
		pools[2] = x.pools[job.Type]
	}
	return pools
}

// wanted reports whether the fleet has a type of truck that may do a job.
func (x *index) wanted(job *freight.Job) bool {
	pools := x.candidates(job)
	return slices.ContainsFunc(pools[:], func(p *pool) bool { return p != nil && x.rules.Refuses(p.truckType, job) == freight.Allowed })
}

// reserve makes room for so many more orders in the lists that hold most of them.
func (x *index) reserve(orders int) {
	for _, p := range x.pools[:freight.FirstTerminalZone] {
		if p != nil {
			p.open = slices.Grow(p.open, orders)
		}
	}
}

func (x *index) addOrder(job *freight.Job) {
	if o := x.overview; o != nil {
		o.open.insert(urgency(job))
		o.work += int64(job.Haul.Minutes)
	}
	for _, p := range x.candidates(job) {
		if p != nil && x.rules.Refuses(p.truckType, job) == freight.Allowed {
			p.open.insert(urgency(job))
			x.enliven(p)
		}
	}
}

func (x *index) removeOrder(job *freight.Job) {
	if o := x.overview; o != nil {
		o.open.remove(urgency(job))
		o.work -= int64(job.Haul.Minutes)
	}
	for _, p := range x.candidates(job) {
		if p != nil {
			p.open.remove(urgency(job))
		}
	}
}

func (x *index) enliven(p *pool) {
	if !p.listed && len(p.open) > 0 && len(p.idle) > 0 {
		p.listed, x.lively = true, append(x.lively, p)
	}
}

// firstFree returns the first idle truck for which there is an open order.
func (x *index) firstFree() (truck int32, ok bool) {
	kept := x.lively[:0]
	for _, p := range x.lively {
		if p.listed = len(p.open) > 0 && len(p.idle) > 0; !p.listed {
			continue
		}
		kept = append(kept, p)
		if first := p.idle[0].number; !ok || first < truck {
			truck, ok = first, true
		}
	}
	x.lively = kept
	return truck, ok
}
