//! Removes a loop variable that always holds a counter's previous value, since it is the counter less one step.
//! Rotating the loop `for (j = 0; j + 1 < n; j++)` makes `j` such a variable.
//!
//! ```text
//! loop(j = 0, k = 1): use j; goto loop(k, k + 1)   =>   loop(k = 1): use k - 1; goto loop(k + 1)
//! ```

use rustc_hash::FxHashMap;

use super::counters::counters;
use super::{prepare, shapes};
use crate::opt::Context;
use crate::opt::analysis::Definitions;
use crate::opt::edit::Substitution;
use crate::program::Location;
use crate::scalar::BinaryOp;
use crate::tac::{Function, Instruction, Operand, Operation};

pub fn run(function: &mut Function, _: &Context) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let definitions = Definitions::of(function);
    let mut substitution = Substitution::new();
    for shape in shapes(&flow) {
        let counters = counters(function, shape, &definitions);
        let counters: FxHashMap<Operand, _> = counters.iter().map(|it| (it.current.into(), it)).collect();
        for place in 0..function.blocks[shape.header].parameters.len() {
            let (start, next) = shape.arguments(function, place);
            let Some((counter, step)) = counters.get(&next).and_then(|it| Some((it, it.step.as_int()?))) else {
                continue;
            };
            let (base, offset) = definitions.split_constant(start);
            if definitions.split_constant(counter.start) == (base, offset.wrapping_add(step)) {
                let trailing = function.blocks[shape.header].parameters[place];
                let behind = function.temp_like(trailing);
                let operation = Operation::Binary(BinaryOp::Add, next, Operand::int(step.wrapping_neg()));
                function.blocks[shape.header]
                    .instructions
                    .insert(0, Instruction::assign(behind, operation, Location::NONE));
                substitution.replace(trailing, behind.into());
            }
        }
    }
    substitution.apply(function)
}
