//! What the compiler did with each function, for `mipskit explain`.

use crate::options::{Backend, Options};
use crate::pipeline::Compiler;
use crate::program::Symbols;
use crate::regalloc::{Allocator, Round};
use crate::{mips, tac};

pub struct Insight {
    pub functions: Vec<Inspected>,
    pub symbols: Symbols,
    /// `None` for a stack machine.
    pub allocator: Option<Allocator>,
    /// Whose rounds these are: the allocator's, or if that colours no graph, those of `chaitin` on the same code.
    pub colourer: Option<Allocator>,
}

pub struct Inspected {
    pub name: String,
    pub tac: Vec<TacLine>,
    pub rounds: Vec<Round>,
}

pub struct TacLine {
    pub text: String,
    pub file: String,
    /// 0 if it comes from no line of the source.
    pub line: u32,
}

impl Compiler<'_> {
    pub fn inspect(&mut self) -> Option<Insight> {
        self.on_large_stack(|compiler| {
            let allocator =
                (compiler.options.backend == Backend::Registers).then_some(compiler.options.allocation.allocator);
            let colourer = allocator.map(|own| if own == Allocator::Briggs { own } else { Allocator::Chaitin });
            let program = if allocator.is_some() { compiler.optimised() } else { compiler.lowered() }?;
            let mut reports = match colourer {
                Some(colourer) => {
                    compiler.checked(mips::generate(&program, &traced(compiler.options, colourer)))?.functions
                }
                None => Vec::new(),
            };
            let globals = &program.globals;
            let inspect = |function: &tac::Function| {
                let line = |(location, text): (crate::program::Location, String)| {
                    let file = if location.is_known() { globals.files[location.file].clone() } else { String::new() };
                    TacLine { text, file, line: location.line }
                };
                let report = reports.iter_mut().find(|report| report.symbol == function.symbol);
                Inspected {
                    name: globals.symbols[function.symbol].name().to_owned(),
                    tac: tac::located_lines(function, globals).into_iter().map(line).collect(),
                    rounds: report.map(|report| std::mem::take(&mut report.allocation.rounds)).unwrap_or_default(),
                }
            };
            let functions = program.functions.iter().map(inspect).collect();
            Some(Insight { functions, symbols: program.globals.symbols, allocator, colourer })
        })
    }
}

fn traced(options: &Options, allocator: Allocator) -> Options {
    let mut options = options.clone();
    (options.allocation.allocator, options.allocation.trace) = (allocator, true);
    options
}
