//! The checks of loads and stores. A word of the stack has a cell (`stack`). Any other word has a byte of flags, and
//! needs nothing more if that is zero.
//!
//! Whatever might go to the callout comes before any change that the callout would misread.

use dynasmrt::DynamicLabel;
use mipskit_isa::{Op, Resource, ResourceSet};

use super::super::emitter::Emitter;
use super::super::operands::Operand::{Constant, Register};
use super::super::{EAX, Host};
use super::Watched;
use crate::jit::checks::UNLESS_FORBIDDEN;
use crate::jit::context::field;
use crate::semantics::MicroOp;
use crate::shadow::translated::{TAINTED, TAINTS_PER_PAGE, seen};

/// A load or store, with the label of its callout.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub watched: Watched,
    pub op: MicroOp,
    pub slow: DynamicLabel,
}

impl Access {
    pub fn bytes(self) -> i32 {
        self.watched.facts.bytes.into()
    }

    /// Returns whether it moves whole words, as a save or a restore does.
    pub fn is_whole(self) -> bool {
        self.bytes() >= 4 && !self.watched.facts.is_partial
    }

    /// Returns each register that it moves, with the offset of its word from the first.
    pub fn words(self) -> impl Iterator<Item = (Resource, i32)> {
        self.watched.facts.data_registers().zip([0, 4])
    }
}

