//! Loads and stores, the program's own and those of system calls: the checks on their addresses, and the passage of
//! undefined bits between registers and memory.

use std::ops::Range;

use mipskit_isa::{FReg, Op, Reg, Resource, ResourceSet};

use super::Shadow;
use super::code::Facts;
use super::finding::{Harm, Holder, Origin, Sink};
use super::frames::Save;
use super::overrun::{PRINT_STRING, READ_STRING};
use super::state::{Cell, Shade};
use crate::calls::reading::Code;
use crate::system::Witness;
use crate::{Cpu, Memory, StackWord};

/// The part of one word that an access covers.
#[derive(Clone, Copy)]
struct Lane {
    word: u32,
    /// Its bits in memory.
    mask: u32,
    /// How far to the right they turn on the way into the register.
    rotation: u32,
}

impl Lane {
    /// `None` if the address is misaligned, so that the access will fault.
    #[inline]
    fn of(facts: &Facts, address: u32) -> Option<Self> {
        let (bytes, shift) = (u32::from(facts.bytes.min(4)), address % 4 * 8);
        let (mask, rotation) = match facts.instruction.op {
            Op::Lwl | Op::Swl => (!0 >> (24 - shift), shift + 8),
            Op::Lwr | Op::Swr => (!0 << shift, shift),
            Op::Luxc1 | Op::Suxc1 => return Some(Self { word: address & !7, mask: !0, rotation: 0 }),
            _ if address & (bytes - 1) != 0 => return None,
            _ => (!0 >> (32 - 8 * bytes) << shift, shift),
        };
        Some(Self { word: address & !3, mask, rotation })
    }

