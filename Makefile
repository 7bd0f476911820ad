# The debug build is optimised a little and has its assertions, which suits checking. Only timing needs the release.
CHECKED = $(CURDIR)/target/debug/mipskit

RUFF = ruff
MYPY = mypy
# A check still builds the compiler for the runtime's build script, which is quickest unoptimised.
UNOPTIMISED = CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_BUILD_OVERRIDE_OPT_LEVEL=0

.PHONY: test lint check-hosts test-interpreter dist check-dist crosscheck regression baseline bench debug release

# Needs only Rust.
test:
	cargo test

lint:
	cargo fmt --check
	$(UNOPTIMISED) cargo clippy --all-targets -- -D warnings
	$(RUFF) check --no-cache
	$(MYPY)
	npm run --silent lint

# Type-checks the code for the hosts that the tests do not run on. It needs Rust's standard library for each.
# A browser has no command line, so only what the workbench uses is checked for WebAssembly.
HOST_CHECK = RUSTFLAGS='-D warnings' $(UNOPTIMISED) cargo check --target-dir target/hosts

check-hosts:
	$(HOST_CHECK) --target aarch64-apple-darwin --target x86_64-pc-windows-msvc
	$(HOST_CHECK) --target wasm32-unknown-unknown -p mipskit-conformance -p mipskit-explain

# Runs every case in a build without the translator, as on all hosts but x86-64 Linux.
test-interpreter:
	cargo test --features mipskit-machine/interpreter-only --test cases every_

# Writes a wheel and an archive to target/dist.
dist:
	python3 packaging/build.py

check-dist: dist
	python3 packaging/check.py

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
