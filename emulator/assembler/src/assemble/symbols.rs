//! The symbol table of one file. It also keeps each symbol's value from the previous pass, which serves as the guess
//! for a symbol that is used before it is defined.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::object::Binding;
use crate::{Position, SymbolKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolId(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Meaning {
    #[default]
    Undefined,
    Label {
        section: u32,
        offset: u32,
    },
    Number(i64),
    /// The symbol is another file's symbol plus this offset.
    Alias(SymbolId, i64),
}

/// What one pass learns about a name.
#[derive(Clone, Default)]
pub struct SymbolInfo {
    pub meaning: Meaning,
    /// The first meaning of a name that is given by `=`, and so may be set again.
    pub first_assigned: Option<Meaning>,
    pub binding: Option<Binding>,
    pub kind: Option<SymbolKind>,
    pub size: u32,
    /// The position of the definition, or of the first use until there is a definition.
    pub position: Position,
    /// The symbol was used before it was defined. That is harmless if it turns out to be a label.
    pub used_early: bool,
    /// The symbol's guessed offset was used, so the guess must prove right.
    pub relied_on: bool,
    /// The number of marks between the previous instruction and this label.
    pub marks_before: u32,
}

pub struct Symbol {
    pub name: Rc<[u8]>,
    /// The symbol's meaning in the previous pass.
    pub guess: Meaning,
    pub info: SymbolInfo,
}

impl Symbol {
    fn outcome(&self) -> Meaning {
        self.info.first_assigned.unwrap_or(self.info.meaning)
    }

    fn was_guessed_wrongly(&self) -> bool {
        let is_value = |meaning| matches!(meaning, Meaning::Number(_) | Meaning::Alias(..));
        let mattered = self.info.used_early && (is_value(self.outcome()) || is_value(self.guess));
        (mattered || self.info.relied_on) && self.outcome() != self.guess
    }
}

#[derive(Default)]
pub struct Symbols {
    pub all: Vec<Symbol>,
    by_name: FxHashMap<Rc<[u8]>, SymbolId>,
    /// The number of times that each of `1:`, `2:` and so on has been defined.
    numbered: FxHashMap<u64, u32>,
    pub has_guesses: bool,
    /// A difference of labels was taken as 0, because there was no guess yet.
    pub needs_guesses: bool,
    /// The position of a name that the previous pass guessed wrongly.
    pub unsettled_at: Position,
    /// Each pair is a section and a label that an earlier pass found too far away for a branch in that section.
    pub far_labels: FxHashSet<(u32, u32)>,
}

/// This character joins the parts of a name that the assembler generates. No name in a source file can contain it.
pub const GENERATED_SEPARATOR: char = ':';

impl Symbols {
    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.by_name.get(name).copied()
    }

    pub fn intern(&mut self, name: &[u8]) -> SymbolId {
        self.find(name).unwrap_or_else(|| {
            let (id, name) = (SymbolId(self.all.len() as u32), Rc::from(name));
            self.by_name.insert(Rc::clone(&name), id);
            self.all.push(Symbol { name, guess: Meaning::Undefined, info: SymbolInfo::default() });
            id
        })
    }

    /// Returns the symbol for the start of a section, from which `.` is measured.
    pub fn section_start(&mut self, section: u32) -> SymbolId {
        let id = self.intern(format!("{GENERATED_SEPARATOR}{section}").as_bytes());
        self[id].meaning = Meaning::Label { section, offset: 0 };
        id
    }

    /// Returns the symbol that `Nb` or `Nf` means at this point.
    pub fn numbered(&mut self, number: u64, forward: bool) -> SymbolId {
        let count = self.numbered.get(&number).copied().unwrap_or(0) + u32::from(forward);
        self.intern(format!("{number}{GENERATED_SEPARATOR}{count}").as_bytes())
    }

    /// Returns the symbol for a new label `N:`.
    pub fn next_numbered(&mut self, number: u64) -> SymbolId {
        *self.numbered.entry(number).or_default() += 1;
        self.numbered(number, false)
    }

    pub fn name(&self, id: SymbolId) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.all[id.0 as usize].name)
    }

    pub fn guess(&self, id: SymbolId) -> Meaning {
        self.all[id.0 as usize].guess
    }

    pub fn guessed_right(&self) -> bool {
        !self.needs_guesses && !self.all.iter().any(Symbol::was_guessed_wrongly)
    }

    pub fn for_next_pass(mut self) -> Self {
        let wrong = self.all.iter().find(|symbol| symbol.was_guessed_wrongly());
        let unsettled_at = wrong.map(|symbol| symbol.info.position).unwrap_or_default();
        for symbol in &mut self.all {
            (symbol.guess, symbol.info) = (symbol.outcome(), SymbolInfo::default());
        }
        Self { numbered: FxHashMap::default(), has_guesses: true, needs_guesses: false, unsettled_at, ..self }
    }
}

impl Index<SymbolId> for Symbols {
    type Output = SymbolInfo;

    fn index(&self, id: SymbolId) -> &SymbolInfo {
        &self.all[id.0 as usize].info
    }
}

impl IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut SymbolInfo {
        &mut self.all[id.0 as usize].info
    }
}
