package whatif

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/whatif/internal/coevolve"
)

// cheapSpec plays a heuristic, so that the tests neither wait for a network nor depend on its weights.
func cheapSpec() FleetSpec {
	spec := DefaultFleetSpec()
	spec.Run, spec.Simulations = sim.With(policy.EarliestDeadline()), MinSimulations
	spec.Alternatives = []NamedPolicy{{"closest", policy.Closest()}}
	return spec
}

func scenario(number int) *freight.Setup { return must(sim.Draw(sim.Scenario{Number: number}, 1)) }

func dayText(day *freight.Day) string {
	return written(func(w io.Writer) error { return dayfile.Write(w, day) })
}

func TestStagedDaysAreValidAndWithinTheBudgets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		day := must(sim.Scenario{Number: 2, Notice: rapid.Ptr(rapid.Float64Range(0, 300), true).Draw(t, "notice")}.Generate(seed))
		day.Rules.Speeds = []freight.Speed{{From: 400, Factor: 0.05}, {From: 600, Factor: 2}}
		day.Trucks[0].Start, day.Trucks[1].End, day.Trucks[2].ID = 30, new(900.0), "charter-1"
		day.Orders[0].Cutoff, day.Orders[1].After, day.Orders[2].ID = new(day.Orders[0].Deadline), "O1", "surge-1"
		day = must(sim.Mishaps{Breakdowns: rapid.SampledFrom([]float64{0, 0.3}).Draw(t, "breakdowns")}.Draw(day, seed))
		before, spec := dayText(day), cheapSpec()
		f, rng := must(NewFleet(must(freight.Compile(day)), "day", spec)), rand.New(rand.NewPCG(seed, 0))

		s := f.stage([2]set{f.draw(conditions, rng), f.draw(decisions, rng)}, seed)
		if err := s.Validate(); err != nil || dayText(day) != before || len(f.spec.Run.Policies.ByType) > 0 {
			t.Fatalf("the staged day is faulty (%v), or the user's was changed", err)
		}
		used := Budgets{Charters: len(s.Trucks) - len(day.Trucks), Policies: len(s.policies.ByType)}
		for i, truck := range day.Trucks {
			used.Shifts += map[bool]int{true: 1}[s.Trucks[i].Start != truck.Start]
			used.Homes += map[bool]int{true: 1}[s.Trucks[i].Home != truck.Home]
		}
		for i, n := range used.ofDecisions() {
			if n > spec.Budgets.ofDecisions()[i] {
				t.Fatalf("%+v is over %+v", used, spec.Budgets)
			}
		}
	})
}

func TestEachAttributeDoesWhatItsWordsSay(t *testing.T) {
	spec := cheapSpec()
	spec.Severity = Severity{Broken: 2, Surge: 0.1, Delay: 30, Slowdown: 0.25, Notice: 60}
	f := must(NewFleet(scenario(3), "day", spec))
	day := f.setup.Day
	inWindow := func(time float64) bool { return time >= 480-jitter && time <= 600+jitter }
	for words, holds := range map[string]func(s *stage) bool{
		"2 port trucks breaking down between 08:00 and 10:00": func(s *stage) bool {
			b := s.Disruptions.Breakdowns
			return len(b) == 2 && b[0].Truck != b[1].Truck && inWindow(b[0].At) && s.Trucks[day.IDs().Trucks[b[1].Truck]].Type == freight.Port
		},
		"4 more terminal-veghel orders falling due between 08:00 and 10:00": func(s *stage) bool {
			o := s.Orders[len(s.Orders)-1]
			return len(s.Orders) == len(day.Orders)+4 && inWindow(o.Deadline) && o.Earliest > o.Deadline-91 && o.Destination.Zone == "terminal-veghel"
		},
		"cuijk holding each truck for 30 minutes between 08:00 and 10:00": func(s *stage) bool {
			d := s.Disruptions.Delays[0]
			return d.Terminal == 2 && d.Minutes == 30 && inWindow(d.From) && d.Until == d.From+120
		},
		"roads 25% slower between 08:00 and 10:00": func(s *stage) bool {
			return factorAt(s.Rules.Speeds, 540) == 0.75 && factorAt(s.Rules.Speeds, 400) == 1 && factorAt(s.Rules.Speeds, 700) == 1
		},
		"60 minutes' notice of the region orders due between 08:00 and 10:00": func(s *stage) bool {
			held := slices.DeleteFunc(s.Orders, func(o freight.Order) bool { return o.Release == 0 })
			return len(held) > 3 && !slices.ContainsFunc(held, func(o freight.Order) bool { return o.Release != o.Deadline-60 || !inWindow(o.Deadline) })
		},
		"hire 2 charters at cuijk from 04:00": func(s *stage) bool {
			hired := s.Trucks[len(day.Trucks):]
			return len(hired) == 2 && hired[1].Type == freight.Charter && hired[1].Home.Name == "cuijk" && hired[1].Start == 240
		},
		"start 1 of the terminal-cuijk trucks based at cuijk 2 hours later (T3)": func(s *stage) bool { return s.Trucks[2].Start == 480 && s.Trucks[3].Start == 360 },
		"move 1 of the port trucks based at veghel to cuijk": func(s *stage) bool {
			return !slices.EqualFunc(s.Trucks, day.Trucks, func(a, b freight.Truck) bool { return a.Home == b.Home || a.Type != freight.Port })
		},
		"have the port trucks follow the policy closest": func(s *stage) bool {
			return s.policies.For(freight.Port) == spec.Alternatives[0].Policy && s.policies.For(freight.Region) == spec.Run.Policies.Default
		},
	} {
		var sets [2]set
		for role, c := range f.catalogues {
			if a := slices.IndexFunc(c.words, func(w string) bool { return strings.HasPrefix(w, words) }); a >= 0 {
				sets[role] = set{int32(a)}
			}
		}
		if len(sets[conditions])+len(sets[decisions]) != 1 || !holds(f.stage(sets, 1)) {
			t.Errorf("%q is not offered, or does something else", words)
		}
	}
}

