package eventaudit_test

import (
	"testing"

	"github.com/dray-fleet/dray/internal/eventaudit"
)

func TestPlantedFaultsAreCaught(t *testing.T) {
	for name, fourth := range map[string]eventaudit.Event{
		"":                      {Number: 4, Event: "revoked", Order: "A", Award: 1, Revocation: 1},
		"a second award":        {Number: 4, Event: "published", Order: "A", Award: 2},
		"a move without a word": {Number: 4, Event: "tentative", Order: "A"},
		"a lost event":          {Number: 5, Event: "done", Order: "A", Award: 1},
		"a second posting":      {Number: 4, Event: "posted", Order: "A"},
	} {
		_, err := eventaudit.Check([]eventaudit.Event{
			{Number: 1, Event: "posted", Order: "A"}, {Number: 2, Event: "tentative", Order: "A"}, {Number: 3, Event: "published", Order: "A", Award: 1}, fourth,
		})
		if (err == nil) != (name == "") {
			t.Errorf("%q gave %v", name, err)
		}
	}
}
