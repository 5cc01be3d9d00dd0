package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dray-fleet/dray/sim"
)

// A choice is a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

// choiceVar adds a choice, whose default is the first word.
func choiceVar(flags *pflag.FlagSet, value *string, name, usage string, words ...string) {
	*value = words[0]
	optionalChoiceVar(flags, value, name, usage, words...)
}

// optionalChoiceVar adds a choice that stays empty unless it is given.
func optionalChoiceVar(flags *pflag.FlagSet, value *string, name, usage string, words ...string) {
	flags.Var(choice{value, words}, name, usage)
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.words, "|") }

func (c choice) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(c.words, word) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}

// scenarioFlags adds the flags that describe generated days.
func scenarioFlags(flags *pflag.FlagSet, s *sim.Scenario) {
	atLeastOne := func(value *int) func(string) error {
		return func(text string) (err error) {
			if *value, err = strconv.Atoi(text); err != nil || *value < 1 {
				return fmt.Errorf("it must be a whole number from 1")
			}
			return nil
		}
	}
	flags.IntVar(&s.Number, "scenario", 0, "the thesis's scenario `N`, from 1 (2 trucks, 13 orders) to 4 (37 trucks, 255 orders)")
	flags.Func("scale", "multiply the trucks and orders by `K`, in the same area", atLeastOne(&s.Scale))
	flags.Func("tiles", "put `K` areas side by side, each with its own terminals", atLeastOne(&s.Tiles))
	flags.Func("notice", "release each order so many `MINUTES` before its deadline (default: all at midnight)", func(text string) error {
		minutes, err := strconv.ParseFloat(text, 64)
		s.Notice = &minutes
		return err
	})
	flags.BoolVar(&s.NoEarliest, "no-earliest", false, "let orders start at any time before their deadlines")
	flags.BoolVar(&s.NoTerminals, "no-terminals", false, "run orders between addresses, not to and from terminals")
}

// historyFlag adds --history to a command whose Args is set. A shell's pattern leaves
// all but its first file among the arguments, so those after the command's own join the history.
func historyFlag(cmd *cobra.Command, files *[]string, own int, usage string) {
	cmd.Flags().StringArrayVar(files, "history", nil, usage)
	check := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(*files) > 0 && len(args) > own {
			*files, args = append(*files, args[own:]...), args[:own]
		}
		return check(cmd, args)
	}
}

// daysFlags adds the flags that describe generated days, or days sampled from a history.
func daysFlags(cmd *cobra.Command, days *sim.Days) {
	flags := cmd.Flags()
	scenarioFlags(flags, &days.Scenario)
	historyFlag(cmd, &days.History, 0, "sample trucks and orders from the past days in `FILE...`")
	flags.IntVar(&days.Trucks, "sample-trucks", 0, "sample `N` trucks for each day (default: the scenario's, or the history's mean)")
	flags.IntVar(&days.Orders, "sample-orders", 0, "sample `N` orders for each day (default: the scenario's, or the history's mean)")
	flags.BoolVar(&days.KeepReleases, "keep-releases", false, "keep the history's own release times")
}

// settingFlags adds flags for the named settings of a market or, with no names, for all.
func settingFlags(flags *pflag.FlagSet, options *sim.Options, names ...string) {
	for _, setting := range sim.Settings() {
		set := func(text string) error { return options.Set(setting.Name, text) }
		if len(names) == 0 {
			flags.Func(setting.Name, setting.Usage, set)
		} else if slices.Contains(names, setting.Name) {
			flags.Func(setting.Name, strings.TrimPrefix(setting.Usage, sim.TradeOnly), set)
		}
	}
}
