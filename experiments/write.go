package experiments

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dray-fleet/dray/internal/build"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/outfile"
	"github.com/dray-fleet/dray/report"
)

// PageFile is the name of the report among the files that [Results.Write] writes.
const PageFile = "report.html"

const (
	manifestFile = "manifest.json"
	plotFiles    = plotsDir + "/[0-9][0-9]*-*.svg"
)

// manifestVersion is the version of the manifest, and of the CSV files beside it.
const manifestVersion = 1

type manifest struct {
	Version   int                `json:"version"`
	Run       string             `json:"run"`
	Began     time.Time          `json:"began"`
	Dray      string             `json:"dray"`
	Kernel    string             `json:"kernel"`
	Study     *Study             `json:"study"`
	Trainings []manifestTraining `json:"trainings"`
	Times     []manifestTime     `json:"times"`
}

type manifestTime struct {
	Days    string  `json:"days"`
	Rival   string  `json:"rival"`
	Seconds float64 `json:"seconds_a_day"`
}

type manifestTraining struct {
	Days     string  `json:"days"`
	Policy   string  `json:"policy"`
	Seed     int     `json:"seed"`
	Job      string  `json:"job"`
	Dray     string  `json:"dray"`
	Seconds  float64 `json:"seconds"`
	Diverged string  `json:"diverged,omitzero"`
}

func (r *Results) manifest() manifest {
	m := manifest{Version: manifestVersion, Run: r.ID.String(), Began: r.Began.UTC(), Dray: build.Version(), Kernel: nn.Kernel(), Study: r.Study}
	for _, c := range r.Contests {
		for _, rival := range c.Rivals {
			if seconds := rival.Seconds(); !math.IsNaN(seconds) {
				m.Times = append(m.Times, manifestTime{c.Set.Name, rival.Name, seconds})
			}
			for seed, trial := range rival.Trials {
				if trial.Training == nil {
					continue
				}
				t := manifestTraining{Days: c.Set.Name, Policy: rival.Name, Seed: seed, Job: trial.Job, Dray: trial.Training.Version, Diverged: trial.Diverged}
				if curve := trial.Training.Curve; len(curve) > 0 {
					t.Seconds = curve[len(curve)-1].Seconds
				}
				m.Trainings = append(m.Trainings, t)
			}
		}
	}
	return m
}

// CheckFolder returns an error if [Results.Write] would replace a file that no study wrote.
func CheckFolder(dir string) error {
	var earlier struct {
		Study *jsontext.Value `json:"study"`
	}
	if data, err := os.ReadFile(filepath.Join(dir, manifestFile)); err == nil && json.Unmarshal(data, &earlier) == nil && earlier.Study != nil {
		return nil
	}
	patterns := []string{manifestFile, PageFile, plotFiles}
	for _, t := range tidies() {
		patterns = append(patterns, t.name)
	}
	for _, pattern := range patterns {
		if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 {
			return fmt.Errorf("%s would be replaced, and no study wrote it; choose another folder", filepath.Join(dir, found[0]))
		}
	}
	return nil
}

// Write fills a directory with the CSV files, the manifest, the plots and the page.
// It replaces those of an earlier study, but nobody else's.
func (r *Results) Write(dir string) error {
	if err := CheckFolder(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, plotsDir), 0o777); err != nil {
		return err
	}
	// The manifest goes first, since it says whose the rest are.
	if err := writeJSON(filepath.Join(dir, manifestFile), r.manifest()); err != nil {
		return err
	}
	page := r.Page()
	if err := writePlots(dir, page.Charts()); err != nil {
		return err
	}
	for _, t := range tidies() {
		if err := outfile.Write(filepath.Join(dir, t.name), func(w io.Writer) error { return t.write(w, r.Contests) }); err != nil {
			return err
		}
	}
	return outfile.Write(filepath.Join(dir, PageFile), page.Write)
}

// writePlots also removes the plots of an earlier run, which could be taken for this one's.
func writePlots(dir string, charts []*report.Chart) error {
	old, err := fs.Glob(os.DirFS(dir), plotFiles)
	for _, name := range old {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	for _, chart := range charts {
		if err == nil {
			err = outfile.Write(filepath.Join(dir, chart.File), chart.WriteSVG)
		}
	}
	return err
}
