package live

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/dray-fleet/dray/live/journal"
)

type metrics struct {
	registry        *prometheus.Registry
	events          *prometheus.CounterVec
	commits         prometheus.Histogram
	failures, steps prometheus.Counter
}

func newMetrics(s *Service) *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	with := promauto.With(m.registry)
	m.events = with.NewCounterVec(prometheus.CounterOpts{Name: "dray_events_total", Help: "Events that have reached the disk."}, []string{"event"})
	m.commits = with.NewHistogram(prometheus.HistogramOpts{
		Name: "dray_commit_seconds", Help: "Time to commit to the journal.", Buckets: prometheus.ExponentialBuckets(0.0005, 2, 12),
	})
	m.failures = with.NewCounter(prometheus.CounterOpts{Name: "dray_commit_failures_total", Help: "Commits that the disk refused."})
	m.steps = with.NewCounter(prometheus.CounterOpts{Name: "dray_market_steps_total", Help: "Calls, auctions and rounds of trading."})
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "dray_waiting_requests", Help: "Requests that wait for the service."}, func() float64 { return float64(len(s.tasks)) })
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), statusCollector{s})
	return m
}

func (m *metrics) committed(events []journal.Event, took time.Duration) {
	m.commits.Observe(took.Seconds())
	for i := range events {
		m.events.WithLabelValues(events[i].Kind).Inc()
	}
}

// Metrics returns the service's own registry, to which others may add.
func (s *Service) Metrics() *prometheus.Registry { return s.metrics.registry }

// A statusCollector reads its gauges from the desk at each scrape.
type statusCollector struct{ *Service }

// Describe says nothing, which Prometheus allows, since describing by collecting would wait for a loop that has yet to start.
func (statusCollector) Describe(chan<- *prometheus.Desc) {}

func (c statusCollector) Collect(metrics chan<- prometheus.Metric) {
	status, err := c.Status()
	if err != nil {
		return
	}
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, value)
	}
	for name, count := range status.Orders {
		gauge("dray_orders", "The date's orders.", float64(count), prometheus.Labels{"status": string(name)})
	}
	gauge("dray_orders_at_risk", "Unfinished orders that need the planner's eye.", float64(status.AtRisk), nil)
	gauge("dray_expected_lateness_seconds", "The date's lateness, real and expected.", 60*status.ExpectedLateness, nil)
	if size, err := c.journal.Bytes(); err == nil {
		gauge("dray_journal_bytes", "The part of the journal's file that is in use.", float64(size), nil)
	}
	gauge("dray_trucks", "Trucks in service.", float64(status.Trucks), nil)
	gauge("dray_unavailable_trucks", "Trucks whose own worker is out of reach.", float64(len(status.Unavailable)), nil)
	gauge("dray_damaged_orders", "Unfinished orders whose rows are damaged.", float64(len(status.Damaged)), nil)
}
