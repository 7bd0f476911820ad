//! A loop that only fills bytes, or copies them between different objects, calls the library, which moves whole words.

use super::counters::{Counter, counters, test};
use super::{Shape, prepare, shapes};
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Memory};
use crate::opt::edit::Appender;
use crate::program::{Signature, SymbolId, SymbolKind, Symbols};
use crate::scalar::{BinaryOp, Comparison, Type};
use crate::tac::{Address, Call, Function, Instruction, Operand, Operation, Terminator};

/// A loop that is known to make fewer trips is quicker than a call.
const FEWEST_TRIPS: u32 = 48;

/// `memset` and `memcpy`.
#[derive(Clone, Copy)]
pub struct Helpers([SymbolId; 2]);

impl Helpers {
    /// `None` if the program has either name for something of its own, which may be the very loop.
    pub fn declare(symbols: &mut Symbols) -> Option<Self> {
        const NAMES: [&str; 2] = ["memset", "memcpy"];
        let is_taken =
            NAMES.iter().filter_map(|name| symbols.find(name)).any(|symbol| symbols[symbol].defined.is_some());
        (!is_taken).then(|| Self(NAMES.map(|name| symbols.external(name, SymbolKind::Function))))
    }
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some((helpers, flow)) = context.helpers.zip(prepare(function)) else { return false };
    let is_short = |shape: &Shape| shape.blocks.len() == 1 && function.blocks[shape.header].instructions.len() <= 5;
    let candidates: Vec<Shape> = shapes(&flow).filter(is_short).collect();
    if candidates.is_empty() {
        return false;
    }
    let (definitions, uses) = (Definitions::of(function), function.use_counts());
    let memory = Memory::of(function, &flow.cfg, context.effects);
    let is_used_after = |function: &Function, shape: Shape| {
        let (block, mut inside) = (&function.blocks[shape.header], 0);
        block.for_each_operand(|&operand| inside += u32::from(definitions.block(operand) == shape.header));
        block.definitions().map(|temp| uses[temp]).sum::<u32>() > inside
    };
    let mut changed = false;
    for shape in candidates {
        changed |=
            !is_used_after(function, shape) && replace(function, shape, &definitions, &memory, helpers).is_some();
    }
    changed
}

fn replace(
    function: &mut Function,
    shape: Shape,
    definitions: &Definitions,
    memory: &Memory,
    Helpers([fill, copy]): Helpers,
) -> Option<()> {
    let counters = counters(function, shape, definitions);
    let test = test(function, shape, definitions, &counters)
        .filter(|test| test.comparison == Comparison::Ne && test.step == 1)?;
    // Of a loop in a nest, nothing says that it is long.
    test.trips(definitions)
        .map_or(shape.flow.loops.depth(shape.header) <= 2, |trips| trips >= FEWEST_TRIPS)
        .then_some(())?;
    let pointer = |address: Address| {
        let walks = |counter: &&Counter| address.base == counter.current.into() && counter.step == Operand::int(1);
        counters.iter().find(walks).map(|counter| (counter.start, address.offset))
    };
    let instructions = &function.blocks[shape.header].instructions;
    let others: Vec<&Instruction> =
        instructions.iter().filter(|instruction| !instruction.operation.is_arithmetic()).collect();
    let (store, earlier) = others.split_last()?;
    let Operation::Store { address, value, access } = store.operation else { return None };
    let to = pointer(address).filter(|_| access.width.size() == 1 && !access.volatile)?;
    let (helper, source) = match earlier {
        [] if !shape.contains(definitions.block(value)) => (fill, (value, 0)),
        [Instruction { result: Some(loaded), operation: load @ Operation::Load { address, access }, .. }] => {
            let objects =
                memory.pointers.places(load).0?.object.zip(memory.pointers.places(&store.operation).1?.object)?;
            let is_copy = value == (*loaded).into() && access.width.size() == 1 && !access.volatile;
            (copy, pointer(*address).filter(|_| is_copy && memory.are_apart(objects.0, objects.1))?)
        }
        _ => return None,
    };
    let location = store.location;
    let mut before = Appender { function, block: shape.preheader };
    let [to, source] = [to, source].map(|(base, offset)| before.binary(BinaryOp::Add, base, Operand::int(offset)));
    let length = test.distance(definitions).offset(1).emit(&mut before);
    let call =
        Call::new(Operand::Symbol(helper, 0), vec![to, source, length], Signature::of_scalars(&[Type::I32; 3], None));
    let exit = function.blocks[shape.header].terminator.edges()[1 - test.staying].clone();
    let preheader = &mut function.blocks[shape.preheader];
    preheader.instructions.push(Instruction::effect(Operation::Call(Box::new(call)), location));
    preheader.terminator = Terminator::Jump(exit);
    Some(())
}
