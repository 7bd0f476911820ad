//! From a program's files to assembly, an object or an image.

use std::io::{self, Read};
use std::sync::Arc;

use mipskit_assembler::{self as assembler, Binary, DelaySlots, Dialect, Entry, Image, LinkOptions, MarkKind, Object};
use mipskit_compiler::options::{Backend, Options, Target};
use mipskit_compiler::regalloc::Outcome;
use mipskit_compiler::{Compiled, Compiler, Insight, Prototype, Stage, tac};
use mipskit_diagnostics::Diagnostic;
use mipskit_machine::{Checks, Config, Host, Limits};

use crate::options::Settings;
use crate::source::{Language, ProgramFiles, Source};

/// What the assembler calls the compiler's text.
pub const COMPILED_NAME: &str = "<compiled>";

/// The counts of an endless program's first instructions are as good as any.
const MAX_PROFILED_INSTRUCTIONS: u64 = 20_000_000_000;

/// One program on its way. A step that fails gives `None`; [`Build::finish`] has the reasons, and any warnings.
pub struct Build<'a> {
    settings: &'a Settings,
    sources: &'a [Source],
    diagnostics: Vec<Diagnostic>,
    /// From the first run of `--spill profile`, which is made only once.
    block_counts: Option<Arc<[u64]>>,
    /// What `--spill optimal` says of each function.
    pub notes: Vec<String>,
    /// Functions that will be called alone, for whose sake the program needs no `main`.
    pub called: Vec<String>,
    /// The result of [`Self::optimise`] on the same sources, to be used in place of compiling them again.
    pub optimised: Option<&'a tac::Program>,
    /// The standard input of the run that `--spill profile` makes first.
    pub profile_input: Option<&'a mut dyn Read>,
    /// What the settings do not say: the command lines of SPIM and MARS have more.
    pub assembling: assembler::Options,
    /// Where a program written wholly in assembly starts.
    pub entry: Entry,
    /// The name and the instructions of each assembled source, if `assembling.lists_instructions` is set.
    pub instructions: Vec<(String, Vec<assembler::WrittenInstruction>)>,
}

pub struct Built {
    pub image: Image,
    /// `None` if no file was for the compiler.
    pub compiled: Option<Compiled>,
}

impl<'a> Build<'a> {
    pub fn new(sources: &'a [Source], settings: &'a Settings) -> Self {
        Self {
            settings,
            sources,
            diagnostics: Vec::new(),
            notes: Vec::new(),
            block_counts: None,
            called: Vec::new(),
            optimised: None,
            profile_input: None,
            assembling: assembler::Options::default(),
            entry: Entry::Usual,
            instructions: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics.retain(|diagnostic| diagnostic.is_error() || !self.settings.no_warnings);
        self.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.load_lines(&ProgramFiles(self.sources)));
        self.diagnostics
    }

    pub fn image(&mut self) -> Option<Built> {
        let compiled = if self.needs_compiler() { Some(self.compile()?) } else { None };
        let image = self.link(compiled.as_ref().map(|compiled| compiled.text.as_str()))?;
        Some(Built { image, compiled })
    }

    pub fn object(&mut self) -> Option<Object> {
        let compiled = if self.needs_compiler() { Some(self.compile()?.text) } else { None };
        match <[Object; 1]>::try_from(self.objects(compiled.as_deref(), false)?) {
            Ok([object]) => Some(object),
            Err(_) => self.refuse("one object is made of one assembly file, or of files for the compiler alone"),
        }
    }

    /// For SPIM, this is the whole program with the library code that it needs.
    pub fn assembly(&mut self) -> Option<String> {
        self.require_only_compiled()?;
        let text = self.compile()?.text;
        if self.settings.compiler.target == Target::Linux {
            return Some(text);
        }
        // Linking finds what is undefined, which the standalone text could only leave for SPIM to find.
        self.link(Some(&text))?;
        Some(mipskit_runtime::standalone(&text))
    }

    pub fn stage(&mut self, stage: Stage) -> Option<String> {
        if stage == Stage::Asm {
            return self.assembly();
        }
        let mut options = self.final_options()?;
        if stage == Stage::Stack {
            // For the register back end, the front end folds constants.
            options.backend = Backend::Stack(0);
        }
        if !self.needs_compiler() {
            self.require_only_compiled()?;
        }
        self.with_compiler(&options, |compiler| compiler.show(stage))
    }

