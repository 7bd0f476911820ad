# The debug build is optimised a little and has its assertions, which suits checking. Only timing needs the release.
CHECKED = $(CURDIR)/target/debug/mipskit

RUFF = ruff
MYPY = mypy
# A check still builds the compiler for the runtime's build script, which is quickest unoptimised.
UNOPTIMISED = CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_BUILD_OVERRIDE_OPT_LEVEL=0
# The C library is the same whatever the host. With LIBRARY=FOLDER, the runtime's OUT_DIR in another build, `web` and
# `check-hosts` take it from there, and so need not build a compiler that runs here.
LIBRARY =
reuse_library = $(if $(LIBRARY),--config 'target.$(1).mipskit-runtime.rustc-env.OUT_DIR="$(LIBRARY)"')

.PHONY: test lint check-hosts test-interpreter web test-web dist check-dist crosscheck random regression baseline bench debug release

# Needs only Rust.
test:
	cargo test

lint: node_modules
	cargo fmt --check
	$(UNOPTIMISED) cargo clippy --all-targets -- -D warnings
	$(RUFF) check --no-cache
	$(MYPY)
	npx eslint

# Type-checks the code for the hosts that the tests do not run on. It needs Rust's standard library for each.
HOSTS = aarch64-apple-darwin x86_64-pc-windows-msvc

check-hosts:
	RUSTFLAGS='-D warnings' $(UNOPTIMISED) cargo check --target-dir target/hosts \
		$(foreach host,$(HOSTS),--target $(host) $(call reuse_library,$(host)))

# Runs every case in a build without the translator, as on all hosts but x86-64 Linux.
test-interpreter:
	cargo test --features mipskit-machine/interpreter-only --test cases every_

# Writes the workbench to target/web. It needs Node.js, and Rust's standard library for WebAssembly.
# The compiler recurses over trees, so it needs a larger stack than the usual one.
WASM = wasm32-unknown-unknown
WASM_FLAGS = -C target-feature=+simd128 -C link-arg=-zstack-size=8388608

web: node_modules
	RUSTFLAGS='$(WASM_FLAGS) $(RUSTFLAGS)' cargo rustc --locked --target-dir target/wasm --target $(WASM) --profile web \
		-p mipskit-workbench --crate-type cdylib $(call reuse_library,$(WASM))
	cargo run --locked --target-dir target/wasm -p mipskit-bindgen -- \
		target/wasm/$(WASM)/web/mipskit_workbench.wasm target/web-engine
	npx vite build web

# Type-checks the scripts, and tests what `make web` has built in Chromium. Screenshots are left in target/web-tests.
test-web: debug
	npx tsc
	MIPSKIT='$(CHECKED)' npx playwright test --config web/playwright.config.ts

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch node_modules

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

# Compares -O2 with the interpreter on many more random programs than `make test` does.
SEEDS = 0..100000

random:
	MIPSKIT_SEEDS=$(SEEDS) cargo test -p mipskit-driver --test random random_programs -- --nocapture

# Cycles are the same on every host, so any rise is the compiler's doing.
TRACKED = '$(CHECKED)' bench --allocator split,briggs --regs 8,all

regression: debug
	$(TRACKED) --baseline benches/baseline.csv

baseline: debug
	$(TRACKED) --csv benches/baseline.csv

bench: release web
	python3 benches/compare_compilers.py
	python3 benches/compare_engines.py
	python3 benches/compare_assemblers.py
	python3 benches/growth.py
	python3 benches/step_back.py
	python3 benches/grading.py
	npx playwright test --config web/bench/playwright.config.ts
	target/release/mipskit bench
	cargo bench -p mipskit-bench

debug:
	cargo build

release:
	cargo build --release
