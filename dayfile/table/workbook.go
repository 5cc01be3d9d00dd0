package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/dray-fleet/dray/dayfile/internal/input"
)

// isWorkbook recognises a zip archive, and the container of old and of encrypted workbooks.
func isWorkbook(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0"))
}

// withWorkbook opens a workbook for the duration of use.
func withWorkbook(data []byte, use func(*excelize.File) error) (err error) {
	defer survive(&err)
	// Equal limits keep every part in memory, and out of temporary files.
	book, err := excelize.OpenReader(bytes.NewReader(data),
		excelize.Options{UnzipSizeLimit: input.MaxBytes, UnzipXMLSizeLimit: input.MaxBytes})
	if err != nil {
		return fmt.Errorf("the file is not an XLSX workbook without a password and within 1 GiB unzipped: %w", err)
	}
	return errors.Join(use(book), book.Close())
}

// survive turns excelize's panics on damaged files into an error.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the workbook is damaged: %v", cause)
	}
}

func (t *Table) readWorkbook(data []byte) (rows []Row, err error) {
	err = withWorkbook(data, func(book *excelize.File) error {
		if t.Sheet, err = chooseSheet(book, t.options); err != nil {
			return err
		}
		if err := spellDates(book); err != nil {
			return err
		}
		rows, err = readSheet(book, t.Sheet, MaxRows+1)
		return err
	})
	return rows, err
}

func chooseSheet(book *excelize.File, options Options) (string, error) {
	sheets := book.GetSheetList()
	called := func(name string) int {
		return slices.IndexFunc(sheets, func(s string) bool { return strings.EqualFold(strings.TrimSpace(s), strings.TrimSpace(name)) })
	}
	switch sheet, subject := called(options.Sheet), called(options.Subject); {
	case sheet >= 0:
		return sheets[sheet], nil
	case options.Sheet != "":
		return "", fmt.Errorf("the workbook has no sheet %q; its sheets are %q", options.Sheet, sheets)
	case subject >= 0:
		return sheets[subject], nil
	case len(sheets) == 1:
		return sheets[0], nil
	}
	var best []string
	most := 0
	for _, sheet := range sheets {
		if visible, _ := book.GetSheetVisible(sheet); !visible {
			continue
		}
		rows, err := readSheet(book, sheet, headRows)
		if err != nil {
			return "", err
		}
		if _, matches := findHeader(rows, options.Expect); matches > most {
			best, most = []string{sheet}, matches
		} else if matches == most && len(rows) > 0 {
			best = append(best, sheet)
		}
	}
	switch len(best) {
	case 0:
		return "", errors.New("the workbook has no visible sheet with anything on it")
	case 1:
		return best[0], nil
	}
	return "", fmt.Errorf("the table could be on any of the sheets %q; name the sheet to read", best)
}

// readSheet returns up to limit rows, with numbers as they are stored and not as they are shown.
func readSheet(book *excelize.File, sheet string, limit int) ([]Row, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	var c collector
	for number := 1; err == nil && len(c.rows) < limit && rows.Next(); number++ {
		var cells []string
		if cells, err = rows.Columns(excelize.Options{RawCellValue: true}); err == nil {
			err = c.add(number, cells)
		}
	}
	return c.rows, cmp.Or(err, rows.Close())
}
