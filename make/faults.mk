# The fault simulator, over far more seeds than `make test` has time for; and the bugs that it must catch.
.PHONY: faults planted

FAULT_SEEDS ?= 100000

faults:
	GOGC=800 $(GO) test ./internal/faults -v -timeout 0 -run Promises -seeds $(FAULT_SEEDS)

planted:
	$(GO) test ./internal/faults -v -run Planted -plant
