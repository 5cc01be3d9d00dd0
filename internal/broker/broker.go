// Package broker reaches a NATS server with JetStream: a user's, or one that it embeds.
package broker

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/internal/certs"
)

// DefaultPort is that of NATS.
const DefaultPort = nats.DefaultPort

// DefaultAddress is where an embedded server usually listens.
const DefaultAddress = loopback + ":4222"

const loopback = "127.0.0.1"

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
	// Host, if set, replaces the loopback interface.
	Host string
	// TLS, if set, is what it serves with.
	TLS *tls.Config
	// Scratch spares it from syncing, for streams that are of no use after a crash.
	Scratch bool

	// Identity, if set, makes the connections mutual TLS, to a server that has the board's certificate.
	Identity *certs.Identity
	// Private refuses any address but a loopback one, unless there is an Identity.
	Private bool

	Logger *zap.Logger
}

// A Broker is a connection that mends itself.
type Broker struct {
	jetstream.JetStream
	embedded *server.Server
}

// ErrExposed is the refusal that [Options.Private] asks for.
var ErrExposed = errors.New("any address but a loopback one needs --identity, with a file from 'dray certs'")

// ErrBadURL does not quote the URL, which may hold a password.
var ErrBadURL = errors.New("the NATS server's URL must be like nats://HOST:4222")

// ListenAt sets the embedded server's host and port from HOST:PORT. An empty host is every interface.
func (o *Options) ListenAt(address string) error {
	host, port, err := net.SplitHostPort(address)
	number, badPort := strconv.ParseUint(port, 10, 16)
	if err != nil || badPort != nil {
		return fmt.Errorf("is %.100q; it must be like %s", address, DefaultAddress)
	}
	o.Host, o.Port = cmp.Or(host, "0.0.0.0"), int(number)
	return nil
}

// Check looks at each address that would be used, as [Open] does.
func (o *Options) Check() error {
	hosts := []string{cmp.Or(o.Host, loopback)}
	if o.URL != "" {
		hosts = nil
		for address := range strings.SplitSeq(o.URL, ",") {
			u, err := url.Parse(strings.TrimSpace(address))
			if err != nil || u.Host == "" {
				return ErrBadURL
			}
			hosts = append(hosts, u.Hostname())
		}
	}
	for _, host := range hosts {
		if o.Private && o.Identity == nil && !certs.Loopback(host) {
			return fmt.Errorf("%.100s: %w", host, ErrExposed)
		}
	}
	return nil
}

// Open connects to a user's server, which need not be up yet, or starts the embedded one.
func Open(options Options) (*Broker, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	b, log := &Broker{}, options.Logger
	settings := []nats.Option{
		nats.Name("dray"), nats.MaxReconnects(-1), nats.RetryOnFailedConnect(true), nats.ReconnectWait(500 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		// The default handler writes to standard error by itself.
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", zap.Error(err)) }),
	}
	if options.Private {
		// A cluster could name servers at any address. And a refused certificate would go unmentioned.
		said := ""
		settings = append(settings, nats.IgnoreDiscoveredServers(), nats.ReconnectErrHandler(func(_ *nats.Conn, err error) {
			if cause := rootCause(err).Error(); cause != said {
				said = cause
				log.Warn("cannot reach the NATS server yet", zap.Error(err))
			}
		}))
	}
	if options.Identity != nil && options.URL != "" {
		settings = append(settings, nats.Secure(options.Identity.Client(certs.Board)))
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

// rootCause strips an error of what differs from one try to the next, such as the local port.
func rootCause(err error) error {
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return cause.Err
	}
	return err
}

func (b *Broker) embed(options *Options) (err error) {
	port := options.Port
	if port == 0 {
		port = server.RANDOM_PORT
	}
	// By default it would listen on every interface, and acknowledge what is not yet on disk.
	settings := &server.Options{
		Host: cmp.Or(options.Host, loopback), Port: port, Authorization: options.Token, NoSigs: true,
		JetStream: true, StoreDir: options.Dir, SyncAlways: !options.Scratch, TLSConfig: options.TLS,
	}
	if options.Identity != nil {
		settings.TLSConfig, settings.TLSVerify = options.Identity.Server(), true
	}
	if b.embedded, err = server.NewServer(settings); err != nil {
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

// Connected says why there is no connection just now, if there is none.
func (b *Broker) Connected() error {
	if connection := b.Conn(); !connection.IsConnected() {
		return errors.Join(errors.New("there is no connection to the NATS server"), connection.LastError())
	}
	return nil
}

// StreamFor returns the stream that holds a subject, and makes it as configured if there is none.
func (b *Broker) StreamFor(ctx context.Context, subject string, config jetstream.StreamConfig) (jetstream.Stream, error) {
	if err := b.Connected(); err != nil {
		return nil, err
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
