.PHONY: proto

# Regenerates the Go code of the workers' messages. It needs buf, from buf.build or conda-forge.
BUF ?= buf

proto:
	cd actors/internal/wire/pb && $(BUF) generate
