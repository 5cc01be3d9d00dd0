package report

import (
	_ "embed"
	"html/template"
	"io"
	"sync"
)

//go:embed page.html
var pageHTML string

//go:embed page.css
var pageCSS string

// pageTemplate is parsed on first use, so that commands which write no page start sooner.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"css":  func() template.CSS { return template.CSS(pageCSS) },
		"view": (*Chart).view,
	}).Parse(pageHTML))
})

// A Page is one HTML file that needs no other and no network. All of its plain
// strings are shown as text.
type Page struct {
	Title string
	// Lead is the opening paragraph.
	Lead     string
	Blocks   []Block
	Sections []Section
	// Footer says where the page came from.
	Footer string
	// Style and Script are added as they are, so they must hold nothing of a user's.
	Style  template.CSS
	Script template.JS
}

// A Section is a part of a page, with a link in its contents.
type Section struct {
	Title  string
	Blocks []Block
}

// A Block is a piece of a page. Its fields that are set are shown, in this order.
type Block struct {
	Heading string
	Text    string
	Warning string
	Chart   *Chart
	Table   *Table
	// Code is shown as it is, in a fixed font.
	Code string
	// Markup comes from another template, which has escaped what it holds.
	Markup template.HTML
	// Folded, if set, hides the block behind these words until they are clicked.
	Folded string
}

// A Table has a name in the first cell of each row, and figures in the rest.
type Table struct {
	Header  []string
	Rows    [][]Cell
	Caption string
	// Class is for the page's own Style and Script.
	Class string
}

// A Cell is a figure, with an optional note in small print below it.
type Cell struct {
	Text, Note string
	Strong     bool
}

// Write writes the page as HTML.
func (p *Page) Write(w io.Writer) error { return pageTemplate().Execute(w, p) }

// Charts returns the page's charts, in order.
func (p *Page) Charts() []*Chart {
	var charts []*Chart
	for _, section := range append([]Section{{Blocks: p.Blocks}}, p.Sections...) {
		for _, block := range section.Blocks {
			if block.Chart != nil {
				charts = append(charts, block.Chart)
			}
		}
	}
	return charts
}
