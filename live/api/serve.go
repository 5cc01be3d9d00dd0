package api

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"go.uber.org/zap"
	"golang.org/x/net/netutil"

	"github.com/dray-fleet/dray/internal/certs"
	"github.com/dray-fleet/dray/live"
)

const (
	// MinTokenBytes is the length of the shortest token.
	MinTokenBytes = 16
	// MaxConnections is how many are served at once; more wait.
	MaxConnections = 8192
	// stopTimeout is how long the requests in progress get to finish.
	stopTimeout = 10 * time.Second
)

// A Door is where a service listens, and for whom.
type Door struct {
	// Address is HOST:PORT. Any host but a loopback one needs a token.
	Address string
	Token   string
	// CertFile and KeyFile, if set, turn on TLS.
	CertFile, KeyFile string

	listener net.Listener
	secure   *tls.Config
}

// Open checks the door and starts listening.
func (d *Door) Open() error {
	host, _, err := net.SplitHostPort(d.Address)
	switch {
	case err != nil:
		return fmt.Errorf("the address to listen on must be HOST:PORT: %w", err)
	case d.Token == "" && !certs.Loopback(host):
		return fmt.Errorf("other machines can reach %s, so the service needs a token", d.Address)
	case d.Token != "" && len(d.Token) < MinTokenBytes:
		return fmt.Errorf("the token has %d characters; it needs at least %d", len(d.Token), MinTokenBytes)
	}
	if d.CertFile != "" || d.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(d.CertFile, d.KeyFile)
		if err != nil {
			return fmt.Errorf("the TLS certificate and key: %w", err)
		}
		d.secure = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	listener, err := net.Listen("tcp", d.Address)
	if err != nil {
		return err
	}
	if d.listener = netutil.LimitListener(listener, MaxConnections); d.secure != nil {
		d.listener = tls.NewListener(d.listener, d.secure)
	}
	return nil
}

// TLS returns a copy of an open door's settings for that, or nil if it has none.
func (d *Door) TLS() *tls.Config { return d.secure.Clone() }

// URL returns where an open door is.
func (d *Door) URL() string {
	if d.CertFile != "" {
		return "https://" + d.listener.Addr().String()
	}
	return "http://" + d.listener.Addr().String()
}

// Close stops listening, if [Door.Serve] has not.
func (d *Door) Close() { _ = d.listener.Close() }

// Serve answers at an open door until the context ends, and then lets the requests in progress finish.
func (d *Door) Serve(ctx context.Context, service *live.Service) error {
	if host, _, _ := net.SplitHostPort(d.Address); d.CertFile == "" && !certs.Loopback(host) {
		service.Logger().Warn("without TLS, the token and the orders cross the network in the clear")
	}
	server := &http.Server{
		Handler: Handler(ctx, service, d.Token), ErrorLog: zap.NewStdLog(service.Logger()),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: bodyTimeout, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(d.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
