# Benchmarks, on Linux. PARTS="lexer scan" runs only those; see docs/performance.md.

BENCH := $(TOOLS)/bench
BENCH_CORPUS := typescript@5.9.3 three@0.170.0 lodash@4.17.21 jquery@3.7.1 react-dom@18.3.1 \
	monaco-editor@0.52.2 pdfjs-dist@4.8.69 core-js@3.39.0 rxjs@7.8.1 webpack@5.97.1 echarts@5.5.1 \
	react-native-paper@5.12.5 react-native-vector-icons@10.2.0 react-virtualized-auto-sizer@1.0.24
BENCH_PEERS := oxlint@1.99.0
BENCH_PYTHON := python=3.12 ruff=0.16.9 aiohttp alembic arrow attrs beautifulsoup4 black boto3 celery click coverage cryptography dask-core \
	django docker-py docutils fastapi flask gitpython google-auth grpcio gunicorn httpx ipython jinja2 joblib jupyter_client lxml marshmallow \
	matplotlib-base mypy networkx nltk numpy openpyxl pandas paramiko pillow pip poetry-core protobuf psutil pydantic pygments pyjwt pylint \
	pytest pyyaml redis-py requests rich scikit-learn scipy scrapy selenium setuptools sphinx sqlalchemy sympy tornado tox tqdm twisted \
	uvicorn virtualenv websockets wheel

# The packages' install scripts never run.
bench_fetch = mkdir -p "$(@D)" && npm install --prefix "$(@D)" --ignore-scripts --legacy-peer-deps --no-audit --no-fund --loglevel=error $(1) && touch "$@"

$(BENCH)/corpus/.fetched: bench/bench.mk
	$(call bench_fetch,$(BENCH_CORPUS))

$(BENCH)/peers/.fetched: bench/bench.mk
	$(call bench_fetch,$(BENCH_PEERS))

$(BENCH)/python/.fetched: bench/bench.mk
	rm -rf "$(@D)" && micromamba create --quiet --yes --no-pyc --skip-run-link-scripts --prefix "$(@D)" --override-channels --channel conda-forge $(BENCH_PYTHON) && touch "$@"

# The tarballs of the corpus's packages. ARCHIVES=FOLDER measures others, such as jars.
ARCHIVES ?= $(BENCH)/tarballs/all
$(BENCH)/tarballs/.fetched: $(BENCH)/corpus/.fetched
	rm -rf "$(@D)" && mkdir -p "$(@D)/all" && cd "$(@D)/all" && npm pack --ignore-scripts --prefer-offline --loglevel=error \
		$$(npm ls --prefix "$(BENCH)/corpus" --all --parseable --long 2>/dev/null | grep node_modules | cut -d: -f2 | sort -u) >/dev/null && touch "$@"

.PHONY: bench
bench: build $(BENCH)/tarballs/.fetched $(BENCH)/peers/.fetched $(if $(filter python,$(or $(PARTS),python)),$(BENCH)/python/.fetched) ## Fetch a pinned corpus and the peers, and measure side by side
	@scripts/install-tools ripgrep
	CGO_ENABLED=0 $(GO) build -o bin/bench ./bench
	$(WITH_TOOLS) bin/bench -vyred "$(CURDIR)/bin/vyred" -corpus "$(BENCH)/corpus/node_modules" \
		-oxlint "$(BENCH)/peers/node_modules/.bin/oxlint" -archives "$(abspath $(ARCHIVES))" \
		-python "$(BENCH)/python/lib/python3.12/site-packages" -ruff "$(BENCH)/python/bin/ruff" $(PARTS)

# CORPUS=FOLDER searches another, and SETS=N tries fewer or more.
.PHONY: compare-search
compare-search: build $(if $(CORPUS),,$(BENCH)/corpus/.fetched) ## Hold vyred search to ripgrep's matches for seeded sets of patterns
	@scripts/install-tools ripgrep
	$(WITH_TOOLS) $(GO) run ./scripts/compare-search -vyred "$(CURDIR)/bin/vyred" -corpus "$(or $(CORPUS),$(BENCH)/corpus/node_modules)" -sets $(or $(SETS),200)

# COST=python/sum measures only that language and shape.
.PHONY: bench-cost
bench-cost: ## Hold awkward files in every language to the limit on CPU time and memory
	$(GO) test ./scan -run '^$$' -bench 'Cost/$(COST)' -benchtime 1x -timeout 0

.PHONY: bench-neovim
bench-neovim: tools ## Hold the CPU time that a minified file costs Neovim to a second
	$(GO) test ./editors -run '^$$' -bench Minified -benchtime 3x
