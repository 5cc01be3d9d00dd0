# The figures of docs/routing.md. They need a quiet machine.
.PHONY: route-x route-large route-classic route-scores route-size route-starts route-tuning route-fuzz

BENCH_ROUTE = $(PYTHON) scripts/bench_route.py $(DRAY) $(SHARED)/data/cvrplib
MEASURE_ROUTE = $(GO) run ./districts/internal/measure

route-x: build
	$(BENCH_ROUTE) X

route-large route-classic route-scores route-size: route-%: build
	$(BENCH_ROUTE) $*

route-starts:
	for rounds in 100 1000; do \
		$(MEASURE_ROUTE) -rounds $$rounds starts && \
		$(MEASURE_ROUTE) -rounds $$rounds starts $(SHARED)/data/hong-kong/SCH_LOC_EDB.csv || exit 1; \
	done

route-tuning:
	$(MEASURE_ROUTE) tuning

route-fuzz:
	$(GO) test ./districts/routefile -run '^$$' -fuzz '^FuzzRead$$' -fuzztime 1m
	$(GO) test ./districts/routefile -run '^$$' -fuzz '^FuzzReadSolution$$' -fuzztime 20s
