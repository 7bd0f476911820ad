# The debug build is optimised a little and has its assertions, which suits checking. Only timing needs the release.
CHECKED = $(CURDIR)/target/debug/mipskit

.PHONY: test lint crosscheck regression baseline bench debug release

# Needs only Rust.
test:
	cargo test

lint:
	cargo fmt --check
	cargo clippy --all-targets -- -D warnings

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
	target/release/mipskit bench
	cargo bench -p mipskit-bench

debug:
	cargo build

release:
	cargo build --release
