//! Replaces calls to the C library by what they do, where the arguments allow: `memcpy` and `memset` of a constant
//! size, `strlen` and `strcpy` of a constant string, `pow` to square, `abs` and `fabs`.
//!
//! ```text
//! memcpy(p, q, 8)   =>   copy 8 bytes from q to p
//! strlen("four")    =>   4
//! ```

use crate::opt::Context;
use crate::opt::analysis::Alignments;
use crate::program::library;
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp};
use crate::tac::{Call, Function, Instruction, Operand, Operation};

/// Beyond this many bytes the library's loops are as good.
const MAX_BYTES: u32 = 128;
/// An unaligned word takes two instructions to load, and two to store.
const MAX_UNALIGNED_BYTES: u32 = 32;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let name = |call: &Call| library::name(&context.statics.globals.symbols[call.direct()?]);
    let moves_bytes = function.calls().any(|call| matches!(name(call), Some("memcpy" | "memset" | "strcpy")));
    let alignments = moves_bytes.then(|| Alignments::of(function, context.statics));
    let mut changed = false;
    for id in function.blocks.ids() {
        if function.blocks[id].calls().next().is_none() {
            continue;
        }
        let mut emitted = Vec::new();
        for (index, mut instruction) in std::mem::take(&mut function.blocks[id].instructions).into_iter().enumerate() {
            let alignment = |function: &Function, address| {
                alignments.as_ref().map_or(1, |it| it.at(function, (id, index), address))
            };
            if let Some(call) = instruction.operation.as_call()
                && let Some((steps, value)) = expand(function, context, call, alignment)
            {
                let location = instruction.location;
                emitted.extend(steps.into_iter().map(|step| Instruction { location, ..step }));
                (instruction.operation, changed) = (value, true);
                if instruction.result.is_none() {
                    continue;
                }
            }
            emitted.push(instruction);
        }
        function.blocks[id].instructions = emitted;
    }
    changed
}

/// Returns the instructions that stand for the call, and the operation that gives its value.
fn expand(
    function: &mut Function,
    context: &Context,
    call: &Call,
    alignment: impl Fn(&Function, Operand) -> u32,
) -> Option<(Vec<Instruction>, Operation)> {
    let name = library::name(&context.statics.globals.symbols[call.direct()?])?;
    let ty = match name {
        "fabs" | "pow" => Type::F64,
        "fabsf" | "powf" => Type::F32,
        _ => Type::I32,
    };
    if call.signature.result.is_some_and(|result| result != ty)
        || call.arguments.iter().any(|&argument| function.type_of(argument) != ty)
    {
        return None;
    }
    let short = |size: i32, align: u32| {
        Some(size as u32).filter(|&size| size <= if align >= 4 { MAX_BYTES } else { MAX_UNALIGNED_BYTES })
    };
    let step = |operation| Instruction::effect(operation, function.start);
    let copy = |to, from, size| {
        let align = u32::min(alignment(function, to), alignment(function, from));
        Some((vec![step(Operation::CopyBytes { to, from, size: short(size, align)?, align })], Operation::Copy(to)))
    };
    match (name, &call.arguments[..]) {
        ("memcpy", &[to, from, size]) => copy(to, from, size.as_int()?),
        ("strcpy", &[to, from @ Operand::Symbol(text, offset)]) => {
            copy(to, from, context.statics.string_length(text, offset)? + 1)
        }
        ("memset", &[to, byte, size]) if byte == Operand::int(0) => {
            // Only the first and the last word of a clearing need be unaligned.
            let align = alignment(function, to);
            Some((
                vec![step(Operation::ClearBytes { to, size: short(size.as_int()?, 4)?, align })],
                Operation::Copy(to),
            ))
        }
        ("strlen", &[Operand::Symbol(text, offset)]) => {
            Some((Vec::new(), Operation::Copy(Operand::int(context.statics.string_length(text, offset)?))))
        }
        ("fabs" | "fabsf", &[value]) => Some((Vec::new(), Operation::Unary(UnaryOp::Abs, value))),
        ("pow" | "powf", &[value, power]) if context.effects.of_call(call).is_removable() => {
            (power.as_constant()?.as_real()? == 2.0)
                .then(|| (Vec::new(), Operation::Binary(BinaryOp::Mul, value, value)))
        }
        ("abs" | "labs", &[value]) => {
            let [is_negative, negated] = [(); 2].map(|()| function.new_temp(ty));
            let steps = vec![
                Instruction::assign(
                    is_negative,
                    Operation::Binary(BinaryOp::Compare(Comparison::Lt), value, Operand::int(0)),
                    function.start,
                ),
                Instruction::assign(negated, Operation::Unary(UnaryOp::Negate, value), function.start),
            ];
            Some((steps, Operation::Select { condition: is_negative.into(), then: negated.into(), otherwise: value }))
        }
        _ => None,
    }
}
