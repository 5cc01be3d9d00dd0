package policy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mattn/go-shellwords"
)

const (
	// ExecPrefix marks, in a [Mix]'s specs, the command of an outside program.
	ExecPrefix = "exec:"
	// ExecTimeoutVariable names the environment variable that gives such a
	// program another time for each answer than DefaultExecTimeout.
	ExecTimeoutVariable = "DRAY_EXEC_TIMEOUT"
	// DefaultExecTimeout leaves time to load a large library before the hello.
	DefaultExecTimeout = 30 * time.Second
)

// open returns the policy that a spec names after its truck type.
func open(ctx context.Context, name string) (Policy, error) {
	command, outside := strings.CutPrefix(name, ExecPrefix)
	if !outside {
		return Named(name)
	}
	timeout := DefaultExecTimeout
	if text := os.Getenv(ExecTimeoutVariable); text != "" {
		var err error
		if timeout, err = time.ParseDuration(text); err != nil || timeout <= 0 {
			return nil, fmt.Errorf("%s is %q; it must be a positive duration, such as 2m", ExecTimeoutVariable, text)
		}
	}
	return StartExec(ctx, command, timeout)
}

func splitCommand(command string) ([]string, error) {
	if os.PathSeparator == '\\' {
		// Paths on Windows are full of backslashes, so there they escape nothing.
		command = keepBackslashes(command)
	}
	var parser shellwords.Parser
	words, err := parser.Parse(command)
	switch {
	case err != nil:
		return nil, errors.New("the command has an unclosed quote, or a bracket outside quotes")
	case parser.Position >= 0:
		return nil, errors.New("no shell runs the command, so ; & | < and > must be quoted")
	case len(words) == 0:
		return nil, errors.New("the command is empty")
	}
	return words, nil
}

// keepBackslashes doubles each backslash that the parser would take for an escape.
func keepBackslashes(command string) string {
	var kept strings.Builder
	var quote rune
	for _, r := range command {
		switch {
		case r == '\\' && quote != '\'':
			kept.WriteRune(r)
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		}
		kept.WriteRune(r)
	}
	return kept.String()
}
