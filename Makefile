MIPSKIT = target/release/mipskit

.PHONY: test lint crosscheck bench baseline release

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

release:
	cargo build --release -p mipskit
