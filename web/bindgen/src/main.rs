//! Writes the JavaScript glue for a WebAssembly module: `mipskit-bindgen MODULE FOLDER`.
//!
//! The wasm-bindgen command does the same, but it has to be installed apart, in exactly the version of the crate.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: mipskit-bindgen MODULE FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("engine").web(true)?.typescript(true).omit_default_module_path(true);
    Ok(bindgen.remove_name_section(true).generate(folder)?)
}
