//! Writes the parts of an assembly file that both back ends share: its header, names, source lines, the bounds of
//! functions, and static data.
//!
//! Each function and data object has a section of its own, so that the linker can drop it if it is unused. For
//! [`Target::Spim`], only instructions and data directives that both SPIM and MARS accept are used. The directives that
//! only describe the program are the same as for Linux, and are left out when the text is made to stand alone.

mod data;
mod extent;
mod inline;

use std::fmt::{self, Display, Write};

use mipskit_sort::StableSort;
use rustc_hash::FxHashSet;

pub use data::{Escaped, Section, section_of};
pub use extent::{CodeLabel, Extent};

use crate::options::{Options, Target};
use crate::program::{Globals, Hook, Linkage, Location, SymbolId};

/// If a function has an entry stub, the stub takes its name, and the label of its body has this suffix.
pub const BODY_SUFFIX: &str = ".body";

pub struct Assembly<'a> {
    pub globals: &'a Globals,
    pub target: Target,
    text: String,
    location: Location,
    macros_allowed: bool,
    /// The words of data that SPIM cannot compute, so that start-up code must fill them in.
    late_words: Vec<data::LateWord>,
    /// The extents of the code, which are kept only for `-g`. SPIM has no use for them.
    extents: Option<extent::Extents>,
    /// The operands of the `.section` that holds the current function.
    code_section: String,
    /// The labels that inline assembly has defined so far.
    inline_labels: FxHashSet<String>,
}

/// The facts about a function that are written before its first instruction.
pub struct Header<'a> {
    pub symbol: SymbolId,
    /// True if this is the body of a function whose entry stub has the function's own name.
    pub is_body: bool,
    pub convention: &'a str,
    pub marks: &'a [String],
    pub location: Location,
}

/// A symbol's name, spelled with only the characters that assemblers accept.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    name: &'a str,
    suffix: &'static str,
}

impl<'a> Name<'a> {
    pub fn of(globals: &'a Globals, symbol: SymbolId) -> Self {
        Self { name: globals.symbols[symbol].name(), suffix: "" }
    }

    /// Returns the name for something that belongs to this symbol. The suffix starts with a dot, so that no name in the
    /// source can clash with it.
    pub fn with_suffix(self, suffix: &'static str) -> Self {
        Self { suffix, ..self }
    }
}

impl Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '.');
        if self.name.chars().all(is_plain) {
            f.write_str(self.name)?;
        } else {
            for character in self.name.chars() {
                if is_plain(character) { f.write_char(character)? } else { write!(f, "_.u{:x}_", character as u32)? }
            }
        }
        f.write_str(self.suffix)
    }
}

impl<'a> Assembly<'a> {
    /// Begins a file. For Linux, the caller must fill the delay slots itself.
    pub fn new(globals: &'a Globals, options: &Options) -> Self {
        let target = options.target;
        let mut out = Self {
            globals,
            target,
            text: String::new(),
            location: Location::NONE,
            macros_allowed: true,
            late_words: Vec::new(),
            extents: (options.debug && target == Target::Linux).then(Default::default),
            code_section: String::new(),
            inline_labels: FxHashSet::default(),
        };
        if target == Target::Linux {
            out.instruction(".module", "arch=mips32r2");
            out.instruction(".module", "fp=32");
            out.instruction(".option", "pic0");
            out.instruction(".set", "noreorder");
        }
        for (key, value) in &globals.assumptions {
            out.line(format_args!("\t#@ assume {key} {value}"));
        }
        for (id, name) in globals.files.iter() {
            out.instruction(".file", format_args!("{} \"{}\"", id.0 + 1, data::Escaped(name.as_bytes())));
        }
        out.outer_assembly();
        out
    }

