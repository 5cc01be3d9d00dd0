package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile/internal/input"
)

const separators = ",;\t|"

// plainText returns a file as UTF-8 with every line ended by a line feed alone.
func plainText(data []byte) ([]byte, error) {
	text := bytes.NewBuffer(make([]byte, 0, len(data)+bytes.MinRead))
	if _, err := text.ReadFrom(input.Text(bytes.NewReader(data))); err != nil {
		return nil, err
	}
	if !bytes.ContainsRune(text.Bytes(), '\r') {
		return text.Bytes(), nil
	}
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text.String())), nil
}

func (t *Table) readText(data []byte) ([]Row, error) {
	text, err := plainText(data)
	if err != nil {
		return nil, err
	}
	if bytes.ContainsRune(text, 0) {
		return nil, errors.New("the file is neither UTF-8 text nor a workbook; save it as CSV UTF-8 or XLSX")
	}
	// Excel obeys a first line such as "sep=;" and does not show it as a row.
	first, rest, _ := bytes.Cut(text, []byte{'\n'})
	if named, ok := bytes.CutPrefix(bytes.ToLower(bytes.Trim(first, `" `)), []byte("sep=")); ok && len(named) > 0 {
		t.Separator, text = rune(named[0]), rest
	} else {
		t.Separator = findSeparator(text, t.options.Expect)
	}
	return split(text, t.Separator, MaxRows+1)
}

// findSeparator returns the separator that reveals the most expected names, or
// else gives the most rows the header's width, or else the widest header.
func findSeparator(text []byte, expect []string) rune {
	text = text[:min(len(text), 1<<20)]
	best, bestScore := ',', []int(nil)
	for _, separator := range separators {
		rows, _ := split(text, separator, headRows) // The rows before an error are evidence enough.
		if len(rows) == 0 {
			continue
		}
		at, matches := findHeader(rows, expect)
		width, even := len(rows[at].Cells), 0
		for _, r := range rows[at:] {
			if width > 1 && len(r.Cells) == width {
				even++
			}
		}
		if score := []int{matches, even, width}; slices.Compare(score, bestScore) > 0 {
			best, bestScore = separator, score
		}
	}
	return best
}

// split returns up to limit rows. With an error it returns the rows before it.
func split(text []byte, separator rune, limit int) ([]Row, error) {
	var c collector
	reader := newReader(text, separator)
	// folded counts the line breaks inside cells, which start no row.
	for folded := 0; len(c.rows) < limit; {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		var line int
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			line = bad.StartLine
			if !errors.Is(err, csv.ErrBareQuote) {
				return c.rows, fmt.Errorf(`row %d: a cell opens with a quote but does not end with one; inside quotes, write " as ""`, line-folded)
			}
			// An inch mark, as in 40" box. Leniency is kept to this row, so that
			// an unclosed quote cannot swallow those below.
			lenient := newReader(text[start:reader.InputOffset()], separator)
			lenient.LazyQuotes = true
			cells, err = lenient.Read()
		} else if err == nil {
			line, _ = reader.FieldPos(0)
		}
		if err != nil {
			return c.rows, err
		}
		if err := c.add(line-folded, cells); err != nil {
			return c.rows, err
		}
		folded += bytes.Count(bytes.Trim(text[start:reader.InputOffset()], "\n"), []byte{'\n'})
	}
	return c.rows, nil
}

func newReader(text []byte, separator rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}
