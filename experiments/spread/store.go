package spread

import (
	"context"
	"os"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dray-fleet/dray/internal/outfile"
)

// transferLimit replaces the library's five seconds for a whole object.
const transferLimit = 5 * time.Minute

// A store is a study's objects. The library checks each against its hash.
type store struct{ objects jetstream.ObjectStore }

func (s store) put(ctx context.Context, name string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	_, err := s.objects.PutBytes(ctx, name, data)
	return err
}

func (s store) get(ctx context.Context, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	// A read that has stalled heeds the deadline, but not a cancellation.
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = s.objects.GetBytes(ctx, name)
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s store) putFile(ctx context.Context, name, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return s.put(ctx, name, data)
}

func (s store) getFile(ctx context.Context, name, path string) error {
	data, err := s.get(ctx, name)
	if err != nil {
		return err
	}
	return outfile.WriteBytes(path, data)
}
