package desk

import (
	"fmt"
	"strings"

	"github.com/dray-fleet/dray/freight"
)

// A Cause is the kind of a [Refusal].
type Cause uint8

// The causes.
const (
	// Invalid input could never be taken.
	Invalid Cause = iota
	// Unknown is an order, a truck or a date that the desk does not have.
	Unknown
	// Conflict is a request that the present state does not allow.
	Conflict
	// Full is a limit that has been reached.
	Full
)

// A Refusal is the error for a request that was understood and turned down.
type Refusal struct {
	Cause   Cause
	Message string
	Faults  []Fault
}

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a refusal without faults.
func Refuse(cause Cause, format string, args ...any) error {
	return &Refusal{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

// A Fault is one thing wrong with one record of a request.
type Fault struct {
	// Index counts the request's records from 0, and Row is the record's in a spreadsheet.
	Index   int    `json:"index"`
	Row     int    `json:"row,omitzero"`
	ID      string `json:"id,omitzero"`
	Field   string `json:"field"`
	Problem string `json:"problem"`
}

func (f Fault) String() string {
	var where []string
	if f.Row > 0 {
		where = append(where, fmt.Sprintf("row %d", f.Row))
	}
	if f.ID != "" {
		where = append(where, fmt.Sprintf("%.64q", f.ID))
	}
	return strings.TrimPrefix(strings.Join(where, ", ")+": "+strings.TrimSpace(f.Field+" "+f.Problem), ": ")
}

// faultsOf locates the validator's faults. The row function may be nil.
func faultsOf(found freight.Faults, row func(index int) int) []Fault {
	faults := make([]Fault, len(found))
	for i, f := range found {
		faults[i] = Fault{Index: f.Index, ID: strings.ToValidUTF8(f.ID, "\ufffd"), Field: f.Field, Problem: f.Problem}
		if row != nil {
			faults[i].Row = row(f.Index)
		}
	}
	return faults
}

// refuseFaults returns the refusal for some faults, or nil if there are none.
func refuseFaults(cause Cause, faults []Fault) error {
	if len(faults) == 0 {
		return nil
	}
	message := faults[0].String()
	if len(faults) > 1 {
		message += fmt.Sprintf(" (and %d more)", len(faults)-1)
	}
	return &Refusal{Cause: cause, Message: message, Faults: faults}
}

// RefuseInvalid returns the refusal for a reader's or a validator's faults, or nil if there are none.
func RefuseInvalid(found freight.Faults) error { return refuseFaults(Invalid, faultsOf(found, nil)) }

// findings gather the faults of a request, record by record.
type findings struct {
	record freight.Fault
	faults freight.Faults
}

func (f *findings) add(field, format string, args ...any) {
	fault := f.record
	fault.Field, fault.Problem = field, fmt.Sprintf(format, args...)
	f.faults = append(f.faults, fault)
}

func (f *findings) adopt(faults freight.Faults) {
	for _, fault := range faults {
		f.add(fault.Field, "%s", fault.Problem)
	}
}

func (f *findings) checkID(id string) {
	if strings.TrimSpace(id) == "" || len(id) > freight.MaxNameBytes {
		f.add("id", "must be text of 1 to %d bytes", freight.MaxNameBytes)
	}
}
