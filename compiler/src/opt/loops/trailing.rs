//! Removes a loop variable that only follows a counter, since it can be computed from the counter. Rotating the loop
//! `for (j = 0; j + 1 < n; j++)` makes `j` such a variable, and rotating `for (k = 0; a[k]; k++)` makes one of `4 * k`.
//!
//! ```text
//! loop(j = 0, k = 1): use j; goto loop(k, k + 1)   =>   loop(k = 1): use k - 1; goto loop(k + 1)
//! ```

use rustc_hash::FxHashMap;

use super::counters::{EXPANSION, counters};
use super::{prepare, shapes};
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Linear};
use crate::opt::edit::{Appender, Substitution};
use crate::scalar::Type;
use crate::tac::{Function, Operand};

pub fn run(function: &mut Function, _: &Context) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let definitions = Definitions::of(function);
    let expanded = |operand| Linear::expanded(operand, &definitions, EXPANSION);
    let mut substitution = Substitution::new();
    for shape in shapes(&flow) {
        let counters = counters(function, shape, &definitions);
        let counters: FxHashMap<Operand, _> = counters.iter().map(|it| (it.current.into(), it)).collect();
        let rest = std::mem::take(&mut function.blocks[shape.header].instructions);
        for (place, trailing) in function.blocks[shape.header].parameters.clone().into_iter().enumerate() {
            if function.temps[trailing].ty != Type::I32 || counters.contains_key(&trailing.into()) {
                continue;
            }
            let (start, next) = shape.arguments(function, place);
            let next = expanded(next);
            let [(term, factor)] = next.terms[..] else { continue };
            let Some((counter, step)) = counters.get(&term).and_then(|it| Some((it, it.step.as_int()?))) else {
                continue;
            };
            let present = next.offset(factor.wrapping_mul(step).wrapping_neg());
            if expanded(start) == expanded(counter.start).times(factor).offset(present.constant) {
                substitution.replace(trailing, present.emit(&mut Appender { function, block: shape.header }));
            }
        }
        function.blocks[shape.header].instructions.extend(rest);
    }
    substitution.apply(function)
}
