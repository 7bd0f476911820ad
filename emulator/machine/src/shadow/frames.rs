//! The shadow checks keep two things for each activation: the values that a callee may clobber, for `clobbered-read`,
//! and the slots where registers were saved, for `frame-overwrite`.

use mipskit_isa::{Convention, FReg, Reg, Resource, ResourceSet, StackPointer};

use super::finding::Clobber;
use super::registers::Registers;
use super::stack::Cell;
use crate::calls::conventions::{RulesId, UNCHECKED};
use crate::{Activation, Chain, Cpu, StackId};

/// The keys of activations are multiples of this, which leaves room for the number of a saved register.
pub const KEY_STEP: u32 = 64;
/// At this depth all activations are forgotten, so that `jal` used as a goto cannot exhaust the host.
pub const MAX_DEPTH: usize = 1 << 17;
/// This much of the chain of calls is kept with a finding that is reported later.
const LATE_CHAIN: usize = 16;

/// A convention, as sets of registers. All are empty for a function that is `#@ unchecked`.
#[derive(Clone, Copy, Default)]
pub struct Rules {
    /// These registers count as written when the activation begins, if its caller has written them.
    pub arguments: ResourceSet,
    /// The registers that can become stale.
    pub volatile: ResourceSet,
    /// The registers that may carry a result, and no argument.
    pub results: ResourceSet,
    /// The registers whose store can be a save.
    pub saved: ResourceSet,
    /// The callee owns this many bytes of its caller's frame.
    pub home_area_bytes: u32,
    pub next_free: bool,
}

impl Rules {
    pub fn of(convention: &Convention) -> Self {
        fn set(integers: impl IntoIterator<Item = Reg>, pairs: impl IntoIterator<Item = FReg>) -> ResourceSet {
            let floats = pairs.into_iter().flat_map(|pair| [pair.even(), pair.odd()]).map(Resource::float);
            integers.into_iter().map(Resource::integer).chain(floats).fold(ResourceSet::EMPTY, ResourceSet::with)
        }
        let listed = |integers: &[Reg], pairs: &[FReg]| set(integers.iter().copied(), pairs.iter().copied());
        let link = set([Reg::RA], []);
        let changeable = set(convention.caller_saved(), convention.float_caller_saved());
        let results = listed(&convention.results, &convention.float_results);
        let saved = listed(&convention.saved, &convention.float_saved) | link;
        Self {
            arguments: listed(&convention.arguments, &convention.float_arguments) - saved,
            results: results - listed(&convention.arguments, &convention.float_arguments),
            volatile: changeable.with(Resource::HI).with(Resource::LO) - results - link,
            saved,
            home_area_bytes: if convention.home_area { 4 * convention.arguments.len() as u32 } else { 0 },
            next_free: convention.stack_pointer == StackPointer::NextFree,
        }
    }

    /// Returns all that a callee may change, except for its results. A function that is `#@ unchecked` has no rules.
    pub fn changeable(&self) -> ResourceSet {
        (0..8).filter(|_| !self.volatile.is_empty()).map(Resource::condition).fold(self.volatile, ResourceSet::with)
    }

    /// Returns how far above `$sp` the top of the stack is.
    pub fn top_offset(&self) -> u32 {
        if self.next_free { 4 } else { 0 }
    }
}

/// The extra work that is due at a return, with a bit for each kind.
pub mod duty {
    /// Rust made the frame, so translated code does not know what it holds.
    pub const UNKNOWN: u32 = 1;
    /// The call is a strict one into another file, so it is taken to change all that it may.
    pub const CHANGES_ALL: u32 = 2;
    pub const POISONS_HOME_AREA: u32 = 4;
    pub const ENDS_ALLOCATION: u32 = 8;
    pub const CLOSES_EXPRESSIONS: u32 = 16;
}

/// The shadow's record of an activation. Translated code pushes and pops these too.
/// It takes the first eight words from a constant.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Frame {
    pub call: u32,
    pub callee: u32,
    pub return_point: u32,
    pub rules: RulesId,
    pub next_free: bool,
    /// The `saved` set of its rules, as masks of the integer registers and of the floating-point ones.
    pub saved: [u32; 2],
    /// This many of the last items of `Frames::kept` belong to it.
    pub kept: u32,
    pub duties: u32,
    pub caller_written: ResourceSet,
    /// The key names the activation in the cells where it saves registers. A later one has a greater key.
    pub key: u32,
    pub stack_pointer: u32,
}

impl Frame {
    pub fn new(activation: &Activation, rules: &Rules) -> Self {
        let &Activation { call, callee, return_point, stack_pointer, rules: id } = activation;
        let (next_free, saved) = (rules.next_free, [rules.saved.integers(), rules.saved.floats()]);
        Self { call, callee, return_point, rules: id, next_free, saved, stack_pointer, ..Self::default() }
    }

    fn activation(&self) -> Activation {
        let &Self { call, callee, return_point, stack_pointer, rules, .. } = self;
        Activation { call, callee, return_point, stack_pointer, rules }
    }
}

