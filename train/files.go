package train

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/outfile"
	"github.com/dray-fleet/dray/policy"
)

// checkpointVersion is the version of what a checkpoint holds beyond a policy.
const checkpointVersion = "1"

// replayLog names the vector from which a DQN rebuilds its replay buffer.
const replayLog = "replay"

// Files are where a run keeps its results.
type Files struct {
	// Policy holds the best weights.
	Policy string
	// Curve holds the learning curve, as CSV.
	Curve string
	// Checkpoint holds all that is needed to resume. It also loads as a policy,
	// with the latest weights.
	Checkpoint string
}

// FilesFor returns the files that go with a policy file: for q.safetensors,
// q.curve.csv and q.checkpoint.
func FilesFor(policyFile string) Files {
	stem := policyFile
	if filepath.Ext(stem) == ".safetensors" {
		stem = strings.TrimSuffix(stem, ".safetensors")
	}
	return Files{Policy: policyFile, Curve: stem + ".curve.csv", Checkpoint: stem + ".checkpoint"}
}

// Save writes the run's files, each whole or not at all, and returns the
// evaluation of the policy that it wrote.
func (t *Trainer) Save(ctx context.Context, files Files) (Evaluation, error) {
	best, evaluation, err := t.Best(ctx)
	if err != nil {
		return evaluation, err
	}
	weights, err := best.MarshalBinary()
	if err != nil {
		return evaluation, err
	}
	checkpoint, err := t.Checkpoint()
	if err != nil {
		return evaluation, err
	}
	if err := outfile.WriteBytes(files.Policy, weights); err != nil {
		return evaluation, err
	}
	return evaluation, errors.Join(outfile.WriteBytes(files.Checkpoint, checkpoint), outfile.Write(files.Curve, t.writeCurve))
}

func (t *Trainer) writeCurve(w io.Writer) error {
	header := []string{"episode", "seconds", "loss", "score", "ratio"}
	for _, kpi := range freight.AllKPIs {
		header = append(header, kpi.Key)
	}
	if t.settings.AlsoOn != nil {
		header = append(header, "also_on_ratio", "also_on_lateness")
	}
	rows := [][]string{header}
	number := func(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }
	for _, p := range t.standing.Curve {
		row := []string{strconv.Itoa(p.Episode), number(p.Seconds), number(p.Loss), number(p.Score), number(p.Ratio)}
		for _, kpi := range freight.AllKPIs {
			row = append(row, number(*kpi.In(&p.KPIs)))
		}
		if p.AlsoOn != nil {
			row = append(row, number(p.AlsoOn.Ratio), number(p.AlsoOn.KPIs.Lateness))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (t *Trainer) memory() []nn.Vector {
	return append(t.learner.memory(), nn.Vector{Name: "best", Data: t.best})
}

// Checkpoint returns the run's whole state, for [Resume].
func (t *Trainer) Checkpoint() ([]byte, error) {
	standing, err := json.Marshal(t.standing)
	if err != nil {
		return nil, err
	}
	vectors := t.memory()
	if l, ok := t.learner.(*dqn); ok {
		vectors = append(vectors, nn.Vector{Name: replayLog, Data: l.replay.log()})
	}
	return t.q.MarshalWith(map[string]string{"checkpoint": checkpointVersion, "standing": string(standing)}, vectors...)
}

// A checkpoint is a decoded checkpoint file.
type checkpoint struct {
	file     *nn.File
	q        *policy.Q
	settings Settings
	standing standing
}

func readCheckpoint(data []byte) (c checkpoint, err error) {
	if c.q, err = policy.Decode(data); err != nil {
		return c, err
	}
	if c.file, err = nn.Decode(data); err != nil {
		return c, err
	}
	if version := c.file.Metadata["checkpoint"]; version != checkpointVersion {
		return c, fmt.Errorf("its checkpoint version is %.20q, and this dray reads version %s", version, checkpointVersion)
	}
	if err := json.Unmarshal([]byte(c.q.Settings), &c.settings); err != nil {
		return c, fmt.Errorf("its settings cannot be read: %w", err)
	}
	s := &c.standing
	if err := json.Unmarshal([]byte(c.file.Metadata["standing"]), s); err != nil {
		return c, fmt.Errorf("its progress cannot be read: %w", err)
	}
	if s.Episode < 0 || s.Best < 0 || s.Best >= max(len(s.Curve), 1) {
		return c, errors.New("its progress is damaged")
	}
	return c, nil
}

// Progress returns how many episodes a checkpoint's run has played, and how many it is to play.
func Progress(checkpoint []byte) (played, planned int, err error) {
	c, err := readCheckpoint(checkpoint)
	return c.standing.Episode, c.settings.Episodes, err
}

// Resume returns the run that a checkpoint was taken of. On the same kernel path
// it ends with the very weights that the run would have reached unbroken.
func Resume(checkpoint []byte) (*Trainer, error) {
	c, err := readCheckpoint(checkpoint)
	if err != nil {
		return nil, err
	}
	t, err := New(c.settings, c.q)
	if err != nil {
		return nil, err
	}
	t.standing = c.standing
	if l, ok := t.learner.(*dqn); ok {
		log, err := c.file.Vector(replayLog)
		if err != nil {
			return nil, err
		}
		if err := l.refill(context.Background(), log, c.standing.Episode); err != nil {
			return nil, err
		}
	}
	return t, c.file.Restore(t.memory()...)
}
