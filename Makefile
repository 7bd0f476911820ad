MIPSKIT = target/release/mipskit

.PHONY: test lint crosscheck bench regression baseline release

# Needs only Rust.
test:
	cargo test

lint:
	cargo fmt --check
	cargo clippy --all-targets -- -D warnings

# Compares with gcc, clang, QEMU, SPIM, OCaml, gdb and Chromium; .ci/run lists their packages.
crosscheck: release
	@status=0; for script in conformance/crosscheck/check_*.py; do python3 $$script || status=1; done; exit $$status

bench: release
	python3 benches/compare_compilers.py
	python3 benches/compare_engines.py
	$(MIPSKIT) bench
	cargo bench -p mipskit-bench

# Cycles are the same on every host, so any rise is the compiler's doing.
TRACKED = $(MIPSKIT) bench --allocator split,briggs --regs 8,all

regression: release
	$(TRACKED) --baseline benches/baseline.csv

baseline: release
	$(TRACKED) --csv benches/baseline.csv

release:
	cargo build --release -p mipskit
