package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/feed"
)

func feedCommand() *cobra.Command {
	replay := feed.Replay{Client: &feed.Client{}}
	var tokenFile string
	cmd := &cobra.Command{
		Use:   "feed DAY",
		Short: "Replay a day file into a running service",
		Long: "Posts a day's orders to dray serve, which holds each back until its release. If the service runs with\n" +
			"--clock simulated, it also moves that clock, instant by instant, to the end of the work, and plays the\n" +
			"day's breakdowns, cancellations and new deadlines. Its terminal delays become holdups, on any clock.\n" +
			"Feeding a day twice changes nothing.",
		Example: `  dray feed day.json
  dray feed day.json --to https://dray.example:8443 --token-file token
  dray feed tuesday.json --next-day --prefix tue-`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if to, err := url.Parse(replay.Client.URL); err != nil || to.Scheme != "http" && to.Scheme != "https" {
				return badInputf("--to must be a URL such as http://%s", defaultAddress)
			}
			if !(replay.Rate == 0 || replay.Rate >= 0.001) {
				return badInputf("--rate is %v; it must be at least 0.001", replay.Rate)
			}
			if replay.Client.Token, err = readToken(tokenFile); err != nil {
				return badInputf("--token-file: %w", err)
			}
			day, err := dayfile.Load(args[0])
			if err != nil {
				return badInput(err)
			}
			tally, err := replay.Play(cmd.Context(), day)
			if refusal, ok := errors.AsType[*feed.StatusError](err); ok && refusal.Status < http.StatusTooManyRequests {
				return badInput(err)
			} else if err != nil {
				return err
			}
			if tally.Unplayed > 0 {
				cmd.PrintErrf("dray: %d of the day's disruptions were not played\n", tally.Unplayed)
			}
			s := &tally.Status
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Posted %d orders, %d of them new. On %s at %s, %d are done, %d at risk, and the expected lateness is %.0f minutes.\n",
				len(day.Orders), tally.Outcomes[desk.Created], s.Date, dayfile.Date{}.Clock(s.Now), s.Orders[desk.Done], s.AtRisk, s.ExpectedLateness)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&replay.Client.URL, "to", "http://"+defaultAddress, "the service's `URL`")
	flags.StringVar(&tokenFile, "token-file", "", "send the token in `FILE`; also "+tokenVariable)
	flags.StringVar(&replay.Prefix, "prefix", "", "put `TEXT` before every order's id, since a service takes an id only once")
	flags.BoolVar(&replay.NextDay, "next-day", false, "on a simulated clock, first begin the next date with this day's trucks")
	flags.Float64Var(&replay.Rate, "rate", 0, "post the orders one by one, `N` a second (default: in bulk)")
	return cmd
}
