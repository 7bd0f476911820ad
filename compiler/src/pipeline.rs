//! The way from source files to assembly text, top to bottom.

use mipskit_diagnostics::{Diagnostic, Files};

use crate::mips::abi::Record;
use crate::options::{Backend, Frames, Options};
use crate::program::{Globals, Program, library};
use crate::regalloc::Outcome;
use crate::{c, mincaml, mips, opt, scopes, stack, stack_machine, tac, tree};

/// Inference recurses over MinCaml's types, which can be as deep as the source is long.
const STACK_PER_MINCAML_BYTE: usize = 32;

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
    /// What the allocator did in each function, by its name. It is empty for a stack machine.
    pub allocations: Vec<(String, Outcome)>,
}

/// Returns the name of each optimisation that can be turned off, and what it does.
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

    /// Does the first half of [`Self::compile`] for the register back end. It does not depend on how registers are allocated.
    pub fn optimise(&mut self) -> Option<tac::Program> {
        self.on_large_stack(Self::optimised)
    }

    /// Does the second half, from optimised code to assembly text.
    pub fn generate(&mut self, program: &tac::Program) -> Option<Compiled> {
        self.on_large_stack(|compiler| compiler.registers(program))
    }

    /// Runs C's preprocessor alone on a file, which need not be among the inputs.
    pub fn preprocess(&mut self, name: &str, source: &[u8], form: c::Form) -> Option<c::Preprocessed> {
        self.on_large_stack(|compiler| {
            let options = &compiler.options.for_front_ends();
            let file = c::File { name, source, options, files: compiler.files };
            let preprocessed = file.preprocess(form, compiler.diagnostics);
            compiler.unless_failed(preprocessed)
        })
    }

    pub(crate) fn tree(&mut self) -> Option<tree::Program> {
        let mut program = tree::Program::default();
        let (inputs, options, files) = (self.inputs, &self.options.for_front_ends(), self.files);
        let written_in = |language| inputs.iter().filter(move |input| input.language == language);
        for &Input { name, source, .. } in written_in(Language::C) {
            c::translate(&mut program, name, source, options, files, self.diagnostics);
        }
        // MinCaml comes last, so that its uses of C's functions can be checked against their definitions.
        for &Input { name, source, .. } in written_in(Language::MinCaml) {
            mincaml::translate(&mut program, name, source, options, &c::library_signatures(files), self.diagnostics);
        }
        self.unless_failed(())?;
        let resolved = scopes::resolve(&mut program, options);
        self.checked(resolved).map(|()| program)
    }

    /// Returns the program as three-address code in plain form.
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
        if let Some(path) = &self.options.profile {
            let file = path.display().to_string();
            let unreadable = |error| Diagnostic::error(format!("cannot read the profile {file}: {error}"));
            let text = self.checked(self.files.read_text(path).map_err(unreadable))?;
            self.diagnostics.extend(tac::profile::apply(&mut program, &file, &String::from_utf8_lossy(&text)));
        }
        if self.options.counts_edges {
            tac::profile::instrument(&mut program);
        }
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
        library::settle_trust(&mut program.globals.symbols, self.options.sight);
        self.unless_failed(())
    }

    pub(crate) fn unless_failed<T>(&self, value: T) -> Option<T> {
        (!self.diagnostics.iter().any(Diagnostic::is_error)).then_some(value)
    }

    pub(crate) fn checked<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(error)).ok()
    }

    /// Runs `work` on a stack that is deep enough for the inputs. It may run more than once, and only the messages of its last run are kept.
    pub(crate) fn on_large_stack<T: Send>(&mut self, work: impl Fn(&mut Self) -> Option<T> + Sync) -> Option<T> {
        let mincaml = self.inputs.iter().filter(|input| input.language == Language::MinCaml);
        let longest = mincaml.map(|input| input.source.len()).max().unwrap_or(0);
        let earlier = self.diagnostics.len();
        stack::run(longest.saturating_mul(STACK_PER_MINCAML_BYTE), || {
            self.diagnostics.truncate(earlier);
            work(self)
        })
    }
}