    pub fn optimise(&mut self) -> Option<tac::Program> {
        self.with_compiler(&self.options(), |compiler| compiler.optimise())
    }

    /// Leaves any errors and warnings to the step that builds the program.
    pub fn inspect(&mut self) -> Option<Insight> {
        let earlier = self.diagnostics.len();
        let options = self.needs_compiler().then(|| self.final_options()).flatten();
        let insight = options.and_then(|options| self.with_compiler(&options, |compiler| compiler.inspect()));
        self.diagnostics.truncate(earlier);
        insight
    }

    /// Of the functions that the compiler sees.
    pub fn prototypes(&mut self) -> Option<Vec<(String, Prototype)>> {
        self.with_compiler(&Options { debug: true, ..self.options() }, |compiler| compiler.prototypes())
    }

    /// Runs any step of the compiler on the files that are for it.
    pub fn with_compiler<T>(&mut self, options: &Options, step: impl FnOnce(&mut Compiler) -> T) -> T {
        let inputs: Vec<_> = self.sources.iter().filter_map(Source::as_input).collect();
        step(&mut Compiler {
            inputs: &inputs,
            options,
            files: &ProgramFiles(self.sources),
            diagnostics: &mut self.diagnostics,
        })
    }

    fn needs_compiler(&self) -> bool {
        self.sources.iter().any(|source| source.as_input().is_some())
    }

    fn require_only_compiled(&mut self) -> Option<()> {
        match self.sources.iter().find(|source| source.as_input().is_none()) {
            Some(source) => self
                .refuse(&format!("`{}` is not C, MinCaml or three-address code, so it is not compiled", source.name)),
            None => Some(()),
        }
    }

    fn refuse<T>(&mut self, reason: &str) -> Option<T> {
        self.diagnostics.push(Diagnostic::error(reason));
        None
    }

    fn options(&self) -> Options {
        Options { entry_points: self.called.clone(), ..self.settings.compiler.clone() }
    }

    fn compile(&mut self) -> Option<Compiled> {
        let options = self.final_options()?;
        let compiled = self.compile_with(&options)?;
        let proof = |(name, outcome): &(String, Outcome)| Some(format!("spills in `{name}`: {}", outcome.optimality?));
        self.notes.extend(compiled.allocations.iter().filter_map(proof));
        Some(compiled)
    }

    fn compile_with(&mut self, options: &Options) -> Option<Compiled> {
        let optimised = self.optimised;
        self.with_compiler(options, |compiler| match optimised {
            Some(program) => compiler.generate(program),
            None => compiler.compile(),
        })
    }

    /// The options, with the counts of a first run if they ask for a profile.
    fn final_options(&mut self) -> Option<Options> {
        let mut options = self.options();
        if options.allocation.wants_profile() && self.block_counts.is_none() {
            let earlier = self.diagnostics.len();
            // These would copy a block's mark, or let a jump pass it by.
            let mut plain = options.clone();
            plain.disabled_passes.extend(["tail-duplication", "schedule", "delay-slots"].map(String::from));
            let counting = self.compile_with(&plain)?;
            let image = self.link(Some(&counting.text))?;
            // The second build will warn of the same things.
            self.diagnostics.truncate(earlier);
            self.block_counts = Some(self.count_blocks(&image).into());
        }
        options.allocation.profile = options.allocation.profile.or(self.block_counts.clone());
        Some(options)
    }

    fn count_blocks(&mut self, image: &Image) -> Vec<u64> {
        let machine = &self.settings.machine;
        let limits =
            Limits { instructions: machine.limits.instructions.or(Some(MAX_PROFILED_INSTRUCTIONS)), ..machine.limits };
        let config = Config { profile: true, is_rehearsal: true, checks: Checks::OFF, limits, ..machine.clone() };
        let mut nothing = io::empty();
        let input: &mut dyn Read = match &mut self.profile_input {
            Some(input) => input,
            None => &mut nothing,
        };
        let host = Host { input, output: &mut io::sink(), errors: &mut io::sink(), diagnose: &mut drop };
        let profile = self.called.is_empty().then(|| mipskit_machine::run(image, &config, host).profile).flatten();
        let mut counts = Vec::new();
        for mark in image.marks() {
            if let MarkKind::Block(block) = mark.kind {
                counts.resize(counts.len().max(block as usize + 1), 0);
                counts[block as usize] = profile.as_ref().map_or(0, |profile| profile.at(mark.address).instructions);
            }
        }
        counts
    }

