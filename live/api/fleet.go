package api

import (
	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
)

type rawBody struct{ RawBody []byte }

// TruckList is the roster's trucks.
type TruckList struct {
	Trucks []*desk.TruckState `json:"trucks"`
}

// Heard says what became of each report.
type Heard struct {
	Reports []desk.Outcome `json:"reports"`
}

// PlaceList is the places that have names.
type PlaceList struct {
	Places []freight.Place `json:"places"`
}

// HoldupList is the delays and closures.
type HoldupList struct {
	Holdups []desk.Holdup `json:"holdups"`
}

type swapPolicy struct {
	Type   string `path:"type" doc:"A truck type, terminal for every terminal's trucks, or all"`
	Policy string `query:"policy" required:"true"`
}

type byType struct {
	Type string `path:"type"`
}

// take adds an operation whose body is one record or a list of them.
func take[T, Out any](s *server, op operation, list string, apply func(*desk.Desk, *dayfile.Records[T]) (Out, error)) {
	op.body, op.list = *new(T), true
	handle(s, op, func(in *rawBody) (*reply[Out], error) {
		out := &reply[Out]{}
		return out, live.Take(s.Service, live.JSON[T](in.RawBody, list), func(d *desk.Desk, records *dayfile.Records[T]) (err error) {
			out.Body, err = apply(d, records)
			return err
		})
	})
}

func (s *server) addFleet() {
	read(s, operation{route: "GET /v1/trucks", id: "list-trucks", summary: "List the trucks with their schedules"},
		func(d *desk.Desk, _ *struct{}) (TruckList, error) { return TruckList{d.Trucks()}, nil })
	read(s, operation{route: "GET /v1/trucks/{id}", id: "get-truck", summary: "Read a truck and its schedule"},
		func(d *desk.Desk, in *byID) (*desk.TruckState, error) { return d.Truck(in.ID) })
	take(s, operation{route: "POST /v1/trucks", id: "add-trucks", summary: "Add trucks to the roster, from now on"}, "trucks",
		func(d *desk.Desk, trucks *dayfile.Records[freight.Truck]) (TruckList, error) {
			added := TruckList{Trucks: make([]*desk.TruckState, len(trucks.List))}
			err := d.AddTrucks(trucks)
			for i := 0; i < len(trucks.List) && err == nil; i++ {
				added.Trucks[i], err = d.Truck(trucks.List[i].ID)
			}
			return added, err
		})
	change(s, operation{route: "DELETE /v1/trucks/{id}", id: "withdraw-truck", summary: "Withdraw a truck; it finishes an order that it has started"},
		func(d *desk.Desk, in *byID) (*desk.TruckState, error) {
			if err := d.Withdraw(in.ID); err != nil {
				return nil, err
			}
			return d.Truck(in.ID)
		})
	handle(s, operation{route: "PUT /v1/roster", id: "set-roster", summary: "Say which trucks work from the next date on", body: freight.Truck{}, list: true},
		func(in *rawBody) (*struct{}, error) {
			return nil, live.Take(s.Service, live.Roster(in.RawBody), (*desk.Desk).SetNextRoster)
		})
	take(s, operation{route: "POST /v1/reports", id: "post-reports", summary: "Report what a truck has done"}, "reports",
		func(d *desk.Desk, reports *dayfile.Records[desk.Report]) (heard Heard, err error) {
			heard.Reports, err = d.Report(reports)
			return heard, err
		})
	read(s, operation{route: "GET /v1/places", id: "list-places", summary: "List the terminals and the orders' places that have names"},
		func(d *desk.Desk, _ *struct{}) (PlaceList, error) { return PlaceList{d.Places()}, nil })
	take(s, operation{route: "POST /v1/holdups", id: "set-holdups", summary: "Set a delay or a closure at a place"}, "holdups",
		func(d *desk.Desk, holdups *dayfile.Records[desk.Holdup]) (HoldupList, error) {
			err := d.SetHoldups(holdups)
			return HoldupList{d.Holdups()}, err
		})
	change(s, operation{route: "DELETE /v1/holdups/{id}", id: "lift-holdup", summary: "Lift a delay or a closure"},
		func(d *desk.Desk, in *byID) (HoldupList, error) {
			err := d.LiftHoldup(in.ID)
			return HoldupList{d.Holdups()}, err
		})

	handle(s, operation{route: "GET /v1/policies", id: "list-policies", summary: "Say what each truck type follows, and what it could"},
		func(*struct{}) (*reply[*live.Policies], error) { return after(nil, s.Policies) })
	handle(s, operation{route: "PUT /v1/policies/{type}", id: "swap-policy", summary: "Swap the policy of a truck type"},
		func(in *swapPolicy) (*reply[*live.Policies], error) {
			return after(s.SwapPolicy(in.Type, in.Policy), s.Policies)
		})
	handle(s, operation{route: "DELETE /v1/policies/{type}", id: "undo-swap", summary: "Return a truck type to the policy that the service started with"},
		func(in *byType) (*reply[*live.Policies], error) { return after(s.SwapPolicy(in.Type, ""), s.Policies) })
}
