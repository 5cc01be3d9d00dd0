package feed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/internal/broker"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
)

const (
	// DefaultPrefix begins the subjects: dray.orders and dray.awards.
	DefaultPrefix = "dray"
	// ackWait is how long the server waits before it delivers a message again.
	ackWait = 2 * time.Second
	// batchMessages is the most messages that share a commit.
	batchMessages = 256
	// keptBytes is how much of a bad message its notice holds.
	keptBytes = 4096
)

// NATS is a service's two feeds on one server.
type NATS struct {
	Service *live.Service
	Broker  *broker.Broker
	Prefix  string
}

// stream returns the stream of the subject that ends in a word.
func (n *NATS) stream(ctx context.Context, word string, config jetstream.StreamConfig) (_ jetstream.Stream, subject string, _ error) {
	subject = n.Prefix + "." + word
	config.Name, config.Storage = strings.ToUpper(strings.ReplaceAll(subject, ".", "_")), jetstream.FileStorage
	stream, err := n.Broker.StreamFor(ctx, subject, config)
	return stream, subject, err
}

// TakeOrders takes in the messages on PREFIX.orders until the context ends. Each
// is an order in JSON, or a list of them. It is acknowledged once it is on disk,
// or once a notice of why it was set aside is.
func (n *NATS) TakeOrders(ctx context.Context) {
	persist(ctx, n.Service.Logger(), "the feed of orders from NATS", func() error { return n.takeOrders(ctx) })
}

func (n *NATS) takeOrders(ctx context.Context) error {
	stream, subject, err := n.stream(ctx, "orders", jetstream.StreamConfig{Retention: jetstream.WorkQueuePolicy})
	if err != nil {
		return err
	}
	consumer, err := stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: strings.ReplaceAll(n.Prefix, ".", "_"), FilterSubject: subject, AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait,
	})
	if err != nil {
		return err
	}
	// What an earlier run left unacknowledged must come again before anything newer, which may follow or amend it.
	if consumer.CachedInfo().NumAckPending > 0 && !sleep(ctx, ackWait+pause) {
		return ctx.Err()
	}
	// A stream that is made anew numbers its messages from 1 again.
	source := fmt.Sprintf("%s %d", stream.CachedInfo().Config.Name, stream.CachedInfo().Created.Unix())
	for ctx.Err() == nil {
		messages, err := fetch(consumer)
		if err == nil && len(messages) > 0 {
			err = n.take(source, messages)
		}
		for i := 0; i < len(messages) && err == nil; i++ {
			err = messages[i].Ack()
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// fetch waits a little for one message, and adds those that are there already.
func fetch(consumer jetstream.Consumer) (messages []jetstream.Msg, err error) {
	gather := func(batch jetstream.MessageBatch, err error) error {
		if err != nil {
			return err
		}
		for message := range batch.Messages() {
			messages = append(messages, message)
		}
		return batch.Error()
	}
	if err = gather(consumer.Fetch(1, jetstream.FetchMaxWait(time.Second))); err == nil && len(messages) > 0 {
		err = gather(consumer.FetchNoWait(batchMessages - 1))
	}
	return messages, err
}

// A letter is a message that has been read.
type letter struct {
	// name tells it from every other message, and stays the same if it comes again.
	name   string
	label  string
	text   []byte
	orders *dayfile.Records[dayfile.Posting]
	err    error
	// taken keeps it from being posted again when a later letter has to wait for road times.
	taken bool
}

func (n *NATS) take(source string, messages []jetstream.Msg) error {
	return live.Take(n.Service, func(frame live.Frame) ([]letter, error) {
		letters := make([]letter, len(messages))
		for i, message := range messages {
			about, err := message.Metadata()
			if err != nil {
				return nil, err
			}
			l := &letters[i]
			l.name, l.text = fmt.Sprintf("nats %s %d", source, about.Sequence.Stream), message.Data()
			l.label = fmt.Sprintf("message %d of stream %s", about.Sequence.Stream, about.Stream)
			l.orders, l.err = live.JSONOrders(l.text, frame.Midnight)
			for j := 0; l.err == nil && j < len(l.orders.List); j++ {
				if o := &l.orders.List[j]; o.ID == "" {
					o.ID = uuid.NewSHA1(uuid.NameSpaceURL, fmt.Appendf(nil, "%s %d", l.name, j)).String()
				}
			}
		}
		return letters, nil
	}, func(d *desk.Desk, letters []letter) error {
		for i := range letters {
			if l := &letters[i]; !l.taken {
				if err := l.post(d); err != nil {
					return err
				}
				l.taken = true
			}
		}
		return nil
	})
}

// post takes in a letter's orders, or sets it aside.
func (l *letter) post(d *desk.Desk) error {
	fault := l.err
	if fault == nil {
		if _, fault = d.Post(l.orders, desk.PostOptions{}); !isLasting(fault) {
			return fault
		}
	}
	seen, err := d.Mark(l.name)
	if seen == "" && err == nil {
		refusal, _ := errors.AsType[*desk.Refusal](fault)
		d.Notify("it was set aside: "+fault.Error(), desk.Notice{
			Source: l.label, Trouble: true, Faults: cmp.Or(refusal, &desk.Refusal{}).Faults,
			Message: string(bytes.ToValidUTF8(l.text[:min(len(l.text), keptBytes)], []byte("\ufffd"))),
		})
		d.KeepMessage(l.text)
		d.SetDatedMark(l.name, "set aside")
	}
	return err
}
