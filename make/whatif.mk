# The figures of docs/whatif-method.md.
.PHONY: whatif-tables whatif-fleet

whatif-tables:
	$(GO) run ./whatif/internal/measure
	$(GO) run ./whatif/internal/measure $(SHARED)/data/scms/SCMS_Delivery_History_Dataset.csv

# Each day takes about ten core-minutes, two thirds of it for random search.
WHATIF_DAYS ?= 100 101

whatif-fleet: build
	for day in $(WHATIF_DAYS); do \
		echo "Day $$day" && $(DRAY) generate --scenario 4 --seed $$day > bin/whatif-day.json && \
		$(DRAY) whatif fleet bin/whatif-day.json --homes 0 --policies 0 --seed $$day --random > bin/whatif-$$day.txt && \
		grep -E '^The worst|^Random search|against (random|doing)' bin/whatif-$$day.txt || exit 1; \
	done
