//! What the table says about an operation, whatever its operands, and the index that finds it from a word.

use std::fmt;

use crate::table::{ROWS, Row};
use crate::{Class, Field, Op, ResourceSet};

/// How an instruction chooses the next one. Every kind but `Next` has a delay slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    Branch,
    /// A branch that skips its delay slot when it is not taken.
    BranchLikely,
    Jump,
    JumpRegister,
}

impl Op {
    const fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub const fn mnemonic(self) -> &'static str {
        self.row().mnemonic
    }

    /// Says what the instruction does. Operands are named as in [`Self::syntax`], between backticks.
    pub const fn help(self) -> &'static str {
        self.row().help.trim_ascii_start()
    }

    /// Shows how the instruction is written, with a name for each operand: `addi $rt, $rs, constant`.
    pub fn syntax(self) -> String {
        let names: Vec<_> = self.operands().iter().map(|operand| operand.name()).collect();
        format!("{self} {}", names.join(", ")).trim_end().to_owned()
    }

    /// Returns the heading under which the manual lists the instruction.
    pub const fn group(self) -> &'static str {
        self.row().group
    }

    /// Returns the encoding with every operand zero.
    pub const fn bits(self) -> u32 {
        self.row().bits
    }

    /// Returns the operands in the order in which they are written.
    pub const fn operands(self) -> &'static [crate::Operand] {
        self.row().operands
    }

    pub const fn class(self) -> Class {
        self.row().class
    }

    /// Returns the registers that are read although no operand names them, such as HI for `mfhi`.
    pub const fn implicit_reads(self) -> ResourceSet {
        self.row().reads
    }

    /// Returns the registers that are written although no operand names them, such as `$ra` for `jal`.
    pub const fn implicit_writes(self) -> ResourceSet {
        self.row().writes
    }

    pub const fn flow(self) -> Flow {
        self.row().flow
    }

    pub const fn has_delay_slot(self) -> bool {
        !matches!(self.flow(), Flow::Next)
    }

    /// Returns whether this is a branch or jump that saves a return address.
    pub const fn links(self) -> bool {
        self.has_delay_slot() && !self.implicit_writes().is_empty() || matches!(self, Self::Jalr | Self::JalrHb)
    }

    /// Returns the most bytes that a load or store moves, or 0 for any other instruction.
    pub const fn memory_bytes(self) -> u32 {
        self.row().bytes as u32
    }

    /// Returns the four condition bits of `c.cond.fmt`. The comparison is true for unordered operands if bit 0 is set,
    /// for equal ones if bit 1 is, and for a lesser first operand if bit 2 is. Bit 3 makes a quiet NaN invalid.
    pub const fn compare_condition(self) -> u8 {
        self.bits() as u8 & 15
    }

    /// Returns the operation that `word` encodes. Fields that the operation does not use must be zero.
    pub fn decode(word: u32) -> Option<Self> {
        let mut candidate = INDEX.first[key(word)];
        while let Some(op) = candidate {
            if word & INDEX.fixed[op as usize] == op.bits() {
                return Some(op);
            }
            candidate = INDEX.next[op as usize];
        }
        None
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.mnemonic())
    }
}

/// Combines the major opcode of `word` with the field that tells most of the operations under that opcode apart.
const fn key(word: u32) -> usize {
    let function = word & 63;
    let (group, member) = match word >> 26 {
        0 => (1, function),
        1 => (2, Field::RT.get(word)),
        17 => match Field::RS.get(word) {
            16 => (3, function),
            17 => (4, function),
            format => (5, format),
        },
        19 => (6, function),
        28 => (7, function),
        31 => (8, function),
        opcode => (0, opcode),
    };
    (group * 64 + member) as usize
}

/// A hash table for decoding. Each [`key`] leads to a linked list of the few operations that have that key.
struct Index {
    first: [Option<Op>; 9 * 64],
    next: [Option<Op>; Op::ALL.len()],
    /// For each operation, the bits that no operand fills and that a word must therefore match.
    fixed: [u32; Op::ALL.len()],
}

static INDEX: Index = {
    let mut index = Index { first: [None; _], next: [None; _], fixed: [!0; _] };
    let mut row = Op::ALL.len();
    while row > 0 {
        row -= 1;
        let op = Op::ALL[row];
        index.next[row] = index.first[key(op.bits())];
        index.first[key(op.bits())] = Some(op);
        let mut operands = op.operands();
        while let [operand, rest @ ..] = operands {
            index.fixed[row] &= !operand.mask();
            operands = rest;
        }
        if matches!(op, Op::Clz | Op::Clo) {
            // These two repeat their destination in field rt.
            index.fixed[row] &= !Field::RT.mask();
        }
    }
    index
};
