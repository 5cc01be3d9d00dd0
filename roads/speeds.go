package roads

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dray-fleet/dray/freight"
)

// ParseSpeeds reads speed factors such as "7:00=0.7,9:30=1", in any order. Each
// holds until the next, and the last runs on past midnight. The day's validation
// checks their range.
func ParseSpeeds(text string) ([]freight.Speed, error) {
	var speeds []freight.Speed
	for entry := range strings.SplitSeq(text, ",") {
		clockText, factorText, _ := strings.Cut(entry, "=")
		clock, clockErr := time.Parse("15:04", strings.TrimSpace(clockText))
		factor, factorErr := strconv.ParseFloat(strings.TrimSpace(factorText), 64)
		if clockErr != nil || factorErr != nil {
			return nil, fmt.Errorf("%.64q must be a time from 0:00 to 23:59 and a factor with a decimal point, such as 7:30=0.7", entry)
		}
		speeds = append(speeds, freight.Speed{From: float64(60*clock.Hour() + clock.Minute()), Factor: factor})
	}
	slices.SortStableFunc(speeds, func(a, b freight.Speed) int { return cmp.Compare(a.From, b.From) })
	return speeds, nil
}
