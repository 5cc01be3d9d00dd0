package journal_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/live/journal"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string, maxBytes int64) *journal.Journal {
	t.Helper()
	j, err := journal.Open(dir, maxBytes)
	check(t, err)
	t.Cleanup(func() { check(t, j.Close()) })
	return j
}

func commit(j *journal.Journal, number int, body string) error {
	return j.Commit([]journal.Record{{Kind: "order", Key: fmt.Sprint(number), Body: []byte(body)}}, []journal.Event{{Number: int64(number), Kind: "posted", Body: []byte(body)}})
}

func Example() {
	dir, _ := os.MkdirTemp("", "journal")
	defer os.RemoveAll(dir) //nolint:errcheck // It is temporary.
	j, _ := journal.Open(dir, 0)
	_ = j.Commit([]journal.Record{{Kind: "order", Key: "O1", Body: []byte("open")}}, nil)
	_ = j.Commit([]journal.Record{{Kind: "order", Key: "O1", Body: []byte("done")}}, nil)
	records, _ := j.Shelf(journal.Current)
	fmt.Println(len(records), string(records[0].Body), j.Close())
	// Output: 1 done <nil>
}

func TestASecondProcessIsRefused(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd name #1 100%")
	open(t, dir, 0)
	if _, err := journal.Open(dir, 0); !errors.Is(err, journal.ErrLocked) {
		t.Errorf("got %v", err)
	}
	_, err := os.Stat(filepath.Join(dir, journal.File))
	check(t, err)
}

func TestANewerSchemaIsRefused(t *testing.T) {
	dir := t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(dir, journal.File))
	check(t, err)
	_, err = db.Exec("PRAGMA user_version = 2")
	check(t, errors.Join(err, db.Close()))
	if _, err := journal.Open(dir, 0); err == nil || !strings.Contains(err.Error(), "install a newer dray") {
		t.Errorf("got %v", err)
	}
}

func TestAFlippedBitIsReportedAndNotServed(t *testing.T) {
	dir := t.TempDir()
	j := open(t, dir, 0)
	check(t, errors.Join(commit(j, 1, "deadline 600"), commit(j, 2, "sound"), j.Close()))
	path := filepath.Join(dir, journal.File)
	file, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, bytes.ReplaceAll(file, []byte("deadline 600"), []byte("deadline 700")), 0o600))

	j = open(t, dir, 0)
	record, err := j.Get("order", "1")
	check(t, err)
	events, err := j.Events(0, 10)
	check(t, err)
	if record.Damage == nil || record.Body != nil || events[0].Damage == nil || events[0].Body != nil || string(events[1].Body) != "sound" {
		t.Errorf("got %+v and %+v", record, events)
	}
}

func TestAFullDiskTakesACommitWholeOrNotAtAll(t *testing.T) {
	j, last := open(t, t.TempDir(), 200_000), 0
	for commit(j, last+1, strings.Repeat("x", 20_000)) == nil {
		last++
	}
	records, err := j.Shelf(journal.Current)
	check(t, err)
	events, err := j.Events(0, 100)
	check(t, err)
	if last == 0 || len(records) != last || len(events) != last {
		t.Errorf("%d commits left %d records and %d events", last, len(records), len(events))
	}
	check(t, commit(j, last+1, "small"))
}

func TestABackupIsAJournal(t *testing.T) {
	j, dir := open(t, t.TempDir(), 0), t.TempDir()
	check(t, commit(j, 1, "before"))
	check(t, j.Backup(t.Context(), func(copied *os.File) error {
		text, err := io.ReadAll(copied)
		return errors.Join(err, commit(j, 2, "after"), os.WriteFile(filepath.Join(dir, journal.File), text, 0o600))
	}))
	if events, err := open(t, dir, 0).Events(0, 10); len(events) != 1 || string(events[0].Body) != "before" {
		t.Errorf("got %v, %v", events, err)
	}
}
