package report

import (
	"bytes"
	"image/color"
	"strings"
	"unicode"

	stdfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

const fontSize = 10

var (
	ink   = color.Gray{0x20}
	quiet = color.Gray{0x60}
	faint = color.Gray{0xe6}
	paper = color.White
)

// svg returns the svg element of a drawing.
func svg(width, height vg.Length, paint func(draw.Canvas)) string {
	canvas := vgsvg.New(width, height)
	paint(draw.New(canvas))
	var out bytes.Buffer
	_, _ = canvas.WriteTo(&out) // a buffer takes everything
	_, element, _ := strings.Cut(out.String(), "<svg")
	// Arial and Helvetica have the same metrics, for readers who lack Liberation.
	return strings.ReplaceAll("<svg"+element, `"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`)
}

func lettering(colour color.Color) text.Style {
	return text.Style{Color: colour, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize}, Handler: plot.DefaultTextHandler}
}

// Printable replaces the characters that would steer a terminal or break an SVG file.
func Printable(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, name)
}

// fitted returns a name that is printable, and shortened in the middle to a width.
func fitted(style text.Style, name string, width vg.Length) string {
	const longest = 200
	runes := []rune(Printable(name))
	name = string(runes)
	for keep := min(len(runes), longest) / 2; keep > 0 && style.Width(name) > width; keep-- {
		name = string(runes[:keep]) + "…" + string(runes[len(runes)-keep:])
	}
	return name
}

// heading writes a panel's title, and returns the canvas below it.
func heading(c draw.Canvas, title string) draw.Canvas {
	style := lettering(ink)
	style.Font.Weight, style.YAlign = stdfont.WeightBold, text.YTop
	c.FillText(style, vg.Point{X: c.Min.X, Y: c.Max.Y}, fitted(style, title, c.Size().X))
	return draw.Crop(c, 0, -2, 0, -2*fontSize)
}

// A painter draws inside a plot's axes.
type painter func(c draw.Canvas, x, y func(float64) vg.Length)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(c, x, y)
}
