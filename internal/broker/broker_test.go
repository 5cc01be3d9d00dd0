package broker_test

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/internal/broker"
)

func TestTheEmbeddedServerIsOnLoopbackBehindItsToken(t *testing.T) {
	b, err := broker.Open(broker.Options{Dir: t.TempDir(), Token: "secret", Logger: zap.NewNop()})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	address, err := url.Parse(b.EmbeddedURL())
	if err != nil || address.Hostname() != "127.0.0.1" {
		t.Fatalf("it is at %v: %v", address, err)
	}
	if _, err := nats.Connect(b.EmbeddedURL()); err == nil {
		t.Error("a client without the token got in")
	}
	port, _ := strconv.Atoi(address.Port())
	if _, err := broker.Open(broker.Options{Dir: t.TempDir(), Port: port, Logger: zap.NewNop()}); err == nil || !strings.Contains(err.Error(), address.Port()) {
		t.Errorf("a second server on its port gave %v", err)
	}
}

func TestABadURLsPasswordIsNotRepeated(t *testing.T) {
	if _, err := broker.Open(broker.Options{URL: "nats://me:hunter2@[nowhere", Logger: zap.NewNop()}); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestAnEmbeddedServerWithTLSTakesNothingInTheClear(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // It has a certificate, and a client that trusts it.
	defer lender.Close()
	b, err := broker.Open(broker.Options{Dir: t.TempDir(), Token: "secret", TLS: &tls.Config{Certificates: lender.TLS.Certificates}, Logger: zap.NewNop()})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	if err := b.Connected(); err != nil {
		t.Error(err)
	}
	client, err := nats.Connect(b.EmbeddedURL(), nats.Token("secret"), nats.Secure(lender.Client().Transport.(*http.Transport).TLSClientConfig))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if !client.TLSRequired() {
		t.Error("TLS is optional")
	}
}
