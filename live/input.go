package live

import (
	"bytes"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/desk"
)

// A Frame is what is needed to read input, which is done outside the service's goroutine.
type Frame struct {
	// Midnight is the instant from which minutes count.
	Midnight  time.Time
	Terminals []freight.Place
}

func (l *loop) frame() Frame { return Frame{l.desk.Midnight(), l.desk.Fleet().Terminals} }

// Frame returns the frame of the service's date.
func (s *Service) Frame() Frame { return s.latest.Load().Frame }

var errNewDate = errors.New("the date has changed")

// Take reads some input and then applies it as [Service.Change] does. If midnight comes in between, it reads it again.
func Take[T any](s *Service, read func(Frame) (T, error), apply func(*desk.Desk, T) error) error {
	for {
		frame := s.Frame()
		input, err := read(frame)
		if err != nil {
			return desk.Refuse(desk.Invalid, "%v", err)
		}
		err = s.Change(func(d *desk.Desk) error {
			if !d.Midnight().Equal(frame.Midnight) {
				return errNewDate
			}
			return apply(d, input)
		})
		if !errors.Is(err, errNewDate) {
			return err
		}
	}
}

// JSON returns a reader, for [Take], of one record or a list of them: see [dayfile.ReadRecords].
func JSON[T any](text []byte, list string) func(Frame) (*dayfile.Records[T], error) {
	return func(f Frame) (*dayfile.Records[T], error) {
		return dayfile.ReadRecords[T](bytes.NewReader(text), list, f.Midnight)
	}
}

// Roster returns a reader, for [Take], of the next date's trucks. A shift in minutes is
// as the clocks show it, and one in RFC 3339 is made so.
func Roster(text []byte) func(Frame) (*dayfile.Records[freight.Truck], error) {
	return func(f Frame) (*dayfile.Records[freight.Truck], error) {
		read, midnight := JSON[freight.Truck](text, "trucks"), desk.NextMidnight(f.Midnight)
		trucks, err := read(Frame{Midnight: midnight})
		if err != nil {
			return nil, err
		}
		// Only an instant reads differently from another midnight.
		other, err := read(Frame{Midnight: f.Midnight})
		for i := 0; err == nil && i < len(trucks.List); i++ {
			t := &trucks.List[i]
			if t.Start != other.List[i].Start {
				t.Start = desk.Shown(midnight, t.Start)
			}
			if t.End != nil && *t.End != *other.List[i].End {
				*t.End = desk.Shown(midnight, *t.End)
			}
		}
		return trucks, err
	}
}

// JSONOrders reads an order, a list of them, or the list that an object such as a day file has under "orders".
func JSONOrders(text []byte, midnight time.Time) (*dayfile.Records[dayfile.Posting], error) {
	var day struct {
		Orders jsontext.Value `json:"orders"`
	}
	if bytes.Contains(text, []byte(`"orders"`)) && json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &day) == nil && day.Orders.Kind() == '[' {
		text = day.Orders
	}
	return dayfile.ReadRecords[dayfile.Posting](bytes.NewReader(text), "orders", midnight)
}

// isJSON tells JSON from a spreadsheet, whatever a client has called it.
func isJSON(body []byte) bool {
	text := bytes.TrimLeft(body, "\ufeff \t\r\n")
	return len(text) == 0 || text[0] == '{' || text[0] == '['
}

// on returns the midnight of a date, by default the frame's own, and the minutes until then.
func (f Frame) on(date string) (midnight time.Time, ahead float64, err error) {
	if midnight = f.Midnight; date != "" {
		midnight, err = desk.MidnightOn(date, midnight.Location())
	}
	return midnight, midnight.Sub(f.Midnight).Minutes(), err
}

// An Upload is a text of orders or of a plan: JSON, CSV or XLSX.
type Upload struct {
	// Name is what errors call it.
	Name string
	Body []byte
	// Date, if set, is the one from whose midnight its minutes and its times of day count.
	Date string
}

// ReadOrders reads an upload of orders.
func (s *Service) ReadOrders(u Upload, f Frame) (batch *dayfile.Records[dayfile.Posting], err error) {
	midnight, ahead, err := f.on(u.Date)
	if err != nil {
		return nil, err
	}
	if isJSON(u.Body) {
		batch, err = JSONOrders(u.Body, midnight)
	} else {
		batch, err = u.readSheet(dayfile.OrderTable{Mapping: s.options.Mapping, Places: s.options.Places, Terminals: f.Terminals, Midnight: midnight})
	}
	for i := 0; err == nil && ahead != 0 && i < len(batch.List); i++ {
		o := &batch.List[i]
		// With neither time, an order waits for its date, or a truck would set off for it the night before.
		if o.Release != 0 || o.Earliest == 0 && ahead > 0 {
			o.Release += ahead
		}
		o.Earliest, o.Deadline = o.Earliest+ahead, o.Deadline+ahead
		if o.Cutoff != nil {
			*o.Cutoff += ahead
		}
	}
	return batch, err
}

// readSheet reads a table of orders, and leaves their opening hours as the clocks show them.
func (u Upload) readSheet(sheet dayfile.OrderTable) (*dayfile.Records[dayfile.Posting], error) {
	batch, err := sheet.Read(bytes.NewReader(u.Body), u.Name)
	if err != nil || desk.NextMidnight(sheet.Midnight).Sub(sheet.Midnight) == 24*time.Hour {
		return batch, err
	}
	// The hours have been made elapsed time, which cannot always be undone. In UTC they are not.
	year, month, day := sheet.Midnight.Date()
	sheet.Midnight = time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	plain, err := sheet.Read(bytes.NewReader(u.Body), u.Name)
	for i := 0; err == nil && i < len(batch.List); i++ {
		o := &batch.List[i]
		o.Origin, o.Destination = plain.List[i].Origin, plain.List[i].Destination
	}
	return batch, err
}

// Post takes in an upload of orders, and returns once they are on disk.
func (s *Service) Post(u Upload, options desk.PostOptions) (receipt *desk.Receipt, err error) {
	err = Take(s, func(f Frame) (*dayfile.Records[dayfile.Posting], error) { return s.ReadOrders(u, f) },
		func(d *desk.Desk, batch *dayfile.Records[dayfile.Posting]) (err error) {
			receipt, err = d.Post(batch, options)
			return err
		})
	return receipt, err
}

// LoadPlan publishes an upload of a plan.
func (s *Service) LoadPlan(u Upload) (loaded *desk.Loaded, err error) {
	err = Take(s, u.readPlan, func(d *desk.Desk, rows []dayfile.PlanRow) (err error) {
		loaded, err = d.LoadPlan(rows)
		return err
	})
	return loaded, err
}

func (u Upload) readPlan(f Frame) (rows []dayfile.PlanRow, err error) {
	midnight, ahead, err := f.on(u.Date)
	if err != nil {
		return nil, err
	}
	if isJSON(u.Body) {
		var plan *freight.Plan
		if plan, err = dayfile.ReadPlan(bytes.NewReader(u.Body)); err == nil {
			rows = dayfile.PlanRows(plan)
		}
	} else {
		rows, err = dayfile.ReadPlanRows(bytes.NewReader(u.Body), dayfile.Date{Midnight: midnight, Zone: midnight.Location()})
	}
	for i := range rows {
		if rows[i].Depart != nil {
			rows[i].Depart = new(*rows[i].Depart + ahead)
		}
	}
	return rows, err
}