    fn link(&mut self, compiled: Option<&str>) -> Option<Image> {
        if let [Source { name, bytes, language: Language::Binary, .. }] = self.sources
            && let Binary::Executable(image) = self.checked(Binary::read(name, bytes))?
        {
            return Some(*image);
        }
        let objects = self.objects(compiled, true)?;
        let gnu = objects.iter().any(Object::is_gnu);
        // In a program written wholly for SPIM, `j exit` to a missing label is a mistake and no call of the library.
        let library = (gnu || compiled.is_some())
            .then(|| mipskit_runtime::library(if gnu { Target::Linux } else { Target::Spim }));
        let entry = match compiled {
            _ if !self.called.is_empty() => Entry::Unneeded,
            Some(_) => Entry::Library,
            None => self.entry,
        };
        let options = LinkOptions { entry, keep: self.called.clone(), memory: self.assembling.memory };
        let linked = assembler::link(&objects, library.as_ref(), &options, &ProgramFiles(self.sources));
        let name_source = |mut error: Diagnostic| {
            // What is wrong with the compiler's text as a whole is wrong with the user's program.
            if let Some(at) = error.excerpt.as_mut().filter(|at| at.file == COMPILED_NAME && at.line == 0) {
                at.file.clone_from(&self.sources[0].name);
            }
            error
        };
        linked.map_err(|errors| self.diagnostics.extend(errors.into_iter().map(name_source))).ok()
    }

    /// Goes on after a file that fails, so that one run shows the errors of all.
    fn objects(&mut self, compiled: Option<&str>, is_whole_program: bool) -> Option<Vec<Object>> {
        let mut objects = Vec::new();
        let mut texts = Vec::new();
        if let Some(text) = compiled {
            let dialect = if self.settings.compiler.target == Target::Spim { Dialect::Spim } else { Dialect::Gnu };
            texts.push((COMPILED_NAME, text.as_bytes().into(), dialect, assembler::Marks::All));
        }
        for source in self.sources {
            let text: Option<std::borrow::Cow<[u8]>> = match source.language {
                Language::Compiled(_) => None,
                Language::Assembly => Some(source.bytes.as_slice().into()),
                Language::Preprocessed => self
                    .with_compiler(&self.options(), |compiler| {
                        compiler.preprocess_assembly(&source.name, &source.bytes)
                    })
                    .map(Into::into),
                Language::Binary => {
                    objects.extend(self.read_objects(source).into_iter().flatten());
                    None
                }
            };
            if let Some(text) = text {
                let dialect = self.settings.dialect.unwrap_or_else(|| Dialect::detect(&text));
                texts.push((&source.name, text, dialect, source.marks));
            }
        }
        let has_gnu =
            texts.iter().any(|(.., dialect, _)| *dialect == Dialect::Gnu) || objects.iter().any(Object::is_gnu);
        // An object may be linked with anything later.
        let is_padded = has_gnu || !is_whole_program && self.settings.compiler.target == Target::Linux;
        let mut options = assembler::Options {
            delay_slots: if is_padded { DelaySlots::Padded } else { self.assembling.delay_slots },
            debug: self.settings.compiler.debug,
            alone: is_whole_program && self.sources.len() == 1 && compiled.is_none() && !has_gnu,
            include_folders: self.settings.compiler.include_dirs.clone(),
            ..self.assembling.clone()
        };
        let mut assembled = Vec::new();
        self.instructions.clear();
        for (name, text, dialect, marks) in texts {
            (options.dialect, options.marks) = (Some(dialect), marks);
            let result = assembler::assemble(name, &text, &options, &ProgramFiles(self.sources));
            self.diagnostics.extend(result.diagnostics);
            self.instructions.push((name.into(), result.instructions));
            assembled.extend(result.object);
        }
        if !is_padded {
            assembled.iter_mut().for_each(Object::adopt_padding);
        }
        let failed = self.diagnostics.iter().any(Diagnostic::is_error);
        (!failed).then(|| assembled.into_iter().chain(objects).collect())
    }

    fn read_objects(&mut self, source: &Source) -> Option<Vec<Object>> {
        match self.checked(Binary::read(&source.name, &source.bytes))? {
            Binary::Objects(objects) => Some(objects),
            Binary::Executable(_) => {
                self.refuse(&format!("`{}` is an executable, which cannot be linked again", source.name))
            }
        }
    }

    fn checked<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(error)).ok()
    }
}
