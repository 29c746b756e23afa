.PHONY: compare-lexers

compare-lexers: ## Hold the Go, Python, PHP, Java and Rust tokenizers to their own lexers (LANGUAGES=... picks)
	scripts/compare-lexers/run $(LANGUAGES)
