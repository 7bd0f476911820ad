//! This is the form in which the C library is stored inside the binary. Each section is a member of its own, which is
//! decoded only if a program reaches it.
//!
//! References between members are resolved when the library is packed. So a user's `strlen` replaces the library's for
//! the user's code, but not inside `printf`, unless the library's is weak.

use std::collections::{BTreeMap, BTreeSet};

use mipskit_diagnostics::Diagnostic;
use mipskit_sort::CollectByInsertion;
use serde::{Deserialize, Serialize};

use crate::object::{Binding, Definition, FLOAT_ASSUMPTION, ObjectSymbol, Section, SectionKind};
use crate::{Object, Position};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Export<'a> {
    pub name: &'a str,
    pub member: u32,
    pub offset: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Library<'a> {
    /// The global names, sorted for binary search.
    #[serde(borrow)]
    pub(crate) exports: Vec<Export<'a>>,
    /// Each member is a serialised [`Object`] that has one section.
    #[serde(borrow)]
    members: Vec<&'a [u8]>,
    /// The members that list constructors and destructors. Every program that uses the library's start-up code links
    /// them.
    pub(crate) roots: Vec<u32>,
}

type Exports<'a> = BTreeMap<&'a str, (Binding, Export<'a>)>;

impl<'a> Library<'a> {
    /// Packs objects into a library, as the runtime's build script does. Fails if two objects define the same name.
    pub fn pack(objects: &[Object]) -> Result<Vec<u8>, Diagnostic> {
        let mut count = 0;
        let first_member = |object: &Object| (count, count += object.sections.len() as u32).0;
        let firsts: Vec<u32> = objects.iter().map(first_member).collect();
        let exports = exports(objects, &firsts)?;
        let (mut members, mut roots) = (Vec::new(), Vec::new());
        for (object, &first) in objects.iter().zip(&firsts) {
            let is_hard = object.sections.iter().any(Section::uses_float_unit);
            let assumptions: Vec<_> = is_hard.then(|| (FLOAT_ASSUMPTION.into(), "hard".into())).into_iter().collect();
            for (index, section) in (0..).zip(&object.sections) {
                members.push(match section.kind {
                    SectionKind::Debug | SectionKind::Ignored => Vec::new(),
                    _ => serialise(&Object {
                        assumptions: assumptions.clone(),
                        ..member(object, index, first, &exports)
                    }),
                });
                // A list that has a name is linked only if something refers to it.
                let names_it = |symbol: &ObjectSymbol| {
                    !symbol.name.is_empty() && symbol.definition == Definition::InSection { section: index, offset: 0 }
                };
                if matches!(section.kind, SectionKind::Constructors | SectionKind::Destructors)
                    && !object.symbols.iter().any(names_it)
                {
                    roots.push(first + index);
                }
            }
        }
        let exports = exports.into_values().map(|(_, export)| export).collect();
        Ok(serialise(&Library { exports, members: members.iter().map(Vec::as_slice).collect(), roots }))
    }

    /// Opens what [`Self::pack`] wrote, reading only its index.
    pub fn open(bytes: &'a [u8]) -> Self {
        postcard::from_bytes(bytes).expect("the library was packed by this build")
    }

    pub fn defines(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub(crate) fn find(&self, name: &str) -> Option<Export<'a>> {
        self.exports.binary_search_by_key(&name, |export| export.name).ok().map(|index| self.exports[index])
    }

    /// Tells whether linking the library's definitions of `names` would lead to a use of its weak symbol `wanted`.
    pub(crate) fn leads_to<'n>(&self, names: impl Iterator<Item = &'n str>, wanted: &str) -> bool {
        let mut pending: Vec<u32> = names.filter_map(|name| Some(self.find(name)?.member)).collect();
        let mut seen: BTreeSet<u32> = pending.iter().copied().collect_by_insertion();
        while let Some(member) = pending.pop() {
            for symbol in self.member(member).symbols {
                match symbol.definition {
                    Definition::InMember { member, .. } if seen.insert(member) => pending.push(member),
                    _ if symbol.name == wanted => return true,
                    _ => {}
                }
            }
        }
        false
    }

    pub(crate) fn member(&self, member: u32) -> Object {
        postcard::from_bytes(self.members[member as usize]).expect("the library was packed by this build")
    }
}

pub(crate) fn serialise(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data can be serialised")
}

fn exports<'a>(objects: &'a [Object], firsts: &[u32]) -> Result<Exports<'a>, Diagnostic> {
    let mut exports = Exports::new();
    for (object, first) in objects.iter().zip(firsts) {
        for symbol in object.symbols.iter().filter(|symbol| symbol.is_exported()) {
            let Definition::InSection { section, offset } = symbol.definition else { continue };
            let old = exports.get(&*symbol.name).map(|(binding, _)| *binding);
            if old == Some(Binding::Global) && symbol.binding == Binding::Global {
                return Err(Diagnostic::error(format!("`{}` is defined again in {}", symbol.name, object.name)));
            } else if old < Some(symbol.binding) {
                exports.insert(
                    &symbol.name,
                    (symbol.binding, Export { name: &symbol.name, member: first + section, offset }),
                );
            }
        }
    }
    Ok(exports)
}

/// Makes a member from section `index` of `object`. The object's first section has the member number `first`.
fn member(object: &Object, index: u32, first: u32, exports: &Exports<'_>) -> Object {
    let mut section = object.sections[index as usize].clone();
    // The library's source cannot be shown, so its lines are dropped. A fault inside it is reported at the user's call.
    (section.notes.assembly_lines, section.notes.source_lines) = (Vec::new(), Vec::new());
    section.notes.marks.iter_mut().for_each(|mark| mark.position = Position::default());
    let moved = |symbol: &ObjectSymbol, definition| ObjectSymbol {
        definition,
        position: Position::default(),
        ..symbol.clone()
    };
    let own = |symbol: &ObjectSymbol| match symbol.definition {
        Definition::InSection { section, offset } if section == index && !symbol.name.is_empty() => {
            Some(moved(symbol, Definition::InSection { section: 0, offset }))
        }
        _ => None,
    };
    let mut symbols: Vec<ObjectSymbol> = object.symbols.iter().filter_map(own).collect();
    let mut indices = BTreeMap::new();
    for relocation in &mut section.relocations {
        let symbol = &object.symbols[relocation.symbol as usize];
        relocation.symbol = *indices.entry(relocation.symbol).or_insert_with(|| {
            let export = exports.get(&*symbol.name).filter(|_| symbol.binding != Binding::Local);
            symbols.push(match (export, symbol.definition) {
                (Some((Binding::Weak, _)), _) => moved(symbol, Definition::Undefined),
                (Some(&(_, Export { member, offset, .. })), _) => {
                    ObjectSymbol::nameless(Definition::InMember { member, offset })
                }
                (None, Definition::InSection { section, offset }) => {
                    ObjectSymbol::nameless(Definition::InMember { member: first + section, offset })
                }
                (None, definition) => moved(symbol, definition),
            });
            symbols.len() as u32 - 1
        });
    }
    let (files, assumptions, archive, source) = Default::default();
    Object {
        name: object.name.clone(),
        sections: vec![section],
        symbols,
        files,
        assumptions,
        archive,
        source,
        ..*object
    }
}
