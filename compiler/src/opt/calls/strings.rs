//! Most comparisons with a constant string end at the first byte, so that one is compared in place and the call is made
//! only if it is the same. A short string needs no call at all.
//!
//! ```text
//! r = strcmp(s, "while")   =>   if s[0] != 'w' then r = s[0] - 'w' else r = strcmp(s, "while")
//! ```

use crate::graph::Flow;
use crate::opt::Context;
use crate::opt::analysis::Hotness;
use crate::program::{Access, library};
use crate::scalar::{BinaryOp, Comparison, Type, Width};
use crate::tac::{
    Address, Block, BlockId, Call, Condition, Edge, Function, Instruction, Operand, Operation, Terminator,
};

/// A comparison of up to this many bytes is done wholly in place.
const MAX_BYTES: i32 = 3;
/// The chance that two strings differ at their first byte, and at each later one.
const CHANCES: [f32; 2] = [0.85, 0.3];

struct Site {
    text: Operand,
    /// The first bytes of the constant string.
    bytes: Vec<Operand>,
    /// If these bytes are the same, so are the strings.
    is_whole: bool,
    is_constant_first: bool,
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    if !function.calls().any(|call| site(function, context, call).is_some()) {
        return false;
    }
    let flow = Flow::of(function);
    let (count, hotness) = (function.blocks.len(), Hotness::of(function, &flow, context.heat));
    for id in function.blocks.ids().filter(|&id| hotness.heat(id) > 0) {
        let mut current = id;
        for instruction in std::mem::take(&mut function.blocks[id].instructions) {
            let call = instruction.operation.as_call().filter(|_| instruction.result.is_some());
            match call.and_then(|call| site(function, context, call)) {
                Some(site) => current = expand(function, current, instruction, &site),
                None => function.blocks[current].instructions.push(instruction),
            }
        }
    }
    function.blocks.len() > count
}

fn site(function: &Function, context: &Context, call: &Call) -> Option<Site> {
    let name = library::name(&context.statics.globals.symbols[call.direct()?])?;
    let (first, second, limit) = match (name, &call.arguments[..]) {
        ("strcmp", &[first, second]) => (first, second, i32::MAX),
        ("strncmp" | "memcmp", &[first, second, limit]) => (first, second, limit.as_int().filter(|&limit| limit > 0)?),
        _ => return None,
    };
    let are_words = call.arguments.iter().all(|&argument| function.type_of(argument) == Type::I32);
    let against = |text, constant, is_constant_first| {
        let Operand::Symbol(symbol, offset) = constant else { return None };
        let compared =
            if name == "memcmp" { limit } else { limit.min(context.statics.string_length(symbol, offset)? + 1) };
        let is_whole = compared <= MAX_BYTES;
        let byte = |index| context.statics.constant(symbol, offset + index, Width::U8);
        let bytes = (0..if is_whole { compared } else { 1 }).map(byte).collect::<Option<_>>()?;
        Some(Site { text, bytes, is_whole, is_constant_first })
    };
    let site = against(first, second, false).or_else(|| against(second, first, true));
    site.filter(|_| are_words && call.signature.result == Some(Type::I32))
}

/// Ends `block` with the comparison, and gives the block that goes on with its result.
fn expand(function: &mut Function, mut block: BlockId, call: Instruction, site: &Site) -> BlockId {
    let location = call.location;
    let ending = std::mem::replace(&mut function.blocks[block].terminator, Terminator::Unreachable);
    let rest = Block::new(ending, std::mem::replace(&mut function.blocks[block].location, location));
    let rest = function.blocks.push(Block { parameters: call.result.into_iter().collect(), ..rest });
    let give = |function: &mut Function, block: BlockId, operation| {
        let result = function.new_temp(Type::I32);
        function.blocks[block].instructions.push(Instruction::assign(result, operation, location));
        function.blocks[block].terminator = Terminator::Jump(Edge { target: rest, arguments: vec![result.into()] });
    };
    for (offset, &byte) in (0..).zip(&site.bytes) {
        let found = function.new_temp(Type::I32);
        let load = Operation::Load { address: Address { base: site.text, offset }, access: Access::plain(Width::U8) };
        function.blocks[block].instructions.push(Instruction::assign(found, load, location));
        let (left, right) = if site.is_constant_first { (byte, found.into()) } else { (found.into(), byte) };
        let difference = Operation::Binary(BinaryOp::Sub, left, right);
        if site.is_whole && offset as usize == site.bytes.len() - 1 {
            give(function, block, difference);
            return rest;
        }
        let [differs, same] = [(); 2].map(|()| function.blocks.push(Block::new(Terminator::Unreachable, location)));
        give(function, differs, difference);
        function.blocks[block].terminator = Terminator::Branch {
            condition: Condition { comparison: Comparison::Ne, left: found.into(), right: byte },
            edges: [differs.into(), same.into()],
            probability: Some(CHANCES[usize::from(offset > 0)]),
        };
        block = same;
    }
    give(function, block, call.operation);
    rest
}
