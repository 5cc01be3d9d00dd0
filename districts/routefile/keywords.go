package routefile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/dray-fleet/dray/districts/cvrp"
)

// keywords are a CVRPLIB file taken apart: the text after each key, and the numbers of each
// section as one stream. So neither their order nor the breaking of lines matters.
type keywords struct {
	texts    map[string]string
	sections map[string][]float64
}

var knownKeywords = []string{
	"NAME", "COMMENT", "TYPE", "DIMENSION", "CAPACITY", "VEHICLES", "DISTANCE", "SERVICE_TIME",
	"EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE",
	"NODE_COORD_SECTION", "DISPLAY_DATA_SECTION", "EDGE_WEIGHT_SECTION", "DEMAND_SECTION", "SERVICE_TIME_SECTION", "DEPOT_SECTION",
}

// unsupported names the features that keywords of other problem types begin with.
var unsupported = [][2]string{
	{"TIME_WINDOW", "time windows"}, {"RELEASE_TIME", "release times"}, {"PICKUP", "pickups"}, {"BACKHAUL", "backhauls"},
	{"PRIZE", "prizes"}, {"CAPACITY_SECTION", "vehicles of different sizes"}, {"VEHICLES_", "vehicles that differ"}, {"FIXED_EDGES", "fixed edges"},
}

var keyword = regexp.MustCompile(`^([A-Za-z]\w*)\s*:?\s*(.*)$`)

func readKeywords(text string) (*keywords, error) {
	k := &keywords{map[string]string{}, map[string][]float64{}}
	section, number := "", 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		var err error
		if strings.HasPrefix(line, "#") {
			continue
		} else if strings.EqualFold(line, "EOF") {
			break
		} else if match := keyword.FindStringSubmatch(line); match != nil {
			section, line, err = k.begin(strings.ToUpper(match[1]), match[2])
		}
		if err == nil {
			err = k.extend(section, line)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	return k, nil
}

// begin takes a line that starts with a key. If that opens a section, it returns both as they are.
func (k *keywords) begin(key, rest string) (section, numbers string, err error) {
	_, text := k.texts[key]
	switch {
	case !slices.Contains(knownKeywords, key):
		return "", "", unknownKeyword(key[:min(len(key), 40)])
	case key == "COMMENT":
		k.texts[key] = strings.TrimSpace(k.texts[key] + " " + rest)
	case text || k.sections[key] != nil:
		return "", "", fmt.Errorf("%s is given twice", key)
	case strings.HasSuffix(key, "_SECTION"):
		k.sections[key] = []float64{}
		return key, rest, nil
	case key == "TYPE" && !slices.Contains([]string{"CVRP", "DCVRP", "VRP"}, strings.ToUpper(strings.Trim(rest, `"`))):
		return "", "", fmt.Errorf("the problem type %.40q is not supported; only CVRP and DCVRP are", rest)
	default:
		k.texts[key] = strings.Trim(rest, `"`)
	}
	return "", "", nil
}

func unknownKeyword(key string) error {
	for _, u := range unsupported {
		if strings.HasPrefix(key, u[0]) {
			return fmt.Errorf("%s: %s are not supported", key, u[1])
		}
	}
	nearest := slices.MinFunc(knownKeywords, func(a, b string) int {
		return levenshtein.ComputeDistance(key, a) - levenshtein.ComputeDistance(key, b)
	})
	return fmt.Errorf("%s is not a known keyword; the nearest is %s", key, nearest)
}

func (k *keywords) extend(section, line string) error {
	numbers := k.sections[section]
	for field := range strings.FieldsSeq(line) {
		if section == "" {
			return fmt.Errorf("%.40q is outside any section", line)
		}
		number, err := figure(field)
		if err != nil {
			return fmt.Errorf("in %s, %w", section, err)
		}
		numbers = append(numbers, number)
	}
	if section != "" {
		k.sections[section] = numbers
	}
	return nil
}

func figure(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || !(math.Abs(number) <= cvrp.MaxFigure) {
		return 0, fmt.Errorf("%.40q is not a number within %g of 0", text, cvrp.MaxFigure)
	}
	return number, nil
}

// number returns a key's value, or 0 if the file lacks the key.
func (k *keywords) number(key string, whole bool) (float64, error) {
	text, ok := k.texts[key]
	if !ok {
		return 0, nil
	}
	number, err := figure(text)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%s: %w", key, err)
	case number < 0:
		return 0, fmt.Errorf("%s is %v; it must not be negative", key, number)
	case whole && number != math.Trunc(number):
		return 0, fmt.Errorf("%s is %v; it must be a whole number", key, number)
	}
	return number, nil
}

// byNode returns the records of a section that gives each node's number and then width
// figures, in the order of the nodes. It returns nil if the file lacks the section.
func (k *keywords) byNode(section string, nodes, width int) ([][]float64, error) {
	numbers := k.sections[section]
	if numbers == nil {
		return nil, nil
	}
	if len(numbers) != nodes*(width+1) {
		return nil, fmt.Errorf("%s has %d numbers, and a DIMENSION of %d needs %d, %d a node", section, len(numbers), nodes, nodes*(width+1), width+1)
	}
	records := make([][]float64, nodes)
	for record := range slices.Chunk(numbers, width+1) {
		node := int(record[0])
		switch {
		case float64(node) != record[0] || node < 1 || node > nodes:
			return nil, fmt.Errorf("%s has node %v, and the nodes are 1 to %d", section, record[0], nodes)
		case records[node-1] != nil:
			return nil, fmt.Errorf("%s has node %d twice", section, node)
		}
		records[node-1] = record[1:]
	}
	return records, nil
}
