//! Calls after which a function only returns. One to the function itself becomes a loop, even if its result is then
//! added or multiplied, and any other is marked so that the back end may jump.
//!
//! A function that has no way to return keeps its calls, so that endless recursion still overflows the stack.
//!
//! ```text
//! f(n): if n == 0 return 1           f(n): product = 1
//!       return n * f(n - 1)     =>   loop: if n == 0 return product
//!                                          product *= n; n -= 1; goto loop
//! ```

use super::no_return::reaches_return;
use super::{agrees, returns_twice, uses_its_record};
use crate::graph::{Cfg, Flow};
use crate::opt::Context;
use crate::opt::analysis::{Object, Pointers};
use crate::program::{Linkage, Location, Parameter, SymbolId};
use crate::scalar::{BinaryOp, Type, Value};
use crate::tac::{
    Block, BlockId, Call, Edge, Function, Incoming, Instruction, Likelihood, Operand, Operation, Temp, Terminator,
};

/// Tells whether nothing outside can point into the function's record.
fn has_private_record(function: &Function) -> bool {
    let escapes = || {
        Pointers::of(function, &Cfg::of(function), |_| false)
            .escaping
            .iter()
            .any(|object| matches!(object, Object::Slot(_)))
    };
    !uses_its_record(function) && function.attributes.marks.is_empty() && (function.slots.is_empty() || !escapes())
}

/// Finds what the block returns, if it goes on to return with no more work.
fn returned(function: &Function, block: BlockId) -> Option<Option<Operand>> {
    match &function.blocks[block].terminator {
        Terminator::Return(value) => Some(*value),
        Terminator::Jump(edge) => {
            let next = &function.blocks[edge.target];
            let Terminator::Return(value) = next.terminator else { return None };
            let place = next.parameters.iter().position(|&parameter| Some(parameter.into()) == value);
            next.instructions.is_empty().then(|| place.map(|place| edge.arguments[place]).or(value))
        }
        _ => None,
    }
}

pub fn mark(function: &mut Function, returns: impl Fn(&Call) -> bool) -> bool {
    let is_tail = |block: BlockId| {
        let last = function.blocks[block].instructions.last()?;
        let call = last.operation.as_call().filter(|call| returns(call))?;
        let has_aggregate =
            call.signature.parameters.iter().any(|parameter| matches!(parameter, Parameter::Aggregate { .. }));
        let value = returned(function, block).filter(|&value| value == last.result.map(Operand::Temp))?;
        (!has_aggregate).then_some((block, value))
    };
    let sites: Vec<_> = function.blocks.ids().filter_map(is_tail).collect();
    if sites.is_empty() || !has_private_record(function) {
        return false;
    }
    for (block, value) in sites {
        let block = &mut function.blocks[block];
        block.terminator = Terminator::Return(value);
        if let Some(Instruction { operation: Operation::Call(call), .. }) = block.instructions.last_mut() {
            call.may_be_tail = true;
        }
    }
    function.remove_unreachable();
    true
}

/// A call of the function by itself that ends a block, but for arithmetic.
struct Site {
    block: BlockId,
    /// The index of the call, or `None` if the call is the terminator.
    index: Option<usize>,
    /// The operator and the other operand, if the call's result is combined with one.
    pending: Option<(BinaryOp, Operand)>,
}

fn site(function: &Function, block: BlockId, symbol: SymbolId) -> Option<Site> {
    let is_recursive = |call: &Call| call.direct() == Some(symbol) && agrees(call, function);
    if function.blocks[block].terminator.as_call().is_some_and(is_recursive) {
        return Some(Site { block, index: None, pending: None });
    }
    let instructions = &function.blocks[block].instructions;
    let index = instructions.iter().rposition(|instruction| !instruction.operation.is_arithmetic())?;
    instructions[index].operation.as_call().filter(|call| is_recursive(call))?;
    let (result, value) = (instructions[index].result.map(Operand::Temp), returned(function, block)?);
    let reads_result = |instruction: &&Instruction| {
        let mut reads = false;
        instruction.operation.for_each_operand(|&operand| reads |= Some(operand) == result);
        reads
    };
    let mut readers = instructions[index + 1..].iter().filter(reads_result);
    let pending = match (readers.next(), readers.next()) {
        (None, _) if value == result || value.is_none() => None,
        (
            Some(&Instruction {
                result: Some(combined),
                operation: Operation::Binary(op @ (BinaryOp::Add | BinaryOp::Mul), left, right),
                ..
            }),
            None,
        ) if value == Some(combined.into()) && left != right && !function.temps[combined].ty.is_float() => {
            Some((op, if Some(left) == result { right } else { left }))
        }
        _ => return None,
    };
    Some(Site { block, index: Some(index), pending })
}

