//! Keeps a shadow call stack, and checks each call and return against the calling convention (`docs/checks.md`).
//!
//! An *activation* is a call that has not yet returned. `judge` follows plain calls and returns, and `unwind` follows
//! `longjmp`, coroutines and wrong returns.
//!
//! A function must return with its callee-saved registers as it found them. Copying them all at each call would be
//! slow, so they are recorded lazily. Before an activation first writes such a register, the old value is recorded, and
//! at the return only the recorded registers are compared:
//!
//! ```text
//! f:  li  $s0, 1       $s0 is recorded with its old value, say 7
//!     li  $s0, 2       it has a record already
//!     jr  $ra          2 is not 7, so `callee-saved` fails; $s1 to $s7 are not looked at
//! ```
//!
//! Recording a register early does no harm, so each engine records when it suits it: before an instruction, a block or
//! a whole function.
//!
//! A register that a callee has failed to restore is *excused* in its callers, so that one mistake gets one report.

pub(crate) mod conventions;
mod judge;
pub(crate) mod reading;
mod stacks;
pub(crate) mod unusual;
mod unwind;

use std::sync::Arc;

use mipskit_assembler::Image;
use mipskit_isa::{Convention, Flow, Instruction, Reg, Resource};
use rustc_hash::FxHashSet;

use crate::cpu::{Cpu, RA, SP, Slot};
use crate::semantics::IsaVariant;
use crate::{Check, Checks, Config};
use conventions::{Conventions, RulesId, UNCHECKED};
use reading::Code;
pub use stacks::StackId;
use stacks::Suspended;
use unusual::UnusualJumps;

/// When there are this many activations, the older half is forgotten.
const MAX_ACTIVATIONS: usize = 1 << 18;
const MAX_INNER_ACTIVATIONS: usize = 64;
const MAX_OUTER_ACTIVATIONS: usize = 8;

/// A call that has not returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Activation {
    /// The address of the instruction that called.
    pub call: u32,
    pub callee: u32,
    pub return_point: u32,
    /// The value of `$sp` at entry.
    pub stack_pointer: u32,
    pub(crate) rules: RulesId,
}

/// The two ends of the stack of activations, for a backtrace. Each list starts with its innermost activation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chain {
    pub inner: Vec<Activation>,
    /// The number of activations between the two lists.
    pub omitted: u64,
    pub outer: Vec<Activation>,
}

/// A failed `calls` check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallViolation {
    pub check: Check,
    /// The address of the call or return.
    pub address: u32,
    /// The activation that was returning, or for `stack-alignment` the one that the call began.
    pub activation: Activation,
    /// For `callee-saved`, this lists every register that was not restored. Otherwise it has one item, for `$sp`, `$gp`
    /// or `$ra`. For `stack-alignment`, `expected` is the alignment.
    pub differences: Vec<Difference>,
    /// The other value that `$sp` was allowed to have, under a convention with a control link.
    pub popped_stack_pointer: Option<u32>,
    /// The calls that were under way. The innermost one contains `address`.
    pub chain: Chain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    pub register: Resource,
    pub expected: u32,
    pub found: u32,
}

/// What a taken branch or jump can mean for the stack of activations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Jump,
    Call,
    /// The jump is `jr $ra`, which must be a return.
    Return,
    /// The jump is any other `jr`, which may be a return.
    Indirect,
}

impl Role {
    pub fn of(instruction: Instruction, address: u32, isa_variant: IsaVariant) -> Self {
        let links = !instruction.writes().is_empty();
        match instruction.op.flow() {
            Flow::JumpRegister if !links && instruction.rs() == Reg::RA => Self::Return,
            Flow::JumpRegister if !links => Self::Indirect,
            // A `bal` to its own return point only reads the program counter.
            Flow::Branch if instruction.target(address) == Some(isa_variant.return_point(address)) => Self::Jump,
            _ if links => Self::Call,
            _ => Self::Jump,
        }
    }
}

/// A branch or jump that has been decided.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub role: Role,
    pub jump: u32,
    pub target: u32,
}

/// A `jr $ra` that has gone back into its own activation, with this `$sp`. Doing just the same again changes nothing.
/// Only translated code reads its fields.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Stray {
    pub jump: u32,
    pub target: u32,
    pub stack_pointer: u32,
}

#[derive(Clone)]
struct Frame {
    activation: Activation,
    /// The index at which this frame's part of `CallStack::records` begins.
    first_record: u32,
    /// A bit for each tracked slot that has no record yet. The innermost frame uses `CallStack::unrecorded` instead.
    unrecorded: u64,
    /// A bit for each slot that a callee failed to restore, so that this frame is not blamed for it.
    excused: u64,
    /// A garbage collector has run during this activation, and may have moved what its caller's registers point to.
    has_seen_collection: bool,
    /// When this activation returns, its registers are kept in `CallStack::returned`.
    is_watched: bool,
}

