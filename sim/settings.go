package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
)

// A Setting is one of a market's, as flags and study files name it.
type Setting struct{ Name, Usage string }

// TradeOnly begins the usage of a setting that the other markets ignore.
const TradeOnly = "trade: "

// Settings lists what [Options.Set] takes.
func Settings() []Setting {
	settings := []Setting{
		{"time", "trade: search for this `DURATION` in all, such as 10s, instead of a count of rounds; plans then vary"},
		{"foresight", "trade: the learned value of what is not known yet: " + schedule.Shipped + " (the default), " + schedule.None + " or a `FILE`"},
	}
	for _, dial := range market.AllDials {
		settings = append(settings, Setting{dial.Name, dial.Usage})
	}
	return settings
}

// Set changes one of the market's settings.
func (o *Options) Set(name, text string) (err error) {
	switch name {
	case "time":
		if o.Time, err = time.ParseDuration(text); err != nil || o.Time <= 0 {
			return fmt.Errorf("time is %.32q; it must be a positive duration with its unit, such as 1s or 2m", text)
		}
	case "foresight":
		o.Foresight, err = schedule.NamedForesight(text)
	default:
		err = o.Dials.Set(name, text)
	}
	return err
}

// SetMarket reads a market's name, one of names, and any settings after it, as in "trade view=5 loss=0.1".
func (o *Options) SetMarket(spec string, names ...string) error {
	words := append(strings.Fields(spec), "")
	if o.Market = strings.ToLower(words[0]); !slices.Contains(names, o.Market) {
		return fmt.Errorf("market is %.64q; it must be one of %s", words[0], strings.Join(names, ", "))
	}
	given := map[string]bool{}
	for _, word := range words[1 : len(words)-1] {
		name, text, _ := strings.Cut(word, "=")
		given[name] = true
		if err := o.Set(name, text); err != nil {
			return fmt.Errorf("market %.64q: %w", spec, err)
		}
	}
	return CheckSettings(o.Market, "", func(name string) bool { return given[name] })
}

// CheckSettings refuses a given setting that a market would ignore. Its errors put prefix before each name.
func CheckSettings(name, prefix string, given func(setting string) bool) error {
	for _, setting := range Settings() {
		if given(setting.Name) && (name == market.Auction || name == market.FirstFree) && strings.HasPrefix(setting.Usage, TradeOnly) {
			return fmt.Errorf("%s%s applies only to %[1]smarket %[3]s", prefix, setting.Name, market.Trading)
		}
	}
	if given("time") && given("rounds") {
		return fmt.Errorf("give %stime or %[1]srounds, not both", prefix)
	}
	return nil
}
