package whatif

import (
	"io"
	"math"
)

// WriteRules writes what the surrogates learnt as rules, one a line: Soar-RL's four
// for each attribute, and then the terms of the surrogate that was used.
func (s *Surrogate) WriteRules(w io.Writer) error {
	var text summary
	text.line("# %s. Add up the rules that apply: the reward is those for good less those for bad.", SoarRL)
	for a, p := range s.preferences {
		text.line("if %s: good %+.6f", s.words[a], p.PresentGood)
		text.line("if %s: bad %+.6f", s.words[a], p.PresentBad)
		text.line("unless %s: good %+.6f", s.words[a], p.AbsentGood)
		text.line("unless %s: bad %+.6f", s.words[a], p.AbsentBad)
	}
	m := s.model
	text.section("# %s, as used. Multiply the rules that apply, for the odds of a bad outcome.", s.Name)
	text.line("always: %.5g", math.Exp(m.Bias))
	for a, weight := range m.Weights {
		if weight != 0 {
			text.line("if %s: %.5g", s.words[a], math.Exp(weight))
		}
		for _, p := range m.Partners[a] {
			text.line("if %s, and %s: %.5g", s.words[a], s.words[p.Attribute], math.Exp(p.Weight))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}
