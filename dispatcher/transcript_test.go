package dispatcher_test

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
)

// A conversation plays the world and the trucks against a board, one command at
// a time. Its day has the region trucks T0 and T1, the port truck T2, and the
// long orders O0 to O4, due in that order, of which O4 goes to the port.
type conversation struct {
	t       *testing.T
	setup   *freight.Setup
	options dispatcher.Options
	board   *dispatcher.Board
	now     float64
	// tenders are those that the last command sent.
	tenders []market.Tender
}

func newConversation(t *testing.T) *conversation {
	here := freight.Place{Lat: 51, Lon: 5, Zone: freight.Region, Service: freight.Decoupling}
	day := &freight.Day{}
	for i, truckType := range []string{freight.Region, freight.Region, freight.Port} {
		day.Trucks = append(day.Trucks, freight.Truck{ID: fmt.Sprint("T", i), Type: truckType, Home: here})
	}
	for i := range 5 {
		day.Orders = append(day.Orders, freight.Order{ID: fmt.Sprint("O", i), Origin: here, Destination: here, Deadline: float64(100 + i), Handling: 200})
	}
	day.Orders[4].Destination.Zone = freight.Port
	setup, err := freight.Compile(day)
	if err != nil {
		t.Fatal(err)
	}
	c := &conversation{t: t, setup: setup, board: dispatcher.New(setup.Rules, dispatcher.Options{})}
	for i, state := range setup.Trucks {
		c.board.Join(market.Join{Truck: int32(i), Scope: policy.Scope{Urgent: policy.All}, State: state})
	}
	return c
}

// number reads the number in a word such as T1, O2, v3, r4 or e5.
func (c *conversation) number(word string) int32 {
	n, err := strconv.Atoi(word[1:])
	if err != nil {
		c.t.Fatal(err)
	}
	return int32(n)
}

func (c *conversation) numbers(words []string) (numbers []int32) {
	for _, word := range words {
		numbers = append(numbers, c.number(word))
	}
	return numbers
}

// say carries out one command and returns what the board sends.
func (c *conversation) say(command string) []string {
	var out market.Outbox
	var lines []string
	words := strings.Fields(command)
	news := market.News{Now: c.now}
	report := func(what market.Happening, truck, order int32) {
		news.Reports = append(news.Reports, market.Report{What: what, Truck: truck, Order: order, State: c.setup.Trucks[truck]})
	}
	hear := func() { c.board.Hear(&news, &out) }
	switch args := words[1:]; words[0] {
	case "ready":
		for _, truck := range c.numbers(args) {
			report(market.Ready, truck, freight.Nobody)
		}
		hear()
	case "finish":
		report(market.Finished, c.number(args[0]), c.number(args[1]))
		hear()
	case "breakdown":
		report(market.BrokeDown, c.number(args[0]), freight.Nobody)
		hear()
	case "post":
		for _, order := range c.numbers(args) {
			news.Posts = append(news.Posts, &c.setup.Jobs[order])
		}
		hear()
	case "hasten":
		job := c.setup.Jobs[c.number(args[0])].Amended()
		job.Deadline, news.Posts = 0, []*freight.Job{job}
		hear()
	case "withdraw":
		news.Withdrawals = c.numbers(args)
		hear()
	case "next":
		if c.now = c.board.Wake(); math.IsInf(c.now, 1) {
			c.now = news.Now
			return []string{"nothing to do"}
		}
		news.Now = c.now
		lines = append(lines, fmt.Sprint("at ", c.now))
		hear()
	case "market":
		c.options.Market = args[0]
		c.restart()
	case "talk": // the trucks quote until the talks end
		for out.Tenders = c.tenders; c.board.Ledger().Unsettled.News > 0; hear() {
			for _, tender := range out.Tenders {
				var quote market.Quote
				tender.Answer(&schedule.Pricer{}, c.setup.Rules, &schedule.Holder{State: c.setup.Trucks[tender.Truck]}, &quote)
				c.board.Quote(&quote)
			}
			if out.Reset(); !c.board.Settled() {
				return []string{"stuck"}
			}
		}
	case "bid": // bid T0 e0 r1 O2 O3=VALUE O4=VALUE@LEAVE
		bid := market.Bid{Truck: c.number(args[0]), Stamp: market.Stamp{Epoch: uint32(c.number(args[1])), Round: uint64(c.number(args[2]))}}
		for _, word := range args[3:] {
			var offer market.Offer
			if n, err := fmt.Sscanf(word, "O%d=%g@%g", &offer.Order, &offer.Value, &offer.Leave); n == 0 {
				c.t.Fatal(err)
			}
			bid.Offers = append(bid.Offers, offer)
		}
		c.board.Bid(&bid, &out)
	case "ack": // ack T0 e0 v1
		truck := c.number(args[0])
		c.board.Ack(&market.Ack{
			Truck: truck, Stamp: market.Stamp{Epoch: uint32(c.number(args[1]))}, Version: uint32(c.number(args[2])), Outlook: c.setup.Trucks[truck],
		}, &out)
	case "trade": // trade T0 v1 O2 O3, T1 v0
		var trade market.Trade
		for part := range strings.SplitSeq(strings.Join(args, " "), ",") {
			n := c.numbers(strings.Fields(part))
			trade.Changes = append(trade.Changes, market.Change{Truck: n[0], Version: uint32(n[1]), Orders: n[2:]})
		}
		lines = append(lines, c.board.Trade(&trade, &out).String())
	case "expire":
		c.board.Expire(&out)
	case "takeover":
		c.board.TakeOver(&out)
	case "ledger":
		for i, e := range c.board.Ledger().Orders {
			if status := []string{"", "open", "claimed", "awarded to T%d", "fixed for T%d", "done by T%d"}[e.Status]; status != "" {
				lines = append(lines, fmt.Sprintf("O%d %s", i, strings.Replace(status, "%d", fmt.Sprint(e.Owner), 1)))
			}
		}
	default:
		c.t.Fatalf("unknown command %q", command)
	}
	c.tenders = out.Tenders
	return append(lines, describe(&out)...)
}

