package experiments

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
)

// A Fixed policy needs no training. It is a list of specs for [policy.ParseMixContext],
// which may also name those of [Study.Own].
type Fixed []string

// ParseFixed is the inverse of [Fixed.Name].
func ParseFixed(name string) Fixed { return strings.Split(name, " + ") }

// Name returns what results call the policy.
func (f Fixed) Name() string { return strings.Join(f, " + ") }

// A borrowed policy is its owner's to close.
type borrowed struct{ policy.Policy }

// open returns the policy's mix, which must be closed.
func (f Fixed) open(ctx context.Context, own map[string]policy.Policy) (policy.Mix, error) {
	specs, byType := slices.Clone(f), map[string]policy.Policy{}
	for i, spec := range f {
		if truckType, name := policy.SplitSpec(spec); own[name] != nil {
			// A heuristic holds its place, so that the specs are checked against each other.
			specs[i], byType[truckType] = strings.TrimSuffix(spec, name)+policy.RandomName, borrowed{own[name]}
		}
	}
	mix, err := policy.ParseMixContext(ctx, specs)
	if err != nil {
		return mix, err
	}
	for truckType, p := range byType {
		if truckType == "" {
			mix.Default = p
		} else {
			mix.ByType[truckType] = p
		}
	}
	return mix, nil
}

// validate refuses a policy that does not load, or that names a terminal which no day has.
func (f Fixed) validate(ctx context.Context, own map[string]policy.Policy, days []*freight.Day) error {
	if len(f) == 0 {
		return errors.New("a policy is an empty list")
	}
	mix, err := f.open(ctx, own)
	if err != nil {
		return err
	}
	for _, day := range days {
		if err = mix.Check(day); err == nil {
			break
		}
	}
	return errors.Join(err, mix.Close())
}

// complete spells out the shipped policy for the trucks that no spec covers.
func (f Fixed) complete() []string {
	if len(f) == 0 || slices.ContainsFunc(f, func(spec string) bool {
		truckType, _ := policy.SplitSpec(spec)
		return truckType == ""
	}) {
		return f
	}
	return append(slices.Clone(f), policy.DefaultName)
}

// opaque reports whether a test's policy may do anything, whatever its name.
func (t *Test) opaque() bool {
	return slices.ContainsFunc(t.Policy, func(spec string) bool {
		_, name := policy.SplitSpec(spec)
		return strings.HasPrefix(name, policy.ExecPrefix) || t.own[name] != nil
	})
}
