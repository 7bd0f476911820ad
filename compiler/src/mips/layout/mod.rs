//! Block layout: which block follows which, so that few jumps are run.
//!
//! The edges are taken from the most valuable down, and each joins two chains of blocks if it leads from the end of one
//! to the start of another (Pettis and Hansen, "Profile Guided Code Positioning"). With delay slots a taken branch
//! costs no more than one that is not, so all that a branch asks is that *either* successor follows it. That puts the
//! test of a loop at its bottom.
//!
//! ```text
//! top: beq i, n, out                  j top
//!      body; j top          =>  more: body
//! out:                          top:  bne i, n, more
//! ```

mod duplicate;
mod merge;

use mipskit_sort::StableSort;
use smallvec::smallvec;

use super::Pass;
use super::code::{BlockId, Function, Instruction, Operation};
use super::listing::{Listing, Piece, PieceId, inverted};
use super::unit::Unit;
use crate::graph::Cfg;
use crate::ids::Table;

/// A chain whose first block runs less often than this for each call goes after all the others.
const COLD: f32 = 0.01;
/// This share of a branch's frequency counts for its likelier edge, where a taken branch costs nothing.
const PREFERENCE: f32 = 0.05;
/// Once two blocks are one, those before them may be merged in another round.
const MERGING_ROUNDS: usize = 3;

/// Moves the function's code into a listing, and leaves its blocks empty.
pub fn run(function: &mut Function, unit: &Unit) -> Listing {
    let arranges = unit.runs(Pass::Layout);
    let mut first_edges = first_edge_probabilities(function);
    skip_empty_blocks(function, arranges);
    for _ in 0..MERGING_ROUNDS {
        if !unit.runs(Pass::CrossJumping) || !merge::run(function) {
            break;
        }
        skip_empty_blocks(function, arranges);
    }
    first_edges.grow(function.blocks.len(), 1.0);
    let cfg = Cfg::of(&*function);
    let order = match arranges {
        true => chains(function, &cfg, &first_edges, unit.is_spim()),
        false => function.blocks.ids().filter(|&block| cfg.is_reachable(block)).collect(),
    };
    let mut listing = cut_into_pieces(function, &order, &first_edges);
    if unit.runs(Pass::TailDuplication) {
        duplicate::run(&mut listing, function.importance);
    }
    listing
}

/// No edge is critical yet, so a branch's successors run as often as its edges do.
fn first_edge_probabilities(function: &Function) -> Table<BlockId, f32> {
    let of_block = |block: &super::code::Block| match block.successors[..] {
        [first, second] => {
            let [first, second] =
                [first, second].map(|successor| function.blocks[successor].frequency.max(f32::MIN_POSITIVE));
            first / (first + second)
        }
        _ => 1.0,
    };
    function.blocks.values().map(of_block).collect()
}

/// Sends each edge past the blocks that only jump. Without `all`, those that stand for a line of source are kept.
fn skip_empty_blocks(function: &mut Function, all: bool) {
    let mut destinations: Table<BlockId, BlockId> = function.blocks.ids().collect();
    // Blocks are in reverse postorder, so a forward edge finds its end already known, and no cycle is followed.
    for id in function.blocks.ids().skip(1).rev() {
        let block = &mut function.blocks[id];
        if let [Instruction { operation: Operation::Jump, location, .. }] = block.instructions[..]
            && (all || !location.is_known())
        {
            destinations[id] = destinations[block.successors[0]];
            let labels = std::mem::take(&mut block.labels);
            function.blocks[destinations[id]].labels.extend(labels);
        }
    }
    for block in function.blocks.values_mut() {
        block.successors.iter_mut().for_each(|successor| *successor = destinations[*successor]);
        if let (Operation::Branch(..), &[first, second]) = (block.terminator().operation, &block.successors[..])
            && first == second
        {
            let location = block.terminator().location;
            block.instructions.pop();
            block.jump(first, location);
        }
    }
}

