package feed_test

import (
	"context"
	"errors"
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
	"github.com/dray-fleet/dray/live/journal"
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

func TestASheetThatIsSavedAgainAfterMidnightMovesOnlyItsDatedRows(t *testing.T) {
	options := livetest.Options(t.TempDir())
	options.Fleet.Date = "2024-03-14"
	site := livetest.Start(t, options)
	folder := &feed.Folder{Service: site.Service, Path: t.TempDir()}
	save := func(second string) {
		text := "id,origin,destination,deadline,handling\nA,yard,yard,9:00,10\nB,yard,yard," + second + ",10"
		sure(0, errors.Join(os.WriteFile(filepath.Join(folder.Path, "orders.csv"), []byte(text), 0o600), folder.Scan(), folder.Scan()))
	}
	save("9:00")
	site.Want("POST /v1/clock/next-day", "", http.StatusOK)
	save("2024-03-15 9:00")
	site.Want("GET /v1/notices", "", http.StatusOK, "1 amended, 0 unchanged, 1 refused", "give the row a date")
	site.Want("GET /v1/orders/A", "", http.StatusOK, "'deadline':-900")
	site.Want("GET /v1/orders/B", "", http.StatusOK, "'deadline':540")
}

func TestAnOldWorkbookInTheFolderGetsANotice(t *testing.T) {
	site := livetest.Start(t, livetest.Options(t.TempDir()))
	folder := &feed.Folder{Service: site.Service, Path: t.TempDir()}
	sure(0, os.WriteFile(filepath.Join(folder.Path, "Orders.XLS"), []byte("anything"), 0o600))
	sure(0, errors.Join(folder.Scan(), folder.Scan()))
	site.Want("GET /v1/notices", "", http.StatusOK, "save it as CSV or XLSX", "'source':'Orders.XLS','trouble':true")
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
	long := "\xff not JSON" + strings.Repeat(", nor short", 1000)
	for _, message := range []string{livetest.Order("A"), long, livetest.Order("A"), livetest.Order("Z", `"deadline": null`), livetest.Order("B")} {
		sure(server.Publish(t.Context(), "test.orders", []byte(message)))
	}
	disconnect := connect()
	site.NextEvent("/v1/events?after=0&event=posted")
	site.NextEvent(fmt.Sprint("/v1/events?event=posted&after=", 1))
	site.Want("GET /v1/notices", "", http.StatusOK, "message 2 of stream IN", "not valid JSON", "message 4 of stream IN", "'field':'deadline'")
	site.Want("GET /v1/notices/2/message", "", http.StatusOK, long)
	site.Want("GET /v1/notices/1/message", "", http.StatusNotFound)
	site.At(360)
	expectAward(`"event":"published"`, `"order":"A"`, `"details":{"id":"A"`)
	expectAward(`"award":2`)
	disconnect()

	site.Want("POST /v1/orders/A/cancel", "", http.StatusOK)
	site.Restart()
	defer connect()()
	expectAward(`"award":1,"revocation":1`)
}

// followAwards returns a function that runs the feed until a new stream, which remembers ids for so long, has had some awards.
func followAwards(t *testing.T, site *livetest.Site, memory time.Duration) (expect func(wanted ...string)) {
	server := sure(broker.Open(broker.Options{Dir: t.TempDir(), Logger: zap.NewNop()}))
	t.Cleanup(server.Close)
	awards := sure(sure(server.CreateStream(t.Context(), jetstream.StreamConfig{Name: "OUT", Subjects: []string{"test.awards"}, Duplicates: memory})).
		CreateConsumer(t.Context(), jetstream.ConsumerConfig{AckPolicy: jetstream.AckNonePolicy}))
	return func(wanted ...string) {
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
}

func publish(site *livetest.Site, ids ...string) {
	for _, id := range ids {
		site.Add(id)
		site.Want("POST /v1/orders/"+id+"/publish?truck=T1", "", http.StatusOK)
	}
}

func TestAwardsAfterARestoredBackupAreNotTakenForRepeats(t *testing.T) {
	t.Parallel()
	site := livetest.Start(t, livetest.Options(t.TempDir()))
	expect := followAwards(t, site, time.Hour)
	publish(site, "A")
	expect("published A")
	backup := site.Want("GET /v1/backup", "", http.StatusOK)
	publish(site, "B")
	expect("published B")

	site.Options.Data = t.TempDir()
	sure(0, os.WriteFile(filepath.Join(site.Options.Data, journal.File), []byte(backup), 0o600))
	site.Restart()
	publish(site, "C", "D")
	expect("published C", "published D")
}

func TestANewSubjectGetsOnlyTheAwardsThatAreStillLive(t *testing.T) {
	t.Parallel()
	site := livetest.Start(t, livetest.Options(t.TempDir()))
	publish(site, "dropped")
	dropped := site.LastEvent()
	publish(site, "done", "cancelled", "waiting")
	site.Want("PATCH /v1/orders/waiting", `{"handling": 25}`, http.StatusOK)
	site.Want("POST /v1/orders/cancelled/cancel", "", http.StatusOK)
	site.At(400)
	site.Report("T2", desk.Finish, `"order": "done"`, desk.Applied)
	sure(0, site.Journal().DropEvents(dropped)) // as --keep-days does

	expect := followAwards(t, site, 100*time.Millisecond)
	expect("published dropped", "published waiting", "amended waiting")

	// From then on it misses nothing, even of an award that has ended meanwhile.
	publish(site, "later")
	site.Want("POST /v1/orders/later/cancel", "", http.StatusOK)
	site.Restart()
	expect("published later", "revoked later")
}
