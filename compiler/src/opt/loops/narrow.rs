//! A 64-bit counter that stays within a word's range counts in a word, and is extended where it is used.
//!
//! ```text
//! for (long long i = 0; i < 1000; i++) use(i)   =>   for (int w = 0; w < 1000; w++) use((long long)w)
//! ```

use super::{Shape, prepare, shapes};
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Expression, implication};
use crate::program::Location;
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value};
use crate::tac::{Function, Instruction, Operand, Operation, Temp};

/// No sum of a few such constants leaves a word's range.
const SMALL: std::ops::Range<i64> = -1 << 29..1 << 29;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let mut parameters = function.blocks.values().flat_map(|block| &block.parameters);
    if !parameters.any(|&parameter| function.temps[parameter].ty == Type::I64) {
        return false;
    }
    let Some(flow) = prepare(function) else { return false };
    let definitions = Definitions::of(function);
    for shape in shapes(&flow) {
        if let Some((place, next, start, step)) = narrow_counter(function, shape, &definitions) {
            narrow(function, shape, &definitions, place, next, [start, step].map(Operand::int));
        }
    }
    true
}

fn small(operand: Operand) -> Option<i32> {
    let Operand::Constant(Value::I64(value)) = operand else { return None };
    SMALL.contains(&value).then_some(value as i32)
}

/// Finds the counter that the latch tests. Returns its place among the parameters, its next value, its start and its
/// step.
fn narrow_counter(function: &Function, shape: Shape, definitions: &Definitions) -> Option<(usize, Temp, i32, i32)> {
    use Comparison::*;
    let condition = implication::on_edge(function, shape.latch, shape.back_edge())?;
    let Expression::Binary(BinaryOp::Add, current, step) = definitions.expression(condition.left)? else { return None };
    let place = function.blocks[shape.header].parameters.iter().position(|&parameter| current == parameter.into())?;
    let (start, next) = shape.arguments(function, place);
    let (start, step) = (small(start)?, small(step)?);
    let is_bounded = match (condition.comparison, small(condition.right), definitions.expression(condition.right)) {
        (Lt | Le, Some(_), _) => step > 0,
        (LtU | LeU, Some(limit), _) => step > 0 && limit >= 0,
        (Gt | Ge, Some(_), _) => step < 0,
        (Ne, Some(limit), _) => step.abs() == 1 && (limit - start) * step > 0,
        (Lt, None, Some(Expression::Unary(UnaryOp::Convert(_), word))) => {
            step == 1 && function.type_of(word) == Type::I32
        }
        _ => false,
    };
    (is_bounded && next == condition.left).then_some((place, next.as_temp()?, start, step))
}

fn narrow(
    function: &mut Function,
    shape: Shape,
    definitions: &Definitions,
    place: usize,
    next: Temp,
    [start, step]: [Operand; 2],
) {
    let [word, next_word] = [(); 2].map(|()| function.new_temp(Type::I32));
    let extend = |word: Temp| Operation::Unary(UnaryOp::Convert(Type::I64), word.into());
    let mut instructions = function.blocks[definitions.block(next.into())].instructions.iter_mut();
    instructions.find(|instruction| instruction.result == Some(next)).expect("it is assigned there").operation =
        extend(next_word);
    let header = &mut function.blocks[shape.header];
    let current = std::mem::replace(&mut header.parameters[place], word);
    let first = [(current, extend(word)), (next_word, Operation::Binary(BinaryOp::Add, word.into(), step))];
    header
        .instructions
        .splice(..0, first.map(|(result, operation)| Instruction::assign(result, operation, Location::NONE)));
    shape.entry_edge(function).arguments[place] = start;
    function.blocks[shape.latch].terminator.edges_mut()[shape.back_edge()].arguments[place] = next_word.into();
}
