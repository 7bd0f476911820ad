//! The shadow of the registers.

use mipskit_isa::{Resource, ResourceSet};

use super::finding::{Clobber, Origin};
use super::shade::Shade;

#[derive(Clone)]
pub struct Registers {
    /// Those that have an undefined bit, or are *stale*: a call has changed them under its caller. None is both.
    pub suspect: ResourceSet,
    /// Of the suspect ones, those that are undefined. The other bits mean nothing, so that a write need not clear them.
    pub undefined_if_suspect: ResourceSet,
    /// Those that the current activation has written, saved or been given as arguments. A callee-saved register that is
    /// not among them still holds the caller's value, so a store of it is a save.
    pub written: ResourceSet,
    /// Only the entries of undefined registers mean anything.
    pub shades: [Shade; Resource::COUNT],
    /// Only the entries of stale registers mean anything.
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
            suspect: ResourceSet::ALL - defined,
            undefined_if_suspect: ResourceSet::ALL,
            written: ResourceSet::EMPTY,
            shades,
            clobbers: [Clobber::default(); _],
            writers: [0; _],
        }
    }

    #[inline]
    pub fn undefined(&self) -> ResourceSet {
        self.suspect & self.undefined_if_suspect
    }

    #[inline]
    pub fn stale(&self) -> ResourceSet {
        self.suspect - self.undefined_if_suspect
    }

    #[inline]
    pub fn shade(&self, resource: Resource) -> Shade {
        if self.undefined().contains(resource) { self.shades[resource.index()] } else { Shade::DEFINED }
    }

    /// Notes that an instruction writes defined values.
    #[inline]
    pub fn write(&mut self, registers: ResourceSet) {
        self.suspect = self.suspect - registers;
        self.written = self.written | registers;
    }

    /// Gives a register just written its undefined bits.
    #[inline]
    pub fn darken(&mut self, resource: Resource, shade: Shade) {
        if shade.undefined != 0 && resource.index() != 0 {
            self.suspect = self.suspect.with(resource);
            self.undefined_if_suspect = self.undefined_if_suspect.with(resource);
            self.shades[resource.index()] = shade;
        }
    }

    pub fn make_stale(&mut self, resource: Resource, clobber: Clobber) {
        self.suspect = self.suspect.with(resource);
        self.undefined_if_suspect = self.undefined_if_suspect.without(resource);
        self.clobbers[resource.index()] = clobber;
    }

    /// Stops suspecting a register, so that one mistake gives one report.
    pub fn forgive(&mut self, resource: Resource) {
        self.suspect = self.suspect.without(resource);
    }
}
