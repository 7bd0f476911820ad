//! What the shadow checks keep for each activation: the values that a callee may clobber, for `clobbered-read`, and
//! the slots where registers were saved, for `frame-overwrite`.

use std::ops::Range;

use mipskit_isa::{Convention, FReg, Reg, Resource, ResourceSet, StackPointer};

use super::finding::Clobber;
use super::state::{Cells, Registers};
use crate::calls::conventions::UNCHECKED;
use crate::{Activation, Chain, Cpu, Guest, Leaving, StackId};

/// Past this many remembered values, deeper calls are not checked for clobbered registers.
const MAX_KEPT: usize = 1 << 19;
/// At this depth all activations are forgotten, so that `jal` used as a goto cannot exhaust the host.
const MAX_DEPTH: usize = 1 << 17;
/// How much of the chain of calls is kept with a finding that is reported later.
const LATE_CHAIN: usize = 16;

/// A convention, as sets of registers. Those of a function that is `#@ unchecked` are empty.
#[derive(Clone, Copy, Default)]
pub struct Rules {
    arguments: ResourceSet,
    /// Those that can become stale.
    volatile: ResourceSet,
    /// Those that may carry a result, and no argument.
    results: ResourceSet,
    /// Those whose store can be a save.
    saved: ResourceSet,
    pub next_free: bool,
}

impl Rules {
    fn of(convention: &Convention) -> Self {
        fn set(integers: impl IntoIterator<Item = Reg>, pairs: impl IntoIterator<Item = FReg>) -> ResourceSet {
            let floats = pairs.into_iter().flat_map(|pair| [pair.even(), pair.odd()]).map(Resource::float);
            integers.into_iter().map(Resource::integer).chain(floats).fold(ResourceSet::EMPTY, ResourceSet::with)
        }
        let listed = |integers: &[Reg], pairs: &[FReg]| set(integers.iter().copied(), pairs.iter().copied());
        let link = set([Reg::RA], []);
        let changeable = set(convention.caller_saved(), convention.float_caller_saved());
        let results = listed(&convention.results, &convention.float_results);
        Self {
            arguments: listed(&convention.arguments, &convention.float_arguments),
            results: results - listed(&convention.arguments, &convention.float_arguments),
            volatile: changeable.with(Resource::HI).with(Resource::LO) - results - link,
            saved: listed(&convention.saved, &convention.float_saved) | link,
            next_free: convention.stack_pointer == StackPointer::NextFree,
        }
    }
}

#[derive(Clone)]
struct Frame {
    activation: Activation,
    caller_rules: Rules,
    caller_set: ResourceSet,
    caller_pristine: ResourceSet,
    first_kept: usize,
    first_save: usize,
    /// The call is a strict one into another file, so it is taken to change all that it may.
    changes_all: bool,
    /// The words that the caller has handed over, if `home-area` watches them.
    home_area: Range<u32>,
}

/// A register that mattered to the caller when it made its call.
#[derive(Clone, Copy)]
struct Kept {
    register: Resource,
    value: u32,
    /// If it was stale already.
    clobber: Option<Clobber>,
}

#[derive(Clone, Copy)]
pub struct Save {
    pub address: u32,
    pub register: Resource,
    pub pc: u32,
}

#[derive(Clone)]
pub struct Frames {
    /// By the machine's numbering of conventions.
    rules: Vec<Option<Rules>>,
    current_rules: Rules,
    /// The first is that of the program's entry, and never ends.
    frames: Vec<Frame>,
    kept: Vec<Kept>,
    /// A cell refers to one by its position plus one.
    saves: Vec<Save>,
}

