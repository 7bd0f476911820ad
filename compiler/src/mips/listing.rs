//! A listing holds a function's code in the order in which it will lie in memory. It is made of *pieces*, which are
//! basic blocks that also end at each call: straight code, then at most one jump with its delay slot.

use mipskit_isa::{Op, ResourceSet};
use smallvec::SmallVec;

use super::code::{Instruction, Operation, Register, RegisterSet, TableId};
use crate::graph::Lists;
use crate::ids::{Table, define_id};
use crate::program::SymbolId;

define_id!(PieceId, "");

#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub labels: Vec<SymbolId>,
    pub body: Vec<Instruction>,
    /// A branch, a jump, a call or a return.
    pub jump: Option<Instruction>,
    /// The instruction in the delay slot. It runs after the jump has read its registers, whichever way the jump goes.
    pub slot: Option<Instruction>,
    /// Where the jump may lead within the function.
    pub targets: SmallVec<[PieceId; 2]>,
    /// The piece that follows in memory, if this one can run into it.
    pub next: Option<PieceId>,
    pub frequency: f32,
    /// The probability that a branch is taken.
    pub taken: f32,
}

pub struct Listing {
    pub pieces: Table<PieceId, Piece>,
    /// The pieces that no other runs into, in the order of memory. The function starts at the first.
    pub heads: Vec<PieceId>,
    pub tables: Table<TableId, Vec<PieceId>>,
}

impl Piece {
    pub fn successors(&self) -> impl Iterator<Item = PieceId> {
        self.targets.iter().copied().chain(self.next)
    }

    /// Returns the successors, each with the probability of going there.
    pub fn ways(&self) -> impl Iterator<Item = (PieceId, f32)> {
        let taken = if self.is_branch() { self.taken } else { 1.0 / self.targets.len().max(1) as f32 };
        let untaken = if self.is_branch() { 1.0 - self.taken } else { 1.0 };
        self.targets.iter().map(move |&target| (target, taken)).chain(self.next.map(|next| (next, untaken)))
    }

    /// Returns the instructions in the order of memory.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.body.iter().chain(&self.jump).chain(&self.slot)
    }

    /// Puts an instruction at a position in the body, or in the empty delay slot if there is no position.
    pub fn insert(&mut self, position: Option<usize>, instruction: Instruction) {
        match position {
            Some(position) => self.body.insert(position, instruction),
            None => self.slot = Some(instruction),
        }
    }

    pub fn ends_with(&self, test: impl Fn(Operation) -> bool) -> bool {
        self.jump.is_some_and(|jump| test(jump.operation))
    }

    pub fn is_branch(&self) -> bool {
        self.ends_with(|operation| matches!(operation, Operation::Branch(..)))
    }

    /// Returns the target of an unconditional jump that ends the piece.
    pub fn sole_target(&self) -> Option<PieceId> {
        self.ends_with(|operation| operation == Operation::Jump).then(|| self.targets[0])
    }
}

/// Returns the branch that is taken exactly when this one is not.
pub fn inverted(mut branch: Instruction) -> Instruction {
    const OPPOSITES: [(Op, Op); 4] =
        [(Op::Beq, Op::Bne), (Op::Bltz, Op::Bgez), (Op::Blez, Op::Bgtz), (Op::Bc1t, Op::Bc1f)];
    if let Operation::Branch(op, _) = &mut branch.operation {
        let (one, other) =
            OPPOSITES.into_iter().find(|pair| pair.0 == *op || pair.1 == *op).expect("a branch has an opposite");
        *op = if *op == one { other } else { one };
    }
    branch
}

impl Listing {
    /// Adds a piece for `before` to run into.
    pub fn append(&mut self, before: PieceId, piece: Piece) -> PieceId {
        let id = self.pieces.push(piece);
        self.pieces[before].next = Some(id);
        id
    }

    /// Returns the pieces that can be reached, in the order of memory.
    pub fn order(&self) -> Vec<PieceId> {
        let mut is_reached = Table::filled(false, self.pieces.len());
        let labelled = self.pieces.ids().filter(|&id| !self.pieces[id].labels.is_empty());
        let mut work: Vec<PieceId> = labelled.chain([self.heads[0]]).collect();
        while let Some(id) = work.pop() {
            if !std::mem::replace(&mut is_reached[id], true) {
                work.extend(self.pieces[id].successors());
            }
        }
        let run = |&head: &PieceId| std::iter::successors(Some(head), |&id| self.pieces[id].next);
        self.heads.iter().flat_map(run).filter(|&id| is_reached[id]).collect()
    }

    /// Counts the edges that lead to each of the pieces in `order`. The entry and a label count as one.
    pub fn ways_in(&self, order: &[PieceId]) -> Table<PieceId, u32> {
        let mut ways_in = Table::filled(0, self.pieces.len());
        for &id in order {
            self.pieces[id].successors().for_each(|successor| ways_in[successor] += 1);
            ways_in[id] += u32::from(id == order[0] || !self.pieces[id].labels.is_empty());
        }
        ways_in
    }

    /// Returns every register that the function or its callees may write on the way to a return.
    pub fn changes(&self) -> RegisterSet {
        let of_one = |instruction: &Instruction| {
            let ResourceSet(written) = instruction.writes();
            let by_callee = match instruction.operation {
                Operation::Call(call) | Operation::TailCall(call) => call.clobbers,
                _ => RegisterSet::EMPTY,
            };
            RegisterSet(written as u64) | by_callee
        };
        let links = self.pieces.iter().flat_map(|(id, piece)| piece.successors().map(move |to| (to, id)));
        let sources = Lists::group(self.pieces.len(), &Vec::from_iter(links));
        let leaves = |operation| matches!(operation, Operation::Return(_) | Operation::TailCall(_));
        let mut work: Vec<PieceId> = self.pieces.ids().filter(|&id| self.pieces[id].ends_with(leaves)).collect();
        let mut returns = Table::filled(false, self.pieces.len());
        while let Some(id) = work.pop() {
            if !std::mem::replace(&mut returns[id], true) {
                work.extend(sources.of(id));
            }
        }
        let all = returns.ids().filter(|&id| returns[id]).flat_map(|id| self.pieces[id].instructions()).map(of_one);
        all.fold(RegisterSet::of(Register::RA), |all, next| all | next)
    }
}
