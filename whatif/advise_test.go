package whatif

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/planted"
	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

func written(write func(io.Writer) error) string {
	var text strings.Builder
	if err := write(&text); err != nil {
		panic(err)
	}
	return text.String()
}

func quick() Options { return Options{Surrogate: Best, Population: 40, Generations: 60, Seed: 1} }

func TestPlantedEffectsAreFound(t *testing.T) {
	table := planted.New(planted.Shape{Rows: 30_000, Conditions: 36, Decisions: 18}, 1)
	r := must(readPlanted(table.CSV()).Advise(t.Context(), quick()))
	if r.Surrogate.Name != Interactions {
		t.Errorf("the surrogate is %s", r.Surrogate.Name)
	}
	found := func(column string) bool {
		return slices.ContainsFunc(slices.Concat(r.Risks[0].Parts, r.Responses[0].Parts), func(p Part) bool { return p.Words == column+" is yes" })
	}
	for _, e := range slices.Concat(table.Risks, table.Remedies, table.Counters) {
		if !e.In(found) {
			t.Errorf("%v was not found", e)
		}
	}
	for _, e := range table.Blunders {
		if e.In(found) {
			t.Errorf("%v was advised", e)
		}
	}
	if warnings := r.Warnings(); warnings != nil {
		t.Errorf("real causes gave the warnings %q", warnings)
	}
	if length := r.Experiments[1].Conditions; length.Size > length.MostSeen+1 {
		t.Errorf("under the length penalty the conditions grew to %+v", length)
	}
}

func TestAPairIsFoundThatEvolutionCannotReach(t *testing.T) {
	// Each condition helps on its own, but the last two do great harm together.
	e := &evidence{vocabularies: [2]*vocabulary{{}, {}}, usual: [2][]set{{nil}, {nil}}}
	for a := range 4 {
		e.vocabularies[a/3].add(fmt.Sprint(a), coevolve.Attribute{Column: a})
	}
	e.add([2]set{{0}, {0}}, surrogate.Row{}, 1)
	model := &surrogate.Model{Weights: []float64{-0.1, -1, -1, -1}, Partners: [][]surrogate.Partner{1: {{Attribute: 2, Weight: 5}}, 3: nil}}
	s := newSearch(e, model, new(quick()))
	s.trims = true
	match, _, _ := s.play(t.Context(), variants[0], 1)
	if got := must(s.shortlist(t.Context(), match, [2][]set{}, 1)).finalists[conditions][0]; !slices.Equal(got, set{1, 2}) {
		t.Errorf("the first risk is %v", got)
	}
}

func TestShuffledOutcomesGetNoAdvice(t *testing.T) {
	for seed := range uint64(4) {
		table := planted.New(planted.Shape{Rows: 1000, Conditions: 30, Decisions: 12}, seed)
		table.Shuffle(seed)
		r := must(readPlanted(table.CSV()).Advise(t.Context(), quick()))
		if !strings.Contains(r.Refusal, "does not beat chance") || r.Risks != nil || !strings.Contains(written(r.WritePage), "No advice") {
			t.Errorf("seed %d: refusal %q, risks %v", seed, r.Refusal, r.Risks)
		}
	}
}

func TestAFewRowsGetNoAdvice(t *testing.T) {
	r := must(must(read(outcomes, smallSpec("flag"))).Advise(t.Context(), quick()))
	if !strings.Contains(r.Refusal, "a test needs 10 of each") || !strings.Contains(written(r.WriteText), "the first being row 4") {
		t.Errorf("refusal %q, notes %q", r.Refusal, r.Notes)
	}
}

func TestTheLinesOfOneShipmentDoNotPassForEvidence(t *testing.T) {
	// Nothing explains which shipments are late, but a surrogate can learn each by heart.
	rng, lines := rand.New(rand.NewPCG(1, 1)), []string{}
	for range 300 {
		lines = append(lines, slices.Repeat([]string{fmt.Sprintf("c%d,d%d,%d\n", rng.IntN(60), rng.IntN(20), rng.IntN(2))}, 6)...)
	}
	advise := func() *Result {
		return must(must(read("c,d,y\n"+strings.Join(lines, ""), smallSpec("y"))).Advise(t.Context(), Options{Surrogate: Best, Population: 4, Generations: 1}))
	}
	if r := advise(); !strings.Contains(r.Refusal, "does not beat chance") || len(r.Notes) != 1 {
		t.Errorf("refusal %q, notes %q", r.Refusal, r.Notes)
	}
	rng.Shuffle(len(lines), reflect.Swapper(lines))
	if r := advise(); r.Refusal != "" || r.Notes != nil {
		t.Errorf("with the lines apart: refusal %q, notes %q", r.Refusal, r.Notes)
	}
}

