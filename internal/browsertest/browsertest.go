// Package browsertest drives pages in headless Chromium, for tests.
package browsertest

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save pictures of the pages in this `folder`")

// Start starts a browser, which ends with the test. Outside CI, the test is skipped if there is none.
func Start(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("chromium is not on PATH")
	} else if err != nil {
		t.Fatal(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, name := range []string{"disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "no-first-run"} {
		options = append(options, chromedp.Flag(name, true))
	}
	ctx, giveUp := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(giveUp)
	ctx, release := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(release)
	ctx, quit := chromedp.NewContext(ctx)
	t.Cleanup(quit)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// A Visit is a page in a tab.
type Visit struct {
	*testing.T
	tab context.Context
}

// Open visits a URL. The test fails on any error in the console, and on any
// request, that does not begin with the URL or hold one of the expected texts.
func Open(browser context.Context, t *testing.T, url string, expected ...string) Visit {
	tab, closeTab := chromedp.NewContext(browser)
	var mu sync.Mutex
	var heard []string
	err := chromedp.Listen(tab, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			heard = append(heard, fmt.Sprintf("%+v", e.ExceptionDetails.Exception))
		case *runtime.EventConsoleAPICalled:
			heard = append(heard, "console."+string(e.Type))
		case *log.EventEntryAdded:
			if e.Entry.Level == log.EntryLevelError {
				heard = append(heard, e.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			heard = append(heard, e.Request.URL)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		closeTab()
		mu.Lock()
		defer mu.Unlock()
		for _, text := range heard {
			if !strings.HasPrefix(text, url) && !slices.ContainsFunc(expected, func(e string) bool { return strings.Contains(text, e) }) {
				t.Errorf("want only requests for the page, got %q", text)
			}
		}
	})
	v := Visit{t, tab}
	v.Do(chromedp.EmulateViewport(1400, 900), chromedp.Navigate(url))
	return v
}

// Do takes some steps.
func (v Visit) Do(steps ...chromedp.Action[chromedp.Void]) {
	v.Helper()
	if err := chromedp.Do(v.tab, steps...); err != nil {
		v.Fatal(err)
	}
}

// Eval runs a script, in which $ finds an element, once the page has been drawn.
func (v Visit) Eval(script string) string {
	v.Helper()
	const frame = `(async ($) => { await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))); return String(%s) })((s) => document.querySelector(s))`
	text, err := chromedp.Run(v.tab, chromedp.Evaluate[string](fmt.Sprintf(frame, script), chromedp.EvalAwaitPromise))
	if err != nil {
		v.Fatal(err)
	}
	return text
}

// Expect demands how a script's result begins.
func (v Visit) Expect(script, want string) {
	v.Helper()
	if got := v.Eval(script); !strings.HasPrefix(got, want) {
		v.Errorf("%s is %q, want it to begin %q", script, got, want)
	}
}

// FitsEveryScreen demands that the page scrolls only down, on a phone and on a desktop.
func (v Visit) FitsEveryScreen() {
	for _, width := range []int64{390, 1400} {
		v.Do(chromedp.EmulateViewport(width, 900))
		v.Expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
		if *screenshots != "" {
			name := fmt.Sprintf("%s-%d.png", filepath.Base(v.Name()), width)
			picture, err := chromedp.Run(v.tab, chromedp.FullScreenshot(100))
			if err := cmp.Or(err, os.WriteFile(filepath.Join(*screenshots, name), picture, 0o600)); err != nil {
				v.Fatal(err)
			}
		}
	}
}

// Await waits until a script's result is true.
func (v Visit) Await(script string) {
	v.Helper()
	for giveUp := time.Now().Add(time.Minute); v.Eval("!!("+script+")") != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			v.Fatalf("%s stays false on a page that reads:\n%s", script, v.Eval("document.body.innerText"))
		}
	}
}
