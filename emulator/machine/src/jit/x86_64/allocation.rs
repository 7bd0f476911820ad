//! Moves guest registers in and out of the host's, within a block and on its edges.
//!
//! A *floating* host register is one that the loop's map leaves empty. A block gives it to whichever value is read
//! again soonest, as in Belady's rule, and a long block does the same with all registers. A value is stored when it
//! loses its register, unless it is clean or dead.
//!
//! ```text
//! addu $t8, $a0, $a1      lea ecx, [rdi + r9]        $t8 has no register of its own
//! lw   $t8, 0($t8)        mov ecx, [rbx + rcx]
//! addu $v0, $v0, $t8      add esi, ecx               $t8 is stored once, on the way out of the block
//! ```

use super::emitter::Emitter;
use super::operands::Operand::{Memory, Register};
use super::operands::home;
use super::{ECX, EDX, Host, MAPPED, MAPPED_REGISTERS};
use crate::cpu::{SP, Slot, ZERO};
use crate::jit::registers::{Assignment, MAPPABLE, slots_in};
use crate::jit::usage::{Slots, bit, cannot_fail, members};
use crate::semantics::{Kind, MicroOp};

/// A block looks this many instructions ahead. With as many left, it may take the registers of the loop's map too.
const HORIZON: usize = 24;

/// Returns the bit for a host register's place in the map.
pub(super) fn place_of(host: Host) -> u16 {
    MAPPED.iter().position(|&mapped| mapped == host).map_or(0, |index| 1 << index)
}

/// Returns the places of the registers, beyond `rax`, that the code of a plain operation uses as scratch.
pub(super) fn scratch_of(op: MicroOp) -> u16 {
    use Kind::*;
    let has_odd_offset = op.immediate.trailing_zeros() < op.aligned_bits().into() && !op.is_indexed();
    match op.kind {
        Div | Divu | Lwl | Lwr | Swl | Swr => place_of(ECX) | place_of(EDX),
        Sllv | Srlv | Srav | Maddu | Msubu if super::has_bmi2() => 0,
        Sllv | Srlv | Srav | Rotrv | Clz | Clo | Mult | Madd | Msub | Maddu | Msubu | MulAndMult => place_of(ECX),
        _ if has_odd_offset => place_of(ECX),
        _ => 0,
    }
}

