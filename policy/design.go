package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/qnet"
)

// The sets of features that describe an order. Trucks always have the thesis's.
const (
	// MarketFeatures describe an order by how it fits the truck, its rivals and the other orders.
	MarketFeatures = "market"
	// OutlookFeatures are the market features, and then the order against the work ahead of the fleet.
	OutlookFeatures = "outlook"
	// ThesisFeatures are those of the thesis's Table 7.
	ThesisFeatures = "thesis"
	// BothFeatures are the thesis's, followed by the market features if the truck may take the order.
	BothFeatures = "both"
)

// A Shape is a network's architecture and size.
type Shape = qnet.Shape

// A Design says what a Q-network sees and how it is built.
type Design struct {
	Features string `json:"features" toml:"features"`
	Shape
	// Near is how many of the order slots go to the orders that the truck could
	// start soonest, when there are more orders than slots. The rest go by deadline.
	Near int `json:"near,omitzero" toml:"near"`
	// Auction marks a network that was trained under that market. Its outputs
	// compare one truck with another, and not only one order with another.
	Auction bool `json:"auction,omitzero" toml:"-"`
	// Units are needed by all but a scorer on the market features.
	Units Units `json:"units,omitzero" toml:"units"`
}

// Validate says what is wrong with the design, if anything.
func (d *Design) Validate() error {
	_, _, err := d.build()
	return err
}

func (d *Design) build() (qnet.Net, *nn.Layout, error) {
	if !slices.Contains([]string{MarketFeatures, OutlookFeatures, ThesisFeatures, BothFeatures}, d.Features) {
		return nil, nil, fmt.Errorf("features is %.64q; it must be %s, %s, %s or %s",
			d.Features, MarketFeatures, OutlookFeatures, ThesisFeatures, BothFeatures)
	}
	net, layout, err := qnet.New(d.Shape, qnet.Widths{Order: d.orderColumns(), Truck: truckWidth, Chooser: chooserWidth})
	if err != nil {
		return nil, nil, err
	}
	if most := max(d.OrderSlots-1, 0); d.Near < 0 || d.Near > most {
		return nil, nil, fmt.Errorf("near is %d; with %d order_slots it must be from 0 to %d", d.Near, d.OrderSlots, most)
	}
	if u := d.Units; d.hasThesis() || d.hasTrucks() {
		if !(min(u.Minutes, u.Km, u.Degrees) >= 1e-3 && max(u.Minutes, u.Km, u.Degrees) <= 1e6) {
			return nil, nil, fmt.Errorf("units are %v minutes, %v km and %v degrees; each must be from 0.001 to a million", u.Minutes, u.Km, u.Degrees)
		}
	}
	return net, layout, nil
}

func (d *Design) hasThesis() bool { return d.Features == ThesisFeatures || d.Features == BothFeatures }
func (d *Design) hasMarket() bool { return d.Features != ThesisFeatures }
func (d *Design) hasTrucks() bool { return d.Model != qnet.Scorer }

// hasOthers reports whether spare order slots hold orders that the truck may not take.
func (d *Design) hasOthers() bool { return d.hasThesis() && d.hasTrucks() }

func (d *Design) orderColumns() (n int) {
	if d.hasThesis() {
		n += orderWidth
	}
	return n + d.marketColumns()
}

func (d *Design) marketColumns() int {
	switch d.Features {
	case ThesisFeatures:
		return 0
	case OutlookFeatures:
		return marketWidth + outlookWidth
	}
	return marketWidth
}

// featureList names an order's features and then, after a semicolon, a truck's.
func (d *Design) featureList() string {
	var names []string
	if d.hasThesis() {
		names = append(names, orderNames[:]...)
	}
	if d.hasMarket() {
		names = append(names, marketNames[:]...)
	}
	if d.Features == OutlookFeatures {
		names = append(names, outlookNames[:]...)
	}
	list := strings.Join(names, ",")
	if d.hasTrucks() {
		list += ";" + strings.Join(truckNames[:], ",")
	}
	return list
}

func (d *Design) scope() Scope {
	orders := int32(cmp.Or(d.OrderSlots, All))
	scope := Scope{Urgent: orders - int32(d.Near), Near: int32(d.Near)}
	if d.hasOthers() {
		scope.Others = orders
	}
	if d.hasTrucks() {
		scope.Rivals = int32(cmp.Or(d.TruckSlots, All) - 1)
	}
	if d.hasMarket() {
		if !d.hasTrucks() && d.OrderSlots == 0 {
			return marketScope
		}
		scope.Others, scope.Rivals = max(scope.Others, marketScope.Others), max(scope.Rivals, marketScope.Rivals)
	}
	return scope
}

// encode fills the slots: with the shortlist, as far as it fits, and then the other orders.
func (d *Design) encode(ws *nn.Workspace, view *View) qnet.Input {
	slots := cmp.Or(d.OrderSlots, All)
	in := qnet.Input{Choices: min(len(view.Jobs), slots), Type: networkType(view.Self.Type), Seed: view.Seed}
	rows := in.Choices
	if d.hasOthers() {
		rows = min(len(view.Jobs)+len(view.Others), slots)
	}
	in.Orders = ws.Matrix(rows, d.orderColumns())
	frame := newFrame(view, d.Units)
	if d.hasThesis() {
		frame.encodeOrders(in.Orders, in.Choices)
	}
	if d.hasMarket() {
		market, fitting := in.Orders.ColRange(in.Orders.Cols-d.marketColumns(), in.Orders.Cols), view
		if in.Choices < len(view.Jobs) {
			shorter := *view
			shorter.Jobs, fitting = view.Jobs[:in.Choices], &shorter
		}
		encodeMarket(fitting, market.RowRange(0, in.Choices))
		for i := in.Choices; i < rows; i++ {
			clear(market.Row(i))
		}
	}
	if d.hasTrucks() {
		in.Trucks = ws.Matrix(min(1+len(view.Rivals), cmp.Or(d.TruckSlots, All)), truckWidth)
		in.Chooser = ws.Matrix(1, chooserWidth).Data
		frame.encodeTrucks(in.Trucks, in.Chooser)
	}
	return in
}

func networkType(truck freight.Zone) int {
	switch truck {
	case freight.RegionZone:
		return qnet.RegionTruck
	case freight.PortZone:
		return qnet.PortTruck
	default:
		return qnet.TerminalTruck
	}
}
