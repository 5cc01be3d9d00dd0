package dayfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dray-fleet/dray/dayfile/internal/input"
)

// A source is a stream of JSON tokens that can tell the line and column of a
// syntax error. It keeps only the text that has not yet become tokens.
type source struct {
	*jsontext.Decoder
	text io.Reader
	// pending starts at offset, after so many whole lines and further characters.
	pending           []byte
	offset            int64
	lines, characters int
}

func newSource(r io.Reader) *source {
	s := &source{text: input.Text(input.Limit(r))}
	// The decoder finds repeated keys itself, where it can name the record.
	s.Decoder = jsontext.NewDecoder(s, jsontext.AllowDuplicateNames(true))
	return s
}

// Read feeds the tokeniser.
func (s *source) Read(p []byte) (int, error) {
	s.advance(s.InputOffset())
	n, err := s.text.Read(p)
	s.pending = append(s.pending, p[:n]...)
	return n, err
}

func (s *source) advance(offset int64) {
	n := min(offset-s.offset, int64(len(s.pending)))
	if n <= 0 {
		return
	}
	passed := s.pending[:n]
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		s.lines += bytes.Count(passed, []byte{'\n'})
		s.characters, passed = 0, passed[last+1:]
	}
	s.characters += utf8.RuneCount(passed)
	s.pending = append(s.pending[:0], s.pending[n:]...)
	s.offset += n
}

// locate puts an error from the tokeniser in a user's terms.
func (s *source) locate(err error) error {
	if errors.Is(err, input.ErrTooLarge) {
		return input.ErrTooLarge
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		s.advance(syntax.ByteOffset)
		return fmt.Errorf("line %d, column %d: not valid JSON: %w", s.lines+1, s.characters+1, syntax.Err)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	}
	return err
}

// end checks that nothing follows the value that has been read.
func (s *source) end() error {
	offset := s.InputOffset()
	switch _, err := s.ReadToken(); {
	case err == nil:
		return &jsontext.SyntacticError{ByteOffset: offset, Err: errors.New("more text follows the closing brace")}
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}