    pub fn name(&self, symbol: SymbolId) -> Name<'a> {
        Name::of(self.globals, symbol)
    }

    /// Returns the label of the body of a function that has an entry stub.
    pub fn body_name(&self, symbol: SymbolId) -> Name<'a> {
        self.name(symbol).with_suffix(BODY_SUFFIX)
    }

    /// Writes a whole line unchanged.
    pub fn line(&mut self, text: impl Display) {
        writeln!(self.text, "{text}").expect("a string takes any text");
    }

    /// Writes an instruction or a directive, with its operands.
    pub fn instruction(&mut self, mnemonic: &str, operands: impl Display) {
        self.text.extend(["\t", mnemonic, "\t"]);
        self.line(operands);
    }

    /// Writes a jump or a branch, with nothing useful in its delay slot.
    pub fn jump(&mut self, mnemonic: &str, operands: impl Display) {
        self.instruction(mnemonic, operands);
        if self.target == Target::Linux {
            self.line("\tnop");
        }
    }

    pub fn label(&mut self, label: impl Display) {
        self.line(format_args!("{label}:"));
    }

    /// Adds a `#@` mark to the line just written.
    pub fn mark_last(&mut self, mark: &str) {
        self.text.pop();
        self.text.extend(["\t#@ ", mark, "\n"]);
    }

    /// Records the source location of the code that follows, if it has changed.
    pub fn locate(&mut self, location: Location) {
        if location.is_known() && location != self.location {
            self.location = location;
            self.note_line(location);
            self.instruction(".loc", format_args!("{} {} {}", location.file.0 + 1, location.line, location.column));
        }
    }

    /// Sets whether the assembler may use `$at` for macros, as it may at first. If it may not, the code may name `$at`
    /// itself.
    pub fn allow_macros(&mut self, allowed: bool) {
        if std::mem::replace(&mut self.macros_allowed, allowed) != allowed {
            self.instruction(".set", if allowed { "at" } else { "noat" });
        }
    }

    pub fn begin_function(&mut self, header: &Header) {
        let name = self.label_of(header);
        self.line("");
        let section = self.globals.symbols[header.symbol].section.clone().filter(|_| self.target == Target::Linux);
        self.code_section = format!("{},\"ax\",@progbits", section.unwrap_or(format!(".text.{name}")));
        self.instruction(".section", self.code_section.clone());
        self.instruction(".align", 2);
        if !header.is_body {
            self.export(header.symbol);
        }
        self.instruction(".ent", name);
        self.instruction(".type", format_args!("{name}, @function"));
        self.label(name);
        self.line(format_args!("\t#@ convention {}", header.convention));
        for mark in header.marks {
            self.line(format_args!("\t#@ {mark}"));
        }
        self.location = Location::NONE;
        self.note_line(header.location);
        self.locate(header.location);
    }

    pub fn end_function(&mut self, header: &Header) {
        let name = self.label_of(header);
        self.note_end(header.symbol, header.location);
        self.instruction(".end", name);
        self.instruction(".size", format_args!("{name}, .-{name}"));
    }

    /// Ends the file, after all functions and data, with its constructors, destructors, aliases and weak references.
    pub fn finish(mut self) -> String {
        let globals = self.globals;
        let named = |hook: &Hook| (hook.priority, Name::of(globals, hook.function).to_string());
        let first = self.write_late_words().map(|name| (0, name));
        self.hooks(".init_array", first.into_iter().chain(globals.constructors.iter().map(named)).collect());
        self.hooks(".fini_array", globals.destructors.iter().map(named).collect());
        for &(new, old) in &globals.aliases {
            self.export(new);
            let (new, old) = (self.name(new), self.name(old));
            self.line(format_args!("{new} = {old}"));
        }
        for (id, symbol) in globals.symbols.iter() {
            if symbol.linkage == Linkage::Weak && symbol.defined.is_none() {
                self.export(id);
            }
        }
        self.text
    }

    /// Writes a table of constructors or destructors. The linker sorts the sections by the priorities in their names,
    /// and puts the one without a number last.
    fn hooks(&mut self, section: &str, mut functions: Vec<(u16, String)>) {
        functions.stable_sort_by_key(|&(priority, _)| priority);
        for alike in functions.chunk_by(|first, second| first.0 == second.0) {
            match alike[0].0 {
                Hook::DEFAULT_PRIORITY => self.instruction(".section", format_args!("{section},\"aw\"")),
                priority => self.instruction(".section", format_args!("{section}.{priority:05},\"aw\"")),
            }
            self.instruction(".align", 2);
            alike.iter().for_each(|(_, function)| self.instruction(".word", function));
        }
    }

    fn label_of(&self, header: &Header) -> Name<'a> {
        if header.is_body { self.body_name(header.symbol) } else { self.name(header.symbol) }
    }

    fn export(&mut self, symbol: SymbolId) {
        let name = self.name(symbol);
        match self.globals.symbols[symbol].linkage {
            Linkage::Internal => {}
            Linkage::External => self.instruction(".globl", name),
            Linkage::Weak => self.instruction(".weak", name),
        }
    }
}
