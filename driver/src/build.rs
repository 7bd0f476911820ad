//! Takes a program's files through the compiler, the assembler and the linker, to assembly, an object or an image.

use std::io::Read;
use std::sync::LazyLock;

use mipskit_assembler::{self as assembler, Binary, Entry, Image, LinkOptions, Object};
use mipskit_compiler::options::{Backend, Options, Sight, Target};
use mipskit_compiler::regalloc::Outcome;
use mipskit_compiler::{Compiled, Compiler, Form, Insight, LinkedText, Preprocessed, Prototype, Stage, tac};
use mipskit_diagnostics::{Diagnostic, Severity};

use crate::options::Settings;
use crate::source::{IncludedFiles, Language, ProgramFiles, Source};
use crate::{Fence, false_directives, first_run};

/// The file name under which the compiler's output is assembled.
pub const COMPILED_NAME: &str = "<compiled>";

/// One program that is being built. A step that fails returns `None`; [`Build::finish`] returns the reasons, and any
/// warnings.
pub struct Build<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) sources: &'a [Source],
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// How much of the program the compiler will see.
    pub(crate) sight: Sight,
    pub(crate) counts: first_run::Counts,
    /// A line for each function from `--spill optimal`, which says whether its spills are proved to be the fewest.
    pub notes: Vec<String>,
    /// The functions that a case will call directly. If there are any, the program needs no `main`.
    pub called: Vec<String>,
    /// More names to link even if nothing reaches them.
    pub kept: Vec<String>,
    /// The sources that a student handed in, to be joined to those of a case.
    pub submission: assembler::Submission,
    /// How the submission was joined to the case. Linking sets this.
    pub joined: Option<assembler::Joined>,
    /// The names of the archives whose members are all linked, needed or not.
    pub whole_archives: Vec<String>,
    /// The result of [`Self::optimise`] on the same sources, to be used in place of compiling them again.
    pub optimised: Option<&'a tac::Program>,
    /// The standard input of the run that `--spill profile` makes first.
    pub profile_input: Option<&'a mut dyn Read>,
    /// More options for the assembler. Only the `spim` and `mars` commands have flags for these.
    pub assembling: assembler::Options,
    /// Where a program written wholly in assembly starts.
    pub entry: Entry,
    /// Where the program starts if it is the submission's own `main` that runs.
    pub(crate) submitted_entry: Entry,
    /// The name and the instructions of each assembled source, if `assembling.lists_instructions` is set.
    pub instructions: Vec<(String, Vec<assembler::WrittenInstruction>)>,
}

pub struct Built {
    pub image: Image,
    /// The compiler's output, or `None` if no file needed the compiler.
    pub compiled: Option<Compiled>,
}

