//! Moves taints between registers and words of memory. The word's taint is at `rcx`, whether or not it is on the stack.
//!
//! The undefined bits of a word lie in the same order as its bytes, so a load or store of part of it is done again on
//! them.

use dynasmrt::DynamicLabel;
use mipskit_isa::{Op, Resource, ResourceSet};

use super::super::emitter::Emitter;
use super::access::Access;
use super::masks::{ORIGIN, origin_of, taint_of};
use crate::shadow::Origin;
use crate::shadow::translated::{Taint, seen};

impl Emitter<'_> {
    /// Gives a register the taint at `rcx + place`, as `Shadow::widen` does. A load of whole words keeps `rcx`.
    pub(super) fn load_taint(&mut self, access: Access, register: Resource, place: i32) {
        let (watched, facts) = (access.watched, access.watched.facts);
        if self.shadow().takes_all_as_defined(&facts) {
            return self.clear_suspect(if watched.merges_taints() { facts.writes } else { ResourceSet::EMPTY });
        }
        if watched.merges_taints() {
            return self.load_part_of_word(access);
        }
        if access.bytes() >= 4 {
            asm!(self; cmp DWORD [BYTE rcx + place as i8], 0);
        } else {
            self.compute_address(access, 0);
            asm!(self; and eax, 3);
            match facts.instruction.op {
                Op::Lb => asm!(self; movsx eax, BYTE [rcx + rax]),
                Op::Lbu => asm!(self; movzx eax, BYTE [rcx + rax]),
                Op::Lh => asm!(self; movsx eax, WORD [rcx + rax]),
                _ => asm!(self; movzx eax, WORD [rcx + rax]),
            }
            asm!(self; test eax, eax);
        }
        if !watched.may_taint_result() || !facts.writes.contains(register) {
            return asm!(self; jne =>access.slow);
        }
        let defined = self.label();
        asm!(self; je =>defined);
        self.require_plain_origin(access, place);
        if access.bytes() >= 4 {
            asm!(self; mov eax, [BYTE rcx + place as i8]);
        }
        let own_origin = self.constant([origin_of_load(access) as u32, 0, 0, 0]);
        asm!(self; mov [r13 + taint_of(register)], eax
            ; mov eax, [BYTE rcx + (place + ORIGIN) as i8]
            ; test eax, eax
            ; cmovz eax, [=>own_origin]
            ; mov [r13 + origin_of(register)], eax);
        self.make_suspect(register, true);
        asm!(self; =>defined);
    }

    /// Goes to the callout if the word was poisoned as part of a home area, since the load may then be reported. Keeps
    /// `eax`.
    fn require_plain_origin(&mut self, access: Access, place: i32) {
        if self.shadow().traits().watches_home_area {
            // Both bits of the kind are set for a home area.
            asm!(self; test BYTE [BYTE rcx + (place + ORIGIN) as i8], 1
                ; jz >plain
                ; test BYTE [BYTE rcx + (place + ORIGIN) as i8], 2
                ; jnz =>access.slow
                ; plain:);
        }
    }

    /// Checks `lwl` or `lwr`. Mostly neither the word nor the register has an undefined bit.
    fn load_part_of_word(&mut self, access: Access) {
        let (tainted, back) = self.detour(move |emitter| {
            emitter.require_plain_origin(access, 0);
            asm!(emitter; movq xmm0, QWORD [rcx]);
            emitter.merge_into_register(access);
        });
        asm!(self; cmp DWORD [rcx], 0; jne =>tainted);
        self.jump_if_suspect(access.watched.facts.writes - self.at.known.clean, tainted);
        self.clear_suspect(access.watched.facts.writes);
        asm!(self; =>back);
    }

    /// Leaves in `cl` how far a partial or narrow access shifts its bits, to the left or to the right.
    fn find_shift(&mut self, access: Access) {
        self.compute_address(access, 0);
        asm!(self; lea ecx, [rax * 8]);
        if matches!(access.watched.facts.instruction.op, Op::Lwl | Op::Swl) {
            asm!(self; xor ecx, 24);
        }
    }

    /// Merges the taint of a word, which is in `xmm0`, into the register of `lwl` or `lwr`.
    pub(super) fn merge_into_register(&mut self, access: Access) {
        let facts = access.watched.facts;
        if self.shadow().takes_all_as_defined(&facts) {
            return self.clear_suspect(facts.writes);
        }
        self.find_shift(access);
        asm!(self; push rdx; movd eax, xmm0; mov edx, -1);
        match facts.instruction.op {
            Op::Lwl => asm!(self; shl eax, cl; shl edx, cl),
            _ => asm!(self; shr eax, cl; shr edx, cl),
        }
        asm!(self; mov ecx, [r13 + origin_of(facts.data)]
            ; test eax, eax
            ; jz >known
            ; psrlq xmm0, 32
            ; movd ecx, xmm0
            ; test ecx, ecx
            ; jnz >known
            ; mov ecx, origin_of_load(access)
            ; known:);
        if !self.at.known.clean.contains(facts.data) {
            let defined = self.label();
            self.jump_unless_undefined(facts.data, defined);
            asm!(self; not edx; and edx, [r13 + taint_of(facts.data)]; or eax, edx; =>defined);
        }
        asm!(self; pop rdx);
        self.set_taint(facts.data);
    }

    pub(super) fn may_store_taint(&self, access: Access, register: Resource) -> bool {
        access.watched.has(seen::SUSPECT_DATA) && !self.at.known.clean.contains(register)
    }

    /// Goes to `defined` unless a store would give a word its first undefined bit, which is left to the callout.
    pub(super) fn require_defined_data(&mut self, access: Access, register: Resource, defined: DynamicLabel) {
        self.test_undefined(register);
        asm!(self; jz =>defined);
        if !access.is_whole() {
            self.find_shift(access);
            self.shift_stored_bits(access, Some(register));
            asm!(self; test eax, eax; jz =>defined);
        }
        asm!(self; jmp =>access.slow);
    }

    /// The word at `rcx + place` has been made defined. If the register is undefined, the word takes its taint.
    pub(super) fn store_whole_taint(&mut self, access: Access, register: Resource, place: i32) {
        if self.may_store_taint(access, register) {
            let defined = self.label();
            self.jump_unless_undefined(register, defined);
            asm!(self; mov eax, [r13 + taint_of(register)]
                ; mov [BYTE rcx + place as i8], eax
                ; mov eax, [r13 + origin_of(register)]
                ; mov [BYTE rcx + (place + ORIGIN) as i8], eax
                ; =>defined);
        }
    }

    /// Leaves in `eax` the undefined bits of a register, or all bits, as they would be stored. The shift is in `cl`.
    fn shift_stored_bits(&mut self, access: Access, register: Option<Resource>) {
        asm!(self; mov eax, (u32::MAX >> (32 - 8 * access.bytes())) as i32);
        if let Some(register) = register {
            asm!(self; and eax, [r13 + taint_of(register)]);
        }
        if access.watched.facts.instruction.op == Op::Swl { asm!(self; shr eax, cl) } else { asm!(self; shl eax, cl) }
    }

    /// Stores less than a whole word, as `Taint::merge` does. Keeps `rcx`.
    pub(super) fn store_part_of_taint(&mut self, access: Access) {
        let (register, is_partial) = (access.watched.facts.data, access.watched.facts.is_partial);
        let in_full = move |emitter: &mut Self| {
            let defined = emitter.label();
            asm!(emitter; push rdx; mov rdx, rcx);
            emitter.find_shift(access);
            emitter.shift_stored_bits(access, None);
            asm!(emitter; not eax; and [rdx], eax);
            if emitter.may_store_taint(access, register) {
                emitter.jump_unless_undefined(register, defined);
                emitter.shift_stored_bits(access, Some(register));
                asm!(emitter; test eax, eax
                    ; jz =>defined
                    ; or [rdx], eax
                    ; mov eax, [r13 + origin_of(register)]
                    ; mov [BYTE rdx + ORIGIN as i8], eax);
            }
            asm!(emitter; =>defined; mov rcx, rdx; pop rdx);
        };
        if is_partial {
            return in_full(self);
        }
        let back = self.may_store_taint(access, register).then(|| {
            let (suspect, back) = self.detour(in_full);
            self.jump_if_suspect(ResourceSet::EMPTY.with(register), suspect);
            back
        });
        self.compute_address(access, 0);
        asm!(self; and eax, 3);
        if access.bytes() == 1 {
            asm!(self; mov BYTE [rcx + rax], 0)
        } else {
            asm!(self; mov WORD [rcx + rax], 0)
        }
        back.into_iter().for_each(|back| asm!(self; =>back));
    }
}

/// Returns the origin that a load gives to bits of the stack which nothing has written.
fn origin_of_load(access: Access) -> i32 {
    Taint::all(Origin::Load(access.watched.facts.pc)).packed_origin as i32
}
