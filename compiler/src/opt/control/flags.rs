//! Moves an operation on a flag up to the edges that set the flag. Where the flag is 0, nothing is left to do. Such flags
//! come from inlining, as in `failed |= step()`.
//!
//! ```text
//! good: jump join(0)                    good: jump join(x)
//! bad:  jump join(1)               =>   bad:  jump join(x | 1)
//! join(flag): y = x | flag              join(y):
//! ```

use crate::graph::Cfg;
use crate::opt::Context;
use crate::opt::edit::Appender;
use crate::scalar::BinaryOp;
use crate::tac::{BlockId, Function, Instruction, Operand, Operation};

/// Each edge that sets the flag gets a copy of the operation, so there may be only this many edges.
const MAX_EDGES: usize = 3;
/// The pass looks at this many instructions of a block.
const WINDOW: usize = 16;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let (cfg, uses) = (Cfg::of(function), function.use_counts());
    let mut changed = false;
    for &id in cfg.reverse_postorder() {
        let (block, sources) = (&function.blocks[id], cfg.predecessors(id));
        if block.parameters.is_empty() || sources.len() > MAX_EDGES || sources.windows(2).any(|pair| pair[0] == pair[1])
        {
            continue;
        }
        let edge = |&from: &BlockId| cfg.successors(from).iter().position(|&to| to == id).map(|index| (from, index));
        let edges: Vec<(BlockId, usize)> = sources.iter().filter_map(edge).collect();
        let argument = |(from, index): (BlockId, usize), place: usize| {
            function.blocks[from].terminator.edges()[index].arguments[place]
        };
        let place_of = |operand: Operand| block.parameters.iter().position(|&parameter| operand == parameter.into());
        let flag = |operand: Operand| {
            let place = place_of(operand).filter(|&place| uses[block.parameters[place]] == 1)?;
            let values: Vec<i32> = edges.iter().map(|&edge| argument(edge, place).as_int()).collect::<Option<_>>()?;
            values.contains(&0).then_some((place, values))
        };
        let is_known_before =
            |operand: Operand| !block.instructions.iter().any(|it| it.result.map(Operand::Temp) == Some(operand));
        let site = |(position, instruction): (usize, &Instruction)| {
            let Operation::Binary(op @ (BinaryOp::Or | BinaryOp::Xor), left, right) = instruction.operation else {
                return None;
            };
            let ((place, values), other) = flag(left).zip(Some(right)).or_else(|| flag(right).zip(Some(left)))?;
            let others = edges.iter().map(|&edge| place_of(other).map_or(other, |place| argument(edge, place)));
            is_known_before(other).then(|| (position, op, place, others.zip(values).collect::<Vec<_>>()))
        };
        let Some((position, op, place, operands)) = block.instructions.iter().enumerate().take(WINDOW).find_map(site)
        else {
            continue;
        };
        let result = block.parameters[place];
        function.blocks[id].instructions[position].operation = Operation::Copy(result.into());
        for ((from, index), (other, value)) in edges.into_iter().zip(operands) {
            let block = function.split_edge(from, index);
            let combined = Appender { function, block }.binary(op, other, Operand::int(value));
            function.blocks[block].terminator.edges_mut()[0].arguments[place] = combined;
        }
        changed = true;
    }
    changed
}