// trips returns a table in which a storm makes barges late, and calm weather trucks.
// The column delay is known only afterwards, and logged mostly repeats took.
func trips(storm string) *strings.Reader {
	rng, text := rand.New(rand.NewPCG(1, 1)), "weather,mode,plan,took,delay,logged\n"
	for range 800 {
		weather, mode, plan := rng.IntN(2), rng.IntN(2), 100+rng.IntN(900)
		delay := rng.IntN(20) - 16 + 12*(1-weather^mode)
		logged := plan + delay + map[bool]int{true: 10}[rng.IntN(5) == 0]
		text += fmt.Sprintf("%s,%s,%d,%d,%d,%d\n", []string{"calm", storm}[weather], []string{"truck", "barge"}[mode], plan, plan+delay, delay, logged)
	}
	return strings.NewReader(text)
}

func tripSpec(conditions ...string) Spec {
	spec := DefaultSpec()
	spec.Conditions, spec.Decisions, spec.Outcome = conditions, []string{"mode"}, "took > plan"
	return spec
}

func TestColumnsThatGiveTheOutcomeAwayAreNamed(t *testing.T) {
	spec := tripSpec("weather", "plan", "took", "delay", "logged")
	leaks := func() (words []string) {
		for _, leak := range must(must(ReadHistory(trips("storm"), "t", spec)).Advise(t.Context(), quick())).Leaks {
			words = append(words, fmt.Sprint(leak.Column, " ", leak.LeftOut))
		}
		return words
	}
	if got, want := leaks(), []string{"took true", "delay true", "logged false"}; !slices.Equal(got, want) {
		t.Errorf("leaks %q, want %q", got, want)
	}
	spec.Trust = []string{"took", "delay", "logged"}
	if got, want := leaks(), []string{"took true"}; !slices.Equal(got, want) {
		t.Errorf("with trust, leaks %q, want %q", got, want)
	}
}

func TestColumnsThatPartlyGiveTheOutcomeAwayAreNamed(t *testing.T) {
	// A third of the late rows have a reason and a fine, and a quarter of the others a bonus. A survey is right three times in four.
	rng, text := rand.New(rand.NewPCG(1, 1)), "weather,reason,fine,bonus,survey,d,y\n"
	for range 2000 {
		weather, reason, fine := rng.IntN(2), "", 0
		late := rng.IntN(10) < 2+weather
		if late && rng.IntN(3) == 0 {
			reason, fine = []string{"jam", "strike"}[rng.IntN(2)], 10+rng.IntN(500)
		}
		text += fmt.Sprintf("%d,%s,%d,%v,%v,%d,%v\n", weather, reason, fine, !late && rng.IntN(4) == 0, late != (rng.IntN(4) == 0), rng.IntN(2), late)
	}
	for column, want := range map[string]string{
		"reason": "where it is filled in, all went badly", "fine": "or more, all went badly", "bonus": "where it is true, all went well", "survey": "on its own it has an AUC of 0.7",
	} {
		spec := smallSpec("y")
		spec.Conditions = []string{"weather", column}
		r, _, _ := must(read(text, spec)).learn(t.Context(), new(quick()))
		if len(r.Leaks) != 1 || r.Leaks[0].Column != column || r.Leaks[0].LeftOut || !strings.Contains(r.Leaks[0].Words, want) {
			t.Errorf("with %s the leaks are %+v", column, r.Leaks)
		}
	}
}

func TestColumnsThatGiveTheOutcomeAwayTogetherAreDoubted(t *testing.T) {
	rng, text := rand.New(rand.NewPCG(1, 1)), "c,d,y\n"
	for range 400 {
		c, d := rng.IntN(2), rng.IntN(2)
		text += fmt.Sprintf("%d,%d,%d\n", c, d, c^d)
	}
	if r, _, _ := must(read(text, smallSpec("y"))).learn(t.Context(), new(quick())); r.Leaks != nil || len(r.Notes) != 1 || !strings.Contains(r.Notes[0], "together") {
		t.Errorf("leaks %v, notes %q", r.Leaks, r.Notes)
	}
}

func shipments() *History {
	spec := DefaultSpec()
	spec.Conditions, spec.Decisions = []string{"lane", "weather", "weight_kg", "rush"}, []string{"mode", "carrier", "booked_slot"}
	spec.Outcome = "delivered > promised"
	return must(LoadHistory("testdata/shipments.csv", spec))
}

func TestTheBestResponseDependsOnTheRisk(t *testing.T) {
	r := must(must(ReadHistory(trips("storm"), "t", tripSpec("weather"))).Advise(t.Context(), quick()))
	answers := map[string]string{}
	for _, risk := range r.Risks {
		answers[risk.Parts[0].Words] = r.Responses[best(risk.Against)].Parts[0].Words
	}
	if want := map[string]string{"weather is storm": "mode is truck", "weather is calm": "mode is barge"}; !maps.Equal(answers, want) {
		t.Errorf("the answers are %q, want %q", answers, want)
	}
}

