.PHONY: weights-route quality-routenet

# The shipped district and city networks of dray route.
weights-route: build
	$(DRAY) train route --level district --until 18000 --force --out bin/district.safetensors
	$(DRAY) train route --level city --force --out bin/city.safetensors
	cp bin/district.safetensors bin/city.safetensors districts/learned/weights/

# The networks alone, on 1,000 uniform instances of each size.
quality-routenet:
	$(GO) test ./districts/learned -run TestUniformLengths -v -instances 1000
