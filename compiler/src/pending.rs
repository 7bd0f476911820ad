//! Parts of the pipeline that refuse their input.

use mipskit_diagnostics::{Diagnostic, Files};

use crate::options::Options;
use crate::tree;

fn absent() -> Diagnostic {
    Diagnostic::error("this part of the compiler is not written yet")
}

pub mod c {
    use super::*;

    pub fn translate(_: &mut tree::Program, _: &str, _: &[u8], _: &Options, _: &dyn Files, out: &mut Vec<Diagnostic>) {
        out.push(absent());
    }

    pub fn ast_text(_: &str, _: &[u8], _: &Options, _: &dyn Files, out: &mut Vec<Diagnostic>) -> String {
        out.push(absent());
        String::new()
    }

    pub use ast_text as layout_text;

    pub fn preprocess_assembly(_: &str, _: &[u8], _: &Options, _: &dyn Files, out: &mut Vec<Diagnostic>) -> Vec<u8> {
        out.push(absent());
        Vec::new()
    }
}
