//! How shadow checks, traces and debuggers watch a run.
//!
//! The interpreter is compiled once for each kind of observer, so a hook costs no more than its body. An observer
//! digests each instruction once, in `prepare`, and gets the result back each time the instruction runs.

use mipskit_isa::Instruction;

use crate::Guest;
use crate::shadow::Shadow;

pub trait Observer {
    /// False only for [`Unobserved`]: translated code calls no hooks.
    const WATCHES: bool = true;

    type Prepared;

    /// May be called for instructions that never run, and more than once for one address.
    fn prepare(&mut self, address: u32, instruction: Instruction) -> Self::Prepared;

    /// Called once before each instruction, in the program's order: a branch, then its delay slot. The instruction may
    /// yet raise an exception. Returning `true` pauses the machine before it; it is not announced again on resuming.
    fn before(&mut self, guest: &Guest, address: u32, prepared: &Self::Prepared) -> bool;

    /// A call and its delay slot have run. The new activation is the innermost.
    fn called(&mut self, _guest: &Guest) {}

    /// The jump at `jump` and its delay slot have run, and the innermost activation is about to end. When several end
    /// at once, there is a call for each, the innermost first.
    fn leaving(&mut self, _guest: &Guest, _jump: u32, _how: Leaving) {}

    /// If the observer does nothing but run the shadow checks, lends them to `work`. Translated code can then take its place.
    #[doc(hidden)]
    fn lend_shadow<T>(&mut self, _work: impl FnOnce(&mut Shadow) -> T) -> Option<T> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaving {
    /// It came back to its caller.
    Returned,
    /// It was skipped by `longjmp`, or went astray.
    Unwound,
}

pub struct Unobserved;

impl Observer for Unobserved {
    const WATCHES: bool = false;

    type Prepared = ();

    fn prepare(&mut self, _: u32, _: Instruction) {}

    fn before(&mut self, _: &Guest, _: u32, (): &()) -> bool {
        false
    }
}

/// An observer, and what it has prepared for the instructions that one machine has decoded.
pub struct Watch<O: Observer> {
    pub observer: O,
    pub(crate) prepared: Vec<O::Prepared>,
    /// Which filling of the block cache `prepared` belongs to.
    pub(crate) generation: u64,
}

impl<O: Observer> Watch<O> {
    pub fn new(observer: O) -> Self {
        Self { observer, prepared: Vec::new(), generation: 0 }
    }
}
