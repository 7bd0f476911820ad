//! Follows the jumps that are neither plain calls nor plain returns: `longjmp`, C++ exceptions, a non-local `goto`, a
//! switch of coroutines, a call made by hand, and a *stray* return, which goes to the wrong place.
//!
//! A jump may leave its activation without returning only if it comes with a new `$sp`, and [`super::unusual`] knows
//! which jumps do. The new `$sp` and the target then identify the activation that continues:
//!
//! ```text
//! main -> f -> g -> longjmp    jumps into f, with $sp in f's frame    main -> f
//! ```
//!
//! If no activation fits, the jump begins a new stack. That choice loses nothing, because the old stack is kept, and is
//! resumed as soon as any of its calls returns.

use mipskit_isa::{Flow, Reg};

use super::conventions::UNCHECKED;
use super::reading::is_return;
use super::unusual::Unusual;
use super::{Activation, Frame, Role, Stray, Transfer};
use crate::cpu::{RA, SP};
use crate::{Guest, Leaving, Observer};

/// This many of the innermost activations are searched for the one that a stray return belongs to.
const MAX_FRAMES_SEARCHED: usize = 64;
/// The return point of an activation that was not called. No jump can go there.
const NOWHERE: u32 = u32::MAX;

impl Guest<'_> {
    /// Is like [`Self::follow`], but also handles the unusual jumps, which only the scoreboard runs.
    pub(crate) fn follow_any(&mut self, transfer: Transfer, observer: &mut impl Observer) {
        let Transfer { jump, target, .. } = transfer;
        match self.calls.unusual.at(jump) {
            Some(Unusual::Call { return_point }) if self.is_manual_call(transfer, return_point) => {
                return self.call(jump, target, return_point, observer);
            }
            Some(kind @ (Unusual::StackSwitch | Unusual::UnwinderReturn))
                if self.follow_stack_switch(transfer, kind, observer) =>
            {
                return;
            }
            Some(Unusual::CollectorReturn) => self.calls.note_collection(),
            _ => {}
        }
        self.follow(transfer, observer);
    }

    fn is_manual_call(&self, Transfer { jump, target, .. }: Transfer, return_point: u32) -> bool {
        let current = self.calls.current();
        let is_tail_call = (current.return_point, current.stack_pointer) == (return_point, self.cpu[SP]);
        let code = self.calls.code();
        let is_taken = code.at(jump).is_some_and(|instruction| code.onward(jump, instruction) != Some(target));
        self.cpu[RA] == return_point && is_taken && !is_tail_call
    }

    /// Follows a jump that may come with a new `$sp`. Returns whether it did go to another activation in that way.
    fn follow_stack_switch(
        &mut self,
        Transfer { role, jump, target }: Transfer,
        kind: Unusual,
        observer: &mut impl Observer,
    ) -> bool {
        let (code, current, stack_pointer) = (self.calls.code(), *self.calls.current(), self.cpu[SP]);
        let (is_to_caller, has_moved) = (target == current.return_point, stack_pointer != current.stack_pointer);
        if is_to_caller && !has_moved {
            return false;
        }
        if kind == Unusual::StackSwitch && self.return_on_other_stack(jump, target, observer) {
            return true;
        }
        let is_local = code.0.function_at(jump).is_some() && code.may_share_function(jump, target);
        if role == Role::Indirect && is_local && stack_pointer <= current.stack_pointer {
            return false;
        }
        if let Some(owner) = self.owner_in(&self.calls.frames, target).or_else(|| self.forgotten_owner()) {
            self.unwind_to(owner, jump, observer);
            return true;
        }
        if kind == Unusual::UnwinderReturn || self.memory.fetch(target).is_err() {
            return false;
        }
        if let Some((key, owner)) = self.calls.suspended.find(stack_pointer, |frames| self.owner_in(frames, target)) {
            self.calls.resume(key, &self.cpu);
            self.unwind_to(owner, jump, observer);
            return true;
        }
        let begins_stack = has_moved && (!is_to_caller || self.calls.suspended.has_forgotten);
        if begins_stack {
            self.calls.begin_stack(&self.cpu);
            if role == Role::Indirect && code.starts_function(target) {
                // This is how `makecontext` starts a function, which returns to `$ra` like any other.
                self.call(jump, target, self.cpu[RA], observer);
            } else {
                let (call, callee, return_point) = (jump, target, NOWHERE);
                self.calls.push(Activation { call, callee, return_point, stack_pointer, rules: UNCHECKED });
                observer.called(self);
            }
        }
        begins_stack
    }

    /// If the jump goes to the return point of a call on a suspended stack, with that call's `$sp`, this resumes the
    /// stack, ends the call and returns `true`.
    fn return_on_other_stack(&mut self, jump: u32, target: u32, observer: &mut impl Observer) -> bool {
        let wanted = (target, self.cpu[SP]);
        let returns = |frame: &Frame| (frame.activation.return_point, frame.activation.stack_pointer) == wanted;
        let found = self.calls.suspended.find(self.cpu[SP], |frames| frames[1..].iter().rposition(returns));
        let Some((key, caller)) = found else { return false };
        self.calls.resume(key, &self.cpu);
        self.unwind_to(caller + 1, jump, observer);
        self.follow_return(jump, observer);
        true
    }

    /// Finds the calling activation whose code contains `target` and whose frame contains `$sp`.
    fn owner_in(&self, frames: &[Frame], target: u32) -> Option<usize> {
        let (code, stack_pointer) = (self.calls.code(), self.cpu[SP]);
        let is_second_return = self.cpu[RA] == target && code.follows_call(target);
        frames.windows(2).rposition(|pair| {
            let (owner, pending) = (&pair[0].activation, &pair[1].activation);
            let is_in_frame = match self.calls.conventions.has_pushes {
                // `$sp` differs from one call of a function to its next, but `$fp` stays in its frame.
                true => stack_pointer < owner.stack_pointer && self.cpu.get(Reg::FP) <= owner.stack_pointer,
                false => (pending.stack_pointer..owner.stack_pointer).contains(&stack_pointer),
            };
            let is_as_at_call =
                stack_pointer == pending.stack_pointer && !(self.calls.conventions.has_pushes && is_second_return);
            (target, stack_pointer) == (pending.return_point, pending.stack_pointer)
                || (is_second_return && is_in_frame || is_as_at_call)
                    && code.may_share_function(target, pending.call)
                    && !code.starts_function(target)
        })
    }

    /// Returns the first frame, if `$sp` belongs to one of the activations that were dropped for lack of room.
    fn forgotten_owner(&self) -> Option<usize> {
        let outermost = self.calls.activations().next().filter(|_| self.calls.forgotten.is_some())?;
        (self.cpu[SP] >= outermost.stack_pointer).then_some(0)
    }

    /// Follows a `jr $ra` that does not go to the return point of the innermost activation.
    #[inline(never)]
    pub(super) fn follow_stray_return(&mut self, jump: u32, target: u32, observer: &mut impl Observer) {
        let (innermost, current) = (self.calls.frames.len() - 1, *self.calls.current());
        if innermost == 0
            && let Some((count, outermost)) = &mut self.calls.forgotten
        {
            *count = count.saturating_sub(1);
            return outermost.truncate(*count as usize);
        }
        // Nothing is known of where the first code on a coroutine's stack should return.
        let is_uncalled = current.return_point == NOWHERE || innermost == 0;
        if self.return_on_other_stack(jump, target, observer) || is_uncalled && self.calls.stack_id != 0 {
            return;
        }
        match self.outer_activation_returning_to(target) {
            Some(returning) if self.may_end_without_return(returning, jump) => {
                self.unwind_to(returning, jump, observer);
                self.follow_return(jump, observer);
            }
            Some(returning) => {
                self.judge_stray_return(jump, target);
                self.unwind_to(returning - 1, jump, observer);
            }
            None => {
                self.judge_stray_return(jump, target);
                // A function that did not save `$ra` jumps back into itself, and stays active. Any other has at least
                // tried to leave.
                let (code, call) = (self.calls.code(), self.calls.code().before(target));
                let is_own = [jump, current.callee].into_iter().any(|own| code.may_share_function(own, call));
                if !(is_own && (code.follows_call(target) || self.calls.unusual.at(call).is_some())) {
                    self.unwind_to(innermost.saturating_sub(1), jump, observer);
                } else if self.calls.top().excused != 0 {
                    // Having an excuse, the activation will end through `pop`, which forgets this.
                    self.calls.stray = Some((Stray { jump, target, stack_pointer: self.cpu[SP] }, innermost + 1));
                }
            }
        }
    }

    fn outer_activation_returning_to(&self, target: u32) -> Option<usize> {
        let frames = &self.calls.frames;
        let outer = 1..frames.len() - 1;
        let at_stack_pointer = 1 + frames[1..].partition_point(|frame| frame.activation.stack_pointer > self.cpu[SP]);
        let mut candidates = [at_stack_pointer].into_iter().chain(outer.clone().rev().take(MAX_FRAMES_SEARCHED));
        candidates.find(|index| outer.contains(index) && frames[*index].activation.return_point == target)
    }

    /// Returns whether the activations inside `returning`, which now returns at `jump`, were allowed to end without a
    /// return.
    fn may_end_without_return(&self, returning: usize, jump: u32) -> bool {
        let (code, frames) = (self.calls.code(), &self.calls.frames);
        // A `bal` may only jump over data, and a jump after `la $ra` may be just a jump.
        let may_be_jump = |call| code.at(call).is_some_and(|it| it.op.flow() == Flow::Branch || !it.op.links());
        // A callee may go to a label that its caller has passed to it.
        let has_computed_jump = |callee| {
            let function = code.0.function_at(callee);
            let body = function.map_or(0..0, |function| callee..function.address + function.size);
            let mut instructions = body.step_by(4).filter_map(|address| code.at(address));
            instructions.any(|it| it.op.flow() == Flow::JumpRegister && it.writes().is_empty() && !is_return(it))
        };
        frames[returning + 1..].iter().all(|frame| may_be_jump(frame.activation.call))
            || frames[returning].activation.stack_pointer == self.cpu[SP]
                && code.may_share_function(jump, frames[returning + 1].activation.call)
                && has_computed_jump(self.calls.current().callee)
    }

    fn unwind_to(&mut self, frame: usize, jump: u32, observer: &mut impl Observer) {
        while self.calls.frames.len() > frame + 1 {
            observer.leaving(self, jump, Leaving::Unwound);
            self.calls.pop(&self.cpu, self.calls.top().excused);
        }
    }
}
