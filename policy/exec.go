package policy

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"time"
)

// An Exec is an outside program as a policy. The program answers the [Greeting]
// with a [Hello], and then each observation with an action, scores or values.
//
// A bid that finds every copy of the program busy starts another, up to one for
// each core. Runs therefore repeat only if an answer depends on nothing but its
// observation. The first failure stops every copy, and is the error of all later bids.
type Exec struct {
	command string
	words   []string
	timeout time.Duration
	hello   *Hello
	encoder *Encoder

	// Every copy lives as long as life, whose cause is why they were stopped.
	life context.Context
	stop context.CancelCauseFunc
	idle chan *program
	// started holds a token for each copy.
	started chan struct{}
	// launching keeps a copy from joining running while Close waits for it.
	launching sync.Mutex
	running   sync.WaitGroup
}

// StartExec starts a program and hears its hello. The command is split into
// words as a shell would, but no shell runs it. The program shares this
// process's standard error, has timeout for each answer, and is stopped by
// [Exec.Close] or the end of ctx.
func StartExec(ctx context.Context, command string, timeout time.Duration) (*Exec, error) {
	copies := runtime.GOMAXPROCS(0)
	e := &Exec{command: command, timeout: timeout, idle: make(chan *program, copies), started: make(chan struct{}, copies)}
	e.life, e.stop = context.WithCancelCause(ctx)
	if err := e.open(); err != nil {
		return nil, errors.Join(e.fail(err), e.Close())
	}
	return e, nil
}

func (e *Exec) open() (err error) {
	if e.words, err = splitCommand(e.command); err != nil {
		return err
	}
	e.started <- struct{}{}
	first, hello, err := e.greetCopy()
	if err != nil {
		return err
	}
	e.idle <- first
	e.hello = hello
	e.encoder, err = hello.Encoder()
	return err
}

// Scope implements [Policy].
func (e *Exec) Scope() Scope { return e.encoder.Scope() }

// Value implements [Policy].
func (e *Exec) Value(view *View, values []float64) error {
	p, err := e.borrow()
	if err != nil {
		return e.fail(err)
	}
	p.line = append(e.encoder.Append(append(p.line[:0], `{"observation":`...), view), "}\n"...)
	var a Answer
	if err := e.ask(p, p.line, &a); err != nil {
		return e.fail(err)
	}
	e.idle <- p
	if err := a.Value(view, values); err != nil {
		return e.fail(err)
	}
	return nil
}

// Close ends each copy's input, kills those that are still there a second later,
// and returns once all have gone. How they exit is no fault of a finished run.
func (e *Exec) Close() error {
	e.stop(errors.New("the policy has been closed"))
	e.launching.Lock()
	defer e.launching.Unlock()
	e.running.Wait()
	return nil
}

// fail stops every copy, and returns the first reason that there was to do so.
func (e *Exec) fail(err error) error {
	e.stop(err)
	return fmt.Errorf("policy %q: %w", ExecPrefix+e.command, context.Cause(e.life))
}

// borrow returns a copy for the caller's sole use.
func (e *Exec) borrow() (*program, error) {
	select {
	case p := <-e.idle:
		return p, nil
	default:
	}
	select {
	case p := <-e.idle:
		return p, nil
	case <-e.life.Done():
		return nil, e.life.Err()
	case e.started <- struct{}{}:
		p, hello, err := e.greetCopy()
		if err == nil && !reflect.DeepEqual(hello, e.hello) {
			err = errors.New("two copies of the program gave different hellos")
		}
		return p, err
	}
}

func (e *Exec) greetCopy() (*program, *Hello, error) {
	e.launching.Lock()
	p, err := launch(e.life, e.words, &e.running)
	e.launching.Unlock()
	if err != nil {
		return nil, nil, err
	}
	var reply struct {
		Hello *Hello `json:"hello"`
	}
	if err := e.ask(p, Greeting(), &reply); err != nil {
		return nil, nil, err
	}
	if reply.Hello == nil {
		return nil, nil, errors.New("the program's first line must be a hello")
	}
	return p, reply.Hello, nil
}

// ask sends a copy one line and reads its reply, within the time-out.
func (e *Exec) ask(p *program, line []byte, reply any) error {
	timer := time.AfterFunc(e.timeout, func() {
		e.stop(fmt.Errorf("the program did not answer within %v: it must flush each line, and %s allows it longer", e.timeout, ExecTimeoutVariable))
	})
	defer timer.Stop()
	if err := p.exchange(line, reply); err != nil {
		return err
	}
	return e.life.Err()
}
