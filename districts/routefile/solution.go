package routefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dray-fleet/dray/districts/cvrp"
)

// A Solution is a CVRPLIB solution as it was written, which may be wrong in any way.
type Solution struct {
	Routes cvrp.Routes
	// Cost is the length that the file states, or empty.
	Cost string
}

var (
	routeLine = regexp.MustCompile(`(?i)^route\s*#?\s*\d+\s*:(.*)$`)
	costLine  = regexp.MustCompile(`(?i)^cost\b[\s:=]*(.*)$`)
	// otherLine is a remark, or a figure such as "Time 3.2".
	otherLine = regexp.MustCompile(`^([A-Za-z#]|$)`)
)

// LoadSolution reads a file as [ReadSolution] does. Errors name the file.
func LoadSolution(path string) (*Solution, error) { return load(path, ReadSolution) }

// ReadSolution reads lines such as "Route #1: 4 2 7" and "Cost 784".
func ReadSolution(r io.Reader) (*Solution, error) {
	data, err := readAll(r)
	if err != nil {
		return nil, err
	}
	s := &Solution{}
	number := 0
	for line := range strings.Lines(asText(data)) {
		number++
		if err := s.read(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if s.Routes == nil && s.Cost == "" {
		return nil, errors.New(`there is no line such as "Route #1: 4 2 7"`)
	}
	return s, nil
}

func (s *Solution) read(line string) error {
	if match := costLine.FindStringSubmatch(line); match != nil {
		if _, err := strconv.ParseFloat(match[1], 64); err != nil {
			return fmt.Errorf("the cost %.40q is not a number", match[1])
		}
		s.Cost = match[1]
		return nil
	}
	match := routeLine.FindStringSubmatch(line)
	if match == nil {
		if otherLine.MatchString(line) {
			return nil
		}
		return fmt.Errorf(`%.40q is not a line such as "Route #1: 4 2 7"`, line)
	}
	route := []int{}
	for field := range strings.FieldsSeq(match[1]) {
		stop, err := strconv.Atoi(field)
		if err != nil {
			return fmt.Errorf("%.40q is not a stop's number", field)
		}
		route = append(route, stop)
	}
	s.Routes = append(s.Routes, route)
	return nil
}

// States reports whether the file's cost, if it has one, is the given length to its last digit. A
// cost with a fraction need agree only to eight digits, since files shorten their coordinates.
func (s *Solution) States(length float64) bool {
	if s.Cost == "" {
		return true
	}
	stated, _ := strconv.ParseFloat(s.Cost, 64)
	_, decimals, _ := strings.Cut(s.Cost, ".")
	if decimals == "" {
		return math.Abs(stated-length) <= 0.5
	}
	return math.Abs(stated-length) <= math.Pow10(-len(decimals))+length*1e-8
}

// Cost writes a length as a solution states it: whole if it is, and else to ten digits.
func Cost(length float64) string {
	if length == math.Trunc(length) || length > 1e9 {
		return strconv.FormatFloat(length, 'f', -1, 64)
	}
	return strconv.FormatFloat(length, 'f', max(0, 9-int(math.Floor(math.Log10(length)))), 64)
}

// WriteSolution writes routes in CVRPLIB's format, in which stops count from 1 in the order of the file.
func WriteSolution(w io.Writer, p *cvrp.Problem, routes cvrp.Routes) error {
	text := bufio.NewWriter(w)
	for r, route := range routes {
		fmt.Fprintf(text, "Route #%d:", r+1)
		for _, stop := range route {
			fmt.Fprintf(text, " %d", stop)
		}
		fmt.Fprintln(text)
	}
	fmt.Fprintln(text, "Cost", Cost(p.Length(routes)))
	return text.Flush()
}
