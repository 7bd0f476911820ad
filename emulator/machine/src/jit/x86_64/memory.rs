//! Loads and stores. Alignment is tested here, and everything else by the host's page protection.

use super::emitter::Emitter;
use super::float::FloatCopy;
use super::operands::Operand::{Constant, Register};
use super::operands::{Arithmetic, home};
use super::{EAX, ECX, EDX, Host};
use crate::cpu::{FIRST_FLOAT, HI, LINKED, Slot, ZERO};
use crate::jit::code::Progress;
use crate::semantics::{Kind, MicroOp, Width, kinds};

/// This stands for the base of an address that is known when the code is made.
const ABSOLUTE: Host = 4;

/// Emits one instruction, with the guest address `base + offset` for the operand between its two groups.
macro_rules! access {
    ($emitter:expr, $address:expr; ($($before:tt)*) ($($after:tt)*)) => {
        match $address {
            (ABSOLUTE, offset) => asm!($emitter; $($before)* [rbx + offset] $($after)*),
            // Many hosts take a cycle longer over an address of three parts, even if the third is zero.
            (base, 0) => asm!($emitter; $($before)* [rbx + Rq(base)] $($after)*),
            (base, small @ -128..128) => asm!($emitter; $($before)* [BYTE rbx + Rq(base) + small as i8] $($after)*),
            (base, offset) => asm!($emitter; $($before)* [rbx + Rq(base) + offset] $($after)*),
        }
    };
}

fn is_float(slot: Slot) -> bool {
    (FIRST_FLOAT..HI).contains(&slot)
}

