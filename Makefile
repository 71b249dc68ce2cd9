BIN := .venv/bin

.PHONY: run demo test test-client lint bench picture

run:
	@scripts/bootstrap
	@$(BIN)/switcher

demo:
	@scripts/bootstrap
	@scripts/need tmux
	@$(BIN)/switcher demo

test:
	@scripts/bootstrap dev
	@scripts/need tmux git
	$(BIN)/python -m pytest -n 4 --ignore tests/real_client

test-client:
	@scripts/bootstrap dev
	@scripts/need tmux git
	$(BIN)/python -m tests.lab.sandbox --others -- $(BIN)/python -m pytest -n 2 tests/real_client \
		|| [ $$? = 77 -a -z "$$SWITCHER_TEST_STRICT" ]  # 77: no sandbox here; it has said why.

lint:
	@scripts/bootstrap dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench:
	@scripts/bootstrap dev,bench
	@scripts/need tmux
	$(BIN)/python -m benchmarks $(ARGS)

picture:
	@scripts/bootstrap dev
	@scripts/need tmux
	$(BIN)/python -m benchmarks.picture docs/popup.svg
