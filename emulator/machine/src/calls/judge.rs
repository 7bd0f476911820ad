//! Follows calls and returns, and judges each by its callee's convention.

use mipskit_isa::{FReg, Reg, Resource};

use super::conventions::{GP, Popping, UNCHECKED};
use super::{Activation, CallStack, CallViolation, Difference, Frame, Role, Transfer};
use crate::cpu::{FIRST_FLOAT, SP, Slot};
use crate::{Check, Guest, Leaving, Observer};

const SP_BIT: u64 = 1 << SP;
const GP_BIT: u64 = 1 << GP;

impl Guest<'_> {
    /// Updates the call stack for a transfer whose delay slot has run.
    #[inline(always)]
    pub(crate) fn follow(&mut self, transfer: Transfer, observer: &mut impl Observer) {
        let Transfer { role, jump, target } = transfer;
        match role {
            Role::Jump => {}
            Role::Call => self.call(jump, target, self.calls.isa_variant.return_point(jump), observer),
            _ if target == self.calls.current().return_point => self.follow_return(jump, observer),
            Role::Indirect => {}
            Role::Return => self.follow_stray_return(jump, target, observer),
        }
    }

    #[inline(always)]
    pub(crate) fn call(&mut self, call: u32, callee: u32, return_point: u32, observer: &mut impl Observer) {
        let rules = self.calls.conventions.of_function_cached(callee);
        let activation = Activation { call, callee, return_point, stack_pointer: self.cpu[SP], rules };
        if activation.stack_pointer & self.calls.conventions.rules(rules).misalignment != 0 {
            self.calls.judge_alignment(activation);
        }
        self.calls.push(activation);
        observer.called(self);
    }

    /// Ends the innermost activation, which has jumped to its return point.
    #[inline(always)]
    pub(super) fn follow_return(&mut self, jump: u32, observer: &mut impl Observer) {
        let calls = &self.calls;
        if calls.frames.len() == 1 {
            return;
        }
        let frame = calls.top();
        let first_record = frame.first_record as usize;
        let unchanged = self.cpu[SP] == frame.activation.stack_pointer
            && calls.records[first_record..].iter().all(|&(slot, value)| self.cpu[slot] == value);
        if unchanged && frame.excused == 0 && !frame.is_watched && !calls.isa_variant.control_links {
            observer.leaving(self, jump, Leaving::Returned);
            self.calls.records.truncate(first_record);
            self.calls.frames.pop();
            self.calls.unrecorded = self.calls.top().unrecorded;
        } else {
            let excused = self.judge_return(jump);
            observer.leaving(self, jump, Leaving::Returned);
            self.calls.pop(&self.cpu, excused);
        }
    }

    /// Checks a return, and gives a bit for each slot for which the caller is not to blame.
    #[inline(never)]
    fn judge_return(&mut self, jump: u32) -> u64 {
        let stack_is_wrong = self.judge_stack_pointer(jump, true);
        let Self { cpu, memory, calls } = self;
        let Frame { activation, first_record, excused, has_seen_collection, is_watched, .. } = *calls.top();
        if is_watched {
            calls.returned = Some(Box::new(cpu.clone()));
        }
        let saved = calls.conventions.rules(activation.rules).saved;
        let was_moved =
            |old: u32, new: u32| has_seen_collection && [old, new].iter().all(|&it| memory.word(it).is_ok());
        let changed = calls.records[first_record as usize..]
            .iter()
            .filter(|&&(slot, value)| saved >> slot & 1 != 0 && cpu[slot] != value && !was_moved(value, cpu[slot]));
        let changed_slots: u64 = changed.clone().map(|(slot, _)| 1 << slot).sum();
        let blamed_for_stack = stack_is_wrong && calls.blames_stack_pointer_first() && excused & SP_BIT == 0;
        let blamed = if blamed_for_stack { 0 } else { changed_slots & !excused };
        let broken = if blamed & !GP_BIT != 0 && calls.should_report(Check::CalleeSaved, jump) {
            Some((Check::CalleeSaved, blamed & !GP_BIT))
        } else if blamed & GP_BIT != 0 && !calls.conventions.may_set_gp(activation.callee, jump, cpu[GP]) {
            calls.should_report(Check::GlobalPointer, jump).then_some((Check::GlobalPointer, GP_BIT))
        } else {
            None
        };
        if let Some((check, slots)) = broken {
            let blamed = changed.filter(|(slot, _)| slots >> slot & 1 != 0);
            let mut differences: Vec<_> = blamed.map(|&(slot, value)| difference(slot, value, cpu[slot])).collect();
            differences.sort_by_key(|difference| difference.register);
            calls.report(check, jump, activation, differences, None);
        }
        let unrestored = changed_slots | if stack_is_wrong { SP_BIT } else { 0 };
        calls.unrestored |= unrestored as u32;
        unrestored | excused & !saved & !SP_BIT
    }

    /// Checks `$sp` for a return of the innermost activation, and gives `true` if it is wrong. If the activation really
    /// `returns`, its control link is used up.
    pub(super) fn judge_stack_pointer(&mut self, jump: u32, returns: bool) -> bool {
        let Self { cpu, memory, calls } = self;
        let (activation, found) = (*calls.current(), cpu[SP]);
        let rules = calls.conventions.rules(activation.rules);
        let (popping, top_offset) = (rules.popping, rules.top_offset);
        let mut popped = None;
        if returns || popping == Popping::ThroughLink {
            calls.drop_links_below(activation.stack_pointer.wrapping_add(top_offset));
        }
        if found == activation.stack_pointer || activation.rules == UNCHECKED {
            return false;
        }
        if popping == Popping::Arguments && found > activation.stack_pointer {
            return false;
        }
        if popping == Popping::ThroughLink {
            let after = |link: u32| link.wrapping_add(4 - top_offset);
            // A link that the caller popped by itself is still listed, but its word has since been reused.
            let frame_pointer = Ok(cpu.get(Reg::FP));
            let is_stale = |link: u32| after(link) < found && memory.word(link) != frame_pointer;
            while calls.links.pop_if(|link| is_stale(*link)).is_some() {}
            popped = calls.links.pop_if(|_| returns).or(calls.links.last().copied()).map(after);
            if popped == Some(found) {
                return false;
            }
        }
        if calls.top().excused & SP_BIT == 0 && calls.should_report(Check::StackPointer, jump) {
            let differences = vec![difference(SP, activation.stack_pointer, found)];
            calls.report(Check::StackPointer, jump, activation, differences, popped);
        }
        true
    }

    /// Reports a `jr $ra` that does not go back to the caller. If `$sp` is wrong too, that is reported instead, since
    /// it is the likely cause.
    pub(super) fn judge_stray_return(&mut self, jump: u32, target: u32) {
        let activation = *self.calls.current();
        if activation.rules == UNCHECKED && self.calls.frames.len() > 1 {
            return;
        }
        let explained = self.judge_stack_pointer(jump, false) && self.calls.checks.contains(Check::StackPointer);
        if !explained && self.calls.should_report(Check::ReturnAddress, jump) {
            let differences = vec![difference(Reg::RA.number(), activation.return_point, target)];
            self.calls.report(Check::ReturnAddress, jump, activation, differences, None);
        }
        self.calls.top_mut().excused |= SP_BIT;
    }
}