func TestAWholeBudgetCanGoToOneDecision(t *testing.T) {
	for most, want := range map[int][]int{0: nil, 1: {1}, 3: {1, 2, 3}, 4: {1, 2, 3, 4}, 10: {1, 2, 3, 6, 10}} {
		if got := lots(most); !slices.Equal(got, want) {
			t.Errorf("a budget of %d has lots of %v", most, got)
		}
	}
}

func TestSlowRoadsSpanMidnightAndKeepTheDaysOwnSpeeds(t *testing.T) {
	s := &stage{}
	s.Rules.Speeds = []freight.Speed{{From: 0, Factor: 2}, {From: 720, Factor: 1}}
	slowRoads(0.5, window{1380, 1500})(s, rand.New(rand.NewPCG(1, 1)))
	for time, want := range map[float64]float64{1300: 1, 1430: 0.5, 10: 1, 200: 2} {
		if got := factorAt(s.Rules.Speeds, time); got != want {
			t.Errorf("the factor at minute %v is %v, want %v", time, got, want)
		}
	}
}

func TestAFleetsFindingsHoldInTheSimulator(t *testing.T) {
	spec, o := cheapSpec(), DefaultFleetOptions()
	spec.Simulations, spec.Random, o.Generations = 800, true, 20
	f := must(NewFleet(scenario(3), "day", spec))
	r := must(f.Advise(t.Context(), o))
	if m := r.Check.Rematch; m.Risk.Value < 1.5*r.Usual.Value || m.Risk.Value <= m.RandomRisk.Value || m.Response.Value > 0.6*m.Nothing.Value ||
		m.Lead.Value != m.RandomResponse.Value-m.Response.Value || m.Lead.Margin <= 0 {
		t.Errorf("from %v as usual, the rematch gave %+v", r.Usual, m)
	}
	if usual := must(sim.Run(t.Context(), f.setup, spec.Run)).KPIs.Lateness; r.Usual.Margin != 0 || r.Usual.Value < usual-1e-6 || r.Usual.Value > usual+1e-6 {
		t.Errorf("as usual the day has %v, not %+v", usual, r.Usual)
	}
	if r.Check.Simulations > spec.Simulations || r.Outcome != latenessOutcome || strings.Contains(written(r.WritePage), "associations") {
		t.Errorf("%+v measured %s", r.Check, r.Outcome)
	}
	cases := f.Cases(r)
	saved := must(freight.Compile(must(dayfile.Read(strings.NewReader(dayText(cases[0].Day))))))
	lateness := must(sim.Run(t.Context(), saved, spec.Run)).KPIs.Lateness
	if want := r.Risks[0].Usual.Value; len(cases) != 2*len(r.Risks) || lateness < 0.7*want || lateness > 1.3*want {
		t.Errorf("%d days were saved, and the first has a lateness of %v; want about %v", len(cases), lateness, want)
	}
}

