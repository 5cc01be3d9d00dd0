package policy_test

import (
	"context"
	"errors"
	"io"
	"net"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func startOutside(ctx context.Context, t *testing.T, words ...string) *policy.Exec {
	t.Helper()
	p, err := policy.StartExec(ctx, outside(words...), policy.DefaultExecTimeout)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func playScenario2(p policy.Policy, seed uint64) (*freight.Plan, error) {
	setup, err := sim.Draw(sim.Scenario{Number: 2}, seed)
	if err != nil {
		return nil, err
	}
	return sim.Run(context.Background(), setup, sim.With(p))
}

func TestOutsideClosestGivesTheBuiltInPlanOnManyDaysAtOnce(t *testing.T) {
	for _, key := range []string{"scores", "values"} {
		p := startOutside(t.Context(), t, "closest", key)
		var days sync.WaitGroup
		for seed := range uint64(6) {
			days.Go(func() {
				got, err := playScenario2(p, seed)
				if want, _ := playScenario2(policy.Closest(), seed); err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("%s, day %d: another plan (error %v)", key, seed, err)
				}
			})
		}
		days.Wait()
	}
}

func TestAFailingProgramGivesAnErrorThatNamesTheCause(t *testing.T) {
	const hello = `{"hello":{"version":1,"scope":{"urgent":1}}}`
	for want, command := range map[string]string{
		"the command is empty":         " ",
		"unclosed quote":               "python 'a",
		"no shell runs the command":    "python a.py | tee log",
		"executable file not found":    "no-such-bidder --rate=1",
		"first line must be a hello":   outside("say", "{}"),
		"this dray speaks version 1":   outside("say", `{"hello":{"version":2}}`),
		"longer than":                  outside("flood"),
		"exit status 3":                outside("say", hello),
		`distinct keys: "loading..."`:  outside("say", hello, "loading..."),
		"NaN and Infinity":             outside("say", hello, `{"scores":[NaN]}`),
		"not a finite number":          outside("say", hello, `{"values":[null]}`),
		`"/values/0" must be a finite`: outside("say", hello, `{"values":[1e999]}`),
		"2 numbers for 1 orders":       outside("say", hello, `{"scores":[1,2]}`),
		"action 1 is illegal":          outside("say", hello, `{"action":1}`),
		"exactly one of":               outside("say", hello, `{"action":0,"scores":[1]}`),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			mix, err := policy.ParseMix([]string{policy.ExecPrefix + command})
			if err == nil {
				_, err = playScenario2(mix.Default, 0)
			}
			if err = errors.Join(err, mix.Close()); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "truck type") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestASilentProgramTimesOut(t *testing.T) {
	t.Setenv(policy.ExecTimeoutVariable, "50ms")
	_, err := policy.ParseMix([]string{"port=" + policy.ExecPrefix + outside("stall")})
	if err == nil || !strings.Contains(err.Error(), "did not answer within 50ms") {
		t.Errorf("got %v", err)
	}
}

func TestAClosedMixNoLongerBids(t *testing.T) {
	mix, err := policy.ParseMix([]string{"port=" + policy.ExecPrefix + outside("closest", "scores")})
	if err = errors.Join(err, mix.Close(), mix.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := playScenario2(mix.For(freight.Port), 0); err == nil || !strings.Contains(err.Error(), "closed") {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptionEndsTheBidTheProgramAndItsChildren(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there are no process groups")
	}
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	p := startOutside(ctx, t, "parent", listener.Addr().String())
	failed := make(chan error)
	go func() {
		_, err := playScenario2(p, 0)
		failed <- err
	}()
	child, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = child.Close() })

	interrupt()
	if err := <-failed; !errors.Is(err, context.Canceled) {
		t.Errorf("the run gave %v", err)
	}
	_ = child.SetDeadline(time.Now().Add(20 * time.Second))
	if _, err := child.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the program's child lives on: %v", err)
	}
}
