# Release archives of the last commit, in dist/: the program, the docs and the studies.
.PHONY: dist

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
VERSION = $(shell git describe --tags --always)

dist:
	@git diff --quiet HEAD || { echo "commit first: an archive must match its version" >&2; exit 1; }
	rm -rf dist && mkdir dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=dray-$(VERSION)-$$os-$$arch; program=dist/dray; format=tar.gz; \
		if [ $$os = windows ]; then program=dist/dray.exe; format=zip; fi; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch $(GO) build -buildvcs=true -trimpath -ldflags '-s -w' -o $$program ./cmd/dray; \
		git archive -o dist/$$name.$$format --prefix=$$name/ --add-file=$$program HEAD README.md CHANGELOG.md LICENSE docs studies; \
		rm $$program; \
	done
	cd dist && { sha256sum dray-* 2>/dev/null || shasum -a 256 dray-*; } > SHA256SUMS
