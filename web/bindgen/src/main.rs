//! Writes the JavaScript glue for a WebAssembly module, and the module as the page loads it:
//! `mipskit-bindgen MODULE FOLDER`.
//!
//! The wasm-bindgen command writes the same glue, but it has to be installed apart, in exactly the version of the crate.

mod order;

use std::fs;
use std::path::Path;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: mipskit-bindgen MODULE FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("engine").web(true)?.typescript(true).omit_default_module_path(true);
    bindgen.generate(folder)?;
    let written = Path::new(folder).join("engine_bg.wasm");
    Ok(fs::write(&written, order::sort_functions(&fs::read(&written)?)?)?)
}
