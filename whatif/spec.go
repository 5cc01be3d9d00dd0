package whatif

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/internal/valid"
)

// MaxBins is the most bins into which a column's figures may be cut.
const MaxBins = 50

// A Spec says what the columns of a history table are. In its lists, a name that
// ends in * stands for all the columns that begin so.
type Spec struct {
	// Conditions are what cannot be chosen, and Decisions what can.
	Conditions, Decisions []string
	// Outcome says what counts as bad. It is a yes/no column, a column of figures
	// (bad above their mean), or a column compared with another, with a value or
	// with the word mean, as in "delivered > promised".
	Outcome string
	// Group names a column whose rows of one value are held out together, and Time
	// one by which the latest rows are held out. With neither, rows are drawn at random.
	Group, Time string
	// Categories are columns whose numbers are only names, and so are not binned.
	Categories []string
	// Trust lists columns to keep even if they seem to give the outcome away.
	Trust []string
	// Bins is how many bins of about equal size a column's figures are cut into.
	Bins int
	// Rare is the number of rows below which a value is pooled with others.
	Rare int
	// Fitness is that of the experiment from which the advice comes: one of [Fitnesses].
	Fitness string
	// Sheet, Decimal and DateOrder are as in package table.
	Sheet, Decimal, DateOrder string
}

// DefaultSpec returns a spec that lacks only its columns.
func DefaultSpec() Spec { return Spec{Bins: 5, Rare: 20, Fitness: variants[len(variants)-1].name} }

// fields returns the spec's fields by their keys in a file.
func (s *Spec) fields() map[string]any {
	return map[string]any{
		"conditions": &s.Conditions, "decisions": &s.Decisions, "outcome": &s.Outcome, "group": &s.Group, "time": &s.Time,
		"categories": &s.Categories, "trust": &s.Trust, "bins": &s.Bins, "rare": &s.Rare, "fitness": &s.Fitness,
		"sheet": &s.Sheet, "decimal": &s.Decimal, "date_order": &s.DateOrder,
	}
}

// Read sets the fields that a TOML file gives, but for the keys that skip reports.
// Skip may be nil.
func (s *Spec) Read(r io.Reader, skip func(key string) bool) error {
	document, err := dayfile.ReadTOML(r)
	if err != nil {
		return err
	}
	var errs []error
	fields := s.fields()
	for _, key := range slices.Sorted(maps.Keys(document)) {
		switch field, known := fields[key]; {
		case !known:
			errs = append(errs, dayfile.UnknownKey(key, slices.Sorted(maps.Keys(fields))))
		case skip != nil && skip(key):
		default:
			if wanted := assign(field, document[key]); wanted != "" {
				errs = append(errs, fmt.Errorf("%s is %.64q; it must be %s", key, fmt.Sprint(document[key]), wanted))
			}
		}
	}
	return errors.Join(errs...)
}

// assign sets a field, or returns the kind of value that it wants.
func assign(field, value any) (wanted string) {
	var ok bool
	switch field := field.(type) {
	case *string:
		if *field, ok = value.(string); !ok {
			return "text in quotes"
		}
	case *int:
		number, ok := value.(int64)
		if *field = int(number); !ok {
			return "a whole number"
		}
	case *[]string:
		items, ok := value.([]any)
		if !ok {
			items = []any{value}
		}
		*field = make([]string, len(items))
		for i, item := range items {
			if (*field)[i], ok = item.(string); !ok {
				return "a list of names in quotes"
			}
		}
	}
	return ""
}

// Validate says what is wrong with the spec, as far as it shows without the table.
func (s *Spec) Validate() error {
	errs := []error{valid.Within("bins", s.Bins, 2, MaxBins), valid.Within("rare", s.Rare, 1, MaxRows), valid.OneOf("fitness", s.Fitness, Fitnesses()...)}
	if len(s.Conditions) == 0 {
		errs = append(errs, errors.New("no conditions are given; name the columns that you cannot choose"))
	}
	if len(s.Decisions) == 0 {
		errs = append(errs, errors.New("no decisions are given; name the columns that you can choose"))
	}
	if s.Outcome == "" {
		errs = append(errs, errors.New(`no outcome is given; say what counts as bad, such as late or "delivered > promised"`))
	}
	return errors.Join(errs...)
}