pub fn to_loop(function: &mut Function, context: &Context) -> bool {
    let symbol = function.symbol;
    let mut sites: Vec<Site> = function.blocks.ids().filter_map(|block| site(function, block, symbol)).collect();
    let is_guaranteed = |block: &Block| block.terminator.as_call().is_some();
    let op =
        sites.iter().find_map(|site| Some(site.pending?.0)).filter(|_| !function.blocks.values().any(is_guaranteed));
    sites.retain(|site| site.pending.is_none_or(|(pending, _)| Some(pending) == op));
    if sites.is_empty()
        || context.statics.globals.symbols[symbol].linkage == Linkage::Weak
        || function.parameters.iter().any(|incoming| matches!(incoming, Incoming::Aggregate(_)))
        || !reaches_return(function, |call| call.direct() != Some(symbol))
        || !has_private_record(function)
        || returns_twice(function, &context.statics.globals.symbols)
    {
        return false;
    }
    if function.calls().filter(|call| call.direct() == Some(symbol)).count() > sites.len() {
        keep_guesses(function);
    }
    let total = op.map(|op| (op, function.new_temp(function.signature.result.unwrap_or(Type::I32))));
    let header = BlockId(function.blocks.len() as u32);
    for site in sites {
        let block = &mut function.blocks[site.block];
        let mut terminator = Terminator::Jump(header.into());
        let arguments = match site.index {
            Some(index) => block.instructions.remove(index).operation.as_call().map(|call| call.arguments.clone()),
            None => block.terminator.as_call().map(|call| call.arguments.clone()),
        };
        terminator.edges_mut()[0].arguments = arguments.expect("a site has a call");
        block.terminator = terminator;
        block
            .instructions
            .extend(total.zip(site.pending).map(|(total, (_, other))| gather(total, other, block.location)));
    }
    if let Some(total) = total {
        for block in function.blocks.values_mut() {
            if let Terminator::Return(Some(value)) = &mut block.terminator {
                block.instructions.push(gather(total, std::mem::replace(value, total.1.into()), block.location));
            }
        }
    }
    enter_loop(function, header, total);
    true
}

/// Writes down how likely each branch is thought to be now. Most calls in a tree of calls end at once, so the new loop
/// must not be guessed to repeat as other loops do.
fn keep_guesses(function: &mut Function) {
    let flow = Flow::of(function);
    let likelihood = Likelihood::of(function, &flow);
    for block in function.blocks.ids().filter(|&block| flow.loops.innermost(block).is_none()) {
        let guess = likelihood.probability(function, block, 0);
        if let Terminator::Branch { probability, .. } = &mut function.blocks[block].terminator {
            *probability = Some(guess);
        }
    }
}

fn gather((op, total): (BinaryOp, Temp), value: Operand, location: Location) -> Instruction {
    Instruction::assign(total, Operation::Binary(op, total.into(), value), location)
}

/// Moves the entry's code to `header`, whose parameters take the place of the function's.
fn enter_loop(function: &mut Function, header: BlockId, total: Option<(BinaryOp, Temp)>) {
    let parameters: Vec<Temp> = function.scalar_parameters().collect();
    let first: Vec<Temp> = parameters.iter().map(|&parameter| function.temp_like(parameter)).collect();
    function.parameters = first.iter().copied().map(Incoming::Scalar).collect();
    let edge = Edge { target: header, arguments: first.into_iter().map(Operand::Temp).collect() };
    let mut entry = Block::new(Terminator::Jump(edge), Location::NONE);
    entry.instructions.extend(total.map(|(op, total)| {
        let neutral = Value::from_bits(function.temps[total].ty, (op == BinaryOp::Mul).into());
        Instruction::assign(total, Operation::Copy(neutral.into()), Location::NONE)
    }));
    let body = std::mem::replace(&mut function.blocks[BlockId::ENTRY], entry);
    function.blocks.push(Block { parameters, ..body });
}
