package roads

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/osrmtest"
)

// BenchmarkRoads times each source. OSRM's figure includes the stand-in server's work.
func BenchmarkRoads(b *testing.B) {
	for _, n := range []int{100, 300, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			sites := scatter(n)
			for i := range sites {
				sites[i].Name = fmt.Sprint("Place ", i)
			}
			long, square := matrixFiles(b, sites)
			cached := serve(b, &osrmtest.Service{TableSize: 100})
			fresh := cached
			fresh.CacheDir = ""
			for name, source := range map[string]Source{
				"long": long.Source(), "square": square.Source(), "osrm": fresh.Source(b.Context()), "cached": cached.Source(b.Context()),
			} {
				b.Run(name, func(b *testing.B) {
					_, err := source(nil, sites) // It fills the cache.
					for b.Loop() && err == nil {
						_, err = source(nil, sites)
					}
					if err != nil {
						b.Fatal(err)
					}
				})
			}
		})
	}
}

func matrixFiles(b *testing.B, sites []freight.Site) (long, square Matrix) {
	var rows, corner, grid strings.Builder
	for i, from := range sites {
		corner.WriteString("," + from.Name)
		grid.WriteString("\n" + from.Name)
		for j, to := range sites {
			minutes := 10 + float64(i*j%997)/10
			fmt.Fprintf(&rows, "%s,%s,%.1f,%.2f\n", from.Name, to.Name, minutes, 0.9*minutes)
			fmt.Fprintf(&grid, ",%.1f", minutes)
		}
	}
	save := func(text string) Matrix {
		path := filepath.Join(b.TempDir(), "legs.csv")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
		return Matrix{Times: Figures{File: path}}
	}
	return save("from,to,minutes,km\n" + rows.String()), save("minutes" + corner.String() + grid.String())
}
