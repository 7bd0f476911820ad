//! Defines what instructions do.
//!
//! An instruction is lowered once (`lower`) into a [`MicroOp`] of 8 bytes, in which its fields are already extracted
//! and the differences between dialects are already settled. The scoreboard and the interpreter run it through
//! `execute`, and the translator compiles it.

// A new kind of operation must be given its place in every match.
#![deny(clippy::wildcard_enum_match_arm)]

mod execute;
pub(crate) mod fpu;
mod lower;
mod softfloat;

#[cfg(translator)]
pub(crate) use execute::execute_fallback;
pub(crate) use execute::{Decision, Interruption, execute};
pub(crate) use lower::{IsaVariant, written_by};

use crate::cpu::{Cpu, LINKED, Slot};
use crate::timing::DataAccess;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct MicroOp {
    pub kind: Kind,
    /// The destination, or a store's data.
    pub d: Slot,
    pub s: Slot,
    pub t: Slot,
    pub immediate: u32,
}

/// The kind of a micro-operation. One that is named after an instruction does the same: `d = s op t`, or
/// `d = s op immediate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    Add,
    Addi,
    Sub,
    Addu,
    /// This also serves for every move and every load of a constant.
    Addiu,
    Subu,
    And,
    Andi,
    Or,
    Ori,
    Xor,
    Xori,
    Nor,
    Slt,
    Slti,
    Sltu,
    Sltiu,
    Sll,
    Srl,
    Sra,
    Rotr,
    Sllv,
    Srlv,
    Srav,
    Rotrv,
    Clz,
    Clo,
    /// `t` is the position of the bit field, and `immediate` is its mask in the result.
    Ext,
    /// The operands are the same as for `Ext`.
    Ins,
    Seb,
    Seh,
    Wsbh,
    Movz,
    Movn,
    MovzPair,
    MovnPair,
    Mult,
    Multu,
    Madd,
    Maddu,
    Msub,
    Msubu,
    Mul,
    /// The `mul` of SPIM and MARS, which also leaves the product in HI and LO.
    MulAndMult,
    /// `immediate` is 1 if a zero divisor interrupts the operation, which leaves HI and LO unchanged.
    Div,
    Divu,

    Lb,
    Lbu,
    Lh,
    Lhu,
    Lw,
    Lwl,
    Lwr,
    Ll,
    /// `t` has the bits of the address that must be zero.
    LoadPair,
    Sb,
    Sh,
    Sw,
    Swl,
    Swr,
    /// `t` is 1 if the store succeeds even without an `ll`.
    Sc,
    StorePair,
    /// The four indexed accesses use the address `(s + t) & immediate`.
    LoadIndexed,
    LoadPairIndexed,
    StoreIndexed,
    StorePairIndexed,
    /// A `sw $fp` on the stack, under a convention that has a control link.
    PushLink,

    /// This is `Addiu` into `$sp`, and the next is `Addi`. Both also track the stack's depth.
    AddiuStack,
    AddiStack,
    /// Any other instruction that writes `$sp`. `immediate` is its word.
    WriteStack,

    Beq,
    Bne,
    Blez,
    Bgtz,
    Bltz,
    Bgez,
    /// A branch-likely, or a branch that links. `d` has the bits of [`test`], and `immediate` is the return point.
    OtherBranch,
    /// Writes the return point, `immediate`, to `d`.
    Jump,
    JumpRegister,

    /// Compares `s` with `t + immediate`. `d` has the bits of [`test`].
    TrapIf,
    /// `immediate` is a packed [`fpu::FloatOp`].
    Float,
    /// `immediate` is the number of the control register.
    Cfc1,
    Ctc1,
    /// The operation interrupts execution, so that the system can emulate or refuse it.
    Privileged,
}

/// Expands to a pattern for all the kinds in some groups, so that a match can be exhaustive and still be short.
macro_rules! kinds {
    // These only write their destination, and cannot fail.
    (computations) => {
        Kind::Addu | Kind::Addiu | Kind::Subu | Kind::And | Kind::Andi | Kind::Or | Kind::Ori | Kind::Xor | Kind::Xori
            | Kind::Nor | Kind::Slt | Kind::Slti | Kind::Sltu | Kind::Sltiu | Kind::Sll | Kind::Srl | Kind::Sra
            | Kind::Rotr | Kind::Sllv | Kind::Srlv | Kind::Srav | Kind::Rotrv | Kind::Clz | Kind::Clo | Kind::Ext
            | Kind::Ins | Kind::Seb | Kind::Seh | Kind::Wsbh | Kind::Movz | Kind::Movn | Kind::Mul
    };
    (trapping) => { Kind::Add | Kind::Addi | Kind::Sub | Kind::TrapIf };
    (products) => { Kind::Mult | Kind::Multu | Kind::Madd | Kind::Maddu | Kind::Msub | Kind::Msubu | Kind::MulAndMult };
    (pair_moves) => { Kind::MovzPair | Kind::MovnPair };
    (loads) => {
        Kind::Lb | Kind::Lbu | Kind::Lh | Kind::Lhu | Kind::Lw | Kind::Lwl | Kind::Lwr | Kind::Ll | Kind::LoadPair
            | Kind::LoadIndexed | Kind::LoadPairIndexed
    };
    (stores) => {
        Kind::Sb | Kind::Sh | Kind::Sw | Kind::Swl | Kind::Swr | Kind::Sc | Kind::StorePair | Kind::StoreIndexed
            | Kind::StorePairIndexed | Kind::PushLink
    };
    // These are among the loads and stores, and move one integer register or single.
    (simple_accesses) => { Kind::Lb | Kind::Lbu | Kind::Lh | Kind::Lhu | Kind::Lw | Kind::Sb | Kind::Sh | Kind::Sw };
    (stack_writes) => { Kind::AddiuStack | Kind::AddiStack | Kind::WriteStack };
    (branches) => { Kind::Beq | Kind::Bne | Kind::Blez | Kind::Bgtz | Kind::Bltz | Kind::Bgez | Kind::OtherBranch };
    (jumps) => { Kind::Jump | Kind::JumpRegister };
    // Translated code leaves these to Rust, always or for some operands.
    (fallbacks) => { Kind::Div | Kind::Divu | Kind::Float | Kind::Cfc1 | Kind::Ctc1 | Kind::Privileged };
    ($($group:ident),+) => { $(kinds!($group))|+ };
}

