package feed_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"

	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/api"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/feed"
	"github.com/dray-fleet/dray/sim"
)

func ExampleReplay() {
	ctx, data, day := context.Background(), sure(os.MkdirTemp("", "dray")), sure(sim.Scenario{Number: 1}.Generate(1))
	defer os.RemoveAll(data) //nolint:errcheck // It is temporary.
	service := sure(live.Open(live.Options{Data: data, Fleet: day, Stepped: true, Desk: desk.Settings{SimulatedDrivers: true}}))
	server := httptest.NewServer(api.Handler(ctx, service, ""))
	defer server.Close()

	replay := feed.Replay{Client: &feed.Client{URL: server.URL}}
	fmt.Println(sure(replay.Play(ctx, day)).Status.Orders[desk.Done], "done", service.Close())
	// Output: 13 done <nil>
}
