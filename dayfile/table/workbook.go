package table

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile/internal/input"
)

// isWorkbook recognises a zip archive, and the container of old and of encrypted workbooks.
func isWorkbook(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0"))
}

// A workbook is an XLSX file, of which only the parts that are needed get unzipped.
//
// excelize, which writes workbooks here, gives cells either raw, without the styles that
// tell 7:30 from 0.3125, or formatted and rounded; and it takes six times as long.
type workbook struct {
	// parts holds the archive's files by their names in lower case.
	parts map[string]*zip.File

	Sheets     []worksheet `xml:"sheets>sheet"`
	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`

	// texts are the shared strings, and marks what each style says of a number.
	texts []string
	marks []mark
}

type worksheet struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
	part  string
}

// A link leads from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

func openWorkbook(data []byte) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	b, size := &workbook{parts: map[string]*zip.File{}}, uint64(0)
	for _, file := range archive.File {
		b.parts[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
		size += min(file.UncompressedSize64, input.MaxBytes+1)
	}
	if size > input.MaxBytes {
		return nil, input.ErrTooLarge
	}
	roots, err := b.links("")
	i := slices.IndexFunc(roots, func(l link) bool { return l.Type == "officeDocument" })
	if i < 0 {
		return nil, errors.Join(err, errors.New("the archive holds no workbook"))
	}
	links, err := b.links(roots[i].Target)
	err = errors.Join(err, b.decode(roots[i].Target, b))
	parts := map[string]string{}
	for _, l := range links {
		switch parts[l.ID] = l.Target; {
		case err != nil:
		case l.Type == "styles" && b.marks == nil:
			var styles styleSheet
			err = b.decode(l.Target, &styles)
			b.marks = styles.marks()
		case l.Type == "sharedStrings" && b.texts == nil:
			var text string
			text, err = b.read(l.Target)
			b.texts = sharedTexts(text)
		}
	}
	for i := range b.Sheets {
		b.Sheets[i].part = parts[b.Sheets[i].ID]
	}
	return b, err
}

func (b *workbook) read(part string) (string, error) {
	file := b.parts[strings.ToLower(part)]
	if file == nil {
		return "", fmt.Errorf("its part %.64q is missing", part)
	}
	r, err := file.Open()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.Grow(int(min(file.UncompressedSize64, 20*file.CompressedSize64)))
	_, err = io.Copy(&text, r)
	return text.String(), errors.Join(err, r.Close())
}

func (b *workbook) decode(part string, into any) error {
	text, err := b.read(part)
	if err != nil {
		return err
	}
	return xml.Unmarshal([]byte(text), into)
}

// links returns a part's links, each with its target's whole name and the last word of its type.
func (b *workbook) links(part string) ([]link, error) {
	var list struct{ Relationship []link }
	folder, name := path.Split(part)
	err := b.decode(folder+"_rels/"+name+".rels", &list)
	for i, l := range list.Relationship {
		target, whole := strings.CutPrefix(strings.ReplaceAll(l.Target, `\`, "/"), "/")
		if !whole {
			target = path.Join(folder, target)
		}
		list.Relationship[i] = link{l.ID, path.Base(l.Type), target}
	}
	return list.Relationship, err
}

func (t *Table) readWorkbook(data []byte) ([]Row, error) {
	b, err := openWorkbook(data)
	if err != nil {
		return nil, fmt.Errorf("the file is not an XLSX workbook without a password and within 1 GiB unzipped: %w", err)
	}
	sheet, err := b.choose(t.options)
	if err != nil {
		return nil, err
	}
	t.Sheet = sheet.Name
	return b.rows(sheet, MaxRows+1)
}

func (b *workbook) choose(options Options) (*worksheet, error) {
	var names []string
	for _, sheet := range b.Sheets {
		names = append(names, sheet.Name)
	}
	called := func(name string) int {
		return slices.IndexFunc(names, func(s string) bool { return strings.EqualFold(strings.TrimSpace(s), strings.TrimSpace(name)) })
	}
	switch sheet, subject := called(options.Sheet), called(options.Subject); {
	case sheet >= 0:
		return &b.Sheets[sheet], nil
	case options.Sheet != "":
		return nil, fmt.Errorf("the workbook has no sheet %q; its sheets are %q", options.Sheet, names)
	case subject >= 0:
		return &b.Sheets[subject], nil
	case len(names) == 1:
		return &b.Sheets[0], nil
	}
	var best []string
	most, seen := 0, map[string]bool{}
	for _, sheet := range b.Sheets {
		if sheet.State != "" && sheet.State != "visible" || seen[sheet.part] {
			continue
		}
		seen[sheet.part] = true
		rows, err := b.rows(&sheet, headRows)
		if err != nil {
			return nil, err
		}
		if _, matches := findHeader(rows, options.Expect); matches > most {
			best, most = []string{sheet.Name}, matches
		} else if matches == most && len(rows) > 0 {
			best = append(best, sheet.Name)
		}
	}
	switch len(best) {
	case 0:
		return nil, errors.New("the workbook has no visible sheet with anything on it")
	case 1:
		return &b.Sheets[slices.Index(names, best[0])], nil
	}
	return nil, fmt.Errorf("the table could be on any of the sheets %q; name the sheet to read", best)
}

// rows returns up to limit rows, with numbers as they are stored and not as they are shown.
func (b *workbook) rows(sheet *worksheet, limit int) ([]Row, error) {
	text, err := b.read(sheet.part)
	var rows []Row
	if err == nil {
		rows, err = b.scanRows(text, limit)
	}
	if err != nil {
		return nil, fmt.Errorf("sheet %.64q: %w", sheet.Name, err)
	}
	return rows, nil
}
