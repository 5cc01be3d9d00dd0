package roads_test

import (
	"fmt"
	"log"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/roads"
)

func Example() {
	// These are a day's Sites(), and the result belongs in its Roads field.
	sites := []freight.Site{{Name: "Veghel", Lat: 51.6185, Lon: 5.5087}, {Name: "Cuijk", Lat: 51.75, Lon: 5.85}}
	matrix, err := roads.Matrix{Times: roads.Figures{File: "testdata/long.csv"}}.Roads(sites)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(matrix.Source, matrix.Legs)
	// Output: long.csv [{0 0} {36 38.5} {39 40.25} {0 0}]
}

func ExampleParseSpeeds() {
	fmt.Println(roads.ParseSpeeds("16:00=0.75, 18:30=1, 7:00=0.7, 09:30=1"))
	// Output: [{420 0.7} {570 1} {960 0.75} {1110 1}] <nil>
}
