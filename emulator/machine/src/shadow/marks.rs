//! Runs the shadow checks at a mark, where an expression begins or ends, or the heap allocator is entered.

use mipskit_assembler::{HeapEntry, Image, MarkKind};
use mipskit_isa::{Reg, Resource, ResourceSet};

use super::code::Facts;
use super::finding::{Finding, FindingKind, Sink};
use super::frames::duty;
use super::heap::{Pending, Request};
use super::{Shadow, proofs};
use crate::{Check, Cpu, Memory};

/// What a mark asks of the `expression-stack` check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// The mark is of another kind, or its expression has been proved right.
    Nothing,
    Open {
        writes: bool,
    },
    Close,
}

/// Returns the action of each of the image's marks, or none at all if it has no expressions.
pub fn actions(image: &Image) -> Vec<Action> {
    if !image.marks().iter().any(|mark| matches!(mark.kind, MarkKind::Expr { .. })) {
        return Vec::new();
    }
    let marks = image.marks().iter().zip(proofs::needless_marks(image));
    let actions = marks.map(|(mark, is_needless)| match mark.kind {
        MarkKind::Expr { writes } if !is_needless => Action::Open { writes },
        MarkKind::End if !is_needless => Action::Close,
        _ => Action::Nothing,
    });
    actions.collect()
}

/// A jump that was taken, and whose target has not yet run.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    pub from: u32,
    pub target: u32,
    /// The number of its target's marks that lie before the label, or `UNKNOWN` for a jump through a register.
    pub skipped_marks: u32,
}

impl Jump {
    pub const UNKNOWN: u32 = u32::MAX;
    /// No instruction is at either address.
    pub const NONE: Self = Self { from: 1, target: 1, skipped_marks: 0 };
}

pub fn skipped_marks(image: &Image, jump: u32, target: u32) -> u32 {
    (image.marks_at(target).len() - image.marks_after_jump(jump, target).len()) as u32
}

/// Returns the registers that an allocator's function reads.
pub fn arguments_of(entry: HeapEntry) -> ResourceSet {
    let first = ResourceSet::EMPTY.with(Resource::integer(Reg::A0));
    if matches!(entry, HeapEntry::Malloc | HeapEntry::Free) { first } else { first.with(Resource::integer(Reg::A1)) }
}

impl Shadow<'_> {
    pub(super) fn with_marks(&self, mut facts: Facts) -> Facts {
        let marks = self.image.marks_at(facts.pc);
        if !marks.is_empty() {
            let end = self.image.marks().partition_point(|mark| mark.address <= facts.pc) as u32;
            facts.marks = (end - marks.len() as u32, end);
        }
        for (index, mark) in (facts.marks.0 as usize..).zip(marks) {
            facts.has_expression_marks |= self.actions.get(index).is_some_and(|&action| action != Action::Nothing);
            if let MarkKind::Heap(entry) = mark.kind {
                facts.heap_entry = Some(entry);
            }
        }
        facts
    }

    /// Runs the marks of an instruction. With `has_clean_arguments`, it does not look at the shadow of the registers.
    #[inline]
    pub fn arrive(&mut self, facts: &Facts, has_clean_arguments: bool, cpu: &Cpu, memory: &Memory) {
        let jump = (self.last_jump.target == facts.pc).then(|| std::mem::replace(&mut self.last_jump, Jump::NONE));
        if facts.has_expression_marks {
            self.run_expression_marks(facts, jump, memory);
        }
        if let Some(entry) = facts.heap_entry.filter(|_| !self.heap.is_busy() && self.frames.depth() > 0) {
            // What is wrong with the arguments is the fault of the call or jump.
            self.pc = jump.map_or(facts.pc, |jump| jump.from);
            if !has_clean_arguments {
                self.depend_on(arguments_of(entry), Sink::Allocator);
            }
            self.enter_allocator(entry, cpu);
            (self.pc, self.exempt) = (facts.pc, true);
        }
    }

    fn run_expression_marks(&mut self, facts: &Facts, jump: Option<Jump>, memory: &Memory) {
        let skipped = jump.map_or(0, |jump| match jump.skipped_marks {
            Jump::UNKNOWN => skipped_marks(self.image, jump.from, facts.pc),
            known => known,
        });
        let (depth, next_free) = (self.frames.depth(), self.frames.top().next_free);
        for mark in (facts.marks.0 + skipped) as usize..facts.marks.1 as usize {
            match self.actions[mark] {
                Action::Nothing => {}
                Action::Open { writes } => {
                    self.expressions.open(mark, writes, depth, self.stack_pointer, next_free, memory)
                }
                Action::Close if self.expressions.close_unchanged(depth, self.stack_pointer, memory) => {}
                Action::Close => self.close_expression(mark, memory),
            }
        }
        self.frames.set_duty(duty::CLOSES_EXPRESSIONS, self.expressions.is_open_at(depth));
    }

    #[cold]
    fn close_expression(&mut self, mark: usize, memory: &Memory) {
        let Some(closed) = self.expressions.close(self.frames.depth(), memory) else { return };
        let (opened, writes) = (closed.mark, closed.writes);
        let kind = if closed.stack_pointer != self.stack_pointer {
            self.expressions.excuse(self.frames.depth(), self.stack_pointer.wrapping_sub(closed.stack_pointer));
            Some(FindingKind::ExpressionMovedStack { opened, before: closed.stack_pointer, after: self.stack_pointer })
        } else {
            closed.changes.into_iter().find_map(|[address, before, after]| {
                let writer = self.stack.get(address).writer;
                let kind = FindingKind::ExpressionChangedStack { opened, address, before, after, writer, writes };
                // A collector may move what the stack points to.
                (!self.is_exempt(writer)).then_some(kind)
            })
        };
        if let Some(kind) = kind {
            self.record(Finding { mark: Some(mark), ..Finding::new(kind, self.pc) });
        }
    }

    #[inline]
    fn enter_allocator(&mut self, entry: HeapEntry, cpu: &Cpu) {
        let arguments @ [pointer, _] = [cpu.get(Reg::A0), cpu.get(Reg::A1)];
        self.heap.request = Request { function: entry.into(), arguments, jump: self.pc };
        self.frames.set_duty(duty::ENDS_ALLOCATION, true);
        let is_right = match entry {
            HeapEntry::Free => {
                let site = self.own_site(self.pc);
                self.heap.free(pointer, site, &mut self.words)
            }
            HeapEntry::Realloc => self.heap.may_free(pointer),
            HeapEntry::Malloc | HeapEntry::Calloc | HeapEntry::AlignedAlloc => true,
        };
        if !is_right && self.is_news(Check::Heap) {
            self.find(FindingKind::BadFree { pointer, nearest: self.heap.blocks.nearest(pointer) });
        }
    }

    /// Ends a call of the allocator, which has returned `result` or has been left in another way.
    #[inline]
    pub fn leave_allocator(&mut self, result: Option<u32>) {
        self.frames.set_duty(duty::ENDS_ALLOCATION, false);
        let request = self.heap.request;
        self.heap.request.function = Pending::Nothing;
        if let Some(result) = result {
            let site = self.own_site(request.jump);
            let fresh = self.heap.finish(request, site, result, &mut self.words);
            self.define_words_on_stack(fresh);
        }
    }
}
