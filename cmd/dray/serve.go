package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/internal/broker"
	"github.com/dray-fleet/dray/internal/certs"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/api"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/feed"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

const (
	defaultAddress = "127.0.0.1:8080"
	// Secrets come from the environment or a file, since anyone can read a command line.
	tokenVariable = "DRAY_TOKEN"
	natsVariable  = "DRAY_NATS"

	embeddedNATS = "embedded"
	simulated    = "simulated"
	demoSpeed    = 60
)

type serveFlags struct {
	options                         live.Options
	door                            api.Door
	nats                            broker.Options
	roads                           roadFlags
	fleet, mapping, zone, tokenFile string
	mapped                          []string
	clock, drivers, dateOrder       string
	natsURL, natsAddress            string
	prefix, watch                   string
	maxMegabytes                    uint32
	demo                            bool
	hub                             hubFlags
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve --fleet DAY --data DIR",
		Short: "Run the fleet live: orders in, awards out",
		Long: "Runs the board and the trucks on the wall clock, behind an HTTP API and a dashboard. All state is in one\n" +
			"SQLite file in the data folder, and a restart carries on from it. Any address but a loopback one needs\n" +
			"a token, in " + tokenVariable + " or --token-file. SIGTERM or Ctrl-C stops it cleanly.",
		Example: `  dray serve --demo
  dray serve --fleet day.json --data data
  dray serve --fleet day.json --data data --watch inbox --places places.csv --nats embedded
  dray serve --fleet day.json --data replay --clock simulated`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.serve(cmd, a.logger) },
	}
	f.register(cmd.Flags())
	cmd.MarkFlagsOneRequired("data", "demo")
	cmd.MarkFlagsMutuallyExclusive("demo", "fleet")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (f *serveFlags) register(flags *pflag.FlagSet) {
	o := &f.options
	flags.BoolVar(&f.demo, "demo", false, "play generated days at speed, with simulated drivers")
	flags.StringVar(&f.fleet, "fleet", "", "take the trucks, terminals and rules, but not the orders, from a `DAY` file; needed the first time")
	flags.StringVar(&o.Data, "data", "", "keep all state in `DIR`")
	flags.StringVar(&f.zone, "time-zone", "", "the `ZONE` in which dates begin, such as Europe/Amsterdam (default: as last time, or the fleet file's, or this machine's)")

	flags.StringVar(&f.door.Address, "listen", defaultAddress, "listen at `HOST:PORT`")
	flags.StringVar(&f.tokenFile, "token-file", "", "ask every client for the token in `FILE`; also "+tokenVariable)
	flags.StringVar(&f.door.CertFile, "tls-cert", "", "serve HTTPS with the PEM certificate in `FILE`")
	flags.StringVar(&f.door.KeyFile, "tls-key", "", "the `FILE` of the certificate's key")

	flags.StringArrayVar(&o.PolicySpecs, "policy", nil, "`[TYPE=]NAME_OR_FILE`, repeatable, as for dray run; a swap overrides it")
	choiceVar(flags, &o.Play.Market, "market", "how orders are awarded", market.Names()...)
	settingFlags(flags, &o.Play, "rounds", "even", "change-price", "foresight")
	flags.Uint64Var(&o.Play.Seed, "seed", 0, "the seed, `N`, of trading, of the demonstration, and of the policies that draw random numbers")

	flags.BoolVar(&o.Desk.Advisory, "advisory", false, "only propose: nothing is published unless the planner does it")
	flags.BoolVar(&o.Desk.ApproveMoves, "approve-moves", false, "revoke a published order only with the planner's approval")
	flags.Float64Var(&o.Desk.AcceptWithin, "accept-within", desk.DefaultAcceptWithin, "revoke an award that is not accepted `MINUTES` after its truck should set off; 0 for never")
	flags.Float64Var(&o.Desk.Slip, "slip", desk.DefaultSlip, "revoke a waiting award that has become `MINUTES` later than promised; 0 for never")
	flags.IntVar(&o.Desk.MaxOpen, "max-open", desk.DefaultMaxOpen, "refuse new orders beyond `N` unfinished ones")
	flags.Uint32Var(&f.maxMegabytes, "max-journal", 0, "treat the disk as full once the journal has `MEGABYTES` (default: no limit)")
	flags.IntVar(&o.KeepDays, "keep-days", 0, "keep only the last `N` past dates' orders and events (default: all)")

	f.roads.addTo(flags)
	flags.BoolVar(&o.NoRoads, "no-roads", false, "go back to estimated legs, in a data folder that has had road times")

	choiceVar(flags, &f.clock, "clock", "a simulated clock moves only when a feeder says so", "wall", simulated)
	flags.Float64Var(&o.Speed, "speed", 0, fmt.Sprintf("run a simulated clock at `K` times real time, from the first truck's start (%d with --demo)", demoSpeed))
	optionalChoiceVar(flags, &f.drivers, "drivers", "simulated drivers do each award as predicted (default: real on the wall clock only)", "real", simulated)

	f.hub.register(flags, 5*time.Second, "open the market after `DURATION` at the latest, with the workers that have joined")

	flags.StringVar(&f.watch, "watch", "", "take orders from the spreadsheets that appear in `DIR`")
	flags.StringVar(&o.Places, "places", "", "the `FILE` of places that spreadsheets give by name")
	flags.StringVar(&f.mapping, "mapping", "", "take spreadsheets' column names and constants from a TOML `FILE`")
	flags.StringArrayVar(&f.mapped, "map", nil, "name a column as `FIELD=COLUMN`, or give a constant as FIELD:=VALUE; repeatable")
	optionalChoiceVar(flags, &f.dateOrder, "date-order", "how to read a date such as 01/02/2024", "dmy", "mdy", "ymd")

	flags.StringVar(&f.natsURL, "nats", "", "take orders from, and publish awards to, the NATS server at `URL`, or an "+embeddedNATS+" one; also "+natsVariable)
	flags.StringVar(&f.prefix, "nats-prefix", feed.DefaultPrefix, "use the subjects `PREFIX`.orders and PREFIX.awards")
	flags.StringVar(&f.natsAddress, "nats-listen", broker.DefaultAddress, "embed that server at `HOST:PORT`; beyond loopback it needs a token and --tls-cert")
	flags.StringVar(&f.nats.Credentials, "nats-creds", "", "the credentials `FILE` for your server")
	flags.StringVar(&f.nats.CA, "nats-ca", "", "trust the PEM certificates in `FILE` for your server")
}

