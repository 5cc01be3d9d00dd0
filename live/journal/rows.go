package journal

import (
	"database/sql"
	"fmt"
	"hash/crc32"
	"strconv"
)

// Current is the shelf of the records that a restart needs.
const Current = ""

// Notice is the kind of event that [Journal.Notices] finds.
const Notice = "notice"

// A Record is the latest state of the thing that Kind and Key name.
type Record struct {
	Kind, Key string
	// Shelf groups the records that are read together.
	Shelf string
	Body  []byte
	// Damage, in a record that was read, replaces a body that does not match its checksum.
	Damage *Damage
}

// An Event is something that happened. Numbers count from 1.
type Event struct {
	Number int64
	Kind   string
	Body   []byte
	// Damage is as in a [Record].
	Damage *Damage
}

// A Damage is the error for a row that does not match its checksum.
type Damage struct{ Kind, Key string }

func (d *Damage) Error() string {
	return fmt.Sprintf("the journal's row for %.16s %.64q is damaged", d.Kind, d.Key)
}

func checksum(body []byte, names ...string) int64 {
	table := crc32.MakeTable(crc32.Castagnoli) // It is made once.
	var sum uint32
	for _, name := range names {
		sum = crc32.Update(sum, table, append([]byte(name), 0))
	}
	return int64(crc32.Update(sum, table, body))
}

func (r *Record) sum() int64 { return checksum(r.Body, r.Kind, r.Key, r.Shelf) }
func (e *Event) sum() int64  { return checksum(e.Body, strconv.FormatInt(e.Number, 10), e.Kind) }

const (
	selectRecords = `SELECT kind, key, shelf, body, sum FROM records `
	selectEvents  = `SELECT number, kind, body, sum FROM events `
)

func scanRecord(rows *sql.Rows) (r Record, err error) {
	var sum int64
	if err = rows.Scan(&r.Kind, &r.Key, &r.Shelf, &r.Body, &sum); sum != r.sum() {
		r.Body, r.Damage = nil, &Damage{r.Kind, r.Key}
	}
	return r, err
}

func scanEvent(rows *sql.Rows) (e Event, err error) {
	var sum int64
	if err = rows.Scan(&e.Number, &e.Kind, &e.Body, &sum); sum != e.sum() {
		e.Body, e.Damage = nil, &Damage{"event", strconv.FormatInt(e.Number, 10)}
	}
	return e, err
}

// collect returns a function that reads all of a query's result.
func collect[T any](scan func(*sql.Rows) (T, error)) func(*sql.Rows, error) ([]T, error) {
	return func(rows *sql.Rows, err error) (all []T, _ error) {
		if err != nil {
			return nil, err
		}
		defer rows.Close() //nolint:errcheck // Err reports it.
		for rows.Next() {
			row, err := scan(rows)
			if err != nil {
				return nil, err
			}
			all = append(all, row)
		}
		return all, rows.Err()
	}
}

// Get returns a record, or nil if there is none. It waits for any commit in progress.
func (j *Journal) Get(kind, key string) (*Record, error) {
	found, err := collect(scanRecord)(j.get.Query(kind, key))
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// Shelf returns the records on a shelf.
func (j *Journal) Shelf(name string) ([]Record, error) {
	return collect(scanRecord)(j.reader.Query(selectRecords+`WHERE shelf = ?`, name))
}

// Events returns the first events after a number, in order.
func (j *Journal) Events(after int64, limit int) ([]Event, error) {
	return collect(scanEvent)(j.reader.Query(selectEvents+`WHERE number > ? ORDER BY number LIMIT ?`, after, limit))
}

// Notices returns the last events of the kind [Notice], newest first.
func (j *Journal) Notices(limit int) ([]Event, error) {
	return collect(scanEvent)(j.reader.Query(selectEvents+`WHERE kind = '`+Notice+`' ORDER BY number DESC LIMIT ?`, limit))
}

// Keys returns the keys of a kind's records, in order.
func (j *Journal) Keys(kind string) ([]string, error) {
	scan := func(rows *sql.Rows) (key string, err error) { err = rows.Scan(&key); return key, err }
	return collect(scan)(j.reader.Query(`SELECT key FROM records WHERE kind = ? ORDER BY key`, kind))
}

// DropShelf removes the first shelf, other than the current one, whose name comes before a name. It reports whether there was one.
func (j *Journal) DropShelf(before string) (bool, error) {
	result, err := j.writer.Exec(`DELETE FROM records WHERE shelf = (SELECT min(shelf) FROM records WHERE shelf > ? AND shelf < ?)`, Current, before)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// DropEvents removes the events up to a number.
func (j *Journal) DropEvents(last int64) error {
	_, err := j.writer.Exec(`DELETE FROM events WHERE number <= ?`, last)
	return err
}

// Bytes returns how much of the file is in use. What has been dropped leaves room in it.
func (j *Journal) Bytes() (size int64, err error) {
	err = j.reader.QueryRow(`SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&size)
	return size, err
}
