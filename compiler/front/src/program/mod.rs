//! What a program has at every stage of the compiler: symbols, static data, and functions in that stage's form.
//!
//! Every source file is translated into the same [`Program`], so the optimiser sees across files. External names still
//! stay visible, since assembly or objects may be linked in later. The linker drops whatever nothing reaches.

mod access;
pub mod assembly;
pub mod library;
mod signature;
mod source_type;
mod symbols;

use mipskit_diagnostics::Excerpt;

pub use access::{Access, Alias, AliasKind, Field};
pub use signature::{Parameter, Passing, Signature};
pub use source_type::{Encoding, Member, SourceType, TypeId};
pub use symbols::{Linkage, Symbol, SymbolId, SymbolKind, Symbols, Trust};

use crate::ids::{Table, define_id};

#[derive(Clone, Debug)]
pub struct Program<Function> {
    pub globals: Globals,
    pub functions: Vec<Function>,
}

impl<Function> Default for Program<Function> {
    fn default() -> Self {
        Self { globals: Globals::default(), functions: Vec::new() }
    }
}

/// Everything in a program except its functions.
#[derive(Clone, Debug, Default)]
pub struct Globals {
    pub files: Table<FileId, String>,
    pub symbols: Symbols,
    pub data: Vec<Data>,
    /// Further names for things that are defined here. Each pair is the new name and then the old.
    pub aliases: Vec<(SymbolId, SymbolId)>,
    /// Functions to run before `main`, by rising priority and then in the order of the list.
    pub constructors: Vec<Hook>,
    /// Functions to run at exit, in the opposite order.
    pub destructors: Vec<Hook>,
    pub types: Table<TypeId, SourceType>,
    /// The text of each `asm` that stands outside any function.
    pub assembly: Vec<String>,
    /// What this code assumes about the other parts of the program, as keys and values for the linker to check.
    pub assumptions: Vec<(&'static str, String)>,
}

/// A constructor or a destructor.
#[derive(Clone, Copy, Debug)]
pub struct Hook {
    pub function: SymbolId,
    pub priority: u16,
}

impl Hook {
    pub const DEFAULT_PRIORITY: u16 = u16::MAX;
}

impl Globals {
    pub fn hooks(&self) -> impl Iterator<Item = SymbolId> {
        self.constructors.iter().chain(&self.destructors).map(|hook| hook.function)
    }

    /// Marks the symbols that code outside this compilation may use, and which must therefore stay as they are.
    pub fn exported(&self, entry_points: &[String]) -> Table<SymbolId, bool> {
        let is_exported = |symbol: &Symbol| symbol.linkage != Linkage::Internal || symbol.is_kept;
        let mut exported: Table<SymbolId, bool> = self.symbols.iter().map(|(_, symbol)| is_exported(symbol)).collect();
        let named = entry_points.iter().filter_map(|name| self.symbols.find(name));
        let aliased = self.aliases.iter().flat_map(|&(new, old)| [new, old]);
        named.chain(self.hooks()).chain(aliased).for_each(|symbol| exported[symbol] = true);
        exported
    }

    pub fn file(&mut self, name: &str) -> FileId {
        let known = self.files.iter().find(|(_, file)| *file == name).map(|(id, _)| id);
        known.unwrap_or_else(|| self.files.push(name.to_owned()))
    }

    pub fn excerpt(&self, location: Location) -> Excerpt {
        let file = self.files.get(location.file).cloned().unwrap_or_default();
        Excerpt::of_position(file, location.line, location.column)
    }
}

define_id!(FileId, "file");

/// A place in the source. Lines and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

impl Location {
    /// The location of code that no source line asked for. Such code counts as part of whatever surrounds it.
    pub const NONE: Self = Self { file: FileId(0), line: 0, column: 0 };

    pub fn is_known(self) -> bool {
        self.line != 0
    }
}

/// An object with static storage.
#[derive(Clone, Debug)]
pub struct Data {
    pub symbol: SymbolId,
    pub size: u32,
    pub align: u32,
    pub read_only: bool,
    /// No store can reach the object, not even a mistaken one, so it needs no write protection.
    pub is_never_written: bool,
    /// The contents, each with its offset, in rising order and without overlap. All other bytes are zero.
    pub items: Vec<(u32, DataItem)>,
    pub source_type: Option<TypeId>,
}

impl Data {
    pub fn zeroed(symbol: SymbolId, size: u32, align: u32) -> Self {
        Self { symbol, size, align, read_only: false, is_never_written: false, items: Vec::new(), source_type: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DataItem {
    Bytes(Vec<u8>),
    /// A word that holds an address. A packed structure may leave it unaligned.
    Address {
        symbol: SymbolId,
        offset: i32,
    },
    /// A word that holds the first label's address minus the second's.
    Difference(SymbolId, SymbolId),
}

/// What is known of a function besides its code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    pub inline: Inline,
    /// The text of the `#@` marks for the function's entry. A function that has any is never inlined.
    pub marks: Vec<String>,
    /// A garbage collector may run during any call, so a pointer into each live heap object must stay in a register or
    /// in the frame.
    pub collected: bool,
    /// How often a profile saw the function called, for each million calls and branches of the whole program.
    pub measured_calls: Option<f32>,
    /// The function's name in the source, if its symbol had to be named differently.
    pub source_name: Option<String>,
    pub source_type: Option<TypeId>,
}

impl Attributes {
    /// Returns how much a cycle in each call is worth beside the size of the code. It is 1 unless a profile tells.
    pub fn importance(&self) -> f32 {
        /// A function with this many calls in a million steps matters as much as one of which nothing is known.
        const USUAL_CALLS: f32 = 20.0;
        self.measured_calls.map_or(1.0, |calls| (calls / USUAL_CALLS).max(1e-4))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inline {
    #[default]
    Auto,
    Hinted,
    Always,
    Never,
}

/// Describes a variable, or another piece of an activation record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The compiler's own temporaries have no name.
    pub name: Option<String>,
    pub role: Role,
    pub source_type: Option<TypeId>,
    pub declared: Location,
    /// The last line on which the name is in scope.
    pub last_line: u32,
    /// The variable is a `restrict` pointer: what is changed through it is reached in no other way (C11 6.7.3.1).
    pub is_restricted: bool,
    /// The source variables that lie within this one, each with its offset.
    pub parts: Vec<(i32, Variable)>,
}

impl Variable {
    pub const TEMPORARY: Self = Self {
        name: None,
        role: Role::Local,
        source_type: None,
        declared: Location::NONE,
        last_line: 0,
        is_restricted: false,
        parts: Vec::new(),
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Parameter,
    Local,
    /// Points at the record of the enclosing function.
    StaticLink,
    /// Keeps the display's entry for this depth while the function runs.
    SavedDisplay,
    /// Undoes or chains a dynamic binding.
    BindingLink,
    /// Holds the length of the variable-length array type that is its source type.
    ArrayLength,
}
