# The figures of docs/whatif.md.
.PHONY: whatif-tables whatif-fleet whatif-bench

whatif-tables:
	$(GO) run ./whatif/internal/measure
	$(GO) run ./whatif/internal/measure $(SHARED)/data/scms/SCMS_Delivery_History_Dataset.csv

# Each day takes about nine core-minutes, two thirds of it for random search.
WHATIF_DAYS ?= 100 101

whatif-fleet: build
	for day in $(WHATIF_DAYS); do \
		echo "Day $$day" && $(DRAY) generate --scenario 4 --seed $$day > bin/whatif-day.json && \
		$(DRAY) whatif fleet bin/whatif-day.json --homes 0 --policies 0 --seed $$day --random > bin/whatif-$$day.txt && \
		grep -E '^The worst|^Random search|against (random|doing)' bin/whatif-$$day.txt || exit 1; \
	done

# A profile counts CPU time, which other work on the machine does not stretch. Coevolve's is for five runs.
whatif-bench:
	mkdir -p bin
	for bench in 'Coevolve/E3 -benchtime 5x' 'Coevolve/E4 -benchtime 5x' 'Learn -benchtime 1x'; do \
		$(GO) test ./whatif -run '^$$' -bench $$bench -cpu 1 -cpuprofile bin/whatif.prof -o bin/whatif.test && \
		$(GO) tool pprof -top -cum bin/whatif.test bin/whatif.prof | grep -E '\.(play|learn|ReadHistory)$$' || exit 1; \
	done
