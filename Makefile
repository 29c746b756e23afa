# `make help` lists the targets. Each folder with targets of its own holds a .mk file.

GO      ?= go
PREFIX  ?= $(HOME)/.local
VERSION ?= $(shell cat cmd/vyred/VERSION)
# Not every shell expands the tilde in PREFIX=~/DIR.
prefix   = $(if $(filter ~ ~/%,$(PREFIX)),$(HOME)$(PREFIX:~%=%),$(PREFIX))
TOOLS   := $(CURDIR)/.tools
# The race detector needs cgo, and so a C compiler.
RACE    ?= $(shell command -v "$$($(GO) env CC)" >/dev/null && echo -race)

# wgpu-native, if it is at hand. Expanded late, since `make tools` may have just fetched it.
WGPU_LIB = $(or $(VYRED_WGPU_LIB),$(shell ls "$(TOOLS)"/env/lib/libwgpu_native.so "$(TOOLS)"/env/lib/libwgpu_native.dylib 2>/dev/null))
WGPU_NAME = libwgpu_native.$(if $(filter darwin,$(shell $(GO) env GOOS)),dylib,so)
WGPU_NOTICE = $(TOOLS)/env/share/wgpu-native-LICENSE.txt
# Put before a command that should find the pinned tools.
WITH_TOOLS = PATH="$(TOOLS)/env/bin:$$PATH" VYRED_WGPU_LIB="$(WGPU_LIB)"
# Ends a step that cannot run: the build goes on without it, except in CI.
UNLESS_CI = [ -z "$$CI" ]

.PHONY: build run tools library test test-go test-editors conform lint lint-go lint-editors lint-action cross install uninstall dist archives clean help

build: ## Build bin/vyred
	CGO_ENABLED=0 $(GO) build -o bin/vyred ./cmd/vyred

# The examples hold findings on purpose, so exit status 1 is the expected one.
run: build ## Scan the examples, on a GPU if one is usable
	@export VYRED_WGPU_LIB="$(WGPU_LIB)"; \
	if bin/vyred doctor --format json | grep -q '"hardwareGPU": true'; then backend=gpu; else backend=cpu; fi; \
	echo "bin/vyred scan --backend $$backend --no-index examples"; \
	bin/vyred scan --backend $$backend --no-index examples || [ $$? -eq 1 ]

tools: ## Install the pinned tools into .tools
	@scripts/install-tools || $(UNLESS_CI)

library: ## Install only wgpu-native into .tools
	@scripts/install-tools wgpu-native

test: test-go test-editors ## Install the pinned tools and run every test

# The race detector costs six times the time. So it gets the packages that start goroutines, and of those
# that are only called from several, the tests named AtOnce.
CONCURRENT = gpu index internal/backend internal/parallel internal/pipeline internal/workspace lsp
CALLED_AT_ONCE = internal/cpu scan

test-go: tools
	@[ -n "$(RACE)" ] || { echo "no race detector: install a C compiler to get it"; $(UNLESS_CI); }
	@skips=$$(mktemp); trap 'rm -f "$$skips"' EXIT; status=0; \
	run() { $(WITH_TOOLS) VYRED_TEST_SKIP_LOG="$$skips" $(GO) test -count=1 "$$@" || status=1; }; \
	run $(RACE) $(CONCURRENT:%=./%); \
	run $(RACE) -run AtOnce $(CALLED_AT_ONCE:%=./%); \
	export CGO_ENABLED=0; run $$($(GO) list ./... | grep -vxF $(CONCURRENT:%=-e vyred/%)); \
	if [ -s "$$skips" ]; then echo; echo "Skipped:"; sort "$$skips" | sed 's/^/  /'; fi; \
	exit $$status

test-editors: tools

conform: build ## Hold every op on every backend at hand to the reference
	$(WITH_TOOLS) bin/vyred conform $(if $(CI),--backend gpu)

lint: lint-go lint-editors lint-action ## Run golangci-lint, ESLint, tsc, luacheck and actionlint

lint-action:
	@scripts/install-tools actionlint shellcheck
	scripts/lint-action

# The linter's cache holds absolute paths, so two checkouts cannot share one.
lint-go:
	@scripts/install-tools golangci-lint
	CGO_ENABLED=0 GOLANGCI_LINT_CACHE="$(TOOLS)/lint-cache" "$(TOOLS)/env/bin/golangci-lint" run

# With the host, these two cover every system and processor that `make dist` builds for.
# Nothing is run, so optimizing would only cost time.
cross: ## Check that the other platforms compile
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 $(GO) build -gcflags='all=-N -l -dwarf=false' ./...
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 $(GO) build -gcflags='all=-N -l -dwarf=false' ./...

# vyred looks for the library in ../lib/vyred from its own folder.
install: build ## Install vyred under PREFIX (~/.local), with wgpu-native if it is at hand
	install -d "$(DESTDIR)$(prefix)/bin"
	install -m 755 bin/vyred "$(DESTDIR)$(prefix)/bin/vyred"
	@set -e; lib="$(DESTDIR)$(prefix)/lib/vyred"; \
	if [ -z "$(WGPU_LIB)" ]; then \
		echo "Installed without wgpu-native, so vyred works on the CPU. 'make library install' adds it."; \
	else \
		echo "install $(WGPU_LIB) $$lib"; \
		install -d "$$lib"; \
		[ "$(WGPU_LIB)" -ef "$$lib/$(WGPU_NAME)" ] || install -m 755 "$(WGPU_LIB)" "$$lib/$(WGPU_NAME)"; \
		[ ! -f "$(WGPU_NOTICE)" ] || install -m 644 "$(WGPU_NOTICE)" "$$lib"; \
	fi

uninstall: ## Remove what install wrote
	rm -rf "$(DESTDIR)$(prefix)/bin/vyred" "$(DESTDIR)$(prefix)/lib/vyred"

dist: ## Write the archives, the .vsix and their checksums to dist
	rm -rf dist
	@scripts/install-tools wgpu-native || $(UNLESS_CI)
	@$(MAKE) --no-print-directory vsix archives

# TARGETS="linux-amd64 ..." builds only those.
archives: $(filter vsix,$(MAKECMDGOALS))
	@$(GO) run ./scripts/dist -version "$(VERSION)" -targets "$(TARGETS)" \
		-host-library "$(WGPU_LIB)" -libraries .tools/wgpu -notice "$(WGPU_NOTICE)"

clean: ## Remove bin and dist
	rm -rf bin dist

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | awk -F'|' '{printf "  %-20s %s\n", $$1, $$2}'

-include */*.mk
