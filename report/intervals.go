package report

import (
	"math"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Intervals is a [Panel] of differences from zero, one a row, each with its interval.
type Intervals struct {
	Title, XLabel string
	Rows          []Interval
}

// An Interval is a value and half the width of its interval. Either may be NaN.
// Its marker is filled if the interval leaves out zero.
type Interval struct {
	// Name and Figure are written above the interval, on the left and on the right.
	Name, Figure  string
	Value, Margin float64
	// Aside marks a row that is shown as an arrow at the edge if it would dwarf the others.
	Aside bool
}

const intervalHeight = 32

func (iv Intervals) title() string { return iv.Title }

func (iv Intervals) height(vg.Length) vg.Length { return vg.Length(52 + intervalHeight*len(iv.Rows)) }

func (Intervals) keys() []key { return nil }

func (iv Intervals) span() span {
	reach := func(far float64) span {
		ends := []float64{0}
		for _, row := range iv.Rows {
			if !row.Aside || math.Abs(row.Value) < far {
				ends = append(ends, row.Value, row.Value-row.Margin, row.Value+row.Margin)
			}
		}
		return spanOf(0.06, ends...)
	}
	core := reach(0)
	return reach(2 * (core.high - core.low))
}

func (iv Intervals) draw(c draw.Canvas, _ map[key]pen) {
	// The plot makes no room for a tick's label at its left edge.
	const indent = 12
	across := iv.span()
	p := newPlot(iv.XLabel, across, span{high: 1})
	p.HideY()
	p.Add(painter(func(c draw.Canvas, x, _ func(float64) vg.Length) {
		for i, row := range iv.Rows {
			top := c.Max.Y - vg.Length(i)*intervalHeight
			row.label(draw.Crop(c, -indent, 0, 0, 0), top-fontSize-1)
			y := top - fontSize - 9
			c.StrokeLine2(draw.LineStyle{Color: faint, Width: 0.5}, c.Min.X, y, c.Max.X, y)
			c.StrokeLine2(draw.LineStyle{Color: ink, Width: 0.8}, x(0), y-5, x(0), y+4)
			if finite(row.Value) {
				row.draw(c, across, x, y)
			}
		}
	}))
	p.Draw(draw.Crop(c, indent, 0, 0, 0))
}

func (row Interval) label(c draw.Canvas, y vg.Length) {
	name, figure := lettering(ink), lettering(quiet)
	figure.XAlign = text.XRight
	c.FillText(figure, vg.Point{X: c.Max.X, Y: y}, Printable(row.Figure))
	c.FillText(name, vg.Point{X: c.Min.X, Y: y}, fitted(name, row.Name, c.Size().X-figure.Width(row.Figure)-fontSize))
}

func (row Interval) draw(c draw.Canvas, across span, x func(float64) vg.Length, y vg.Length) {
	p := seriesPen(0)
	if finite(row.Margin) {
		c.StrokeLine2(p.line, x(across.clamp(row.Value-row.Margin)), y, x(across.clamp(row.Value+row.Margin)), y)
	}
	at := vg.Point{X: x(across.clamp(row.Value)), Y: y}
	if across.clamp(row.Value) != row.Value {
		back := vg.Length(6)
		if row.Value > across.high {
			back = -back
		}
		c.FillPolygon(quiet, []vg.Point{at, at.Add(vg.Point{X: back, Y: 3}), at.Add(vg.Point{X: back, Y: -3})})
		return
	}
	p.mark(c, at)
	if !(math.Abs(row.Value) > row.Margin) {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: paper, Radius: 1.7, Shape: draw.CircleGlyph{}}, at)
	}
}
