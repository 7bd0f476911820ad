//! The way from source files to assembly text, top to bottom.

use std::thread;

use mipskit_diagnostics::{Diagnostic, Files};

use crate::mips::abi::Record;
use crate::options::{Backend, Frames, Options};
use crate::program::{Globals, Program};
use crate::regalloc::Outcome;
use crate::{c, mincaml, mips, opt, scopes, stack_machine, tac, tree};

/// Enough for every pass to recurse over a tree of [`tree::MAX_DEPTH`]. Only the part that is used takes memory.
const STACK_BYTES: usize = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    MinCaml,
    Tac,
}

#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    pub name: &'a str,
    pub source: &'a [u8],
    pub language: Language,
}

#[derive(Clone, Debug)]
pub struct Compiled {
    pub text: String,
    pub records: Vec<Record>,
    /// By function; empty for a stack machine.
    pub allocations: Vec<(String, Outcome)>,
}

/// The name of each optimisation that can be turned off, and what it does.
pub fn passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    opt::PASSES.iter().chain(mips::PASSES).copied()
}

/// The files of one program, to be compiled together. A step that fails gives `None` and leaves errors in
/// `diagnostics`; one that succeeds may leave warnings.
pub struct Compiler<'a> {
    pub inputs: &'a [Input<'a>],
    pub options: &'a Options,
    pub files: &'a dyn Files,
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

impl Compiler<'_> {
    pub fn compile(&mut self) -> Option<Compiled> {
        self.on_large_stack(|compiler| match compiler.options.backend {
            Backend::Registers => compiler.optimised().and_then(|program| compiler.registers(&program)),
            Backend::Accumulator | Backend::Stack(_) => compiler.stack_machine(),
        })
    }

    /// The first half of [`Self::compile`] for the register back end. It does not depend on how registers are allocated.
    pub fn optimise(&mut self) -> Option<tac::Program> {
        self.on_large_stack(Self::optimised)
    }

    /// The second half.
    pub fn generate(&mut self, program: &tac::Program) -> Option<Compiled> {
        self.on_large_stack(|compiler| compiler.registers(program))
    }

    /// The text of a `.S` file after C's preprocessor.
    pub fn preprocess_assembly(&mut self, name: &str, source: &[u8]) -> Option<Vec<u8>> {
        self.on_large_stack(|compiler| {
            let text = c::preprocess_assembly(name, source, compiler.options, compiler.files, compiler.diagnostics);
            compiler.unless_failed(text)
        })
    }

    pub(crate) fn tree(&mut self) -> Option<tree::Program> {
        let mut program = tree::Program::default();
        for &Input { name, source, language } in self.inputs {
            match language {
                Language::C => c::translate(&mut program, name, source, self.options, self.files, self.diagnostics),
                Language::MinCaml => mincaml::translate(&mut program, name, source, self.options, self.diagnostics),
                Language::Tac => {}
            }
        }
        self.unless_failed(())?;
        let resolved = scopes::resolve(&mut program, self.options);
        self.checked(resolved).map(|()| program)
    }

    /// Three-address code in plain form.
    pub(crate) fn lowered(&mut self) -> Option<tac::Program> {
        let mut program = tac::lower(self.tree()?, self.options);
        self.add_tac_files(&mut program)?;
        if self.options.frames == Frames::Static {
            self.checked(mips::call_graph(&program, self.options).refuse_recursion(&program.globals))?;
        }
        Some(program)
    }

    pub(crate) fn optimised(&mut self) -> Option<tac::Program> {
        let mut program = self.lowered()?;
        opt::run(&mut program, self.options);
        Some(program)
    }

    pub(crate) fn stack_code(&mut self) -> Option<Program<stack_machine::Routine>> {
        let Program { globals, mut functions } = self.tree()?;
        let mut written = tac::Program { globals, functions: Vec::new() };
        self.add_tac_files(&mut written)?;
        functions.extend(written.functions.iter().map(stack_machine::tree_of_tac));
        Some(stack_machine::translate(Program { globals: written.globals, functions }))
    }

    fn registers(&mut self, program: &tac::Program) -> Option<Compiled> {
        let mips::Output { text, functions } = self.checked(mips::generate(program, self.options))?;
        let name = |symbol| program.globals.symbols[symbol].name().to_owned();
        let (allocations, records) = functions
            .into_iter()
            .map(|function| ((name(function.symbol), function.allocation), function.record))
            .unzip();
        Some(Compiled { text: text + &self.stub_pool(&program.globals), records, allocations })
    }

    fn stack_machine(&mut self) -> Option<Compiled> {
        let program = self.stack_code()?;
        let pool = self.stub_pool(&program.globals);
        let stack_machine::Output { text, records } = self.checked(stack_machine::generate(program, self.options))?;
        Some(Compiled { text: text + &pool, records, allocations: Vec::new() })
    }

    fn stub_pool(&self, globals: &Globals) -> String {
        scopes::pool_text(globals, self.options.target).unwrap_or_default()
    }

    fn add_tac_files(&mut self, program: &mut tac::Program) -> Option<()> {
        for input in self.inputs.iter().filter(|input| input.language == Language::Tac) {
            tac::parse(program, input.name, input.source, self.diagnostics);
        }
        self.unless_failed(())
    }

    pub(crate) fn unless_failed<T>(&self, value: T) -> Option<T> {
        (!self.diagnostics.iter().any(Diagnostic::is_error)).then_some(value)
    }

    pub(crate) fn checked<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(error)).ok()
    }

    pub(crate) fn on_large_stack<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> Option<T> + Send) -> Option<T> {
        let finished = thread::scope(|scope| {
            let thread = thread::Builder::new().name("compiler".into()).stack_size(STACK_BYTES);
            let thread = thread.spawn_scoped(scope, || work(self))?;
            Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let refused = |error: std::io::Error| {
            Diagnostic::error(format!(
                "cannot reserve {} MiB of address space for the compiler: {error}",
                STACK_BYTES >> 20
            ))
        };
        self.checked(finished.map_err(refused))?
    }
}
