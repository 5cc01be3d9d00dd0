package report_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/dray-fleet/dray/internal/browsertest"
	"github.com/dray-fleet/dray/report"
	"github.com/dray-fleet/dray/sim"
)

type visit struct{ browsertest.Visit }

func openPage(browser context.Context, t *testing.T, day *report.Day) visit {
	path := filepath.Join(t.TempDir(), "day.html")
	if err := os.WriteFile(path, written(t, day.WritePage).Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return visit{browsertest.Open(browser, t, "file://"+filepath.ToSlash(path))}
}

func (v visit) sliderMovesTheTrucks() {
	mapAt := func(minute int) string {
		return v.Eval(fmt.Sprintf(`($("#time").value = %d, $("#time").dispatchEvent(new Event("input")), $(".atlas").toDataURL())`, minute))
	}
	if ten := mapAt(600); ten == mapAt(660) || ten != mapAt(600) {
		v.Error("the map does not follow the slider")
	}
	v.Expect(`$("#now").textContent`, "10:00")
}

func TestTheDaysPageInABrowser(t *testing.T) {
	browser := browsertest.Start(t)

	t.Run("awkward", func(t *testing.T) {
		day := awkwardDay()
		v := openPage(browser, t, day)
		v.FitsEveryScreen()
		v.sliderMovesTheTrucks()
		v.Expect(`$(".drivers tbody tr:nth-child(10) th").textContent`, hostileName)
		v.Expect(`[window.hacked, document.images.length]`, ",0")
		v.Expect(`$(".headlines div:last-child dt").textContent`, "Cost of work done")
		v.Expect(`$(".undone tbody").rows.length`, fmt.Sprint(len(day.Plan.Unserved)))

		v.Eval(`$(".rows").focus()`)
		v.Do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown + kb.ArrowRight + "+"))
		v.Expect(`$("#readout").textContent`, "=cmd(), ")
		v.Expect(`$(".rows").scrollWidth > 1.5 * $(".rows").clientWidth`, "true")

		v.Eval(`$("#find").focus()`)
		v.Do(chromedp.KeyEvent(day.Plan.Unserved[0].Order))
		v.Expect(`$("#readout").textContent.endsWith("unserved.")`, "true")

		v.Eval(`$(".late tbody button").click()`)
		v.Expect(`$("#readout").textContent.endsWith($(".late tbody td").textContent + " late.")`, "true")

		before := v.Eval(`($("#play").click(), $("#time").value)`)
		v.Eval(`await new Promise(function wait(moved) { $("#time").value == ` + before + ` ? requestAnimationFrame(() => wait(moved)) : moved() })`)
		v.Expect(`($("#play").click(), $("#play").textContent)`, "Play")
	})

	t.Run("large", func(t *testing.T) {
		v := openPage(browser, t, played(sure(sim.Scenario{Number: 4, Scale: 10}.Generate(1))))
		v.FitsEveryScreen()
		v.sliderMovesTheTrucks()
		v.Eval(`$(".rows").focus()`)
		v.Do(chromedp.KeyEvent(kb.End))
		v.Expect(`[$(".drivers tbody").rows.length, $(".rows").scrollTop > 7000, $("#readout").textContent]`, "370,true,T370")
		t.Log("milliseconds to redraw:", v.Eval(`(() => {
			const began = performance.now();
			for (let i = 0; i < 20; i++) ($("#time").value = 600 + i, $("#time").dispatchEvent(new Event("input")));
			return (performance.now() - began) / 20;
		})()`))
	})

	t.Run("small", func(t *testing.T) {
		v := openPage(browser, t, played(sure(sim.Scenario{Number: 2}.Generate(1))))
		v.Eval(`$(".drivers tbody button").click()`)
		v.Expect(`$("#readout").textContent`, "T1")
		v.FitsEveryScreen()

		// A click in the middle of the third row chooses that truck, at that time.
		var x, y float64
		sure(fmt.Sscan(v.Eval(`((box) => box.left + box.width / 2 + " " + (box.top + 104))($(".rows").getBoundingClientRect())`), &x, &y))
		v.Do(chromedp.MouseClickXY(x, y))
		v.Expect(`[Math.abs($("#time").value - $("#time").min / 2 - $("#time").max / 2) < 60, $("#readout").textContent]`, "true,T3")
	})

	t.Run("empty", func(t *testing.T) {
		day := sure(sim.Scenario{Number: 1}.Generate(1))
		day.Orders = nil
		openPage(browser, t, played(day)).Expect(`$("#readout").textContent`, "Trucks now: 2 without an order.")
	})
}
