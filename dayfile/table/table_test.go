package table

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// expect checks a result, or that an error holds the wanted text.
func expect(t *testing.T, name string, got any, err error, want string) {
	t.Helper()
	if err != nil && !strings.Contains(err.Error(), want) || err == nil && fmt.Sprint(got) != want {
		t.Errorf("%q: got %v, %v; want %s", name, got, err, want)
	}
}

func rowsOf(data []byte, options Options) ([]Row, error) {
	t, err := Read(bytes.NewReader(data), options)
	if err != nil {
		return nil, err
	}
	return t.Rows, nil
}

func TestRowsKeepTheirSpreadsheetNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{"\ufeffa,b\r\n1,2\r\n", "[{2 [1 2]}]"},
		{"a\tb\r\r1\tNULL\r", "[{3 [1 ]}]"},
		{"sep=|\na|b\n1,5|2", "[{2 [1,5 2]}]"},
		{"Orders, March\n;\na;b\n1,5;2,5\na;b", "[{4 [1,5 2,5]}]"},
		{"a,b\n\"x\ny\",2\n\n3,4", "[{2 [x\ny 2]} {4 [3 4]}]"},
		{"a,b\n40\" box,2\n=\"007\",'=x", `[{2 [40" box 2]} {3 [007 =x]}]`},
		{"a,b\n1,2\n\"3,4\n5,6", "row 3: a cell opens with a quote"},
		{"\n", "empty"},
		{"a\x00,\x00", "save it as CSV UTF-8"},
		{"PK\x03\x04", "not an XLSX workbook"},
	} {
		rows, err := rowsOf([]byte(c[0]), Options{})
		expect(t, c[0], rows, err, c[1])
	}
}

func TestNamesThatLookAlikeAreEqual(t *testing.T) {
	if got := Name("Cafe\u0301\u00a0 Oss"); got != "Caf\u00e9 Oss" {
		t.Errorf("%+q", got)
	}
}

// parserFor returns a parser for a column of cells separated by "&", and the first of them.
func parserFor(t *testing.T, cells string, options Options) (*Parser, string) {
	t.Helper()
	table, err := Read(strings.NewReader("sep=;\na\n"+strings.ReplaceAll(cells, "&", "\n")), options)
	if err != nil {
		t.Fatal(err)
	}
	return table.Parser(0), table.Rows[0].Cell(0)
}

func TestNumbersAreSettledByTheirColumnOrRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"1,5", "1.5"}, {"0,125", "0.125"}, {"1.234,5", "1234.5"}, {"1 234", "1234"}, {"1,23,456", "123456"}, {"−2e2", "-200"},
		{"1,234", "could be 1.234 or 1234"}, {"1.234", "could be"}, {"1,234&1,5&2.5", "could be"},
		{"1,234&1,5", "1.234"}, {"1,234&1.5", "1234"}, {"1,234", "1.234", "comma"},
		{"1,2,3", "must be a number"}, {"Inf", "must be a number"}, {"1e999", "must be a number"}, {"7 30", "must be a number"},
	} {
		p, cell := parserFor(t, c[0], Options{Decimal: Decimal(c[2])})
		number, err := p.Number(cell)
		expect(t, c[0], number, err, c[1])
	}
}

func TestDatesAreSettledByTheirColumnOrRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"2024-02-01T07:30:00.6+01:00", "2024-02-01 06:30:01"}, {"Thu, 1 Feb 24 12:05 a.m.", "2024-02-01 00:05:00"},
		{"01/02/2024", "1 February 2024 or 2 January 2024"}, {"01/02/2024&13/02/2024&02/13/2024", "could be"},
		{"01/02/2024&13/02/2024", "2024-02-01 00:00:00"}, {"01/02/2024&1/13/2024 7:30", "2024-01-02 00:00:00"},
		{"01.02.24", "2024-02-01 00:00:00", "dmy"}, {"13/02/2024", "not a date in the order mdy", "mdy"},
		{"14-mrt-24 7:30", "2024-03-14 07:30:00"}, {"1. März 2024", "2024-03-01 00:00:00"}, {"3 Dez 24", "2024-12-03 00:00:00"},
		{"2023-02-29", "a date that exists"}, {"7:60", "must be a time"}, {"13:00 pm", "must be a time"},
	} {
		p, cell := parserFor(t, c[0], Options{DateOrder: DateOrder(c[2])})
		at, err := p.Time(cell)
		expect(t, c[0], at.Date.Add(at.Clock-at.Offset).Format(time.DateTime), err, c[1])
	}
}

// sampleWorkbook has a sheet of notes, and one of numbers in several formats.
func sampleWorkbook(t testing.TB) []byte {
	book := excelize.NewFile()
	_, err := book.NewSheet("Data")
	err = errors.Join(err, book.SetCellStr("Sheet1", "A1", "Notes"), book.SetCellStr("Data", "A2", "when"))
	for i, c := range []struct {
		value float64
		style excelize.Style
	}{
		{0.3125, excelize.Style{NumFmt: 20}},
		{0.3125, excelize.Style{CustomNumFmt: new(`[Red]0.0 "days"`)}},
		{1.0625, excelize.Style{CustomNumFmt: new("[h]:mm")}},
		{45365, excelize.Style{NumFmt: 14}},
		{45365.3125, excelize.Style{NumFmt: 47}},
	} {
		cell := fmt.Sprint("A", i+4)
		style, styleErr := book.NewStyle(&c.style)
		err = errors.Join(err, styleErr, book.SetCellValue("Data", cell, c.value), book.SetCellStyle("Data", cell, cell, style))
	}
	var file bytes.Buffer
	if err := errors.Join(err, book.Write(&file)); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestFormatsTellTimesFromNumbersOnTheChosenSheet(t *testing.T) {
	const rows = "[{4 [07:30:00]} {5 [0.3125]} {6 [25:30:00]} {7 [2024-03-14]} {8 [2024-03-14 07:30:00]}]"
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{Sheet: "data"}, rows},
		{Options{Expect: []string{"When"}}, rows},
		{Options{}, "name the sheet"},
		{Options{Sheet: "Other"}, "no sheet"},
	} {
		got, err := rowsOf(sampleWorkbook(t), c.options)
		expect(t, fmt.Sprint(c.options), got, err, c.want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("Title\na;b\n\"1,234\";01/02/2024 7:30 pm +01:00\n'=x;1.234,5"))
	f.Add(sampleWorkbook(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		table, err := Read(bytes.NewReader(data), Options{Subject: "Data"})
		if err != nil {
			return
		}
		p, last := table.Parser(0, 1), table.Header.Number
		for _, r := range table.Rows {
			if r.Number <= last {
				t.Errorf("row %d follows row %d", r.Number, last)
			}
			last = r.Number
			for _, cell := range r.Cells {
				_, _ = p.Number(cell)
				_, _ = p.Time(cell)
				if back := unguard(Guard(cell)); back != cell {
					t.Errorf("%q came back as %q", cell, back)
				}
			}
		}
	})
}
