# The rules' independent checker, over far more random days than `make test` has time for.
.PHONY: audit

AUDIT_DAYS ?= 10000

audit:
	$(GO) test ./internal/audit -timeout 0 -days $(AUDIT_DAYS)
