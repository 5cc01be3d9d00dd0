GO ?= go
PYTHON ?= python3
DRAY = bin/dray

.PHONY: build test lint vet race cross weights bench referee

build:
	$(GO) build -o $(DRAY) ./cmd/dray

# Property tests draw the same cases each time. Set RAPID_SEED=0 for new ones.
export RAPID_SEED ?= 1

test:
	$(GO) test ./...

# The linter also holds the order of the packages' layers.
lint:
	golangci-lint run ./...
	cd internal/nn/gen && golangci-lint run ./...

vet:
	$(GO) vet ./...

race:
	$(GO) test -race -short ./actors ./internal/parallel ./policy ./train

cross:
	GOOS=linux GOARCH=arm64 $(GO) build ./...
	GOOS=darwin GOARCH=arm64 $(GO) build ./...
	GOOS=windows GOARCH=amd64 $(GO) build ./...

# SHARED holds an independent referee and public data, which are not part of this repository.
SHARED ?= ../shared

bench: build
	$(PYTHON) scripts/bench.py $(DRAY) $(SHARED)

referee: build
	$(PYTHON) scripts/check_referee.py $(DRAY) $(SHARED)

-include make/*.mk
