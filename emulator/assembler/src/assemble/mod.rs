//! The assembler turns text into an object.
//!
//! In one *pass*, each statement is read, expanded and encoded at once. A use of a label that comes later leaves a
//! relocation, so most files need only one pass. But a constant that is used before it is set, or a difference of later
//! labels, can change how much room a statement takes:
//!
//! ```text
//! li $t0, N        # one instruction if N fits in 16 bits, and otherwise two
//! N = 0x12345
//! ```
//!
//! The file is then read again, with the values from the previous pass as guesses, until all the guesses prove right.
//!
//! Start reading at `statement`, which hands each statement to `directives`, `macros` or `encode`. Their bytes collect
//! in `output`, and `finish` makes the object.

mod conditions;
mod cursor;
mod data;
mod debug;
mod directives;
mod encode;
mod expression;
mod finish;
mod flow;
mod frames;
mod guess;
mod macros;
mod mars;
mod memory;
mod mipsy;
mod mistakes;
mod operands;
mod output;
mod problem;
mod pseudo;
mod reference;
mod relax;
mod source;
mod statement;
mod strings;
mod symbols;
mod written;

use mipskit_diagnostics::{Diagnostic, Files};
use mipskit_isa::Reg;

use crate::behaviour::Expansions;
use crate::{Behaviour, DelaySlots, Dialect, Object, Options, Position};
pub use guess::{Guess, guess_dialect};
pub use problem::MARS_WARNS_TOO;
use problem::Report;
pub use reference::{ReferenceEntry, ReferenceKind, reference};
use source::Sources;
use symbols::Symbols;
pub use written::{WrittenInstruction, is_mnemonic};

const MAX_PASSES: u32 = 32;

pub struct Assembled {
    /// The object, or `None` if any diagnostic is an error.
    pub object: Option<Object>,
    pub diagnostics: Vec<Diagnostic>,
    /// This is empty unless [`Options::lists_instructions`] is set.
    pub instructions: Vec<WrittenInstruction>,
    clues: guess::Clues,
}

/// Assembles `source`, which messages call `name`. Any file that it includes is read through `files`.
pub fn assemble(name: &str, source: &[u8], options: &Options, files: &dyn Files) -> Assembled {
    let refuse = |error| Assembled {
        object: None,
        diagnostics: vec![error],
        instructions: Vec::new(),
        clues: guess::Clues::default(),
    };
    let mut sources = match Sources::new(name, source) {
        Ok(sources) => sources,
        Err(error) => return refuse(error),
    };
    let dialect = options.dialect.unwrap_or_else(|| Dialect::detect(source));
    let mut symbols = Symbols::default();
    for _ in 0..MAX_PASSES {
        let mut assembler = Assembler::new(dialect, options, files, sources, symbols);
        assembler.read_file(0);
        if assembler.report.stopped || assembler.symbols.guessed_right() && !assembler.finds_far_branches() {
            return assembler.finish();
        }
        (sources, symbols) = (assembler.sources, assembler.symbols.for_next_pass());
    }
    let message = format!("the constants and sizes in this file do not settle in {MAX_PASSES} passes");
    let at = sources.excerpt(symbols.unsettled_at);
    refuse(Diagnostic::error(message).at(at).help("set each constant before its first use"))
}

/// The settings that `.set` changes.
#[derive(Clone, Copy)]
struct Settings {
    /// The assembler fills delay slots, so the author does not have to.
    reorder: bool,
    /// Expansions may use `$at`.
    at: bool,
    /// The register that expansions use. It is `$at`, unless `.set at=` has chosen another.
    scratch: Reg,
}

/// The state of one pass.
struct Assembler<'a> {
    dialect: Dialect,
    behaviour: &'static Behaviour,
    options: &'a Options,
    files: &'a dyn Files,
    sources: Sources<'a>,
    symbols: Symbols,
    report: Report,
    output: output::Output,
    macros: macros::Macros,
    conditions: Vec<conditions::Condition>,
    debug: debug::DebugInfo,
    frames: frames::Frames,
    /// The pairs that `#@ assume KEY VALUE` has given, for the linker to check.
    assumptions: Vec<(String, String)>,
    settings: Settings,
    pushed_settings: Vec<Settings>,
    /// Where the text of the current statement was written, which may be in a macro.
    written_at: Position,
    /// The position of the current statement. Inside a macro, this is the outermost use of the macro.
    position: Position,
    /// The data directive that a line of bare values would continue.
    open_list: Option<data::Item>,
    /// `.abicalls` is in force, so `.cpload` and the related directives make code.
    position_independent: bool,
    /// The file has written a register without its `$`.
    has_bare_registers: bool,
    unknown_words: u32,
    clues: guess::Clues,
    mistakes: mistakes::Mistakes,
    /// The expansion of the current instruction has used `$at`.
    has_used_at: bool,
    /// The name, size and place of each `.extern`.
    externals: Vec<(Vec<u8>, u64, Position)>,
    /// The function that `.ent` has opened.
    function: Option<symbols::SymbolId>,
    instructions: Vec<WrittenInstruction>,
}

impl<'a> Assembler<'a> {
    fn new(
        dialect: Dialect,
        options: &'a Options,
        files: &'a dyn Files,
        sources: Sources<'a>,
        mut symbols: Symbols,
    ) -> Self {
        Self {
            dialect,
            behaviour: dialect.behaviour(),
            options,
            files,
            sources,
            output: output::Output::new(&mut symbols),
            symbols,
            report: Report::default(),
            macros: macros::Macros::default(),
            conditions: Vec::new(),
            debug: debug::DebugInfo::default(),
            frames: frames::Frames::default(),
            assumptions: Vec::new(),
            settings: Settings { reorder: true, at: true, scratch: Reg::AT },
            pushed_settings: Vec::new(),
            written_at: Position::default(),
            position: Position::default(),
            open_list: None,
            position_independent: false,
            has_used_at: false,
            has_bare_registers: false,
            unknown_words: 0,
            clues: guess::Clues::default(),
            mistakes: mistakes::Mistakes::default(),
            externals: Vec::new(),
            function: None,
            instructions: Vec::new(),
        }
    }

    fn expands_as(&self, expansions: Expansions) -> bool {
        self.behaviour.expansions == expansions
    }

    /// Returns who fills delay slots at this point of the file.
    fn delay_slots(&self) -> DelaySlots {
        match (self.behaviour.obeys_noreorder, self.settings.reorder) {
            (true, true) => DelaySlots::Padded,
            (true, false) => DelaySlots::Filled,
            (false, _) => self.options.delay_slots,
        }
    }
}
