package policy

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/dray-fleet/dray/internal/qnet"
)

// Names of built-in policies that other packages rely on.
const (
	// DefaultName is the shipped Q-policy.
	DefaultName = "q"
	// BaselineName is the heuristic that results are compared with.
	BaselineName = "earliest-deadline"
	RandomName   = "random"
)

//go:embed weights/*.safetensors
var shippedFiles embed.FS

type builtIn struct {
	name string
	make func() Policy
}

// Each of builtIns is made once, so that [Pack] can tell which it is.
var builtIns = []builtIn{
	shipped(DefaultName),
	shipped(qnet.OnePass),
	shipped(qnet.Iterative),
	shipped(qnet.Attention),
	{RandomName, sync.OnceValue(Random)},
	{BaselineName, sync.OnceValue(EarliestDeadline)},
	{"closest", sync.OnceValue(Closest)},
	{"latest-departure", sync.OnceValue(LatestDeparture)},
}

// shipped decodes a network inside the binary when it is first asked for. The
// default one has a second network for auctions.
func shipped(name string) builtIn {
	return builtIn{name, sync.OnceValue(func() Policy {
		q := embedded(name)
		if name == DefaultName {
			q.AtAuction = embedded(name + "-auction")
		}
		return q
	})}
}

func embedded(name string) *Q {
	data, err := shippedFiles.ReadFile("weights/" + name + ".safetensors")
	if err != nil {
		panic(err)
	}
	q, err := Decode(data)
	if err != nil {
		panic(fmt.Errorf("the shipped policy %s: %w", name, err))
	}
	return q
}

// Default returns the shipped Q-policy.
func Default() Policy { return builtIns[0].make() }

// Names lists the built-in policies.
func Names() []string {
	names := make([]string, len(builtIns))
	for i, b := range builtIns {
		names[i] = b.name
	}
	return names
}

// Named returns the built-in policy of that name or, if there is none, the one
// in the weights file of that name.
func Named(nameOrFile string) (Policy, error) {
	if i := slices.IndexFunc(builtIns, func(b builtIn) bool { return strings.EqualFold(b.name, nameOrFile) }); i >= 0 {
		return builtIns[i].make(), nil
	}
	q, err := Load(nameOrFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("policy %q is neither a file nor one of %s", nameOrFile, strings.Join(Names(), ", "))
	}
	if err != nil {
		return nil, err
	}
	return q, nil
}
