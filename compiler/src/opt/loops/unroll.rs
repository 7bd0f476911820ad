//! Unrolling. A loop of a few known trips is written out in full, so that its counter becomes constants. Any other small
//! and busy loop repeats its body, so that several trips share one test and one step of each counter.

use super::counters::{Test, counters, test};
use super::{Shape, prepare, settle, shapes};
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Hotness};
use crate::opt::edit::Appender;
use crate::program::Location;
use crate::scalar::{BinaryOp, Comparison};
use crate::tac::{Block, BlockId, Condition, Function, Instruction, Operand, Operation, Terminator};

/// Sizes are in instructions. What a loop may grow to if it runs once, and if it runs often.
const COLD_FULL_SIZE: u32 = 16;
const HOT_FULL_SIZE: u32 = 160;
const MOST_FULL_TRIPS: u32 = 16;
/// What a repeated body may grow to.
const REPEATED_SIZE: u32 = 44;
/// How many times its overhead a trip may be. Half that, if odd trips need a loop of their own.
const MOST_WEIGHT: u32 = 10;
/// A loop that runs once is repeated only if it makes so many trips.
const LONG: u32 = 1000;
/// A loop that a profile finds to make fewer trips than this on average is not repeated.
const FEWEST_TRIPS: f32 = 6.0;
/// A loop that is entered less often than this for each trip of the one around it is cold.
const RARE: f32 = 0.05;

/// The innermost counted loops, each with whether it is likely to be entered often.
fn for_each_counted(
    function: &mut Function,
    context: &Context,
    mut unroll: impl FnMut(&mut Function, Shape, &Definitions, Test, bool) -> bool,
) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let (definitions, hotness) = (Definitions::of(function), Hotness::of(function, &flow, context.heat));
    let mut changed = false;
    for shape in shapes(&flow).filter(|shape| shape.is_innermost) {
        if let Some(test) = test(function, shape, &definitions, &counters(function, shape, &definitions))
            .filter(|_| shape.can_be_copied(function))
        {
            let around = flow.loops.all[shape.id].parent.map_or(BlockId::ENTRY, |parent| flow.loops.all[parent].header);
            let [outside, entries, trips] =
                [around, shape.preheader, shape.header].map(|block| hotness.frequency[block]);
            let is_hot = hotness.is_busy(shape.id)
                && match hotness.measured(shape.header) {
                    Some(_) => trips >= FEWEST_TRIPS * entries || test.trips(&definitions).is_some(),
                    None => entries >= RARE * outside,
                };
            changed |= unroll(function, shape, &definitions, test, is_hot);
        }
    }
    changed
}

/// Says whether a loop was unrolled, so that the one around it may now be.
pub fn fully(function: &mut Function, context: &Context) -> bool {
    let unroll = |function: &mut Function, shape: Shape, definitions: &Definitions, test: Test, is_hot| {
        let Some(trips) = test.trips(definitions).filter(|&trips| trips <= MOST_FULL_TRIPS) else { return false };
        let limit = if is_hot && !shape.has_call(function) { HOT_FULL_SIZE } else { COLD_FULL_SIZE };
        if trips > 1 && trips * size_when_folded(function, shape, &test) > limit {
            return false;
        }
        let copies = repeat(function, shape, &test, trips);
        shape.entry_edge(function).target = copies.header;
        settle(function, copies.test, 1 - test.staying);
        true
    };
    for_each_counted(function, context, unroll)
}

/// The size of one trip, less the test and what becomes constant along with the counter.
fn size_when_folded(function: &Function, shape: Shape, test: &Test) -> u32 {
    let mut constants = vec![test.counter.current];
    let mut size = shape.size(function).saturating_sub(2);
    if size > 2 * HOT_FULL_SIZE {
        return size;
    }
    for Instruction { result, operation, .. } in
        shape.instructions(function).filter(|instruction| instruction.operation.is_arithmetic())
    {
        let (mut known, mut unknown) = (0, 0);
        operation.for_each_use(|temp| *(if constants.contains(&temp) { &mut known } else { &mut unknown }) += 1);
        if known > 0 && unknown == 0 {
            constants.extend(result);
        }
        let is_offset = matches!(operation, Operation::Binary(BinaryOp::Add, ..));
        size = size.saturating_sub(u32::from(known > 0 && (unknown == 0 || is_offset)));
    }
    size.max(1)
}

