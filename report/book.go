package report

import (
	"archive/zip"
	"cmp"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/dray-fleet/dray/dayfile"
)

// Further kinds of cell, for workbooks only.
type (
	bold        string
	columnTitle string
	// A fraction is shown as a percentage, and a duration's minutes as 7:30.
	fraction float64
	duration float64
)

// A tab is a sheet's contents. Its header, if any, stays in view.
type tab struct {
	name   string
	widths []float64
	header []string
	// align has an r for each column of figures, whose title stands over their right edge, and an l for the others.
	align string
	rows  iter.Seq[[]any]
	// long repeats the header on each printed page. excelize is slow to do so for hundreds of sheets.
	long bool
}

// A book streams sheets into a workbook, and keeps the first error.
type book struct {
	file *excelize.File
	date dayfile.Date
	// timeWidth is that of a column of moments.
	timeWidth float64
	names     sheetNames
	styles    struct{ text, bold, title, leftHeader, rightHeader, moment, fraction, duration int }
	err       error
}

func newBook(date dayfile.Date) *book {
	b := &book{file: excelize.NewFile(), date: date, timeWidth: 10, names: sheetNames{}}
	b.file.SetZipWriter(func(w io.Writer) excelize.ZipWriter {
		archive := zip.NewWriter(w)
		packer, _ := flate.NewWriter(nil, flate.BestSpeed) // Only a level can be wrong.
		archive.RegisterCompressor(zip.Deflate, func(part io.Writer) (io.WriteCloser, error) {
			packer.Reset(part)
			return packer, nil
		})
		return archive
	})
	style := func(s excelize.Style) int {
		id, err := b.file.NewStyle(&s)
		b.err = cmp.Or(b.err, err)
		return id
	}
	momentFormat := "[hh]:mm"
	if !date.Midnight.IsZero() {
		momentFormat, b.timeWidth = "yyyy-mm-dd hh:mm", 17
	}
	const asText = 49 // the built-in format that keeps 007 when the cell is edited
	strong, shaded := &excelize.Font{Bold: true, Family: "Calibri", Size: 11}, excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"E4E9EF"}}
	// The indent keeps text apart from a figure in the column before.
	left, right := &excelize.Alignment{Horizontal: "left", Indent: 1}, &excelize.Alignment{Horizontal: "right"}
	b.styles.text = style(excelize.Style{NumFmt: asText, Alignment: left})
	b.styles.bold = style(excelize.Style{Font: strong, Alignment: left})
	b.styles.title = style(excelize.Style{Font: strong, Alignment: right})
	b.styles.leftHeader = style(excelize.Style{Font: strong, Alignment: left, Fill: shaded})
	b.styles.rightHeader = style(excelize.Style{Font: strong, Alignment: right, Fill: shaded})
	b.styles.moment = style(excelize.Style{CustomNumFmt: &momentFormat})
	b.styles.fraction = style(excelize.Style{CustomNumFmt: new("0.0%")})
	b.styles.duration = style(excelize.Style{CustomNumFmt: new("[h]:mm")})
	return b
}

func (b *book) add(t tab) {
	if b.err == nil {
		if err := b.stream(b.names.claim(t.name), &t); err != nil {
			b.err = fmt.Errorf("sheet %q: %w", t.name, err)
		}
	}
}

func (b *book) stream(name string, t *tab) error {
	var err error
	if len(b.names) == 1 {
		err = b.file.SetSheetName(b.file.GetSheetName(0), name)
	} else {
		_, err = b.file.NewSheet(name)
	}
	// A sheet is printed one page of A4 wide.
	const a4, inches = 9, 0.4
	if t.long {
		err = errors.Join(err, b.file.SetDefinedName(&excelize.DefinedName{Name: "_xlnm.Print_Titles", Scope: name, RefersTo: "'" + name + "'!$1:$1"}))
	}
	if err := errors.Join(err,
		b.file.SetSheetProps(name, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		b.file.SetPageMargins(name, &excelize.PageLayoutMarginsOptions{Left: new(inches), Right: new(inches), Top: new(inches), Bottom: new(inches)}),
		b.file.SetPageLayout(name, &excelize.PageLayoutOptions{Size: new(a4), Orientation: new("landscape"), FitToHeight: new(0)})); err != nil {
		return err
	}
	sheet, err := b.file.NewStreamWriter(name)
	if err != nil {
		return err
	}
	for i, width := range t.widths {
		err = errors.Join(err, sheet.SetColWidth(i+1, i+1, width))
	}
	next := 1
	if t.header != nil {
		cells := make([]any, len(t.header))
		for i, title := range t.header {
			style := b.styles.leftHeader
			if t.align[i] == 'r' {
				style = b.styles.rightHeader
			}
			cells[i] = excelize.Cell{StyleID: style, Value: title}
		}
		frozen := &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
		next, err = 2, errors.Join(err, sheet.SetPanes(frozen), sheet.SetRow("A1", cells))
	}
	for row := range t.rows {
		if next > excelize.TotalRows {
			return errors.New("it has more rows than a workbook can hold; write the plan as CSV or JSON")
		}
		for i := range row {
			row[i] = b.cell(row[i])
		}
		next, err = next+1, cmp.Or(err, sheet.SetRow("A"+strconv.Itoa(next), row))
	}
	return errors.Join(err, sheet.Flush())
}

func (b *book) cell(value any) any {
	const minutesPerDay = 1440
	switch v := value.(type) {
	case string:
		if v == "" {
			return nil
		}
		return excelize.Cell{StyleID: b.styles.text, Value: v}
	case bold:
		return excelize.Cell{StyleID: b.styles.bold, Value: string(v)}
	case columnTitle:
		return excelize.Cell{StyleID: b.styles.title, Value: string(v)}
	case fraction:
		return excelize.Cell{StyleID: b.styles.fraction, Value: float64(v)}
	case duration:
		return excelize.Cell{StyleID: b.styles.duration, Value: rounded(float64(v), 0) / minutesPerDay}
	case moment:
		switch minutes := float64(v); {
		case b.date.Midnight.IsZero():
			return excelize.Cell{StyleID: b.styles.moment, Value: rounded(minutes, 0) / minutesPerDay}
		case b.date.Doubled(minutes):
			return b.date.Cell(minutes) // A workbook's dates cannot hold an offset.
		default:
			return excelize.Cell{StyleID: b.styles.moment, Value: b.date.Shown(minutes)}
		}
	}
	return value
}

// sheetNames holds the names in use, in upper case.
type sheetNames map[string]bool

// claim returns the legal, unused name that is nearest to the one wanted.
func (used sheetNames) claim(wanted string) string {
	legal := []rune(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`:\/?*[]'`, r) || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, wanted))
	legal = legal[:min(len(legal), excelize.MaxSheetNameLength)]
	for n := 1; ; n++ {
		suffix := ""
		if n > 1 {
			suffix = fmt.Sprintf(" (%d)", n)
		}
		for len(utf16.Encode(legal))+len(suffix) > excelize.MaxSheetNameLength {
			legal = legal[:len(legal)-1]
		}
		// Excel keeps the name History for itself.
		name := string(legal) + suffix
		if key := strings.ToUpper(strings.ToLower(name)); !used[key] && key != "HISTORY" {
			used[key] = true
			return name
		}
	}
}
