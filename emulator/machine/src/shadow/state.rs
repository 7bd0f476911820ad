//! The shadow of each register and of each word of memory.

use std::ops::Range;

use mipskit_isa::{Resource, ResourceSet};

use super::finding::{Clobber, Origin};
use super::paged::Paged;

/// The undefined bits of a word, and where they came from.
#[derive(Clone, Copy, Debug)]
pub struct Shade {
    pub undefined: u32,
    pub origin: Origin,
}

impl Shade {
    pub const DEFINED: Self = Self { undefined: 0, origin: Origin::Stack };

    pub const fn all(origin: Origin) -> Self {
        Self { undefined: !0, origin }
    }

    /// Takes the bits of `mask` from `new`.
    pub fn merge(self, new: Self, mask: u32) -> Self {
        let origin = if new.undefined & mask != 0 { new.origin } else { self.origin };
        Self { undefined: self.undefined & !mask | new.undefined & mask, origin }
    }
}

#[derive(Clone)]
pub struct Registers {
    /// Those with any undefined bit. Only their entries in `shades` mean anything.
    pub undefined: ResourceSet,
    /// Those that a call has changed under its caller. Only their entries in `clobbers` mean anything.
    pub stale: ResourceSet,
    /// Those that the current activation has written, or was given as arguments.
    pub set: ResourceSet,
    /// Those in which the current activation still holds its caller's value.
    pub pristine: ResourceSet,
    shades: [Shade; Resource::COUNT],
    pub clobbers: [Clobber; Resource::COUNT],
    /// The instruction that last wrote each.
    pub writers: [u32; Resource::COUNT],
}

impl Registers {
    pub fn new(defined: ResourceSet) -> Self {
        let mut shades = [Shade::DEFINED; _];
        for resource in ResourceSet::ALL.iter() {
            shades[resource.index()] = Shade::all(Origin::Register(resource));
        }
        Self {
            undefined: ResourceSet::ALL - defined,
            stale: ResourceSet::EMPTY,
            set: ResourceSet::EMPTY,
            pristine: ResourceSet::EMPTY,
            shades,
            clobbers: [Clobber::default(); _],
            writers: [0; _],
        }
    }

    /// Whether a read of `registers` needs a closer look.
    #[inline]
    pub fn any_suspect(&self, registers: ResourceSet) -> bool {
        registers.intersects(self.undefined | self.stale)
    }

    #[inline]
    pub fn shade(&self, resource: Resource) -> Shade {
        if self.undefined.contains(resource) { self.shades[resource.index()] } else { Shade::DEFINED }
    }

    /// Notes that the instruction at `pc` writes defined values.
    #[inline]
    pub fn write(&mut self, registers: ResourceSet, pc: u32) {
        self.undefined = self.undefined - registers;
        self.stale = self.stale - registers;
        self.pristine = self.pristine - registers;
        self.set = self.set | registers;
        for resource in registers.iter() {
            self.writers[resource.index()] = pc;
        }
    }

    /// Gives a register just written its undefined bits.
    #[inline]
    pub fn darken(&mut self, resource: Resource, shade: Shade) {
        if shade.undefined != 0 && resource.index() != 0 {
            self.undefined = self.undefined.with(resource);
            self.shades[resource.index()] = shade;
        }
    }

    /// Stops suspecting a register, so that one mistake gives one report.
    pub fn forgive(&mut self, resource: Resource) {
        self.undefined = self.undefined.without(resource);
        self.stale = self.stale.without(resource);
    }
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub shade: Shade,
    /// In the stack, the instruction that last stored here.
    pub writer: u32,
    /// In the stack, the number of the save that is here, if it is still in the list of saves; 0 for none.
    pub save: u32,
}

impl Cell {
    /// In place of the number of a save: the word belongs to the caller that `test: call` stands for.
    pub const CALLERS: u32 = u32::MAX;

    const DEFINED: Self = Self { shade: Shade::DEFINED, writer: 0, save: 0 };
    const FRESH: Self = Self { shade: Shade::all(Origin::Stack), ..Self::DEFINED };
}

#[derive(Clone)]
pub struct Cells {
    cells: Paged<Cell, 64>,
    /// The stack below the first `$sp`: the only memory that starts undefined.
    fresh: Range<u32>,
}

impl Cells {
    pub fn new(fresh: Range<u32>) -> Self {
        Self { cells: Paged::new(), fresh }
    }

    pub fn bytes(&self) -> usize {
        self.cells.bytes()
    }

    fn blank(fresh: &Range<u32>, address: u32) -> Cell {
        if fresh.contains(&address) { Cell::FRESH } else { Cell::DEFINED }
    }

    #[inline]
    pub fn get(&self, address: u32) -> Cell {
        self.cells.get(address).copied().unwrap_or_else(|| Self::blank(&self.fresh, address))
    }

    #[inline]
    pub fn entry(&mut self, address: u32) -> &mut Cell {
        self.cells.entry(address, |address| Self::blank(&self.fresh, address))
    }

    /// Notes a store outside the stack, where most words never need a cell.
    #[inline]
    pub fn store(&mut self, address: u32, shade: Shade, mask: u32) {
        if (shade.undefined | self.get(address).shade.undefined) & mask != 0 {
            let cell = self.entry(address);
            cell.shade = cell.shade.merge(shade, mask);
        }
    }

    /// Makes whole words outside the stack defined.
    pub fn define(&mut self, words: Range<u32>) {
        self.cells.clear(words, Cell::DEFINED);
    }

    /// Makes the popped `bytes` undefined, and ends the protection of any save among them.
    pub fn pop(&mut self, bytes: Range<u32>) {
        let bytes = bytes.start..bytes.end.min(self.fresh.end);
        let whole = bytes.start.next_multiple_of(4)..bytes.end & !3;
        for address in bytes.clone().take(3).chain(bytes.rev().take(3)).filter(|address| !whole.contains(address)) {
            let cell = self.entry(address);
            cell.shade = cell.shade.merge(Cell::FRESH.shade, 0xff << (address % 4 * 8));
        }
        self.cells.clear(whole, Cell::FRESH);
    }
}
