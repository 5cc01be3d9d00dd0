package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile/table"
)

// A relation is how a bad row's figure compares with its reference.
type relation struct {
	sign, words string
	// below, equal and above say which comparisons are bad.
	below, equal, above bool
}

// relations has the longer signs first, so that they are matched first.
var relations = []relation{
	{">=", "is at least", false, true, true},
	{"<=", "is at most", true, true, false},
	{"!=", "is not", true, false, true},
	{"==", "is", false, true, false},
	{">", "is above", false, false, true},
	{"<", "is below", true, false, false},
	{"=", "is", false, true, false},
}

func (r relation) holds(comparison int) bool {
	return comparison < 0 && r.below || comparison == 0 && r.equal || comparison > 0 && r.above
}

func (r relation) ordering() bool { return r.below != r.above }

// A formula is an outcome as it was written. A column alone has no sign or operand.
type formula struct{ column, sign, operand string }

// parseFormula cuts an outcome at the first sign that follows a column's name, so
// that names may hold signs too.
func parseFormula(text string, isColumn func(string) bool) formula {
	whole := formula{column: strings.TrimSpace(text)}
	var cuts []formula
	for i := 0; i < len(text); i++ {
		if at := slices.IndexFunc(relations, func(r relation) bool { return strings.HasPrefix(text[i:], r.sign) }); at >= 0 {
			sign := relations[at].sign
			cuts = append(cuts, formula{strings.TrimSpace(text[:i]), sign, strings.TrimSpace(text[i+len(sign):])})
			i += len(sign) - 1
		}
	}
	if len(cuts) == 0 || isColumn(whole.column) {
		return whole
	}
	return cuts[max(slices.IndexFunc(cuts, func(f formula) bool { return isColumn(f.column) }), 0)]
}

// An outcome tells bad rows from good ones, by comparing a column with a reference:
// another column if there is one, or else a constant.
type outcome struct {
	column, other *column
	constant      value
	relation      relation
	// words say what is bad.
	words string
}

const meanWord = "mean"

func (r *reader) outcome(text string) (*outcome, error) {
	f := parseFormula(text, func(name string) bool { return slices.Contains(r.table.Header.Cells, name) })
	if f.sign != "" && f.operand == "" {
		return nil, fmt.Errorf("%s is followed by nothing; give a column, a value or the word mean", f.sign)
	}
	c, err := r.single(f.column)
	if err != nil {
		return nil, err
	}
	if c.kind == words && !slices.Contains([]string{"=", "==", "!="}, f.sign) {
		if firsts := c.units(); len(firsts) > 1 {
			return nil, fmt.Errorf("%s has %s; give it one", c.name, severalUnits(firsts))
		}
	}
	if f.sign == "" {
		switch c.kind {
		case flags:
			f.sign, f.operand = "=", "yes"
		case words:
			return nil, fmt.Errorf("%s holds neither yes and no nor figures; say which value is bad, as in %.80q", c.name, c.name+" = "+c.values[blank+1].text)
		default:
			f.sign, f.operand = ">", meanWord
		}
	}
	o := &outcome{column: c, relation: relations[slices.IndexFunc(relations, func(r relation) bool { return r.sign == f.sign })]}
	if c.kind == words && o.relation.ordering() {
		return nil, fmt.Errorf("%s holds text such as %.64q, which can be compared only by = and !=", c.name, c.values[blank+1].text)
	}
	reference, err := o.refer(r, f.operand)
	if c.kind == times && o.relation.ordering() {
		o.relation.words = strings.NewReplacer("above", "after", "below", "before", "at least", "not before", "at most", "not after").Replace(o.relation.words)
	}
	o.words = legible(c.name + " " + o.relation.words + " " + reference)
	return o, err
}

// refer settles what the outcome's column is compared with, and returns it in words.
func (o *outcome) refer(r *reader, operand string) (string, error) {
	c := o.column
	o.constant = value{text: operand}
	err := c.read(&o.constant)
	if c.kind == flags && err != nil {
		err = (&column{kind: numbers, parser: c.parser}).read(&o.constant)
	}
	if _, ambiguous := errors.AsType[table.AmbiguousError](err); ambiguous {
		return "", fmt.Errorf("the value %w", err)
	}
	switch {
	case err == nil:
		o.constant.wholeDay = o.constant.wholeDay && !strings.Contains(operand, ":")
		return operand, nil
	case !o.relation.ordering() && slices.ContainsFunc(c.values, func(v value) bool { return fold(v.text) == fold(operand) }):
		return operand, nil
	case strings.EqualFold(operand, meanWord) && c.kind != words:
		o.constant.figure = c.mean()
		o.constant.day = int32(o.constant.figure / secondsPerDay)
		return "its mean, " + c.show(o.constant.figure), nil
	}
	if o.other, err = r.single(operand); err != nil {
		return "", fmt.Errorf("%.64q is no value of %s, and %w", operand, c.name, err)
	}
	unlike := c.unit != unit{} && o.other.unit != unit{} && !c.unit.is(o.other.unit)
	if unlike || (o.other.kind == times) != (c.kind == times) || (o.other.kind == words) != (c.kind == words) {
		return "", fmt.Errorf("%s and %s hold different kinds of value, such as %.64q and %.64q", c.name, o.other.name, c.values[blank+1].text, o.other.values[blank+1].text)
	}
	return o.other.name, nil
}

// doubt says how two columns of times that are not written alike were compared, or returns "".
func (o *outcome) doubt() string {
	if o.other == nil {
		return ""
	}
	wholeDay, zoned := func(v *value) bool { return v.wholeDay }, func(v *value) bool { return v.zoned }
	for _, pair := range [][2]*column{{o.column, o.other}, {o.other, o.column}} {
		switch vague, exact := pair[0], pair[1]; {
		case exact.mostly(wholeDay):
		case vague.mostly(wholeDay):
			return fmt.Sprintf("%s has dates without times, so only the dates of %s count.", vague.name, exact.name)
		case exact.mostly(zoned) && !vague.mostly(zoned):
			return fmt.Sprintf("%s has time zones and %s has none, so %[2]s was taken as UTC.", exact.name, vague.name)
		}
	}
	return ""
}

func (c *column) mean() (mean float64) {
	rows := 0
	for _, v := range c.values {
		if v.hasFigure() {
			rows += v.count
			share := float64(v.count) / float64(rows)
			mean = (1-share)*mean + share*v.figure
		}
	}
	return mean
}

// judge reports whether a row is bad, and whether it can be told at all.
func (o *outcome) judge(row int) (bad, known bool) {
	v := o.column.at(row)
	// A column of ticks leaves its noes blank.
	if v.text == "" && o.column.kind == flags && len(o.column.byFigure()) == 1 {
		v = &value{text: "no"}
	}
	return o.compare(v, row)
}

// compare sets any value against a row's reference.
func (o *outcome) compare(v *value, row int) (bad, known bool) {
	reference := &o.constant
	if o.other != nil {
		reference = o.other.at(row)
	}
	switch {
	case v.text == "" || reference.text == "":
		return false, false
	case v.hasFigure() && reference.hasFigure():
		// What is delivered at noon on the promised date is not late.
		if v.wholeDay || reference.wholeDay {
			return o.relation.holds(cmp.Compare(v.day, reference.day)), true
		}
		return o.relation.holds(cmp.Compare(v.figure, reference.figure)), true
	case o.relation.ordering():
		return false, false
	}
	return (fold(v.text) == fold(reference.text)) == o.relation.equal, true
}
