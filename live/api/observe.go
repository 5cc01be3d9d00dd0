package api

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"
)

// observe counts and logs requests by their routes, never by what a client wrote, and drops clients that do not read.
func (s *server) observe(next http.Handler) http.Handler {
	took := promauto.With(s.Metrics()).NewHistogramVec(prometheus.HistogramOpts{
		Name: "dray_http_request_seconds", Help: "Time to answer a request.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 7),
	}, []string{"route", "status"})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, watched := time.Now(), &watchedWriter{ResponseWriter: w, status: http.StatusOK}
		next.ServeHTTP(watched, r)
		route := cmp.Or(r.Pattern, "none")
		took.WithLabelValues(route, strconv.Itoa(watched.status)).Observe(time.Since(began).Seconds())
		if entry := s.Logger().Check(zap.DebugLevel, "request"); entry != nil {
			entry.Write(zap.String("route", route), zap.Int("status", watched.status), zap.Duration("took", time.Since(began)))
		}
	})
}

// A watchedWriter notes the status, and gives the client a limited time for each write.
type watchedWriter struct {
	http.ResponseWriter
	status int
}

func (w *watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *watchedWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	// Only a test's recorder has no deadlines.
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout))
	return w.ResponseWriter.Write(p)
}
