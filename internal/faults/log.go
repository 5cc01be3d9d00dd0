package faults

import (
	"fmt"

	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/truck"
)

func (r *run) log(what string, message any) {
	if r.Log != nil {
		fmt.Fprintf(r.Log, "%9.4f %s %s\n", r.now, what, describe(message))
	}
}

// describe puts a message in one line, with orders by their numbers.
func describe(message any) string {
	switch m := message.(type) {
	case nil:
		return ""
	case *market.News:
		text := fmt.Sprintf("posts %v withdrawals %v", numbers(m.Posts), m.Withdrawals)
		for i := range m.Reports {
			text += "; " + describe(&m.Reports[i])
		}
		return text
	case *market.Report:
		return fmt.Sprintf("T%d %v %d, free at %.2f, serial %d", m.Truck, m.What, m.Order, m.State.Free, m.Serial)
	case *market.Dispatch:
		return fmt.Sprintf("T%d dispatch %v v%d %d, serial %d", m.Truck, m.Stamp, m.Version, m.Job.Order, m.Serial)
	case *market.Award:
		return fmt.Sprintf("T%d award %v v%d %v", m.Truck, m.Stamp, m.Version, numbers(m.Schedule))
	case *market.Ack:
		return fmt.Sprintf("T%d ack %v v%d, free at %.2f, heard %d", m.Truck, m.Stamp, m.Version, m.Outlook.Free, m.Heard)
	case *market.Call:
		return fmt.Sprintf("T%d call %v %v, heard %d", m.Truck, m.Stamp, numbers(m.Jobs), m.Heard)
	case *market.Tender:
		return fmt.Sprintf("T%d tender %v %v", m.Truck, m.Stamp, numbers(m.Keep))
	case *truck.State:
		return fmt.Sprintf("T%d e%d v%d %v", m.Number, m.Epoch, m.Version, numbers(m.Schedule))
	default:
		return fmt.Sprintf("%T %+[1]v", m)
	}
}
