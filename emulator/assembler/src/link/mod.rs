//! Objects to an image, in three steps: find the sections that the program reaches (here), give them addresses
//! (`layout`), and fill in the references (`build`).
//!
//! Sections of GNU files and of the library are linked only if something reaches them. A SPIM or MARS file is taken
//! whole, since its code may run on from one label to the next and its data may be found by number.

mod build;
mod errors;
mod layout;
mod start;

use std::borrow::Cow;
use std::collections::hash_map::Entry as Slot;

use mipskit_diagnostics::{Diagnostic, Files};
use rustc_hash::FxHashMap;

use crate::object::{Binding, Definition, ObjectSymbol, Section, SectionKind};
use crate::relocation::{Relocation, RelocationKind};
use crate::{DelaySlots, Dialect, Image, Library, LinkOptions, Object};
use layout::Landmark;
pub(crate) use layout::PAGE;

/// Objects are laid out in the order given, so an exception file goes first. `files` is read only to show errors.
pub fn link(
    objects: &[Object],
    library: Option<&Library<'_>>,
    options: &LinkOptions,
    files: &dyn Files,
) -> Result<Image, Vec<Diagnostic>> {
    let no_library = Library::default();
    let mut linker = Linker::new(objects, library.unwrap_or(&no_library), options, files);
    linker.collect_globals();
    linker.keep_roots();
    let start = linker.choose_start();
    linker.follow_references();
    linker.check_delay_slots();
    let layout = linker.errors.is_empty().then(|| linker.lay_out()).flatten();
    let image = layout.map(|layout| linker.build(&layout, start));
    image.filter(|_| linker.errors.is_empty()).ok_or(linker.errors)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct SectionId {
    unit: usize,
    section: usize,
}

/// What a symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Target {
    Inside(SectionId, u32),
    Absolute(u32),
    Landmark(Landmark),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Program,
    Library,
    /// The nine words through which SPIM calls `main`.
    Stub,
}

#[derive(Clone, Copy, Default)]
struct Placement {
    is_kept: bool,
    /// Something reaches it through `$gp`.
    is_small: bool,
    address: u32,
}

/// An object that takes part.
struct Unit<'a> {
    object: Cow<'a, Object>,
    origin: Origin,
    /// Whether anything in it has been reached.
    is_used: bool,
    /// By section.
    placements: Vec<Placement>,
    /// By symbol, once a reference to it has been followed.
    targets: Vec<Option<Target>>,
}

/// An entry of the global offset table: an address, or if `is_page` only as much of it as `%lo` leaves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GotEntry {
    target: Target,
    addend: i32,
    is_page: bool,
}

struct Linker<'a> {
    /// First the given objects, in order.
    units: Vec<Unit<'a>>,
    objects: &'a [Object],
    library: &'a Library<'a>,
    options: &'a LinkOptions,
    files: &'a dyn Files,
    /// That of the program as a whole.
    dialect: Dialect,
    /// The definition that wins for each name, and its unit.
    globals: FxHashMap<&'a str, (usize, &'a ObjectSymbol)>,
    /// The unit of each library member that has been read.
    members: FxHashMap<u32, usize>,
    /// Kept sections whose references are still to be followed.
    pending: Vec<SectionId>,
    /// Only position-independent code from other compilers has any.
    got: FxHashMap<GotEntry, u32>,
    errors: Vec<Diagnostic>,
}

impl<'a> Linker<'a> {
    fn new(objects: &'a [Object], library: &'a Library<'a>, options: &'a LinkOptions, files: &'a dyn Files) -> Self {
        let dialect = match objects {
            _ if objects.iter().any(Object::is_gnu) => Dialect::Gnu,
            _ if objects.iter().any(|object| object.dialect == Dialect::Mars) => Dialect::Mars,
            _ => Dialect::Spim,
        };
        let (units, pending, errors) = Default::default();
        let (globals, members, got) = Default::default();
        let mut linker =
            Self { units, objects, library, options, files, dialect, globals, members, pending, got, errors };
        for object in objects {
            linker.add_unit(Cow::Borrowed(object), Origin::Program);
        }
        linker
    }

    fn add_unit(&mut self, object: Cow<'a, Object>, origin: Origin) -> usize {
        let (placements, targets) =
            (vec![Placement::default(); object.sections.len()], vec![None; object.symbols.len()]);
        self.units.push(Unit { object, origin, is_used: false, placements, targets });
        self.units.len() - 1
    }

    fn section(&self, id: SectionId) -> &Section {
        &self.units[id.unit].object.sections[id.section]
    }

    fn placement(&mut self, id: SectionId) -> &mut Placement {
        &mut self.units[id.unit].placements[id.section]
    }

    fn has_delay_slots(&self) -> bool {
        self.objects.iter().any(|object| object.delay_slots != DelaySlots::None)
    }

