# The live service's long checks, on the real binary. `make test` runs short forms.
.PHONY: service-kills service-month service-latency

KILLS ?= 200
SERVICE_TEST = $(GO) test ./cmd/dray -timeout 0 -benchtime 1x

service-kills: build
	$(SERVICE_TEST) -v -run TestKills -dray $(abspath $(DRAY)) -kills $(KILLS)

service-month: build
	$(SERVICE_TEST) -run '^$$' -bench ServeMonth -dray $(abspath $(DRAY))

# Times 2,550 orders, which come at 20 a second, until each has a truck.
service-latency: build
	$(SERVICE_TEST) -run '^$$' -bench ServeFirstOwner -dray $(abspath $(DRAY))
