package experiments

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"

	"github.com/dray-fleet/dray/internal/outfile"
)

// A cache is a directory with a folder for each job, named by the job's key.
// Files appear whole or not at all, the outcome last, and only the process that
// holds a folder's lock writes there.
type cache string

// The files in a job's folder, besides the weights.
const (
	jobFile     = "job.json"
	outcomeFile = "outcome.json"
	lockFile    = "lock"
	// CheckpointFile is where a training run keeps its place.
	CheckpointFile = "checkpoint"
)

// errBusy says that another process is running a job.
var errBusy = errors.New("another process is running the job")

func (c cache) folder(key string) string { return filepath.Join(string(c), key) }

// File returns where a training run's folder has the weights.
func (weights Weights) File(folder string) string {
	return filepath.Join(folder, string(weights)+".safetensors")
}

// load returns a job's outcome, or nil if any of it is missing or damaged.
func (c cache) load(t *task) *Outcome {
	folder := c.folder(t.key)
	data, err := os.ReadFile(filepath.Join(folder, outcomeFile))
	var outcome Outcome
	if err != nil || json.Unmarshal(data, &outcome) != nil || !t.whole(&outcome) {
		return nil
	}
	if t.Test == nil && outcome.Diverged == "" {
		for _, weights := range allWeights {
			if _, err := os.Stat(weights.File(folder)); err != nil {
				return nil
			}
		}
	}
	return &outcome
}

// store marks a job as done.
func (c cache) store(t *task, outcome *Outcome) error {
	folder := c.folder(t.key)
	if err := errors.Join(writeJSON(filepath.Join(folder, jobFile), t.Job), writeJSON(filepath.Join(folder, outcomeFile), outcome)); err != nil {
		return err
	}
	return c.dropCheckpoint(t)
}

func (c cache) dropCheckpoint(t *task) error {
	if err := os.Remove(filepath.Join(c.folder(t.key), CheckpointFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// claim locks a job's folder. If another process holds it, claim waits or returns
// errBusy. The system drops the lock of a process that dies.
func (c cache) claim(ctx context.Context, key string, wait bool) (*flock.Flock, error) {
	if err := os.MkdirAll(c.folder(key), 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(c.folder(key), lockFile), flock.SetPermissions(0o666))
	held, err := lock.TryLock()
	if err == nil && !held {
		if !wait {
			return nil, errBusy
		}
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return lock, err
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return outfile.WriteBytes(path, append(data, '\n'))
}
