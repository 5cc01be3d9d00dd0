package whatif

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

// smallSpec suits a table of a few rows, with a condition c and a decision d.
func smallSpec(outcome string) Spec {
	spec := DefaultSpec()
	spec.Conditions, spec.Decisions, spec.Outcome, spec.Rare = []string{"c"}, []string{"d"}, outcome, 1
	return spec
}

func read(text string, spec Spec) (*History, error) {
	return ReadHistory(strings.NewReader(text), "t.csv", spec)
}

const outcomes = `c,d,flag,tick,cost,cap,due,done,status,a>b
a,p,Yes,x,10,10,2024-01-31,1-Feb-24,Late,1
b,q,no,,20,30,2024-01-31,31-Jan-24,fine,0
a,q,,,60,50,2024-02-02,,late,0
b,p,TRUE,x,see note,5,2024-02-02,1-Feb-24,,1
`

func TestOutcomesSayWhichRowsAreBad(t *testing.T) {
	for outcome, want := range map[string]string{
		"flag":             "flag is yes: 2 bad, 3 good, 5 bad",
		"flag = no":        "flag is no: 2 good, 3 bad, 5 good",
		"flag>0.5":         "flag is above 0.5: 2 bad, 3 good, 5 bad",
		"tick":             "tick is yes: 2 bad, 3 good, 4 good, 5 bad",
		"cost":             "cost is above its mean, 30: 2 good, 3 good, 4 bad",
		"Cost < mean":      "cost is below its mean, 30: 2 bad, 3 bad, 4 good",
		"cost >= cap":      "cost is at least cap: 2 bad, 3 good, 4 bad",
		"cost <= 20":       "cost is at most 20: 2 bad, 3 bad, 4 good",
		"done > due":       "done is after due: 2 bad, 3 good, 5 good",
		"due < 2024-02-01": "due is before 2024-02-01: 2 bad, 3 bad, 4 good, 5 good",
		"status == LATE":   "status is LATE: 2 bad, 3 good, 4 bad",
		"status != fine":   "status is not fine: 2 bad, 3 good, 4 bad",
		"a>b":              "a>b is yes: 2 bad, 3 good, 4 good, 5 bad",
		"a>b = 0":          "a>b is 0: 2 good, 3 bad, 4 bad, 5 good",
	} {
		h, err := read(outcomes, smallSpec(outcome))
		if err != nil {
			t.Errorf("%s: %v", outcome, err)
			continue
		}
		var rows []string
		for _, c := range h.cases {
			rows = append(rows, fmt.Sprint(c.number, map[bool]string{true: " bad", false: " good"}[c.bad]))
		}
		if got := h.outcome.words + ": " + strings.Join(rows, ", "); got != want {
			t.Errorf("%s gives %q, want %q", outcome, got, want)
		}
	}
}

func TestADateStandsForItsWholeDay(t *testing.T) {
	const done = "2025-01-06 14:00|2025-01-07T00:30+01:00|2025-01-05 23:00"
	for _, c := range []struct{ due, outcome, want, note string }{
		{"2025-01-06", "done > due", "010", "only the dates of done count"},
		{"2025-01-06 00:00:00", "due < done", "010", "only the dates of done count"},
		{"2025-01-06", "done = due", "100", "only the dates of done count"},
		{"2025-01-06", "done > 2025-01-06", "010", ""},
		{"2025-01-06", "done > 2025-01-06 00:00", "110", ""},
		{"2025-01-06 00:00|2025-01-06 09:00|2025-01-06 09:00", "done > due", "110", ""},
		{"2025-01-06 15:00Z", "done > due", "010", "done was taken as UTC"},
	} {
		text, due := "c,d,done,due\n", strings.Split(c.due, "|")
		for i, cell := range strings.Split(done, "|") {
			text += fmt.Sprintf("%d,%d,%s,%s\n", i, i, cell, due[i%len(due)])
		}
		h, got := must(read(text, smallSpec(c.outcome))), ""
		for _, row := range h.cases {
			got += map[bool]string{true: "1", false: "0"}[row.bad]
		}
		if notes := strings.Join(h.notes, " "); got != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%+v gives %s, and the notes %q", c, got, notes)
		}
	}
}