// readToken returns the token in a file or else in the environment, if any.
func readToken(file string) (string, error) {
	if file == "" {
		return os.Getenv(tokenVariable), nil
	}
	text, err := os.ReadFile(file)
	token := strings.TrimSpace(string(text))
	if err == nil && token == "" {
		err = fmt.Errorf("%s is empty", file)
	}
	return token, err
}

// check refuses flags that would be ignored, and paths that are not there.
func (f *serveFlags) check(flags *pflag.FlagSet) (err error) {
	f.natsURL = cmp.Or(f.natsURL, os.Getenv(natsVariable))
	embedded := f.natsURL == embeddedNATS
	for name, applies := range map[string]bool{
		"nats-prefix": f.natsURL != "", "nats-listen": embedded, "nats-creds": f.natsURL != "" && !embedded, "nats-ca": f.natsURL != "" && !embedded,
	} {
		if flags.Changed(name) && !applies {
			return fmt.Errorf("--%s does not apply with this --nats", name)
		}
	}
	if !regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`).MatchString(f.prefix) {
		return fmt.Errorf("--nats-prefix is %q; it must be words of letters, digits, - and _, with dots between", f.prefix)
	}
	if f.watch != "" {
		if _, err := os.ReadDir(f.watch); err != nil {
			return fmt.Errorf("--watch: %w", err)
		}
	}
	for _, file := range []string{f.options.Places, f.nats.Credentials} {
		if _, err := os.Stat(file); file != "" && err != nil {
			return err
		}
	}
	return sim.CheckSettings(f.options.Play.Market, "--", flags.Changed)
}

// load reads what the flags name, and completes the options.
func (f *serveFlags) load(cmd *cobra.Command) (err error) {
	o := &f.options
	if f.door.Token, err = readToken(f.tokenFile); err != nil {
		return fmt.Errorf("--token-file: %w", err)
	}
	if f.mapping != "" {
		if o.Mapping, err = dayfile.LoadMapping(f.mapping); err != nil {
			return err
		}
	}
	for _, entry := range f.mapped {
		if err := o.Mapping.Set(entry); err != nil {
			return fmt.Errorf("--map: %w", err)
		}
	}
	o.Mapping.DateOrder = cmp.Or(table.DateOrder(f.dateOrder), o.Mapping.DateOrder)
	if zone := cmp.Or(f.zone, o.Mapping.TimeZone); zone != "" {
		if o.Desk.Zone, err = time.LoadLocation(zone); err != nil {
			return fmt.Errorf("--time-zone is %q; it must be an IANA name such as Europe/Amsterdam", zone)
		}
	}
	o.Stepped, o.MaxBytes = f.clock == simulated, int64(f.maxMegabytes)<<20
	if f.demo {
		o.Speed = cmp.Or(o.Speed, demoSpeed)
		o.Fleet, err = feed.DemoDay(o.Play.Seed)
	} else if f.fleet != "" {
		if o.Fleet, err = dayfile.Load(f.fleet); err == nil && len(o.Fleet.Orders) > 0 {
			cmd.PrintErrf("dray: the orders in %s are not loaded; 'dray feed %[1]s' posts them\n", f.fleet)
		}
	}
	if err != nil {
		return err
	}
	if err := f.roads.equip(cmd.Context(), o); err != nil {
		return err
	}
	o.Desk.SimulatedDrivers = f.drivers == simulated || f.drivers == "" && (o.Stepped || o.Speed > 0)
	// An outside program must outlive the signal, until the service has stopped.
	o.Play.Policies, err = policy.ParseMixContext(context.WithoutCancel(cmd.Context()), o.PolicySpecs)
	return err
}

func (f *serveFlags) serve(cmd *cobra.Command, logger *zap.Logger) (err error) {
	if err := f.check(cmd.Flags()); err != nil {
		return badInput(err)
	}
	if err := f.load(cmd); err != nil {
		return badInput(err)
	}
	defer f.options.Play.Policies.Close() //nolint:errcheck // the service has stopped
	if err := f.door.Open(); errors.As(err, new(*net.OpError)) {
		return fmt.Errorf("%w; give another address with --listen", err)
	} else if err != nil {
		return badInput(err)
	}
	defer f.door.Close()
	if err := f.planNATS(); err != nil {
		return badInput(err)
	}
	if f.options.Logger = logger; f.options.Data == "" && f.demo {
		if f.options.Data, err = os.MkdirTemp("", "dray-demo-"); err != nil {
			return err
		}
		defer os.RemoveAll(f.options.Data) //nolint:errcheck // it is a temporary folder
	}
	if f.options.Workers, err = f.hub.open(cmd, logger, nil); err != nil {
		return err
	} else if f.options.Workers != nil {
		defer f.options.Workers.Close()
	}
	service, err := live.Open(f.options)
	if errors.As(err, new(live.OptionError)) {
		return badInput(err)
	} else if err != nil {
		return err
	}
	return errors.Join(f.run(cmd, service), service.Close())
}

// planNATS says which server the feeds use, if any. The door must be open.
func (f *serveFlags) planNATS() error {
	if f.nats.Token = f.door.Token; f.natsURL != embeddedNATS {
		f.nats.URL = f.natsURL
		return f.nats.Check()
	}
	if err := f.nats.ListenAt(f.natsAddress); err != nil {
		return fmt.Errorf("--nats-listen %w", err)
	}
	if certs.Loopback(f.nats.Host) {
		return nil
	}
	// The token is the API's too, so it must not cross the network in the clear.
	if f.nats.TLS = f.door.TLS(); f.nats.TLS == nil || f.nats.Token == "" {
		return fmt.Errorf("other machines can reach %s, so --nats-listen needs a token, and --tls-cert with --tls-key", f.natsAddress)
	}
	return nil
}

// run connects the feeds and answers requests, until a signal comes or the service fails.
func (f *serveFlags) run(cmd *cobra.Command, service *live.Service) error {
	ctx, stop := context.WithCancel(cmd.Context())
	var feeds []func(context.Context)
	if f.natsURL != "" {
		f.nats.Dir, f.nats.Logger = filepath.Join(f.options.Data, "nats"), service.Logger()
		connection, err := broker.Open(f.nats)
		if err != nil {
			stop()
			return err
		}
		defer connection.Close()
		if url := connection.EmbeddedURL(); url != "" {
			cmd.PrintErrf("dray: NATS is at %s\n", url)
		}
		nats := &feed.NATS{Service: service, Broker: connection, Prefix: f.prefix}
		feeds = append(feeds, nats.TakeOrders, nats.PublishAwards)
	}
	if f.watch != "" {
		feeds = append(feeds, (&feed.Folder{Service: service, Path: f.watch}).Watch)
	}
	if f.demo {
		feeds = append(feeds, func(ctx context.Context) { feed.Demo(ctx, service, f.options.Play.Seed) })
	}
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	for _, run := range feeds {
		running.Go(func() { run(ctx) })
	}
	go func() {
		<-service.Done()
		stop()
	}()
	cmd.PrintErrf("dray: the dashboard and the API are at %s\n", f.door.URL())
	return f.door.Serve(ctx, service)
}