impl<'a> Build<'a> {
    pub fn new(sources: &'a [Source], settings: &'a Settings) -> Self {
        let is_all_compiled = sources.iter().all(|source| source.as_input().is_some()) && settings.archives.is_empty();
        Self {
            settings,
            sources,
            diagnostics: Vec::new(),
            notes: Vec::new(),
            sight: if is_all_compiled { Sight::Whole } else { Sight::Part },
            counts: first_run::Counts::default(),
            called: Vec::new(),
            kept: Vec::new(),
            submission: assembler::Submission::default(),
            joined: None,
            whole_archives: Vec::new(),
            optimised: None,
            profile_input: None,
            assembling: assembler::Options::default(),
            entry: Entry::Usual,
            submitted_entry: Entry::Usual,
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
        if let [Source { name, bytes, language: Language::Binary, .. }] = self.sources
            && let Binary::Executable(image) = self.checked(Binary::read(name, bytes))?
        {
            return Some(Built { image: *image, compiled });
        }
        let mut objects = self.objects(compiled.as_ref().map(|compiled| compiled.text.as_str()), true)?;
        let compiled = self.compile_together(&mut objects).or(compiled);
        Some(Built { image: self.link_objects(objects, compiled.is_some())?, compiled })
    }

    pub fn object(&mut self) -> Option<Object> {
        self.sight = Sight::Object;
        let compiled = if self.needs_compiler() { Some(self.compile()?.text) } else { None };
        match <[Object; 1]>::try_from(self.objects(compiled.as_deref(), false)?) {
            Ok([mut object]) => {
                object.source = self.source_for_lto();
                Some(object)
            }
            Err(_) => self.refuse("one object is made of one assembly file, or of files for the compiler alone"),
        }
    }

    /// Checks the sources for errors, and generates nothing.
    pub fn check(&mut self) -> Option<()> {
        if self.needs_compiler() { self.stage(Stage::Tree).map(drop) } else { self.object().map(drop) }
    }

    pub fn preprocess(&mut self, source: &Source, form: Form) -> Option<Preprocessed> {
        let earlier = self.diagnostics.len();
        let text =
            if form == Form::Assembly { false_directives::disarm(&source.bytes) } else { source.bytes[..].into() };
        let preprocessed = self.with_compiler_within(source.fence.as_deref(), &self.options(), |compiler| {
            compiler.preprocess(&source.name, &text, form)
        });
        let mut errors = self.diagnostics[earlier..].iter_mut().filter(|it| it.is_error() && it.help.is_none());
        if let Some(error) = errors.next().filter(|_| form == Form::Assembly) {
            error.help = Some(false_directives::HELP.into());
        }
        self.unless_failed(preprocessed?)
    }

    /// Returns the compiler's assembly. For SPIM, that is the whole program with the library code that it needs.
    pub fn assembly(&mut self) -> Option<String> {
        self.require_only_compiled()?;
        if self.settings.compiler.target == Target::Linux {
            self.sight = Sight::Object;
            return Some(self.compile()?.text);
        }
        let text = self.compile()?.text;
        // Linking finds what is undefined, which the standalone text could only leave for SPIM to find.
        self.link(Some(&text))?;
        Some(mipskit_runtime::standalone(&text))
    }

    pub fn stage(&mut self, stage: Stage) -> Option<String> {
        if stage == Stage::Asm { self.assembly() } else { self.linked_stage(stage).map(|linked| linked.text) }
    }

    /// Shows a stage of the compiler, with the line of source that each of its lines came from.
    pub fn linked_stage(&mut self, stage: Stage) -> Option<LinkedText> {
        let mut options = self.final_options()?;
        if stage == Stage::Stack {
            // The front end folds constants for the register back end, and the stack code should show them unfolded.
            options.backend = Backend::Stack(0);
        }
        if !self.needs_compiler() {
            self.require_only_compiled()?;
        }
        let text = self.with_compiler(&options, |compiler| compiler.show_linked(stage))?;
        self.unless_failed(text)
    }

    pub fn optimise(&mut self) -> Option<tac::Program> {
        self.with_compiler(&self.options(), |compiler| compiler.optimise())
    }

    /// Returns what each stage of the compiler made of the program. Errors and warnings are left to the step that
    /// builds it.
    pub fn inspect(&mut self) -> Option<Insight> {
        self.quietly(|build| {
            let options = build.needs_compiler().then(|| build.final_options())??;
            build.with_compiler(&options, |compiler| compiler.inspect())
        })
    }

    /// Returns the name and the prototype of each function that the compiler sees.
    pub fn prototypes(&mut self) -> Option<Vec<(String, Prototype)>> {
        self.with_compiler(&Options { debug: true, ..self.options() }, |compiler| compiler.prototypes())
    }

    /// Runs any step of the compiler on the C, MinCaml and TAC files.
    pub fn with_compiler<T>(&mut self, options: &Options, step: impl FnOnce(&mut Compiler) -> T) -> T {
        let mut compiled = self.sources.iter().filter(|source| source.as_input().is_some());
        self.with_compiler_within(compiled.find_map(|source| source.fence.as_deref()), options, step)
    }

    pub(crate) fn with_compiler_within<T>(
        &mut self,
        fence: Option<&Fence>,
        options: &Options,
        step: impl FnOnce(&mut Compiler) -> T,
    ) -> T {
        let inputs: Vec<_> = self.sources.iter().filter_map(Source::as_input).collect();
        let earlier = self.diagnostics.len();
        let result = step(&mut Compiler {
            inputs: &inputs,
            options,
            files: &IncludedFiles { sources: self.sources, fence },
            diagnostics: &mut self.diagnostics,
        });
        if !self.settings.no_warnings {
            let new = self.diagnostics.split_off(earlier);
            self.diagnostics.extend(new.into_iter().filter_map(|it| self.settings.warnings.apply(it)));
        }
        result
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

    pub(crate) fn refuse<T>(&mut self, reason: &str) -> Option<T> {
        self.diagnostics.push(Diagnostic::error(reason));
        None
    }

    pub(crate) fn options(&self) -> Options {
        let entry_points = [&self.called[..], &self.kept].concat();
        let sight = if entry_points.is_empty() { self.sight } else { Sight::Part };
        static LIBRARY: LazyLock<assembler::Library> = LazyLock::new(|| mipskit_runtime::library(Target::Linux));
        let library_defines: fn(&str) -> bool = |name| LIBRARY.defines(name);
        // In a single file nothing has to be exported, so what its author did export stays so.
        let has_several_files = self.sources.len() > 1 && self.settings.compiler.target == Target::Linux;
        let library_defines = has_several_files.then_some(library_defines);
        Options { sight, entry_points, library_defines, ..self.settings.compiler.clone() }
    }

    pub(crate) fn compile(&mut self) -> Option<Compiled> {
        let options = self.final_options()?;
        let compiled = self.compile_with(&options)?;
        let proof = |(name, outcome): &(String, Outcome)| Some(format!("spills in `{name}`: {}", outcome.optimality?));
        self.notes.extend(compiled.allocations.iter().filter_map(proof));
        self.unless_failed(compiled)
    }

    pub(crate) fn compile_with(&mut self, options: &Options) -> Option<Compiled> {
        let optimised = self.optimised;
        self.with_compiler(options, |compiler| match optimised {
            Some(program) => compiler.generate(program),
            None => compiler.compile(),
        })
    }

    pub(crate) fn link(&mut self, compiled: Option<&str>) -> Option<Image> {
        let objects = self.objects(compiled, true)?;
        self.link_objects(objects, compiled.is_some())
    }

    pub(crate) fn link_options(&self, has_compiled: bool) -> LinkOptions {
        let entry = match has_compiled {
            _ if !self.called.is_empty() => Entry::Unneeded,
            true => Entry::Library,
            false => self.entry,
        };
        LinkOptions { entry, keep: [&self.called[..], &self.kept].concat(), memory: self.assembling.memory }
    }

    fn link_objects(&mut self, mut objects: Vec<Object>, has_compiled: bool) -> Option<Image> {
        let gnu = objects.iter().any(Object::is_gnu);
        // In a program written wholly for SPIM, `j exit` to a missing label is a mistake and no call of the library.
        let library =
            (gnu || has_compiled).then(|| mipskit_runtime::library(if gnu { Target::Linux } else { Target::Spim }));
        let mut options = self.link_options(has_compiled);
        if !self.submission.files.is_empty() {
            let joined = assembler::join_submission(&mut objects, &self.submission, library.as_ref(), &options);
            self.joined = Some(self.checked(joined)?);
        }
        if self.joined.as_ref().is_some_and(|joined| !joined.case_starts) && options.entry == self.entry {
            options.entry = self.submitted_entry;
        }
        let files = ProgramFiles(self.sources);
        let linked = assembler::link(&objects, library.as_ref(), &options, &files);
        let is_tolerant = self.settings.dialect.is_some_and(|dialect| dialect.behaviour().tolerates_undefined_labels);
        if let Some(errors) = linked.as_ref().err().filter(|_| is_tolerant && library.is_none()) {
            assembler::trap_undefined(&mut objects, &options);
            if let Ok(image) = assembler::link(&objects, None, &options, &files) {
                let as_warning = |error: &Diagnostic| Diagnostic { severity: Severity::Warning, ..error.clone() };
                let note = "as in SPIM, the program runs until it reaches a use of this label";
                self.diagnostics.extend(errors.iter().map(|error| as_warning(error).note(note)));
                return Some(image);
            }
        }
        let name_source = |mut error: Diagnostic| {
            // What is wrong with the compiler's text as a whole is wrong with the user's program.
            if let Some(at) = error.excerpt.as_mut().filter(|at| at.file == COMPILED_NAME && at.line == 0) {
                at.file.clone_from(&self.sources[0].name);
            }
            error
        };
        linked.map_err(|errors| self.diagnostics.extend(errors.into_iter().map(name_source))).ok()
    }

    /// Runs a step and drops its errors and warnings, which another step will report.
    pub(crate) fn quietly<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = self.diagnostics.len();
        let result = step(self);
        self.diagnostics.truncate(earlier);
        result
    }

    /// A step that succeeds may still have left a warning that `-Werror` has made an error.
    pub(crate) fn unless_failed<T>(&self, value: T) -> Option<T> {
        (!self.diagnostics.iter().any(Diagnostic::is_error)).then_some(value)
    }

    pub(crate) fn checked<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(error)).ok()
    }
}
