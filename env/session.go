package env

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// A request holds exactly one of its fields.
type request struct {
	Hello  *policy.Hello `json:"hello"`
	Reset  *reset        `json:"reset"`
	Action *int64        `json:"action"`
}

type reset struct {
	Seed uint64 `json:"seed"`
	// Plan asks for the plan with the day's last reply.
	Plan bool `json:"plan"`
}

// A session is the state of one client's conversation.
type session struct {
	days     sim.Source
	encoder  *policy.Encoder
	episode  *Episode
	wantPlan bool
}

// answer carries out a request, and appends its reply but for the closing brace.
func (s *session) answer(ctx context.Context, r *request, reply []byte) ([]byte, error) {
	switch {
	case r.Hello != nil && r.Reset == nil && r.Action == nil:
		return append(reply, `{"ok":true`...), s.greet(r.Hello)
	case r.Hello == nil && r.Reset != nil && r.Action == nil:
		if err := s.reset(ctx, r.Reset); err != nil {
			return nil, err
		}
		return s.appendState(append(reply, '{'))
	case r.Hello == nil && r.Reset == nil && r.Action != nil:
		outcome, err := s.episode.Step(ctx, *r.Action)
		if err != nil {
			return nil, err
		}
		return s.appendState(fmt.Appendf(reply, `{"reward":%v,"illegal":%t,`, outcome.Reward, outcome.Illegal))
	}
	return nil, errors.New("a request must hold exactly one of hello, reset and action")
}

// greet ends any day in progress, whose trucks hold the old scope.
func (s *session) greet(hello *policy.Hello) error {
	encoder, err := hello.Encoder()
	if err == nil {
		s.encoder, s.episode = encoder, &Episode{}
	}
	return err
}

func (s *session) reset(ctx context.Context, r *reset) error {
	setup, err := sim.Draw(s.days, r.Seed)
	if err != nil {
		return err
	}
	episode, err := Begin(ctx, setup, s.encoder.Scope(), r.Seed)
	if err == nil {
		s.episode, s.wantPlan = episode, r.Plan
	}
	return err
}

// appendState adds the next observation or, at the end of the day, its results.
func (s *session) appendState(reply []byte) ([]byte, error) {
	if view := s.episode.View(); view != nil {
		return s.encoder.Append(append(reply, `"done":false,"observation":`...), view), nil
	}
	plan := s.episode.Plan()
	reply, err := appendMember(append(reply, `"done":true,`...), "kpis", plan.KPIs)
	if err != nil || !s.wantPlan {
		return reply, err
	}
	return appendMember(append(reply, ','), "plan", plan)
}

func appendMember(reply []byte, key string, value any) ([]byte, error) {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return fmt.Appendf(reply, "%q:%s", key, text), err
}
