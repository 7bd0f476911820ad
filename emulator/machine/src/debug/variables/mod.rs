//! The program's variables and their types, as the DWARF of a build with `-g` describes them.

mod dwarf;
mod location;

use std::ops::Range;
use std::rc::Rc;

use mipskit_assembler::Image;
use rustc_hash::FxHashMap;

pub use self::location::Formula;

#[derive(Clone, Debug)]
pub enum Type {
    /// `void`, a function, or something that is not understood. It has no value to show.
    Opaque,
    /// A word of an assembly program, about which nothing more is known.
    Word,
    Integer {
        bytes: u32,
        is_signed: bool,
        style: Style,
    },
    Float {
        bytes: u32,
    },
    Pointer(Rc<Type>),
    Array {
        element: Rc<Type>,
        length: Length,
    },
    /// A structure or union, by its key in [`Variables::record`], which lets a record point to its own kind.
    Record(usize),
}

/// How an integer is shown.
#[derive(Clone, Debug)]
pub enum Style {
    Number,
    Character,
    Boolean,
    Enumeration(Rc<[(String, i64)]>),
}

#[derive(Clone, Debug)]
pub enum Length {
    Fixed(u32),
    /// The length of a variable-length array, less `extra`.
    Computed {
        formula: Formula,
        extra: u32,
    },
    Unknown,
}

pub struct Record {
    pub bytes: u32,
    pub members: Vec<Member>,
}

pub struct Member {
    /// This is `None` for an anonymous structure or union, whose own members are reached directly.
    pub name: Option<String>,
    pub ty: Type,
    pub bit_offset: u64,
    /// The width of a bit-field.
    pub bits: Option<u32>,
}

pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// This is `None` if the optimiser has given the variable no single place.
    pub address: Option<Formula>,
    /// The code in which its name can be used.
    scope: Rc<[Range<u32>]>,
}

impl Variable {
    fn is_visible_at(&self, address: u32) -> bool {
        self.scope.iter().any(|range| range.contains(&address))
    }
}

#[derive(Default)]
pub struct Variables {
    /// A block's variables come after those of the blocks around it.
    locals: Vec<Rc<Variable>>,
    /// Each has the code of its own file as its scope, but can be named from anywhere.
    globals: Vec<Rc<Variable>>,
    records: FxHashMap<usize, Record>,
    enumerators: FxHashMap<String, i64>,
    /// The section `.debug_frame`.
    frames: Vec<u8>,
}

impl Variables {
    /// Reads the variables of an image. DWARF that is absent or damaged gives fewer of them.
    pub fn of(image: &Image) -> Self {
        dwarf::read(image)
    }

    /// Returns the variable that `name` means in the code at `address`.
    pub fn find(&self, name: &str, address: u32) -> Option<&Rc<Variable>> {
        let globals = || self.globals.iter().filter(|variable| variable.name == name);
        (self.locals.iter().rfind(|variable| variable.name == name && variable.is_visible_at(address)))
            .or_else(|| globals().find(|variable| variable.is_visible_at(address)))
            .or_else(|| globals().next())
    }

    /// Returns the names of the parameters and local variables at `address`, in the order of their declarations.
    pub fn locals_at(&self, address: u32) -> Vec<&str> {
        let mut seen = rustc_hash::FxHashSet::default();
        let visible = self.locals.iter().filter(|variable| variable.is_visible_at(address));
        visible.map(|variable| variable.name.as_str()).filter(|name| seen.insert(*name)).collect()
    }

    pub fn record(&self, key: usize) -> Option<&Record> {
        self.records.get(&key)
    }

    pub fn enumerator(&self, name: &str) -> Option<i64> {
        self.enumerators.get(name).copied()
    }

    /// If `address` is in the prologue of a function with variables, returns the address at which its parameters have
    /// reached their places. That is where its second line begins, or if it has only one line, its second row.
    pub fn end_of_prologue(&self, image: &Image, address: u32) -> Option<u32> {
        let function = image.function_at(address).filter(|_| !self.locals_at(address).is_empty())?;
        let first_line = image.source_location(function.address)?.line;
        let rows = &image.source_lines()[image.source_lines().partition_point(|row| row.address <= function.address)..];
        let mut rows = rows.iter().take_while(|row| row.address - function.address < function.size);
        let body = rows.clone().find(|row| row.position.line != first_line).or_else(|| rows.next())?;
        Some(body.address).filter(|&body| address < body)
    }
}
