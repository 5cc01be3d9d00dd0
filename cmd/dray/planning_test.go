package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestThePlanningGuidesCommandsRun(t *testing.T) {
	guide, err := os.ReadFile("../../docs/planning.md")
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for line := range strings.Lines(string(guide)) {
		if !strings.HasPrefix(line, "dray ") {
			continue
		}
		command, output, redirected := strings.Cut(strings.TrimSpace(line), " > ")
		script.WriteString("exec " + command + "\n")
		if redirected {
			script.WriteString("cp stdout " + output + "\n")
		}
	}
	path := filepath.Join(t.TempDir(), "planning.txtar")
	if err := os.WriteFile(path, []byte(script.String()+"exists day.html\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Files: []string{path}})
}
