# The live service's long checks, on the real binary. `make test` runs short forms.
.PHONY: service-kills service-load service-month

KILLS ?= 200
SERVICE_TEST = $(GO) test ./cmd/dray -timeout 0 -benchtime 1x

service-kills: build
	$(SERVICE_TEST) -v -run TestKills -dray $(abspath $(DRAY)) -kills $(KILLS)

service-load: build
	$(SERVICE_TEST) -run '^$$' -bench 'ServeBurst|ServeFirstOwner' -dray $(abspath $(DRAY))

service-month: build
	$(SERVICE_TEST) -run '^$$' -bench ServeMonth -dray $(abspath $(DRAY))
