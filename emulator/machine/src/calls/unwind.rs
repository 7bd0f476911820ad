//! Jumps through a register that neither return nor plainly stay where they are: `longjmp`, a non-local `goto`, or a
//! return gone astray.
//!
//! Finished calls are not remembered, since that would tax every call. A `longjmp` is recognised instead by where it
//! lands: just after a call, in the code of the live activation whose frame `$sp` now points into.

use mipskit_isa::{Flow, Instruction, Reg};
use rustc_hash::FxHashSet;

use super::{Role, Transfer};
use crate::cpu::SP;
use crate::{Guest, Leaving, Observer};

/// How many activations are tried around the one that `$sp` suggests.
const SEARCH: usize = 32;
const MAX_OUTLINE_INSTRUCTIONS: usize = 1 << 15;
const MAX_OUTLINES: usize = 1 << 10;

/// What can be reached from a function's entry by direct branches.
#[derive(Clone, Default)]
pub(super) struct Outline {
    return_points: FxHashSet<u32>,
    /// It has an indirect jump, or is too large, so it may reach more.
    open: bool,
}

impl Guest<'_> {
    #[inline(never)]
    pub(super) fn go_elsewhere(&mut self, transfer: Transfer, observer: &mut impl Observer) {
        let Transfer { role, jump, target } = transfer;
        let innermost = self.calls.frames.len() - 1;
        if innermost == 0
            && let Some((count, outermost)) = &mut self.calls.forgotten
        {
            *count = count.saturating_sub((role == Role::Return).into());
            outermost.truncate(*count as usize);
            return;
        }
        // In a recursion, a caller's outline has it too.
        let is_into_itself = role == Role::Return && self.outline(innermost).return_points.contains(&target);
        if !is_into_itself
            && self.is_return_point(target)
            && let Some(owner) = self.owner_of_finished_call(target, role)
        {
            return self.unwind_to(owner, jump, observer);
        }
        if role != Role::Return {
            // A `goto` out of a nested function restores the `$sp` of the function that holds its label.
            if self.cpu[SP] > self.calls.current().stack_pointer && !self.calls.habits.control_links {
                let holder = self.frame_at_stack_pointer();
                if self.calls.conventions.is_inside(target, self.calls.frames[holder].activation.callee) {
                    self.unwind_to(holder, jump, observer);
                }
            }
            return;
        }
        match self.outer_activation_returning_to(target) {
            Some(returning) if self.was_left_quietly(returning) => {
                self.unwind_to(returning, jump, observer);
                self.come_back(jump, observer);
            }
            Some(returning) => {
                self.judge_stray(jump, target);
                self.unwind_to(returning - 1, jump, observer);
            }
            None => {
                self.judge_stray(jump, target);
                // With `$ra` not saved it jumps back into itself. Otherwise it has at least tried to leave.
                if !is_into_itself {
                    self.unwind_to(innermost.saturating_sub(1), jump, observer);
                }
            }
        }
    }

    /// Whether `address` follows a call.
    pub(crate) fn is_return_point(&self, address: u32) -> bool {
        let call = address.wrapping_sub(self.calls.habits.return_point(0));
        self.instruction_at(call).is_some_and(|instruction| instruction.op.links())
    }

    fn instruction_at(&self, address: u32) -> Option<Instruction> {
        Instruction::decode(self.memory.fetch(address).ok()?)
    }

    /// The innermost frame that began above `$sp`.
    fn frame_at_stack_pointer(&self) -> usize {
        self.calls.frames[1..].partition_point(|frame| frame.activation.stack_pointer > self.cpu[SP])
    }

    /// Where operands are pushed, a later call may have begun above `$sp`. A frame pointer then tells better.
    fn frame_of_caller(&self) -> usize {
        let (holder, frame_pointer) = (self.frame_at_stack_pointer(), self.cpu.get(Reg::FP));
        let is_at_top =
            |&index: &usize| self.calls.frames[index].activation.stack_pointer.wrapping_sub(frame_pointer) <= 4;
        (1..=holder).rev().take(SEARCH).find(is_at_top).unwrap_or(holder)
    }

    fn owner_of_finished_call(&mut self, return_point: u32, role: Role) -> Option<usize> {
        let (frames, holder) = (&self.calls.frames, self.frame_of_caller());
        if holder == 0 && frames.len() > 1 && self.calls.forgotten.is_some() {
            return Some(0);
        }
        // Functions without a frame share `$sp`. And where arguments are pushed, `$sp` differs from call to call.
        let frameless =
            (holder + 1..frames.len()).take_while(|&index| frames[index].activation.stack_pointer == self.cpu[SP]);
        let outer = if self.calls.conventions.has_pushes && role == Role::Return { SEARCH } else { 0 };
        let candidates: Vec<usize> = (holder.saturating_sub(outer)..=holder + frameless.take(SEARCH).count())
            .rev()
            .filter(|&index| frames.get(index + 1).is_some_and(|callee| callee.activation.return_point != return_point))
            .collect();
        // Without symbols an outline may run on into another function, so the holder has the first claim.
        let mut by_claim = candidates.iter().filter(|&&index| index == holder).chain(&candidates);
        let certain = by_claim.find(|&&index| self.outline(index).return_points.contains(&return_point));
        certain.or_else(|| candidates.iter().find(|&&index| index == holder && self.outline(index).open)).copied()
    }

    fn outer_activation_returning_to(&self, target: u32) -> Option<usize> {
        let frames = &self.calls.frames;
        let outer = 1..frames.len() - 1;
        let mut candidates = [self.frame_at_stack_pointer() + 1].into_iter().chain(outer.clone().rev().take(SEARCH));
        candidates.find(|index| outer.contains(index) && frames[*index].activation.return_point == target)
    }

    /// Whether the activations inside `returning` may have ended without a return: they were begun by a `bal` that
    /// jumped over data, or left by a non-local `goto`.
    fn was_left_quietly(&mut self, returning: usize) -> bool {
        let frames = &self.calls.frames;
        let is_bal = |call| self.instruction_at(call).is_some_and(|instruction| instruction.op.flow() == Flow::Branch);
        frames[returning + 1..].iter().all(|frame| is_bal(frame.activation.call))
            || frames[returning].activation.stack_pointer == self.cpu[SP] && self.outline(frames.len() - 1).open
    }

    fn unwind_to(&mut self, frame: usize, jump: u32, observer: &mut impl Observer) {
        while self.calls.frames.len() > frame + 1 {
            observer.leaving(self, jump, Leaving::Unwound);
            self.calls.pop(&self.cpu, self.calls.top().excused);
        }
    }

    fn outline(&mut self, frame: usize) -> &Outline {
        let entry = self.calls.frames[frame].activation.callee;
        if !self.calls.outlines.contains_key(&entry) {
            if self.calls.outlines.len() == MAX_OUTLINES {
                self.calls.outlines.clear();
            }
            let outline = self.trace_outline(entry);
            self.calls.outlines.insert(entry, outline);
        }
        &self.calls.outlines[&entry]
    }

    fn trace_outline(&self, entry: u32) -> Outline {
        let habits = self.calls.habits;
        let (mut outline, mut seen, mut work) = (Outline::default(), FxHashSet::default(), vec![entry]);
        while let Some(address) = work.pop() {
            if seen.len() == MAX_OUTLINE_INSTRUCTIONS {
                outline.open = true;
                break;
            }
            let Some(instruction) = self.instruction_at(address).filter(|_| seen.insert(address)) else { continue };
            let after = habits.return_point(address);
            // What follows an exit, or a call that never returns, is often another function.
            let onward = |next: u32| Some(next).filter(|&next| !self.calls.conventions.starts_function(next));
            match (instruction.op.flow(), Role::of(instruction, address, habits)) {
                (Flow::Next, _) => work.extend(onward(address.wrapping_add(4))),
                (_, Role::Return) => {}
                (_, Role::Indirect) => outline.open = true,
                (_, Role::Call) => {
                    outline.return_points.insert(after);
                    work.extend(onward(after));
                }
                (Flow::Jump, Role::Jump) => work.extend(instruction.target(address)),
                (_, Role::Jump) => work.extend(instruction.target(address).into_iter().chain(onward(after))),
            }
        }
        outline
    }
}
