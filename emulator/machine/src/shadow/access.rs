//! Loads and stores, the program's own and those of system calls: the checks on their addresses, and the passage of
//! undefined bits between registers and memory.

use std::ops::Range;

use mipskit_isa::{Op, Reg, Resource, ResourceSet};

use super::Shadow;
use super::code::Facts;
use super::feedback::seen;
use super::finding::{FindingKind, Holder, Origin, Sink};
use super::frames::Save;
use super::overrun::{PRINT_STRING, READ_STRING};
use super::stack::Cell;
use super::taint::Taint;
use super::words::TAINTED;
use crate::calls::reading::Code;
use crate::system::SyscallObserver;
use crate::{Check, Cpu, Memory, StackWord};

/// The part of one word that an access covers.
#[derive(Clone, Copy)]
struct Lane {
    word: u32,
    /// The bits of the word that are accessed.
    mask: u32,
    /// The bits are rotated right by this much on the way into the register.
    rotation: u32,
    /// The address of the double, if the word is half of one.
    double: Option<u32>,
}

impl Lane {
    /// Returns `None` if the address is misaligned, so that the access will fault.
    #[inline]
    fn of(facts: &Facts, address: u32) -> Option<Self> {
        let (bytes, shift) = (u32::from(facts.bytes.min(4)), address % 4 * 8);
        let (mask, rotation) = match facts.instruction.op {
            Op::Lwl | Op::Swl => (!0 >> (24 - shift), shift + 8),
            Op::Lwr | Op::Swr => (!0 << shift, shift),
            Op::Luxc1 | Op::Suxc1 => (!0, 0),
            _ if address & (bytes - 1) != 0 => return None,
            _ => (!0 >> (32 - 8 * bytes) << shift, shift),
        };
        let word = address & if matches!(facts.instruction.op, Op::Luxc1 | Op::Suxc1) { !7 } else { !3 };
        Some(Self { word, mask, rotation, double: (facts.bytes == 8).then_some(word) })
    }

    /// Returns the lanes of a range of bytes.
    fn covering(bytes: Range<u32>) -> impl Iterator<Item = Self> {
        (bytes.start & !3..bytes.end).step_by(4).filter(move |_| bytes.start < bytes.end).map(move |word| {
            let (before, after) = (bytes.start.saturating_sub(word), 4u32.saturating_sub(bytes.end - word));
            Self { word, mask: !0 << (8 * before) & !0 >> (8 * after), rotation: 0, double: None }
        })
    }

    fn first(self) -> u32 {
        self.word + self.mask.trailing_zeros() / 8
    }

    fn last(self) -> u32 {
        self.word + 3 - self.mask.leading_zeros() / 8
    }
}

