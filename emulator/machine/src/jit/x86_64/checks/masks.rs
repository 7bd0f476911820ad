//! The shadow's sets of registers. The suspect integer registers are in `r14d`, and the other suspect ones in the
//! shadow, in *lanes* of 32. All the written registers are in `xmm13`.

use dynasmrt::DynamicLabel;
use mipskit_isa::{Resource, ResourceSet};

use super::super::emitter::Emitter;
use crate::jit::context::field;
use crate::shadow::translated::{Taint, offset};

/// The offset of the origin in a taint. Code reads and writes the two halves of a taint apart, because the host makes
/// a wide load wait for narrower stores.
pub(super) const ORIGIN: i32 = std::mem::offset_of!(Taint, packed_origin) as i32;

pub(super) fn words_of(set: ResourceSet) -> [u32; 4] {
    std::array::from_fn(|lane| (set.0 >> (32 * lane)) as u32)
}

/// Returns the offset and the bits of each lane that has a member of the set.
pub(super) fn lanes_of(set: ResourceSet) -> impl Iterator<Item = (i32, i32)> {
    (0..).step_by(4).zip(words_of(set)).filter(|&(_, bits)| bits != 0).map(|(lane, bits)| (lane, bits as i32))
}

/// Returns the offset of a register's lane in a set, and its bit there.
pub(super) fn place_of(register: Resource) -> (i32, i32) {
    (register.index() as i32 / 32 * 4, 1 << (register.index() % 32))
}

pub(super) fn taint_of(register: Resource) -> i32 {
    offset::TAINTS + (size_of::<Taint>() * register.index()) as i32
}

pub(super) fn origin_of(register: Resource) -> i32 {
    taint_of(register) + ORIGIN
}

pub(super) fn bits_of(taint: Taint) -> i64 {
    (u64::from(taint.packed_origin) << 32 | u64::from(taint.undefined)) as i64
}

/// Emits one instruction whose first operand is a lane of the suspect registers.
macro_rules! on_suspect {
    ($emitter:expr, $lane:expr; $op:ident $($source:tt)*) => {
        match $lane {
            0 => asm!($emitter; $op r14d, $($source)*),
            lane => asm!($emitter; $op DWORD [r13 + offset::SUSPECT + lane], $($source)*),
        }
    };
}

impl Emitter<'_> {
    pub(super) fn jump_if_suspect(&mut self, set: ResourceSet, label: DynamicLabel) {
        for (lane, bits) in lanes_of(set) {
            on_suspect!(self, lane; test bits);
            asm!(self; jnz =>label);
        }
    }

    /// Tests a suspect register. The host's flags then say zero if it is stale, and not zero if it is undefined.
    pub(super) fn test_undefined(&mut self, register: Resource) {
        let (lane, bit) = place_of(register);
        asm!(self; test DWORD [r13 + offset::UNDEFINED + lane], bit);
    }

    pub(super) fn clear_suspect(&mut self, set: ResourceSet) {
        lanes_of(set).for_each(|(lane, bits)| on_suspect!(self, lane; and DWORD !bits));
    }

    /// Makes a register undefined, or else stale.
    pub(super) fn make_suspect(&mut self, register: Resource, is_undefined: bool) {
        let (lane, bit) = place_of(register);
        on_suspect!(self, lane; or DWORD bit);
        match is_undefined {
            true => asm!(self; or DWORD [r13 + offset::UNDEFINED + lane], bit),
            false => asm!(self; and DWORD [r13 + offset::UNDEFINED + lane], !bit),
        }
    }

    /// Jumps unless the register has an undefined bit.
    pub(super) fn jump_unless_undefined(&mut self, register: Resource, label: DynamicLabel) {
        let (lane, bit) = place_of(register);
        on_suspect!(self, lane; test bit);
        asm!(self; jz =>label);
        self.test_undefined(register);
        asm!(self; jz =>label);
    }

    /// Gives a register the undefined bits in `eax`, which may be none, and the origin in `ecx`.
    pub(super) fn set_taint(&mut self, register: Resource) {
        let defined = self.label();
        self.clear_suspect(ResourceSet::EMPTY.with(register));
        asm!(self; test eax, eax; jz =>defined; mov [r13 + taint_of(register)], eax; mov [r13 + origin_of(register)], ecx);
        self.make_suspect(register, true);
        asm!(self; =>defined);
    }

    /// Makes all stale registers clean. Needs `eax`.
    pub(super) fn end_staleness(&mut self) {
        asm!(self; and r14d, [r13 + offset::UNDEFINED]);
        for (lane, _) in lanes_of(ResourceSet::ALL).skip(1) {
            asm!(self; mov eax, [r13 + offset::UNDEFINED + lane]; and [r13 + offset::SUSPECT + lane], eax);
        }
    }

    /// Goes to `otherwise` unless, of these `registers`, just those are `suspect`, and just those of them `undefined`.
    pub(super) fn require_suspicion(
        &mut self,
        registers: ResourceSet,
        suspect: ResourceSet,
        undefined: ResourceSet,
        otherwise: DynamicLabel,
    ) {
        self.jump_if_suspect(registers - suspect, otherwise);
        for register in suspect.iter() {
            let (lane, bit) = place_of(register);
            on_suspect!(self, lane; test bit);
            asm!(self; jz =>otherwise);
            self.test_undefined(register);
            if undefined.contains(register) { asm!(self; jz =>otherwise) } else { asm!(self; jnz =>otherwise) }
        }
    }

    pub(super) fn add_written(&mut self, set: ResourceSet) {
        if !set.is_empty() {
            let set = self.constant(words_of(set));
            asm!(self; por xmm13, [=>set]);
        }
    }

    /// Removes all but these registers from the written ones.
    pub(super) fn keep_written(&mut self, set: ResourceSet) {
        let set = self.constant(words_of(set));
        asm!(self; pand xmm13, [=>set]);
    }

    /// Jumps if any of the registers is written, or with `is_written` false, if any is not. Needs `eax`.
    pub(super) fn jump_if_written(&mut self, set: ResourceSet, is_written: bool, label: DynamicLabel) {
        for piece in 0..8 {
            let bits = i32::from((set.0 >> (16 * piece)) as u16);
            if bits == 0 {
                continue;
            }
            if piece < 2 {
                asm!(self; movd eax, xmm13)
            } else {
                asm!(self; pextrw eax, xmm13, piece)
            }
            let bits = if piece == 1 { bits << 16 } else { bits };
            match (is_written, bits.count_ones()) {
                (true, _) => asm!(self; test eax, bits; jnz =>label),
                (false, 1) => asm!(self; test eax, bits; jz =>label),
                (false, _) => asm!(self; not eax; test eax, bits; jnz =>label),
            }
        }
    }

    pub(super) fn jump_if_in_allocator(&mut self, label: DynamicLabel) {
        if self.shadow().traits().has_allocator {
            asm!(self; cmp BYTE [rbx + field!(state.views.flag_mask)], -1; jne =>label);
        }
    }
}