func describe(out *market.Outbox) (lines []string) {
	list := func(jobs []*freight.Job) (text string) {
		for _, job := range jobs {
			text += fmt.Sprint(" O", job.Order)
		}
		return text
	}
	for _, d := range out.Dispatches {
		lines = append(lines, fmt.Sprintf("dispatch T%d v%d O%d", d.Truck, d.Version, d.Job.Order))
	}
	for _, a := range out.Awards {
		lines = append(lines, fmt.Sprintf("award T%d e%d v%d%s", a.Truck, a.Epoch, a.Version, list(a.Schedule)))
	}
	for _, c := range out.Calls {
		lines = append(lines, fmt.Sprintf("call T%d e%d r%d%s", c.Truck, c.Epoch, c.Round, list(c.Jobs)))
	}
	for _, t := range out.Tenders {
		lines = append(lines, fmt.Sprintf("tender T%d e%d%s", t.Truck, t.Epoch, list(t.Keep)))
	}
	return lines
}

// restart replaces the board with one restored from its saved ledger.
func (c *conversation) restart() {
	var saved bytes.Buffer
	var ledger dispatcher.Ledger
	if err := errors.Join(gob.NewEncoder(&saved).Encode(c.board.Ledger()), gob.NewDecoder(&saved).Decode(&ledger)); err != nil {
		c.t.Fatal(err)
	}
	c.board = dispatcher.Restore(c.setup.Rules, ledger, c.options)
}

// TestTranscripts plays each file of testdata. A line is a command, and the
// indented lines under it are the board's answer. A board that is saved and
// restored after every command must answer the same.
func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no transcripts", err)
	}
	for _, path := range paths {
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, restarts := range []bool{false, true} {
			t.Run(fmt.Sprint(filepath.Base(path), "/restarts=", restarts), func(t *testing.T) {
				c := newConversation(t)
				var got strings.Builder
				for line := range strings.Lines(string(want)) {
					if strings.HasPrefix(line, " ") {
						continue
					}
					if got.WriteString(line); strings.TrimSpace(line) == "" || line[0] == '#' {
						continue
					}
					for _, answer := range c.say(line) {
						got.WriteString("  " + answer + "\n")
					}
					if restarts {
						c.restart()
					}
				}
				if got.String() != string(want) {
					t.Errorf("the conversation went:\n%s", &got)
				}
			})
		}
	}
}
