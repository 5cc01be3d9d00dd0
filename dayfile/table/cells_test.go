package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"
)

func TestCellsAreReadHoweverTheirXMLIsSpelt(t *testing.T) {
	b := workbook{marks: []mark{0, 0, clockMark}, texts: sharedTexts(
		`<sst><si/><si><r><t>A &amp;</t></r><r><t xml:space="preserve"> B</t></r><rPh><t>ei</t></rPh></si></sst>`)}
	for sheet, want := range map[string]string{
		`<row><c r="A1" s="2"><v>0.3125</v></c><c><v>0.5</v></c></row>`:                            "[{1 [07:30:00 0.5]}]",
		`<x:row r='4'><x:c t='n' s = '2'><x:f>B1>0</x:f><x:v> 1 </x:v> </x:c></x:row>`:             "[{4 [24:00:00]}]",
		`<row/><row spans="1:3 5:6" r="3"><c s="2"/><c r="C3" s="2" t="s"><v>1</v></c></row>`:      "[{3 [  A & B]}]",
		`<row s="2"><c s="12"><v>1</v></c><!-- <c><v>2</v></c> --><c s="2"><v/></c></row>`:         "[{1 [1]}]",
		`<row><c t="inlineStr"><is><t>a<![CDATA[<&amp;>]]>_x0042__x005F_x0042_</t></is></c></row>`: "[{1 [a<&amp;>B_x0042_]}]",
		`<row><c t="s"><v>2</v></c></row>`:                                                         "damaged",
		`<row r="2"/><row r="2"/>`:                                                                 "damaged",
		`<row><c r="ZZZZ1"><v>1</v></c></row>`:                                                     "damaged",
	} {
		rows, err := b.scanRows(sheet, MaxRows)
		expect(t, sheet, rows, err, want)
	}
}

func TestWhatExcelizeWritesIsReadAsItReadsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		book := excelize.NewFile()
		err := book.SetCellStr("Sheet1", "A1", "header")
		values := rapid.OneOf(rapid.StringMatching(`[a-c<>&"' \né_]{0,9}`).AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny())
		for range rapid.IntRange(0, 9).Draw(t, "cells") {
			cell := rapid.StringMatching(`A?[A-D][2-9]`).Draw(t, "cell")
			err = errors.Join(err, book.SetCellValue("Sheet1", cell, values.Draw(t, "value")))
		}
		var file bytes.Buffer
		theirs, readErr := book.GetRows("Sheet1", excelize.Options{RawCellValue: true})
		var want collector
		for i, cells := range theirs {
			err = errors.Join(err, want.add(i+1, cells))
		}
		err = errors.Join(err, readErr, book.Write(&file))
		got, readErr := new(Table).readWorkbook(file.Bytes())
		if err = errors.Join(err, readErr); err != nil || !slices.EqualFunc(got, want.rows, func(a, b Row) bool { return fmt.Sprint(a) == fmt.Sprint(b) }) {
			t.Fatalf("got %v, %v; want %v", got, err, want.rows)
		}
	})
}

func FuzzScanRows(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" s="1"><v>1</v></c><x:c t="s"><v>0</v></x:c><c><is><t><![CDATA[a]]>&lt;_x000D_</t></is></c></row>`)
	f.Fuzz(func(t *testing.T, sheet string) {
		rows, _ := (&workbook{marks: []mark{0, dateMark}, texts: sharedTexts(sheet + "<si/>")}).scanRows(sheet, MaxRows)
		if !slices.IsSortedFunc(rows, func(a, b Row) int { return a.Number - b.Number }) {
			t.Errorf("the rows are out of order: %v", rows)
		}
	})
}