    /// The lanes of a range of bytes.
    fn covering(bytes: Range<u32>) -> impl Iterator<Item = Self> {
        (bytes.start & !3..bytes.end).step_by(4).filter(move |_| bytes.start < bytes.end).map(move |word| {
            let (before, after) = (bytes.start.saturating_sub(word), 4u32.saturating_sub(bytes.end - word));
            Self { word, mask: !0 << (8 * before) & !0 >> (8 * after), rotation: 0 }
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
        if self.registers.any_suspect(facts.reads) {
            self.depend_on(facts.reads, Sink::Address);
        }
        let Some(lane) = Lane::of(facts, facts.address(cpu)) else { return self.was_load = false };
        self.transfer(facts, lane, facts.data, memory);
        if facts.bytes == 8 {
            let high = Resource::float(facts.data.as_float().map_or(FReg::F1, FReg::odd));
            self.transfer(facts, Lane { word: lane.word.wrapping_add(4), ..lane }, high, memory);
        }
    }

    #[inline]
    fn transfer(&mut self, facts: &Facts, lane: Lane, register: Resource, memory: &Memory) {
        if facts.is_load {
            return self.load(facts, lane, register);
        }
        let shade = self.registers.shade(register);
        self.store(lane, Shade { undefined: shade.undefined.rotate_left(lane.rotation), ..shade }, memory);
        if self.registers.pristine.contains(register) && lane.mask == !0 && self.stack.contains(&lane.word) {
            self.frames.add_save(Save { address: lane.word, register, pc: self.pc }, &mut self.cells);
        }
        self.registers.write(facts.writes, self.pc);
    }

    #[inline]
    fn load(&mut self, facts: &Facts, lane: Lane, register: Resource) {
        let cell = self.cells.get(lane.word);
        let mut loaded =
            Shade { undefined: (cell.shade.undefined & lane.mask).rotate_right(lane.rotation), ..cell.shade };
        if self.stack.contains(&lane.word) {
            if lane.first() < self.stack_pointer && self.stack.contains(&self.stack_pointer) && self.load_below(lane) {
                loaded = Shade::DEFINED;
            }
        } else if !self.heap.allows(lane.last()) && !self.reads_ahead(lane) {
            self.find_heap_access(lane, false);
        }
        if loaded.undefined != 0 || facts.keeps_destination {
            loaded = self.widen(facts, lane, loaded, register);
        }
        if register.index() != 0 {
            self.overwritten = self.registers.writers[register.index()];
            self.registers.write(ResourceSet::EMPTY.with(register), self.pc);
            self.registers.darken(register, loaded);
        }
        // A restored register holds the caller's value again, which a tail call may save anew.
        if self.frames.save_at(lane.word, cell.save).is_some_and(|(save, own)| own && save.register == register) {
            self.registers.pristine = self.registers.pristine.with(register);
        }
    }

    /// The shade of a whole register, from that of the bits loaded into it.
    fn widen(&mut self, facts: &Facts, lane: Lane, mut loaded: Shade, register: Resource) -> Shade {
        match loaded.origin {
            Origin::Stack => loaded.origin = Origin::Load(self.pc),
            Origin::HomeArea(call) if loaded.undefined != 0 && self.load_from_home_area(lane.word, call) => {
                loaded = Shade::DEFINED;
            }
            _ => {}
        }
        match facts.instruction.op {
            _ if facts.exempt && !self.in_handler() => Shade::DEFINED,
            Op::Lb => Shade { undefined: loaded.undefined as i8 as u32, ..loaded },
            Op::Lh => Shade { undefined: loaded.undefined as i16 as u32, ..loaded },
            Op::Lwl | Op::Lwr => self.registers.shade(register).merge(loaded, lane.mask.rotate_right(lane.rotation)),
            _ => loaded,
        }
    }

    /// Tells whether it was reported.
    #[cold]
    fn load_below(&mut self, lane: Lane) -> bool {
        // A coroutine's stack may lie inside the first one, above frames that are still in use.
        if self.stack_id != 0 || self.unusual.replaces_stack(self.registers.writers[Reg::SP.index()]) {
            return false;
        }
        let address = lane.first();
        let popped_at = self.last_pop.clone().filter(|(bytes, _)| bytes.contains(&address)).map(|(_, pc)| pc);
        self.find(Harm::BelowStack { address, popped_at });
        self.checks.contains(crate::Check::BelowStack)
    }

    /// String functions read whole aligned words, and so up to three bytes past a block, which they then ignore.
    fn reads_ahead(&self, lane: Lane) -> bool {
        lane.mask == !0 && self.heap.allows(lane.word) && self.image.is_library(self.pc)
    }

    #[cold]
    fn find_heap_access(&mut self, lane: Lane, is_store: bool) {
        if !self.exempt {
            let (address, bytes) = (lane.first(), lane.mask.count_ones() / 8);
            self.find(match self.argument_near(lane.last()) {
                Some(argument) => Harm::Overrun { argument, address, bytes, is_store },
                None => Harm::HeapAccess { address, bytes, is_store, nearest: self.heap.nearest(address) },
            });
        }
    }

    #[inline]
    fn store(&mut self, lane: Lane, shade: Shade, memory: &Memory) {
        if !self.stack.contains(&lane.word) {
            if !self.heap.allows(lane.last()) {
                self.find_heap_access(lane, true);
            }
            return self.cells.store(lane.word, shade, lane.mask);
        }
        self.expressions.store(lane.word, memory);
        let cell = self.cells.entry(lane.word);
        (cell.shade, cell.writer) = (cell.shade.merge(shade, lane.mask), self.pc);
        let number = std::mem::take(&mut cell.save);
        if let Some((save, false)) = self.frames.save_at(lane.word, number) {
            self.find_overwrite(lane, save, memory);
        } else if number == Cell::CALLERS {
            self.find(Harm::AboveArguments { address: lane.first(), frame: self.callers_frame });
        }
    }

    /// Gives the stack from `start` up to the caller that `test: call` stands for, so that a store there is reported.
    pub fn protect_callers_frame(&mut self, start: u32) {
        self.callers_frame = start;
        (start..self.stack.end).step_by(4).for_each(|word| self.cells.entry(word).save = Cell::CALLERS);
    }

    fn find_overwrite(&mut self, lane: Lane, save: Save, memory: &Memory) {
        if self.unusual.is_in_unwinder(Code(self.image), save.pc) {
            return;
        }
        let saved_value = memory.word(lane.word).unwrap_or(0);
        self.find(Harm::FrameOverwrite {
            address: lane.first(),
            register: save.register,
            saved_at: save.pc,
            saved_value,
        });
    }

    /// What a debugger can show of the word of the stack at `address`.
    pub fn stack_word(&self, address: u32) -> StackWord {
        let cell = self.cells.get(address);
        StackWord {
            is_unwritten: cell.shade.undefined == !0 && cell.writer == 0,
            writer: Some(cell.writer).filter(|&writer| writer != 0),
            saved: self.frames.save_at(address, cell.save).map(|(save, _)| save.register),
        }
    }

    /// A debugger has written `register`, for which no callee is to blame.
    pub fn define_register(&mut self, register: Resource) {
        self.writes_register(register);
        self.frames.forget(register);
    }

    /// A debugger has written `bytes`.
    pub fn define(&mut self, bytes: Range<u32>) {
        Lane::covering(bytes).for_each(|lane| self.cells.store(lane.word, Shade::DEFINED, lane.mask));
    }
}

impl Witness for Shadow<'_> {
    fn reads_register(&mut self, register: Resource, mask: u32) {
        if self.registers.stale.contains(register) || self.registers.shade(register).undefined & mask != 0 {
            self.depend_on(ResourceSet::EMPTY.with(register), Sink::SystemCall);
        }
    }

    fn writes_register(&mut self, register: Resource) {
        self.registers.write(ResourceSet::EMPTY.with(register), self.pc);
    }

    fn reads(&mut self, bytes: Range<u32>, is_text: bool) {
        if self.system_call == PRINT_STRING {
            self.judge_string(&bytes, false);
        }
        if let Some(lane) = Lane::covering(bytes.clone()).find(|lane| !self.heap.allows(lane.last())) {
            self.find_heap_access(lane, false);
        }
        let undefined = |lane: Lane| {
            let shade = self.cells.get(lane.word).shade;
            let mask = shade.undefined & lane.mask;
            (mask != 0).then(|| (Lane { mask, ..lane }.first(), shade.origin))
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
            if let Some((save, true)) = self.frames.save_at(lane.word, self.cells.get(lane.word).save) {
                self.find_overwrite(lane, save, memory);
            }
            self.store(lane, Shade::DEFINED, memory);
        }
    }

    fn remaps(&mut self, bytes: Range<u32>, mapped: bool) {
        self.cells.define(bytes.start.saturating_add(3) & !3..bytes.end & !3);
        self.heap.remap(bytes, mapped);
    }

    fn objects(&self) -> bool {
        self.deny && self.findings.iter().any(|finding| !finding.is_tolerated)
    }
}
