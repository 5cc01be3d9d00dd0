package freight_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/dray-fleet/dray/freight"
)

func TestAnIndexOfTerminalsChangesNoTrip(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 1))
		spread := []float64{0.05, 1, 10}[seed%3]
		place := func(zone string, service freight.Service) freight.Place {
			return freight.Place{Lat: 50 + spread*rng.Float64(), Lon: spread * rng.Float64(), Zone: zone, Service: service}
		}
		day := &freight.Day{AreaKm: 5000}
		for i := range 7 + rng.IntN(40) {
			day.Terminals = append(day.Terminals, place([]string{freight.Port, fmt.Sprint("terminal-", i)}[i%2], freight.Decoupling))
		}
		for i := range 20 {
			home := place(freight.Region, freight.Decoupling)
			day.Trucks = append(day.Trucks, freight.Truck{ID: fmt.Sprint("T", i), Type: []string{freight.Port, freight.Region}[i%2], Home: home})
			day.Orders = append(day.Orders, freight.Order{ID: fmt.Sprint("O", i), Origin: place(freight.Region, freight.Craning), Destination: home})
		}
		if seed%2 == 1 {
			day.Rules.Hours, day.Rules.Speeds = freight.EUHours, []freight.Speed{{From: 0, Factor: 1.5}, {From: 60, Factor: 0.5}}
		}
		setup := compile(t, day)
		r := setup.Rules
		plain := &freight.Rules{Terminals: r.Terminals, Speeds: r.Speeds, EUHours: r.EUHours, LateMinute: r.LateMinute, Basic: r.Basic}
		for i := range setup.Jobs {
			job := &setup.Jobs[i]
			if got, want := r.ToTerminal(&job.Origin), plain.ToTerminal(&job.Origin); got != want {
				t.Fatalf("seed %d: the nearest terminal is %v away, not %v", seed, want, got)
			}
			for k := range setup.Trucks {
				if got, want := r.Price(&setup.Trucks[k], job, 0), plain.Price(&setup.Trucks[k], job, 0); got != want {
					t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
				}
			}
		}
	}
}