impl Emitter<'_> {
    pub(super) fn plain_op(&self, index: u32) -> MicroOp {
        self.job.graph.ops[self.version().shape.ops()][index as usize].plain()
    }

    pub(super) fn test_alignment_first(&mut self, index: u32) {
        let op = self.plain_op(index);
        if !self.is_aligned(op) {
            let address = self.base_and_offset(op);
            self.test_alignment(op, address);
        }
    }

    /// Emits the equivalent of `Shadow::access`, once the address is known to be clean.
    pub(super) fn check_access(&mut self, watched: Watched, index: u32, slow: DynamicLabel, done: DynamicLabel) {
        let access = Access { watched, op: self.plain_op(index), slow };
        if watched.may_taint_result() && !watched.merges_taints() {
            self.clear_suspect(watched.facts.writes);
        }
        if watched.may_restore() {
            self.add_written(watched.facts.writes);
        }
        if !watched.has(seen::ELSEWHERE) {
            self.access_stack(access);
        } else if watched.has(seen::FLAGGED) {
            access.words().for_each(|word| self.access_flagged_word(access, word, done));
        } else {
            let flagged = self.unless_on_stack(access, slow, done);
            self.number_word(access, 0);
            match access.bytes() {
                8 => asm!(self; cmp WORD [rbx + rax + field!(words.flags)], 0),
                _ => asm!(self; cmp BYTE [rbx + rax + field!(words.flags)], 0),
            }
            asm!(self; jne =>flagged);
            access.words().for_each(|(register, _)| self.access_defined_word(access, register));
        }
        if watched.has(seen::STACK) {
            self.learn_from_stack_access(access);
        }
    }

    /// Returns a label that does the access if it has been seen on the stack and is there now, and else goes to
    /// `otherwise`.
    fn unless_on_stack(&mut self, access: Access, otherwise: DynamicLabel, done: DynamicLabel) -> DynamicLabel {
        if !access.watched.has(seen::STACK) {
            return otherwise;
        }
        self.aside(move |emitter| {
            let (base, offset) = emitter.locate(access.watched, access.op);
            emitter.jump_unless_on_stack(base, offset..offset + access.bytes(), otherwise);
            emitter.access_stack(access);
            asm!(emitter; jmp =>done);
        })
    }

    /// Returns the base and the offset of the first byte. A partial access is taken to cover its whole word.
    pub(super) fn locate(&mut self, watched: Watched, op: MicroOp) -> (Host, i32) {
        let (base, offset) = self.base_and_offset(op);
        if !watched.facts.is_partial {
            return (base, offset);
        }
        self.add_constant(EAX, base, offset);
        asm!(self; and eax, -4);
        (EAX, 0)
    }

    /// Leaves in `eax` the address of the access, plus `extra`.
    pub(super) fn compute_address(&mut self, access: Access, extra: i32) {
        let (base, offset) = self.base_and_offset(access.op);
        self.add_constant(EAX, base, offset + extra);
    }

    /// Leaves in `eax` the number of the word at this offset from the first.
    fn number_word(&mut self, access: Access, word: i32) {
        if let (Constant(base), false) = (self.source(access.op.s), access.op.is_indexed()) {
            let address = access.op.immediate.wrapping_add_signed(base).wrapping_add_signed(word);
            return self.copy(Register(EAX), Constant((address / 4) as i32));
        }
        self.compute_address(access, word);
        asm!(self; shr eax, 2);
    }

    /// Deals with one word of an access that has met flags before. Of a word with a taint and one without, the likelier
    /// lies in line.
    fn access_flagged_word(&mut self, access: Access, (register, word): (Resource, i32), done: DynamicLabel) {
        let (facts, expects_taint) = (access.watched.facts, access.watched.has(seen::TAINTED));
        let [defined, tainted, next] = [(); 3].map(|()| self.label());
        let on_stack = if word == 0 { self.unless_on_stack(access, access.slow, done) } else { access.slow };
        let other = self.aside(move |emitter| {
            if expects_taint {
                asm!(emitter; test ecx, ecx; jz =>defined);
            }
            asm!(emitter; cmp ecx, 2 * i32::from(TAINTED); jae =>on_stack);
            emitter.pass_forbidden_bytes(access);
            asm!(emitter; test cl, TAINTED as i8; jnz =>if expects_taint { tainted } else { access.slow });
            if expects_taint {
                asm!(emitter; =>defined);
                emitter.access_defined_word(access, register);
            }
            asm!(emitter; jmp =>if expects_taint { next } else { defined });
        });
        self.number_word(access, word);
        asm!(self; movzx ecx, BYTE [rbx + rax + field!(words.flags)]);
        if self.shadow().may_touch_forbidden(&facts) {
            asm!(self; and ecx, i32::from(UNLESS_FORBIDDEN));
        } else if self.shadow().traits().has_allocator {
            asm!(self; and cl, [rbx + field!(state.views.flag_mask)]);
        } else {
            asm!(self; test ecx, ecx);
        }
        if expects_taint {
            asm!(self; cmp ecx, i32::from(TAINTED); jne =>other; =>tainted);
            self.access_tainted_word(access, register, word);
        } else {
            asm!(self; jnz =>other; =>defined);
            self.access_defined_word(access, register);
        }
        asm!(self; =>next);
    }

    /// Goes to the callout if the access touches a byte that the flags in `ecx` forbid. Keeps `ecx`.
    fn pass_forbidden_bytes(&mut self, access: Access) {
        let facts = access.watched.facts;
        // As in `Shadow::reads_ahead`, it is enough that the library may read the first byte of a word.
        let reads_ahead = facts.is_load && access.is_whole() && self.shadow().is_library(facts.pc);
        if reads_ahead {
            asm!(self; xor eax, eax);
        } else if matches!(facts.instruction.op, Op::Lwr | Op::Swr) || access.is_whole() {
            asm!(self; mov eax, 3);
        } else {
            self.compute_address(access, if facts.is_partial { 0 } else { access.bytes() - 1 });
            asm!(self; and eax, 3);
        }
        asm!(self; add eax, ecx; test al, 4; jnz =>access.slow);
    }

    /// The word has no taint, and keeps none if it is written.
    fn access_defined_word(&mut self, access: Access, register: Resource) {
        if access.watched.merges_taints() {
            let (suspect, back) = self.detour(move |emitter| {
                asm!(emitter; pxor xmm0, xmm0);
                emitter.merge_into_register(access);
            });
            self.jump_if_suspect(access.watched.facts.writes - self.at.known.clean, suspect);
            self.clear_suspect(access.watched.facts.writes);
            asm!(self; =>back);
        } else if !access.watched.facts.is_load && self.may_store_taint(access, register) {
            let defined = self.label();
            let suspect = self.aside(move |emitter| emitter.require_defined_data(access, register, defined));
            self.jump_if_suspect(ResourceSet::EMPTY.with(register), suspect);
            asm!(self; =>defined);
        }
    }

    /// Loads or stores the taint of a word. Since it has one, its page exists.
    fn access_tainted_word(&mut self, access: Access, register: Resource, word: i32) {
        self.number_word(access, word);
        asm!(self; mov ecx, eax
            ; shr ecx, TAINTS_PER_PAGE.ilog2() as i8
            ; mov rcx, [rbx + rcx * 8 + field!(words.taint_pages)]
            ; lea rcx, [rcx + rax * 8]);
        if access.watched.facts.is_load {
            self.load_taint(access, register, 0);
        } else if access.is_whole() {
            asm!(self; mov DWORD [rcx], 0);
            self.store_whole_taint(access, register, 0);
        } else {
            self.store_part_of_taint(access);
        }
    }
}
