package experiments

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/internal/build"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
)

// keyVersion is the version of the cache's layout, and part of every key.
const keyVersion = 1

// Key returns a hash of all that decides the job's outcome: its settings, the
// contents of the files, networks and foresight that it reads, the kernel path and the
// build of dray. Where the files lie makes no difference. The key is empty if
// the job runs a policy that cannot be looked into, an outside program or one of [Study.Own].
func (j Job) Key() (string, error) { return newHasher().key(j) }

// A hasher makes keys, and reads each file once.
type hasher struct {
	files, policies, foresights map[string]string
}

func newHasher() *hasher {
	return &hasher{map[string]string{}, map[string]string{}, map[string]string{}}
}

func (h *hasher) key(j Job) (string, error) {
	if j.Test != nil && j.Test.opaque() {
		return "", nil
	}
	var faults []error
	once := func(known map[string]string, digest func(string) (string, error)) func(string) string {
		return func(name string) string {
			if known[name] == "" {
				sum, err := digest(name)
				known[name], faults = sum, append(faults, err)
			}
			return known[name]
		}
	}
	j = j.rewrite(once(h.files, build.Digest), once(h.policies, policyDigest), once(h.foresights, foresightDigest))
	code, err := thisBuild()
	faults = append(faults, err)
	text, err := json.Marshal([]any{keyVersion, code, nn.Kernel(), j})
	if err := errors.Join(append(faults, err)...); err != nil {
		return "", err
	}
	return digest(text), nil
}

// Build names the code that runs the jobs: a release by its version, and
// any other build by its executable, since its learner or rules may have been
// changed. DRAY_BUILD lets builds that are known to agree share a name.
func Build() (string, error) { return thisBuild() }

var thisBuild = sync.OnceValues(func() (string, error) {
	if name, ok := os.LookupEnv("DRAY_BUILD"); ok {
		return name, nil
	}
	if build.Own() && !strings.ContainsAny(build.Version(), "(-+") {
		return build.Version(), nil
	}
	return build.Program()
})

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// foresightDigest stands for a foresight's weights, whether shipped or in a file.
func foresightDigest(nameOrFile string) (string, error) {
	foresight, err := schedule.NamedForesight(nameOrFile)
	if err != nil {
		return "", err
	}
	data, err := foresight.Encode(nil)
	return digest(data), err
}

// policyDigest replaces a network's name by its weights, whether shipped or in a
// file. A heuristic keeps its name.
func policyDigest(spec string) (string, error) {
	truckType, name := policy.SplitSpec(spec)
	p, err := policy.Named(name)
	if err != nil {
		return "", err
	}
	q, ok := p.(*policy.Q)
	if !ok {
		return truckType + "=" + strings.ToLower(name), nil
	}
	for sum := truckType + "="; ; q = q.AtAuction {
		data, err := q.MarshalBinary()
		if sum += digest(data); err != nil || q.AtAuction == nil {
			return sum, err
		}
	}
}
