package env

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// A request holds exactly one of its fields.
type request struct {
	Hello  *policy.Hello    `json:"hello"`
	Reset  *reset           `json:"reset"`
	Action *int64           `json:"action"`
	Bids   []*policy.Answer `json:"bids"`
}

type reset struct {
	Seed uint64 `json:"seed"`
	// Plan asks for the plan with the day's last reply.
	Plan bool `json:"plan"`
}

// A session is the state of one client's conversation.
type session struct {
	days     sim.Source
	options  sim.Options
	encoder  *policy.Encoder
	episode  *Episode
	wantPlan bool
}

// answer carries out a request, and appends its reply but for the closing brace.
func (s *session) answer(ctx context.Context, r *request, reply []byte) ([]byte, error) {
	var outcome Outcome
	var err error
	switch held := []bool{r.Hello != nil, r.Reset != nil, r.Action != nil, r.Bids != nil}; {
	case len(slices.DeleteFunc(held, func(is bool) bool { return !is })) != 1:
		err = errors.New("a request must hold exactly one of hello, reset, action and bids")
	case r.Hello != nil:
		return append(reply, `{"ok":true`...), s.greet(r.Hello)
	case r.Reset != nil:
		return s.reset(ctx, r.Reset, reply)
	case r.Action != nil:
		outcome, err = s.episode.Step(ctx, *r.Action)
	default:
		outcome, err = s.episode.Bid(ctx, r.Bids)
	}
	if err != nil {
		return nil, err
	}
	return s.appendState(fmt.Appendf(reply, `{"reward":%v,"illegal":%t,`, outcome.Reward, outcome.Illegal))
}

// greet ends any day in progress, whose trucks hold the old scope.
func (s *session) greet(hello *policy.Hello) error {
	encoder, err := hello.Encoder()
	if err == nil {
		s.encoder, s.episode = encoder, &Episode{}
	}
	return err
}

func (s *session) reset(ctx context.Context, r *reset, reply []byte) ([]byte, error) {
	setup, err := sim.Draw(s.days, r.Seed)
	if err != nil {
		return nil, err
	}
	s.options.Seed = r.Seed
	episode, err := Begin(ctx, setup, s.encoder.Scope(), s.options)
	if err != nil {
		return nil, err
	}
	s.episode, s.wantPlan = episode, r.Plan
	if reply = append(reply, '{'); s.options.Market == market.Auction {
		reply = fmt.Appendf(reply, `"trucks":%d,`, len(setup.Trucks))
	}
	return s.appendState(reply)
}

// appendState adds the next observation, or an auction's calls or, at the end of the day, its results.
func (s *session) appendState(reply []byte) ([]byte, error) {
	if view := s.episode.View(); view != nil && view.Auction {
		return s.appendCalls(append(reply, `"done":false,"calls":[`...)), nil
	} else if view != nil {
		return s.encoder.Append(append(reply, `"done":false,"observation":`...), view), nil
	}
	plan := s.episode.Plan()
	reply, err := appendMember(append(reply, `"done":true,`...), "kpis", plan.KPIs)
	if err != nil || !s.wantPlan {
		return reply, err
	}
	return appendMember(append(reply, ','), "plan", plan)
}

func (s *session) appendCalls(reply []byte) []byte {
	for i, view := range s.episode.Views() {
		if i > 0 {
			reply = append(reply, ',')
		}
		reply = fmt.Appendf(reply, `{"truck":%d,"may_pass":%t,"observation":`, view.Truck, MayPass(view))
		reply = append(s.encoder.Append(reply, view), '}')
	}
	return append(reply, ']')
}

func appendMember(reply []byte, key string, value any) ([]byte, error) {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return fmt.Appendf(reply, "%q:%s", key, text), err
}
