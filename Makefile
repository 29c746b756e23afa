# `make help` lists the targets. Each folder with targets of its own holds a .mk file.

GO      ?= go
PREFIX  ?= $(HOME)/.local
VERSION ?= $(shell cat cmd/vyred/VERSION)
TOOLS   := $(CURDIR)/.tools
# The race detector needs cgo, and so a C compiler.
RACE    ?= $(shell command -v "$$($(GO) env CC)" >/dev/null && echo -race)

# wgpu-native as `make tools` installs it. Expanded late, since a recipe may have just fetched it.
WGPU_LIB = $(shell ls "$(TOOLS)"/env/lib/libwgpu_native.so "$(TOOLS)"/env/lib/libwgpu_native.dylib 2>/dev/null)
# Put before a command that should find the pinned tools.
WITH_TOOLS = PATH="$(TOOLS)/env/bin:$$PATH" VYRED_WGPU_LIB="$${VYRED_WGPU_LIB:-$(WGPU_LIB)}"
# Ends a step that cannot run: the build goes on without it, except in CI.
UNLESS_CI = [ -z "$$CI" ]

.PHONY: build run tools test test-go test-editors conform lint lint-go lint-editors cross install dist clean help

build: ## Build bin/vyred
	CGO_ENABLED=0 $(GO) build -o bin/vyred ./cmd/vyred

# The examples hold findings on purpose, so exit status 1 is the expected one.
run: build ## Scan the examples, on a GPU if one is usable
	@export VYRED_WGPU_LIB="$${VYRED_WGPU_LIB:-$(WGPU_LIB)}"; \
	if bin/vyred doctor --format json | grep -q '"hardwareGPU": true'; then backend=gpu; else backend=cpu; fi; \
	echo "bin/vyred scan --backend $$backend --no-index examples"; \
	bin/vyred scan --backend $$backend --no-index examples || [ $$? -eq 1 ]

tools: ## Install the pinned tools into .tools
	@scripts/install-tools || $(UNLESS_CI)

test: test-go test-editors ## Install the pinned tools and run every test

test-go: tools
	@[ -n "$(RACE)" ] || { echo "no race detector: install a C compiler to get it"; $(UNLESS_CI); }
	@skips=$$(mktemp); trap 'rm -f "$$skips"' EXIT; \
	echo "$(GO) test $(RACE) ./..."; \
	$(WITH_TOOLS) VYRED_TEST_SKIP_LOG="$$skips" $(GO) test $(RACE) -count=1 ./...; status=$$?; \
	if [ -s "$$skips" ]; then echo; echo "Skipped:"; sort "$$skips" | sed 's/^/  /'; fi; \
	exit $$status

test-editors: tools

conform: build ## Hold every op on every backend at hand to the reference
	$(WITH_TOOLS) bin/vyred conform

lint: lint-go lint-editors ## Run golangci-lint, ESLint and tsc

lint-go:
	@scripts/install-tools golangci-lint
	CGO_ENABLED=0 "$(TOOLS)/env/bin/golangci-lint" run

# With the host, these two cover every system and processor that `make dist` builds for.
# Nothing is run, so optimizing would only cost time.
cross: ## Check that the other platforms compile
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 $(GO) build -gcflags='all=-N -l -dwarf=false' ./...
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 $(GO) build -gcflags='all=-N -l -dwarf=false' ./...

clean: ## Remove bin and dist
	rm -rf bin dist

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | awk -F'|' '{printf "  %-16s %s\n", $$1, $$2}'

-include */*.mk