func TestBadTablesAreRefusedWithTheCause(t *testing.T) {
	for _, c := range []struct {
		table, outcome string
		amend          func(*Spec)
		want           string
	}{
		{outcomes, "status", nil, `say which value is bad, as in "status = Late"`},
		{outcomes, "status > 3", nil, "only by = and !="},
		{outcomes, "status = lost", nil, `"lost" is no value of status`},
		{outcomes, "cost > due", nil, "different kinds of value"},
		{outcomes, "cost >", nil, "> is followed by nothing"},
		{outcomes, "cots > 3", nil, `t.csv: outcome: there is no column "cots"; row 1 has ["c" "d"`},
		{outcomes, "flag", func(s *Spec) { s.Decisions = []string{"d", "c*"} }, `"c" is among both`},
		{outcomes, "flag", func(s *Spec) { s.Conditions = []string{"z*"} }, `conditions: there is no column "z*"`},
		{outcomes, "flag", func(s *Spec) { s.Time = "status" }, "it must hold dates or numbers"},
		{outcomes, "flag", func(s *Spec) { s.Bins = 1 }, "bins is 1"},
		{outcomes, "flag", func(s *Spec) { s.Decisions = nil }, "no decisions are given"},
		{"c,d,y\n", "y", nil, "a header and no rows"},
		{"c,d,y\na,p,\n", "y", nil, "column y is empty"},
		{"c,d,y\na,p,1\na,p,0,9\n", "y", nil, "row 3 has 4 cells"},
		{"c;d;y\n5;p;1\n1,234;q;0\n", "y", nil, `row 3: c is "1,234", which could be`},
		{"c;d;y\n5 kg;p;1\n1,234 kg;q;0\n", "y", nil, `row 3: c is "1,234", which could be`},
		{"c,d,y\na,p,5 min\nb,q,2 h\n", "y > 3", nil, `several units, as in "5 min" (row 2) and "2 h" (row 3)`},
		{"c,d,y,z\na,p,5 min,1 h\nb,q,9 min,2 h\n", "y > z", nil, "different kinds of value"},
		{"c,d,y\n01/02/2024,p,1\n", "y", nil, `row 2: c is "01/02/2024", which could be`},
	} {
		spec := smallSpec(c.outcome)
		if c.amend != nil {
			c.amend(&spec)
		}
		if _, err := read(c.table, spec); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}

// columnOf returns a table whose condition has the given cells.
func columnOf(cells []string) string {
	text := "c,d,y\n"
	for i, cell := range cells {
		text += fmt.Sprintf("%s,%d,%d\n", cell, i%2, i%2)
	}
	return text
}

func TestColumnsBecomeAttributes(t *testing.T) {
	for cells, want := range map[string]string{
		"yes|No||y":                            "is yes; ",
		"Air|air|Air|sea|sea|a|b":              "required; is Air; is sea; is a rare value (2 pooled), vague; ",
		"é b|e\u0301\u00a0 b|c|c":              "required; is c; is é b; ",
		"a|a|b|b|||":                           "is a; is b; ",
		"a|a|a|a|a|b|b|b|b|b|":                 "required; is a; is b; is blank, vague; ",
		"6|5|4|3|2|1.5":                        "required; is 1.5 to 2; is 3 to 4; is 5 to 6; ",
		"2|2.0|7|7|7|7|7|7":                    "required; is 2; is 7; ",
		"2|3|4|5|lost|lost":                    "required; is 2 to 3; is 4 to 5; is lost; ",
		"7:30|8:00|25:00|26:00":                "required; is 7:30 to 8:00; is 25:00 to 26:00; ",
		"1-Feb-24|2024-02-01|||3 May":          "is 2024-02-01; is a rare value (1 pooled), vague; ",
		"9 kg|10kg|11 KG|12 kgs.":              "required; is 9 kg to 10 kg; is 11 kg to 12 kg; ",
		"1 day|2 days|3 days|4 days|lost|lost": "required; is 1 day to 2 day; is 3 day to 4 day; is lost; ",
		"-€5|€7.5|€10|€1 200":                  "required; is €-5 to €7.5; is €10 to €1200; ",
		"USD 2|USD 3|USD 10|USD 11":            "required; is USD 2 to USD 3; is USD 10 to USD 11; ",
		"5%|9%|10%|50%":                        "required; is 5% to 9%; is 10% to 50%; ",
		"2 t|2 t|9 kg|9 kg":                    "required; is 2 t; is 9 kg; ",
		"T2|T2|T10|T10":                        "required; is T10; is T2; ",
		"DOC 2|DOC 2|DOC 10|DOC 10":            "required; is DOC 10; is DOC 2; ",
		"same|same|same":                       "",
		"p|q|r|s":                              "",
	} {
		spec := smallSpec("y")
		spec.Bins, spec.Rare = 3, 2
		got := ""
		for _, f := range must(read(columnOf(strings.Split(cells, "|")), spec)).factors[conditions] {
			got += map[bool]string{true: "required; "}[f.required]
			for _, k := range f.classes {
				got += k.words + map[bool]string{true: ", vague"}[k.vague] + "; "
			}
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", cells, got, want)
		}
	}
}

func TestFiguresWithUnitsAreComparedAndShowTheirDecimalMark(t *testing.T) {
	for _, outcome := range []string{"y > 100", "y > 100 €", "y"} {
		h := must(read("c;d;y\na;p;1.200 €\nb;q;12,5 €\n", smallSpec(outcome)))
		if want := []instance{{0, 2, true}, {1, 3, false}}; !slices.Equal(h.cases, want) {
			t.Errorf("%s gives %v", outcome, h.cases)
		}
	}
}

func TestMixedUnitsAreNoted(t *testing.T) {
	cells := []string{"1.2 t"}
	for kg := range 30 {
		cells = append(cells, fmt.Sprint(kg, " kg"))
	}
	if notes := must(read(columnOf(cells), smallSpec("y"))).notes; len(notes) != 1 || !strings.Contains(notes[0], `read as text, since it has several units, as in "1.2 t"`) {
		t.Errorf("the notes are %q", notes)
	}
}

func TestARowWithoutAnOutcomeHasNoSay(t *testing.T) {
	h := must(read("c,d,y,z\nkg,unit,,\n2,yes,5,1\n3,no,5,9\nmany,no,5,9\n", smallSpec("y > z")))
	if bad, _ := h.outcome.compare(&value{text: "5", figure: 5}, 0); !bad || h.factors[decisions][0].kind != flags || len(h.notes) != 2 || !strings.Contains(h.notes[1], `1 cell with no figure, such as "many" in row 5`) {
		t.Errorf("the decision is %+v, and the notes %q", h.factors[decisions][0].classes, h.notes)
	}
}

func TestBinsCoverEveryFigureOnceAndNoneIsRare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.Map(rapid.IntRange(2, 40), func(n int) string { return fmt.Sprint(n) }), 4, 80).Draw(t, "cells")
		spec := smallSpec("y")
		spec.Bins, spec.Rare = rapid.IntRange(2, 8).Draw(t, "bins"), rapid.IntRange(1, 12).Draw(t, "rare")
		for _, f := range must(read(columnOf(cells), spec)).factors[conditions] {
			rows, last := 0, 0.0
			for _, k := range f.classes {
				if rows += f.rows(k.codes); f.rows(k.codes) < spec.Rare || f.values[k.codes[0]].figure <= last {
					t.Fatalf("%q has %d rows, and follows %v", k.words, f.rows(k.codes), last)
				}
				last = f.values[k.codes[len(k.codes)-1]].figure
			}
			if rows != len(cells) || len(f.classes) > spec.Bins {
				t.Fatalf("%d bins hold %d rows", len(f.classes), rows)
			}
		}
	})
}

