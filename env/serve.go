package env

import (
	"context"
	"errors"
	"io"

	"github.com/dray-fleet/dray/internal/jsonl"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// MaxRequest is the length, in bytes, of the longest line that [Serve] accepts.
const MaxRequest = 1 << 20

// Serve writes the greeting to out, and then one reply for each request in in,
// until in ends. Days are played as [Begin] does, each with the seed of its reset.
// A bad request gets an error as its reply and changes nothing.
// The end of ctx is noticed at the next request.
func Serve(ctx context.Context, days sim.Source, options sim.Options, in io.Reader, out io.Writer) error {
	s := &session{days: days, options: options}
	if err := s.greet(&policy.Hello{Version: policy.ProtocolVersion}); err != nil {
		return err
	}
	requests, reply := jsonl.NewReader(in, MaxRequest), policy.Greeting()
	for {
		if _, err := out.Write(reply); err != nil {
			return err
		}
		var r request
		err := requests.Read(&r)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil:
			reply, err = s.answer(ctx, &r, reply[:0])
		case !errors.As(err, new(jsonl.LineError)):
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			if reply, err = appendMember([]byte("{"), "error", err.Error()); err != nil {
				return err
			}
		}
		reply = append(reply, "}\n"...)
	}
}
