DASK := $(TOOLS)/dask

$(DASK)/bin/dask:
	micromamba create --quiet --yes --prefix "$(DASK)" --override-channels --channel conda-forge distributed=2026.8.0 mypy=2.3.0

# TARBALLS=FOLDER scans 500 real ones in place of those that the check makes.
.PHONY: test-dask
test-dask: build $(DASK)/bin/dask ## Run the Dask example on two workers, kill one, and compare with a plain scan
	"$(DASK)/bin/mypy" --strict --allow-untyped-calls --cache-dir "$(DASK)/mypy-cache" examples/dask
	"$(DASK)/bin/python" -B examples/dask/check.py "$(CURDIR)/bin/vyred" $(TARBALLS)
