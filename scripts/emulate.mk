.PHONY: emulate

emulate: build ## Run the Linux arm64 build under qemu: the NEON lexer's tests, conformance on the CPU, and a scan
	@command -v qemu-aarch64 >/dev/null || { echo "$@: skipped: install qemu (Debian: apt-get install qemu-user libc6-arm64-cross)"; $(UNLESS_CI); exit; }; \
	export CGO_ENABLED=0 GOOS=linux GOARCH=arm64; \
	$(GO) test -exec qemu-aarch64 -run 'Symbols|Table|VectorLoop|InParts' ./internal/cpu && \
	$(GO) build -o bin/vyred-arm64 ./cmd/vyred && scripts/emulate bin/vyred bin/vyred-arm64
