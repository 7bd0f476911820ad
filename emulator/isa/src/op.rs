//! What the table says about an operation, whatever its operands, and the index that finds it from a word.

use std::fmt;

use crate::table::{ROWS, Row};
use crate::{Class, Field, Op, ResourceSet};

/// How an instruction chooses the next one. All but `Next` have a delay slot.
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

    /// What it does, in a sentence or two. Operands are named as in [`Self::syntax`], between backticks.
    pub const fn help(self) -> &'static str {
        self.row().help.trim_ascii_start()
    }

    /// How it is written, with a name for each operand: `addi $rt, $rs, constant`.
    pub fn syntax(self) -> String {
        let names: Vec<_> = self.operands().iter().map(|operand| operand.name()).collect();
        format!("{self} {}", names.join(", ")).trim_end().to_owned()
    }

    /// Returns the heading under which the manual lists the instruction.
    pub const fn group(self) -> &'static str {
        self.row().group
    }

    /// The encoding with every operand zero.
    pub const fn bits(self) -> u32 {
        self.row().bits
    }

    /// In the order in which they are written.
    pub const fn operands(self) -> &'static [crate::Operand] {
        self.row().operands
    }

    pub const fn class(self) -> Class {
        self.row().class
    }

    /// What is read though no operand names it: HI and LO.
    pub const fn implicit_reads(self) -> ResourceSet {
        self.row().reads
    }

    /// What is written though no operand names it: HI, LO and `$ra`.
    pub const fn implicit_writes(self) -> ResourceSet {
        self.row().writes
    }

    pub const fn flow(self) -> Flow {
        self.row().flow
    }

    pub const fn has_delay_slot(self) -> bool {
        !matches!(self.flow(), Flow::Next)
    }

    /// Whether it is a branch or jump that saves a return address.
    pub const fn links(self) -> bool {
        self.has_delay_slot() && !self.implicit_writes().is_empty() || matches!(self, Self::Jalr | Self::JalrHb)
    }

    /// How many bytes a load or store moves at most; 0 for anything else.
    pub const fn memory_bytes(self) -> u32 {
        self.row().bytes as u32
    }

    /// The condition of `c.cond.fmt`: 1 is true if unordered, 2 if equal, 4 if less; 8 signals on a quiet NaN.
    pub const fn compare_condition(self) -> u8 {
        self.bits() as u8 & 15
    }

    /// The operation that `word` encodes. Fields that the operation does not use must be zero.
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

/// The major opcode, and the field that tells most of the operations under it apart.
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

/// For each key, a chain of the few operations that have it.
struct Index {
    first: [Option<Op>; 9 * 64],
    next: [Option<Op>; Op::ALL.len()],
    /// The bits that no operand fills.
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