impl Frame {
    #[inline]
    fn new(activation: Activation, first_record: u32) -> Self {
        Self { activation, first_record, unrecorded: 0, excused: 0, has_seen_collection: false, is_watched: false }
    }

    /// Makes the frame of the code that nobody called, which starts with the registers of `cpu`.
    fn outermost(cpu: &Cpu) -> Self {
        let (call, callee) = (cpu.pc, cpu.pc);
        Self::new(Activation { call, callee, return_point: cpu[RA], stack_pointer: cpu[SP], rules: UNCHECKED }, 0)
    }
}

#[derive(Clone)]
pub struct CallStack<'a> {
    pub(crate) conventions: Conventions<'a>,
    pub(crate) isa_variant: IsaVariant,
    pub(crate) unusual: Arc<UnusualJumps>,
    checks: Checks,
    stack_id: StackId,
    suspended: Suspended,
    /// The first frame stands for the code that nobody called, and is never popped.
    frames: Vec<Frame>,
    /// The recorded slots of all frames, each with the value that it had when its activation began.
    records: Vec<(Slot, u32)>,
    unrecorded: u64,
    /// The *control links*: the addresses to which `$fp` has been pushed and not yet popped, in descending order.
    pub(crate) links: Vec<u32>,
    /// The number of activations that were dropped for lack of room, and the outermost few of them. This is `None` if
    /// none was ever dropped.
    forgotten: Option<(u64, Vec<Activation>)>,
    /// The registers as the watched activation left them.
    pub(crate) returned: Option<Box<Cpu>>,
    reported: FxHashSet<(Check, u32)>,
    /// A bit for each integer register that some function has failed to restore. Only the translator reads it.
    unrestored: u32,
    /// The latest stray return of an activation that is still under way, and the number of frames at that time.
    stray: Option<(Stray, usize)>,
    pub(crate) call_violation: Option<Box<CallViolation>>,
}

impl<'a> CallStack<'a> {
    pub(crate) fn new(image: &'a Image, config: &Config, cpu: &Cpu) -> Self {
        let conventions = Conventions::new(image, config);
        let isa_variant = IsaVariant {
            behaviour: *config.behaviour_of(image),
            guest: image.guest_code(),
            delay_slots: image.delay_slots,
            control_links: conventions.has_links,
        };
        Self {
            unusual: Arc::new(UnusualJumps::find(Code(image), &conventions.collectors)),
            conventions,
            isa_variant,
            checks: config.checks,
            stack_id: 0,
            suspended: Suspended::default(),
            frames: vec![Frame::outermost(cpu)],
            records: Vec::new(),
            unrecorded: 0,
            links: Vec::new(),
            forgotten: None,
            returned: None,
            reported: FxHashSet::default(),
            unrestored: 0,
            stray: None,
            call_violation: None,
        }
    }

    /// Returns the number of calls that have not returned. In a very deep stack only the inner activations are
    /// remembered, and observers are not told when the others end.
    pub fn depth(&self) -> u64 {
        self.frames.len() as u64 - 1 + self.forgotten.as_ref().map_or(0, |(count, _)| *count)
    }

    /// Returns the remembered activations, starting with the outermost.
    pub fn activations(&self) -> impl DoubleEndedIterator<Item = &Activation> + ExactSizeIterator {
        self.frames[1..].iter().map(|frame| &frame.activation)
    }

    /// Returns the innermost activation. Outside any call, its `call` and `callee` are where the run began.
    #[inline]
    pub fn current(&self) -> &Activation {
        &self.top().activation
    }

    /// Returns an activation's convention. There is none for a function that is `#@ unchecked`, or outside any call.
    #[inline]
    pub fn convention(&self, activation: &Activation) -> Option<&Convention> {
        self.conventions.rules(activation.rules).convention.as_ref()
    }

    pub fn chain(&self) -> Chain {
        let inner: Vec<_> = self.activations().rev().take(MAX_INNER_ACTIVATIONS).copied().collect();
        let outer: Vec<_> = match &self.forgotten {
            Some((1.., outermost)) => outermost.iter().rev().copied().collect(),
            _ => self
                .activations()
                .take(MAX_OUTER_ACTIVATIONS.min(self.frames.len() - 1 - inner.len()))
                .rev()
                .copied()
                .collect(),
        };
        Chain { omitted: self.depth() - (inner.len() + outer.len()) as u64, inner, outer }
    }

