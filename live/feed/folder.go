package feed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
)

// MaxFileBytes bounds a file in a watched folder.
const MaxFileBytes = 16 << 20

// A Folder is a watched folder of spreadsheets of orders. It is looked at every
// second, which works on a network share too, and nothing in it is ever changed.
type Folder struct {
	Service *live.Service
	Path    string

	// seen has how each file looked last time, and read how it looked when it was last read.
	seen, read map[string]look
}

// A look is what tells that a file has changed.
type look struct {
	size     int64
	modified int64
}

// Watch takes in each new or changed spreadsheet until the context ends.
func (f *Folder) Watch(ctx context.Context) {
	persist(ctx, f.Service.Logger(), "the watch on "+f.Path, func() error {
		for {
			if err := f.Scan(); err != nil || !sleep(ctx, time.Second) {
				return cmp.Or(err, ctx.Err())
			}
		}
	})
}

// Scan looks once, and takes in the files that have not changed since the last look, oldest first.
func (f *Folder) Scan() error {
	entries, err := os.ReadDir(f.Path)
	if err != nil {
		return err
	}
	seen, read := map[string]look{}, map[string]look{}
	var ripe []string
	for _, entry := range entries {
		name := entry.Name()
		info, err := os.Stat(filepath.Join(f.Path, name))
		if err != nil || !mayHoldOrders(info) {
			continue
		}
		now := look{info.Size(), info.ModTime().UnixNano()}
		if seen[name] = now; f.read[name] == now {
			read[name] = now
		} else if f.seen[name] == now {
			ripe = append(ripe, name)
		}
	}
	f.seen, f.read = seen, read
	slices.SortStableFunc(ripe, func(a, b string) int { return cmp.Compare(seen[a].modified, seen[b].modified) })
	var errs []error
	for _, name := range ripe {
		if err := f.take(name); err != nil {
			errs = append(errs, fmt.Errorf("%q: %w", name, err))
		} else {
			read[name] = seen[name]
		}
	}
	return errors.Join(errs...)
}

// The extensions of the files that are read, and of those that somebody might expect to be.
var (
	readable   = []string{".csv", ".tsv", ".xlsx"}
	unreadable = []string{".xls", ".xlsb", ".xlsm", ".ods", ".json"}
)

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// mayHoldOrders leaves out hidden files, and the locks that Excel keeps beside open ones.
func mayHoldOrders(info fs.FileInfo) bool {
	name := info.Name()
	return info.Mode().IsRegular() && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "~$") &&
		(hasExtension(name, readable) || hasExtension(name, unreadable))
}

// A delivery is a file that has been read.
type delivery struct {
	orders *dayfile.Records[dayfile.Posting]
	err    error
}

// take reads a file unless the journal has it as it is.
func (f *Folder) take(name string) (err error) {
	upload := live.Upload{Name: strings.ToValidUTF8(name, "\ufffd")}
	var unfit error
	switch {
	case !hasExtension(name, readable):
		unfit = errors.New("save it as CSV or XLSX")
	case f.seen[name].size > MaxFileBytes:
		unfit = fmt.Errorf("it is larger than the limit of %d bytes", MaxFileBytes)
	default:
		if upload.Body, err = os.ReadFile(filepath.Join(f.Path, name)); err != nil {
			return err
		}
	}
	key, sum := "file "+upload.Name, fmt.Sprintf("%x %d", sha256.Sum256(upload.Body), f.seen[name].modified)
	if known, err := mark(f.Service, key); err != nil || known == sum {
		return err
	}
	return live.Take(f.Service, func(frame live.Frame) (file delivery, _ error) {
		if file.err = unfit; unfit == nil {
			file.orders, file.err = f.Service.ReadOrders(upload, frame)
		}
		return file, nil
	}, func(d *desk.Desk, file delivery) error {
		err := file.post(d, upload.Name)
		if err == nil {
			d.SetMark(key, sum)
		}
		return err
	})
}

// post takes in a file's good rows, and leaves a notice of what came of it.
func (file *delivery) post(d *desk.Desk, name string) error {
	receipt, fault := &desk.Receipt{}, file.err
	if fault == nil {
		if receipt, fault = d.Post(file.orders, desk.PostOptions{Amend: true, SkipInvalid: true, Source: name}); fault != nil && !isLasting(fault) {
			return fault
		}
	}
	notice, reason := desk.Notice{Source: name, Trouble: true}, fmt.Sprint("it was not read: ", fault)
	if fault == nil {
		counts := fmt.Sprintf("%d new, %d amended, %d unchanged, %d refused, %d missing",
			receipt.Count(desk.Created), receipt.Count(desk.Amended), receipt.Count(desk.Unchanged), receipt.Count(desk.Refused), len(receipt.Missing))
		reason = strings.Join(append([]string{counts}, receipt.Notes...), "; ")
		notice.Trouble, notice.Faults, notice.Missing = len(receipt.Faults)+len(receipt.Missing) > 0, receipt.Faults, receipt.Missing
	}
	d.Notify(reason, notice)
	return nil
}
