//! Jump threading: where an edge into a join settles a branch a little further on, it gets its own copy of the path to
//! that branch, and the copy goes straight on. This undoes the flags and result codes that inlining leaves behind.
//!
//! ```text
//! left:   jump join(0)                      left:  jump no
//! right:  jump join(x)                 =>   right: if x != 0 goto yes else no
//! join(f): if f != 0 goto yes else no
//! ```

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graph::Flow;
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Expression, cost, implication};
use crate::scalar::{BinaryOp, Comparison};
use crate::tac::{Block, BlockId, Case, Condition, Edge, Function, Likelihood, Operand, Temp, Terminator};

/// An edge that runs at least this often for each call is worth a copy of this many instructions.
const ALLOWANCES: [(f32, u32); 3] = [(0.5, 14), (0.03, 8), (0.0, 3)];
/// The size of a branch that stays in the copy.
const BRANCH_SIZE: u32 = 2;
const MAX_PATH_BLOCKS: usize = 4;
/// A path follows an open branch only along an edge that is at least this likely.
const MIN_PROBABILITY: f32 = 0.25;

/// A block on a path, and the edge by which the path leaves it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Hop {
    block: BlockId,
    edge: usize,
    /// The block can take no other edge on this path.
    is_settled: bool,
}

type Path = SmallVec<[Hop; MAX_PATH_BLOCKS]>;

pub fn run(function: &mut Function, _: &Context) -> bool {
    if function.blocks.len() < 4 {
        return false;
    }
    let flow = Flow::of(function);
    let Flow { cfg, dominators, .. } = &flow;
    let size = |id: BlockId| {
        let block = &function.blocks[id];
        // A copy of a header would be a second way into its loop.
        let is_header = cfg.predecessors(id).iter().any(|&from| cfg.position(from) >= cfg.position(id));
        let goes_on =
            matches!(block.terminator, Terminator::Jump(_) | Terminator::Branch { .. } | Terminator::Switch { .. });
        (goes_on && !is_header && block.label.is_none())
            .then(|| block.instructions.iter().map(|instruction| cost::operation_size(&instruction.operation)).sum())
    };
    let mut search = Search {
        function,
        sizes: function.blocks.ids().map(size).collect(),
        definitions: Definitions::of(function),
        likelihood: Likelihood::of(function, &flow),
        facts: Vec::new(),
        values: Vec::new(),
        path: Path::new(),
    };
    let mut threads = Vec::new();
    for &from in cfg.reverse_postorder() {
        for (index, edge) in function.blocks[from].terminator.edges().iter().enumerate() {
            if cfg.predecessors(edge.target).len() < 2 || search.sizes[edge.target].is_none() {
                continue;
            }
            let frequency = search.likelihood.frequency[from] * search.likelihood.probability(function, from, index);
            let room = ALLOWANCES
                .iter()
                .find(|&&(least, _)| frequency * function.attributes.importance() >= least)
                .map_or(0, |&(_, room)| room);
            search.facts.clear();
            search.facts.extend(implication::on_edge(function, from, index));
            search.facts.extend(implication::above(function, cfg, dominators, from));
            search.values.clear();
            if search.follow(edge, room) {
                threads.push((from, index, std::mem::take(&mut search.path)));
            }
        }
    }
    // Edges that take the same path share its copy. All copies are made before any edge changes.
    let mut copies = FxHashMap::default();
    for (.., path) in &threads {
        copies.entry(path).or_insert_with(|| copy(function, path));
    }
    for (from, index, path) in &threads {
        function.blocks[*from].terminator.edges_mut()[*index].target = copies[path];
    }
    !threads.is_empty()
}

/// Adds a copy of the path, and returns its first block.
fn copy(function: &mut Function, path: &[Hop]) -> BlockId {
    let first = BlockId(function.blocks.len() as u32);
    for (place, hop) in path.iter().enumerate() {
        let original = &function.blocks[hop.block];
        let (mut terminator, onward) = match hop.is_settled {
            true => (Terminator::Jump(original.terminator.edges()[hop.edge].clone()), 0),
            false => (original.terminator.clone(), hop.edge),
        };
        if place + 1 < path.len() {
            terminator.edges_mut()[onward].target = BlockId(first.0 + place as u32 + 1);
        }
        let (parameters, instructions) = (original.parameters.clone(), original.instructions.clone());
        function.blocks.push(Block { parameters, instructions, ..Block::new(terminator, original.location) });
    }
    first
}

