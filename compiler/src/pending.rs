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

pub mod mincaml {
    use super::*;

    pub fn translate(_: &mut tree::Program, _: &str, _: &[u8], _: &Options, out: &mut Vec<Diagnostic>) {
        out.push(absent());
    }

    pub fn ast_text(_: &str, _: &[u8], out: &mut Vec<Diagnostic>) -> String {
        out.push(absent());
        String::new()
    }

    pub use ast_text as closures_text;
}

pub mod mips {
    use super::*;
    use crate::mips::abi::{CallGraph, Record};
    use crate::tac::Program;

    pub const PASSES: &[(&str, &str)] = &[];

    pub enum Stage {
        Virtual,
        Liveness,
        Interference,
    }

    pub struct Output {
        pub text: String,
        pub functions: Vec<FunctionReport>,
    }

    pub struct FunctionReport {
        pub symbol: crate::program::SymbolId,
        pub allocation: crate::regalloc::Outcome,
        pub record: Record,
    }

    pub fn generate(_: &Program, _: &Options) -> Result<Output, Diagnostic> {
        Err(absent())
    }

    pub fn show(_: &Program, _: &Options, _: Stage) -> Result<String, Diagnostic> {
        Err(absent())
    }

    pub fn call_graph<'a>(program: &'a Program, options: &Options) -> CallGraph<'a> {
        CallGraph::new(Vec::new(), &program.globals, options)
    }
}
