.PHONY: weights-route quality-routenet

# The shipped district and city networks of dray route.
weights-route: build
	for level in district city; do \
		$(DRAY) train route --level $$level --force --out bin/$$level.safetensors && \
		cp bin/$$level.safetensors districts/learned/weights/ || exit 1; \
	done

# The networks alone, on 1,000 uniform instances of each size.
quality-routenet:
	$(GO) test ./districts/learned -run TestUniformLengths -v -instances 1000
