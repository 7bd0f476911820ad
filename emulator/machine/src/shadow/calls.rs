//! Runs the shadow checks at a call and at a return.

use std::mem::{replace, take};

use mipskit_isa::{Reg, Resource, ResourceSet};

use super::Shadow;
use super::expressions::Expressions;
use super::finding::{Clobber, Origin};
use super::frames::{Frame, Frames, KEY_STEP, MAX_DEPTH, Rules, duty};
use super::home_area::crosses_files;
use super::marks::Jump;
use super::taint::Taint;
use crate::calls::conventions::RulesId;
use crate::{Activation, Check, Cpu, Guest, Leaving, Memory};

/// From here on, the keys are numbered afresh. Translated code cannot use up the rest in one go.
const MAX_KEY: u32 = 1 << 31;

/// What is known of the calls that come back to one address.
#[derive(Clone, Copy)]
pub struct ReturnPoint {
    /// The registers that may be read from there on.
    pub live: ResourceSet,
    /// These live registers have had to be remembered across the call at least once.
    pub kept: ResourceSet,
}

impl Shadow<'_> {
    /// Follows a call, which has begun the innermost activation.
    pub fn call(&mut self, guest: &Guest) {
        self.follow_stack_pointer(&guest.cpu);
        self.follow_stack(guest);
        self.renew_keys();
        if self.frames.depth() >= MAX_DEPTH {
            (self.frames, self.expressions, self.heap.request) =
                (self.fresh_frames(guest), Expressions::default(), Default::default());
        }
        self.push_frame(guest.calls.current(), &guest.cpu);
    }

    /// Follows the end of the innermost activation, by the jump at `jump`.
    pub fn leave(&mut self, guest: &Guest, jump: u32, how: Leaving) {
        self.follow_stack_pointer(&guest.cpu);
        self.follow_stack(guest);
        if self.last_jump.from == jump {
            self.last_jump = Jump::NONE;
        }
        self.pop_frame(how == Leaving::Returned, &guest.cpu, &guest.memory);
    }

    pub fn rules(&self, id: RulesId) -> &Rules {
        &self.rules[usize::from(id)]
    }

    /// Returns the duties of a call that depend only on where it is and what it calls.
    pub fn duties_of(&self, call: u32, callee: u32, rules: &Rules) -> u32 {
        let watches_home_area = self.checks.contains(Check::HomeArea) && rules.home_area_bytes > 0;
        let duties =
            (u32::from(self.is_strict) * duty::CHANGES_ALL) | (u32::from(watches_home_area) * duty::POISONS_HOME_AREA);
        if duties != 0 && crosses_files(self.image, call, callee) { duties } else { 0 }
    }

    pub fn return_point(&self, address: u32) -> ReturnPoint {
        self.return_points.get(&address).copied().unwrap_or_else(|| {
            let live = self.liveness.borrow_mut().at(address, self.image, &self.unusual);
            ReturnPoint { live, kept: ResourceSet::EMPTY }
        })
    }

    pub fn push_frame(&mut self, activation: &Activation, cpu: &Cpu) {
        let &Activation { call, callee, return_point, .. } = activation;
        // What SPIM's stub leaves in $v0 would hide a result that the program forgets to set.
        if self.frames.depth() == 0 && self.stack_id == 0 && self.image.own_entry == Some(callee) {
            let result = Resource::integer(Reg::V0);
            self.registers.add_taint(result, Taint::all(Origin::Register(result)));
        }
        let rules = *self.rules(activation.rules);
        let mut duties = duty::UNKNOWN | self.duties_of(call, callee, &rules);
        if duties & duty::POISONS_HOME_AREA != 0 && !self.hand_over_home_area(activation, &rules, cpu) {
            duties &= !duty::POISONS_HOME_AREA;
        }
        let known = self.return_point(return_point);
        let kept = self.registers.written & rules.volatile & known.live;
        let now = ReturnPoint { kept: known.kept | kept, ..known };
        self.feedback_changes +=
            usize::from(self.return_points.insert(return_point, now).is_none_or(|old| old.kept != now.kept));
        let frame = Frame { duties, key: self.new_key(), ..Frame::new(activation, &rules) };
        self.frames.push(frame, kept, cpu, &self.registers);
        self.registers.written = self.registers.written & rules.arguments;
    }

    pub fn pop_frame(&mut self, has_returned: bool, cpu: &Cpu, memory: &Memory) {
        while self.expressions.close(self.frames.depth(), memory).is_some() {}
        if self.frames.top().duties & duty::ENDS_ALLOCATION != 0 {
            self.leave_allocator(has_returned.then(|| cpu.get(Reg::V0)));
            if has_returned {
                self.registers.clear_suspicion(Resource::integer(Reg::V0));
            }
        }
        let Some(frame) = self.frames.pop(has_returned, cpu, &mut self.registers) else { return };
        let has_duty = |duty: u32| has_returned && frame.duties & duty != 0;
        if has_duty(duty::POISONS_HOME_AREA) {
            self.poison_home_area(frame.stack_pointer, &self.rules(frame.rules).clone(), Origin::HomeArea(frame.call));
        }
        if has_duty(duty::CHANGES_ALL) {
            self.assume_changes(&frame, cpu);
        }
        // A strict return must know which results its callee has written, at whatever depth.
        let inherited = if self.is_strict { self.registers.written - self.ever_saved } else { ResourceSet::EMPTY };
        self.registers.written = frame.caller_written | inherited;
    }

    /// Makes stale all that the returning activation was allowed to change, but for the results that it has written.
    fn assume_changes(&mut self, &Frame { call, callee, return_point, rules, .. }: &Frame, cpu: &Cpu) {
        let (rules, live) = (*self.rules(rules), self.return_point(return_point).live);
        let registers = &mut self.registers;
        let allowed = rules.changeable() | (rules.results - registers.written);
        for register in ((allowed & live) - registers.stale()).iter() {
            let (writer, value) = (registers.writers[register.index()], cpu.resource(register));
            registers.make_stale(register, Clobber { call, callee, writer, before: value, after: value });
        }
        registers.written = registers.written | rules.changeable() | rules.results;
    }

    /// Makes the frames for a stack whose first code is that of the innermost activation.
    pub(super) fn fresh_frames(&mut self, guest: &Guest) -> Frames {
        let current = guest.calls.current();
        let entry = Activation { rules: guest.calls.conventions.of_function(current.callee), ..*current };
        let rules = *self.rules(entry.rules);
        self.registers.written = rules.arguments - self.registers.undefined();
        Frames::new(Frame { key: self.new_key(), ..Frame::new(&entry, &rules) })
    }

    fn new_key(&mut self) -> u32 {
        self.last_key += KEY_STEP;
        self.last_key
    }

    /// When keys run short, gives the lowest ones to the activations that are under way, and forgets all other saves.
    pub fn renew_keys(&mut self) {
        if self.last_key < MAX_KEY {
            return;
        }
        let stacks = self.suspended.values_mut().map(|(frames, _)| frames).chain([&mut self.frames]);
        let mut keys: Vec<&mut u32> = stacks.flat_map(|it| &mut it.frames[1..]).map(|frame| &mut frame.key).collect();
        keys.sort_unstable();
        let new_key = |rank: usize| (rank as u32 + 1) * KEY_STEP;
        for cell in self.stack.cells.iter_mut().filter(|cell| cell.save >= KEY_STEP) {
            let rank = keys.binary_search_by_key(&(cell.save / KEY_STEP), |key| **key / KEY_STEP);
            cell.save = rank.map_or(0, |rank| new_key(rank) + cell.save % KEY_STEP);
        }
        self.last_key = new_key(keys.len());
        keys.into_iter().enumerate().for_each(|(rank, key)| *key = new_key(rank));
    }

    #[inline]
    fn follow_stack(&mut self, guest: &Guest) {
        if guest.calls.stack_id() != self.stack_id {
            self.switch_stacks(guest);
        }
    }

    /// Switches to the frames of the coroutine that runs now.
    #[cold]
    fn switch_stacks(&mut self, guest: &Guest) {
        let id = guest.calls.stack_id();
        let resumed = self.suspended.remove(&id);
        let (frames, expressions) = resumed.unwrap_or_else(|| (self.fresh_frames(guest), Expressions::default()));
        let mut left = (replace(&mut self.frames, frames), replace(&mut self.expressions, expressions));
        // The room that translated code has asked for would add up over many coroutines.
        left.0.frames.shrink_to(2 * left.0.frames.len());
        left.0.kept.shrink_to(2 * left.0.kept.len());
        self.suspended.insert(replace(&mut self.stack_id, id), left);
        if self.suspended.len() > 2 * guest.calls.suspended_stacks().len() {
            let mut all = take(&mut self.suspended);
            self.suspended = guest.calls.suspended_stacks().filter_map(|id| all.remove_entry(&id)).collect();
        }
    }
}
