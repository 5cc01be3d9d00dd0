package report

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"
)

func newPlot(xLabel string, x, y span) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for axis, s := range map[*plot.Axis]span{&p.X: x, &p.Y: y} {
		axis.Min, axis.Max, axis.Padding = s.low, s.high, 0
		axis.Tick.Marker, axis.Tick.Length = plot.ConstantTicks(s.ticks()), 3
		if s.log {
			axis.Scale = plot.LogScale{}
		}
		axis.LineStyle = draw.LineStyle{Color: quiet, Width: 0.6}
		axis.Tick.LineStyle = axis.LineStyle
		axis.Tick.Label.Font, axis.Tick.Label.Color = lettering(quiet).Font, quiet
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = lettering(quiet).Font, quiet
	}
	p.X.Label.Text, p.X.Label.Padding = Printable(xLabel), 3
	return p
}

// A span is the range of an axis.
type span struct {
	low, high float64
	log       bool
	// steps name the ticks at 0, 1, 2 and so on, in place of round numbers.
	steps []string
}

// spanOf returns the range of the values that are finite, with a margin as a share of its length.
func spanOf(margin float64, values ...float64) span {
	s := span{low: math.Inf(1), high: math.Inf(-1)}
	for _, v := range values {
		if finite(v) {
			s.low, s.high = min(s.low, v), max(s.high, v)
		}
	}
	room := margin * (s.high - s.low)
	switch size := max(math.Abs(s.low), math.Abs(s.high)); {
	case s.low > s.high:
		return span{high: 1}
	case s.high-s.low <= 1e-9*size:
		room = max(size/10, 1)
	}
	return span{low: s.low - room, high: s.high + room}
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func (s span) clamp(v float64) float64 { return min(max(v, s.low), s.high) }

// ticks returns a handful of round numbers.
func (s span) ticks() (ticks []plot.Tick) {
	for i, step := range s.steps {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: Printable(step)})
	}
	if len(ticks) > 0 {
		return ticks
	}
	add := func(value float64, power int) {
		label := message.NewPrinter(language.English).Sprintf("%.*f", max(0, -power), value)
		ticks = append(ticks, plot.Tick{Value: s.clamp(value), Label: strings.Replace(label, "-", "−", 1)})
	}
	if s.log {
		// The later factors fill the gaps between the earlier ones, as far as there is room.
		factors := []float64{1, 2, 5, 3, 7, 1.5}
		if s.high > 300*s.low {
			factors = factors[:1]
		} else if s.high > 30*s.low {
			factors = factors[:3]
		}
		slices.Sort(factors)
		for power := magnitude(s.low); power <= magnitude(s.high); power++ {
			for _, factor := range factors {
				lastDigit := power
				if factor != math.Trunc(factor) {
					lastDigit--
				}
				if value := factor * math.Pow10(power); s.clamp(value) == value {
					add(value, lastDigit)
				}
			}
		}
		return ticks
	}
	rough := (s.high - s.low) / 6.5
	step := math.Pow10(magnitude(rough))
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= rough {
			step *= factor
			break
		}
	}
	for i := int64(math.Ceil(s.low / step)); float64(i)*step <= s.high+step/1e6; i++ {
		add(float64(i)*step, magnitude(step))
	}
	return ticks
}

// magnitude returns the power of ten of a positive number's first digit.
func magnitude(v float64) int { return int(math.Floor(math.Log10(v) + 1e-9)) }