impl Shadow<'_> {
    #[inline]
    pub(super) fn access(&mut self, facts: &Facts, cpu: &Cpu, memory: &Memory) {
        if self.registers.suspect.intersects(facts.operands()) {
            self.follow_suspects(facts, cpu, |shadow| shadow.depend_on(facts.reads, Sink::Address));
        }
        let Some(mut lane) = Lane::of(facts, facts.address(cpu)) else { return };
        for register in facts.data_registers() {
            self.note(if self.stack.contains(lane.word) { seen::STACK } else { seen::ELSEWHERE });
            if facts.is_load {
                self.load(facts, lane, register);
            } else {
                self.store_register(facts, lane, register, memory);
            }
            lane.word = lane.word.wrapping_add(4);
        }
    }

    #[inline]
    fn store_register(&mut self, facts: &Facts, lane: Lane, register: Resource, memory: &Memory) {
        if self.registers.suspect.contains(register) {
            self.note(seen::SUSPECT_DATA);
        }
        let taint = self.registers.taint(register);
        self.store(lane, Taint { undefined: taint.undefined.rotate_left(lane.rotation), ..taint }, memory);
        let frame = self.frames.top();
        let is_callers = (self.rules(frame.rules).saved - self.registers.written).contains(register);
        // A second copy of a register that is already saved is data, such as an argument.
        if is_callers && facts.bytes >= 4 && !facts.is_partial && self.stack.contains(lane.word) {
            self.stack.entry(lane.word).save = frame.key + register.index() as u32;
            self.registers.written = self.registers.written.with(register);
            self.note(seen::SAVE);
        }
        self.registers.write(facts.writes);
    }

    #[inline]
    fn load(&mut self, facts: &Facts, lane: Lane, register: Resource) {
        let (mut taint, mut save) = (Taint::DEFINED, 0);
        if self.stack.contains(lane.word) {
            Cell { taint, save, .. } = *self.stack.entry(lane.word);
            if lane.first() < self.stack_pointer && self.checks.contains(Check::BelowStack) {
                self.load_below(lane);
                taint = Taint::DEFINED;
            }
        } else if self.words.flags_of(lane.word) != 0 {
            self.note_flags(lane.word);
            taint = self.words.taint(lane.word);
            if !self.words.allows(lane.last()) && !self.reads_ahead(facts, lane) {
                self.find_heap_access(lane, false);
            }
        }
        let mut loaded = Taint { undefined: (taint.undefined & lane.mask).rotate_right(lane.rotation), ..taint };
        if loaded.undefined != 0 || facts.keeps_destination {
            loaded = self.widen(facts, lane, loaded, register);
            let is_near_taint = facts.is_partial && taint.undefined != 0;
            self.note(if loaded.undefined != 0 || is_near_taint { seen::SUSPECT_DATA } else { 0 });
        }
        self.registers.write(facts.writes & ResourceSet::EMPTY.with(register));
        self.registers.add_taint(register, loaded);
        if save != 0 && facts.bytes >= 4 && !facts.is_partial && self.ever_saved.contains(register) {
            self.note(seen::SAVE);
            // A restored register holds the caller's value again, which a tail call may save anew.
            if save == self.frames.top().key + register.index() as u32 {
                self.registers.written = self.registers.written.without(register);
            }
        }
    }

    fn note_flags(&mut self, word: u32) {
        self.note(if self.words.flags_of(word) & TAINTED == 0 { seen::FLAGGED } else { seen::FLAGGED | seen::TAINTED });
    }

    /// Returns the taint of a whole register, given that of the bits loaded into it.
    fn widen(&mut self, facts: &Facts, lane: Lane, mut loaded: Taint, register: Resource) -> Taint {
        match loaded.origin() {
            Origin::Stack => loaded.packed_origin = Taint::all(Origin::Load(self.pc)).packed_origin,
            Origin::HomeArea(call) if loaded.undefined != 0 && self.load_from_home_area(lane.word, call) => {
                loaded = Taint::DEFINED;
            }
            _ => {}
        }
        match facts.instruction.op {
            _ if self.takes_all_as_defined(facts) => Taint::DEFINED,
            Op::Lb => Taint { undefined: loaded.undefined as i8 as u32, ..loaded },
            Op::Lh => Taint { undefined: loaded.undefined as i16 as u32, ..loaded },
            Op::Lwl | Op::Lwr => self.registers.taint(register).merge(loaded, lane.mask.rotate_right(lane.rotation)),
            _ => loaded,
        }
    }

    #[cold]
    fn load_below(&mut self, lane: Lane) {
        self.note(seen::FLAGGED);
        // A coroutine's stack may lie inside the first one, above frames that are still in use.
        let is_elsewhere = self.stack_id != 0 || self.unusual.replaces_stack(self.registers.writers[Reg::SP.index()]);
        if !is_elsewhere && self.stack.contains(self.stack_pointer) {
            let (address, pop) = (lane.first(), self.last_pop);
            let popped_at = (pop.end.wrapping_sub(pop.bytes)..pop.end).contains(&address).then_some(pop.pc);
            self.find(FindingKind::BelowStack { address, popped_at });
        }
    }

    /// String functions read whole aligned words, and so up to three bytes past a block, which they then ignore.
    fn reads_ahead(&self, facts: &Facts, lane: Lane) -> bool {
        lane.mask == !0 && self.words.allows(lane.word) && self.is_library(facts.pc)
    }

    #[cold]
    fn find_heap_access(&mut self, lane: Lane, is_store: bool) {
        let (address, bytes) = lane.double.map_or((lane.first(), lane.mask.count_ones() / 8), |address| (address, 8));
        match self.argument_near(lane.last()) {
            Some(argument) => self.find(FindingKind::Overrun { argument, address, bytes, is_store }),
            None if self.is_news(Check::Heap) => {
                self.find(FindingKind::HeapAccess {
                    address,
                    bytes,
                    is_store,
                    nearest: self.heap.blocks.nearest(address),
                });
            }
            None => {}
        }
    }

    #[inline]
    fn store(&mut self, lane: Lane, taint: Taint, memory: &Memory) {
        if !self.stack.contains(lane.word) {
            if self.words.flags_of(lane.word) != 0 {
                self.note_flags(lane.word);
                if !self.words.allows(lane.last()) {
                    self.find_heap_access(lane, true);
                }
            }
            return self.words.store(lane.word, taint, lane.mask);
        }
        self.expressions.store(lane.word, memory);
        let cell = self.stack.entry(lane.word);
        let old = std::mem::replace(cell, Cell { taint: cell.taint.merge(taint, lane.mask), writer: self.pc, save: 0 });
        if let Some(save) = self.frames.save_in(old).filter(|save| !save.is_own) {
            self.note(seen::FLAGGED);
            self.find_overwrite(lane, save, memory);
        } else if old.save == Cell::CALLERS {
            self.find(FindingKind::AboveArguments { address: lane.first(), frame: self.callers_frame });
        }
    }

    fn taint_at(&self, word: u32) -> Taint {
        if self.stack.contains(word) { self.stack.get(word).taint } else { self.words.taint(word) }
    }

    /// Changes the bits of `mask`, though no store has.
    pub(super) fn set_taint(&mut self, word: u32, taint: Taint, mask: u32) {
        if self.stack.contains(word) {
            let cell = self.stack.entry(word);
            cell.taint = cell.taint.merge(taint, mask);
        } else {
            self.words.store(word, taint, mask);
        }
    }

    /// Makes whole words defined.
    pub(super) fn define_words(&mut self, words: Range<u32>) {
        self.define_words_on_stack(words.clone());
        self.words.define(words);
    }

    #[inline]
    pub(super) fn define_words_on_stack(&mut self, words: Range<u32>) {
        for word in (words.start.max(self.stack.range.start)..words.end.min(self.stack.range.end)).step_by(4) {
            self.set_taint(word, Taint::DEFINED, !0);
        }
    }

    /// Gives the stack from `start` up to the caller that `test: call` stands for, so that a store there is reported.
    pub fn protect_callers_frame(&mut self, start: u32) {
        self.callers_frame = start;
        (start.max(self.stack.range.start)..self.stack.range.end)
            .step_by(4)
            .for_each(|word| self.stack.entry(word).save = Cell::CALLERS);
    }

    fn find_overwrite(&mut self, lane: Lane, save: Save, memory: &Memory) {
        if self.unusual.is_in_unwinder(Code(self.image), save.pc) {
            return;
        }
        let saved_value = memory.word(lane.word).unwrap_or(0);
        self.find(FindingKind::FrameOverwrite {
            address: lane.first(),
            register: save.register,
            saved_at: save.pc,
            saved_value,
        });
    }

    /// Returns what a debugger can show of the word of the stack at `address`.
    pub fn stack_word(&self, address: u32) -> StackWord {
        let cell = Cell { taint: self.taint_at(address), ..self.stack.get(address) };
        StackWord {
            is_unwritten: cell.taint.undefined == !0 && cell.writer == 0,
            writer: Some(cell.writer).filter(|&writer| writer != 0),
            saved: self.frames.save_in(cell).map(|save| save.register),
        }
    }

    /// Notes that a debugger has written `register`, for which no callee is to blame.
    pub fn define_register(&mut self, register: Resource) {
        self.writes_register(register);
        self.frames.forget(register);
    }

    /// Notes that a debugger has written `bytes`.
    pub fn define(&mut self, bytes: Range<u32>) {
        Lane::covering(bytes).for_each(|lane| self.set_taint(lane.word, Taint::DEFINED, lane.mask));
    }
}

