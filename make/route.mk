# The figures of docs/routing.md. They need a quiet machine. Speed is in `make bench PARTS=routing`.
.PHONY: route-x route-large route-classic route-scores route-starts route-tuning route-fuzz

BENCH_ROUTE = $(PYTHON) scripts/bench_route.py $(DRAY) $(SHARED)/data/cvrplib
MEASURE_ROUTE = $(GO) run ./districts/internal/measure

route-x: build
	$(BENCH_ROUTE) X

route-large route-classic route-scores: route-%: build
	$(BENCH_ROUTE) $*

# ROUTE_ROUNDS are for each stop.
ROUTE_ROUNDS ?= 100

route-starts:
	$(MEASURE_ROUTE) -rounds $(ROUTE_ROUNDS) starts
	$(MEASURE_ROUTE) -rounds $(ROUTE_ROUNDS) starts $(SHARED)/data/hong-kong/SCH_LOC_EDB.csv

route-tuning:
	$(MEASURE_ROUTE) tuning

route-fuzz:
	$(GO) test ./districts/routefile -run '^$$' -fuzz '^FuzzRead$$' -fuzztime 1m
	$(GO) test ./districts/routefile -run '^$$' -fuzz '^FuzzReadSolution$$' -fuzztime 20s
