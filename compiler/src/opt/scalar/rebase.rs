//! Lets a variable and its next value share a register.
//!
//! Folding writes everything in terms of a variable's old value, so `p` is still wanted after `next = p + 4` and a loop
//! pays for a copy. This pass, the last, delays each such step within its block, and rewrites what follows in terms of
//! `next`.

use crate::graph::{Cfg, Dominators};
use crate::ids::Table;
use crate::opt::Context;
use crate::scalar::{BinaryOp, Comparison};
use crate::tac::{Address, BlockId, Function, Instruction, Operand, Operation, Temp, Terminator};

/// `next = old + step`.
#[derive(Clone, Copy)]
struct Step {
    old: Temp,
    next: Temp,
    step: i32,
}

pub fn run(function: &mut Function, _: &Context) -> bool {
    let variables = variables(function);
    let as_step = |instruction: &Instruction| match (instruction.result?, &instruction.operation) {
        (next, &Operation::Binary(BinaryOp::Add, Operand::Temp(old), step)) if variables[old] == variables[next] => {
            Some(Step { old, next, step: step.as_int().filter(|step| step.unsigned_abs() < 0x1000)? })
        }
        _ => None,
    };
    if !function.instructions().any(|instruction| as_step(instruction).is_some()) {
        return false;
    }
    let dominators = Dominators::of(&Cfg::of(function));
    let mut latest: Table<Temp, Option<(Step, BlockId)>> = Table::filled(None, function.temps.len());
    let mut waiting: Table<Temp, Option<Instruction>> = Table::filled(None, function.temps.len());
    for &id in dominators.preorder() {
        let block = &mut function.blocks[id];
        let mut emitted = Vec::with_capacity(block.instructions.len());
        let mut delayed = Vec::new();
        let taken = |latest: &Table<Temp, Option<(Step, BlockId)>>, operand: Operand| {
            latest[operand.as_temp()?].filter(|&(_, at)| dominators.dominates(at, id)).map(|(step, _)| step)
        };
        let release = |next: Temp,
                       waiting: &mut Table<Temp, Option<Instruction>>,
                       latest: &mut Table<Temp, _>,
                       emitted: &mut Vec<_>| {
            if let Some(mut instruction) = waiting[next].take() {
                let step = as_step(&instruction).expect("only steps wait");
                rebase(&mut instruction.operation, |operand| taken(latest, operand));
                latest[step.old] = Some((step, id));
                emitted.push(instruction);
            }
        };
        for mut instruction in std::mem::take(&mut block.instructions) {
            instruction.operation.for_each_use(|temp| release(temp, &mut waiting, &mut latest, &mut emitted));
            if let Some(step) = as_step(&instruction) {
                waiting[step.next] = Some(instruction);
                delayed.push(step.next);
            } else {
                rebase(&mut instruction.operation, |operand| taken(&latest, operand));
                emitted.push(instruction);
            }
        }
        delayed.into_iter().for_each(|next| release(next, &mut waiting, &mut latest, &mut emitted));
        block.instructions = emitted;
        if let Terminator::Branch { condition, .. } = &mut block.terminator
            && matches!(condition.comparison, Comparison::Eq | Comparison::Ne)
            && let Some(Step { next, step, .. }) = taken(&latest, condition.left)
            && let Some(limit) = condition.right.displaced(step).filter(|_| condition.right != Operand::int(0))
        {
            (condition.left, condition.right) = (next.into(), limit);
        }
    }
    true
}

/// Names the variable that each temporary is a value of: an argument belongs to the same one as its parameter.
fn variables(function: &Function) -> Table<Temp, Temp> {
    let mut parents: Table<Temp, Temp> = function.temps.ids().collect();
    let root = |parents: &mut Table<Temp, Temp>, mut temp: Temp| {
        while parents[temp] != temp {
            parents[temp] = parents[parents[temp]];
            temp = parents[temp];
        }
        temp
    };
    for edge in function.blocks.values().flat_map(|block| block.terminator.edges()) {
        for (&parameter, argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
            if let Operand::Temp(argument) = *argument {
                let [first, second] = [parameter, argument].map(|temp| root(&mut parents, temp));
                parents[second] = first;
            }
        }
    }
    function.temps.ids().map(|temp| root(&mut parents, temp)).collect()
}

fn rebase(operation: &mut Operation, taken: impl Fn(Operand) -> Option<Step>) {
    match operation {
        Operation::Load { address, .. } | Operation::Store { address, .. } => {
            if let Some(Step { next, step, .. }) = taken(address.base) {
                *address = Address { base: next.into(), offset: address.offset.wrapping_sub(step) };
            }
        }
        Operation::Binary(BinaryOp::Add, base, addend) => {
            if let Some((Step { next, step, .. }, constant)) = taken(*base).zip(addend.as_int()) {
                (*base, *addend) = (next.into(), Operand::int(constant.wrapping_sub(step)));
            }
        }
        _ => {}
    }
}
