//! Symbols name functions, static data, and labels whose address is taken. Each name is unique in the program.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::Location;
use super::assembly::InlineAssembly;
use crate::ids::{Table, define_id};

define_id!(SymbolId, "symbol");

#[derive(Clone, Debug)]
pub struct Symbol {
    name: String,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    /// Where this program defines the symbol, if it does.
    pub defined: Option<Location>,
    pub no_return: bool,
    /// The function may return more than once, as `setjmp` does.
    pub returns_twice: bool,
    pub trust: Trust,
    /// Assembly may refer to the symbol, so it is kept even if it is internal.
    pub is_kept: bool,
    /// The symbol has a tentative definition under `-fcommon`, which the linker merges with others. Its linkage is
    /// weak.
    pub is_common: bool,
    /// The section that the source puts the symbol in.
    pub section: Option<String>,
    /// If this is set, the symbol is not a real function, and each call of it stands for this assembly.
    pub assembly: Option<Box<InlineAssembly>>,
}

/// Says whether a function that the program does not define can be taken for the library's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    Unstated,
    /// A header of the library declared the function.
    Library,
    /// The function's name tells nothing about what it does.
    Opaque,
}

impl Symbol {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns true if, on the function's second return, a variable that is not volatile may have lost the changes made
    /// since the first (C11 7.13.2.1). GNU C's non-local jumps use `_setjmp`, and may not lose them.
    pub fn may_lose_changes(&self) -> bool {
        self.name == "setjmp"
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Data,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    External,
    /// The symbol is external, but another definition may replace it. With no definition at all, its address is 0.
    Weak,
}

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    table: Table<SymbolId, Symbol>,
    by_name: FxHashMap<String, SymbolId>,
    suffixes_used: u32,
}

impl Symbols {
    /// Returns the symbol that every file means by `name`, and adds it if need be. An internal symbol that had the name
    /// is renamed.
    pub fn external(&mut self, name: &str, kind: SymbolKind) -> SymbolId {
        match self.find(name) {
            Some(id) if self[id].linkage != Linkage::Internal => return id,
            Some(id) => {
                let name = self.unused_name(name);
                self.by_name.insert(name.clone(), id);
                self[id].name = name;
            }
            None => {}
        }
        self.add(name.to_owned(), kind, Linkage::External)
    }

    /// Adds an internal symbol, which is called `name` if that is free and otherwise `name.N`.
    pub fn internal(&mut self, name: &str, kind: SymbolKind) -> SymbolId {
        let name = self.unused_name(name);
        self.add(name, kind, Linkage::Internal)
    }

    pub fn find(&self, name: &str) -> Option<SymbolId> {
        self.by_name.get(name).copied()
    }

    /// Returns the symbol that other files mean by `name`, if there is one yet.
    pub fn external_named(&self, name: &str) -> Option<SymbolId> {
        self.find(name).filter(|&id| self[id].linkage != Linkage::Internal)
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (SymbolId, &Symbol)> {
        self.table.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Symbol> {
        self.table.values_mut()
    }

    fn unused_name(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.by_name.contains_key(&name) {
            self.suffixes_used += 1;
            name = format!("{wanted}.{}", self.suffixes_used);
        }
        name
    }

    fn add(&mut self, name: String, kind: SymbolKind, linkage: Linkage) -> SymbolId {
        let symbol = Symbol {
            name: name.clone(),
            kind,
            linkage,
            defined: None,
            no_return: false,
            returns_twice: false,
            trust: Trust::Unstated,
            is_kept: false,
            is_common: false,
            section: None,
            assembly: None,
        };
        let id = self.table.push(symbol);
        self.by_name.insert(name, id);
        id
    }
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.table[id]
    }
}

impl IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.table[id]
    }
}
