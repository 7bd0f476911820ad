//! Emits the code that updates the shadow when `$sp` changes.

use std::mem::offset_of;

use dynasmrt::DynamicLabel;

use super::super::MAPPED;
use super::super::emitter::Emitter;
use super::STACK_POINTER;
use super::knowledge::words_at;
use super::stack::{CELL_BYTES, SAVE};
use crate::cpu::SP;
use crate::jit::checks::{Duty, LightDuty};
use crate::jit::context::field;
use crate::semantics::Kind;
use crate::shadow::translated::{CHUNK_BYTES, Cell, Frame, MAX_SEARCHED_BYTES, MAX_SMALL_POP_BYTES, offset};

impl Emitter<'_> {
    /// Returns the constant that an instruction adds to the register that it writes, if that is what it does.
    pub(super) fn step_of(&self, index: u32) -> Option<i32> {
        let op = self.plain_op(index);
        (matches!(op.kind, Kind::Addiu | Kind::Addi) && op.s == op.d).then_some(op.immediate as i32)
    }

    /// Keeps the old `$sp`, if the instruction at `index` is about to change it by more than a constant step.
    pub(super) fn before_stack_pointer(&mut self, index: u32) {
        if self.step_of(index).is_none() {
            asm!(self; mov [r13 + offset::STACK_POINTER], ebp);
        }
    }

    /// Emits the equivalent of `Shadow::follow_stack_pointer`, once the instruction at `index` has run.
    pub fn check_stack_pointer(&mut self, index: u32) {
        let Some(watched) = self.watched(index).filter(|it| it.facts.writes.contains(STACK_POINTER)) else { return };
        let (pc, step) = (watched.facts.pc, self.step_of(index));
        self.note_writer(STACK_POINTER, pc);
        step.into_iter().for_each(|step| self.at.known.frames[0].shift(step));
        // A step down that wraps round cannot lead from the stack into the stack.
        if step.is_some_and(|step| step <= 0) {
            return;
        }
        let callout = self.callout(Duty::Light(LightDuty::Pop), watched);
        let in_rust = move |emitter: &mut Self| {
            if let Some(step) = step {
                asm!(emitter; lea eax, [rbp - step]; mov [r13 + offset::STACK_POINTER], eax);
            }
            callout(emitter);
        };
        let is_small =
            |&bytes: &i32| bytes % 4 == 0 && bytes <= MAX_SMALL_POP_BYTES as i32 && !self.shadow().replaces_stack(pc);
        match step.filter(is_small) {
            Some(bytes) => {
                let (slow, back) = self.detour(in_rust);
                self.pop(bytes, pc, slow);
                asm!(self; =>back);
                let [by_stack_pointer, by_frame_pointer] = &mut self.at.known.frames;
                by_stack_pointer.defined &= words_at(-bytes..0).map_or(0, |popped| !popped);
                by_frame_pointer.defined = 0;
                return;
            }
            None => {
                let (slow, back) = self.detour(in_rust);
                if let Some(step) = step {
                    asm!(self; lea eax, [rbp - step]; mov [r13 + offset::STACK_POINTER], eax);
                }
                asm!(self; cmp ebp, [r13 + offset::STACK_POINTER]; jbe =>back);
                if watched.facts.is_load || self.shadow().replaces_stack(pc) {
                    asm!(self; jmp =>slow);
                } else {
                    self.pop_from_old_stack_pointer(pc, slow);
                }
                asm!(self; =>back);
            }
        }
        // A large pop may close chunks, which marks their cells.
        self.at.known.frames.iter_mut().for_each(|frame| (frame.defined, frame.unmarked) = (0, 0));
    }

    /// Emits the equivalent of `Shadow::pop` for a small number of whole words.
    fn pop(&mut self, bytes: i32, pc: u32, slow: DynamicLabel) {
        let known = self.at.known.frames[0];
        let is_among = |words: u128, word: i32| words_at(word..word + 4).is_some_and(|bit| words & bit != 0);
        let frees_next = self.shadow().traits().has_next_free && !is_among(known.unmarked, 0);
        if self.alignments.of(SP) < 2 {
            asm!(self; test bpl, 3; jnz =>slow);
        }
        if !known.covers(&(-bytes..-bytes + 4)) {
            asm!(self; lea rcx, [rbp - bytes]; cmp rcx, [rbx + field!(state.views.stack_low)]; jl =>slow);
        }
        asm!(self; cmp ebp, [rbx + field!(state.views.pop_limit)]; ja =>slow);
        self.find_cell(MAPPED[0], -bytes);
        // One cell of each chunk returns whether the chunk is open.
        for word in (-bytes..-4).step_by(CHUNK_BYTES as usize).chain([-4]) {
            if !is_among(known.defined | known.unmarked, word) {
                asm!(self; cmp DWORD [rcx + 4 * (word + bytes) + SAVE], Cell::CLOSED as i32; je =>slow);
            }
        }
        self.load_fresh_cell();
        (0..4 * bytes).step_by(CELL_BYTES as usize).for_each(|cell| asm!(self; movaps [rcx + cell], xmm0));
        if frees_next {
            self.free_next_word(4 * bytes);
        }
        asm!(self; mov [r13 + offset::POP_END], ebp
            ; mov DWORD [r13 + offset::POP_BYTES], bytes
            ; mov DWORD [r13 + offset::POP_PC], pc as i32);
    }

    /// Does the same as `pop` for a number of bytes that is large, or is known only when the code runs.
    fn pop_from_old_stack_pointer(&mut self, pc: u32, slow: DynamicLabel) {
        asm!(self; mov ecx, [r13 + offset::STACK_POINTER]
            ; mov eax, ebp
            ; sub eax, ecx
            ; cmp eax, MAX_SEARCHED_BYTES as i32
            ; ja =>slow
            ; test al, 3
            ; jnz =>slow
            ; test cl, 3
            ; jnz =>slow
            ; cmp rcx, [rbx + field!(state.views.stack_low)]
            ; jl =>slow
            ; cmp ebp, [rbx + field!(state.views.pop_limit)]
            ; ja =>slow
            ; cmp DWORD [rbx + field!(state.views.pop_allowance)], 0
            ; jle =>slow
            ; mov [r13 + offset::POP_END], ebp
            ; mov [r13 + offset::POP_BYTES], eax
            ; mov DWORD [r13 + offset::POP_PC], pc as i32);
        self.call_routine(self.job.routines.pop_chunks);
        if self.shadow().traits().has_next_free {
            self.find_cell(MAPPED[0], 0);
            self.free_next_word(0);
        }
    }

    fn load_fresh_cell(&mut self) {
        let fresh = self.constant([Cell::FRESH.taint.undefined, Cell::FRESH.taint.packed_origin, 0, 0]);
        asm!(self; movaps xmm0, [=>fresh]);
    }

    /// Ends any save in the cell at `rcx + cell`, if the activation's `$sp` points at a free word.
    fn free_next_word(&mut self, cell: i32) {
        asm!(self; mov rax, [rbx + field!(state.views.frame)]
            ; cmp BYTE [rax + offset_of!(Frame, next_free) as i32], 0
            ; je >other
            ; cmp DWORD [rcx + cell + SAVE], Cell::CLOSED as i32
            ; je >other
            ; mov DWORD [rcx + cell + SAVE], 0
            ; other:);
    }
}