fn chains(function: &Function, cfg: &Cfg, first_edges: &Table<BlockId, f32>, taken_costs: bool) -> Vec<BlockId> {
    let mut edges = Vec::new();
    for (id, block) in function.blocks.iter().filter(|&(id, _)| cfg.is_reachable(id)) {
        let shares = [first_edges[id], 1.0 - first_edges[id]];
        let is_private = |to: BlockId| cfg.predecessors(to).len() == 1;
        let has_private = block.successors.iter().any(|&to| is_private(to));
        for (&to, share) in block.successors.iter().zip(shares) {
            let worth = match block.terminator().operation {
                Operation::Jump => 1.0,
                Operation::Branch(..) if taken_costs => share,
                // The branch can always run into a successor that only it leads to, so another block may have this one.
                Operation::Branch(..) if has_private && !is_private(to) => share * PREFERENCE,
                Operation::Branch(..) => shares[0].min(shares[1]) * (1.0 - PREFERENCE) + share * PREFERENCE,
                _ => continue,
            };
            edges.push((block.frequency * worth, id, to));
        }
    }
    edges.stable_sort_by(|first, second| second.0.total_cmp(&first.0));

    let mut follower = Table::filled(None, function.blocks.len());
    let mut is_head = Table::filled(true, function.blocks.len());
    // The first and the last block of each chain each name the other.
    let mut other_end: Table<BlockId, BlockId> = function.blocks.ids().collect();
    for (_, from, to) in edges {
        if follower[from].is_none() && is_head[to] && other_end[from] != to {
            let (head, tail) = (other_end[from], other_end[to]);
            (follower[from], is_head[to], other_end[head], other_end[tail]) = (Some(to), false, tail, head);
        }
    }
    let mut heads: Vec<BlockId> = function.blocks.ids().filter(|&id| is_head[id] && cfg.is_reachable(id)).collect();
    heads.stable_sort_by_key(|&head| function.blocks[head].frequency < COLD);
    heads.into_iter().flat_map(|head| std::iter::successors(Some(head), |&block| follower[block])).collect()
}

/// The first piece of each block has the block's number.
fn cut_into_pieces(function: &mut Function, order: &[BlockId], first_edges: &Table<BlockId, f32>) -> Listing {
    let mut listing = Listing {
        pieces: Table::filled(Piece::default(), function.blocks.len()),
        heads: Vec::new(),
        tables: Table::filled(Vec::new(), function.tables.len()),
    };
    let mut is_run_into = false;
    for (position, &id) in order.iter().enumerate() {
        let block = &mut function.blocks[id];
        let (frequency, mut current) = (block.frequency, PieceId(id.0));
        listing.heads.extend((!is_run_into).then_some(current));
        listing.pieces[current] = Piece { labels: std::mem::take(&mut block.labels), frequency, ..Piece::default() };
        let mut instructions = std::mem::take(&mut block.instructions);
        let terminator = instructions.pop().expect("a block ends with a terminator");
        for instruction in instructions {
            if instruction.is_call() {
                listing.pieces[current].jump = Some(instruction);
                current = listing.append(current, Piece { frequency, ..Piece::default() });
            } else {
                listing.pieces[current].body.push(instruction);
            }
        }

        let successors: Vec<PieceId> = block.successors.iter().map(|successor| PieceId(successor.0)).collect();
        let follower = order.get(position + 1).map(|block| PieceId(block.0));
        let piece = &mut listing.pieces[current];
        match terminator.operation {
            Operation::Jump if follower == Some(successors[0]) => piece.next = follower,
            Operation::Branch(..) => {
                (piece.jump, piece.targets, piece.taken) =
                    (Some(terminator), smallvec![successors[0]], first_edges[id]);
                current = listing.complete_branch(current, successors[1], follower);
            }
            Operation::Unreachable => {}
            operation => {
                if let Operation::JumpRegister(Some(table)) = operation {
                    listing.tables[table] =
                        function.tables[table].iter().map(|&entry| successors[entry as usize]).collect();
                }
                (piece.jump, piece.targets) = (Some(terminator), successors.into());
            }
        }
        is_run_into = listing.pieces[current].next.is_some();
    }
    listing
}

impl Listing {
    /// Exchanges the ways of a branch whose other way is to be `otherwise`, and gives the new other way.
    fn invert(&mut self, id: PieceId, otherwise: PieceId) -> PieceId {
        let piece = &mut self.pieces[id];
        (piece.jump, piece.taken) = (piece.jump.map(inverted), 1.0 - piece.taken);
        std::mem::replace(&mut piece.targets[0], otherwise)
    }

    /// Makes a branch go to `otherwise` when it is not taken: by running into `follower` if either way leads there, or
    /// else by a jump on the less likely way. Gives the last piece.
    fn complete_branch(&mut self, id: PieceId, mut otherwise: PieceId, follower: Option<PieceId>) -> PieceId {
        let piece = &self.pieces[id];
        if follower != Some(otherwise) && (follower == Some(piece.targets[0]) || piece.taken < 0.5) {
            otherwise = self.invert(id, otherwise);
        }
        let piece = &mut self.pieces[id];
        if follower == Some(otherwise) {
            piece.next = follower;
            return id;
        }
        let jump = piece.jump.map(|branch| Instruction::bare(Operation::Jump, branch.location));
        let frequency = piece.frequency * (1.0 - piece.taken);
        self.append(id, Piece { jump, targets: smallvec![otherwise], frequency, ..Piece::default() })
    }
}
