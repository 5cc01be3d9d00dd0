// Package jsonl reads JSON lines from a peer that may send anything.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/go-json-experiment/json"
)

// A LineError says what is wrong with one line. The next line can still be read.
type LineError string

func (e LineError) Error() string { return string(e) }

// A Reader decodes one JSON object a line.
type Reader struct {
	in    *bufio.Reader
	limit int
	line  []byte
	// midLine is set while the rest of an overlong line is still to be skipped.
	midLine bool
}

// NewReader returns a reader that refuses lines of more than limit bytes.
func NewReader(in io.Reader, limit int) *Reader {
	return &Reader{in: bufio.NewReader(in), limit: limit}
}

// Read decodes the next line that is not blank into message, and refuses keys
// that message lacks. The error is a [LineError], io.EOF, or the input's own.
func (r *Reader) Read(message any) error {
	for {
		if err := r.next(); err != nil {
			return err
		}
		if line := bytes.TrimSpace(r.line); len(line) > 0 {
			return decode(line, message)
		}
	}
}

// next reports an overlong line without waiting for its end, which may never come.
func (r *Reader) next() error {
	r.line = r.line[:0]
	for {
		piece, err := r.in.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if r.midLine {
			r.midLine = more
		} else {
			r.line = append(r.line, bytes.TrimSuffix(piece, []byte("\n"))...)
		}
		switch {
		case len(r.line) > r.limit:
			r.midLine = more
			return LineError(fmt.Sprintf("the line is longer than %d bytes", r.limit))
		case more:
		case errors.Is(err, io.EOF) && len(r.line) > 0:
			return nil
		default:
			return err
		}
	}
}

// decode words its own errors, since the library's name Go types and vary from run to run.
func decode(line []byte, message any) error {
	err := json.Unmarshal(line, message, json.RejectUnknownMembers(true))
	var misfit *json.SemanticError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &misfit) && errors.Is(err, json.ErrUnknownName):
		return LineError(fmt.Sprintf("unknown key %.80q", misfit.JSONPointer))
	case misfit != nil && misfit.JSONPointer != "":
		return LineError(fmt.Sprintf("%.80q must be %s", misfit.JSONPointer, describe(misfit.GoType)))
	case bytes.Contains(line, []byte("NaN")) || bytes.Contains(line, []byte("Infinity")):
		return LineError(fmt.Sprintf("NaN and Infinity are not allowed: %.80q", line))
	}
	return LineError(fmt.Sprintf("the line is not one JSON object with distinct keys: %.80q", line))
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int32, reflect.Int64:
		return fmt.Sprintf("a whole number of at most %d bits", t.Bits())
	case reflect.Uint64:
		return "a whole number from 0, of at most 64 bits"
	case reflect.Float64:
		return "a finite number"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
