# PYTHON needs torch, numpy and safetensors.
.PHONY: parity bench-torch bench-threads weights-thesis

parity:
	GO="$(GO)" $(PYTHON) scripts/torch_parity.py

bench-torch:
	GO="$(GO)" OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 $(PYTHON) scripts/bench_torch.py

bench-threads:
	$(GO) test ./train -run '^$$' -bench 'Episode/scenario4' -benchtime 50x -cpu 1
	$(GO) test ./train -run '^$$' -bench 'Episode/scenario4' -benchtime 50x -cpu 2

# The shipped onepass, iterative and attention policies. Their curves stay in bin.
weights-thesis: build
	for model in onepass iterative attention; do \
		$(DRAY) train --model $$model --seed 1 --threads 1 --force --out bin/$$model.safetensors && \
		cp bin/$$model.safetensors policy/weights/ || exit 1; \
	done
