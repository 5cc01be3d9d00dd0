.PHONY: parity weights-thesis

# TORCH, or else PYTHON, needs torch, numpy and safetensors.
parity:
	GO="$(GO)" $(or $(TORCH),$(PYTHON)) scripts/torch_parity.py

# The shipped onepass, iterative and attention policies. Their curves stay in bin.
weights-thesis: build
	for model in onepass iterative attention; do \
		$(DRAY) train --model $$model --seed 1 --threads 1 --force --out bin/$$model.safetensors && \
		cp bin/$$model.safetensors policy/weights/ || exit 1; \
	done