/// A register that may matter to the caller after its call. Translated code writes all of it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Kept {
    /// The register's index.
    pub register: u16,
    pub was_stale: bool,
    /// If it was not stale, only `before` means anything: its value at the call.
    pub clobber: Clobber,
}

#[derive(Clone, Copy)]
pub struct Save {
    pub register: Resource,
    pub pc: u32,
    /// The current activation made the save.
    pub is_own: bool,
}

#[derive(Clone)]
pub struct Frames {
    /// The first frame is a blank, so that every real one has one before it. The second is for the entry, and never
    /// ends.
    pub frames: Vec<Frame>,
    pub kept: Vec<Kept>,
}

impl Frames {
    const FIRST_CALL: usize = 2;

    pub fn new(entry: Frame) -> Self {
        Self { frames: vec![Frame::default(), entry], kept: Vec::new() }
    }

    /// Returns how many calls are under way.
    #[inline]
    pub fn depth(&self) -> usize {
        self.frames.len() - Self::FIRST_CALL
    }

    #[inline]
    pub fn top(&self) -> &Frame {
        self.frames.last().expect("the entry's frame stays")
    }

    /// Gives the innermost activation a duty, or takes it away.
    #[inline]
    pub fn set_duty(&mut self, duty: u32, is_due: bool) {
        let duties = &mut self.frames.last_mut().expect("the entry's frame stays").duties;
        *duties = *duties & !duty | if is_due { duty } else { 0 };
    }

    /// Returns where the current activation's part of the stack ends, if that is known. It is not for the first code on
    /// a coroutine's stack.
    pub fn end_of_frame(&self, stack: StackId) -> Option<u32> {
        let frame = self.top();
        let is_known = if self.depth() == 0 { stack == 0 } else { frame.rules != UNCHECKED };
        is_known.then(|| frame.stack_pointer.wrapping_add(if frame.next_free { 4 } else { 0 }))
    }

    /// Returns the calls under way, starting with the innermost.
    pub fn calls(&self) -> impl Iterator<Item = u32> {
        self.frames[Self::FIRST_CALL..].iter().rev().map(|frame| frame.call)
    }

    pub fn chain(&self) -> Chain {
        let inner = self.frames[Self::FIRST_CALL..].iter().rev().take(LATE_CHAIN).map(Frame::activation).collect();
        Chain { inner, ..Chain::default() }
    }

    /// Begins an activation, and remembers the values of the `kept` registers.
    pub fn push(&mut self, frame: Frame, kept: ResourceSet, cpu: &Cpu, registers: &Registers) {
        let before = self.kept.len();
        self.kept.extend(kept.iter().map(|register| {
            let was_stale = registers.stale().contains(register);
            let mut clobber = registers.clobbers[register.index()];
            if !was_stale {
                clobber.before = cpu.resource(register);
            }
            Kept { register: register.index() as u16, was_stale, clobber }
        }));
        self.frames.push(Frame { kept: (self.kept.len() - before) as u32, caller_written: registers.written, ..frame });
    }

    /// Ends the innermost activation. If it `has_returned`, what it changed under its caller becomes stale.
    pub fn pop(&mut self, has_returned: bool, cpu: &Cpu, registers: &mut Registers) -> Option<Frame> {
        registers.suspect = registers.undefined();
        let is_callee = self.depth() > 0;
        let frame @ Frame { call, callee, .. } = self.frames.pop_if(|_| is_callee)?;
        for Kept { register, was_stale, clobber } in self.kept.drain(self.kept.len() - frame.kept as usize..) {
            let written = (frame.caller_written & ResourceSet(1 << register)).iter().next();
            let Some(register) = written.filter(|_| has_returned) else { continue };
            let (writer, after) = (registers.writers[register.index()], cpu.resource(register));
            if was_stale {
                registers.make_stale(register, clobber);
            } else if after != clobber.before {
                registers.make_stale(register, Clobber { call, callee, writer, after, ..clobber });
            }
        }
        Some(frame)
    }

    /// Stops comparing `register` with what the callers had in it.
    pub fn forget(&mut self, register: Resource) {
        let zero = Kept { register: 0, was_stale: false, clobber: Clobber::default() };
        self.kept
            .iter_mut()
            .filter(|kept| usize::from(kept.register) == register.index())
            .for_each(|kept| *kept = zero);
    }

    /// Returns the save in a cell, if the activation that made it is still under way.
    #[inline]
    pub fn save_in(&self, cell: Cell) -> Option<Save> {
        let key = Some(cell.save / KEY_STEP * KEY_STEP).filter(|&key| key != 0)?;
        let is_own = key == self.top().key;
        let is_live = is_own || self.frames.binary_search_by_key(&key, |frame| frame.key).is_ok();
        let register = ResourceSet(1 << (cell.save % KEY_STEP)).iter().next().filter(|_| is_live)?;
        Some(Save { register, pc: cell.writer, is_own })
    }
}
