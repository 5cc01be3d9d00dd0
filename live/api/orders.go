package api

import (
	"net/http"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
)

type byID struct {
	ID string `path:"id"`
}

type postOrders struct {
	Amend       bool   `query:"amend" doc:"Let an order that differs replace the one of its id, whatever their revisions"`
	SkipInvalid bool   `query:"skip_invalid" doc:"Take the good orders even if others have faults"`
	Date        string `query:"date" doc:"The date of the minutes and times of day; by default, the service's"`
	RawBody     []byte
}

// Posted is the answer to posting orders.
type Posted struct {
	// ID is set if there was one order.
	ID string `json:"id,omitzero" doc:"The order's id, if there was one order"`
	desk.Receipt
}

type postedReply struct {
	Status int
	Body   Posted
}

type listOrders struct {
	Status []string `query:"status" enum:"open,held,tentative,published,started,done,cancelled"`
	Truck  string   `query:"truck"`
	Find   string   `query:"find" doc:"Text in the id or in a place's name"`
	AtRisk bool     `query:"at_risk"`
	Offset int      `query:"offset" minimum:"0" maximum:"1000000"`
	Limit  int      `query:"limit" minimum:"1" maximum:"100000" default:"1000"`
}

// OrderList is a page of orders, by deadline.
type OrderList struct {
	Orders []*desk.OrderState `json:"orders"`
	Total  int                `json:"total"`
}

type amendOrder struct {
	ID      string `path:"id"`
	RawBody []byte
}

type publishOrder struct {
	ID    string `path:"id"`
	Truck string `query:"truck" doc:"By default, the truck that has it"`
}

type pinOrder struct {
	ID    string `path:"id"`
	Truck string `query:"truck" required:"true"`
}

type loadPlan struct {
	Date    string `query:"date" doc:"The date of the departures; by default, the service's"`
	RawBody []byte
}

// orderAfter returns an order once something has been done to it.
func orderAfter(d *desk.Desk, id string, err error) (*desk.OrderState, error) {
	if err != nil {
		return nil, err
	}
	return d.Order(id)
}

func (s *server) addOrders() {
	handle(s, operation{"POST /v1/orders", "post-orders", "Post an order, a list or a spreadsheet; 201 if any is new", dayfile.Posting{}, true, true}, s.postOrders)
	responses := s.api.OpenAPI().Paths["/v1/orders"].Post.Responses
	responses["201"] = responses["200"]
	read(s, operation{route: "GET /v1/orders", id: "list-orders", summary: "List the date's orders"}, listed)
	read(s, operation{route: "GET /v1/orders/{id}", id: "get-order", summary: "Read an order of any date"},
		func(d *desk.Desk, in *byID) (*desk.OrderState, error) { return d.Order(in.ID) })
	read(s, operation{route: "GET /v1/orders/{id}/why", id: "explain-order", summary: "Say why an order went where it did"},
		func(d *desk.Desk, in *byID) (*desk.Explanation, error) { return d.Why(in.ID) })
	change(s, operation{route: "PATCH /v1/orders/{id}", id: "amend-order", summary: "Change some of an order's fields", body: freight.Order{}},
		func(d *desk.Desk, in *amendOrder) (*desk.OrderState, error) {
			return orderAfter(d, in.ID, d.Amend(in.ID, in.RawBody))
		})
	change(s, operation{route: "POST /v1/orders/{id}/pin", id: "pin-order", summary: "Let only one truck do an order"},
		func(d *desk.Desk, in *pinOrder) (*desk.OrderState, error) {
			return orderAfter(d, in.ID, d.Pin(in.ID, in.Truck))
		})
	change(s, operation{route: "POST /v1/orders/{id}/publish", id: "publish-order", summary: "Give an order to a driver now, or turn down its proposed move"},
		func(d *desk.Desk, in *publishOrder) (*desk.OrderState, error) {
			return orderAfter(d, in.ID, d.Publish(in.ID, in.Truck))
		})
	for _, act := range []struct {
		name, summary string
		do            func(*desk.Desk, string) error
	}{
		{"cancel", "Cancel an order, and those that follow it", (*desk.Desk).Cancel},
		{"unpin", "Let any truck do an order again", func(d *desk.Desk, id string) error { return d.Pin(id, "") }},
		{"hold", "Keep an order off the board", func(d *desk.Desk, id string) error { return d.Hold(id, true) }},
		{"resume", "Put a held order back on the board", func(d *desk.Desk, id string) error { return d.Hold(id, false) }},
		{"revoke", "Take a published order back, or approve its proposed move", (*desk.Desk).Revoke},
	} {
		change(s, operation{route: "POST /v1/orders/{id}/" + act.name, id: act.name + "-order", summary: act.summary},
			func(d *desk.Desk, in *byID) (*desk.OrderState, error) { return orderAfter(d, in.ID, act.do(d, in.ID)) })
	}
	handle(s, operation{route: "POST /v1/plan", id: "load-plan", summary: "Publish a plan", body: PlanFile{}, sheets: true},
		func(in *loadPlan) (*reply[*desk.Loaded], error) {
			loaded, err := s.LoadPlan(live.Upload{Body: in.RawBody, Date: in.Date})
			return &reply[*desk.Loaded]{loaded}, err
		})
}

// PlanFile is what a plan in JSON must have.
type PlanFile struct {
	_           struct{}             `additionalProperties:"true"`
	Assignments []freight.Assignment `json:"assignments"`
}

func (s *server) postOrders(in *postOrders) (*postedReply, error) {
	receipt, err := s.Post(live.Upload{Name: "the spreadsheet", Body: in.RawBody, Date: in.Date}, desk.PostOptions{Amend: in.Amend, SkipInvalid: in.SkipInvalid})
	if err != nil {
		return nil, err
	}
	out := &postedReply{Status: http.StatusOK, Body: Posted{Receipt: *receipt}}
	if len(receipt.Orders) == 1 {
		out.Body.ID = receipt.Orders[0].ID
	}
	if receipt.Count(desk.Created) > 0 {
		out.Status = http.StatusCreated
	}
	return out, nil
}

func listed(d *desk.Desk, in *listOrders) (list OrderList, _ error) {
	filter := desk.Filter{Truck: in.Truck, Text: in.Find, AtRisk: in.AtRisk}
	for _, status := range in.Status {
		filter.Statuses = append(filter.Statuses, desk.Status(status))
	}
	list.Orders, list.Total = d.Orders(filter, in.Offset, in.Limit)
	return list, nil
}
