package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// ProtocolVersion is that of the JSON lines exchanged with outside programs,
// whether they learn in an environment or bid as an [Exec].
const ProtocolVersion = 1

// Greeting returns the line that opens a conversation with an outside program.
// It gives the protocol's version and the columns of each table.
func Greeting() []byte {
	columns := map[string][]string{}
	for t, name := range tableNames {
		columns[name] = columnNames(tableColumns[t])
	}
	text, err := json.Marshal(columns, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return fmt.Appendf(nil, `{"protocol":"dray","version":%d,"columns":%s}`+"\n", ProtocolVersion, text)
}

// A Hello answers the [Greeting], and says what each observation should hold.
type Hello struct {
	Version int32 `json:"version"`
	// Scope, if nil, is every order that the truck may do, and nothing else.
	Scope *HelloScope `json:"scope"`
	// Columns picks and orders the columns of the tables that it names. Other tables keep all theirs.
	Columns map[string][]string `json:"columns"`
	// Packed asks for each table as little-endian float64s in base64, which spares
	// both sides the cost of decimals.
	Packed bool `json:"packed"`
}

// A HelloScope is a [Scope] in which -1 stands for [All].
type HelloScope struct {
	Urgent int32 `json:"urgent"`
	Near   int32 `json:"near"`
	Others int32 `json:"others"`
	Rivals int32 `json:"rivals"`
}

// Encoder checks a hello and returns the encoder that it asks for.
func (h *Hello) Encoder() (*Encoder, error) {
	if h.Version != ProtocolVersion {
		return nil, fmt.Errorf("version is %d; this dray speaks version %d", h.Version, ProtocolVersion)
	}
	scope, err := h.Scope.resolve()
	if err != nil {
		return nil, err
	}
	e := &Encoder{scope: scope, columns: tableColumns, packed: h.Packed}
	for _, table := range slices.Sorted(maps.Keys(h.Columns)) {
		t := slices.Index(tableNames[:], table)
		if t < 0 {
			return nil, fmt.Errorf("there is no table %.64q; there are %s", table, strings.Join(tableNames[:], ", "))
		}
		if e.columns[t], err = pickColumns(tableColumns[t], h.Columns[table]); err != nil {
			return nil, fmt.Errorf("table %s: %w", table, err)
		}
	}
	return e, nil
}

func (s *HelloScope) resolve() (Scope, error) {
	if s == nil {
		return Scope{Urgent: All}, nil
	}
	scope := Scope{Urgent: s.Urgent, Near: s.Near, Others: s.Others, Rivals: s.Rivals}
	for _, count := range []*int32{&scope.Urgent, &scope.Near, &scope.Others, &scope.Rivals} {
		if *count < -1 {
			return Scope{}, fmt.Errorf("the scope holds %d; each count must be from 0, or -1 for all", *count)
		}
		if *count == -1 {
			*count = All
		}
	}
	if scope.Urgent == 0 && scope.Near == 0 {
		return Scope{}, errors.New("the scope must ask for urgent or near orders")
	}
	return scope, nil
}

func pickColumns(from []column, names []string) ([]column, error) {
	known, picked := columnNames(from), make([]column, len(names))
	for i, name := range names {
		at := slices.Index(known, name)
		if at < 0 {
			return nil, fmt.Errorf("there is no column %.64q; there are %s", name, strings.Join(known, ", "))
		}
		if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("column %s is asked for twice", name)
		}
		picked[i] = from[at]
	}
	return picked, nil
}
