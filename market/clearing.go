package market

import (
	"math"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/grow"
	"github.com/dray-fleet/dray/internal/match"
)

// CommitMinutes is how long before it sets off a truck commits itself to an order that it wins.
const CommitMinutes = 8

// RecallMinutes is how long after a change on the board a truck that passed is
// called again. Without the pause, each award would call every charter.
const RecallMinutes = 5

// maxValue bounds what a bid counts for at an auction, so that sums keep their precision.
const maxValue = 1e7

// A Clearing settles the clashes between bids. The zero value is ready for use.
type Clearing struct {
	matcher match.Matcher
	// columns has each order's column plus one, and orders lists those that have one.
	columns, orders []int32
	won             []int32
}

// Match returns, for each bid, the position of the offer that wins or
// freight.Nobody. As many trucks win as can, and with the highest sum of values.
// The result is valid until the next call.
func (c *Clearing) Match(bids []Bid) []int32 {
	c.orders, c.won = c.orders[:0], c.won[:0]
	for i := range bids {
		for _, offer := range bids[i].Offers {
			c.columns = grow.AtLeast(c.columns, int(offer.Order)+1)
			if c.columns[offer.Order] == 0 {
				c.orders = append(c.orders, offer.Order)
				c.columns[offer.Order] = int32(len(c.orders))
			}
		}
	}
	c.matcher.Reset(len(c.orders) + len(bids))
	for i := range bids {
		c.matcher.Row()
		for _, offer := range bids[i].Offers {
			c.matcher.Add(int(c.columns[offer.Order]-1), -math.Max(math.Min(offer.Value, maxValue), -maxValue))
		}
		c.matcher.Add(len(c.orders)+i, 100*maxValue) // going without
	}
	c.matcher.Solve()
	for i := range bids {
		won := int32(c.matcher.Choice(i))
		if int(won) == len(bids[i].Offers) {
			won = freight.Nobody
		}
		c.won = append(c.won, won)
	}
	for _, order := range c.orders {
		c.columns[order] = 0
	}
	return c.won
}
