package report

import (
	"html/template"
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The sizes of a chart's parts, in points.
const (
	panelWidth  = 290
	wideWidth   = 620
	panelGap    = 22
	swatchWidth = 24
	legendRow   = 15
	maxColumns  = 3
)

// A Chart is a few panels under one legend. On a page they flow to suit the
// screen; as a file they are one drawing.
type Chart struct {
	Panels  []Panel
	Caption string
	// File, if set, is the name under which the chart is also kept as SVG.
	File string
}

// A Panel is one pair of axes: [Lines], [Intervals] or [Heat].
type Panel interface {
	title() string
	height(width vg.Length) vg.Length
	// keys returns the panel's entries in the legend, without their pens.
	keys() []key
	draw(c draw.Canvas, pens map[key]pen)
}

// A key names a line. Lines with equal keys look alike in all of a chart's panels.
type key struct {
	name  string
	level bool
}

// A pen tells a series from the others by both colour and marker, so that it
// survives colour blindness and a grey printer. Levels are grey and dashed.
type pen struct {
	line   draw.LineStyle
	marker draw.GlyphDrawer
}

// palette is Okabe and Ito's, less the yellow and black, and then three of Paul Tol's.
var palette = []color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff},
	{0xcc, 0x79, 0xa7, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff},
	{0x33, 0x22, 0x88, 0xff}, {0x88, 0x22, 0x55, 0xff}, {0x99, 0x99, 0x33, 0xff},
}

func seriesPen(i int) pen {
	markers := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.CrossGlyph{}}
	return pen{draw.LineStyle{Color: palette[i%len(palette)], Width: 1.5}, markers[i%len(markers)]}
}

func levelPen(i int) pen {
	dashes := [][]vg.Length{{1, 2}, {7, 2.5}, {3, 3}, {7, 2, 1, 2}, {7, 2, 1, 2, 1, 2}}
	return pen{line: draw.LineStyle{Color: []color.Gray{quiet, ink, {0x8c}}[i%3], Width: 0.9, Dashes: dashes[i%len(dashes)]}}
}

func (p pen) mark(c draw.Canvas, at vg.Point) {
	if p.marker != nil {
		p.marker.DrawGlyph(&c, draw.GlyphStyle{Color: p.line.Color, Radius: 2.7}, at)
	}
}

// swatch draws a sample of the pen, rightwards from a point.
func (p pen) swatch(c draw.Canvas, at vg.Point) {
	c.StrokeLine2(p.line, at.X, at.Y, at.X+swatchWidth, at.Y)
	p.mark(c, vg.Point{X: at.X + swatchWidth/2, Y: at.Y})
}

// legend returns the keys, series first, and their pens.
func (ch *Chart) legend() ([]key, map[key]pen) {
	var series, levels []key
	pens := map[key]pen{}
	for _, panel := range ch.Panels {
		for _, k := range panel.keys() {
			if _, known := pens[k]; known {
				continue
			}
			if k.level {
				pens[k], levels = levelPen(len(levels)), append(levels, k)
			} else {
				pens[k], series = seriesPen(len(series)), append(series, k)
			}
		}
	}
	return append(series, levels...), pens
}

func drawPanel(c draw.Canvas, panel Panel, pens map[key]pen) {
	panel.draw(heading(c, panel.title()), pens)
}

// WriteSVG writes the chart as one drawing, with its legend on top.
func (ch *Chart) WriteSVG(w io.Writer) error {
	const margin = 8
	each, columns := vg.Length(panelWidth), min(len(ch.Panels), maxColumns)
	if columns <= 1 {
		each, columns = wideWidth, 1
	}
	width := vg.Length(columns)*(each+panelGap) - panelGap

	// Everything is placed from the top left, before the height is known.
	var paint []func(c draw.Canvas, origin vg.Point)
	var at vg.Point
	keys, pens := ch.legend()
	style := lettering(ink)
	style.YAlign = text.YCenter
	for _, k := range keys {
		name := fitted(style, k.name, width-swatchWidth-5)
		length := swatchWidth + 5 + style.Width(name)
		if at.X+length > width {
			at = vg.Point{Y: at.Y - legendRow}
		}
		spot := at.Sub(vg.Point{Y: legendRow / 2})
		paint = append(paint, func(c draw.Canvas, origin vg.Point) {
			pens[k].swatch(c, origin.Add(spot))
			c.FillText(style, origin.Add(spot).Add(vg.Point{X: swatchWidth + 5}), name)
		})
		at.X += length + panelGap
	}
	if len(keys) > 0 {
		at.Y -= legendRow + margin
	}
	for row := range slices.Chunk(ch.Panels, columns) {
		var tallest vg.Length
		for i, panel := range row {
			corner, height := vg.Point{X: vg.Length(i) * (each + panelGap), Y: at.Y}, panel.height(each)
			paint = append(paint, func(c draw.Canvas, origin vg.Point) {
				c.Min = origin.Add(corner).Sub(vg.Point{Y: height})
				c.Max = c.Min.Add(vg.Point{X: each, Y: height})
				drawPanel(c, panel, pens)
			})
			tallest = max(tallest, height)
		}
		at.Y -= tallest + margin
	}
	_, err := io.WriteString(w, svg(width+2*margin, margin-at.Y, func(c draw.Canvas) {
		c.SetColor(paper)
		c.Fill(c.Path())
		for _, part := range paint {
			part(c, vg.Point{X: margin, Y: -at.Y})
		}
	}))
	return err
}

// A chartView is a chart as a page's template wants it.
type chartView struct {
	*Chart
	Legend   []legendView
	Drawings []drawingView
}

type legendView struct {
	Name   string
	Swatch template.HTML
}

type drawingView struct {
	Title, Class string
	SVG          template.HTML
}

// view draws each panel apart. A lone one is drawn for both wide and narrow
// screens, since scaling would make its lettering too large or too small.
// The drawings are safe as HTML because the canvas escapes their text.
func (ch *Chart) view() chartView {
	v := chartView{Chart: ch}
	keys, pens := ch.legend()
	for _, k := range keys {
		swatch := svg(swatchWidth, fontSize, func(c draw.Canvas) { pens[k].swatch(c, vg.Point{Y: fontSize / 2}) })
		v.Legend = append(v.Legend, legendView{k.name, template.HTML(swatch)})
	}
	add := func(panel Panel, class string, width vg.Length) {
		drawing := svg(width, panel.height(width), func(c draw.Canvas) { drawPanel(c, panel, pens) })
		v.Drawings = append(v.Drawings, drawingView{panel.title(), class, template.HTML(drawing)})
	}
	for _, panel := range ch.Panels {
		if len(ch.Panels) > 1 {
			add(panel, "panel", panelWidth)
		} else {
			add(panel, "wide", wideWidth)
			add(panel, "narrow", panelWidth)
		}
	}
	return v
}