impl Emitter<'_> {
    /// Returns the base and the offset of an access. The base is `eax` if it has no host register of its own.
    pub fn base_and_offset(&mut self, op: MicroOp) -> (Host, i32) {
        let base = self.in_register(self.source(op.s), EAX);
        if !op.is_indexed() {
            return (base, op.immediate as i32);
        }
        self.copy(Register(EAX), Register(base));
        self.apply(Arithmetic::Add, Register(EAX), self.operand(op.t));
        if op.immediate != !0 {
            asm!(self; and eax, op.immediate as i32);
        }
        (EAX, 0)
    }

    pub fn is_aligned(&self, op: MicroOp) -> bool {
        let is_known = !op.is_indexed() && self.alignments.of(op.s) >= op.aligned_bits();
        is_known && op.immediate.trailing_zeros() >= op.aligned_bits().into()
    }

    /// Gives up unless the access is aligned. May need `ecx`.
    pub fn test_alignment(&mut self, op: MicroOp, (mut base, offset): (Host, i32)) {
        let (mask, unaligned) = ((1 << op.aligned_bits()) - 1, self.give_up());
        if offset & mask != 0 {
            asm!(self; lea ecx, [Rq(base) + offset]);
            base = ECX;
        }
        asm!(self; test Rb(base), mask as i8; jnz =>unaligned);
    }

    /// Tests the alignment of an access, and returns its base and offset. With a data cache, the whole address is in
    /// `eax`. The access itself must follow before anything changes.
    fn address(&mut self, op: MicroOp, index: u32) -> (Host, i32) {
        if let (Constant(base), kinds!(simple_accesses)) = (self.source(op.s), op.kind)
            && let address @ 0.. = base.wrapping_add(op.immediate as i32)
            && address.trailing_zeros() >= op.aligned_bits().into()
            && !self.notes_access(index)
        {
            self.mark_site(Progress::Inside(self.at.restart));
            return (ABSOLUTE, address);
        }
        let (mut base, mut offset) = self.base_and_offset(op);
        // An offset from `$zero` would wrap, and so fault in the guard.
        if (op.s == ZERO || self.notes_access(index)) && (base, offset) != (EAX, 0) {
            self.add_constant(EAX, base, offset);
            (base, offset) = (EAX, 0);
        }
        // The shadow checks have made this test already.
        if !self.is_aligned(op) && self.job.shadow.is_none() {
            self.test_alignment(op, (base, offset));
        }
        self.mark_site(Progress::Inside(self.at.restart));
        (base, offset)
    }

    pub fn load(&mut self, op: MicroOp, index: u32) -> Option<FloatCopy> {
        let address = self.address(op, index);
        let (width, start) = (op.width(), self.offset());
        let wide = width == Width::Pair;
        let copy = is_float(op.d).then(|| FloatCopy { vector: self.copies.vacate(), slot: op.d, wide });
        if let Some(copy @ FloatCopy { vector, .. }) = copy {
            if wide {
                access!(self, address; (movsd Rx(vector), QWORD) ());
            } else {
                access!(self, address; (movss Rx(vector), DWORD) ());
            }
            self.write_float(copy);
        } else {
            let destination = self.operand(op.d);
            let scratch = if self.notes_access(index) { ECX } else { EAX };
            let value = if let Register(host) = destination { host } else { scratch };
            match width {
                Width::Byte if op.kind == Kind::Lb => access!(self, address; (movsx Rd(value), BYTE) ()),
                Width::Byte => access!(self, address; (movzx Rd(value), BYTE) ()),
                Width::Half if op.kind == Kind::Lh => access!(self, address; (movsx Rd(value), WORD) ()),
                Width::Half => access!(self, address; (movzx Rd(value), WORD) ()),
                Width::Word | Width::Pair => access!(self, address; (mov Rd(value), DWORD) ()),
            }
            self.copy(destination, Register(value));
        }
        self.keep_flags_from(start);
        if op.kind == Kind::Ll {
            asm!(self; mov DWORD [rbx + home(LINKED)], 1);
        }
        self.note_access(index, wide);
        copy
    }

    pub fn store(&mut self, op: MicroOp, index: u32) {
        if op.kind == Kind::PushLink {
            self.require_room_for_link();
        }
        let address = self.address(op, index);
        let (wide, start) = (op.width() == Width::Pair, self.offset());
        if is_float(op.d) {
            let vector = self.read_float(op.d, wide);
            if wide {
                access!(self, address; (movsd QWORD) (, Rx(vector)));
            } else {
                access!(self, address; (movss DWORD) (, Rx(vector)));
            }
        } else if let Constant(value) = self.source(op.d) {
            match op.width() {
                Width::Byte => access!(self, address; (mov BYTE) (, value as i8)),
                Width::Half => access!(self, address; (mov WORD) (, value as i16)),
                Width::Word | Width::Pair => access!(self, address; (mov DWORD) (, value)),
            }
        } else {
            let value = self.in_register(self.operand(op.d), if address.0 == EAX { ECX } else { EAX });
            match op.width() {
                Width::Byte => access!(self, address; (mov BYTE) (, Rb(value))),
                Width::Half => access!(self, address; (mov WORD) (, Rw(value))),
                Width::Word | Width::Pair => access!(self, address; (mov DWORD) (, Rd(value))),
            }
        }
        self.keep_flags_from(start);
        self.note_access(index, wide);
        if op.kind == Kind::PushLink {
            self.note_link(op.immediate as i32);
        }
    }

    pub fn store_conditionally(&mut self, op: MicroOp, index: u32) {
        if op.t == 0 {
            let fails = self.give_up();
            asm!(self; cmp DWORD [rbx + home(LINKED)], 1; jne =>fails);
        }
        self.store(op, index);
        if op.d != ZERO {
            self.copy(self.operand(op.d), Constant(1));
        }
        asm!(self; mov DWORD [rbx + home(LINKED)], 0);
    }

    /// Shifts one word into another, from the left or the right. Needs `edx`.
    pub fn access_part_of_word(&mut self, op: MicroOp, index: u32) {
        let (base, offset) = self.address(op, index);
        let (register, loads) = (self.operand(op.d), matches!(op.kind, Kind::Lwl | Kind::Lwr));
        asm!(self; lea eax, [Rq(base) + offset]; lea ecx, [rax * 8]; and eax, -4; movd xmm0, eax);
        if matches!(op.kind, Kind::Lwl | Kind::Swl) {
            asm!(self; xor ecx, 24);
        }
        let (new, old) = if loads { (EDX, EAX) } else { (EAX, EDX) };
        asm!(self; mov Rd(new), [rbx + rax]);
        self.copy(Register(old), register);
        if matches!(op.kind, Kind::Lwl | Kind::Swr) {
            asm!(self; ror eax, cl; shld edx, eax, cl);
        } else {
            asm!(self; rol eax, cl; shrd edx, eax, cl);
        }
        asm!(self; movd eax, xmm0);
        if loads {
            self.copy(register, Register(EDX));
        } else {
            asm!(self; mov [rbx + rax], edx);
        }
        self.note_access(index, false);
    }
}
