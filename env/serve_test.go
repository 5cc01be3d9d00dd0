package env_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/env"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// scenario1 has 13 orders a day.
var scenario1 = sim.Scenario{Number: 1}

type reply struct {
	Error         string
	Reward        float64
	Illegal, Done bool
	KPIs          freight.KPIs
	Plan          *freight.Plan
}

// converse returns the lines that follow the greeting.
func converse(t *testing.T, days sim.Source, requests ...string) []string {
	t.Helper()
	return converseUnder(t, sim.Options{}, days, requests...)
}

func converseUnder(t *testing.T, options sim.Options, days sim.Source, requests ...string) []string {
	t.Helper()
	var out bytes.Buffer
	if err := env.Serve(t.Context(), days, options, strings.NewReader(strings.Join(requests, "\n")), &out); err != nil {
		t.Fatal(err)
	}
	return slices.Collect(strings.Lines(out.String()))[1:]
}

func parse(t *testing.T, line string) (r reply) {
	t.Helper()
	if err := json.Unmarshal([]byte(line), &r); err != nil {
		t.Fatalf("%q: %v", line, err)
	}
	return r
}

func TestRewardsAddUpExactlyToMinusTheLateness(t *testing.T) {
	notice := 60.0
	for seed := range uint64(5) {
		rng, requests := rand.New(rand.NewPCG(seed, 0)), []string{fmt.Sprintf(`{"reset":{"seed":%d}}`, seed)}
		for range 38 {
			requests = append(requests, fmt.Sprintf(`{"action":%d}`, rng.IntN(5)))
		}
		var total float64
		var last reply
		for _, line := range converse(t, sim.Scenario{Number: 2, Notice: &notice}, requests...) {
			last = parse(t, line)
			total += last.Reward
		}
		if !last.Done || total == 0 || total != -last.KPIs.Lateness || last.Plan != nil {
			t.Errorf("day %d: rewards of %v end with %+v", seed, total, last)
		}
	}
}

func TestRewardsFollowWhatReallyHappensOnADisruptedDay(t *testing.T) {
	mishaps := sim.Mishaps{Noise: 0.3, Breakdowns: 0.3, Cancellations: 0.2, Changes: 0.5}
	days, err := sim.Days{Scenario: sim.Scenario{Number: 2}, Disrupt: mishaps}.Open()
	if err != nil {
		t.Fatal(err)
	}
	for seed := range 10 {
		requests := append([]string{fmt.Sprintf(`{"reset":{"seed":%d}}`, seed)}, slices.Repeat([]string{`{"action":0}`}, 80)...)
		var total, lateness float64
		for _, line := range converse(t, days, requests...) {
			r := parse(t, line)
			total, lateness = total+r.Reward, lateness+r.KPIs.Lateness
		}
		if lateness == 0 || math.Abs(total+lateness) > 1e-6 {
			t.Errorf("day %d: rewards of %v for %v minutes of lateness", seed, total, lateness)
		}
	}
}

func TestAnIllegalActionIsFlaggedAndTakesTheMostUrgentOrder(t *testing.T) {
	setup, err := sim.Draw(scenario1, 3)
	if err != nil {
		t.Fatal(err)
	}
	want, err := sim.Run(t.Context(), setup, sim.With(policy.EarliestDeadline()))
	if err != nil {
		t.Fatal(err)
	}
	for action, illegal := range map[string]bool{`{"action":0}`: false, `{"action":2}`: true, `{"action":-1}`: true} {
		start := []string{`{"hello":{"version":1,"scope":{"urgent":2,"others":9}}}`, `{"reset":{"seed":3,"plan":true}}`}
		lines := converse(t, scenario1, append(start, slices.Repeat([]string{action}, 13)...)...)
		last := parse(t, lines[len(lines)-1])
		if last.Illegal != illegal || !reflect.DeepEqual(last.Plan, want) {
			t.Errorf("%s ends with %+v", action, last)
		}
	}
}

func TestADayWithoutOrdersIsDoneAtOnce(t *testing.T) {
	day, err := scenario1.Generate(0)
	if err != nil {
		t.Fatal(err)
	}
	day.Orders = nil
	lines := converse(t, env.OneDay{Day: day}, `{"reset":{}}`, `{"action":0}`)
	if !parse(t, lines[0]).Done || parse(t, lines[1]).Error != env.ErrOver.Error() {
		t.Errorf("got %q", lines)
	}
}

