//! The marks of expressions and of the allocator. The commonest cases of `shadow::marks` have code of their own, and a
//! light callout does the others.

use std::mem::offset_of;

use dynasmrt::DynamicLabel;
use mipskit_assembler::HeapEntry;
use mipskit_isa::{Reg, Resource, ResourceSet};

use super::super::EAX;
use super::super::emitter::Emitter;
use super::super::operands::Operand::Register;
use super::Watched;
use super::frames::{DUTIES, FRAME};
use crate::jit::checks::{Duty, LightDuty, Shortcut, UNLESS_FORBIDDEN};
use crate::jit::code::Progress;
use crate::jit::context::field;
use crate::shadow::translated::{Action, Frame, Jump, MAX_COPIED, Open, Pending, arguments_of, duty, offset};

const OPEN_BYTES: i32 = size_of::<Open>() as i32;
const MARK: i32 = offset_of!(Open, mark) as i32;
const DEPTH: i32 = offset_of!(Open, depth) as i32;
const STACK_POINTER: i32 = offset_of!(Open, stack_pointer) as i32;
const OUTERMOST: i32 = offset_of!(Open, outermost) as i32;
const FIRST_COPY: i32 = offset_of!(Open, first_copy) as i32;
const OPEN_START: i32 = field!(state.views.open_expressions.start);
const OPEN_END: i32 = field!(state.views.open_expressions.end);
const COPIES_START: i32 = field!(state.views.copies.start);
const COPIES_END: i32 = field!(state.views.copies.end);

const _: () = assert!(size_of::<Frame>().is_power_of_two());

