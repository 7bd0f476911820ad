//! The linker joins objects into an image. It works in these steps:
//!
//!
//! 1. It chooses which members of archives take part (`select`).
//! 2. It decides what each name stands for (`resolve`).
//! 3. It finds the sections that the program reaches, by following relocations from the entry point (this file).
//! 4. It checks that the parts agree (`assumptions`).
//! 5. It gives the sections addresses (`layout`).
//! 6. It copies them into segments and applies their relocations (`build`).
//!
//! Sections of GNU files and of the library are linked only if something reaches them. A SPIM or MARS file is taken
//! whole, since its code may run on from one label to the next, and may find its data by numeric address.

mod assumptions;
mod build;
mod errors;
mod layout;
mod resolve;
mod select;
mod start;
mod undefined;

use std::borrow::Cow;

use mipskit_diagnostics::{Diagnostic, Files};
use rustc_hash::FxHashMap;

use crate::object::{Binding, ObjectSymbol, Section, SectionKind};
use crate::relocation::{Relocation, RelocationKind};
use crate::{DelaySlots, Dialect, Image, Library, LinkOptions, Object};
use layout::LinkerSymbol;
pub(crate) use layout::PAGE;
pub use select::select;
pub use undefined::{UNDEFINED_LABEL_TRAP, trap_undefined};

/// Our compiler puts thread-local variables in this section, which the C library copies for each new thread. Those of
/// other compilers join them.
const THREAD_LOCAL_SECTION: &str = "__thread_locals";

/// Links `objects` with what they need of `library`. They are laid out in the order given, so an exception file should
/// come first. `files` is read only to show the lines of errors.
pub fn link(
    objects: &[Object],
    library: Option<&Library<'_>>,
    options: &LinkOptions,
    files: &dyn Files,
) -> Result<Image, Vec<Diagnostic>> {
    let no_library = Library::default();
    let selected: Vec<&Object> = select(objects, library, options).into_iter().map(|index| &objects[index]).collect();
    let dialect = if objects.iter().any(Object::is_gnu) { Dialect::Gnu } else { simulator_dialect(&selected) };
    let mut linker = Linker::new(&selected, dialect, library.unwrap_or(&no_library), options, files);
    linker.collect_globals();
    linker.keep_roots();
    let start = linker.choose_start();
    linker.follow_references();
    linker.check_assumptions();
    let layout = linker.errors.is_empty().then(|| linker.lay_out()).flatten();
    let image = layout.map(|layout| linker.build(&layout, start));
    image.filter(|_| linker.errors.is_empty()).ok_or(linker.errors)
}

/// Returns the dialect that the files which were written for a simulator expect.
fn simulator_dialect(objects: &[&Object]) -> Dialect {
    if objects.iter().any(|object| object.dialect == Dialect::Mars) { Dialect::Mars } else { Dialect::Spim }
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
    LinkerSymbol(LinkerSymbol),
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
    /// Something reaches the section through `$gp`.
    is_small: bool,
    alignment: u32,
    /// If `__start_NAME` or `__stop_NAME` is used, all the sections called NAME must lie together. This holds the first
    /// of them, and the kind that they all count as.
    bundle: Option<(SectionId, SectionKind)>,
    address: u32,
}

/// An object that takes part in the link, with what the linker has learnt about it.
struct Unit<'a> {
    object: Cow<'a, Object>,
    origin: Origin,
    /// Something in the object has been reached.
    is_used: bool,
    /// The placement of each section.
    placements: Vec<Placement>,
    /// The target of each symbol, once a reference to it has been followed.
    targets: Vec<Option<Target>>,
}

/// An entry of the global offset table. It holds an address or, if `is_page` is set, only the part that `%lo` leaves
/// out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GotEntry {
    target: Target,
    addend: i32,
    is_page: bool,
}

struct Linker<'a> {
    /// The given objects in order, followed by the library's members and the stub as they are needed.
    units: Vec<Unit<'a>>,
    objects: &'a [&'a Object],
    library: &'a Library<'a>,
    options: &'a LinkOptions,
    files: &'a dyn Files,
    /// The dialect of the program as a whole.
    dialect: Dialect,
    /// The definition that wins for each name, and its unit.
    globals: FxHashMap<&'a str, (usize, &'a ObjectSymbol)>,
    /// The sections whose names are valid in C, and so can follow `__start_` and `__stop_`.
    named_sections: FxHashMap<&'a str, Vec<SectionId>>,
    /// The unit of each library member that has been read.
    members: FxHashMap<u32, usize>,
    /// The kept sections, in the order found. This is also the worklist of `follow_references`.
    pending: Vec<SectionId>,
    /// The index of each entry in the global offset table. Only position-independent code from other compilers needs
    /// any.
    got: FxHashMap<GotEntry, u32>,
    errors: Vec<Diagnostic>,
}

impl<'a> Linker<'a> {
    fn new(
        objects: &'a [&'a Object],
        dialect: Dialect,
        library: &'a Library<'a>,
        options: &'a LinkOptions,
        files: &'a dyn Files,
    ) -> Self {
        let (units, pending, errors) = Default::default();
        let (globals, named_sections, members, got) = Default::default();
        let mut linker = Self {
            units,
            objects,
            library,
            options,
            files,
            dialect,
            globals,
            named_sections,
            members,
            pending,
            got,
            errors,
        };
        for &object in objects {
            let unit = linker.add_unit(Cow::Borrowed(object), Origin::Program);
            for (section, Section { name, kind, .. }) in object.sections.iter().enumerate() {
                let name = if *kind == SectionKind::ThreadLocal { THREAD_LOCAL_SECTION } else { name };
                if kind.is_loaded() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                    linker.named_sections.entry(name).or_default().push(SectionId { unit, section });
                }
            }
        }
        linker
    }

    fn add_unit(&mut self, object: Cow<'a, Object>, origin: Origin) -> usize {
        let placement = |section: &Section| Placement { alignment: section.alignment, ..Placement::default() };
        let (placements, targets) = (object.sections.iter().map(placement).collect(), vec![None; object.symbols.len()]);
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

    fn keep_roots(&mut self) {
        (0..self.objects.len()).for_each(|unit| self.use_unit(unit));
        for name in &self.options.keep {
            match self.find_own(name) {
                Some(target) => self.keep_target(target),
                None => self.report_missing_root(name),
            }
        }
    }

    fn use_unit(&mut self, unit: usize) {
        if !std::mem::replace(&mut self.units[unit].is_used, true) && self.units[unit].origin == Origin::Program {
            let object = self.objects[unit];
            for (section, Section { kind, .. }) in object.sections.iter().enumerate() {
                use SectionKind::{Constructors, Destructors, KernelText};
                if object.dialect.behaviour().keeps_layout || matches!(kind, Constructors | Destructors | KernelText) {
                    self.keep(SectionId { unit, section });
                }
            }
        }
    }

    fn keep(&mut self, id: SectionId) {
        if self.section(id).kind.is_loaded() && !std::mem::replace(&mut self.placement(id).is_kept, true) {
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
        // The sections are taken in the order found, so that errors come in the order of the text.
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
}
