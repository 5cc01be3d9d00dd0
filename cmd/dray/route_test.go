package main

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"
)

func TestAnInterruptedSearchGivesItsBestRoutes(t *testing.T) {
	// On a busy machine, an early interruption may come before the first routes.
	for wait := 20 * time.Millisecond; wait < 10*time.Second; wait *= 2 {
		ctx, interrupt := context.WithCancel(t.Context())
		time.AfterFunc(wait, interrupt)
		var routes strings.Builder
		cmd := routeCommand()
		cmd.SetArgs([]string{"-", "--capacity", "1", "--rounds", "2000000000", "--format", "sol"})
		cmd.SetIn(strings.NewReader("id,x,y,demand\ndepot,0,0,0\na,3,4,1\n"))
		cmd.SetOut(&routes)
		cmd.SetErr(io.Discard)
		if err := cmd.ExecuteContext(ctx); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		if strings.Contains(routes.String(), "Cost 10\n") {
			return
		}
	}
	t.Error("no routes were printed")
}
