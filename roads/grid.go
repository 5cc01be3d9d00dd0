package roads

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
)

// apart is the estimated kilometres beyond which a leg of 0 can only stand for one that is unknown.
const apart = 5

// A row of nines stands for no road where it is over implausible times the estimate.
const implausible = 4

// A grid gathers one quantity of the legs between some places.
type grid struct {
	places   *index[string]
	quantity *quantity
	unit     *unit
	noRoad   float64
	km       func(from, to int) float64
	// values are infinite for no road, and NaN until given.
	values []float64
	// listed says which places the file names at all.
	listed []bool
	faults faults
}

func newGrid(places *index[string], q *quantity, noRoad float64) *grid {
	n := len(places.keys)
	return &grid{places: places, quantity: q, noRoad: noRoad, km: places.estimator(), values: slices.Repeat([]float64{math.NaN()}, n*n), listed: make([]bool, n)}
}

func (g *grid) at(from, to int) float64 { return g.values[from*len(g.listed)+to] }

// find returns the number of the place that the file names, or -1 if the day lacks it.
func (g *grid) find(name string) int {
	place, ok := g.places.numbers[name]
	if !ok {
		place, ok = g.places.numbers[table.Name(name)]
	}
	if !ok {
		return -1
	}
	g.listed[place] = true
	return place
}

// set takes in a row's cell for a leg.
func (g *grid) set(from, to int, row table.Row, column int, parser *table.Parser) {
	if from < 0 || to < 0 || from == to {
		return
	}
	value, err := g.parse(from, to, row.Cell(column), parser)
	if before := g.at(from, to); err == nil && !math.IsNaN(before) && before != value {
		err = fmt.Errorf("is %.64q, which differs from an earlier cell for the same leg", row.Cell(column))
	}
	if err == nil && value == 0 && g.km(from, to) > apart {
		err = fmt.Errorf("is 0, but they are about %.0f km apart; give the figure, or an empty cell if there is no road", g.km(from, to))
	}
	if err != nil {
		g.faults.blame(g.places.first[max(from, to)], "row %d: the %s from %.64q to %.64q %v", row.Number, g.quantity.name, g.places.keys[from], g.places.keys[to], err)
		return
	}
	g.values[from*len(g.listed)+to] = value
}

func (g *grid) parse(from, to int, cell string, parser *table.Parser) (float64, error) {
	switch strings.ToLower(strings.TrimLeft(cell, "+-")) {
	case "", "nan", "inf", "infinity", "∞":
		return math.Inf(1), nil
	}
	figure, err := parser.Number(cell)
	if err != nil {
		return 0, err
	}
	value := math.Abs(figure) * g.unit.times / g.unit.over
	if figure < 0 || value >= noRoadFrom || figure == g.noRoad && figure != 0 {
		return math.Inf(1), nil
	}
	if (figure == 9999 || figure == 99999 || figure == 999999) && value > implausible*g.estimate(from, to) {
		return math.Inf(1), nil
	}
	return value, nil
}

// estimate returns the built-in estimate of a leg's figure.
func (g *grid) estimate(from, to int) float64 {
	if g.quantity == duration {
		return freight.DriveMinutes(g.km(from, to))
	}
	return g.km(from, to)
}

// check returns the faults of the cells, or else the places, or else the legs, that the table lacks.
func (g *grid) check(t *table.Table) error {
	if g.faults.count == 0 {
		g.checkPlaces(t)
	}
	if g.faults.count == 0 {
		g.checkLegs()
	}
	return g.faults.err()
}

func (g *grid) checkPlaces(t *table.Table) {
	if !slices.Contains(g.listed, false) {
		return
	}
	alike := map[string]string{}
	for _, name := range g.places.keys {
		alike[table.Loosely(name)] = ""
	}
	for _, row := range t.Rows {
		for _, cell := range row.Cells {
			if _, ok := alike[table.Loosely(cell)]; ok {
				alike[table.Loosely(cell)] = cell
			}
		}
	}
	for place, name := range g.places.keys {
		switch other := alike[table.Loosely(name)]; {
		case g.listed[place]:
		case other != "" && other != name:
			g.faults.blame(g.places.first[place], "the matrix lacks the place %.64q; it has %.64q, but names must match exactly", name, other)
		default:
			g.faults.blame(g.places.first[place], "the matrix lacks the place %.64q", name)
		}
	}
}

func (g *grid) checkLegs() {
	twoWay := false
	for from, origin := range g.places.keys {
		for to, destination := range g.places.keys {
			if from == to {
				continue
			}
			if math.IsNaN(g.at(from, to)) {
				g.faults.blame(g.places.first[max(from, to)], "the matrix lacks the leg from %.64q to %.64q; give each direction, with an empty cell if there is no road", origin, destination)
			}
			twoWay = twoWay || g.at(from, to)+g.at(to, from) < math.Inf(1)
		}
	}
	// A triangle, or a column left blank, would otherwise pass for a land without roads.
	if g.faults.count == 0 && !twoWay && len(g.listed) > 2 {
		g.faults.add("no two places have a %s in both directions; the matrix is directed, so fill in both", g.quantity.name)
	}
}
