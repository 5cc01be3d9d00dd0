// Command parity writes the cases that scripts/torch_parity.py checks: for each
// network its weights file, a day's decisions, its values for them, and its gradients.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/qnet"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/train"
)

// Each case is a recipe, a model and changes to its design.
var cases = []string{
	"thesis onepass",
	"thesis iterative",
	"thesis attention",
	"thesis onepass depth=2 per_type=true",
	"thesis iterative depth=0",
	"thesis attention depth_before=1 encoders=2 depth_after=1 per_type=true",
	"thesis attention encoders=0",
	"improved scorer",
	"improved onepass",
	"improved iterative",
	"improved attention",
}

// A decision is an input with its values, and the slopes at which the gradients were taken.
type decision struct {
	Type    string      `json:"type"`
	Orders  [][]float32 `json:"orders"`
	Trucks  [][]float32 `json:"trucks"`
	Chooser []float32   `json:"chooser"`
	Values  []float32   `json:"values"`
	Slopes  []float32   `json:"slopes"`
	Choice  int         `json:"choice"`
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: parity DIR")
	}
	for _, name := range cases {
		if err := write(filepath.Join(os.Args[1], name), strings.Fields(name)); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func write(dir string, words []string) error {
	rng := rand.New(rand.NewPCG(1, 2))
	q, err := network(words, rng)
	if err != nil {
		return err
	}
	var ws nn.Workspace
	inputs, choices, err := play(&ws, q, rng)
	if err != nil {
		return err
	}
	pass := q.Net().Forward(&ws, q.Weights, inputs)
	var decisions []decision
	var slopes []float32
	for i, in := range inputs {
		from := len(slopes)
		for range in.Choices {
			slopes = append(slopes, float32(rng.NormFloat64()))
		}
		decisions = append(decisions, decision{
			qnet.Types[in.Type], rows(in.Orders), rows(in.Trucks), in.Chooser, pass.Values[from:len(slopes)], slopes[from:], choices[i],
		})
	}
	all, chosen := make([]float32, len(q.Weights)), make([]float32, len(q.Weights))
	pass.Backward(all, slopes)
	q.Net().Fit(&ws, q.Weights, chosen, inputs, choices, func(i int, _ float32) float32 { return decisions[i].Slopes[choices[i]] })

	faults := []error{os.MkdirAll(dir, 0o777)}
	save := func(name string) func([]byte, error) {
		return func(data []byte, err error) {
			faults = append(faults, err, os.WriteFile(filepath.Join(dir, name), data, 0o666))
		}
	}
	save("policy.safetensors")(q.MarshalBinary())
	save("all.safetensors")(nn.Encode(q.Layout(), all, nil))
	save("chosen.safetensors")(nn.Encode(q.Layout(), chosen, nil))
	save("decisions.json")(json.Marshal(decisions))
	return errors.Join(faults...)
}

// network returns a case's network, with its slots in order and no weight left at 0 or 1.
func network(words []string, rng *rand.Rand) (*policy.Q, error) {
	s, err := train.Recipe(words[0], words[1])
	if err != nil {
		return nil, err
	}
	s.Days, s.Design.Shuffle = sim.Days{Scenario: scenario}, false
	for _, change := range words[2:] {
		if err := s.Read("design." + change); err != nil {
			return nil, fmt.Errorf("%s: %w", change, err)
		}
	}
	t, err := train.New(s, nil)
	if err != nil {
		return nil, err
	}
	q, err := policy.NewQ(t.Settings().Design)
	if err != nil {
		return nil, err
	}
	for i, weight := range q.Layout().Init(rng) {
		q.Weights[i] = weight + 0.02*float32(rng.NormFloat64())
	}
	return q, nil
}

var scenario = sim.Scenario{Number: 2}

// play encodes each decision of a day on which the trucks choose at random.
func play(ws *nn.Workspace, q *policy.Q, rng *rand.Rand) (inputs []qnet.Input, choices []int, err error) {
	setup, err := sim.Draw(scenario, 1)
	if err != nil {
		return nil, nil, err
	}
	run, err := sim.NewDirect(setup, sim.With(q))
	if err != nil {
		return nil, nil, err
	}
	for {
		view, err := run.Next(context.Background())
		if view == nil {
			return inputs, choices, err
		}
		choice := rng.IntN(len(view.Jobs))
		inputs, choices = append(inputs, q.Encode(ws, view)), append(choices, choice)
		run.Take(choice)
	}
}

func rows(m nn.Matrix) (all [][]float32) {
	for i := range m.Rows {
		all = append(all, m.Row(i))
	}
	return all
}
