package feed_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/internal/broker"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/feed"
	"github.com/dray-fleet/dray/live/internal/livetest"
)

func TestACorrectedExportAmendsKeepsPinsAndListsWhatIsMissing(t *testing.T) {
	t.Parallel()
	site := livetest.Start(t, livetest.Options(t.TempDir()))
	folder := &feed.Folder{Service: site.Service, Path: t.TempDir()}
	drop := func(name string, rows ...string) {
		sure(0, os.WriteFile(filepath.Join(folder.Path, name), []byte("id,origin,destination,deadline,handling\n"+strings.Join(rows, "\n")), 0o600))
	}
	scan := func(notices ...string) {
		t.Helper()
		sure(0, folder.Scan())
		sure(0, folder.Scan())
		site.Want("GET /v1/notices", "", http.StatusOK, notices...)
	}
	drop("monday.csv", "A,yard,yard,9:00,10", "B,yard,yard,9:00,10", "C,yard,yard,9:00,10")
	drop("~$monday.csv", "X,yard,yard,9:00,10")
	sure(0, folder.Scan())
	site.Want("GET /v1/orders", "", http.StatusOK, "'total':0") // It may still be being written.
	scan("3 new, 0 amended")

	site.Want("POST /v1/orders/A/pin?truck=T2", "", http.StatusOK)
	site.Want("PATCH /v1/orders/B", `{"handling": 25}`, http.StatusOK)
	drop("monday v2.csv", "A,yard,yard,9:30,10", "B,yard,yard,9:00,10", "D,yard,yard,,10", "E,yard,yard,9:00,10")
	sure(0, os.WriteFile(filepath.Join(folder.Path, "broken.xlsx"), []byte("PK\x03\x04"), 0o600))
	scan("1 new, 1 amended, 1 unchanged, 1 refused, 1 missing", "'row':4,'id':'D','field':'deadline'", "'missing':['C']", "it was not read")
	site.Want("GET /v1/orders/A", "", http.StatusOK, "'deadline':570", "'pinned':'T2'")
	site.Want("GET /v1/orders/B", "", http.StatusOK, "'handling':25")
	site.Is("C", "open")

	// After a restart, the first file must not undo the second.
	events := site.LastEvent()
	site.Restart()
	folder = &feed.Folder{Service: site.Service, Path: folder.Path}
	if scan(); site.LastEvent() != events {
		t.Errorf("the files were read again")
	}
}

func TestNATSSetsABadMessageAsideAndPublishesEachAwardOnce(t *testing.T) {
	t.Parallel()
	site := livetest.Start(t, livetest.Options(t.TempDir()))
	server := sure(broker.Open(broker.Options{Dir: t.TempDir(), Logger: zap.NewNop()}))
	defer server.Close()
	connect := func() (disconnect func()) {
		ctx, cancel := context.WithCancel(t.Context())
		nats, running := &feed.NATS{Service: site.Service, Broker: server, Prefix: "test"}, &sync.WaitGroup{}
		running.Go(func() { nats.TakeOrders(ctx) })
		running.Go(func() { nats.PublishAwards(ctx) })
		return func() { cancel(); running.Wait() }
	}
	// These are a user's own streams, and the one of awards hardly remembers what it has had.
	sure(server.CreateStream(t.Context(), jetstream.StreamConfig{Name: "IN", Subjects: []string{"test.orders", "test.other"}}))
	awards := sure(sure(server.CreateStream(t.Context(), jetstream.StreamConfig{Name: "OUT", Subjects: []string{"test.awards"}, Duplicates: 100 * time.Millisecond})).
		CreateConsumer(t.Context(), jetstream.ConsumerConfig{AckPolicy: jetstream.AckNonePolicy}))
	expectAward := func(pieces ...string) {
		t.Helper()
		award := string(sure(awards.Next(jetstream.FetchMaxWait(time.Minute))).Data())
		for _, piece := range pieces {
			if !strings.Contains(award, piece) {
				t.Fatalf("the next award is %s, want %s", award, piece)
			}
		}
	}
	for _, message := range []string{livetest.Order("A"), "\xff not JSON", livetest.Order("A"), livetest.Order("Z", `"deadline": null`), livetest.Order("B")} {
		sure(server.Publish(t.Context(), "test.orders", []byte(message)))
	}
	disconnect := connect()
	site.NextEvent("/v1/events?after=0&event=posted")
	site.NextEvent(fmt.Sprint("/v1/events?event=posted&after=", 1))
	site.Want("GET /v1/notices", "", http.StatusOK, "message 2 of stream IN", "not valid JSON", "message 4 of stream IN", "'field':'deadline'")
	site.At(360)
	expectAward(`"event":"published"`, `"order":"A"`, `"details":{"id":"A"`)
	expectAward(`"award":2`)
	disconnect()

	site.Want("POST /v1/orders/A/cancel", "", http.StatusOK)
	site.Restart()
	defer connect()()
	expectAward(`"award":1,"revocation":1`)
}

func TestANewSubjectGetsOnlyTheAwardsThatAreStillLive(t *testing.T) {
	t.Parallel()
	site := livetest.Start(t, livetest.Options(t.TempDir()))
	server := sure(broker.Open(broker.Options{Dir: t.TempDir(), Logger: zap.NewNop()}))
	defer server.Close()
	publish := func(id string) {
		site.Add(id)
		site.Want("POST /v1/orders/"+id+"/publish?truck=T1", "", http.StatusOK)
	}
	publish("dropped")
	dropped := site.LastEvent()
	for _, id := range []string{"done", "cancelled", "waiting"} {
		publish(id)
	}
	site.Want("PATCH /v1/orders/waiting", `{"handling": 25}`, http.StatusOK)
	site.Want("POST /v1/orders/cancelled/cancel", "", http.StatusOK)
	site.At(400)
	site.Report("T2", desk.Finish, `"order": "done"`, desk.Applied)
	sure(0, site.Journal().DropEvents(dropped)) // as --keep-days does

	awards := sure(sure(server.CreateStream(t.Context(), jetstream.StreamConfig{Name: "OUT", Subjects: []string{"test.awards"}, Duplicates: 100 * time.Millisecond})).
		CreateConsumer(t.Context(), jetstream.ConsumerConfig{AckPolicy: jetstream.AckNonePolicy}))
	expect := func(wanted ...string) {
		t.Helper()
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { (&feed.NATS{Service: site.Service, Broker: server, Prefix: "test"}).PublishAwards(ctx) })
		defer running.Wait()
		defer cancel()
		for _, want := range wanted {
			var e desk.Event
			if sure(0, json.Unmarshal(sure(awards.Next(jetstream.FetchMaxWait(time.Minute))).Data(), &e)); e.Event+" "+e.Order != want {
				t.Fatalf("the next award is %+v, want %s", e, want)
			}
		}
	}
	expect("published dropped", "published waiting", "amended waiting")

	// From then on it misses nothing, even of an award that has ended meanwhile.
	publish("later")
	site.Want("POST /v1/orders/later/cancel", "", http.StatusOK)
	site.Restart()
	expect("published later", "revoked later")
}
