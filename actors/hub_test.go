package actors

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/awkward"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// An end is one end of a line within the process. The library allows no second remote there.
type end struct {
	context.Context
	cancel context.CancelCauseFunc
	out    chan proto.Message
}

func (e *end) Expect(time.Duration) {}
func (e *end) Close(cause error)    { e.cancel(cause) }
func (e *end) Err() error           { return context.Cause(e.Context) }

func (e *end) Send(m proto.Message) {
	select {
	case e.out <- proto.Clone(m):
	case <-e.Done():
	}
}

func (e *end) pump(deliver func(proto.Message)) {
	for {
		select {
		case m := <-e.out:
			deliver(m)
		case <-e.Done():
			return
		}
	}
}

// A rig is a hub with workers in the same process.
type rig struct {
	*Hub
	t       *testing.T
	ctx     context.Context
	running sync.WaitGroup
	losses  atomic.Int64
}

func newRig(t *testing.T, options HubOptions) *rig {
	hub, err := newHub(options)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{Hub: hub, t: t, ctx: t.Context()}
	t.Cleanup(r.running.Wait)
	return r
}

// A guest is a worker, with its faults.
type guest struct {
	hello *pb.Hello
	own   *policy.Mix
	// meddle, if set, may change its answers, or return false to die in place of sending them.
	meddle func(*pb.Answers) bool
	// watch, if set, is shown what the board sends it.
	watch func(proto.Message)
	// rejoins has it come back whenever its line ends.
	rejoins bool
}

func (r *rig) connect(g guest) (*end, error) {
	ctx, cancel := context.WithCancelCause(r.ctx)
	board, worker := &end{ctx, cancel, make(chan proto.Message, 64)}, &end{ctx, cancel, make(chan proto.Message, 64)}
	if err := r.join(g.hello, board); err != nil {
		cancel(err)
		return nil, err
	}
	s := newShift(g.own, nil)
	r.running.Go(func() {
		board.pump(func(m proto.Message) {
			if s.receive(worker, m); g.watch != nil {
				g.watch(m)
			}
		})
	})
	r.running.Go(func() { s.attend(ctx, worker, func() {}) })
	r.running.Go(func() {
		worker.pump(func(m proto.Message) {
			if g.meddle == nil || g.meddle(m.(*pb.Answers)) {
				r.receive(board, m.(*pb.Answers))
			} else {
				cancel(errors.New("killed"))
			}
		})
		if r.ctx.Err() == nil {
			r.losses.Add(1)
		}
		if g.rejoins && r.await(r.ctx, func() bool { return r.carrier(g.hello.Name) == nil }) && r.ctx.Err() == nil {
			r.add(g)
		}
	})
	return board, nil
}

func (r *rig) add(g guest) *end {
	l, err := r.connect(g)
	if err != nil {
		r.t.Error(err)
	}
	return l
}

func (r *rig) run(setup *freight.Setup, options sim.Options) *freight.Plan {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.ctx, time.Minute)
	defer cancel()
	plan, err := r.Run(ctx, setup, options, nil)
	if err != nil {
		r.t.Fatal(err)
	}
	return plan
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func under(name string, specs ...string) sim.Options {
	return sim.Options{Policies: must(policy.ParseMix(specs)), Market: name, Dials: market.Dials{Rounds: new(1.0)}, Seed: 3, Traffic: true}
}

// eachMarket runs a test for some seeds under each market.
func eachMarket(t *testing.T, seeds uint64, test func(t *testing.T, name string, seed uint64)) {
	for _, name := range market.Names() {
		for seed := range seeds {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) { test(t, name, seed) })
		}
	}
}

// dying fails one in so many answers, a few times. Faults that never stopped could keep talks from ending.
func dying(seed uint64, oneIn int) func(*pb.Answers) bool {
	rng, lives := rand.New(rand.NewPCG(seed, 1)), 4
	return func(*pb.Answers) bool {
		if lives == 0 || rng.IntN(oneIn) > 0 {
			return true
		}
		lives--
		return false
	}
}