impl Emitter<'_> {
    pub fn assignment(&self) -> Assignment {
        let map = self.at.recovery.map;
        Assignment { map, dirty: self.at.dirty & slots_in(&map) }
    }

    /// Empties the registers at these places, and keeps them empty until they are taken out of `Cursor::reserved`.
    pub fn reserve(&mut self, places: u16) {
        (0..MAPPED_REGISTERS).filter(|index| places >> index & 1 != 0).for_each(|index| self.evict(index, 0));
        self.at.reserved |= places;
    }

    /// Empties a register. Its value is not stored if it is among the `dead` slots.
    fn evict(&mut self, index: usize, dead: Slots) {
        let slot = self.at.recovery.map[index];
        if dead & bit(slot) == 0 {
            self.clean(index);
        }
        self.at.recovery.map[index] = ZERO;
    }

    fn clean(&mut self, index: usize) {
        let slot = self.at.recovery.map[index];
        if slot != ZERO && self.at.dirty & bit(slot) != 0 {
            self.copy(Memory(home(slot)), Register(MAPPED[index]));
            self.at.dirty &= !bit(slot);
        }
    }

    fn load_slot(&mut self, index: usize, slot: Slot) {
        self.copy(Register(MAPPED[index]), Memory(home(slot)));
        self.at.recovery.map[index] = slot;
        self.at.dirty &= !bit(slot);
    }

    /// Loads those of the next operation's `operands` that will soon be read again, and any that it also writes.
    pub fn allocate_operands(&mut self, op: MicroOp, operands: Slots) {
        let usage = self.ahead()[0];
        for slot in members(operands & MAPPABLE & !slots_in(&self.at.recovery.map)) {
            if let Some(index) = self.choose_register(slot, 1, operands | usage.reads | usage.writes, ZERO, true) {
                self.evict(index, self.dead_across(op));
                self.load_slot(index, slot);
            }
        }
    }

    /// Finds registers for the results that the next operation writes without reading them. A result may take the
    /// register of an operand, which then *lingers* there for this one operation.
    pub fn allocate_results(&mut self, op: MicroOp, operands: Slots) {
        let usage = self.ahead()[0];
        for slot in members(usage.writes & !operands & !usage.dead & MAPPABLE & !slots_in(&self.at.recovery.map)) {
            // Only the first operand can share a register with the result at no cost.
            let donor = if self.at.lingering.is_none() && op.s != op.t { op.s } else { ZERO };
            let busy = operands & !bit(donor) | usage.writes;
            if let Some(index) = self.choose_register(slot, 1, busy, donor, false) {
                let old = self.at.recovery.map[index];
                self.evict(index, self.dead_across(op));
                if old == donor && old != ZERO {
                    self.at.lingering = Some((old, MAPPED[index]));
                }
                (self.at.recovery.map[index], self.at.unfilled) = (slot, Some(index));
            }
        }
    }

    /// Finds a register for a slot that is about to be computed from `operands`, if the code ahead reads it.
    pub fn allocate_early(&mut self, slot: Slot, operands: Slots) {
        let usage = self.ahead()[0];
        if (operands | slots_in(&self.at.recovery.map)) & bit(slot) == 0
            && let Some(index) = self.choose_register(slot, 0, operands | usage.reads | usage.writes, ZERO, true)
        {
            self.evict(index, 0);
            self.at.recovery.map[index] = slot;
        }
    }

    /// Returns the slots whose values need not be stored if they lose their registers to this operation.
    fn dead_across(&self, op: MicroOp) -> Slots {
        if cannot_fail(op) { self.ahead()[0].dead & !self.operands_of_definitions() } else { 0 }
    }

    /// Returns the place of a register whose value is wanted later than that of `slot`, counting from so many
    /// operations ahead. It spares the `busy` slots, and favours the `donor`. With `must_be_read`, a slot that is not
    /// read again gets no register.
    fn choose_register(&self, slot: Slot, start: usize, busy: Slots, donor: Slot, must_be_read: bool) -> Option<usize> {
        let (map, usual) = (&self.at.recovery.map, &self.landings[self.at.node].usual.map);
        let code = &self.ahead()[start..];
        let is_floating = |index: usize| map[index] == ZERO || map[index] != usual[index];
        let is_candidate = |&index: &usize| {
            let is_usable = self.usable & !self.at.reserved & 1 << index != 0 && (index, map[index]) != (0, SP);
            is_usable
                && (map[index] == ZERO || busy & bit(map[index]) == 0)
                && (is_floating(index) || code.len() >= HORIZON)
        };
        (0..map.len()).find(is_candidate)?;
        let (mut waits, mut waiting) = ([HORIZON as u8; Slots::BITS as usize], slots_in(map) | bit(slot));
        for (wait, usage) in code.iter().take(HORIZON).enumerate() {
            members(usage.reads & waiting).for_each(|slot| waits[usize::from(slot)] = wait as u8);
            waiting &= !(usage.reads | usage.writes);
        }
        // The operands of a deferred operation are read when its result is.
        members(self.operands_of_deferred() & !bit(slot)).for_each(|slot| waits[usize::from(slot)] = 1);
        let wait = |slot: Slot| usize::from(waits[usize::from(slot)]);
        let rank = |&index: &usize| {
            let old = map[index];
            (wait(old), usual[index] == slot, old == donor && old != ZERO, is_floating(index), old == ZERO, !index)
        };
        let best = (0..map.len()).filter(is_candidate).max_by_key(rank)?;
        let margin = if is_floating(best) { usize::from(must_be_read) } else { 4 };
        (wait(slot) + margin <= wait(map[best])).then_some(best)
    }

    /// Returns whether code that expects this assignment could start here.
    pub fn conforms_to(&self, wanted: Assignment) -> bool {
        let now = self.assignment();
        let is_in_place = now.map.iter().zip(wanted.map).all(|(&now, wanted)| wanted == now || wanted == ZERO);
        is_in_place && now.dirty & !wanted.dirty == 0
    }

    /// Makes the registers conform to an assignment. This keeps the host's flags, and the registers that it leaves
    /// empty.
    pub fn conform(&mut self, wanted: Assignment) {
        let places = 0..MAPPED_REGISTERS;
        for index in places.clone() {
            if wanted.dirty & bit(self.at.recovery.map[index]) == 0 {
                self.clean(index);
            }
        }
        loop {
            let map = self.at.recovery.map;
            let missing =
                || places.clone().filter(|&index| wanted.map[index] != ZERO && wanted.map[index] != map[index]);
            let is_free = |&index: &usize| slots_in(&wanted.map) & bit(map[index]) == 0;
            let Some(first) = missing().next() else { return };
            // If each register holds what another one wants, one value goes through the context.
            let index = missing().find(is_free).unwrap_or(first);
            self.evict(index, 0);
            match map.iter().position(|&slot| slot == wanted.map[index]) {
                Some(from) => {
                    self.copy(Register(MAPPED[index]), Register(MAPPED[from]));
                    self.at.recovery.map.swap(index, from);
                }
                None => self.load_slot(index, wanted.map[index]),
            }
        }
    }

    /// Changes to an assignment.
    pub fn remap(&mut self, wanted: Assignment) {
        self.conform(wanted);
        (self.at.recovery.map, self.at.dirty) = (wanted.map, wanted.dirty);
    }
}
