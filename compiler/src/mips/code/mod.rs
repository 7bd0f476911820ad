//! Virtual code: MIPS instructions over unlimited registers, with every access to memory explicit.
//!
//! It is not in SSA form. Before allocation, a register that could be allocated appears by its real name only in a run
//! of copies next to the entry, a call or a return, and no edge is critical. Allocation gives back the same form with
//! real registers only. Delay slots come last of all, and are not part of it.
//!
//! It has a text form, which [`Printer`] writes and [`parse`] reads. [`super::verify`] lists its invariants.

mod instruction;
mod parse;
mod print;
mod register;
mod resources;

use smallvec::{SmallVec, smallvec};

pub use crate::graph::BlockId;
pub use instruction::{
    Address, Call, Constant, Fault, Immediate, Instruction, Label, Memory, Object, Operation, fits_signed,
};
pub use parse::parse;
pub use print::Printer;
pub use register::{Class, Kind, Register, RegisterSet};

use crate::graph::Graph;
use crate::ids::{Id, Table, define_id};
use crate::program::{Location, SymbolId, Variable};

define_id!(SlotId, "slot");
define_id!(TableId, "table");

#[derive(Clone, Debug)]
pub struct Function {
    pub symbol: SymbolId,
    /// Every block can be reached from [`Self::ENTRY`], to which none leads.
    pub blocks: Table<BlockId, Block>,
    /// The table begins with the physical registers.
    pub registers: Table<Register, RegisterInfo>,
    pub slots: Table<SlotId, Slot>,
    /// Each spill slot with each value that it holds at some time, for people to read.
    pub spilled: Vec<(SlotId, Register)>,
    /// Each entry is a position among the successors of the block that jumps through the table.
    pub tables: Table<TableId, Vec<u32>>,
    /// The register from which slots are reached. It is `$sp`, or `$fp` if `$sp` moves.
    pub frame_base: Register,
    /// The registers that must not be allocated.
    pub reserved: RegisterSet,
    /// The registers that the caller expects back unchanged. Each one that is written costs a save and a restore.
    pub callee_saved: RegisterSet,
    /// The function calls `setjmp`, or another function that can return twice.
    pub returns_twice: bool,
    /// How much a cycle in each call is worth beside the size of the code. It is 1 unless a profile tells.
    pub importance: f32,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// The last instruction is a terminator.
    pub instructions: Vec<Instruction>,
    /// No block is listed twice.
    pub successors: SmallVec<[BlockId; 2]>,
    /// How often the block runs for each call of the function.
    pub frequency: f32,
    pub loop_depth: u32,
    /// The labels here whose addresses are taken.
    pub labels: Vec<SymbolId>,
    /// The block of three-address code that begins here. Selection may have made further blocks from the same one.
    pub origin: Option<BlockId>,
}

#[derive(Clone, Debug)]
pub struct RegisterInfo {
    pub kind: Kind,
    /// The variable in the source that it holds.
    pub name: Option<Box<str>>,
}

/// A piece of the activation record.
#[derive(Clone, Debug)]
pub struct Slot {
    pub size: u32,
    pub align: u32,
    pub purpose: Purpose,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    Variable(Variable),
    Spill,
    /// Keeps the caller's value of a register.
    Saved(Register),
    /// Lies this far above the caller's `$sp`, and may be the home of a parameter.
    Incoming(i32, Option<Variable>),
    /// Stands for the end of the space for outgoing arguments, and has the size of that.
    AboveOutgoing,
}

impl Function {
    pub const ENTRY: BlockId = BlockId::ENTRY;

    /// Makes a function with no blocks.
    pub fn new(symbol: SymbolId, reserved: RegisterSet, callee_saved: RegisterSet) -> Self {
        let physical = |number| RegisterInfo { kind: if number < 32 { Kind::Word } else { Kind::Double }, name: None };
        Self {
            symbol,
            blocks: Table::new(),
            registers: (0..Register::FIRST_VIRTUAL).map(physical).collect(),
            slots: Table::new(),
            spilled: Vec::new(),
            tables: Table::new(),
            frame_base: Register::SP,
            reserved,
            callee_saved,
            returns_twice: false,
            importance: 1.0,
        }
    }

    pub fn new_register(&mut self, kind: Kind) -> Register {
        self.registers.push(RegisterInfo { kind, name: None })
    }

    /// Makes a new register of the same kind, for the same variable.
    pub fn new_register_like(&mut self, register: Register) -> Register {
        self.registers.push(self.registers[register].clone())
    }

    pub fn kind(&self, register: Register) -> Kind {
        self.registers[register].kind
    }

    pub fn class(&self, register: Register) -> Class {
        self.kind(register).class()
    }

    pub fn virtual_registers(&self) -> impl Iterator<Item = Register> + Clone + use<> {
        (Register::FIRST_VIRTUAL as usize..self.registers.len()).map(Register::new)
    }

    pub fn new_spill_slot(&mut self, kind: Kind) -> SlotId {
        self.slots.push(Slot { size: kind.size(), align: kind.size(), purpose: Purpose::Spill })
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.values().flat_map(|block| &block.instructions)
    }

    pub fn predecessors(&self) -> Table<BlockId, SmallVec<[BlockId; 2]>> {
        let mut predecessors = Table::filled(SmallVec::new(), self.blocks.len());
        for (id, block) in self.blocks.iter() {
            for &successor in &block.successors {
                predecessors[successor].push(id);
            }
        }
        predecessors
    }

    /// Puts an empty block on the edge to the successor at `position`.
    pub fn split_edge(&mut self, from: BlockId, position: usize) -> BlockId {
        let to = self.blocks[from].successors[position];
        let (source, target) = (&self.blocks[from], &self.blocks[to]);
        let mut middle = Block::new(source.frequency.min(target.frequency), source.loop_depth.min(target.loop_depth));
        middle.jump(to, Location::NONE);
        let middle = self.blocks.push(middle);
        self.blocks[from].successors[position] = middle;
        middle
    }
}

impl Graph for Function {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.blocks[block].successors.iter().copied()
    }
}

impl Block {
    /// Makes a block with no instructions yet.
    pub fn new(frequency: f32, loop_depth: u32) -> Self {
        Self {
            instructions: Vec::new(),
            successors: SmallVec::new(),
            frequency,
            loop_depth,
            labels: Vec::new(),
            origin: None,
        }
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, to: BlockId, location: Location) {
        self.instructions.push(Instruction::bare(Operation::Jump, location));
        self.successors = smallvec![to];
    }

    pub fn terminator(&self) -> &Instruction {
        self.instructions.last().expect("a block ends with a terminator")
    }

    /// Returns the instructions before the terminator.
    pub fn body(&self) -> &[Instruction] {
        &self.instructions[..self.instructions.len() - 1]
    }

    pub fn insert_before_terminator(&mut self, instructions: impl IntoIterator<Item = Instruction>) {
        let end = self.instructions.len() - 1;
        self.instructions.splice(end..end, instructions);
    }
}
