package starter

import (
	"bytes"
	"encoding/csv"
	"errors"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// XLSX returns the example as a workbook with a sheet for each table, whose
// numbers and times are the spreadsheet's own.
func XLSX() (set Set, err error) {
	const name = "day.xlsx"
	texts, err := CSV()
	if err != nil {
		return set, err
	}
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	bold, boldErr := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true, Family: "Calibri", Size: 11}})
	clock, clockErr := book.NewStyle(&excelize.Style{CustomNumFmt: new("[h]:mm")})
	if err := errors.Join(boldErr, clockErr, book.SetSheetName(book.GetSheetName(0), tables[0])); err != nil {
		return set, err
	}
	for i, table := range tables {
		rows, err := csv.NewReader(bytes.NewReader(texts.Files[i].Data)).ReadAll()
		if err != nil {
			return set, err
		}
		if err := addSheet(book, table, rows, bold, clock); err != nil {
			return set, err
		}
	}
	data, err := book.WriteToBuffer()
	if err != nil {
		return set, err
	}
	return Set{[]File{{name, data.Bytes()}}, tableArgs(func(string) string { return name })}, nil
}

func addSheet(book *excelize.File, name string, rows [][]string, bold, clock int) error {
	if _, err := book.NewSheet(name); err != nil {
		return err
	}
	sheet, err := book.NewStreamWriter(name)
	if err != nil {
		return err
	}
	errs := []error{sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})}
	for column := range rows[0] {
		width := 0
		for _, row := range rows {
			width = max(width, len(row[column]))
		}
		errs = append(errs, sheet.SetColWidth(column+1, column+1, float64(width+3)))
	}
	for i, row := range rows {
		cells := make([]any, len(row))
		for column, text := range row {
			if cells[column] = typed(text, clock); i == 0 {
				cells[column] = excelize.Cell{StyleID: bold, Value: text}
			}
		}
		errs = append(errs, sheet.SetRow("A"+strconv.Itoa(i+1), cells))
	}
	return errors.Join(append(errs, sheet.Flush())...)
}

// typed returns what a spreadsheet would make of a text that is typed into it.
func typed(text string, clock int) any {
	before, after, _ := strings.Cut(text, ":")
	number, err := strconv.ParseFloat(before, 64)
	minutes, notClock := strconv.ParseFloat(after, 64)
	switch {
	case text == "":
		return nil
	case err != nil:
		return text
	case notClock != nil:
		return number
	}
	return excelize.Cell{StyleID: clock, Value: (number*60 + minutes) / (24 * 60)}
}
