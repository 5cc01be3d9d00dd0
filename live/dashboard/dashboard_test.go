package dashboard_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/dray-fleet/dray/internal/browsertest"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/feed"
	"github.com/dray-fleet/dray/live/internal/livetest"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/sim"
)

const hostile = `<img src=x onerror="window.hacked=1">/?#`

// A planner is a visit by someone who confirms whatever is asked.
type planner struct{ browsertest.Visit }

func (p planner) fill(selector, value string) {
	p.Helper()
	p.Await(fmt.Sprintf(`$(%q)`, selector))
	p.Eval(fmt.Sprintf(`["input", "change"].forEach((kind) => Object.assign($(%q), {value: %q}).dispatchEvent(new Event(kind)))`, selector, value))
}

func (p planner) press(within, text string) {
	p.Helper()
	button := fmt.Sprintf(`[...$(%q).querySelectorAll("button")].find((b) => b.textContent === %q)`, within, text)
	p.Await(button)
	p.Eval(`(window.confirm = () => true, ` + button + `.click())`)
}

// choose picks a file with some text in the open form, and saves that.
func (p planner) choose(text string) {
	p.Helper()
	p.Eval(fmt.Sprintf(`((files) => { files.items.add(new File([%q], "sheet.csv")); $("#ask [name=file]").files = files.files })(new DataTransfer())`, text))
	p.Await(`!$("#ask-save").disabled`)
	p.press("#ask", "Save")
}

func (p planner) sees(selector, text string) {
	p.Helper()
	p.Await(fmt.Sprintf(`$(%q)?.innerText.includes(%q)`, selector, text))
}

func TestTheDashboardInABrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a browser")
	}
	browser := browsertest.Start(t)

	t.Run("dispatching", func(t *testing.T) {
		options := livetest.Options(t.TempDir())
		options.Stepped, options.Speed, options.Play = false, 1, sim.Options{}
		options.Desk.AcceptWithin = desk.DefaultAcceptWithin
		site := livetest.Start(t, options)
		p := planner{browsertest.Open(browser, t, site.URL, "status of 422", "data:image/svg")} // That is the browser's own icon in a time field.
		p.sees("#readout", "2 idle")

		p.press("header", "Add an order")
		p.Await(`$("#new").open`)
		p.fill("[name=order]", hostile)
		p.fill("[name=deadline]", "06:30")
		p.fill("[name=origin] [data-part=name]", "yard")
		p.fill("[name=destination] [data-part=lat]", "5.5")
		p.fill("[name=destination] [data-part=lon]", "51.7")
		p.press("#new", "Add")
		p.sees("#new .error", "are lat and lon swapped?")
		p.FitsEveryScreen()
		p.fill("[name=destination] [data-part=lat]", "51.7")
		p.fill("[name=destination] [data-part=lon]", "5.5")
		p.press("#new", "Add")
		p.sees("#order-summary", "award 1")
		first := p.Eval(`$("#order-summary").innerText.match(/on (T\d)/)[1]`)
		other := map[string]string{"T1": "T2", "T2": "T1"}[first]
		p.sees("#order-why", "it bid")
		p.press("#order", "Driver accepts")
		p.sees("#order-summary", "published on "+first)
		p.press("#order", "Close")

		p.fill("#truck", first)
		p.press("#truck-actions", "Mark a breakdown")
		p.sees("#orders tbody", other)
		p.press("#truck-actions", "Back in service")
		p.sees("#readout", "idle")

		p.press("#orders", hostile)
		p.sees("#order-summary", other+", award 2")
		p.sees("#order-why", "its truck broke down")
		p.fill("#pin", first)
		p.sees("#order-summary", first+", award 3, pinned to "+first)
		p.press("#order", "New deadline")
		p.fill("#ask [name=time]", "07:45")
		p.press("#ask", "Save")
		p.sees("#order-summary", "due 07:45")
		p.press("#order", "Cancel the order")
		p.sees("#order-summary", "cancelled")
		p.press("#order", "Close")

		p.press("#truck-actions", "Report a delay")
		p.fill("#ask [name=minutes]", "20")
		p.press("#ask", "Save")
		p.Await(`!$("#ask").open`)
		site.Want("GET /v1/events?after=0&event=delayed&wait=false", "", http.StatusOK, "by 20 minutes")

		p.press("main", "Add one")
		p.fill("#ask [name=until]", "01:00")
		p.press("#ask", "Save")
		p.sees("#holdups", "to 01:00 +1")

		p.press("main", "Load a spreadsheet")
		p.choose("id,origin,destination,deadline,handling\nS1,yard,yard,,10")
		p.sees("#ask .error", "row 2")
		p.fill("#ask [name=day]", "1")
		p.choose("id,origin,destination,deadline,handling\nS1,yard,yard,9:00,10")
		p.sees("#toast", "1 created")
		p.sees("#orders", "09:00 +1")
		p.press("main", "Load a spreadsheet")
		p.fill("#ask [name=kind]", "1")
		p.choose("order,truck\nS1,T2")
		p.sees("#toast", "1 published")
		p.fill("#find", "onerror")
		p.sees("#orders", "cancelled")

		p.fill("#policies select", "attention")
		p.sees("#toast", "now follow attention")
		site.Want("GET /v1/policies", "", http.StatusOK, "'region':'attention'")
		p.Expect(`[window.hacked, document.images.length]`, ",0")
		site.Audit()
	})

	t.Run("busy", func(t *testing.T) {
		day, err := feed.DemoDay(1)
		if err != nil {
			t.Fatal(err)
		}
		options := livetest.Options(t.TempDir())
		options.Fleet, options.Play, options.Desk.SimulatedDrivers = day, sim.Options{Market: market.Trading, Dials: market.Dials{Rounds: new(2.0)}}, true
		site := livetest.Start(t, options)
		if err := site.Change(func(d *desk.Desk) error { return feed.PostDemoDay(d, 1) }); err != nil {
			t.Fatal(err)
		}
		site.At(640)
		site.Report("T7", "breakdown", "", desk.Applied)
		site.Want("POST /v1/holdups", `{"id": "gate", "place": "veghel", "until": 780, "minutes": 25}`, http.StatusOK)
		site.At(660)
		if err := site.Change(func(d *desk.Desk) error {
			d.Notify("12 new, 0 amended, 0 unchanged, 1 refused, 0 missing", desk.Notice{
				Source: "monday.xlsx", Trouble: true, Faults: []desk.Fault{{Row: 7, ID: "C1061", Field: "deadline", Problem: "is missing"}},
			})
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		site.Token = strings.Repeat("s3cret", 3)
		site.Restart()

		p := planner{browsertest.Open(browser, t, site.URL, "status of 401", "data:image/svg")}
		p.Await(`$("#login").open`)
		p.Do(chromedp.SendKeys("#token", site.Token+"\r"))
		p.sees("#readout", "1 broken down")
		p.sees("#holdups", "25 min delay, 10:40 to 13:00")
		p.sees("#unread", "monday.xlsx")
		p.FitsEveryScreen()
		p.press("#unread", "Read the notices")
		p.Await(`!$("#unread p")`)
		t.Run("holdup", func(t *testing.T) {
			p.T = t
			p.press("main", "Add one")
			p.sees("#ask", "Until")
			p.FitsEveryScreen()
			p.press("#ask", "Close")
		})
		t.Run("order", func(t *testing.T) {
			p.T = t
			p.fill("#truck", "T9")
			p.Await(`$("#orders .tentative")`)
			p.Eval(`$("#orders tr:has(.tentative) button").click()`)
			p.sees("#order-why", "is out of service")
			p.FitsEveryScreen()
		})
	})
}
