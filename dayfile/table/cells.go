package table

import (
	"errors"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"
)

// A scanner goes from tag to tag through the XML of a workbook's two long parts. It
// can because XML escapes every < in text and attributes.
type scanner struct {
	rest string
	// name is the tag's, without any prefix. An end tag's starts with a slash.
	name, attributes string
	// empty is true for a tag that is its own end.
	empty bool
}

func (s *scanner) next() bool {
	_, rest, _ := strings.Cut(s.rest, "<")
	if strings.HasPrefix(rest, "!--") {
		_, s.rest, _ = strings.Cut(rest, "-->")
		s.name = ""
		return true
	}
	tag, rest, ok := strings.Cut(rest, ">")
	tag, s.empty = strings.CutSuffix(tag, "/")
	s.name, s.attributes = nextWord(tag)
	if colon := strings.IndexByte(s.name, ':'); colon >= 0 && s.name[0] == '/' {
		s.name = "/" + s.name[colon+1:]
	} else {
		s.name = s.name[colon+1:]
	}
	s.rest = rest
	return ok
}

// nextWord cuts the first name or value from the inside of a tag.
func nextWord(tag string) (word, rest string) {
	apart := func(b byte) bool { return b <= ' ' || b == '=' || b == '"' || b == '\'' }
	for len(tag) > 0 && apart(tag[0]) {
		tag = tag[1:]
	}
	end := 0
	for end < len(tag) && !apart(tag[end]) {
		end++
	}
	return tag[:end], tag[end:]
}

// keys returns the attributes r, s and t: a position, a style and a type.
func (s *scanner) keys() (values [3]string) {
	for rest := s.attributes; rest != ""; {
		key, value, _ := strings.Cut(rest, "=")
		if value = strings.TrimSpace(value); value == "" {
			break
		}
		value, rest, _ = strings.Cut(value[1:], value[:1])
		if key = strings.TrimSpace(key); len(key) == 1 && key[0] >= 'r' && key[0] <= 't' {
			values[key[0]-'r'] = value
		}
	}
	return values
}

// text returns the text that follows the tag.
func (s *scanner) text() string {
	end := max(strings.IndexByte(s.rest, '<'), 0)
	if s.empty || !strings.HasPrefix(s.rest[end:], "<![CDATA[") {
		return html.UnescapeString(s.rest[:end])
	}
	var text strings.Builder
	for ; strings.HasPrefix(s.rest[end:], "<![CDATA["); end = max(strings.IndexByte(s.rest, '<'), 0) {
		literal, rest, _ := strings.Cut(s.rest[end+len("<![CDATA["):], "]]>")
		text.WriteString(html.UnescapeString(s.rest[:end]) + literal)
		s.rest = rest
	}
	return text.String() + html.UnescapeString(s.rest[:end])
}

var escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

// value returns the contents of a cell or a shared string, up to its end tag, without any phonetic guide.
func (s *scanner) value(end string) string {
	var room [4]string
	runs := room[:0]
	for inside, phonetic := !s.empty, false; inside && s.next() && s.name != end; {
		switch s.name {
		case "rPh", "/rPh":
			phonetic = s.name == "rPh" && !s.empty
		case "v", "t":
			if !s.empty && !phonetic {
				runs = append(runs, s.text())
			}
		}
	}
	text := strings.ReplaceAll(strings.Join(runs, ""), "\r\n", "\n")
	if !strings.Contains(text, "_x") {
		return text
	}
	return escape().ReplaceAllStringFunc(text, func(code string) string {
		r, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(r))
	})
}

func sharedTexts(part string) []string {
	texts := []string{}
	for s := (scanner{rest: part}); s.next(); {
		if s.name == "si" {
			texts = append(texts, s.value("/si"))
		}
	}
	return texts
}

var errDamaged = errors.New("the workbook is damaged")

func (b *workbook) scanRows(part string, limit int) ([]Row, error) {
	var c collector
	var cells []string
	number, column := 0, 0
	for s := (scanner{rest: part}); len(c.rows) < limit && s.next() && s.name != "/sheetData"; {
		switch s.name {
		case "row":
			stated := digits(s.keys()[0], 9)
			if stated >= 0 && stated <= number {
				return nil, errDamaged
			}
			number, column, cells = max(stated, number+1), 0, cells[:0]
		case "c":
			keys := s.keys()
			text, ok := b.spell(s.value("/c"), keys[1], keys[2])
			if column = columnOf(keys[0], column+1); !ok || column > excelize.MaxColumns {
				return nil, errDamaged
			}
			if text != "" {
				cells = append(cells, make([]string, max(column-len(cells), 0))...)
				cells[column-1] = text
			}
		case "/row":
			if err := c.add(number, slices.Clone(cells)); err != nil {
				return nil, err
			}
			cells = cells[:0]
		}
	}
	return c.rows, nil
}

// columnOf returns the column, from 1, of a position such as AB7.
func columnOf(position string, unstated int) (column int) {
	for i := 0; i < min(len(position), 4) && position[i]|' ' >= 'a' && position[i]|' ' <= 'z'; i++ {
		column = 26*column + int(position[i]|' '-'a') + 1
	}
	if column == 0 {
		return unstated
	}
	return column
}

// spell returns a cell's text, given its stored value, style and type.
func (b *workbook) spell(value, style, kind string) (text string, ok bool) {
	switch {
	case value == "":
	case kind == "s":
		if i := digits(strings.TrimSpace(value), 9); i >= 0 && i < len(b.texts) {
			return b.texts[i], true
		}
		return "", false
	case kind == "" || kind == "n":
		if i := max(digits(style, 9), 0); i < len(b.marks) && b.marks[i] != 0 {
			if serial, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil {
				return spellSerial(serial, b.marks[i], b.Properties.From1904), true
			}
		}
	}
	return value, true
}
