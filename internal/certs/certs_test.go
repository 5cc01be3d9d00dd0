package certs_test

import (
	"crypto/tls"
	"errors"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/internal/certs"
)

func issue(t *testing.T, workers ...string) (dir string, load func(name string) *certs.Identity) {
	t.Helper()
	dir = t.TempDir()
	if _, err := certs.Issue(dir, workers, 1); err != nil {
		t.Fatal(err)
	}
	return dir, func(name string) *certs.Identity {
		id, err := certs.Load(certs.File(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
}

// handshake returns the client's name, as the server has verified it.
func handshake(t *testing.T, client, server *tls.Config) (string, error) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // the test is over
	called := make(chan error)
	go func() {
		conn, err := tls.Dial("tcp", listener.Addr().String(), client)
		if err == nil {
			defer conn.Close() //nolint:errcheck // the test is over
		}
		called <- err
	}()
	raw, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	conn := tls.Server(raw, server)
	err = conn.Handshake()
	state := conn.ConnectionState()
	_ = raw.Close()
	return certs.PeerName(&state), errors.Join(err, <-called)
}

func TestOnlyTheRightMachinesShakeHands(t *testing.T) {
	_, ours := issue(t, "north", "south")
	_, theirs := issue(t, "north")
	bare := ours("north").Client(certs.Board)
	bare.Certificates = nil
	foreign := ours("north").Client(certs.Board)
	foreign.Certificates = theirs("north").Client(certs.Board).Certificates
	for what, c := range map[string]struct {
		client       *tls.Config
		server, want string
	}{
		"a worker calls the board":      {ours("north").Client(certs.Board), certs.Board, "north"},
		"the board calls a worker":      {ours(certs.Board).Client("north"), "north", certs.Board},
		"no certificate":                {bare, certs.Board, ""},
		"another authority's":           {foreign, certs.Board, ""},
		"a worker calls a worker":       {ours("north").Client("south"), "south", ""},
		"a worker answers as the board": {ours("north").Client(certs.Board), "south", ""},
		"a worker answers as another":   {ours(certs.Board).Client("north"), "south", ""},
	} {
		if got, err := handshake(t, c.client, ours(c.server).Server()); (err != nil) != (c.want == "") || err == nil && got != c.want {
			t.Errorf("%s: got %q, %v; want %q", what, got, err, c.want)
		}
	}
}

func TestIssuingAgainOnlyAdds(t *testing.T) {
	dir, load := issue(t, "north")
	board := load(certs.Board)
	if made, err := certs.Issue(dir, []string{"north", "south"}, 1); err != nil || len(made) != 1 {
		t.Fatalf("made %v, %v", made, err)
	}
	if _, err := handshake(t, load("south").Client(certs.Board), board.Server()); err != nil {
		t.Error(err)
	}
	if _, err := certs.Load(certs.File(dir, "authority")); err == nil {
		t.Error("the authority's file passed for a machine's")
	}
	if err := os.Remove(certs.File(dir, "authority")); err != nil {
		t.Fatal(err)
	}
	if _, err := certs.Issue(dir, []string{"east"}, 1); err == nil || !strings.Contains(err.Error(), "is missing") {
		t.Errorf("without the authority: %v", err)
	}
	for _, name := range []string{"", "../up", "North", "board", "authority", "a.b"} {
		if _, err := certs.Issue(t.TempDir(), []string{name}, 1); err == nil {
			t.Errorf("%q named a worker", name)
		}
	}
}

func TestARevokedWorkerStaysOutAndTheOthersKeepTheirFiles(t *testing.T) {
	dir, load := issue(t, "north", "south")
	north, south := load("north").Client(certs.Board), load("south").Client(certs.Board)
	if err := certs.Revoke(dir, []string{"north"}); err != nil {
		t.Fatal(err)
	}
	for _, board := range []string{"as revoked", "renewed"} {
		if _, err := handshake(t, north, load(certs.Board).Server()); err == nil {
			t.Errorf("the board's file, %s, lets north in", board)
		}
		if _, err := handshake(t, south, load(certs.Board).Server()); err != nil {
			t.Errorf("the board's file, %s: %v", board, err)
		}
		removed := os.Remove(certs.File(dir, certs.Board))
		if _, err := certs.Issue(dir, []string{"south"}, 1); errors.Join(removed, err) != nil {
			t.Fatal(removed, err)
		}
	}
	if _, err := certs.Issue(dir, []string{"north"}, 1); err == nil {
		t.Error("the name was issued again")
	}
}