func TestTheLatestWholeGroupsAreHeldOut(t *testing.T) {
	spec := smallSpec("y")
	spec.Group, spec.Time = "g", "t"
	h := must(read("c,d,y,g,t\na,p,1,007,9\nb,q,0,7,2\na,p,1,B,5\nb,q,0,,\na,q,1,007,6\nb,p,0,7,8\n", spec))
	cases, _ := h.order(1)
	var numbers []int
	rows := make([]surrogate.Row, len(cases))
	for i, c := range cases {
		numbers, rows[i].Group = append(numbers, c.number), c.group
	}
	if _, heldOut := surrogate.Split(rows); !slices.Equal(numbers, []int{5, 3, 7, 4, 2, 6}) || len(heldOut) != 2 {
		t.Errorf("the rows come as %v, and %d are held out", numbers, len(heldOut))
	}
}

func TestAWorkbookReadsLikeText(t *testing.T) {
	book := excelize.NewFile()
	for i, row := range [][]any{{"Late trips"}, {}, {"c", "d", "y"}, {1.5, "p", true}, {2.5, "q", false}} {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	h := must(ReadHistory(must(book.WriteToBuffer()), "t.xlsx", smallSpec("y")))
	if want := []instance{{0, 4, true}, {1, 5, false}}; !slices.Equal(h.cases, want) || h.factors[conditions][0].classes[1].words != "is 2.5" {
		t.Errorf("read %v and %v", h.cases, h.factors[conditions][0].classes)
	}
}

func TestASpecFileFillsWhatFlagsLeave(t *testing.T) {
	spec, want := DefaultSpec(), DefaultSpec()
	want.Conditions, want.Decisions, want.Bins = []string{"a", "b"}, []string{"c"}, 3
	err := spec.Read(strings.NewReader("conditions = ['a', 'b']\ndecisions = 'c'\nbins = 3\nrare = 1"), func(key string) bool { return key == "rare" })
	if err != nil || !reflect.DeepEqual(spec, want) {
		t.Errorf("read %+v, %v", spec, err)
	}
	for text, want := range map[string]string{"outcom = 'y'": `the nearest is "outcome"`, "bins = '3'": "a whole number", "trust = [1]": "a list of names", "time = 3": "text in quotes"} {
		if err := spec.Read(strings.NewReader(text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want an error with %q", text, err, want)
		}
	}
}

// FuzzHistory demands an error or a result that can be written, whatever the table and its spec.
func FuzzHistory(f *testing.F) {
	shipments := must(os.ReadFile("testdata/shipments.csv"))
	f.Add(shipments[:8000], must(os.ReadFile("testdata/shipments.toml")))
	for _, outcome := range []string{"flag", "done>=due", "a>b=0", "cost != mean", "=", "status=\xff"} {
		f.Add([]byte(outcomes), []byte("conditions=['c*']\ndecisions='d'\nrare=1\ngroup='status'\noutcome='"+outcome+"'"))
	}
	f.Add([]byte("c,d,y\n€ 5,2 kg,3%\n-€1 200,1.5kg,9%\n"), []byte("conditions='c'\ndecisions='d'\nrare=1\noutcome='y>4%'"))
	f.Fuzz(func(t *testing.T, table, settings []byte) {
		spec := DefaultSpec()
		if spec.Read(bytes.NewReader(settings), nil) != nil {
			return
		}
		h, err := ReadHistory(bytes.NewReader(table), "fuzz", spec)
		if err != nil {
			return
		}
		r, err := h.Advise(t.Context(), Options{Surrogate: Best, Population: 4, Generations: 2, Threads: 1})
		if err != nil || (r.Refusal == "") != (len(r.Risks) > 0) {
			t.Fatalf("advice %+v, %v", r, err)
		}
		written(r.WriteJSON)
		written(r.WriteText)
	})
}
