package dispatcher

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/grow"
)

// An index finds open orders and trucks quickly. It holds nothing that the
// ledger does not, and is rebuilt from it after a restore.
type index struct {
	rules  *freight.Rules
	ledger *Ledger
	// districts has at least one. Each truck and each open order is in exactly one.
	districts []*district
	// pools has the pool that each truck is in.
	pools []*pool
	// borders is nil if there is one district.
	borders *borders
}

// A district is a part of the board with trucks, orders and auctions of its own.
type district struct {
	number int32
	// pools has an entry for each type of truck, and nil for types that the district lacks.
	pools []*pool
	// lively lists the pools that may have both an idle truck and an open order.
	lively []*pool
	spent  []int32 // the trucks whose accounts say so
	// overview is nil under first-free, until a truck asks for more than its own shortlist.
	*overview
}

// An overview is a whole district in order.
type overview struct {
	// open holds every open order, by deadline; work sums their whole minutes of hauling.
	open queue
	work int64
	// outlooks holds every truck, by when it expects to be free.
	outlooks ranking
}

// survey gives each district its overview.
func (x *index) survey() {
	for _, d := range x.districts {
		d.overview = &overview{}
	}
	for _, entry := range x.ledger.Orders {
		if entry.Status == Open {
			x.districtOf(entry.Job).list(entry.Job)
		}
	}
	for i, p := range x.pools {
		p.district.outlooks = append(p.district.outlooks, rank{x.ledger.Trucks[i].Outlook.Free, int32(i)})
	}
	for _, d := range x.districts {
		d.outlooks.sort()
	}
}

// work returns a job's whole minutes of hauling. One without a road has none.
func work(job *freight.Job) int64 {
	if math.IsInf(job.Haul.Minutes, 1) {
		return 0
	}
	return int64(job.Haul.Minutes)
}

func (o *overview) list(job *freight.Job) {
	o.open.insert(urgency(job))
	o.work += work(job)
}

// A pool is a district's trucks of one type that want work, and its open orders that
// they may do.
type pool struct {
	district  *district
	truckType freight.Zone
	open      queue
	idle      ranking // by number alone: every idle truck counts as free now
	listed    bool    // whether it is in its district's lively list
}

func urgency(job *freight.Job) rank { return rank{job.Deadline, job.Order} }

func (x *index) districtOf(job *freight.Job) *district {
	if x.borders == nil {
		return x.districts[0]
	}
	if entry := &x.ledger.Orders[job.Order]; entry.Referred && entry.Job == job {
		return x.districts[entry.Host]
	}
	return x.districts[x.borders.place(job).district]
}

// pool returns the pool for a type of truck, and true if it had to make it.
func (d *district) pool(truckType freight.Zone) (*pool, bool) {
	d.pools = grow.AtLeast(d.pools, int(max(truckType+1, freight.FirstTerminalZone)))
	made := d.pools[truckType] == nil
	if made {
		d.pools[truckType] = &pool{district: d, truckType: truckType}
	}
	return d.pools[truckType], made
}

// candidates returns the pools whose trucks might do a job, padded with nil.
func (d *district) candidates(job *freight.Job) (pools [3]*pool) {
	pools[0], pools[1] = d.pools[freight.PortZone], d.pools[freight.RegionZone]
	if job.Type >= freight.FirstTerminalZone && int(job.Type) < len(d.pools) {
		pools[2] = d.pools[job.Type]
	}
	return pools
}

// wanted reports whether the fleet has a type of truck that may do a job.
func (x *index) wanted(job *freight.Job) bool {
	if x.borders != nil { // a district's pools depend on which trucks it has ever borrowed
		return x.borders.place(job).wanted
	}
	pools := x.districtOf(job).candidates(job)
	return slices.ContainsFunc(pools[:], func(p *pool) bool { return x.suits(p, job) })
}

// reserve makes room for so many more orders in the lists that hold most of them.
func (x *index) reserve(orders int) {
	for _, p := range x.districts[0].pools[:freight.FirstTerminalZone] {
		if p != nil && x.borders == nil {
			p.open.reserve(orders)
		}
	}
}

// addOrder returns the order's district.
func (x *index) addOrder(job *freight.Job) *district {
	d := x.districtOf(job)
	if d.overview != nil {
		d.list(job)
	}
	for _, p := range d.candidates(job) {
		x.offer(p, job)
	}
	return d
}

// suits reports whether there is a pool, and its type of truck may do a job.
func (x *index) suits(p *pool, job *freight.Job) bool {
	return p != nil && x.rules.Refuses(p.truckType, job) == freight.Allowed
}

// offer adds an open order to a pool that it suits.
func (x *index) offer(p *pool, job *freight.Job) {
	if x.suits(p, job) {
		p.open.insert(urgency(job))
		p.enliven()
	}
}

func (x *index) removeOrder(job *freight.Job) {
	d := x.districtOf(job)
	if d.overview != nil {
		d.open.remove(urgency(job))
		d.work -= work(job)
	}
	for _, p := range d.candidates(job) {
		if p != nil {
			p.open.remove(urgency(job))
		}
	}
}

func (p *pool) hasOrders() bool { return len(p.open.ranking) > 0 }

func (p *pool) enliven() {
	if !p.listed && p.hasOrders() && len(p.idle) > 0 {
		p.listed, p.district.lively = true, append(p.district.lively, p)
	}
}

// firstFree returns the first idle truck for which there is an open order.
func (d *district) firstFree() (truck int32, ok bool) {
	kept := d.lively[:0]
	for _, p := range d.lively {
		if p.listed = p.hasOrders() && len(p.idle) > 0; !p.listed {
			continue
		}
		kept = append(kept, p)
		if first := p.idle[0].number; !ok || first < truck {
			truck, ok = first, true
		}
	}
	d.lively = kept
	return truck, ok
}
