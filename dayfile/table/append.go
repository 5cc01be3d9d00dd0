package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/dray-fleet/dray/internal/outfile"
)

// Create makes a file that holds only a header: a workbook if the name ends in
// .xlsx, and otherwise text with the given separator. It leaves an existing file as it is.
func Create(path string, header []string, separator rune) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	t := Table{Separator: separator}
	var blank bytes.Buffer
	if strings.EqualFold(filepath.Ext(path), ".xlsx") {
		book := excelize.NewFile()
		t.Sheet = book.GetSheetName(0)
		if err := errors.Join(book.Write(&blank), book.Close()); err != nil {
			return err
		}
	}
	cells := make([]any, len(header))
	for i, name := range header {
		cells[i] = name
	}
	return t.extend(path, blank.Bytes(), [][]any{cells})
}

// Append adds rows to the file that t was loaded from, and changes no cell that
// is there. Each new cell is a string, a float64 or nil. Text is saved as UTF-8.
func (t *Table) Append(path string, rows [][]any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return t.extend(path, data, rows)
}

func (t *Table) extend(path string, data []byte, rows [][]any) error {
	extend := t.extendText
	if t.Sheet != "" {
		extend = t.extendWorkbook
	}
	var out bytes.Buffer
	if err := extend(&out, data, rows); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return outfile.WriteBytes(path, out.Bytes())
}

func (t *Table) extendText(out *bytes.Buffer, data []byte, rows [][]any) error {
	text, err := plainText(data)
	if err != nil {
		return err
	}
	if !utf8.Valid(text) {
		return errors.New("the file is not UTF-8, so nothing is added to it; save it as CSV UTF-8 or XLSX")
	}
	// Without a byte-order mark, Excel takes UTF-8 for the local code page.
	out.WriteString("\ufeff")
	out.Write(text)
	if len(text) > 0 && text[len(text)-1] != '\n' {
		out.WriteByte('\n')
	}
	w := csv.NewWriter(out)
	w.Comma = t.Separator
	records := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			records[i] = append(records[i], t.spell(cell))
		}
	}
	return w.WriteAll(records)
}

func (t *Table) spell(cell any) string {
	number, isNumber := cell.(float64)
	if !isNumber {
		text, _ := cell.(string)
		return Guard(text)
	}
	text := strconv.FormatFloat(number, 'f', -1, 64)
	// A fourth decimal keeps 1.234 from being taken for thousands.
	if _, fraction, _ := strings.Cut(text, "."); len(fraction) == 3 {
		text += "0"
	}
	if t.Separator == ';' {
		return strings.Replace(text, ".", ",", 1)
	}
	return text
}

func (t *Table) extendWorkbook(out *bytes.Buffer, data []byte, rows [][]any) error {
	return withWorkbook(data, func(book *excelize.File) error {
		present, err := book.GetRows(t.Sheet, excelize.Options{RawCellValue: true})
		if err != nil {
			return err
		}
		for i, row := range rows {
			cells := make([]any, len(row))
			for j, cell := range row {
				// A workbook's text never runs, so it needs a guard only against being unguarded.
				if text, isText := cell.(string); isText && clean(text) != text {
					cell = Guard(text)
				}
				cells[j] = cell
			}
			if err := book.SetSheetRow(t.Sheet, "A"+strconv.Itoa(len(present)+i+1), &cells); err != nil {
				return err
			}
		}
		return book.Write(out)
	})
}
