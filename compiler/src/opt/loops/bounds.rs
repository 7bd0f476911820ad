//! Takes bounds checks out of counted loops. Before the loop, the first and the last index of each array are checked;
//! if all are in bounds a copy runs that has no checks, and otherwise the loop itself, to fault where it should.
//!
//! ```text
//! for i in 0..n: check i < length; use a[i]   =>   if n <= length then for i in 0..n: use a[i]
//!                                                  else the loop as it was
//! ```

use super::counters::{Test, counters, test};
use super::{Shape, prepare, shapes};
use crate::opt::Context;
use crate::opt::analysis::Definitions;
use crate::opt::edit::Appender;
use crate::program::Location;
use crate::scalar::{BinaryOp, Comparison};
use crate::tac::{Block, BlockId, Condition, Function, Instruction, Operand, Operation, Terminator};

/// A loop of more instructions than this is not copied.
const MAX_SIZE: u32 = 300;
const FAILING: f32 = 0.001;

/// The index is `base + offset`, plus the counter if `is_counted`.
#[derive(Clone, Copy, PartialEq)]
struct Check {
    is_counted: bool,
    base: Operand,
    offset: i32,
    length: Operand,
}

pub fn run(function: &mut Function, _: &Context) -> bool {
    if !function.instructions().any(|instruction| matches!(instruction.operation, Operation::CheckBounds { .. })) {
        return false;
    }
    let Some(flow) = prepare(function) else { return false };
    let definitions = Definitions::of(function);
    for shape in shapes(&flow).filter(|shape| shape.is_innermost) {
        if shape.size(function) <= MAX_SIZE && shape.can_be_copied(function) {
            version(function, shape, &definitions);
        }
    }
    true
}

fn version(function: &mut Function, shape: Shape, definitions: &Definitions) {
    use Comparison::*;
    let test = test(function, shape, definitions, &counters(function, shape, definitions));
    let test = test.filter(|test| matches!((test.comparison, test.step), (Ne | Lt | Le, 1) | (Ne | Gt | Ge, -1)));
    let is_invariant = |operand| !shape.contains(definitions.block(operand));
    let as_check = |instruction: &Instruction| {
        let Operation::CheckBounds { index, length } = instruction.operation else { return None };
        let (base, offset) = definitions.split_constant(index);
        let counter = test.map(|test| Operand::from(test.counter.current));
        let (is_counted, base) = match definitions.expression(base) {
            _ if Some(base) == counter => (true, Operand::int(0)),
            Some(crate::opt::analysis::Expression::Binary(BinaryOp::Add, left, right)) if Some(left) == counter => {
                (true, right)
            }
            Some(crate::opt::analysis::Expression::Binary(BinaryOp::Add, left, right)) if Some(right) == counter => {
                (true, left)
            }
            _ => (false, base),
        };
        (is_invariant(base) && is_invariant(length)).then_some(Check { is_counted, base, offset, length })
    };
    let always_run = shape.blocks.iter().filter(|&&block| shape.runs_each_trip(block));
    if !always_run
        .flat_map(|&block| &function.blocks[block].instructions)
        .any(|instruction| as_check(instruction).is_some())
    {
        return;
    }
    let mut checks: Vec<Check> = shape.instructions(function).filter_map(as_check).collect();
    checks.dedup();
    let (header, _) = shape.copy(function);
    for block in function.blocks.values_mut().skip(header.0 as usize) {
        block.instructions.retain(|instruction| as_check(instruction).is_none());
    }
    let conditions = conditions(Appender { function, block: shape.preheader }, &checks, test);
    let checked = shape.entry_edge(function).clone();
    let mut terminator = Terminator::Jump(crate::tac::Edge { target: header, ..checked.clone() });
    for condition in conditions.into_iter().rev() {
        let onward: BlockId = function.blocks.push(Block::new(terminator, Location::NONE));
        terminator =
            Terminator::Branch { condition, edges: [onward.into(), checked.clone()], probability: Some(1.0 - FAILING) };
    }
    function.blocks[shape.preheader].terminator = terminator;
}

/// Returns what must hold for no check to fail.
fn conditions(mut before: Appender, checks: &[Check], test: Option<Test>) -> Vec<Condition> {
    let mut conditions = Vec::new();
    let mut ends = [Operand::int(0); 2];
    if let Some(test) = test.filter(|_| checks.iter().any(|check| check.is_counted)) {
        let beyond = if matches!(test.comparison, Comparison::Le | Comparison::Ge) { test.step } else { 0 };
        let last = before.binary(BinaryOp::Add, test.limit, Operand::int(beyond.wrapping_sub(test.offset)));
        ends = if test.step > 0 { [test.counter.start, last] } else { [last, test.counter.start] };
        if beyond != 0 {
            let extreme = Operand::int(if beyond > 0 { i32::MAX } else { i32::MIN });
            conditions.push(Condition { comparison: Comparison::Ne, left: test.limit, right: extreme });
        }
    }
    for check in checks {
        let [lowest, highest] = ends.map(|end| {
            let sum = before.binary(BinaryOp::Add, check.base, if check.is_counted { end } else { Operand::int(0) });
            before.binary(BinaryOp::Add, sum, Operand::int(check.offset))
        });
        conditions.push(Condition { comparison: Comparison::LeU, left: lowest, right: highest });
        conditions.push(Condition { comparison: Comparison::LtU, left: highest, right: check.length });
    }
    conditions
}