impl CallStack<'_> {
    #[inline(never)]
    fn judge_alignment(&mut self, callee: Activation) {
        let bits = self.conventions.misalignment(callee.call, callee.rules);
        let inherited = self.inherited_misalignment() & bits != 0;
        if callee.stack_pointer & bits != 0 && !inherited && self.should_report(Check::StackAlignment, callee.call) {
            let differences = vec![difference(SP, bits + 1, callee.stack_pointer)];
            self.report(Check::StackAlignment, callee.call, callee, differences, None);
        }
    }

    /// Returns the misalignment with which the current function was called. It cannot help passing that on.
    pub(crate) fn inherited_misalignment(&self) -> u32 {
        self.current().stack_pointer & self.conventions.rules(self.current().rules).misalignment
    }

    /// Returns the bits of `$sp` that could still cause a report at this call.
    #[cfg(translator)]
    pub(crate) fn alignment_to_test(&self, call: u32, callee: u32) -> u32 {
        let bits = self.conventions.misalignment(call, self.conventions.of_function(callee));
        if self.should_report(Check::StackAlignment, call) { bits } else { 0 }
    }

    /// Returns a bit for each register that could still cause a report if the return at `jump` leaves it changed.
    #[cfg(translator)]
    pub(crate) fn registers_to_report(&self, jump: u32) -> u32 {
        let groups =
            [(Check::StackPointer, SP_BIT), (Check::GlobalPointer, GP_BIT), (Check::CalleeSaved, !(SP_BIT | GP_BIT))];
        groups.into_iter().filter(|&(check, _)| self.should_report(check, jump)).map(|(_, slots)| slots as u32).sum()
    }

    /// Returns whether a wrong `$sp` at a return is taken to explain all the other registers.
    pub(crate) fn blames_stack_pointer_first(&self) -> bool {
        self.checks.contains(Check::StackPointer)
    }

    fn should_report(&self, check: Check, address: u32) -> bool {
        self.checks.contains(check) && !self.reported.contains(&(check, address))
    }

    fn report(
        &mut self,
        check: Check,
        address: u32,
        activation: Activation,
        differences: Vec<Difference>,
        popped_stack_pointer: Option<u32>,
    ) {
        self.reported.insert((check, address));
        let chain = self.chain();
        self.call_violation =
            Some(Box::new(CallViolation { check, address, activation, differences, popped_stack_pointer, chain }));
    }
}

fn difference(slot: Slot, expected: u32, found: u32) -> Difference {
    let register =
        if slot < FIRST_FLOAT { Resource::integer(Reg::new(slot)) } else { Resource::float(FReg::new(slot)) };
    Difference { register, expected, found }
}