impl Emitter<'_> {
    /// Runs the marks of the instruction at `index`. `slow` checks the rest of it, and `done` comes after that.
    pub(super) fn run_marks(&mut self, watched: Watched, index: u32, slow: DynamicLabel, done: DynamicLabel) {
        let facts = watched.facts;
        if let Some(entry) = facts.heap_entry {
            let step = self.step_in_rust(watched);
            let in_full = self.aside(move |emitter| {
                step(emitter);
                asm!(emitter; jmp =>done);
            });
            self.jump_if_suspect(arguments_of(entry) - self.at.known.clean, in_full);
        }
        let back = self.label();
        let marks = (facts.marks.0..facts.marks.1).filter(|_| facts.has_expression_marks);
        let actions: Vec<_> =
            marks.map(|mark| (mark, self.shadow().action_of(mark))).filter(|it| it.1 != Action::Nothing).collect();
        // In a delay slot, `rdx` may hold the branch's operand.
        let is_plain =
            index <= self.version().shape.jump_index && actions.iter().all(|it| it.1 != Action::Open { writes: false });
        match facts.heap_entry {
            None if is_plain => {
                let in_rust = self.marks_in_rust(watched, facts.marks.0, slow, back);
                self.consume_jump(facts.pc, actions[0].0 - facts.marks.0, in_rust);
                for (mark, action) in actions {
                    let in_rust = self.marks_in_rust(watched, mark, slow, back);
                    if action == Action::Close {
                        self.close_expression(in_rust)
                    } else {
                        self.open_expression(mark, in_rust)
                    }
                }
            }
            Some(entry) if actions.is_empty() => {
                let in_rust = self.marks_in_rust(watched, facts.marks.0, slow, back);
                self.enter_allocator(facts.pc, entry, in_rust);
            }
            _ => {
                self.callout(Duty::Light(LightDuty::Marks), watched)(self);
                asm!(self; jz =>slow);
            }
        }
        asm!(self; =>back);
    }

    /// Returns a label that leaves the marks from `first` on to Rust. It goes `back`, or to `slow` after a finding.
    fn marks_in_rust(
        &mut self,
        mut watched: Watched,
        first: u32,
        slow: DynamicLabel,
        back: DynamicLabel,
    ) -> DynamicLabel {
        watched.facts.marks.0 = first;
        let callout = self.callout(Duty::Light(LightDuty::Marks), watched);
        self.aside(move |emitter| {
            callout(emitter);
            asm!(emitter; jz =>slow; jmp =>back);
        })
    }

    /// Forgets the jump that has led to `pc`, if one has. Goes to `in_rust` if it skips more than the `idle_marks`.
    fn consume_jump(&mut self, pc: u32, idle_marks: u32, in_rust: DynamicLabel) {
        let (jumped, back) = self.detour(move |emitter| {
            asm!(emitter; cmp DWORD [r13 + offset::JUMP_SKIPPED_MARKS], idle_marks as i32; ja =>in_rust);
            emitter.forget_jump();
        });
        asm!(self; cmp DWORD [r13 + offset::JUMP_TARGET], pc as i32; je =>jumped; =>back);
    }

    fn forget_jump(&mut self) {
        asm!(self; mov DWORD [r13 + offset::JUMP_FROM], Jump::NONE.from as i32
            ; mov DWORD [r13 + offset::JUMP_TARGET], Jump::NONE.target as i32
            ; mov DWORD [r13 + offset::JUMP_SKIPPED_MARKS], Jump::NONE.skipped_marks as i32);
    }

    /// Leaves the depth of calls in `eax`.
    fn find_depth(&mut self) {
        asm!(self; mov rax, [rbx + FRAME]
            ; sub rax, [rbx + field!(state.views.entry_frame)]
            ; shr rax, size_of::<Frame>().ilog2() as i8);
    }

    /// Emits the equivalent of `Expressions::open` for an expression with `writes`. Needs `rdx`.
    fn open_expression(&mut self, mark: u32, in_rust: DynamicLabel) {
        self.find_depth();
        // The new item is filled in beyond the end of the list, where it means nothing until the end moves.
        asm!(self; mov rcx, [rbx + OPEN_END]
            ; cmp rcx, [rbx + field!(state.views.open_expressions.limit)]
            ; jae =>in_rust
            ; mov edx, ebp
            ; cmp rcx, [rbx + OPEN_START]
            ; je >first
            ; cmp eax, [rcx + DEPTH - OPEN_BYTES]
            ; cmove edx, [rcx + OUTERMOST - OPEN_BYTES]
            ; first:
            ; mov DWORD [rcx + MARK], mark as i32
            ; mov [rcx + DEPTH], eax
            ; mov [rcx + STACK_POINTER], ebp
            ; mov [rcx + OUTERMOST], edx
            ; mov rax, [rbx + COPIES_END]
            ; sub rax, [rbx + COPIES_START]
            ; shr rax, 3
            ; mov [rcx + FIRST_COPY], eax);
        // The temporaries lie from just above `$sp` up to the address in `rdx`.
        asm!(self; mov eax, edx
            ; or eax, ebp
            ; test al, 3
            ; jnz =>in_rust
            ; mov rax, [rbx + FRAME]
            ; movzx eax, BYTE [rax + offset_of!(Frame, next_free) as i32]
            ; lea rdx, [rdx + rax * 4]
            ; cmp rbp, [rbx + field!(state.views.stack_low)]
            ; jl =>in_rust
            ; cmp rdx, [rbx + field!(state.views.stack_high)]
            ; jg =>in_rust
            ; mov rax, rdx
            ; sub rax, rbp
            ; cmp rax, 4 * MAX_COPIED as i32
            ; ja =>in_rust
            ; add rax, rax
            ; add rax, [rbx + COPIES_END]
            ; cmp rax, [rbx + field!(state.views.copies.limit)]
            ; jae =>in_rust
            ; mov rax, [rbx + COPIES_END]
            ; lea rcx, [rbp + 4]);
        self.mark_site(Progress::Inside(self.at.restart));
        asm!(self; cmp rcx, rdx
            ; jae >copied
            ; next:
            ; movd xmm0, [rbx + rcx]
            ; mov [rax], ecx
            ; movd [rax + 4], xmm0
            ; add rax, 8
            ; add rcx, 4
            ; cmp rcx, rdx
            ; jb <next
            ; copied:
            ; mov [rbx + COPIES_END], rax
            ; add QWORD [rbx + OPEN_END], OPEN_BYTES
            ; mov rax, [rbx + FRAME]
            ; or DWORD [rax + DUTIES], duty::CLOSES_EXPRESSIONS as i32);
    }

    /// Emits the equivalent of `Expressions::close_unchanged` for an expression with `writes`. Needs `rdx`.
    fn close_expression(&mut self, in_rust: DynamicLabel) {
        self.find_depth();
        asm!(self; mov rcx, [rbx + OPEN_END]
            ; cmp rcx, [rbx + OPEN_START]
            ; je =>in_rust
            ; cmp eax, [rcx + DEPTH - OPEN_BYTES]
            ; jne =>in_rust
            ; cmp ebp, [rcx + STACK_POINTER - OPEN_BYTES]
            ; jne =>in_rust
            ; mov edx, [rcx + FIRST_COPY - OPEN_BYTES]
            ; cmp edx, Open::PURE as i32
            ; je =>in_rust
            ; shl rdx, 3
            ; add rdx, [rbx + COPIES_START]
            ; mov rcx, rdx);
        self.mark_site(Progress::Inside(self.at.restart));
        asm!(self; cmp rcx, [rbx + COPIES_END]
            ; jae >same
            ; next:
            ; mov eax, [rcx]
            ; mov eax, [rbx + rax]
            ; cmp eax, [rcx + 4]
            ; jne =>in_rust
            ; add rcx, 8
            ; cmp rcx, [rbx + COPIES_END]
            ; jb <next
            ; same:
            ; mov [rbx + COPIES_END], rdx
            ; mov rcx, [rbx + OPEN_END]
            ; sub rcx, OPEN_BYTES
            ; mov [rbx + OPEN_END], rcx
            ; cmp rcx, [rbx + OPEN_START]
            ; je >last
            ; mov eax, [rcx + DEPTH]
            ; cmp eax, [rcx + DEPTH - OPEN_BYTES]
            ; jbe >done
            ; last:
            ; mov rax, [rbx + FRAME]
            ; and DWORD [rax + DUTIES], !duty::CLOSES_EXPRESSIONS as i32
            ; done:);
    }

    /// Notes a request, if a jump has led from outside the allocator to `pc`.
    fn enter_allocator(&mut self, pc: u32, entry: HeapEntry, in_rust: DynamicLabel) {
        asm!(self; cmp DWORD [r13 + offset::JUMP_TARGET], pc as i32
            ; jne =>in_rust
            ; cmp BYTE [r13 + offset::REQUEST_FUNCTION], Pending::Nothing as i8
            ; jne =>in_rust
            ; mov rax, [rbx + FRAME]
            ; cmp rax, [rbx + field!(state.views.entry_frame)]
            ; je =>in_rust);
        if matches!(entry, HeapEntry::Free | HeapEntry::Realloc) {
            let known = self.label();
            if entry == HeapEntry::Realloc {
                let pointer = self.in_register(self.operand(Reg::A0.number()), EAX);
                asm!(self; cmp Rd(pointer), [rbx + field!(state.views.latest_block)]; je =>known);
            }
            self.try_shortcut(if entry == HeapEntry::Free { Shortcut::Free } else { Shortcut::MayFree }, Reg::A0);
            self.copies.held().into_iter().for_each(|copy| self.fill(copy));
            asm!(self; jz =>in_rust; =>known; mov rax, [rbx + FRAME]);
        }
        asm!(self; or DWORD [rax + DUTIES], duty::ENDS_ALLOCATION as i32
            ; mov BYTE [r13 + offset::REQUEST_FUNCTION], Pending::from(entry) as i8
            ; mov BYTE [rbx + field!(state.views.flag_mask)], UNLESS_FORBIDDEN as i8
            ; mov eax, [r13 + offset::JUMP_FROM]
            ; mov [r13 + offset::REQUEST_JUMP], eax);
        self.forget_jump();
        for (register, place) in [(Reg::A0, 0), (Reg::A1, 4)] {
            let value = self.in_register(self.operand(register.number()), EAX);
            asm!(self; mov [r13 + offset::REQUEST_ARGUMENTS + place], Rd(value));
        }
    }

    /// Emits a callout for the pointer in a register. The host's flags then say zero if the shortcut does not apply.
    fn try_shortcut(&mut self, shortcut: Shortcut, pointer: Reg) {
        self.copy(Register(EAX), self.operand(pointer.number()));
        self.call_routine(self.job.routines.shortcuts[shortcut as usize]);
    }

    /// Returns a label that ends a call of the allocator and goes `back`, if that is all that the frame at `rcx` has
    /// beyond the expected `duties`.
    pub(super) fn leave_allocator(&mut self, duties: u32, slow: DynamicLabel, back: DynamicLabel) -> DynamicLabel {
        let callout = self.callout_at_call(Duty::Light(LightDuty::LeaveAllocator));
        self.aside(move |emitter| {
            let [is_done, in_general] = [(); 2].map(|()| emitter.label());
            asm!(emitter; cmp DWORD [rcx + DUTIES], (duties | duty::ENDS_ALLOCATION) as i32; jne =>slow);
            emitter.clear_suspect(ResourceSet::EMPTY.with(Resource::integer(Reg::V0)));
            asm!(emitter; cmp BYTE [r13 + offset::REQUEST_FUNCTION], Pending::Free as i8; je =>is_done);
            emitter.try_shortcut(Shortcut::Finish, Reg::V0);
            asm!(emitter; mov rcx, [rbx + FRAME]; jz =>in_general; =>is_done
                ; mov BYTE [r13 + offset::REQUEST_FUNCTION], Pending::Nothing as i8
                ; mov BYTE [rbx + field!(state.views.flag_mask)], -1
                ; mov DWORD [rcx + DUTIES], duties as i32
                ; jmp =>back
                ; =>in_general);
            callout(emitter);
            asm!(emitter; mov rcx, [rbx + FRAME]; jmp =>back);
        })
    }
}
