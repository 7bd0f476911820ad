//! Moves arithmetic down to the rarest block that still dominates its uses (after Click, "Global Code Motion, Global
//! Value Numbering"), so that paths which do not need a value do not compute it.
//!
//! ```text
//! t = b * b; if a then g(t)   =>   if a then { t = b * b; g(t) }
//! ```

use crate::graph::Flow;
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::cost;
use crate::tac::{BlockId, Function, Instruction, Likelihood, Operand, Temp};

/// A move must cut the runs to this share, since it may keep two operands alive in place of one result.
const WORTHWHILE: f32 = 0.85;
/// The pass looks this far up the dominator tree for a block outside the loops of the uses.
const MAX_STEPS: usize = 16;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let flow = Flow::of(function);
    let frequency = Likelihood::of(function, &flow).frequency;
    let mut uses: Table<Temp, Option<BlockId>> = Table::filled(None, function.temps.len());
    let note = |uses: &mut Table<Temp, Option<BlockId>>, operand: &Operand, block| {
        if let Operand::Temp(temp) = *operand {
            uses[temp] = Some(uses[temp].map_or(block, |other| flow.dominators.common(block, other)));
        }
    };
    // The last to arrive goes first.
    let mut arrivals: Table<BlockId, Vec<Instruction>> = Table::filled(Vec::new(), function.blocks.len());
    let mut changed = false;
    for &id in flow.cfg.reverse_postorder().iter().rev() {
        function.blocks[id].terminator.for_each_operand(|operand| note(&mut uses, operand, id));
        let mut kept = Vec::with_capacity(function.blocks[id].instructions.len());
        for instruction in std::mem::take(&mut function.blocks[id].instructions).into_iter().rev() {
            let lowest = instruction
                .result
                .filter(|_| cost::is_harmless(function, &instruction.operation))
                .and_then(|result| uses[result]);
            let between = std::iter::successors(lowest, |&block| flow.dominators.immediate(block))
                .take_while(|&block| block != id);
            let is_outside_loops =
                |&block: &BlockId| flow.loops.innermost(block).is_none_or(|inner| flow.loops.contains(inner, id));
            let rarest = between
                .take(MAX_STEPS)
                .filter(is_outside_loops)
                .reduce(|best, block| if frequency[block] <= frequency[best] { block } else { best });
            let home = rarest.filter(|&block| frequency[block] < WORTHWHILE * frequency[id]).unwrap_or(id);
            instruction.operation.for_each_operand(|operand| note(&mut uses, operand, home));
            changed |= home != id;
            if home == id { &mut kept } else { &mut arrivals[home] }.push(instruction);
        }
        kept.reverse();
        function.blocks[id].instructions = kept;
    }
    for (block, arrived) in function.blocks.values_mut().zip(arrivals.into_values()) {
        block.instructions.splice(..0, arrived.into_iter().rev());
    }
    changed
}
