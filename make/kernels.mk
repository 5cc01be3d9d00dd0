.PHONY: kernels test-avx512

# Regenerates the assembly and its Go declarations from internal/nn/gen.
kernels:
	$(GO) generate ./internal/nn

# Tests the AVX-512 kernels under an emulator. The script lists what it needs.
test-avx512:
	GO=$(GO) scripts/emulate_avx512.sh