func TestFindingsAreRankedAndTheWorstCaseIsTheWorst(t *testing.T) {
	h, o := shipments(), quick()
	o.Seed = 0
	r := must(h.Advise(t.Context(), o))
	if !slices.IsSortedFunc(r.Risks, func(a, b Finding) int { return byValue(b.Usual, a.Usual) }) ||
		!slices.IsSortedFunc(r.Responses, func(a, b Finding) int { return byValue(worst(a.Against), worst(b.Against)) }) {
		t.Errorf("out of order: %v and %v", r.Risks, r.Responses)
	}
	_, e, _ := h.learn(t.Context(), &o)
	logOdds := func(conditions ...set) []float64 {
		return slices.Concat(r.Surrogate.model.Engage(e.split(), conditions, []set{r.Responses[0].set})...)
	}
	for i, risk := range r.Risks {
		if want := surrogate.Chance(logOdds(risk.set)[0]); math.Abs(risk.Against[0].Value-want) > 1e-9 || r.Responses[0].Against[i] != risk.Against[0] {
			t.Errorf("risk %d with response 1 has %v, want %v", i+1, risk.Against[0], want)
		}
	}
	hardest := surrogate.Chance(slices.Max(logOdds(e.sets[conditions]...)))
	if stated := worst(r.Responses[0].Against).Value; hardest > 1.1*stated {
		t.Errorf("the worst case is given as %v, but a row of history has %v", stated, hardest)
	}
}

func TestNearnessCountsTheRowsThatShareMost(t *testing.T) {
	e := &evidence{vocabularies: [2]*vocabulary{{}, {}}}
	for i, c := range []set{{0}, {0, 1, 5}, {4}, {1, 2}} {
		e.add([2]set{c, nil}, surrogate.Row{Bad: float64(i / 3)}, 20-i)
	}
	if got, want := e.seen(conditions, set{0, 1, 2}), (Seen{Shared: 2, Of: 3, Rows: 2, Bad: 1, Example: 17}); got != want {
		t.Errorf("seen %+v, want %+v", got, want)
	}
}

func TestAnExperimentThatIsNotRunWouldHaveGoneAlike(t *testing.T) {
	o := Options{Surrogate: Best, Population: 10, Generations: 5}
	for _, h := range []*History{shipments(), readPlanted(planted.New(planted.Shape{Rows: 2000, Conditions: 30, Decisions: 30}, 1).CSV())} {
		r, e, err := h.learn(t.Context(), &o)
		s := newSearch(e, must(r, err).Surrogate.model, &o)
		_, all, err := s.playAll(t.Context(), &o)
		for i, got := range must(all, err) {
			if _, want, err := s.play(t.Context(), variants[i], o.Seed); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s of %s differs from its own run (%v)", want.Name, h.source, err)
			}
		}
		if can := s.game.Sides[conditions].CanOutgrow(); can != (h.source == "planted") {
			t.Errorf("can a set of %s outgrow its history? %v", h.source, can)
		}
	}
}

func TestAdviceRepeatsOnAnyNumberOfCores(t *testing.T) {
	h, o := shipments(), quick()
	run := func(threads int, seed uint64) string {
		o.Threads, o.Seed = threads, seed
		return written(must(h.Advise(t.Context(), o)).WriteJSON)
	}
	if one := run(1, 1); one != run(4, 1) || one == strings.Replace(run(1, 2), `"seed": 2`, `"seed": 1`, 1) {
		t.Error("the result must depend on the seed, and on that alone")
	}
}

func TestTheRulesGiveTheSurrogatesOdds(t *testing.T) {
	r := must(must(ReadHistory(trips("storm"), "t", tripSpec("weather"))).Advise(t.Context(), quick()))
	soar, used, _ := strings.Cut(written(r.Surrogate.WriteRules), "\n\n")
	if rules := strings.Count(soar, "\n"); rules != 4*(r.Conditions+r.Decisions) {
		t.Errorf("Soar-RL has %d rules:\n%s", rules, soar)
	}
	odds := 1.0
	for line := range strings.Lines(used) {
		var factor float64
		if rule, figure, _ := strings.Cut(line, ": "); !strings.Contains(rule, "calm") && !strings.Contains(rule, "truck") && line[0] != '#' {
			must(fmt.Sscan(figure, &factor))
			odds *= factor
		}
	}
	// A barge in a storm is late 15 times in 20.
	if chance := odds / (1 + odds); math.Abs(chance-0.75) > 0.08 {
		t.Errorf("the rules give a chance of %v:\n%s", chance, used)
	}
}

func TestAUsersTextStaysText(t *testing.T) {
	spec := tripSpec("weather", "plan")
	r := must(must(ReadHistory(trips("<script>\x1b[2J\xff"), "<i>.csv", spec)).Advise(t.Context(), quick()))
	page, text := written(r.WritePage), written(r.WriteText)+written(r.Surrogate.WriteRules)
	if strings.Contains(page, "<script") || strings.Contains(page, "<i>") || !strings.Contains(page, "&lt;script&gt;") || strings.Contains(text, "\x1b") {
		t.Error("a cell became markup, or is missing")
	}
	if strings.Count(page, "associations") != 1 || strings.Count(text, "associations") != 1 || !strings.Contains(written(r.WriteJSON), "<script>") {
		t.Error("a report must say once that it shows associations, and the JSON must keep the cell")
	}
}

func TestAdviceStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := shipments().Advise(ctx, DefaultOptions()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
