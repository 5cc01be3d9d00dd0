package policy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/dray-fleet/dray/internal/jsonl"
)

const (
	// maxAnswer, in bytes, has room for a number for each order of the largest day.
	maxAnswer = 32 << 20
	// exitGrace is how long a program has to exit once its input has ended.
	exitGrace = time.Second
)

// A program is one running copy of an [Exec]'s command.
type program struct {
	cmd    *exec.Cmd
	input  io.Writer
	output *jsonl.Reader
	exited chan struct{}
	// line is scratch memory for whoever has borrowed the copy.
	line []byte
}

// launch starts a program that lives no longer than ctx, and counts it in
// running until nothing of it is left. The end of ctx also ends any exchange.
func launch(ctx context.Context, words []string, running *sync.WaitGroup) (*program, error) {
	// Wait would close a pipe from StdoutPipe, and lose the program's last words.
	output, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close() //nolint:errcheck // nothing was written to it here

	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = childEnd, os.Stderr, exitGrace
	isolate(cmd)
	input, err := cmd.StdinPipe()
	if err == nil {
		cmd.Cancel = input.Close
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}

	p := &program{cmd: cmd, input: input, output: jsonl.NewReader(output, maxAnswer), exited: make(chan struct{})}
	running.Go(func() {
		_ = cmd.Wait() // The exit status is in cmd.ProcessState.
		killDescendants(cmd)
		close(p.exited)
		<-ctx.Done()
		_ = output.Close()
	})
	return p, nil
}

// exchange sends a line and decodes the reply.
func (p *program) exchange(line []byte, reply any) error {
	// If the program has gone, what it wrote or how it exited says more than a broken pipe.
	_, _ = p.input.Write(line)
	err := p.output.Read(reply)
	if errors.Is(err, io.EOF) {
		<-p.exited
		return fmt.Errorf("the program ended without answering (%v)", p.cmd.ProcessState)
	}
	if err != nil {
		return fmt.Errorf("the program's answer: %w", err)
	}
	return nil
}