var badRequests = map[string]string{
	`step`:                               "not one JSON object",
	`[1]`:                                "not one JSON object",
	"{\"action\xff\":1}":                 "not one JSON object",
	`{"action":0} {"action":0}`:          "not one JSON object",
	`{"action":0,"action":1}`:            "distinct keys",
	`{}`:                                 "exactly one of",
	`{"action":0,"reset":{}}`:            "exactly one of",
	`{"bids":[null]}`:                    "bids are for an auction",
	`{"action":1.5}`:                     `"/action" must be a whole number`,
	`{"action":NaN}`:                     "NaN",
	`{"reset":{"sed":1}}`:                `unknown key "/reset/sed"`,
	`{"reset":{"seed":-1}}`:              "a whole number from 0",
	`{"reset":true}`:                     "must be an object",
	`{"hello":{"version":9}}`:            "version is 9",
	`{"hello":{"version":1,"scope":{}}}`: "urgent or near",
	`{"hello":{"version":1,"scope":{"near":-2}}}`:               "holds -2",
	`{"hello":{"version":1,"columns":{"jobs":[]}}}`:             `no table "jobs"`,
	`{"hello":{"version":1,"columns":{"orders":["due"]}}}`:      `no column "due"`,
	`{"hello":{"version":1,"columns":{"board":["now","now"]}}}`: "twice",
	strings.Repeat("9", env.MaxRequest+1):                       "longer than 1048576 bytes",
}

func TestABadLineGetsAnErrorAndChangesNothing(t *testing.T) {
	undisturbed := converse(t, scenario1, `{"reset":{}}`, `{"action":1}`)
	for request, want := range badRequests {
		lines := converse(t, scenario1, `{"reset":{}}`, request, `{"action":1}`)
		if len(lines) != 3 || !strings.Contains(parse(t, lines[1]).Error, want) || lines[2] != undisturbed[1] {
			t.Errorf("%.60q got %.200q; want an error with %q", request, lines[1], want)
		}
	}
}

func FuzzEveryRequestGetsOneReply(f *testing.F) {
	for request := range badRequests {
		f.Add(request[:min(len(request), 100)])
	}
	f.Add(`{"hello":{"version":1,"packed":true,"scope":{"near":-1,"others":-1,"rivals":-1},"columns":{"board":[]}}}`)
	f.Add(`{"reset":{"seed":18446744073709551615,"plan":true}}`)
	f.Fuzz(func(t *testing.T, request string) {
		if strings.Contains(request, "\n") || strings.TrimSpace(request) == "" {
			t.Skip()
		}
		lines := converse(t, scenario1, `{"reset":{}}`, request, `{"reset":{}}`, `{"action":0}`)
		if len(lines) != 4 {
			t.Fatalf("got %d replies to 4 requests", len(lines))
		}
		for i, line := range lines {
			if r := parse(t, line); i != 1 && r.Error != "" {
				t.Errorf("reply %d: %s", i, r.Error)
			}
		}
	})
}

func readGuide(t *testing.T) string {
	t.Helper()
	guide, err := os.ReadFile("../docs/python.md")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(guide), "\r\n", "\n")
}

func TestTheGuidesConversationIsReal(t *testing.T) {
	var requests, want []string
	for line := range strings.Lines(readGuide(t)) {
		if request, ok := strings.CutPrefix(line, "> {"); ok {
			requests = append(requests, "{"+request)
		} else if reply, ok := strings.CutPrefix(line, "< {"); ok {
			want = append(want, "{"+reply)
		}
	}
	got := regexp.MustCompile(`\d+\.\d+`).ReplaceAllStringFunc(strings.Join(converse(t, scenario1, requests...), ""), func(number string) string {
		x, _ := strconv.ParseFloat(number, 64)
		return fmt.Sprintf("%.1f", x)
	})
	if len(want) == 0 || got != strings.Join(want, "") {
		t.Errorf("the replies are\n%s", got)
	}
}

func TestTheGuideNamesEveryColumn(t *testing.T) {
	var greeting struct{ Columns map[string][]string }
	if err := json.Unmarshal(policy.Greeting(), &greeting); err != nil {
		t.Fatal(err)
	}
	guide := readGuide(t)
	for table, columns := range greeting.Columns {
		for _, column := range columns {
			if !strings.Contains(guide, "`"+column+"`") {
				t.Errorf("%s of %s is missing", column, table)
			}
		}
	}
}
