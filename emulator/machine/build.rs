//! Defines `cfg(translator)` where guest code can be translated to the host's code, which is on x86-64 Linux.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(translator)");
    let is = |variable, value| env::var(variable).is_ok_and(|actual| actual == value);
    let is_supported = is("CARGO_CFG_TARGET_ARCH", "x86_64") && is("CARGO_CFG_TARGET_OS", "linux");
    if is_supported && !cfg!(feature = "interpreter-only") {
        println!("cargo::rustc-cfg=translator");
    }
}
