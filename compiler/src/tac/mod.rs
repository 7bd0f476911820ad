//! Three-address code: basic blocks of instructions that each do one thing to at most a few operands.
//!
//! One representation serves for two forms. In *plain* form a temporary may be assigned many times. In *SSA* form it
//! is assigned once, at a place that dominates its uses, and values meet at the *parameters* of a block, to which each
//! edge passes arguments, all at once. A parameter is a φ-function whose operands travel with the edges.

mod coalesce;
pub mod edit;
mod instruction;
mod interpret;
mod likelihood;
mod lower;
mod parse;
mod print;
pub mod profile;
pub mod references;
pub mod ssa;
mod terminator;
mod verify;
pub mod wide;

use std::sync::Arc;

pub use crate::graph::BlockId;
pub use instruction::{Address, Call, Instruction, Operand, Operation};
pub use interpret::{Host, Memory, Stop, interpret};
pub use likelihood::Likelihood;
pub use lower::lower;
pub use parse::parse;
pub use print::{ALIAS_KINDS, View, located_lines, name_temps, show, show_linked};
pub use terminator::{Case, Condition, Edge, Terminator};
pub use verify::{Flaw, verify, verify_ssa};

use crate::graph::Graph;
use crate::ids::{Table, define_id};
use crate::program::{Attributes, Location, Signature, SymbolId, Variable};
use crate::scalar::Type;

pub type Program = crate::program::Program<Function>;

define_id!(Temp, "t");
define_id!(SlotId, "slot");

#[derive(Clone, Debug)]
pub struct Function {
    pub symbol: SymbolId,
    pub signature: Signature,
    /// Where the function finds each parameter of its signature.
    pub parameters: Vec<Incoming>,
    pub temps: Table<Temp, TempInfo>,
    pub slots: Table<SlotId, Slot>,
    /// No edge leads to [`BlockId::ENTRY`], and it has no parameters.
    pub blocks: Table<BlockId, Block>,
    pub attributes: Attributes,
    /// The function had [stray addresses](references) before the optimiser saw it, so its author answers for them.
    pub came_with_strays: bool,
    pub start: Location,
    pub end: Location,
}

/// Where a function finds a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incoming {
    Scalar(Temp),
    /// The slot holds the function's own copy of the bytes.
    Aggregate(SlotId),
}

#[derive(Clone, Debug)]
pub struct TempInfo {
    pub ty: Type,
    /// The variable of the source that it holds, for people to read. Several may share a name.
    pub name: Option<Arc<str>>,
    /// It is a `restrict` pointer. That counts only for a parameter of the function.
    pub is_restricted: bool,
}

/// Memory in the activation record.
#[derive(Clone, Debug)]
pub struct Slot {
    pub size: u32,
    pub align: u32,
    pub variable: Variable,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub parameters: Vec<Temp>,
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    /// The source location of the terminator.
    pub location: Location,
    /// The name of the block's address. Only a [`Terminator::ComputedGoto`] leads to such a block, and it has no
    /// parameters, since that edge cannot be split. It is kept even if nothing leads to it.
    pub label: Option<SymbolId>,
}

impl Block {
    pub fn new(terminator: Terminator, location: Location) -> Self {
        Self { parameters: Vec::new(), instructions: Vec::new(), terminator, location, label: None }
    }

    /// Returns the temporaries that the block assigns: its parameters, and then its instructions' results.
    pub fn definitions(&self) -> impl Iterator<Item = Temp> {
        self.parameters.iter().copied().chain(self.instructions.iter().filter_map(|instruction| instruction.result))
    }

    /// Returns the block's calls, including a tail call that ends it.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        let inner = self.instructions.iter().filter_map(|instruction| instruction.operation.as_call());
        inner.chain(self.terminator.as_call())
    }

    pub fn for_each_operand(&self, mut visit: impl FnMut(&Operand)) {
        self.instructions.iter().for_each(|instruction| instruction.operation.for_each_operand(&mut visit));
        self.terminator.for_each_operand(visit);
    }

    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        self.instructions.iter_mut().for_each(|instruction| instruction.operation.for_each_operand_mut(&mut visit));
        self.terminator.for_each_operand_mut(visit);
    }
}

impl Function {
    /// Makes a function that has no blocks or temporaries yet.
    pub fn new(symbol: SymbolId, signature: Signature, start: Location) -> Self {
        Self {
            symbol,
            signature,
            parameters: Vec::new(),
            temps: Table::new(),
            slots: Table::new(),
            blocks: Table::new(),
            attributes: Attributes::default(),
            came_with_strays: false,
            start,
            end: start,
        }
    }

    pub fn new_temp(&mut self, ty: Type) -> Temp {
        self.temps.push(TempInfo { ty, name: None, is_restricted: false })
    }

    /// Makes a new temporary with the type and name of `model`.
    pub fn temp_like(&mut self, model: Temp) -> Temp {
        self.temps.push(self.temps[model].clone())
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Temp(temp) => self.temps[temp].ty,
            Operand::Constant(value) => value.ty(),
            Operand::Symbol(..) | Operand::Slot(..) => Type::I32,
        }
    }

    pub fn scalar_parameters(&self) -> impl Iterator<Item = Temp> {
        self.parameters.iter().filter_map(|incoming| match incoming {
            Incoming::Scalar(temp) => Some(*temp),
            Incoming::Aggregate(_) => None,
        })
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.values().flat_map(|block| &block.instructions)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.blocks.values().flat_map(Block::calls)
    }

    pub fn for_each_operand(&self, mut visit: impl FnMut(&Operand)) {
        self.blocks.values().for_each(|block| block.for_each_operand(&mut visit));
    }

    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        self.blocks.values_mut().for_each(|block| block.for_each_operand_mut(&mut visit));
    }

    pub fn use_counts(&self) -> Table<Temp, u32> {
        let mut counts = Table::filled(0, self.temps.len());
        self.for_each_operand(|operand| {
            if let Operand::Temp(temp) = operand {
                counts[*temp] += 1;
            }
        });
        counts
    }

    /// Puts a new block on the `index`th edge of `from`. The edge's arguments move to the new block's jump.
    pub fn split_edge(&mut self, from: BlockId, index: usize) -> BlockId {
        let middle = BlockId(self.blocks.len() as u32);
        let edge = std::mem::replace(&mut self.blocks[from].terminator.edges_mut()[index], middle.into());
        self.blocks.push(Block::new(Terminator::Jump(edge), Location::NONE))
    }
}

impl Graph for Function {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.blocks[block].terminator.edges().iter().map(|edge| edge.target)
    }
}