    fn code(&self) -> Code<'a> {
        Code(self.conventions.image)
    }

    /// Arranges for `returned` to keep the registers with which the innermost activation returns.
    pub(crate) fn watch_return(&mut self) {
        self.top_mut().is_watched = true;
    }

    fn note_collection(&mut self) {
        let frames = self.frames.iter_mut().rev();
        frames.take_while(|frame| !frame.has_seen_collection).for_each(|frame| frame.has_seen_collection = true);
    }

    /// Returns how many more activations fit before any is forgotten.
    #[cfg(translator)]
    pub(crate) fn room(&self) -> usize {
        MAX_ACTIVATIONS - self.frames.len()
    }

    /// Returns how many violations have been reported.
    #[cfg(translator)]
    pub(crate) fn violation_count(&self) -> usize {
        self.reported.len()
    }

    /// Returns a bit for each register that translated code must expect a callee not to restore. It leaves all such
    /// returns to Rust under a convention with control links.
    #[cfg(translator)]
    pub(crate) fn unrestored(&self) -> u32 {
        if self.isa_variant.control_links { 0 } else { self.unrestored }
    }

    /// Returns the stray return that the innermost activation could make again without any effect.
    #[cfg(translator)]
    pub(crate) fn repeatable_stray(&self) -> Option<Stray> {
        let (stray, frames) = self.stray?;
        let has_one_stack = self.stack_id == 0 && self.suspended_stacks().len() == 0;
        (frames == self.frames.len() && has_one_stack && !self.isa_variant.control_links).then_some(stray)
    }

    /// Notes that callees of the innermost activation have failed to restore these slots.
    pub(crate) fn excuse(&mut self, slots: u64) {
        self.top_mut().excused |= slots;
    }

    /// Records any of `slots` that needs it. This must be called before they change.
    #[inline]
    pub(crate) fn note_writes(&mut self, slots: u64, cpu: &Cpu) {
        if slots & self.unrecorded != 0 {
            self.record_all(slots & self.unrecorded, cpu);
        }
    }

    #[inline(never)]
    fn record_all(&mut self, slots: u64, cpu: &Cpu) {
        self.unrecorded &= !slots;
        for slot in slots_of(slots) {
            self.records.push((slot, cpu[slot]));
        }
    }

    /// Records that `slot` held `value` when the innermost activation began, unless it has a record already.
    #[cfg(translator)]
    pub(crate) fn record(&mut self, slot: Slot, value: u32) {
        if self.unrecorded >> slot & 1 != 0 {
            self.unrecorded &= !(1 << slot);
            self.records.push((slot, value));
        }
    }

    /// Notes that `$fp` has been stored at `address`. Any link that was pushed there or below must have been popped.
    #[inline(never)]
    pub(crate) fn note_link(&mut self, address: u32) {
        self.drop_links_below(address.saturating_add(1));
        self.links.push(address);
    }

    fn drop_links_below(&mut self, address: u32) {
        while self.links.pop_if(|link| *link < address).is_some() {}
    }

    #[inline]
    pub(crate) fn push(&mut self, activation: Activation) {
        if self.frames.len() == MAX_ACTIVATIONS {
            self.forget_older_half();
        }
        self.top_mut().unrecorded = self.unrecorded;
        self.unrecorded = self.conventions.tracked;
        self.frames.push(Frame::new(activation, self.records.len() as u32));
    }

    /// Ends the innermost activation. Its caller inherits the records of registers that have changed.
    fn pop(&mut self, cpu: &Cpu, excused: u64) {
        let first_record = self.frames.pop().expect("the first frame stays").first_record as usize;
        self.excuse(excused);
        self.stray.take_if(|(_, frames)| *frames > self.frames.len());
        self.unrecorded = self.top().unrecorded;
        let mut kept = first_record;
        for index in first_record..self.records.len() {
            let (slot, value) = self.records[index];
            if cpu[slot] != value && self.unrecorded >> slot & 1 != 0 {
                self.unrecorded &= !(1 << slot);
                self.records[kept] = (slot, value);
                kept += 1;
            }
        }
        self.records.truncate(kept);
    }

    #[cold]
    fn forget_older_half(&mut self) {
        let outermost = self.activations().take(MAX_OUTER_ACTIVATIONS).copied().collect();
        match &mut self.forgotten {
            Some((count @ 1.., _)) => *count += MAX_ACTIVATIONS as u64 / 2,
            none => *none = Some((MAX_ACTIVATIONS as u64 / 2, outermost)),
        }
        self.frames.drain(1..=MAX_ACTIVATIONS / 2);
        self.stray = None;
        let dropped = self.frames[1].first_record;
        self.records.drain(..dropped as usize);
        self.frames[1..].iter_mut().for_each(|frame| frame.first_record -= dropped);
    }

    #[inline]
    fn top(&self) -> &Frame {
        self.frames.last().expect("the first frame stays")
    }

    #[inline]
    fn top_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the first frame stays")
    }
}

/// Returns the slots whose bits are set.
pub(crate) fn slots_of(mut bits: u64) -> impl Iterator<Item = Slot> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as Slot)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
