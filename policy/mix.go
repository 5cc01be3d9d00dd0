package policy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
)

// AnyTerminal stands, in a [Mix], for every type of terminal truck.
const AnyTerminal = "terminal"

// A Mix gives each type of truck its policy.
type Mix struct {
	// Default serves the types that ByType does not name.
	Default Policy
	// ByType is keyed by truck type, or by AnyTerminal.
	ByType map[string]Policy
}

// ParseMix is [ParseMixContext] for callers that are never interrupted.
func ParseMix(specs []string) (Mix, error) { return ParseMixContext(context.Background(), specs) }

// ParseMixContext builds a mix from specs of the form [TYPE=]NAME_OR_FILE or
// [TYPE=]exec:COMMAND. Types that no spec covers get the shipped Q-policy.
// Commands are started at once, and run until [Mix.Close] or the end of ctx.
func ParseMixContext(ctx context.Context, specs []string) (Mix, error) {
	mix := Mix{ByType: map[string]Policy{}}
	for _, spec := range specs {
		if err := mix.add(ctx, spec); err != nil {
			return Mix{}, errors.Join(err, mix.Close())
		}
	}
	mix.Default = mix.ByType[""]
	delete(mix.ByType, "")
	if mix.Default == nil {
		mix.Default = Default()
	}
	return mix, nil
}

func (m Mix) add(ctx context.Context, spec string) error {
	truckType, name := SplitSpec(spec)
	if _, ok := m.ByType[truckType]; ok {
		return fmt.Errorf("policy %q: those trucks have been given a policy already", spec)
	}
	p, err := open(ctx, name)
	if err != nil {
		if word, _, typed := strings.Cut(spec, "="); typed && truckType == "" && !strings.HasPrefix(spec, ExecPrefix) {
			err = fmt.Errorf("%w; nor is %q a truck type: region, port, charter, terminal or terminal-NAME", err, word)
		}
		return err
	}
	m.ByType[truckType] = p
	return nil
}

// SplitSpec returns the truck type of a spec, if it begins with one, and the rest.
func SplitSpec(spec string) (truckType, nameOrFile string) {
	word, rest, typed := strings.Cut(spec, "=")
	if word = strings.ToLower(word); typed && (word == AnyTerminal || freight.IsTruckType(word)) {
		return word, rest
	}
	return "", spec
}

// For returns the policy for a type of truck, or nil if the mix has none.
func (m Mix) For(truckType string) Policy {
	if p, ok := m.ByType[truckType]; ok {
		return p
	}
	if p, ok := m.ByType[AnyTerminal]; ok && strings.HasPrefix(truckType, freight.TerminalPrefix) {
		return p
	}
	return m.Default
}

// Check refuses a mix that names a terminal of which the day knows nothing,
// since a misspelt name would otherwise leave its trucks on the default.
func (m Mix) Check(day *freight.Day) error {
	for _, name := range slices.Sorted(maps.Keys(m.ByType)) {
		if strings.HasPrefix(name, freight.TerminalPrefix) &&
			!slices.ContainsFunc(day.Trucks, func(t freight.Truck) bool { return t.Type == name }) &&
			!slices.ContainsFunc(day.Terminals, func(p freight.Place) bool { return p.Zone == name }) {
			return fmt.Errorf("a policy is given for %q, but the day has no such truck type or terminal", name)
		}
	}
	return nil
}

// Close releases what the mix's policies hold, such as outside programs. The
// mix is of no use afterwards.
func (m Mix) Close() error {
	var errs []error
	for _, p := range append(slices.Collect(maps.Values(m.ByType)), m.Default) {
		if closer, ok := p.(io.Closer); ok {
			errs = append(errs, closer.Close())
		}
	}
	return errors.Join(errs...)
}
