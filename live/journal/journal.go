// Package journal keeps the live service's state in one SQLite file.
//
// It holds records, each the latest state of one thing, and numbered events. A
// commit writes some of both, whole or not at all, and returns once they are on
// disk. The current records are thus always a snapshot, and a restart replays nothing.
// Every row has a checksum, since SQLite would serve a flipped bit.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // The driver.
)

// File is the journal's name in its folder.
const File = "dray.db"

// Version is that of the schema, and of what the rows hold.
const Version = 1

const schema = `
CREATE TABLE records (kind TEXT NOT NULL, key TEXT NOT NULL, shelf TEXT NOT NULL, body BLOB NOT NULL, sum INTEGER NOT NULL, UNIQUE (kind, key));
CREATE INDEX records_by_shelf ON records (shelf);
CREATE TABLE events (number INTEGER PRIMARY KEY, kind TEXT NOT NULL, body BLOB NOT NULL, sum INTEGER NOT NULL);
CREATE INDEX notices ON events (number) WHERE kind = '` + Notice + `';`

const (
	pageBytes = 4096
	// readers is how many queries run at once, beside the commits.
	readers = 4
)

// ErrLocked is the error for a folder that another process is using.
var ErrLocked = errors.New("another dray is using this data folder")

// A Journal is safe for concurrent use. Reading never holds up a commit.
type Journal struct {
	dir            string
	lock           *flock.Flock
	writer, reader *sql.DB
	put, add, get  *sql.Stmt
}

// Open opens the journal in a folder, and makes both if need be. If maxBytes is
// positive, a commit that would grow the file beyond that fails as on a full disk.
func Open(dir string, maxBytes int64) (_ *Journal, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	j := &Journal{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
	if ours, err := j.lock.TryLock(); err != nil {
		return nil, err
	} else if !ours {
		return nil, fmt.Errorf("%s: %w", dir, ErrLocked)
	}
	if err := j.open(maxBytes); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", filepath.Join(dir, File), err), j.Close())
	}
	return j, nil
}

func (j *Journal) connect(connections int, pragmas ...string) (*sql.DB, error) {
	source := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(j.dir, File)), "/"),
		RawQuery: url.Values{"_pragma": append(pragmas, "busy_timeout(5000)")}.Encode(),
	}
	db, err := sql.Open("sqlite", source.String())
	if err == nil {
		db.SetMaxOpenConns(connections)
		db.SetMaxIdleConns(connections)
	}
	return db, err
}

func (j *Journal) open(maxBytes int64) (err error) {
	// The folder may have been there already, and open to all. SQLite gives its log the file's mode.
	file, err := os.OpenFile(filepath.Join(j.dir, File), os.O_CREATE|os.O_RDWR, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		return err
	}
	// Only fullfsync reaches the platter on macOS.
	pragmas := []string{"journal_mode(WAL)", "synchronous(FULL)", "fullfsync(1)", "journal_size_limit(16777216)", "cache_size(-8192)"}
	if maxBytes > 0 {
		pragmas = append(pragmas, fmt.Sprintf("max_page_count(%d)", max(maxBytes/pageBytes, 1)))
	}
	if j.writer, err = j.connect(1, pragmas...); err != nil {
		return err
	}
	if err := j.checkSchema(); err != nil {
		return err
	}
	if j.reader, err = j.connect(readers); err != nil {
		return err
	}
	if j.put, err = j.writer.Prepare(`INSERT INTO records VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (kind, key) DO UPDATE SET shelf = excluded.shelf, body = excluded.body, sum = excluded.sum`); err != nil {
		return err
	}
	if j.add, err = j.writer.Prepare(`INSERT INTO events VALUES (?, ?, ?, ?)`); err != nil {
		return err
	}
	// The writer's pages stay cached across commits, and a reader's do not.
	j.get, err = j.writer.Prepare(selectRecords + `WHERE kind = ? AND key = ?`)
	return err
}

func (j *Journal) checkSchema() error {
	var version int
	if err := j.writer.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	switch version {
	case Version:
		return nil
	case 0:
		_, err := j.writer.Exec(fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT", schema, Version))
		return err
	}
	return fmt.Errorf("the journal is version %d, but this dray reads only version %d; install a newer dray", version, Version)
}

// Commit replaces some records and adds some events, durably.
func (j *Journal) Commit(records []Record, events []Event) error {
	tx, err := j.writer.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit, or a full disk, there is nothing left to roll back.
	put, add := tx.Stmt(j.put), tx.Stmt(j.add)
	for i := range records {
		r := &records[i]
		if _, err := put.Exec(r.Kind, r.Key, r.Shelf, r.Body, r.sum()); err != nil {
			return err
		}
	}
	for i := range events {
		e := &events[i]
		if _, err := add.Exec(e.Number, e.Kind, e.Body, e.sum()); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// Backup makes a consistent copy of the journal while commits go on, and keeps it for the duration of use.
func (j *Journal) Backup(ctx context.Context, use func(*os.File) error) error {
	dir, err := os.MkdirTemp("", "dray-backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // It is only a temporary folder.
	path := filepath.Join(dir, File)
	if _, err := j.reader.ExecContext(ctx, `VACUUM INTO ?`, path); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(use(file), file.Close())
}

// Close releases the folder.
func (j *Journal) Close() (err error) {
	for _, db := range []*sql.DB{j.reader, j.writer} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return errors.Join(err, j.lock.Unlock())
}
