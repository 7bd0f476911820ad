//! A loop that only fills bytes, copies them between objects or shifts them along one calls the library, which moves
//! whole words.
//!
//! ```text
//! for i in 0..n: p[i] = 0   =>   memset(p, 0, n)
//! ```

use super::counters::{EXPANSION, counters, test};
use super::{Shape, prepare, shapes};
use crate::opt::Context;
use crate::opt::analysis::Linear;
use crate::opt::analysis::{Definitions, Memory};
use crate::opt::edit::Appender;
use crate::program::{Signature, SymbolId, SymbolKind, Symbols, library};
use crate::scalar::{Comparison, Type};
use crate::tac::{Address, Block, Call, Condition, Function, Instruction, Operand, Operation, Terminator};

/// A loop that makes fewer trips is quicker than a call.
const MIN_TRIPS: u32 = 48;

/// The symbols of `memset`, `memcpy` and `memmove`.
#[derive(Clone, Copy)]
pub struct Helpers([SymbolId; 3]);

impl Helpers {
    /// Returns `None` if the program has one of the names for something of its own, which may be the very loop.
    pub fn declare(symbols: &mut Symbols) -> Option<Self> {
        const NAMES: [&str; 3] = ["memset", "memcpy", "memmove"];
        let are_available = NAMES.iter().all(|name| library::is_available(symbols, name));
        are_available.then(|| Self(NAMES.map(|name| symbols.external(name, SymbolKind::Function))))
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
    Helpers([fill, copy, shift]): Helpers,
) -> Option<()> {
    let counters = counters(function, shape, definitions);
    let test = test(function, shape, definitions, &counters)
        .filter(|test| test.comparison == Comparison::Ne && test.step.abs() == 1)?;
    // Nothing says that a loop deep in a nest is long.
    let trips = test.trips(definitions);
    trips.map_or(shape.flow.loops.depth(shape.header) <= 2, |trips| trips >= MIN_TRIPS).then_some(())?;
    let pointer = |address: Address| {
        let counter = counters.iter().find(|counter| address.base == counter.current.into())?;
        let step = counter.step.as_int().filter(|step| step.abs() == 1)?;
        Some((Linear::expanded(counter.start, definitions, EXPANSION).offset(address.offset), step))
    };
    let instructions = &function.blocks[shape.header].instructions;
    let others: Vec<&Instruction> =
        instructions.iter().filter(|instruction| !instruction.operation.is_arithmetic()).collect();
    let (store, earlier) = others.split_last()?;
    let Operation::Store { address, value, access } = store.operation else { return None };
    let (to, step) = pointer(address).filter(|_| access.width.size() == 1 && !access.volatile)?;
    let length = test.distance(definitions).times(test.step).offset(1);
    let lowest = |first: &Linear| if step > 0 { first.clone() } else { first.clone().plus(&length, -1).offset(1) };
    let (helper, source) = match earlier {
        [] if !shape.contains(definitions.block(value)) => (fill, value.into()),
        [Instruction { result: Some(loaded), operation: load @ Operation::Load { address, access }, .. }] => {
            let is_copy = value == (*loaded).into() && access.width.size() == 1 && !access.volatile;
            let (from, _) = pointer(*address).filter(|&(_, its_step)| is_copy && its_step == step)?;
            let objects =
                memory.pointers.places(load).0?.object.zip(memory.pointers.places(&store.operation).1?.object);
            let reads_ahead = from.clone().plus(&to, -1).as_constant().is_some_and(|lead| lead.signum() == step);
            let are_apart = objects.is_some_and(|(first, second)| memory.are_apart(first, second));
            (are_apart.then_some(copy).or(reads_ahead.then_some(shift))?, lowest(&from))
        }
        _ => return None,
    };
    let location = store.location;
    let exit = function.blocks[shape.header].terminator.edges()[1 - test.staying].clone();
    let calling = function.blocks.push(Block::new(Terminator::Jump(exit), location));
    let count = length.emit(&mut Appender { function, block: shape.preheader });
    let [to, source] = [lowest(&to), source].map(|it| it.emit(&mut Appender { function, block: calling }));
    let call =
        Call::new(Operand::Symbol(helper, 0), vec![to, source, count], Signature::of_scalars(&[Type::I32; 3], None));
    function.blocks[calling].instructions.push(Instruction::effect(Operation::Call(Box::new(call)), location));
    // Making room in a list is as often short as long.
    function.blocks[shape.preheader].terminator = if helper == shift && trips.is_none() {
        let is_short = Condition { comparison: Comparison::LtU, left: count, right: Operand::int(MIN_TRIPS as i32) };
        Terminator::branch(is_short, shape.entry_edge(function).clone(), calling)
    } else {
        Terminator::Jump(calling.into())
    };
    Some(())
}