func TestWorkersThatDieOrGarbleChangeNoPlan(t *testing.T) {
	var losses int64
	eachMarket(t, 20, func(t *testing.T, name string, seed uint64) {
		setup, options := must(freight.Compile(awkward.Day(seed))), under(name, "terminal=random")
		r, sound := newRig(t, HubOptions{}), dying(seed+100, 15)
		r.add(guest{hello: &pb.Hello{Name: "mortal"}, meddle: dying(seed, 15), rejoins: true})
		r.add(guest{hello: &pb.Hello{Name: "garbler"}, rejoins: seed%2 == 0, meddle: func(a *pb.Answers) bool {
			if !sound(a) {
				a.Replies = append(a.Replies[min(len(a.Replies), int(seed%2)):], &pb.Reply{})
			}
			return true
		}})
		if got, want := r.run(setup, options), must(sim.Run(t.Context(), setup, options)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
		losses += r.losses.Load()
	})
	if losses < 30 {
		t.Errorf("only %d workers were lost", losses)
	}
}

func idsOf(setup *freight.Setup, which func(int, *freight.Truck) bool) (ids []string) {
	for i := range setup.Day.Trucks {
		if which(i, &setup.Day.Trucks[i]) {
			ids = append(ids, setup.Day.Trucks[i].ID)
		}
	}
	return ids
}

func TestACarriersPolicyRulesItsTrucksAndTheBoardsNetworkTravels(t *testing.T) {
	network := *must(policy.Named("iterative")).(*policy.Q) // A copy is not known by its name.
	eachMarket(t, 1, func(t *testing.T, name string, seed uint64) {
		setup, options := must(sim.Draw(sim.Scenario{Number: 2}, seed)), under(name)
		options.Policies.Default = &network
		ours := idsOf(setup, func(_ int, truck *freight.Truck) bool { return truck.Type == "port" })
		r := newRig(t, HubOptions{Carriers: map[string][]string{"north": ours}})
		var batches atomic.Int64
		r.add(guest{hello: &pb.Hello{Name: "any"}, meddle: func(*pb.Answers) bool { return batches.Add(1) > 0 }})
		r.add(guest{hello: &pb.Hello{Name: "north", OwnPolicy: true}, own: &policy.Mix{Default: policy.Closest()}, watch: func(m proto.Message) {
			if muster, ok := m.(*pb.Muster); ok && muster.Policies != nil {
				t.Error("the carrier was sent the board's policy")
			}
		}})
		got, plain := r.run(setup, options), must(sim.Run(t.Context(), setup, options))
		options.Policies.ByType = map[string]policy.Policy{"port": policy.Closest()}
		if !reflect.DeepEqual(got, must(sim.Run(t.Context(), setup, options))) || reflect.DeepEqual(got, plain) || batches.Load() == 0 || r.losses.Load() > 0 {
			t.Errorf("the plan is not that of the two policies, after %d batches and %d losses", batches.Load(), r.losses.Load())
		}
	})
}

// doneOnce demands that each order is done once, and that no truck is on two at a time.
func doneOnce(t *testing.T, setup *freight.Setup, plan *freight.Plan) {
	t.Helper()
	done, free := map[string]bool{}, map[string]float64{}
	for _, a := range plan.Assignments {
		if done[a.Order] || a.Depart < free[a.Truck] {
			t.Errorf("%+v repeats an order, or overlaps another", a)
		}
		done[a.Order], free[a.Truck] = true, a.Finish
	}
	if len(done) != len(setup.Jobs) {
		t.Errorf("%d of %d orders were done: %+v", len(done), len(setup.Jobs), plan.Unserved)
	}
}

func TestCarriersThatComeAndGoLeaveEveryOrderDoneOnce(t *testing.T) {
	var losses int64
	eachMarket(t, 6, func(t *testing.T, name string, seed uint64) {
		setup, r := must(sim.Draw(sim.Scenario{Number: 2, Notice: new(240.0)}, seed)), newRig(t, HubOptions{Wait: time.Minute})
		for k := range 2 {
			ours := idsOf(setup, func(i int, _ *freight.Truck) bool { return i%(2+int(seed%2)) == k })
			r.add(guest{hello: &pb.Hello{Name: fmt.Sprint("carrier", k), Trucks: ours}, meddle: dying(2*seed+uint64(k), 12), rejoins: true})
		}
		doneOnce(t, setup, r.run(setup, under(name)))
		losses += r.losses.Load()
	})
	if losses < 30 {
		t.Errorf("only %d workers were lost", losses)
	}
}

func TestNobodyElseDrivesAnAbsentCarriersTruck(t *testing.T) {
	eachMarket(t, 1, func(t *testing.T, name string, seed uint64) {
		day := must(sim.Scenario{Number: 2}.Generate(seed))
		ours := day.Trucks[len(day.Trucks)-1].ID
		day.Trucks[len(day.Trucks)-1].Type, day.Orders[0].Pinned = "port", ours
		r := newRig(t, HubOptions{Carriers: map[string][]string{"north": {ours}}})
		r.add(guest{hello: &pb.Hello{Name: "any"}})
		r.add(guest{hello: &pb.Hello{Name: "north"}, meddle: dying(0, 1)})
		plan := r.run(must(freight.Compile(day)), under(name))
		for _, a := range plan.Assignments {
			if a.Truck == ours {
				t.Errorf("it did %+v", a)
			}
		}
		if left := plan.Unserved; len(left) != 1 || left[0].Order != day.Orders[0].ID || !strings.Contains(left[0].Reason, "out of reach") {
			t.Errorf("unserved: %+v", left)
		}
	})
}

func TestAHoldingOfAnAbsentCarrierGoesToOthers(t *testing.T) {
	setup := must(sim.Draw(sim.Scenario{Number: 2}, 0))
	r := newRig(t, HubOptions{Carriers: map[string][]string{"north": {setup.Day.Trucks[0].ID}}})
	r.open()
	crew := must(r.Start(setup, under(market.Trading), nil))
	defer crew.Stop()
	turn := <-crew.Tell(&market.News{Holdings: []market.Holding{{Truck: 0, Jobs: []*freight.Job{&setup.Jobs[0]}}}})
	if ledger := crew.board.board.Ledger(); turn.Err != nil || len(turn.Away) != 1 || len(ledger.Trucks[0].Schedule) > 0 || !crew.board.board.Settled() {
		t.Errorf("after %+v the truck has %+v", turn, ledger.Trucks[0])
	}
}

func TestWildBidsAndQuotesStillLeaveEveryOrderDoneOnce(t *testing.T) {
	eachMarket(t, 4, func(t *testing.T, name string, seed uint64) {
		setup, r, rng := must(sim.Draw(sim.Scenario{Number: 2}, seed)), newRig(t, HubOptions{}), rand.New(rand.NewPCG(seed, 2))
		wild := func(numbers []float64, most float64) {
			for i := range numbers {
				numbers[i] = []float64{numbers[i], 0, 1e-300, most, -most}[rng.IntN(5)]
			}
		}
		r.add(guest{hello: &pb.Hello{Name: "sound"}})
		r.add(guest{hello: &pb.Hello{Name: "wild"}, meddle: func(a *pb.Answers) bool {
			for _, reply := range a.Replies {
				wild(reply.GetBid().GetValues(), math.MaxFloat64)
				wild(reply.GetBid().GetLeaves(), 1e4)
				wild(reply.GetQuote().GetCosts(), 1e15)
			}
			return true
		}})
		if doneOnce(t, setup, r.run(setup, under(name))); r.losses.Load() > 0 {
			t.Error("the numbers were refused, and so never tried")
		}
	})
}

func TestAnswersToAnEarlierBoardAreIgnored(t *testing.T) {
	setup, options := must(sim.Draw(sim.Scenario{Number: 2}, 0)), under(market.Auction)
	r, held, release := newRig(t, HubOptions{}), make(chan struct{}), make(chan struct{})
	r.add(guest{hello: &pb.Hello{Name: "slow"}, meddle: func(a *pb.Answers) bool {
		if a.Epoch == 1 {
			close(held)
			<-release
			a.Replies = nil // If it were heard, it would be refused.
		}
		return true
	}, watch: func(m proto.Message) {
		if muster, ok := m.(*pb.Muster); ok && muster.Epoch == 2 {
			close(release)
		}
	}})
	crew := must(r.Start(setup, options, nil))
	crew.Tell(&market.News{})
	<-held
	crew.Stop()
	if got := r.run(setup, options); !reflect.DeepEqual(got, must(sim.Run(t.Context(), setup, options))) || r.losses.Load() > 0 {
		t.Errorf("the plan differs, or the worker was lost (%d)", r.losses.Load())
	}
}

func TestAWorkerGetsNoTruckOfAnothers(t *testing.T) {
	r := newRig(t, HubOptions{Fleet: []string{"A", "B", "C", "D"}, Carriers: map[string][]string{"north": {"A"}}})
	r.add(guest{hello: &pb.Hello{Name: "south", Trucks: []string{"B"}}})
	for want, hello := range map[string]*pb.Hello{
		`"A" belongs to worker north`:      {Name: "east", Trucks: []string{"C", "A"}},
		`"B" belongs to worker south`:      {Name: "east", Trucks: []string{"B"}},
		`no truck "Z"`:                     {Name: "east", Trucks: []string{"Z"}},
		`does not give truck "D" to north`: {Name: "north", Trucks: []string{"D"}},
		"south has joined already":         {Name: "south", Trucks: []string{"B"}},
		"is for its own trucks":            {Name: "east", OwnPolicy: true},
	} {
		if _, err := r.connect(guest{hello: hello}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	r.add(guest{hello: &pb.Hello{Name: "west", Trucks: []string{"C"}}}) // A refused claim holds nothing.
}

func TestAProgramsTrucksStayWithTheBoard(t *testing.T) {
	setup, options := must(sim.Draw(sim.Scenario{Number: 2}, 0)), under(market.Auction)
	options.Policies.Default = policy.Ranked(policy.Scope{Urgent: 3}, func(*policy.View, []float64) error { return nil })
	r := newRig(t, HubOptions{})
	r.add(guest{hello: &pb.Hello{Name: "any"}})
	if got := r.run(setup, options); !reflect.DeepEqual(got, must(sim.Run(t.Context(), setup, options))) || r.messages.Load() > 0 {
		t.Errorf("the plan differs, or messages went out (%d)", r.messages.Load())
	}
	carrier := r.add(guest{hello: &pb.Hello{Name: "north", Trucks: []string{setup.Day.Trucks[0].ID}}})
	if r.run(setup, options); !errors.As(carrier.Err(), new(Refusal)) {
		t.Errorf("a carrier without a policy: %v", carrier.Err())
	}
}

func TestAWorkersPolicyForAnUnknownTerminalIsRefused(t *testing.T) {
	setup := must(sim.Draw(sim.Scenario{Number: 2}, 0))
	for zone, refused := range map[string]bool{setup.Day.Terminals[0].Zone: false, "terminal-vegel": true} {
		r, own := newRig(t, HubOptions{}), must(policy.ParseMix([]string{zone + "=closest"}))
		carrier := r.add(guest{hello: &pb.Hello{Name: "north", Trucks: []string{setup.Day.Trucks[0].ID}, OwnPolicy: true}, own: &own})
		if r.run(setup, under(market.Auction)); errors.As(carrier.Err(), new(Refusal)) != refused {
			t.Errorf("%s: %v", zone, carrier.Err())
		}
	}
}