func TestTheBestOfASpaceSmallEnoughToTryWholeIsFound(t *testing.T) {
	spec, o := cheapSpec(), Options{Surrogate: Best, Population: 20, Generations: 10}
	spec.Budgets, spec.Simulations = Budgets{Disruptions: 1, Charters: 1, Shifts: 1}, 800
	f := must(NewFleet(scenario(2), "day", spec))
	r, s := must(f.Advise(t.Context(), o)), &simulator{Fleet: f, options: &o}
	all, rng := [2][]set{{r.Risks[0].set}, {r.Responses[0].set}}, rand.New(rand.NewPCG(1, 1))
	for _, role := range roles {
		for range 2000 {
			all[role] = append(all[role], f.draw(role, rng))
		}
		all[role] = coevolve.Distinct(all[role])
	}
	risks := slices.Concat(must(s.cross(t.Context(), [2][]set{all[conditions], {nil}}, 10, forRematch))...)
	if found, most := risks[0].Value, worst(risks).Value; found < 0.97*most {
		t.Errorf("the risk found gives %v, and the worst of %d gives %v", found, len(risks), most)
	}
	worstCases := make([]Figure, len(all[decisions]))
	for _, risk := range r.Risks {
		for j, figure := range must(s.cross(t.Context(), [2][]set{{risk.set}, all[decisions]}, 10, forRematch))[0] {
			worstCases[j] = worst([]Figure{worstCases[j], figure})
		}
	}
	if found, least := worstCases[0].Value, worstCases[best(worstCases)].Value; found > 1.05*least {
		t.Errorf("the response found gives %v, and the best of %d gives %v", found, len(worstCases), least)
	}
}

func TestAFavouriteComesFirstOnlyWithinItsMargin(t *testing.T) {
	for margin, want := range map[float64]int32{1: 0, 30: 1} {
		var r Result
		findings := [2][]Finding{{{set: set{0}}}, {{set: set{0}}, {set: set{1}}, {set: set{2}}}}
		r.rank(findings, [][]Figure{make([]Figure, 4), {{Value: 200}, {Value: 100}, {Value: 110, Margin: margin}, {Value: 100}}}, [2]set{nil, {1}})
		if len(r.Responses) != 2 || r.Responses[0].set[0] != want || r.promoted() != (want == 1) || r.Risks[0].Against[0] != r.Responses[0].Against[0] {
			t.Errorf("with a margin of %v the responses are %+v", margin, r.Responses)
		}
	}
}

func TestAFleetsAdviceRepeatsOnAnyNumberOfCores(t *testing.T) {
	f := must(NewFleet(scenario(2), "day", cheapSpec()))
	run := func(threads int) string {
		return written(must(f.Advise(t.Context(), Options{Surrogate: Best, Population: 10, Generations: 5, Threads: threads})).WriteJSON)
	}
	if one := run(1); one != run(4) || !strings.Contains(one, `"check"`) {
		t.Error("the results differ, or give no advice")
	}
}

func TestUnservedOrdersCountAgainstADay(t *testing.T) {
	// Only one truck of scenario 1 may enter the port.
	spec := cheapSpec()
	spec.Budgets.Disruptions, spec.Severity = 1, Severity{Broken: 1}
	r := must(must(NewFleet(scenario(1), "day", spec)).Advise(t.Context(), Options{Surrogate: Best, Population: 20, Generations: 10}))
	if risk := r.Risks[0]; r.Outcome != costOutcome || risk.Usual.Unserved == 0 || worst(r.Responses[0].Against).Unserved > 0 || !strings.Contains(r.headline(), " unserved") {
		t.Errorf("by %s the worst risk is %+v", r.Outcome, risk)
	}
}

func TestADayThatIsNeverLateGetsNoAdvice(t *testing.T) {
	day, spec := must(sim.Scenario{Number: 3, NoEarliest: true}.Generate(1)), cheapSpec()
	day.Orders, spec.Severity = day.Orders[:1], Severity{Delay: 1}
	day.Orders[0].Deadline = 1200
	r := must(must(NewFleet(must(freight.Compile(day)), "day", spec)).Advise(t.Context(), Options{Surrogate: Best, Population: 4, Generations: 1}))
	if !strings.Contains(r.Refusal, "nothing was late") || !strings.Contains(written(r.WritePage), "No advice") {
		t.Errorf("refusal %q", r.Refusal)
	}
}

func TestWhereTheSurrogateFailsTheSimulatorSaysIfThereIsAdvice(t *testing.T) {
	for risk, refused := range map[float64]bool{100: true, 150: false} {
		unchecked := Result{Surrogate: &Surrogate{Score: Score{AUC: 0.6, AUCError: 0.1}}}
		r := unchecked
		r.Usual, r.Risks = Figure{Value: 100}, []Finding{{Usual: Figure{Value: risk}}}
		if r.weighDoubt(&unchecked); (r.Refusal != "") != refused || (r.Risks == nil) != refused || (r.Notes == nil) != refused {
			t.Errorf("with a risk of %v the result is %+v", risk, r)
		}
	}
}
