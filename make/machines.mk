.PHONY: proto machines-faults machines-bench

# Regenerates the Go code of the workers' messages. It needs buf, from buf.build or conda-forge.
BUF ?= buf

proto:
	cd actors/internal/wire/pb && $(BUF) generate

# Kills, freezes and cuts off a worker of a real run and a real service, under each market,
# and times the recovery. It needs Linux, with ip and nsenter, and leaves the machine's network alone.
machines-faults: build
	$(GO) test ./cmd/dray -v -timeout 30m -exec 'unshare --net --map-root-user' -run Outlasts -machines -dray $(abspath $(DRAY))

# Times days of 37, 370 and 3,700 trucks in one process and on two workers. DAYS picks some, such as 370/auction.
machines-bench: build
	$(GO) test ./cmd/dray -timeout 0 -benchtime 1x -run '^$$' -bench 'Workers/$(DAYS)' -dray $(abspath $(DRAY))
