package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/dray-fleet/dray/live/dashboard"
)

func ExampleRegister() {
	mux, answer := http.NewServeMux(), httptest.NewRecorder()
	dashboard.Register(mux)
	mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/", nil))
	fmt.Println(answer.Code, answer.Header().Get("Content-Type"))
	// Output: 200 text/html; charset=utf-8
}
