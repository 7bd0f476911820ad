//! The engine as JavaScript sees it.

use mipskit_diagnostics::MemoryFiles;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    /// The worker defines this. A panic ends in a trap, which carries no message of its own.
    #[wasm_bindgen(js_name = reportPanic)]
    fn report_panic(message: &str);
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Engine {
    engine: crate::Engine,
    added: MemoryFiles,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        std::panic::set_hook(Box::new(|panic| report_panic(&panic.to_string())));
        Self::default()
    }

    pub fn add_file(&mut self, name: &str, bytes: &[u8]) {
        self.added.insert(name.into(), bytes.into());
    }

    /// Makes the files that were added since the last call the only ones.
    pub fn mount_files(&mut self) {
        self.engine.set_files(std::mem::take(&mut self.added));
    }

    pub fn answer(&mut self, request: &str) -> String {
        self.engine.answer(request)
    }

    pub fn take_output(&mut self) -> Vec<u8> {
        self.engine.take_output()
    }

    pub fn picture(&self, display: &str) -> Vec<u8> {
        self.engine.picture(display)
    }

    pub fn written_file(&self, name: &str) -> Option<Vec<u8>> {
        self.engine.written_file(name)
    }
}
