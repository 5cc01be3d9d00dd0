package report_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/dray-fleet/dray/report"
	"github.com/dray-fleet/dray/sim"
)

var screenshots = flag.String("screenshots", "", "save pictures of the day's page in this `folder`")

func startBrowser(t *testing.T) context.Context {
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

// A visit is a page in a tab. Any error in its console, and any request, fails the test.
type visit struct {
	*testing.T
	tab context.Context
}

func openPage(browser context.Context, t *testing.T, day *report.Day) visit {
	path := filepath.Join(t.TempDir(), "day.html")
	if err := os.WriteFile(path, written(t, day.WritePage).Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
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
		if len(heard) != 1 || !strings.HasSuffix(heard[0], "/day.html") {
			t.Errorf("want only the request for the page, got %q", heard)
		}
	})
	v := visit{t, tab}
	v.do(chromedp.EmulateViewport(1400, 900), chromedp.Navigate("file://"+filepath.ToSlash(path)))
	return v
}

func (v visit) do(steps ...chromedp.Action[chromedp.Void]) {
	v.Helper()
	if err := chromedp.Do(v.tab, steps...); err != nil {
		v.Fatal(err)
	}
}

// eval runs a script, in which $ finds an element, once the page has been drawn.
func (v visit) eval(script string) string {
	v.Helper()
	const frame = `(async ($) => { await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))); return String(%s) })((s) => document.querySelector(s))`
	text, err := chromedp.Run(v.tab, chromedp.Evaluate[string](fmt.Sprintf(frame, script), chromedp.EvalAwaitPromise))
	if err != nil {
		v.Fatal(err)
	}
	return text
}

func (v visit) expect(script, want string) {
	v.Helper()
	if got := v.eval(script); !strings.HasPrefix(got, want) {
		v.Errorf("%s is %q, want it to begin %q", script, got, want)
	}
}

func (v visit) fitsEveryScreen() {
	for _, width := range []int64{390, 1400} {
		v.do(chromedp.EmulateViewport(width, 900))
		v.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
		if *screenshots != "" {
			name := fmt.Sprintf("%s-%d.png", filepath.Base(v.Name()), width)
			if err := os.WriteFile(filepath.Join(*screenshots, name), sure(chromedp.Run(v.tab, chromedp.FullScreenshot(100))), 0o600); err != nil {
				v.Fatal(err)
			}
		}
	}
}

func (v visit) sliderMovesTheTrucks() {
	mapAt := func(minute int) string {
		return v.eval(fmt.Sprintf(`($("#time").value = %d, $("#time").dispatchEvent(new Event("input")), $(".atlas").toDataURL())`, minute))
	}
	if ten := mapAt(600); ten == mapAt(660) || ten != mapAt(600) {
		v.Error("the map does not follow the slider")
	}
	v.expect(`$("#now").textContent`, "10:00")
}

func TestTheDaysPageInABrowser(t *testing.T) {
	browser := startBrowser(t)

	t.Run("awkward", func(t *testing.T) {
		day := awkwardDay()
		v := openPage(browser, t, day)
		v.fitsEveryScreen()
		v.sliderMovesTheTrucks()
		v.expect(`$(".drivers tbody tr:nth-child(10) th").textContent`, hostileName)
		v.expect(`[window.hacked, document.images.length]`, ",0")
		v.expect(`$(".headlines div:last-child dt").textContent`, "Cost of work done")
		v.expect(`$(".undone tbody").rows.length`, fmt.Sprint(len(day.Plan.Unserved)))

		v.eval(`$(".rows").focus()`)
		v.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown + kb.ArrowRight + "+"))
		v.expect(`$("#readout").textContent`, "=cmd(), ")
		v.expect(`$(".rows").scrollWidth > 1.5 * $(".rows").clientWidth`, "true")

		v.eval(`$("#find").focus()`)
		v.do(chromedp.KeyEvent(day.Plan.Unserved[0].Order))
		v.expect(`$("#readout").textContent.endsWith("unserved.")`, "true")

		v.eval(`$(".late tbody button").click()`)
		v.expect(`$("#readout").textContent.endsWith($(".late tbody td").textContent + " late.")`, "true")

		before := v.eval(`($("#play").click(), $("#time").value)`)
		v.eval(`await new Promise(function wait(moved) { $("#time").value == ` + before + ` ? requestAnimationFrame(() => wait(moved)) : moved() })`)
		v.expect(`($("#play").click(), $("#play").textContent)`, "Play")
	})

	t.Run("large", func(t *testing.T) {
		v := openPage(browser, t, played(sure(sim.Scenario{Number: 4, Scale: 10}.Generate(1))))
		v.fitsEveryScreen()
		v.sliderMovesTheTrucks()
		v.eval(`$(".rows").focus()`)
		v.do(chromedp.KeyEvent(kb.End))
		v.expect(`[$(".drivers tbody").rows.length, $(".rows").scrollTop > 7000, $("#readout").textContent]`, "370,true,T370")
		t.Log("milliseconds to redraw:", v.eval(`(() => {
			const began = performance.now();
			for (let i = 0; i < 20; i++) ($("#time").value = 600 + i, $("#time").dispatchEvent(new Event("input")));
			return (performance.now() - began) / 20;
		})()`))
	})

	t.Run("small", func(t *testing.T) {
		v := openPage(browser, t, played(sure(sim.Scenario{Number: 2}.Generate(1))))
		v.eval(`$(".drivers tbody button").click()`)
		v.expect(`$("#readout").textContent`, "T1")
		v.fitsEveryScreen()

		// A click in the middle of the third row chooses that truck, at that time.
		var x, y float64
		sure(fmt.Sscan(v.eval(`((box) => box.left + box.width / 2 + " " + (box.top + 104))($(".rows").getBoundingClientRect())`), &x, &y))
		v.do(chromedp.MouseClickXY(x, y))
		v.expect(`[Math.abs($("#time").value - $("#time").min / 2 - $("#time").max / 2) < 60, $("#readout").textContent]`, "true,T3")
	})

	t.Run("empty", func(t *testing.T) {
		day := sure(sim.Scenario{Number: 1}.Generate(1))
		day.Orders = nil
		openPage(browser, t, played(day)).expect(`$("#readout").textContent`, "Trucks now: 2 without an order.")
	})
}
