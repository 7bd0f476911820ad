//! Chooses the members of archives that take part in a program, as GNU ld does (System V ABI, "Symbol Table").
//!
//! The files are read from left to right. An archive supplies each member that defines a name which is undefined at
//! that point, and is searched again until it has no more to supply. A member that is taken is an object like any
//! other. A weak reference takes nothing, and a common symbol takes only a member that initialises it.
//!
//! ```text
//! main.o needs f      lib.a has g.o, f.o (which needs g) and h.o      =>      main.o, f.o, g.o
//! ```
//!
//! Where GNU ld would then stop at a name that nothing defines, not even the C library, we search all the archives
//! once more. So an archive may be named before the object that needs it.

use std::collections::BTreeSet;

use mipskit_sort::CollectByInsertion;
use rustc_hash::FxHashMap;

use crate::object::{Binding, Definition, ObjectSymbol, Section, SectionKind};
use crate::{Library, LinkOptions, Object, SymbolKind};

/// Returns the indices of the objects that take part, in the order in which they are laid out.
pub fn select(objects: &[Object], library: Option<&Library<'_>>, options: &LinkOptions) -> Vec<usize> {
    let members: Vec<usize> = (0..objects.len()).filter(|&index| objects[index].archive.is_some()).collect();
    if members.is_empty() {
        return (0..objects.len()).collect();
    }
    let mut selection = Selection { objects, names: FxHashMap::default(), taken: Vec::new() };
    for root in options.keep.iter().map(String::as_str).chain(["main", "__start"]) {
        // A handwritten `main` need not be global.
        let is_private = |symbol: &ObjectSymbol| symbol.binding == Binding::Local && symbol.name == root;
        if !objects.iter().any(|object| object.archive.is_none() && object.symbols.iter().any(is_private)) {
            selection.names.insert(root, None);
        }
    }
    let indices: Vec<usize> = (0..objects.len()).collect();
    for run in indices.chunk_by(|&left, &right| objects[left].archive == objects[right].archive) {
        match objects[run[0]].archive {
            None => run.iter().for_each(|&index| selection.take(index)),
            Some(ref archive) => {
                if archive.ends_with(".so") || archive.contains(".so.") {
                    selection.take_constructors(run);
                }
                selection.search(run, is_needed);
            }
        }
    }
    selection.search(&members, |known, offered| {
        known.is_none() && !library.is_some_and(|library| library.defines(&offered.name))
    });
    selection.taken
}

/// Returns whether a definition in an archive is needed, given the strongest definition of its name so far.
fn is_needed(known: Option<Binding>, offered: &ObjectSymbol) -> bool {
    match known {
        None => true,
        Some(Binding::Common) => offered.binding == Binding::Global && offered.kind != SymbolKind::Function,
        Some(_) => false,
    }
}

struct Selection<'a> {
    objects: &'a [Object],
    /// The strongest definition of each name, or `None` if it has only been referred to.
    names: FxHashMap<&'a str, Option<Binding>>,
    taken: Vec<usize>,
}

impl<'a> Selection<'a> {
    fn take(&mut self, index: usize) {
        self.taken.push(index);
        for symbol in &self.objects[index].symbols {
            let definition = match (symbol.binding, symbol.definition) {
                (Binding::Local, _) | (Binding::Weak, Definition::Undefined) => continue,
                (_, Definition::Undefined) => None,
                (binding, _) => Some(binding),
            };
            let known = self.names.entry(&symbol.name).or_default();
            *known = definition.max(*known);
        }
    }

    /// Takes each member that has constructors or destructors, as an archive that stands in for a shared library must.
    /// Each is taken once, however often the archive is named.
    fn take_constructors(&mut self, members: &[usize]) {
        let objects = self.objects;
        let has_list = |it: &Section| matches!(it.kind, SectionKind::Constructors | SectionKind::Destructors);
        for &member in members.iter().filter(|&&member| objects[member].sections.iter().any(has_list)) {
            if !self.taken.iter().any(|&taken| objects[taken].sections == objects[member].sections) {
                self.take(member);
            }
        }
    }

    /// Takes the needed `members` in the order in which repeated passes would, but visits only those that may be
    /// needed.
    fn search(&mut self, members: &[usize], is_needed: impl Fn(Option<Binding>, &ObjectSymbol) -> bool) {
        let objects = self.objects;
        let exports = |member: usize| objects[member].symbols.iter().filter(|symbol| symbol.is_exported());
        let mut definers = FxHashMap::<&'a str, Vec<usize>>::default();
        for &member in members {
            exports(member).for_each(|symbol| definers.entry(&symbol.name).or_default().push(member));
        }
        let (mut candidates, mut next): (BTreeSet<usize>, _) = (members.iter().copied().collect_by_insertion(), 0);
        while let Some(&member) = candidates.range(next..).next().or(candidates.first()) {
            candidates.remove(&member);
            next = member + 1;
            if exports(member).any(|it| self.names.get(&*it.name).is_some_and(|&known| is_needed(known, it))) {
                // Only a new name can create a need for a member that was passed over before.
                let names = objects[member].symbols.iter().map(|symbol| &*symbol.name);
                let new = names.filter(|name| !self.names.contains_key(name));
                candidates.extend(new.filter_map(|name| definers.get(name)).flatten());
                self.take(member);
            }
        }
    }
}