impl Frames {
    pub fn new(guest: &Guest, registers: &mut Registers) -> Self {
        let (activation, empty) = (*guest.calls.current(), ResourceSet::EMPTY);
        let entry = Frame {
            activation,
            caller_rules: Rules::default(),
            caller_set: empty,
            caller_pristine: empty,
            first_kept: 0,
            first_save: 0,
            changes_all: false,
            home_area: 0..0,
        };
        let current_rules = guest.calls.convention_at(activation.callee).map(Rules::of).unwrap_or_default();
        registers.pristine = current_rules.saved;
        registers.set = current_rules.arguments - registers.undefined;
        Self { rules: Vec::new(), current_rules, frames: vec![entry], kept: Vec::new(), saves: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.depth() >= MAX_DEPTH
    }

    /// How many calls are under way.
    pub fn depth(&self) -> usize {
        self.frames.len() - 1
    }

    fn top(&self) -> &Frame {
        &self.frames[self.depth()]
    }

    pub fn rules(&self) -> &Rules {
        &self.current_rules
    }

    /// Where the current activation's part of the stack ends, if that is known. It is not for the first code on a
    /// coroutine's stack.
    pub fn end_of_frame(&self, stack: StackId) -> Option<u32> {
        let activation = &self.top().activation;
        let is_known = if self.depth() == 0 { stack == 0 } else { activation.rules != UNCHECKED };
        is_known.then(|| activation.stack_pointer.wrapping_add(if self.current_rules.next_free { 4 } else { 0 }))
    }

    /// The call that began the current activation, and the words that it handed over.
    pub fn home_area(&self) -> (u32, Range<u32>) {
        (self.top().activation.call, self.top().home_area.clone())
    }

    /// The calls under way, the innermost first.
    pub fn calls(&self) -> impl Iterator<Item = u32> {
        self.frames[1..].iter().rev().map(|frame| frame.activation.call)
    }

    pub fn chain(&self) -> Chain {
        let inner = self.frames[1..].iter().rev().take(LATE_CHAIN).map(|frame| frame.activation).collect();
        Chain { inner, ..Chain::default() }
    }

    pub fn call(&mut self, guest: &Guest, registers: &mut Registers, changes_all: bool, home_area: Range<u32>) {
        let (activation, cpu) = (*guest.calls.current(), &guest.cpu);
        let number = usize::from(activation.rules);
        self.rules.resize(self.rules.len().max(number + 1), None);
        let of_callee = || guest.calls.convention(&activation).map(Rules::of).unwrap_or_default();
        let rules @ Rules { arguments, volatile, saved, .. } = *self.rules[number].get_or_insert_with(of_callee);
        self.frames.push(Frame {
            activation,
            caller_rules: std::mem::replace(&mut self.current_rules, rules),
            caller_set: registers.set,
            caller_pristine: registers.pristine,
            first_kept: self.kept.len(),
            first_save: self.saves.len(),
            changes_all,
            home_area,
        });
        if self.kept.len() < MAX_KEPT {
            self.kept.extend((registers.set & volatile).iter().map(|register| Kept {
                register,
                value: cpu.resource(register),
                clobber: registers.stale.contains(register).then(|| registers.clobbers[register.index()]),
            }));
        }
        registers.set = registers.set & arguments;
        registers.pristine = saved;
    }

    /// Ends the innermost activation. If it has returned, what it changed under its caller becomes stale.
    pub fn leave(&mut self, how: Leaving, cpu: &Cpu, registers: &mut Registers, is_strict: bool) {
        registers.stale = ResourceSet::EMPTY;
        let is_callee = self.depth() > 0;
        let Some(frame) = self.frames.pop_if(|_| is_callee) else { return };
        for kept in self.kept.drain(frame.first_kept..).filter(|_| how == Leaving::Returned) {
            let (index, after) = (kept.register.index(), cpu.resource(kept.register));
            let (Activation { call, callee, .. }, writer) = (frame.activation, registers.writers[index]);
            let changed = (after != kept.value).then_some(Clobber { call, callee, writer, before: kept.value, after });
            if let Some(clobber) = kept.clobber.or(changed) {
                registers.stale = registers.stale.with(kept.register);
                registers.clobbers[index] = clobber;
            }
        }
        if frame.changes_all && how == Leaving::Returned {
            self.assume_changes(&frame.activation, cpu, registers);
        }
        // A strict return must know which results its callee has written, at whatever depth.
        let written = if is_strict { registers.set | registers.stale } else { ResourceSet::EMPTY };
        (registers.set, registers.pristine) = (frame.caller_set | written, frame.caller_pristine);
        self.current_rules = frame.caller_rules;
        self.saves.truncate(frame.first_save);
    }

    /// Makes stale all that the returning activation was allowed to change, but for the results that it has written.
    fn assume_changes(&self, &Activation { call, callee, .. }: &Activation, cpu: &Cpu, registers: &mut Registers) {
        let Rules { volatile, results, .. } = self.current_rules;
        // A function that is `#@ unchecked` has no rules.
        let conditions = (0..8).filter(|_| !volatile.is_empty()).map(Resource::condition);
        let allowed = conditions.fold(volatile | (results - registers.set), ResourceSet::with);
        for register in (allowed - registers.stale).iter() {
            let (writer, value) = (registers.writers[register.index()], cpu.resource(register));
            registers.clobbers[register.index()] = Clobber { call, callee, writer, before: value, after: value };
        }
        registers.stale = registers.stale | allowed;
    }

    /// Stops comparing `register` with what the callers had in it.
    pub fn forget(&mut self, register: Resource) {
        let zero = Kept { register: Resource::integer(Reg::ZERO), value: 0, clobber: None };
        self.kept.iter_mut().filter(|kept| kept.register == register).for_each(|kept| *kept = zero);
    }

    /// The save that a cell at `address` refers to by `number`, and whether it is the current activation's.
    #[inline]
    pub fn save_at(&self, address: u32, number: u32) -> Option<(Save, bool)> {
        let index = (number as usize).checked_sub(1)?;
        let save = self.saves.get(index).filter(|save| save.address == address)?;
        Some((*save, index >= self.top().first_save))
    }

    /// Protects a slot. A second copy of a register that is already saved is data, such as an argument.
    pub fn add_save(&mut self, save: Save, cells: &mut Cells) {
        let own = self.top().first_save..self.saves.len();
        let index = own.into_iter().find(|&index| self.saves[index].register == save.register);
        let index = match index {
            Some(index) if cells.get(self.saves[index].address).save as usize == index + 1 => return,
            Some(index) => index,
            None => {
                self.saves.push(save);
                self.saves.len() - 1
            }
        };
        self.saves[index] = save;
        cells.entry(save.address).save = index as u32 + 1;
    }

    /// Ends the protection of the current activation's saves in `bytes`.
    pub fn release_saves(&self, bytes: Range<u32>, cells: &mut Cells) {
        for save in self.saves[self.top().first_save..].iter().filter(|save| bytes.contains(&save.address)) {
            cells.entry(save.address).save = 0;
        }
    }
}
