package dispatcher

import "github.com/dray-fleet/dray/freight"

// An index finds open orders and trucks quickly. It holds nothing that the
// ledger does not, and is rebuilt from it after a restore.
type index struct {
	rules *freight.Rules
	// open holds every open order, by deadline; work sums their whole minutes of hauling.
	open ranking
	work int64
	// outlooks holds every truck, by when it expects to be free.
	outlooks ranking
	// pools has an entry for each type of truck, and nil for types that the fleet lacks.
	pools []*pool
	// lively lists the pools that may have both an idle truck and an open order.
	lively []*pool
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
	if short := int(truckType) + 1 - len(x.pools); short > 0 {
		x.pools = append(x.pools, make([]*pool, short)...)
	}
	made := x.pools[truckType] == nil
	if made {
		x.pools[truckType] = &pool{truckType: truckType}
	}
	return x.pools[truckType], made
}

// takers returns the pools whose trucks may do a job, padded with nil.
func (x *index) takers(job *freight.Job) (pools [3]*pool) {
	for i, truckType := range [...]freight.Zone{freight.RegionZone, freight.PortZone, job.Type} {
		repeat := i == 2 && truckType < freight.FirstTerminalZone
		if !repeat && int(truckType) < len(x.pools) && x.rules.Refuses(truckType, job) == freight.Allowed {
			pools[i] = x.pools[truckType]
		}
	}
	return pools
}

func (x *index) addOrder(job *freight.Job) {
	x.open.insert(urgency(job))
	x.work += int64(job.Haul.Minutes)
	for _, p := range x.takers(job) {
		if p != nil {
			p.open.insert(urgency(job))
			x.enliven(p)
		}
	}
}

func (x *index) removeOrder(job *freight.Job) {
	x.open.remove(urgency(job))
	x.work -= int64(job.Haul.Minutes)
	for _, p := range x.takers(job) {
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
