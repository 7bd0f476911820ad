//! The shadow of the registers.

use mipskit_isa::{Resource, ResourceSet};

use super::finding::{Clobber, Origin};
use super::taint::Taint;

#[derive(Clone)]
pub struct Registers {
    /// The registers that have an undefined bit, or are *stale*: a call has changed them under its caller. None is
    /// both.
    pub suspect: ResourceSet,
    /// A suspect register is undefined if it is in this set. The other bits mean nothing, so that a write need not
    /// clear them.
    pub undefined_if_suspect: ResourceSet,
    /// The registers that the current activation has written, saved or been given as arguments. A callee-saved register
    /// that is not among them still holds the caller's value, so a store of it is a save.
    pub written: ResourceSet,
    /// Only the entries of undefined registers mean anything.
    pub taints: [Taint; Resource::COUNT],
    /// Only the entries of stale registers mean anything.
    pub clobbers: [Clobber; Resource::COUNT],
    /// The address of the instruction that last wrote each register.
    pub writers: [u32; Resource::COUNT],
}

impl Registers {
    pub fn new(defined: ResourceSet) -> Self {
        let mut taints = [Taint::DEFINED; _];
        for resource in ResourceSet::ALL.iter() {
            taints[resource.index()] = Taint::all(Origin::Register(resource));
        }
        Self {
            suspect: ResourceSet::ALL - defined,
            undefined_if_suspect: ResourceSet::ALL,
            written: ResourceSet::EMPTY,
            taints,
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
    pub fn taint(&self, resource: Resource) -> Taint {
        if self.undefined().contains(resource) { self.taints[resource.index()] } else { Taint::DEFINED }
    }

    /// Notes that an instruction writes defined values.
    #[inline]
    pub fn write(&mut self, registers: ResourceSet) {
        self.suspect = self.suspect - registers;
        self.written = self.written | registers;
    }

    /// Gives a register just written its undefined bits.
    #[inline]
    pub fn add_taint(&mut self, resource: Resource, taint: Taint) {
        if taint.undefined != 0 && resource.index() != 0 {
            self.suspect = self.suspect.with(resource);
            self.undefined_if_suspect = self.undefined_if_suspect.with(resource);
            self.taints[resource.index()] = taint;
        }
    }

    pub fn make_stale(&mut self, resource: Resource, clobber: Clobber) {
        self.suspect = self.suspect.with(resource);
        self.undefined_if_suspect = self.undefined_if_suspect.without(resource);
        self.clobbers[resource.index()] = clobber;
    }

    /// Stops suspecting a register, so that one mistake gives one report.
    pub fn clear_suspicion(&mut self, resource: Resource) {
        self.suspect = self.suspect.without(resource);
    }
}
