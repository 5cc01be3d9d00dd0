package faults_test

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/internal/faults"
)

var plant = flag.Bool("plant", false, "build the board and the trucks with each planted bug, and see it caught")

// Each bug replaces some text in one file, and does no harm on a day without faults.
var bugs = []struct {
	name, file, right, wrong string
	breaks                   faults.Promise
}{
	{
		"a new board forgets a schedule", "dispatcher/award.go",
		"b.ledger.Epoch++", "b.ledger.Epoch++; b.ledger.Trucks[0].Schedule = nil", faults.Kept,
	},
	{
		"a truck takes a late award", "truck/truck.go",
		"award.Version > t.state.Version", "award.Version != t.state.Version", faults.OneOwner,
	},
	{
		"a trade's versions go unchecked", "dispatcher/trade.go",
		"change.Version != a.Version ||", "", faults.Whole,
	},
	{
		"a silent truck is not tried again", "dispatcher/award.go",
		"} else if a.Silent {", "} else if false {", faults.Ends,
	},
}

// TestPlantedBugsAreCaught plants each bug through the compiler's overlay, so no file changes.
// Without -plant it only sees that each still has its place.
func TestPlantedBugsAreCaught(t *testing.T) {
	for _, bug := range bugs {
		t.Run(bug.name, func(t *testing.T) {
			path, err := filepath.Abs(filepath.Join("..", "..", bug.file))
			if err != nil {
				t.Fatal(err)
			}
			source, err := os.ReadFile(path)
			if err != nil || strings.Count(string(source), bug.right) != 1 {
				t.Fatalf("%s must hold %q once: %v", bug.file, bug.right, err)
			}
			if !*plant {
				return
			}
			planted, overlay := filepath.Join(t.TempDir(), "planted.go"), filepath.Join(t.TempDir(), "overlay.json")
			replace, err := json.Marshal(map[string]any{"Replace": map[string]string{path: planted}})
			if err := errors.Join(err, os.WriteFile(overlay, replace, 0o600),
				os.WriteFile(planted, []byte(strings.Replace(string(source), bug.right, bug.wrong, 1)), 0o600)); err != nil {
				t.Fatal(err)
			}
			output, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet", "off", "-run", "Promises|WithoutFaults", "-cpu", "1").CombinedOutput()
			caught := regexp.MustCompile(`seed \d+, .*` + string(bug.breaks) + ".*").Find(output)
			if err == nil || caught == nil || strings.Contains(string(output), "FAIL: TestWithoutFaults") {
				t.Fatalf("want only faults to break %q, got:\n%s", bug.breaks, output)
			}
			t.Logf("%s", caught)
		})
	}
}
