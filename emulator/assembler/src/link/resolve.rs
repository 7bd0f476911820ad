//! Decides what each name stands for, by the rules of ELF.
//!
//! A global definition beats a common one, which beats a weak one. If there are two weak ones, the first wins. Two
//! global ones are an error, and common ones merge to the largest size and alignment. A name that no object defines is
//! looked for in the C library, and last among the symbols that the linker itself defines.

use std::borrow::Cow;
use std::collections::hash_map::Entry as Slot;

use rustc_hash::FxHashMap;

use super::layout::LinkerSymbol;
use super::{Linker, Origin, SectionId, Target};
use crate::SymbolKind;
use crate::object::{Binding, Definition, ObjectSymbol, SectionKind};

impl<'a> Linker<'a> {
    pub(super) fn collect_globals(&mut self) {
        let rank = |it: &ObjectSymbol| (it.binding, if it.binding == Binding::Common { it.size } else { 0 });
        let mut common_alignments = FxHashMap::<&str, u32>::default();
        for (unit, &object) in self.objects.iter().enumerate() {
            for symbol in object.symbols.iter().filter(|symbol| symbol.is_exported()) {
                if let (Binding::Common, Definition::InSection { section, .. }) = (symbol.binding, symbol.definition) {
                    let alignment = common_alignments.entry(&symbol.name).or_default();
                    *alignment = object.sections[section as usize].alignment.max(*alignment);
                }
                match self.globals.entry(&symbol.name) {
                    Slot::Vacant(slot) => drop(slot.insert((unit, symbol))),
                    Slot::Occupied(mut slot) if rank(symbol) > rank(slot.get().1) => drop(slot.insert((unit, symbol))),
                    Slot::Occupied(slot) => {
                        let first = *slot.get();
                        let is_same_number = matches!(symbol.definition, Definition::Absolute(_))
                            && symbol.definition == first.1.definition;
                        if symbol.binding == Binding::Global && !is_same_number {
                            self.report_duplicate(first, (unit, symbol));
                        }
                    }
                }
            }
        }
        common_alignments.into_iter().for_each(|(name, alignment)| self.settle_common(name, alignment));
        for name in self.options.keep.iter().map(String::as_str).chain(["main", "__start"]) {
            if !self.globals.contains_key(name) {
                self.globals.extend(self.find_private(name).map(|definition| (name, definition)));
            }
        }
    }

    /// Gives a common symbol its merged alignment, or drops it if the library defines the same variable. Old programs
    /// declare `int optind;` and mean the library's, which initialises it as an archive's member would.
    fn settle_common(&mut self, name: &str, alignment: u32) {
        let (unit, symbol) = self.globals[name];
        let (Binding::Common, Definition::InSection { section, .. }) = (symbol.binding, symbol.definition) else {
            return;
        };
        self.placement(SectionId { unit, section: section as usize }).alignment = alignment;
        let is_same = |it: &ObjectSymbol| it.name == name && it.kind == SymbolKind::Data && it.size == symbol.size;
        if self.library.find(name).is_some_and(|it| self.library.member(it.member).symbols.iter().any(is_same)) {
            self.globals.remove(name);
        }
    }

    pub(super) fn find_private(&self, name: &str) -> Option<(usize, &'a ObjectSymbol)> {
        let mut given = self.objects.iter().enumerate().filter(|(_, object)| object.archive.is_none());
        given.find_map(|(unit, &object)| {
            let mut private = object.symbols.iter().filter(|symbol| symbol.binding == Binding::Local);
            private.find(|symbol| symbol.name == name).map(|symbol| (unit, symbol))
        })
    }

    pub(super) fn target_of(&mut self, unit: usize, index: u32) -> Option<Target> {
        if let known @ Some(_) = self.units[unit].targets[index as usize] {
            return known;
        }
        let symbol = &self.units[unit].object.symbols[index as usize];
        let target = if symbol.binding == Binding::Local {
            self.defined(unit, symbol.definition)
        } else {
            let (name, is_weak) = (symbol.name.clone(), symbol.binding == Binding::Weak);
            self.find(&name).or(is_weak.then_some(Target::Absolute(0)))
        };
        self.units[unit].targets[index as usize] = target;
        target
    }

    fn find(&mut self, name: &str) -> Option<Target> {
        (self.find_own(name))
            .or_else(|| self.is_unused(name).then_some(Target::Absolute(0)))
            .or_else(|| self.find_in_library(name))
            .or_else(|| LinkerSymbol::named(name).map(Target::LinkerSymbol))
            .or_else(|| self.find_section_bound(name))
    }

    pub(super) fn find_own(&mut self, name: &str) -> Option<Target> {
        let &(unit, symbol) = self.globals.get(name)?;
        self.defined(unit, symbol.definition)
    }

    pub(super) fn find_in_library(&mut self, name: &str) -> Option<Target> {
        let export = self.library.find(name)?;
        Some(Target::Inside(self.member(export.member), export.offset))
    }

    /// Resolves `__start_NAME` and `__stop_NAME`. They enclose all the sections called NAME, which are then kept side
    /// by side.
    fn find_section_bound(&mut self, symbol: &str) -> Option<Target> {
        let name = symbol.strip_prefix("__start_").or(symbol.strip_prefix("__stop_"))?;
        let pieces = self.named_sections.get(name)?.clone();
        let (first, last) = (pieces[0], pieces[pieces.len() - 1]);
        let kinds = || pieces.iter().map(|&id| self.section(id).kind);
        let kind = match kinds().find(|kind| kind.is_code()) {
            Some(code) => code,
            None if kinds().all(|kind| kind == SectionKind::ReadOnly) => SectionKind::ReadOnly,
            None => SectionKind::Data,
        };
        let alignment = pieces.iter().map(|&id| self.section(id).alignment).fold(1, u32::max);
        self.placement(first).alignment = alignment;
        for id in pieces {
            self.placement(id).bundle = Some((first, kind));
            self.keep(id);
        }
        Some(match symbol.starts_with("__start_") {
            true => Target::Inside(first, 0),
            false => Target::Inside(last, self.section(last).size),
        })
    }

    pub(super) fn defined(&mut self, unit: usize, definition: Definition) -> Option<Target> {
        Some(match definition {
            Definition::Undefined => return None,
            Definition::Absolute(address) => Target::Absolute(address),
            Definition::InSection { section, offset } => {
                Target::Inside(SectionId { unit, section: section as usize }, offset)
            }
            Definition::InMember { member, offset } => Target::Inside(self.member(member), offset),
        })
    }

    pub(super) fn member(&mut self, member: u32) -> SectionId {
        let unit = self.members.get(&member).copied().unwrap_or_else(|| {
            let unit = self.add_unit(Cow::Owned(self.library.member(member)), Origin::Library);
            self.members.insert(member, unit);
            unit
        });
        SectionId { unit, section: 0 }
    }
}