pub fn partly(function: &mut Function, context: &Context) -> bool {
    let unroll = |function: &mut Function, shape: Shape, definitions: &Definitions, test: Test, is_hot: bool| {
        let (size, trips) = (shape.size(function), test.trips(definitions));
        if test.comparison != Comparison::Ne || shape.has_call(function) || !(is_hot || trips >= Some(LONG)) {
            return false;
        }
        // Repeating saves the test and the steps, which must be a fair share of a trip.
        let overhead = 1 + counters(function, shape, definitions).len() as u32;
        let weight = size.saturating_sub(1).div_ceil(overhead) + shape.blocks.len() as u32 / 2;
        let most = if weight > MOST_WEIGHT { 1 } else { (REPEATED_SIZE / size.saturating_sub(overhead).max(1)).min(8) };
        let exact = trips.and_then(|trips| (2..=most).rev().find(|factor| trips % factor == 0));
        if let Some(factor) = exact.filter(|&factor| 2 * factor >= most) {
            shape.entry_edge(function).target = repeat(function, shape, &test, factor).header;
            return true;
        }
        let is_regular = test.block == shape.latch
            && test.step.unsigned_abs().is_power_of_two()
            && test.step.unsigned_abs() <= 1 << 12;
        if most < 4 || weight > MOST_WEIGHT / 2 || !is_regular || shape.exits().count() > 1 {
            return false;
        }
        with_remainder(function, shape, &test, 4);
        true
    };
    for_each_counted(function, context, unroll)
}

struct Copies {
    header: BlockId,
    /// The one test that is left.
    test: BlockId,
}

/// Adds a loop that makes `factor` trips of this one for each test.
fn repeat(function: &mut Function, shape: Shape, test: &Test, factor: u32) -> Copies {
    let copies: Vec<_> = (0..factor).map(|_| shape.copy(function)).collect();
    let place = shape.blocks.iter().position(|&block| block == test.block).expect("the test is in its loop") as u32;
    for (&(_, latch), &(next, _)) in copies.iter().zip(copies.iter().cycle().skip(1)) {
        function.blocks[latch].terminator.edges_mut()[shape.back_edge()].target = next;
    }
    let (last, others) = copies.split_last().expect("there is a copy");
    others.iter().for_each(|(header, _)| settle(function, BlockId(header.0 + place), test.staying));
    Copies { header: copies[0].0, test: BlockId(last.0.0 + place) }
}

/// The loop itself makes the odd trips first, and then enters the repeated one if any are left.
fn with_remainder(function: &mut Function, shape: Shape, test: &Test, factor: u32) {
    let repeated = repeat(function, shape, test, factor).header;
    let mut before = Appender { function, block: shape.preheader };
    let origin = before.binary(BinaryOp::Add, test.counter.start, Operand::int(test.offset.wrapping_sub(test.step)));
    let (from, to, onward) =
        if test.step > 0 { (origin, test.limit, BinaryOp::Add) } else { (test.limit, origin, BinaryOp::Sub) };
    let distance = before.binary(BinaryOp::Sub, to, from);
    let odd = before.binary(BinaryOp::And, distance, Operand::int((test.step.unsigned_abs() * factor - 1) as i32));
    let middle = before.binary(onward, origin, odd);

    let entry = shape.entry_edge(function).clone();
    let direct = crate::tac::Edge { target: repeated, ..entry.clone() };
    function.blocks[shape.preheader].terminator =
        likely(Terminator::branch(Condition::nonzero(odd), entry, direct), 0.6);
    let mut rest = function.blocks[shape.latch].terminator.clone();
    rest.edges_mut()[test.staying].target = repeated;
    let rest = function.blocks.push(Block::new(likely(rest, [0.9, 0.1][test.staying]), Location::NONE));
    let back = function.blocks[shape.latch].terminator.edges()[test.staying].clone();
    let condition = Condition { comparison: Comparison::Ne, left: test.tested, right: middle };
    function.blocks[shape.latch].terminator = likely(Terminator::branch(condition, back, rest), 0.5);
}

fn likely(mut branch: Terminator, first_edge: f32) -> Terminator {
    if let Terminator::Branch { probability, .. } = &mut branch {
        *probability = Some(first_edge);
    }
    branch
}
