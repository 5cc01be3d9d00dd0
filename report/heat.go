package report

import (
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Heat is a [Panel] of coloured cells above a key: orange for low values, blue for
// high ones. Each cell is a shape of its own, so it suits a few hundred.
type Heat struct {
	Title, XLabel, YLabel string
	// Cells has its rows from the top, all of one length.
	Cells [][]float64
	// Low and High are the ends of the key, and KeyLabel says what it shows.
	Low, High float64
	KeyLabel  string
}

// The room for a heat map's labels and key, in points.
const (
	heatLabel = fontSize + 6
	heatKey   = 8
	heatFoot  = 2*heatLabel + heatKey
)

func (h Heat) title() string { return h.Title }

func (Heat) height(width vg.Length) vg.Length {
	return 2*fontSize + heatFoot + min(width, panelWidth)*3/4
}

func (Heat) keys() []key { return nil }

// shade returns the colour at a share of the way along the key.
func shade(share float64) color.Color {
	const pale = 0xf2
	end, strength := palette[0], min(2*share-1, 1)
	if share < 0.5 {
		end, strength = palette[1], min(1-2*share, 1)
	}
	blend := func(full uint8) uint8 { return uint8(pale + strength*(float64(full)-pale)) }
	return color.NRGBA{blend(end.R), blend(end.G), blend(end.B), 0xff}
}

// fillGrid paints a canvas in cells, from the top left.
func fillGrid(c draw.Canvas, rows, columns int, share func(row, column int) float64) {
	// Cells overlap a little, or seams would show between them.
	const overlap = 0.4
	width, height := c.Size().X/vg.Length(columns), c.Size().Y/vg.Length(rows)
	for row := range rows {
		for column := range columns {
			if s := share(row, column); finite(s) {
				left, top := c.Min.X+vg.Length(column)*width, c.Max.Y-vg.Length(row)*height
				c.SetColor(shade(s))
				c.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: top - height - overlap}, Max: vg.Point{X: left + width + overlap, Y: top}}.Path())
			}
		}
	}
}

func (h Heat) draw(c draw.Canvas, _ map[key]pen) {
	if len(h.Cells) == 0 {
		return
	}
	scale := spanOf(0, h.Low, h.High)
	grid := draw.Crop(c, heatLabel, 0, heatFoot, 0)
	fillGrid(grid, len(h.Cells), len(h.Cells[0]), func(row, column int) float64 {
		return (h.Cells[row][column] - scale.low) / (scale.high - scale.low)
	})
	const steps = 32
	bar := draw.Crop(c, heatLabel, 0, heatLabel-2, heatLabel+heatKey-2-c.Size().Y)
	fillGrid(bar, 1, steps, func(_, step int) float64 { return float64(step) / (steps - 1) })

	write := func(words string, at vg.Point, align text.XAlignment, turn float64) {
		style := lettering(quiet)
		style.XAlign, style.YAlign, style.Rotation = align, text.YTop, turn
		c.FillText(style, at, Printable(words))
	}
	figure := func(v float64) string { return strings.Replace(strconv.FormatFloat(v, 'f', 2, 64), "-", "−", 1) }
	write(h.XLabel, vg.Point{X: grid.Center().X, Y: grid.Min.Y - 2}, text.XCenter, 0)
	write(h.YLabel, vg.Point{X: c.Min.X, Y: grid.Center().Y}, text.XCenter, math.Pi/2)
	write(figure(scale.low), vg.Point{X: bar.Min.X, Y: bar.Min.Y - 2}, text.XLeft, 0)
	write(h.KeyLabel, vg.Point{X: bar.Center().X, Y: bar.Min.Y - 2}, text.XCenter, 0)
	write(figure(scale.high), vg.Point{X: bar.Max.X, Y: bar.Min.Y - 2}, text.XRight, 0)
}
