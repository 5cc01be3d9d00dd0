package dispatcher

import (
	"slices"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/internal/stream"
)

// choice is how many trucks are looked at for each that joins talks, and compared how many of
// those that the news concerns each is measured against. They keep the cost flat in a large district.
const (
	choice   = 8
	compared = 16
)

// concerned returns the trucks that trade on the news, and the districts that it touches.
// In each they are all of them, or in a large one those that it concerns and the nearest others.
func (b *Board) concerned() (trucks []int32, districts []*district) {
	u := &b.ledger.Unsettled
	stirred := map[*district][]int32{}
	stir := func(truck int32) {
		d := b.index.pools[truck].district
		stirred[d] = append(stirred[d], truck)
	}
	for _, truck := range u.Trucks {
		stir(truck)
	}
	for _, order := range u.Orders {
		if entry := &b.ledger.Orders[order]; entry.Status == Awarded {
			stir(entry.Owner)
		} else if d := b.index.districtOf(entry.Job); stirred[d] == nil {
			stirred[d] = []int32{}
		}
	}
	for _, d := range b.index.districts {
		if own, touched := stirred[d]; touched {
			slices.Sort(own)
			trucks, districts = b.appendCompany(trucks, d, slices.Compact(own)), append(districts, d)
		}
	}
	return trucks, districts
}

// appendCompany adds a district's stirred trucks, which are in order, and those that trade with them.
func (b *Board) appendCompany(trucks []int32, d *district, stirred []int32) []int32 {
	// Of trucks that are about as near as each other, different ones get a turn each time.
	company, least, blurKm := 8, exchange.GroupSize, 40.0
	if view := b.options.Dials.View; view != nil && 2**view+1 < least {
		company, least, blurKm = min(company, *view+1), 2**view+1, 1
	}
	want := max(least, company*len(stirred))
	draw := func(truck int32) float64 {
		return stream.Uniform(b.options.Seed, stream.Trading, uint64(b.ledger.Sittings), uint64(truck))
	}
	var near ranking
	consider := func(truck int32, km float64) {
		if a := &b.ledger.Trucks[truck]; !a.Broken && !a.Silent {
			near.keep(rank{km, truck}, want)
		}
	}
	for _, truck := range stirred {
		consider(truck, 0)
	}
	stride := max(len(d.outlooks)/(choice*max(want, exchange.GroupSize)), 1)
	for i := int(draw(-1) * float64(stride)); i < len(d.outlooks); i += stride {
		truck, km := d.outlooks[i].number, 0.0
		if _, is := slices.BinarySearch(stirred, truck); is {
			continue
		}
		if len(d.outlooks) > want {
			for k := range min(len(stirred), compared) {
				if apart := b.apart(truck, stirred[(i+k)%len(stirred)]); k == 0 || apart < km {
					km = apart
				}
			}
			km += blurKm * draw(truck)
		}
		consider(truck, km)
	}
	for _, r := range near {
		trucks = append(trucks, r.number)
	}
	return trucks
}
