//! What the shadow checks do when `$sp` changes.

use std::mem::offset_of;

use dynasmrt::DynamicLabel;

use super::super::emitter::Emitter;
use super::STACK_POINTER;
use super::access::{CELL_BYTES, SAVE};
use crate::cpu::SP;
use crate::jit::checks::Duty;
use crate::jit::context::field;
use crate::semantics::Kind;
use crate::shadow::translated::{CHUNK_BYTES, Cell, Frame, offset};

impl Emitter<'_> {
    /// What an instruction adds to `$sp`, if that is a constant.
    fn stack_step(&self, index: u32) -> Option<i32> {
        let op = self.plain_op(index);
        (matches!(op.kind, Kind::Addiu | Kind::Addi) && op.s == SP).then_some(op.immediate as i32)
    }

    /// The instruction at `index` is about to write `$sp`.
    pub(super) fn before_stack_pointer(&mut self, index: u32) {
        if self.stack_step(index).is_none() {
            asm!(self; mov [r13 + offset::STACK_POINTER], ebp);
        }
    }

    /// As `Shadow::follow_stack_pointer`, once the instruction at `index` has run.
    pub fn check_stack_pointer(&mut self, index: u32) {
        let Some(watched) = self.watched(index).filter(|it| it.facts.writes.contains(STACK_POINTER)) else { return };
        let (pc, step) = (watched.facts.pc, self.stack_step(index));
        self.note_writer(STACK_POINTER, pc);
        // A step down that wraps round cannot lead from the stack into the stack.
        if step.is_some_and(|step| step <= 0) {
            return;
        }
        let callout = self.callout(Duty::Pop, watched);
        let (slow, back) = self.detour(move |emitter| {
            if let Some(step) = step {
                asm!(emitter; lea eax, [rbp - step]; mov [r13 + offset::STACK_POINTER], eax);
            }
            callout(emitter);
        });
        let is_small =
            |&bytes: &i32| bytes % 4 == 0 && bytes <= CHUNK_BYTES as i32 && !self.shadow().replaces_stack(pc);
        match step.filter(is_small) {
            Some(bytes) => self.pop(bytes, pc, slow),
            None if step.is_some() => asm!(self; jmp =>slow),
            None => asm!(self; cmp ebp, [r13 + offset::STACK_POINTER]; ja =>slow),
        }
        asm!(self; =>back);
    }

    /// As `Shadow::pop`, for whole words in at most two chunks.
    fn pop(&mut self, bytes: i32, pc: u32, slow: DynamicLabel) {
        let (has_next_free, end) = (self.shadow().traits().has_next_free, 4 * bytes);
        if self.alignments.of(SP) < 2 {
            asm!(self; test bpl, 3; jnz =>slow);
        }
        asm!(self; lea rcx, [rbp - bytes]
            ; cmp rcx, [rbx + field!(state.views.stack_low)]
            ; jl =>slow
            ; cmp ebp, [rbx + field!(state.views.pop_limit)]
            ; ja =>slow
            ; shl rcx, 2
            ; add rcx, [rbx + field!(state.views.cells)]);
        let mut outermost = vec![0, if has_next_free { end } else { end - CELL_BYTES }];
        outermost.dedup();
        for cell in outermost {
            asm!(self; cmp DWORD [rcx + cell + SAVE], Cell::CLOSED as i32; je =>slow);
        }
        let fresh = self.constant([Cell::FRESH.shade.undefined, Cell::FRESH.shade.packed_origin, 0, 0]);
        asm!(self; movaps xmm0, [=>fresh]);
        (0..end).step_by(CELL_BYTES as usize).for_each(|cell| asm!(self; movaps [rcx + cell], xmm0));
        if has_next_free {
            asm!(self; mov rax, [rbx + field!(state.views.frame)]
                ; cmp BYTE [rax + offset_of!(Frame, next_free) as i32], 0
                ; je >other
                ; mov DWORD [rcx + end + SAVE], 0
                ; other:);
        }
        asm!(self; mov [r13 + offset::POP_END], ebp
            ; mov DWORD [r13 + offset::POP_BYTES], bytes
            ; mov DWORD [r13 + offset::POP_PC], pc as i32);
    }
}
