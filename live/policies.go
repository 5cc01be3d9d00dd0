package live

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/policy"
)

const (
	// AllTypes stands for every type of truck.
	AllTypes = "all"
	// PolicyFolder holds, in the data folder, the weights files that can be swapped in.
	PolicyFolder = "policies"
	weightsExt   = ".safetensors"
)

// policies are those that have been swapped in.
type policies struct {
	loaded map[string]policy.Policy
	// failed is true once a policy has failed, until the next swap.
	failed bool
}

// Policies say what each type of truck follows, and what it could.
type Policies struct {
	ByType  map[string]string `json:"by_type"`
	Choices []string          `json:"choices"`
}

// choices lists the built-in policies and the policy folder's files. A caller can name no other file, and no program.
func (s *Service) choices() []string {
	names := policy.Names()
	files, _ := os.ReadDir(filepath.Join(s.options.Data, PolicyFolder)) // The folder is optional.
	for _, file := range files {
		if strings.HasSuffix(file.Name(), weightsExt) {
			names = append(names, file.Name())
		}
	}
	return names
}

func (s *Service) loadPolicy(name string) (policy.Policy, error) {
	if choices := s.choices(); !slices.Contains(choices, name) {
		return nil, fmt.Errorf("is %.64q; it must be one of %s", name, strings.Join(choices, ", "))
	}
	if strings.HasSuffix(name, weightsExt) {
		name = filepath.Join(s.options.Data, PolicyFolder, name)
	}
	return policy.Named(name)
}

// nameFor picks from names by truck type, as a [policy.Mix] does from policies.
func nameFor(names map[string]string, truckType string) string {
	if strings.HasPrefix(truckType, freight.TerminalPrefix) {
		return cmp.Or(names[truckType], names[policy.AnyTerminal], names[AllTypes])
	}
	return cmp.Or(names[truckType], names[AllTypes])
}

// mix returns the policies for a new crew.
func (l *loop) mix() policy.Mix {
	mix, swaps := policy.Mix{Default: policy.Default(), ByType: map[string]policy.Policy{}}, l.desk.Policies()
	for _, t := range l.desk.Fleet().Trucks {
		name := nameFor(swaps, t.Type)
		if name != "" && l.policies.loaded[name] == nil && !l.policies.failed {
			if p, err := l.loadPolicy(name); err != nil {
				l.fail(fmt.Errorf("the policy of %s trucks: %w", t.Type, err))
			} else {
				l.policies.remember(name, p)
			}
		}
		if mix.ByType[t.Type] = l.policies.loaded[name]; name == "" {
			mix.ByType[t.Type] = l.options.Play.Policies.For(t.Type)
		}
	}
	if l.policies.failed {
		mix.ByType = nil
	}
	return mix
}

func (p *policies) remember(name string, loaded policy.Policy) {
	if p.loaded == nil {
		p.loaded = map[string]policy.Policy{}
	}
	p.loaded[name] = loaded
}

// Policies returns the policy of each type of truck in the roster.
func (s *Service) Policies() (*Policies, error) {
	started := map[string]string{}
	for _, spec := range s.options.PolicySpecs {
		truckType, name := policy.SplitSpec(spec)
		if strings.HasPrefix(name, policy.ExecPrefix) {
			name = "an outside program" // Its command may hold a secret.
		}
		started[cmp.Or(truckType, AllTypes)] = filepath.Base(name)
	}
	p := &Policies{ByType: map[string]string{}, Choices: s.choices()}
	return p, s.submit(&task{run: func(l *loop) error {
		swaps := l.desk.Policies()
		for _, t := range l.desk.Fleet().Trucks {
			if p.ByType[t.Type] = cmp.Or(nameFor(swaps, t.Type), nameFor(started, t.Type), policy.DefaultName); l.policies.failed {
				p.ByType[t.Type] = policy.DefaultName
			}
		}
		return nil
	}})
}

// SwapPolicy gives a type of truck one of [Policies.Choices] or, with an empty name,
// undoes that. The type may be [policy.AnyTerminal] or [AllTypes]. A swap outlasts a restart.
func (s *Service) SwapPolicy(truckType, name string) error {
	var loaded policy.Policy
	if name != "" {
		var err error
		if loaded, err = s.loadPolicy(name); err != nil {
			return desk.RefuseInvalid(freight.Faults{{Field: "policy", Problem: err.Error()}})
		}
	}
	covers := func(other string) bool { return nameFor(map[string]string{truckType: "covered"}, other) != "" }
	return s.submit(&task{writes: true, run: func(l *loop) error {
		swaps := l.desk.Policies()
		if _, swapped := swaps[truckType]; !swapped && !slices.ContainsFunc(l.desk.Fleet().Trucks, func(t freight.Truck) bool { return covers(t.Type) }) {
			return desk.Refuse(desk.Unknown, "the roster has no trucks of type %.64q", truckType)
		}
		maps.DeleteFunc(swaps, func(other, _ string) bool { return covers(other) })
		if name != "" {
			swaps[truckType] = name
			l.policies.remember(name, loaded)
		}
		l.policies.failed = false
		l.desk.SetPolicies(swaps, truckType+": "+cmp.Or(name, "as at the start"))
		return nil
	}})
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
