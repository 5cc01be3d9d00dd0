package report

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lines is a [Panel] of series with bands, beside levels to compare them with.
type Lines struct {
	// Title says what the vertical axis shows.
	Title, XLabel string
	Series        []Series
	Levels        []Level
	// Log makes the vertical axis logarithmic, if the lines are all above zero and
	// far enough apart to need it.
	Log bool
	// Steps, if set, name the places 0, 1, 2 and so on of the horizontal axis.
	Steps []string
}

// A Series is a line through points.
type Series struct {
	Name   string
	Points []Point
}

// A Point is a value, and half the height of the band around it. A margin that
// is not finite is left out of the band, and such a Y out of the line.
type Point struct{ X, Y, Margin float64 }

// A Level is a horizontal line.
type Level struct {
	Name  string
	Value float64
}

func (l Lines) title() string {
	if _, up := l.spans(); up.log {
		return l.Title + " (log scale)"
	}
	return l.Title
}

func (Lines) height(width vg.Length) vg.Length { return 120 + width/3 }

func (l Lines) keys() (keys []key) {
	for _, s := range l.Series {
		keys = append(keys, key{s.Name, false})
	}
	for _, level := range l.Levels {
		keys = append(keys, key{level.Name, true})
	}
	return keys
}

// spans fits the axes to the lines. A band over a few seeds can be far wider than
// all that there is to see, so bands are cut off instead.
func (l Lines) spans() (across, up span) {
	var xs, ys []float64
	for _, s := range l.Series {
		for _, p := range s.Points {
			xs, ys = append(xs, p.X), append(ys, p.Y)
		}
	}
	for _, level := range l.Levels {
		ys = append(ys, level.Value)
	}
	if across = spanOf(0, xs...); len(l.Steps) > 0 {
		across = span{low: -0.2, high: float64(len(l.Steps)) - 0.8, steps: l.Steps}
	}
	if exact := spanOf(0, ys...); l.Log && exact.low > 0 && exact.high > 3*exact.low {
		room := math.Pow(exact.high/exact.low, 0.08)
		return across, span{low: exact.low / room, high: exact.high * room, log: true}
	}
	return across, spanOf(0.08, ys...)
}

func (l Lines) draw(c draw.Canvas, pens map[key]pen) {
	across, up := l.spans()
	p := newPlot(l.XLabel, across, up)
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		for _, tick := range up.ticks() {
			c.StrokeLine2(draw.LineStyle{Color: faint, Width: 0.5}, c.Min.X, y(tick.Value), c.Max.X, y(tick.Value))
		}
		for _, s := range l.Series {
			shade := pens[key{s.Name, false}].line.Color.(color.NRGBA)
			// Many bands must not add up to mud.
			shade.A = uint8(max(8, min(46, 130/len(l.Series))))
			var upper, lower []vg.Point
			for _, p := range s.Points {
				if finite(p.Y + p.Margin) {
					upper = append(upper, vg.Point{X: x(p.X), Y: y(up.clamp(p.Y + p.Margin))})
					lower = append(lower, vg.Point{X: x(p.X), Y: y(up.clamp(p.Y - p.Margin))})
				}
			}
			slices.Reverse(lower)
			c.FillPolygon(shade, append(upper, lower...))
		}
		for _, level := range l.Levels {
			if finite(level.Value) {
				c.StrokeLine2(pens[key{level.Name, true}].line, c.Min.X, y(level.Value), c.Max.X, y(level.Value))
			}
		}
		for i, s := range l.Series {
			var line []vg.Point
			for _, p := range s.Points {
				if finite(p.Y) {
					line = append(line, vg.Point{X: x(p.X), Y: y(p.Y)})
				}
			}
			pen := pens[key{s.Name, false}]
			c.StrokeLines(pen.line, line)
			// A few markers, staggered so that lines which coincide still show theirs.
			every := max(len(line)/5, 1)
			for at := (i + 1) % every; at < len(line); at += every {
				pen.mark(c, line[at])
			}
		}
	}))
	p.Draw(c)
}
