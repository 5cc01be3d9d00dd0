package dayfile

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dray-fleet/dray/freight"
)

// Write writes a day as JSON, one record a line. If JSON cannot hold the day,
// as with a NaN, it writes nothing.
func Write(w io.Writer, day *freight.Day) error {
	// Hours are read only in pairs, so midnight is written if the other is.
	pairedHours := json.MarshalToFunc(func(e *jsontext.Encoder, p *freight.Place) error {
		if (p.Opens == 0) == (p.Closes == 0) {
			return errors.ErrUnsupported // Asks for the usual form.
		}
		return json.MarshalEncode(e, &struct {
			*freight.Place
			Opens  float64 `json:"opens"`
			Closes float64 `json:"closes"`
		}{p, p.Opens, p.Closes})
	})
	return write(w, &versionedDay{Version, *day}, json.WithMarshalers(pairedHours))
}

// WritePlan writes a plan as [Write] does a day. Equal plans give equal bytes.
func WritePlan(w io.Writer, plan *freight.Plan) error {
	return WriteJSON(w, &versionedPlan{Version, *plan})
}

// WriteJSON writes any struct of results in the form of a plan's file.
func WriteJSON(w io.Writer, results any) error {
	unsignedZero := json.MarshalToFunc(func(e *jsontext.Encoder, figure float64) error {
		if figure != 0 {
			return errors.ErrUnsupported // Asks for the usual form.
		}
		return e.WriteToken(jsontext.Int(0))
	})
	return write(w, results, json.WithMarshalers(unsignedZero))
}

func write(w io.Writer, file any, options ...json.Options) error {
	options = append(options, json.Deterministic(true), jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	text, err := json.Marshal(file, options...)
	if err != nil {
		return err
	}
	if text, err = breakLines(text); err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}

// breakLines starts a new line for each member of an object but the first, and
// for each element of the lists among them.
func breakLines(object []byte) ([]byte, error) {
	d := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true))
	out := make([]byte, 0, len(object)+len(object)/32)
	for copied := int64(0); copied < int64(len(object)); copied = d.InputOffset() {
		var err error
		next, depth := d.PeekKind(), d.StackDepth()
		_, count := d.StackIndex(depth)
		if depth == 0 || next == '}' || next == ']' || depth == 1 && next == '[' {
			_, err = d.ReadToken()
		} else {
			_, err = d.ReadValue()
		}
		if err != nil {
			return nil, err
		}
		piece := object[copied:d.InputOffset()]
		rest, follows := bytes.CutPrefix(piece, []byte(", "))
		if follows {
			out = append(out, ',')
		}
		if follows || depth == 2 && count == 0 && next != ']' {
			out = append(out, "\n  "[:1+depth]...)
		}
		out = append(out, rest...)
	}
	return append(out, '\n'), nil
}