pub(crate) use kinds;

/// The most bytes that a load or store moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    Byte = 1,
    Half = 2,
    Word = 4,
    Pair = 8,
}

/// The bits that describe a comparison. It holds if the bit for the actual order of its operands is set.
pub(crate) mod test {
    pub const LESS: u8 = 1;
    pub const EQUAL: u8 = 2;
    pub const GREATER: u8 = 4;
    pub const UNSIGNED: u8 = 8;
    /// The delay slot runs only if the branch is taken.
    pub const LIKELY: u8 = 16;
    pub const LINKS_IF_TAKEN: u8 = 32;
    pub const LINKS_IF_NOT_TAKEN: u8 = 64;

    pub fn holds(bits: u8, left: u32, right: u32) -> bool {
        let order = if bits & UNSIGNED != 0 { left.cmp(&right) } else { (left as i32).cmp(&(right as i32)) };
        bits >> (order as i8 + 1) & 1 != 0
    }
}

impl MicroOp {
    /// Packs the operation into 64 bits, as a little-endian host would pass it in a register.
    #[cfg(translator)]
    pub fn to_bits(self) -> u64 {
        u64::from(u32::from_le_bytes([self.kind as u8, self.d, self.s, self.t])) | u64::from(self.immediate) << 32
    }

    /// Returns the same operation without the tracking of the stack's depth.
    pub fn plain(self) -> Self {
        match self.kind {
            Kind::AddiuStack => Self { kind: Kind::Addiu, ..self },
            Kind::AddiStack => Self { kind: Kind::Addi, ..self },
            Kind::WriteStack => self.unwrapped(),
            kinds!(computations, trapping, products, pair_moves, loads, stores, branches, jumps, fallbacks) => self,
        }
    }

    pub fn is_indexed(self) -> bool {
        matches!(self.kind, Kind::LoadIndexed | Kind::LoadPairIndexed | Kind::StoreIndexed | Kind::StorePairIndexed)
    }

    pub fn is_conditional_branch(self) -> bool {
        matches!(self.kind, kinds!(branches))
    }

    /// Returns the width of a plain load or store, and how many low bits of its address must be zero.
    #[inline]
    fn memory_operand(self) -> Option<(Width, u8)> {
        use Kind::*;
        match self.kind {
            Lb | Lbu | Sb => Some((Width::Byte, 0)),
            Lh | Lhu | Sh => Some((Width::Half, 1)),
            Lwl | Lwr | Swl | Swr => Some((Width::Word, 0)),
            Lw | Ll | Sw | Sc | PushLink | LoadIndexed | StoreIndexed => Some((Width::Word, 2)),
            LoadPairIndexed | StorePairIndexed => Some((Width::Pair, 3)),
            LoadPair | StorePair => Some((Width::Pair, self.t.count_ones() as u8)),
            kinds!(computations, trapping, products, pair_moves, stack_writes, branches, jumps, fallbacks) => None,
        }
    }

    #[cfg(translator)]
    pub fn width(self) -> Width {
        self.memory_operand().expect("only a load or a store has a width").0
    }

    /// Returns how many low bits of the operation's address must be zero.
    #[cfg(translator)]
    pub fn aligned_bits(self) -> u8 {
        self.memory_operand().map_or(0, |(_, bits)| bits)
    }

    /// Returns the memory that the operation is about to load from or store to, if any.
    #[inline]
    pub fn data_access(self, cpu: &Cpu) -> Option<DataAccess> {
        let op = self.plain();
        let (width, _) = op.memory_operand().filter(|_| op.kind != Kind::Sc || op.sc_succeeds(cpu))?;
        let address = match op.is_indexed() {
            true => cpu[op.s].wrapping_add(cpu[op.t]) & op.immediate,
            false => cpu[op.s].wrapping_add(op.immediate),
        };
        Some(DataAccess { address, is_pair: width == Width::Pair })
    }

    fn sc_succeeds(self, cpu: &Cpu) -> bool {
        self.t == 1 || cpu[LINKED] == 1
    }
}
