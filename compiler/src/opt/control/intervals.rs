//! Two tests of one word that lead the same way become one unsigned test.
//!
//! ```text
//! if x >= 48 && x < 58   =>   if x - 48 <u 10
//! ```

use crate::graph::Cfg;
use crate::opt::Context;
use crate::opt::analysis::implication;
use crate::opt::edit::Appender;
use crate::scalar::BinaryOp;
use crate::tac::{BlockId, Condition, Function, Operand, Terminator};

pub fn run(function: &mut Function, _: &Context) -> bool {
    let cfg = Cfg::of(function);
    let joined = cfg.reverse_postorder().iter().rev().filter(|&&id| join(function, &cfg, id).is_some()).count();
    if joined > 0 {
        function.remove_unreachable();
    }
    joined > 0
}

fn join(function: &mut Function, cfg: &Cfg, id: BlockId) -> Option<()> {
    let Terminator::Branch { edges, .. } = &function.blocks[id].terminator else { return None };
    let (outer, inner, next) = [0, 1].into_iter().find_map(|outer| {
        let next = edges[outer].target;
        let block = &function.blocks[next];
        let Terminator::Branch { edges: onward, .. } = &block.terminator else { return None };
        let is_bare = cfg.predecessors(next).len() == 1 && block.instructions.is_empty() && block.parameters.is_empty();
        Some((outer, 1 - onward.iter().position(|edge| *edge == edges[1 - outer] && is_bare)?, next))
    })?;
    let probability = match (
        function.blocks[id].terminator.known_chance(outer),
        function.blocks[next].terminator.known_chance(inner),
    ) {
        (None, _) => None,
        (Some(first), second) => Some(first * second?),
    };
    let first = implication::on_edge(function, id, outer)?;
    let (offset, comparison, limit) = implication::both(first, implication::on_edge(function, next, inner)?)?;
    let (inside, outside) = (function.blocks[next].terminator.edges()[inner].clone(), edges[1 - outer].clone());
    let left = Appender { function, block: id }.binary(BinaryOp::Add, first.left, Operand::int(offset));
    let condition = Condition { comparison, left, right: Operand::int(limit) };
    function.blocks[id].terminator = Terminator::Branch { condition, edges: [inside, outside], probability };
    Some(())
}
