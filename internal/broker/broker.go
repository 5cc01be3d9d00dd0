// Package broker reaches a NATS server with JetStream: a user's, or one that it embeds.
package broker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"
)

// DefaultPort is that of NATS.
const DefaultPort = nats.DefaultPort

// Options say which server to use.
type Options struct {
	// URL is a user's server, or several with commas between. If it is empty, one is embedded.
	URL string
	// Credentials and CA are files for a user's server.
	Credentials, CA string

	// Dir holds the embedded server's streams. The caller sees to it that no other server uses it.
	Dir string
	// Port is its port on the loopback interface; 0 is any free one.
	Port int
	// Token, if set, is what it asks of its clients.
	Token string

	Logger *zap.Logger
}

// A Broker is a connection that mends itself.
type Broker struct {
	jetstream.JetStream
	embedded *server.Server
}

// Open connects to a user's server, which need not be up yet, or starts the embedded one.
func Open(options Options) (*Broker, error) {
	b, log := &Broker{}, options.Logger
	settings := []nats.Option{
		nats.Name("dray"), nats.MaxReconnects(-1), nats.RetryOnFailedConnect(true), nats.ReconnectWait(500 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		// The default handler writes to standard error by itself.
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", zap.Error(err)) }),
	}
	for address := range strings.SplitSeq(options.URL, ",") {
		// The parser's own error would quote any password.
		if u, err := url.Parse(strings.TrimSpace(address)); options.URL != "" && (err != nil || u.Host == "") {
			return nil, errors.New("the NATS server's URL must be like nats://HOST:4222")
		}
	}
	if options.Credentials != "" {
		settings = append(settings, nats.UserCredentials(options.Credentials))
	}
	if options.CA != "" {
		settings = append(settings, nats.RootCAs(options.CA))
	}
	if options.URL == "" {
		if err := b.embed(&options); err != nil {
			return nil, fmt.Errorf("the embedded NATS server: %w", err)
		}
		settings = append(settings, nats.InProcessServer(b.embedded), nats.Token(options.Token))
	}
	connection, err := nats.Connect(options.URL, settings...)
	if err == nil {
		b.JetStream, err = jetstream.New(connection)
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("NATS: %w", err)
	}
	return b, nil
}

func (b *Broker) embed(options *Options) (err error) {
	port := options.Port
	if port == 0 {
		port = server.RANDOM_PORT
	}
	// By default it would listen on every interface, and acknowledge what is not yet on disk.
	b.embedded, err = server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: port, Authorization: options.Token, NoSigs: true,
		JetStream: true, StoreDir: options.Dir, SyncAlways: true,
	})
	if err != nil {
		return err
	}
	log := &serverLog{options.Logger.Named("nats").Sugar(), make(chan error, 1)}
	b.embedded.SetLogger(log, false, false)
	b.embedded.Start()
	select {
	case err = <-log.fatal:
	default:
		if !b.embedded.ReadyForConnections(10 * time.Second) {
			err = errors.New("it did not start")
		}
	}
	if err != nil {
		b.Close()
	}
	return err
}

// EmbeddedURL returns where clients reach the embedded server, or "" if there is none.
func (b *Broker) EmbeddedURL() string {
	if b.embedded == nil {
		return ""
	}
	return "nats://" + b.embedded.Addr().(*net.TCPAddr).String()
}

// StreamFor returns the stream that holds a subject, and makes it as configured if there is none.
func (b *Broker) StreamFor(ctx context.Context, subject string, config jetstream.StreamConfig) (jetstream.Stream, error) {
	if connection := b.Conn(); !connection.IsConnected() {
		return nil, errors.Join(errors.New("there is no connection to the NATS server"), connection.LastError())
	}
	name, err := b.StreamNameBySubject(ctx, subject)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		config.Subjects = []string{subject}
		return b.CreateStream(ctx, config)
	} else if err != nil {
		return nil, err
	}
	return b.Stream(ctx, name)
}

// Close ends the connection, and stops any embedded server.
func (b *Broker) Close() {
	if b.JetStream != nil {
		b.Conn().Close()
	}
	if b.embedded != nil {
		b.embedded.Shutdown()
		b.embedded.WaitForShutdown()
	}
}

// A serverLog passes the embedded server's messages to zap, and keeps it from ending the process.
type serverLog struct {
	*zap.SugaredLogger
	fatal chan error
}

func (l *serverLog) Noticef(format string, args ...any) { l.Debugf(format, args...) }
func (l *serverLog) Tracef(string, ...any)              {}

func (l *serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}
