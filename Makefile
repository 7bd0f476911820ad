# The debug build is optimised a little and has its assertions, which suits checking. Only timing needs the release.
CHECKED = $(CURDIR)/target/debug/mipskit

RUFF = ruff
MYPY = mypy
# A check still builds the compiler for the runtime's build script, which is quickest unoptimised.
UNOPTIMISED = CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_BUILD_OVERRIDE_OPT_LEVEL=0

.PHONY: test lint check-wasm crosscheck regression baseline bench debug release

# Needs only Rust.
test:
	cargo test

lint:
	cargo fmt --check
	$(UNOPTIMISED) cargo clippy --all-targets -- -D warnings
	$(RUFF) check --no-cache
	$(MYPY)
	npm run --silent lint

# The driver brings in the compiler, the assembler and the machine.
check-wasm:
	$(UNOPTIMISED) cargo check --target wasm32-unknown-unknown --target-dir target/wasm -p mipskit-driver

# Compares with gcc, clang, QEMU, SPIM, OCaml, gdb and Chromium; .ci/run lists their packages.
crosscheck: debug
	@status=0; for script in conformance/crosscheck/check_*.py; do \
		MIPSKIT='$(CHECKED)' python3 $$script || { echo "FAILED: $$script"; status=1; }; \
	done; exit $$status

# Cycles are the same on every host, so any rise is the compiler's doing.
TRACKED = '$(CHECKED)' bench --allocator split,briggs --regs 8,all

regression: debug
	$(TRACKED) --baseline benches/baseline.csv

baseline: debug
	$(TRACKED) --csv benches/baseline.csv

bench: release
	python3 benches/compare_compilers.py
	python3 benches/compare_engines.py
	python3 benches/compare_assemblers.py
	python3 benches/growth.py
	python3 benches/step_back.py
	python3 benches/grading.py
	target/release/mipskit bench
	cargo bench -p mipskit-bench

debug:
	cargo build

release:
	cargo build --release
