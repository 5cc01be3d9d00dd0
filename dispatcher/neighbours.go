package dispatcher

import (
	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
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
		} else if d := b.index.districtOf(entry.Job); entry.Status == Open && len(d.outlooks) > exchange.GroupSize {
			stirred[d] = b.crowd(d).AppendCandidates(stirred[d], b.rules, entry.Job, b.ledger.Now)
		} else if stirred[d] == nil {
			stirred[d] = []int32{}
		}
	}
	for _, d := range b.index.districts {
		if own, touched := stirred[d]; touched {
			trucks, districts = b.crowd(d).AppendCompany(trucks, own), append(districts, d)
		}
	}
	return trucks, districts
}

// crowd returns a district's trucks, as talks pick their members from them.
func (b *Board) crowd(d *district) *exchange.Crowd {
	return &exchange.Crowd{
		Size: len(d.outlooks), View: b.options.Dials.View, Local: true, Seed: b.options.Seed, Sitting: uint64(b.ledger.Sittings),
		Truck: func(i int) int32 { return d.outlooks[i].number },
		State: func(truck int32) *freight.State {
			if a := &b.ledger.Trucks[truck]; !a.Broken && !a.Silent {
				return &a.Position
			}
			return nil
		},
	}
}
