GO ?= go
PYTHON ?= python3
DRAY = bin/dray

.PHONY: build test lint vet race cross weights bench quality referee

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
	$(GO) test -race -short ./actors/... ./internal/parallel ./policy ./train ./solve ./districts ./dayfile/table ./roads ./experiments/... ./live/...

cross:
	GOOS=linux GOARCH=arm64 $(GO) build ./...
	GOOS=darwin GOARCH=arm64 $(GO) build ./...
	GOOS=windows GOARCH=amd64 $(GO) build ./...

# The shipped policy, under each market, and the foresight. Their curves stay in bin.
weights: build
	$(DRAY) train --settings policy/weights/q.toml --force --out bin/q.safetensors
	$(DRAY) train --settings policy/weights/q.toml --force --out bin/q-varied.safetensors --market auction
	$(DRAY) train --settings policy/weights/q-small.toml --force --out bin/q-auction.safetensors --from bin/q-varied.safetensors --threads 1
	$(DRAY) train foresight --out bin/foresight.json
	cp bin/q.safetensors bin/q-auction.safetensors policy/weights/
	cp bin/foresight.json schedule/

# SHARED holds an independent referee and public data, which are not part of this repository.
SHARED ?= ../shared

# PARTS picks some of a script's tables. PEER is a Python that has OR-Tools, and TORCH one that has PyTorch.
bench: build
	DRAY="$(DRAY)" SHARED="$(SHARED)" PEER="$(PEER)" TORCH="$(TORCH)" GO="$(GO)" $(PYTHON) -B -m scripts.bench $(PARTS)

quality: build
	$(PYTHON) scripts/quality.py $(DRAY) $(SHARED) $(if $(PEER),--peer $(PEER)) $(PARTS)

referee: build
	$(PYTHON) scripts/check_referee.py $(DRAY) $(SHARED)

-include make/*.mk