    fn collect_globals(&mut self) {
        let objects = self.objects;
        let rank = |unit: usize, symbol: &ObjectSymbol| {
            let size = if symbol.binding == Binding::Common { symbol.size } else { 0 };
            (!objects[unit].from_archive, symbol.binding, size)
        };
        for (unit, object) in objects.iter().enumerate() {
            for symbol in object.symbols.iter().filter(|symbol| symbol.is_exported()) {
                match self.globals.entry(&symbol.name) {
                    Slot::Vacant(slot) => drop(slot.insert((unit, symbol))),
                    Slot::Occupied(mut slot) => {
                        let (old, new) = (rank(slot.get().0, slot.get().1), rank(unit, symbol));
                        if new > old {
                            slot.insert((unit, symbol));
                        } else if new == (true, Binding::Global, 0) {
                            let first = *slot.get();
                            self.report_duplicate(first, (unit, symbol));
                        }
                    }
                }
            }
        }
        for name in self.options.keep.iter().map(String::as_str).chain(["main", "__start"]) {
            if !self.globals.contains_key(name) {
                self.globals.extend(self.find_private(name).map(|definition| (name, definition)));
            }
        }
    }

    fn find_private(&self, name: &str) -> Option<(usize, &'a ObjectSymbol)> {
        let mut given = self.objects.iter().enumerate().filter(|(_, object)| !object.from_archive);
        given.find_map(|(unit, object)| {
            let mut private = object.symbols.iter().filter(|symbol| symbol.binding == Binding::Local);
            private.find(|symbol| symbol.name == name).map(|symbol| (unit, symbol))
        })
    }

    fn keep_roots(&mut self) {
        for (unit, _) in self.objects.iter().enumerate().filter(|(_, object)| !object.from_archive) {
            self.use_unit(unit);
        }
        for name in &self.options.keep {
            match self.find_own(name) {
                Some(target) => self.keep_target(target),
                None => self.report_missing_root(name),
            }
        }
    }

    fn use_unit(&mut self, unit: usize) {
        if !std::mem::replace(&mut self.units[unit].is_used, true) && self.units[unit].origin == Origin::Program {
            let object = &self.objects[unit];
            for (section, Section { kind, .. }) in object.sections.iter().enumerate() {
                use SectionKind::{Constructors, Destructors, KernelText};
                if object.dialect.behaviour().keeps_layout || matches!(kind, Constructors | Destructors | KernelText) {
                    self.keep(SectionId { unit, section });
                }
            }
        }
    }

    fn keep(&mut self, id: SectionId) {
        let is_loaded = !matches!(self.section(id).kind, SectionKind::Debug | SectionKind::Ignored);
        if is_loaded && !std::mem::replace(&mut self.placement(id).is_kept, true) {
            self.pending.push(id);
            self.use_unit(id.unit);
        }
    }

    fn keep_target(&mut self, target: Target) {
        if let Target::Inside(section, _) = target {
            self.keep(section);
        }
    }

    fn follow_references(&mut self) {
        // Taken in the order found, so that errors come in the order of the text.
        let mut next = 0;
        while let Some(&id) = self.pending.get(next) {
            next += 1;
            for index in 0..self.section(id).relocations.len() {
                let relocation = self.section(id).relocations[index];
                let target = self.target_of(id.unit, relocation.symbol).unwrap_or_else(|| {
                    self.report_undefined(id, relocation);
                    *self.units[id.unit].targets[relocation.symbol as usize].insert(Target::Absolute(0))
                });
                self.keep_target(target);
                if let (RelocationKind::GpRelative, Target::Inside(section, _)) = (relocation.kind, target) {
                    self.placement(section).is_small = true;
                } else if relocation.kind.uses_got() {
                    let (entry, count) = (self.got_entry(id.unit, relocation, target), self.got.len() as u32);
                    self.got.entry(entry).or_insert(count);
                }
            }
        }
    }

    fn got_entry(&self, unit: usize, relocation: Relocation, target: Target) -> GotEntry {
        let is_local = self.units[unit].object.symbols[relocation.symbol as usize].binding == Binding::Local;
        GotEntry { target, addend: relocation.addend, is_page: is_local && relocation.kind == RelocationKind::Got }
    }

    fn target_of(&mut self, unit: usize, index: u32) -> Option<Target> {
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

    /// The program's own definition of `name`, or else an archive's, the library's or the linker's.
    fn find(&mut self, name: &str) -> Option<Target> {
        match self.globals.get(name) {
            Some(&(unit, symbol)) => self.defined(unit, symbol.definition),
            None => self.find_in_library(name).or(Landmark::named(name).map(Target::Landmark)),
        }
    }

    fn find_own(&mut self, name: &str) -> Option<Target> {
        let &(unit, symbol) = self.globals.get(name)?;
        self.defined(unit, symbol.definition)
    }

    fn find_in_library(&mut self, name: &str) -> Option<Target> {
        let export = self.library.find(name)?;
        Some(Target::Inside(self.member(export.member), export.offset))
    }

    fn defined(&mut self, unit: usize, definition: Definition) -> Option<Target> {
        Some(match definition {
            Definition::Undefined => return None,
            Definition::Absolute(address) => Target::Absolute(address),
            Definition::InSection { section, offset } => {
                Target::Inside(SectionId { unit, section: section as usize }, offset)
            }
            Definition::InMember { member, offset } => Target::Inside(self.member(member), offset),
        })
    }

    fn member(&mut self, member: u32) -> SectionId {
        let unit = self.members.get(&member).copied().unwrap_or_else(|| {
            let unit = self.add_unit(Cow::Owned(self.library.member(member)), Origin::Library);
            self.members.insert(member, unit);
            unit
        });
        SectionId { unit, section: 0 }
    }
}
