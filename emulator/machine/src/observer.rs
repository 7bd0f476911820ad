//! An observer watches a run, instruction by instruction. The shadow checks, traces and debuggers are observers.
//!
//! The interpreter is compiled once for each kind of observer, so a hook costs no more than its body. An observer
//! analyses each instruction once, in `prepare`, and gets the result back each time that the instruction runs.

use mipskit_isa::Instruction;

use crate::Guest;
use crate::shadow::Shadow;

pub trait Observer {
    /// This is false only for [`Unobserved`]. Translated code calls no hooks, so it cannot serve an observer that
    /// watches.
    const WATCHES: bool = true;

    type Prepared;

    /// Analyses an instruction. It may be called for instructions that never run, and more than once for one address.
    fn prepare(&mut self, address: u32, instruction: Instruction) -> Self::Prepared;

    /// Is called once before each instruction, in program order: first a branch, then its delay slot. The instruction
    /// may still raise an exception. Returning `true` pauses the machine before the instruction, and the hook is not
    /// called for it again when the machine resumes.
    fn before(&mut self, guest: &Guest, address: u32, prepared: &Self::Prepared) -> bool;

    /// A call and its delay slot have run. The new activation is the innermost.
    fn called(&mut self, _guest: &Guest) {}

    /// The jump at `jump` and its delay slot have run, and the innermost activation is about to end. When several end
    /// at once, there is a call for each, the innermost first.
    fn leaving(&mut self, _guest: &Guest, _jump: u32, _how: Leaving) {}

    /// If the observer does nothing but run the shadow checks, this lends their state to `work`, so that translated
    /// code can run them in the observer's place.
    #[doc(hidden)]
    fn lend_shadow<T>(&mut self, _work: impl FnOnce(&mut Shadow) -> T) -> Option<T> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaving {
    /// The activation returned to its caller.
    Returned,
    /// The activation was ended by `longjmp`, or by a return to the wrong place.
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
    /// The generation of the block cache that `prepared` belongs to. Emptying the cache starts a new generation.
    pub(crate) generation: u64,
}

impl<O: Observer> Watch<O> {
    pub fn new(observer: O) -> Self {
        Self { observer, prepared: Vec::new(), generation: 0 }
    }
}
