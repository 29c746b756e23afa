PARSERS := lsp/testdata/parsers

.PHONY: parsers

# TypeScript's comes with the extension's packages.
parsers: vscode-modules ## Install the parsers that check the results of quick fixes
	@$(NEED_NPM); \
	[ $(PARSERS)/node_modules/.package-lock.json -nt $(PARSERS)/package-lock.json ] || npm --prefix $(PARSERS) ci --no-audit --no-fund

test-go: parsers
