package sim

import (
	"bufio"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// eventLogVersion is the version of the event log's format.
const eventLogVersion = 1

// An EventLog writes a run's messages as JSON lines, each under the run's id.
type EventLog struct {
	// Run identifies the run.
	Run uuid.UUID

	day     *freight.Day
	buffer  *bufio.Writer
	encoder *jsontext.Encoder
	err     error
}

type logLine struct {
	Run       uuid.UUID     `json:"run"`
	Time      float64       `json:"time"`
	Event     string        `json:"event"`
	Version   int           `json:"version,omitzero"`
	Round     uint64        `json:"round,omitzero"`
	Truck     string        `json:"truck,omitzero"`
	Order     string        `json:"order,omitzero"`
	Shortlist int           `json:"shortlist,omitzero"`
	Offers    []loggedOffer `json:"offers,omitzero"`
	Orders    []string      `json:"orders,omitzero"`
	Trucks    []string      `json:"trucks,omitzero"`
	Rounds    int           `json:"rounds,omitzero"`
	Gain      *float64      `json:"gain,omitzero"`
	GainKm    *float64      `json:"gain_km,omitzero"`
}

type loggedOffer struct {
	Order string  `json:"order"`
	Value float64 `json:"value"`
}

// NewEventLog starts a log for a run of a day. Set its Observe method as the
// run's observer, and call Flush afterwards.
func NewEventLog(w io.Writer, day *freight.Day) *EventLog {
	l := &EventLog{Run: uuid.New(), day: day, buffer: bufio.NewWriter(w)}
	l.encoder = jsontext.NewEncoder(l.buffer, jsontext.AllowInvalidUTF8(true))
	l.write(&logLine{Event: "run", Version: eventLogVersion})
	return l
}

// Observe is a [market.Observer].
func (l *EventLog) Observe(now float64, message any) {
	line := logLine{Time: now}
	about := func(event string, round uint64, truck int32) {
		line.Event, line.Round, line.Truck = event, round, l.day.Trucks[truck].ID
	}
	switch m := message.(type) {
	case *freight.Job:
		line.Event, line.Order = "post", l.day.Orders[m.Order].ID
	case *market.Withdrawal:
		line.Event, line.Order = "withdraw", l.day.Orders[m.Order].ID
	case *market.Call:
		about("call", m.Round, m.Truck)
		line.Shortlist = len(m.Jobs)
	case *market.Bid:
		about("bid", m.Round, m.Truck)
		line.Offers = make([]loggedOffer, len(m.Offers))
		for i, offer := range m.Offers {
			line.Offers[i] = loggedOffer{l.day.Orders[offer.Order].ID, offer.Value}
		}
	case *market.Trade:
		line.Event, line.Round, line.Rounds, line.Gain, line.GainKm = "trade", m.Round, m.Rounds, &m.Gain, &m.GainKm
		for _, change := range m.Changes {
			line.Trucks = append(line.Trucks, l.day.Trucks[change.Truck].ID)
		}
	case *market.Award:
		about("award", m.Round, m.Truck)
		line.Orders = make([]string, len(m.Schedule))
		for i, job := range m.Schedule {
			line.Orders[i] = l.day.Orders[job.Order].ID
		}
	case *market.Ack:
		about("ack", m.Round, m.Truck)
	case *market.Dispatch:
		about("depart", m.Round, m.Truck)
		line.Order = l.day.Orders[m.Job.Order].ID
	case *market.Report:
		about(m.What.String(), 0, m.Truck)
		if m.Order != freight.Nobody {
			line.Order = l.day.Orders[m.Order].ID
		}
	}
	l.write(&line)
}

func (l *EventLog) write(line *logLine) {
	if l.err == nil {
		line.Run = l.Run
		l.err = json.MarshalEncode(l.encoder, line)
	}
}

// Flush writes what is buffered, and returns the first error that the log met.
func (l *EventLog) Flush() error {
	if l.err != nil {
		return l.err
	}
	return l.buffer.Flush()
}
