package policy

import (
	"errors"
	"fmt"
)

// An Answer is an outside program's bid. The lists hold pointers because some
// languages write NaN as null, which must not pass for zero.
type Answer struct {
	Action *int64     `json:"action"`
	Scores []*float64 `json:"scores"`
	Values []*float64 `json:"values"`
}

// Value turns the answer into values for the view's shortlist.
func (a *Answer) Value(view *View, values []float64) error {
	switch {
	case flag(a.Action != nil)+flag(a.Scores != nil)+flag(a.Values != nil) != 1:
		return errors.New("an answer must hold exactly one of action, scores and values")
	case a.Values != nil:
		return copyNumbers(view, a.Values, values)
	default:
		return Ranked(Scope{}, a.score).Value(view, values)
	}
}

func (a *Answer) score(view *View, scores []float64) error {
	if a.Scores != nil {
		return copyNumbers(view, a.Scores, scores)
	}
	if *a.Action < 0 || *a.Action >= int64(len(scores)) {
		return fmt.Errorf("action %d is illegal; the mask allows 0 to %d", *a.Action, len(scores)-1)
	}
	clear(scores)
	scores[*a.Action] = 1
	return nil
}

// copyNumbers takes a number for each row of the observation, and keeps those that are not masked.
func copyNumbers(view *View, numbers []*float64, into []float64) error {
	if rows := len(view.Jobs) + len(view.Others); len(numbers) != rows {
		return fmt.Errorf("the answer has %d numbers for %d orders", len(numbers), rows)
	}
	for i := range into {
		if numbers[i] == nil {
			return ErrNotFinite
		}
		into[i] = *numbers[i]
	}
	return nil
}