impl SyscallObserver for Shadow<'_> {
    fn reads_register(&mut self, register: Resource, mask: u32) {
        if self.registers.stale().contains(register) || self.registers.taint(register).undefined & mask != 0 {
            self.depend_on(ResourceSet::EMPTY.with(register), Sink::SystemCall);
        }
    }

    fn writes_register(&mut self, register: Resource) {
        self.registers.write(ResourceSet::EMPTY.with(register));
        self.registers.writers[register.index()] = self.pc;
    }

    fn reads(&mut self, bytes: Range<u32>, is_text: bool) {
        if self.system_call == PRINT_STRING {
            self.judge_string(&bytes, false);
        }
        if let Some(lane) = Lane::covering(bytes.clone()).find(|lane| !self.words.allows(lane.last())) {
            self.find_heap_access(lane, false);
        }
        let undefined = |lane: Lane| {
            let taint = self.taint_at(lane.word);
            let mask = taint.undefined & lane.mask;
            (mask != 0).then(|| (Lane { mask, ..lane }.first(), taint.origin()))
        };
        if is_text && let Some((address, origin)) = Lane::covering(bytes).find_map(undefined) {
            self.reach(Holder::Memory(address), origin, Sink::SystemCall);
        }
    }

    /// A system call is a callee, so it may not overwrite even the latest saves.
    fn writes(&mut self, bytes: Range<u32>, memory: &Memory) {
        if self.system_call == READ_STRING {
            self.judge_string(&bytes, true);
        }
        for lane in Lane::covering(bytes) {
            if let Some(save) = self.frames.save_in(self.stack.get(lane.word)).filter(|save| save.is_own) {
                self.find_overwrite(lane, save, memory);
            }
            self.store(lane, Taint::DEFINED, memory);
        }
    }

    fn remaps(&mut self, bytes: Range<u32>, mapped: bool) {
        self.define_words(bytes.start.saturating_add(3) & !3..bytes.end & !3);
        self.heap.remap(bytes, mapped, &mut self.words);
    }

    fn must_stop(&self) -> bool {
        self.deny && self.findings.iter().any(|finding| !finding.is_tolerated)
    }
}