/// Looks for a path from one edge.
struct Search<'a> {
    function: &'a Function,
    /// The size of each block that may be copied.
    sizes: Table<BlockId, Option<u32>>,
    definitions: Definitions,
    likelihood: Likelihood,
    /// The conditions that hold on the first edge.
    facts: Vec<Condition>,
    /// What the temporaries of the path stand for, as far as the first edge decides that.
    values: Vec<(Temp, Operand)>,
    path: Path,
}

impl Search<'_> {
    fn value(&self, operand: Operand) -> Operand {
        self.values.iter().find(|&&(temp, _)| operand == temp.into()).map_or(operand, |&(_, value)| value)
    }

    /// Extends the path along the edge, by at most `room` instructions, if it then ends in a settled branch.
    fn follow(&mut self, edge: &Edge, room: u32) -> bool {
        let (function, id) = (self.function, edge.target);
        let room = self.sizes[id].and_then(|size| room.checked_sub(size));
        let Some(room) = room.filter(|_| self.path.len() < MAX_PATH_BLOCKS) else {
            return false;
        };
        let (block, known) = (&function.blocks[id], self.values.len());
        self.enter(block, edge);
        if let Some(taken) = self.settled(&block.terminator) {
            self.path.push(Hop { block: id, edge: taken, is_settled: true });
            self.follow(&block.terminator.edges()[taken], room);
            return true;
        }
        let room = match block.terminator {
            Terminator::Jump(_) => Some(room),
            Terminator::Branch { .. } => room.checked_sub(BRANCH_SIZE),
            _ => None,
        };
        for (index, onward) in block.terminator.edges().iter().enumerate() {
            let Some(room) = room else { break };
            self.path.push(Hop { block: id, edge: index, is_settled: false });
            if self.likelihood.probability(function, id, index) >= MIN_PROBABILITY && self.follow(onward, room) {
                return true;
            }
            self.path.pop();
        }
        self.values.truncate(known);
        false
    }

    /// Notes the values of the block's parameters, and the constants that follow from them.
    fn enter(&mut self, block: &Block, edge: &Edge) {
        // What a later edge passes of its own accord is left to a shorter path that starts there.
        let is_own = self.path.last().is_none_or(|hop| hop.is_settled);
        for (&parameter, &argument) in block.parameters.iter().zip(&edge.arguments) {
            let value = self.value(argument);
            self.values.extend((is_own || value != argument).then_some((parameter, value)));
        }
        for instruction in &block.instructions {
            let constant = |operand| self.value(operand).as_constant();
            let result = match Expression::of(&instruction.operation) {
                Some(Expression::Unary(op, operand)) => constant(operand).map(|operand| op.evaluate(operand)),
                Some(Expression::Binary(op, left, right)) => {
                    constant(left).zip(constant(right)).and_then(|(left, right)| op.evaluate(left, right))
                }
                _ => None,
            };
            self.values.extend(instruction.result.zip(result.map(Operand::Constant)));
        }
    }

    /// Returns the edge that the terminator is sure to take on this path.
    fn settled(&self, terminator: &Terminator) -> Option<usize> {
        match terminator {
            Terminator::Switch { value, cases, .. } => {
                Some(Case::choose(cases, self.value(*value).as_constant()?.as_integer()?))
            }
            &Terminator::Branch { condition, .. } => {
                let query =
                    Condition { left: self.value(condition.left), right: self.value(condition.right), ..condition };
                self.decide(query).map(|holds| usize::from(!holds))
            }
            _ => None,
        }
    }

    fn decide(&self, query: Condition) -> Option<bool> {
        let ty = self.function.type_of(query.left);
        let is_equality = matches!(query.comparison, Comparison::Eq | Comparison::Ne);
        let by_facts = |query| self.facts.iter().find_map(|&fact| implication::decide(fact, query, ty));
        match (query.left, query.right) {
            (Operand::Constant(left), Operand::Constant(right)) => Some(query.comparison.evaluate(left, right)),
            (Operand::Slot(..), right) if right == Operand::int(0) && is_equality => {
                Some(query.comparison == Comparison::Ne)
            }
            (left, right) => by_facts(query).or_else(|| match self.definitions.expression(left)? {
                Expression::Binary(BinaryOp::Add, base, addend) if is_equality => {
                    let right = Operand::int(right.as_int()?.wrapping_sub(addend.as_int()?));
                    by_facts(Condition { left: self.value(base), right, ..query })
                }
                Expression::Binary(BinaryOp::And, _, mask) if mask.as_int().is_some() => {
                    implication::decide(Condition { comparison: Comparison::LeU, left, right: mask }, query, ty)
                }
                _ => None,
            }),
        }
    }
}
