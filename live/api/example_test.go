package api_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/api"
)

func ExampleHandler() {
	data, err := os.MkdirTemp("", "dray")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(data) //nolint:errcheck // It is temporary.

	yard := freight.Place{Lat: 51.6, Lon: 5.5, Zone: freight.Region, Service: freight.Decoupling}
	service, err := live.Open(live.Options{Data: data, Fleet: &freight.Day{Trucks: []freight.Truck{{ID: "T1", Type: freight.Region, Home: yard}}}})
	if err != nil {
		log.Panic(err)
	}
	defer service.Close() //nolint:errcheck // Nothing was changed.

	handler := api.Handler(context.Background(), service, "a-long-and-secret-token")
	for _, token := range []string{"a-guess", "a-long-and-secret-token"} {
		request, answer := httptest.NewRequest(http.MethodGet, "/v1/trucks/T1", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+token)
		handler.ServeHTTP(answer, request)
		fmt.Println(answer.Code)
	}
	// Output:
	// 401
	// 200
}
