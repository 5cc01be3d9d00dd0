package routefile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dray-fleet/dray/districts/cvrp"
)

// readVRP reads a CVRPLIB file. The depot becomes node 0, and the others keep their order.
func readVRP(text string, o Options) (*draft, error) {
	k, err := readKeywords(text)
	if err != nil {
		return nil, err
	}
	dimension, err1 := k.number("DIMENSION", true)
	vehicles, err2 := k.number("VEHICLES", true)
	capacity, err3 := k.number("CAPACITY", false)
	limit, err4 := k.number("DISTANCE", false)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	if dimension < 1 || dimension > cvrp.MaxStops+1 {
		return nil, fmt.Errorf("DIMENSION must be given, from 1 to %d", cvrp.MaxStops+1)
	}
	order, err := k.order(int(dimension))
	if err != nil {
		return nil, err
	}
	d := &draft{File: File{Problem: &cvrp.Problem{Name: k.texts["NAME"], Vehicles: int(vehicles)}}, capacity: capacity}
	if err := errors.Join(d.readNodes(k, order), d.readDistances(k, order, o)); err != nil {
		return nil, err
	}
	// DISTANCE counts service too, where there is any.
	if d.Service == nil {
		d.MaxLength = limit
	} else {
		d.MaxDuration = limit
	}
	return d, nil
}

// order returns the file's nodes, from 0, with the depot first.
func (k *keywords) order(nodes int) ([]int, error) {
	depots := k.sections["DEPOT_SECTION"]
	if n := len(depots); n > 0 && depots[n-1] == -1 {
		depots = depots[:n-1]
	}
	depot := 1
	switch {
	case len(depots) > 1:
		return nil, fmt.Errorf("DEPOT_SECTION lists %d depots; only one is supported", len(depots))
	case len(depots) == 1:
		if depot = int(depots[0]); float64(depot) != depots[0] || depot < 1 || depot > nodes {
			return nil, fmt.Errorf("DEPOT_SECTION has node %v, and the nodes are 1 to %d", depots[0], nodes)
		}
	}
	order := []int{depot - 1}
	for node := range nodes {
		if node != depot-1 {
			order = append(order, node)
		}
	}
	return order, nil
}

func (d *draft) readNodes(k *keywords, order []int) error {
	demands, err1 := k.byNode("DEMAND_SECTION", len(order), 1)
	services, err2 := k.byNode("SERVICE_TIME_SECTION", len(order), 1)
	service, err3 := k.number("SERVICE_TIME", false)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	if demands == nil {
		return errors.New("DEMAND_SECTION is missing")
	}
	for i, node := range order {
		d.IDs, d.demands = append(d.IDs, strconv.Itoa(node+1)), append(d.demands, demands[node][0])
		switch {
		case services != nil:
			d.Service = append(d.Service, services[node][0])
		case service > 0:
			d.Service = append(d.Service, service*float64(min(i, 1)))
		}
	}
	return nil
}

func (d *draft) readDistances(k *keywords, order []int, o Options) error {
	kind := strings.ToUpper(k.texts["EDGE_WEIGHT_TYPE"])
	if !slices.Contains([]string{"EUC_2D", "CEIL_2D", "EXACT_2D", "EXPLICIT"}, kind) {
		return fmt.Errorf("the EDGE_WEIGHT_TYPE %.40q is not supported; only EUC_2D, CEIL_2D, EXACT_2D and EXPLICIT are", kind)
	}
	section := "NODE_COORD_SECTION"
	if k.sections[section] == nil && kind == "EXPLICIT" {
		section = "DISPLAY_DATA_SECTION"
	}
	points, err := k.byNode(section, len(order), 2)
	if err != nil {
		return err
	}
	for _, node := range order[:len(points)] {
		d.Points = append(d.Points, cvrp.Point{X: points[node][0], Y: points[node][1]})
	}
	switch {
	case kind == "EXPLICIT":
		d.Matrix, err = k.matrix(order)
	case points == nil:
		err = errors.New("NODE_COORD_SECTION is missing")
	case kind == "CEIL_2D":
		d.Metric = cvrp.RoundedUp
	case kind == "EUC_2D" && o.Rounding == "":
		if why := unrounded(k, d.Points); why != "" {
			d.notef("distances are not rounded, since %s; --rounding nearest rounds them", why)
		} else {
			d.Metric = cvrp.Rounded
		}
	}
	return err
}

var (
	unroundedSet = regexp.MustCompile(`(?i)^(CMT|Golden_|Li_|tai)\d`)
	fraction     = regexp.MustCompile(`^"?\d+\.\d*[1-9]\d*"?$`)
)

// unrounded gives a reason, if there is one, not to round the distances of an EUC_2D file.
// The format says to, but four of CVRPLIB's sets are scored without, and no key tells.
func unrounded(k *keywords, points []cvrp.Point) string {
	span, whole := 0.0, true
	for _, at := range points {
		span, whole = max(span, at.Distance(points[0])), whole && at.X == math.Trunc(at.X) && at.Y == math.Trunc(at.Y)
	}
	switch {
	case unroundedSet.MatchString(k.texts["NAME"]):
		return "that is the custom of this set"
	case fraction.MatchString(k.texts["COMMENT"]):
		return "the cost in the COMMENT has a fraction"
	case !whole && span < 10:
		return "all are small"
	}
	return ""
}

// matrix reads EDGE_WEIGHT_SECTION.
func (k *keywords) matrix(order []int) ([]float64, error) {
	n, cells := len(order), k.sections["EDGE_WEIGHT_SECTION"]
	format := strings.ToUpper(k.texts["EDGE_WEIGHT_FORMAT"])
	// A triangle by columns is the other triangle by rows.
	var columns func(row int) (from, to int)
	switch format {
	case "FULL_MATRIX":
		columns = func(int) (int, int) { return 0, n }
	case "LOWER_ROW", "UPPER_COL":
		columns = func(row int) (int, int) { return 0, row }
	case "LOWER_DIAG_ROW", "UPPER_DIAG_COL":
		columns = func(row int) (int, int) { return 0, row + 1 }
	case "UPPER_ROW", "LOWER_COL":
		columns = func(row int) (int, int) { return row + 1, n }
	case "UPPER_DIAG_ROW", "LOWER_DIAG_COL":
		columns = func(row int) (int, int) { return row, n }
	default:
		return nil, fmt.Errorf("the EDGE_WEIGHT_FORMAT is %s; it must be FULL_MATRIX or a triangle, such as LOWER_ROW", cmp.Or(format[:min(len(format), 40)], "missing"))
	}
	needed, place := 0, make([]int, n)
	for i, node := range order {
		from, to := columns(node)
		needed, place[node] = needed+to-from, i
	}
	if len(cells) != needed {
		return nil, fmt.Errorf("EDGE_WEIGHT_SECTION has %d numbers, and a %s of DIMENSION %d needs %d", len(cells), format, n, needed)
	}
	matrix := make([]float64, n*n)
	for row, a := range place {
		from, to := columns(row)
		for i, b := range place[from:to] {
			if matrix[a*n+b] = cells[i]; format != "FULL_MATRIX" {
				matrix[b*n+a] = cells[i]
			}
		}
		// Some files put a large figure on the diagonal.
		matrix[a*n+a], cells = 0, cells[to-from:]
	}
	return matrix, nil
}
