//! Unrolling. A loop of a few known trips is written out in full, so that its counter becomes constants. Any other small
//! and busy loop repeats its body, so that several trips share one test and one step of each counter, or so that values
//! which one trip hands to the next need not move between registers.
//!
//! ```text
//! do { s += *p; p += 4 } while p != end   =>   do { s += *p; s += *(p + 4); p += 8 } while p != end
//! ```

use mipskit_isa::CpuModel;

use super::counters::{Test, counters, test};
use super::overlap::{self, Hazard};
use super::{Shape, prepare, settle, shapes};
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Hotness, Memory};
use crate::opt::edit::Appender;
use crate::opt::passes::OVERLAP;
use crate::program::Location;
use crate::scalar::{BinaryOp, Comparison, Type};
use crate::tac::{Block, BlockId, Condition, Function, Instruction, Operand, Operation, Terminator};

/// A loop that is written out in full may grow to this many instructions if it runs once, and more if it runs often.
const COLD_FULL_SIZE: u32 = 16;
const HOT_FULL_SIZE: u32 = 160;
/// A loop without branches gains the most, since all its trips are then scheduled together.
const STRAIGHT_FULL_SIZE: u32 = 260;
const MAX_FULL_TRIPS: u32 = 16;
/// A repeated body may grow to this many instructions, or three times as many where the gain is surer.
const REPEATED_SIZE: u32 = 44;
/// The trips that overlap may together have this many instructions.
const OVERLAPPED_SIZE: u32 = 100;
/// A trip may be this many times its overhead. The limit is halved if odd trips need a loop of their own.
const MAX_WEIGHT: u32 = 10;
/// A loop that runs once is repeated only if it makes so many trips.
const LONG: u32 = 1000;
/// A loop that a profile finds to make fewer trips than this on average is not repeated.
const MIN_TRIPS: f32 = 6.0;
/// A loop that is entered less often than this for each trip of the one around it is cold.
const RARE: f32 = 0.05;
/// A loop is repeated for the sake of its copies if it has one for each so many instructions, up to this size.
const INSTRUCTIONS_PER_COPY: u32 = 24;
const MAX_SIZE_FOR_COPIES: u32 = 260;

/// An innermost loop that can be copied.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    shape: Shape<'a>,
    definitions: &'a Definitions,
    /// The test of a counter by which it ends, if it has one.
    test: Option<Test>,
    /// The loop is likely to be entered often.
    is_hot: bool,
    /// A profile has found it to make many trips for each entry.
    is_long: bool,
}

fn for_each_innermost(
    function: &mut Function,
    context: &Context,
    mut unroll: impl FnMut(&mut Function, Candidate) -> bool,
) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let (definitions, hotness) = (&Definitions::of(function), Hotness::of(function, &flow, context.heat));
    let mut changed = false;
    for shape in shapes(&flow) {
        if !shape.is_innermost || !shape.can_be_copied(function) {
            continue;
        }
        let test = test(function, shape, definitions, &counters(function, shape, definitions));
        let around = flow.loops.all[shape.id].parent.map_or(BlockId::ENTRY, |parent| flow.loops.all[parent].header);
        let [outside, entries, trips] = [around, shape.preheader, shape.header].map(|block| hotness.frequency[block]);
        let is_measured = hotness.measured(shape.header).is_some();
        let is_hot = hotness.is_busy(shape.id)
            && match is_measured {
                true => trips >= MIN_TRIPS * entries || test.is_some_and(|test| test.trips(definitions).is_some()),
                false => entries >= RARE * outside,
            };
        let is_long = is_measured && trips >= 2.0 * MIN_TRIPS * entries;
        changed |= unroll(function, Candidate { shape, definitions, test, is_hot, is_long });
    }
    changed
}

/// Returns true if a loop was unrolled, so that the one around it may now be.
pub fn fully(function: &mut Function, context: &Context) -> bool {
    let unroll = |function: &mut Function, Candidate { shape, definitions, test, is_hot, .. }: Candidate| {
        let Some(test) = test else { return false };
        let Some(trips) = test.trips(definitions).filter(|&trips| trips <= MAX_FULL_TRIPS) else { return false };
        let limit = match shape.blocks.len() {
            _ if !is_hot || shape.has_call(function) => COLD_FULL_SIZE,
            1 => STRAIGHT_FULL_SIZE,
            _ => HOT_FULL_SIZE,
        };
        if trips > 1 && trips * size_when_folded(function, shape, &test) > limit {
            return false;
        }
        let copies = repeat(function, shape, &test, trips);
        shape.entry_edge(function).target = copies.headers[0];
        settle(function, copies.test, 1 - test.staying);
        true
    };
    for_each_innermost(function, context, unroll)
}

/// Returns the size of one trip, less the test and what becomes constant along with the counter.
fn size_when_folded(function: &Function, shape: Shape, test: &Test) -> u32 {
    let mut constants = vec![test.counter.current];
    let mut size = shape.size(function).saturating_sub(2);
    if size > 2 * STRAIGHT_FULL_SIZE {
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
    let mut memory = None;
    for_each_innermost(function, context, |function, candidate| {
        let memory = memory.get_or_insert_with(|| Memory::of(function, &candidate.shape.flow.cfg, context.effects));
        !candidate.shape.has_call(function)
            && (context.runs(OVERLAP) && overlap_trips(function, candidate, memory, &context.options.cpu)
                || share_tests(function, candidate)
                || remove_copies(function, candidate))
    })
}

/// Repeats a counted loop that stalls, so that its trips can [overlap].
fn overlap_trips(function: &mut Function, candidate: Candidate, memory: &Memory, cpu: &CpuModel) -> bool {
    let Candidate { shape, definitions, test, is_hot, .. } = candidate;
    let Some(test) = test.filter(|test| test.comparison == Comparison::Ne && shape.blocks.len() == 1) else {
        return false;
    };
    let (counters, trips) = (counters(function, shape, definitions), test.trips(definitions));
    let work = shape.size(function).saturating_sub(2 + counters.len() as u32);
    let Some(factor) = [4, 2].into_iter().find(|factor| factor * work <= OVERLAPPED_SIZE) else {
        return false;
    };
    let is_busy = if is_hot { trips.is_none_or(|trips| trips >= 2 * factor) } else { trips >= Some(LONG) };
    if !is_busy || !shape.is_closed(function) || overlap::stalls(function, shape, work, cpu) < (work / 4).max(2) {
        return false;
    }
    let Some(hazards) = overlap::hazards(function, shape, definitions, &counters, memory, factor) else { return false };
    let is_exact = hazards.is_empty() && trips.is_some_and(|trips| trips % factor == 0);
    if !is_exact && !has_regular_test(shape, &test) {
        return false;
    }
    let copies = repeat(function, shape, &test, factor);
    overlap::delay_stores(function, &copies.headers);
    if is_exact {
        shape.entry_edge(function).target = copies.headers[0];
    } else {
        with_remainder(function, shape, &test, &copies, &hazards);
    }
    true
}

/// Tells whether a mask can find how many trips are left over from a repeated body.
fn has_regular_test(shape: Shape, test: &Test) -> bool {
    let stride = test.step.unsigned_abs();
    test.block == shape.latch && stride.is_power_of_two() && stride <= 1 << 12
}

/// Repeats a counted loop so that several trips share one test, and one step of each counter.
fn share_tests(function: &mut Function, Candidate { shape, definitions, test, is_hot, is_long }: Candidate) -> bool {
    let Some(test) = test.filter(|test| test.comparison == Comparison::Ne) else { return false };
    let (size, trips) = (shape.size(function), test.trips(definitions));
    if !is_hot && trips < Some(LONG) {
        return false;
    }
    // Repeating saves the test, the steps and the copies, which must be a fair share of a trip.
    let copies = handed_on(function, shape).iter().flatten().count() as u32;
    let overhead = 1 + counters(function, shape, definitions).len() as u32 + copies;
    let weight = size.saturating_sub(1).div_ceil(overhead) + shape.blocks.len() as u32 / 2;
    let room = if is_long || copies > 1 { 3 } else { 1 } * REPEATED_SIZE;
    let most = if weight > MAX_WEIGHT { 1 } else { (room / (size + copies).saturating_sub(overhead).max(1)).min(8) };
    let exact = trips.and_then(|trips| (2..=most).rev().find(|factor| trips % factor == 0));
    if let Some(factor) = exact.filter(|&factor| 2 * factor >= most) {
        shape.entry_edge(function).target = repeat(function, shape, &test, factor).headers[0];
        return true;
    }
    let pays = is_long || weight <= MAX_WEIGHT / 2 && shape.exits().count() == 1;
    if most < 4 || !has_regular_test(shape, &test) || !pays {
        return false;
    }
    let copies = repeat(function, shape, &test, 4);
    with_remainder(function, shape, &test, &copies, &[]);
    true
}

/// Finds, for each parameter of the header, the place of the other parameter whose value it takes on the next trip.
fn handed_on(function: &Function, shape: Shape) -> Vec<Option<usize>> {
    let parameters = &function.blocks[shape.header].parameters;
    let source = |place: usize| {
        let (_, next) = shape.arguments(function, place);
        parameters.iter().position(|&parameter| next == parameter.into()).filter(|&source| source != place)
    };
    (0..parameters.len()).map(source).collect()
}

/// Repeats a loop that hands values on, as `c = b; b = a;` does. Each copy of the body then gives the registers other
/// roles, and nothing needs to move. All the tests stay, but pointers that are not tested take one step for all copies.
fn remove_copies(function: &mut Function, Candidate { shape, definitions, is_hot, .. }: Candidate) -> bool {
    const MAX_FACTOR: usize = 4;
    const FREE_STEPS: usize = 3;
    let (sources, size) = (handed_on(function, shape), shape.size(function));
    let chain = |place| std::iter::successors(Some(place), |&place: &usize| sources[place]).take(MAX_FACTOR).count();
    let longest = (0..sources.len()).map(chain).max().unwrap_or(0);
    // The new value is usually made while the oldest is still needed.
    let factor = ((longest + 1).min(MAX_FACTOR) as u32).min(MAX_SIZE_FOR_COPIES / size.max(1));
    let steps = counters(function, shape, definitions).iter().filter(|counter| counter.step.as_int().is_some()).count();
    // A few steps only fill delay slots and stalls.
    let copies = (sources.iter().flatten().count() + steps.saturating_sub(FREE_STEPS)) as u32;
    if !is_hot || factor < 2 || copies == 0 || copies * INSTRUCTIONS_PER_COPY < size {
        return false;
    }
    shape.entry_edge(function).target = ring(function, shape, factor)[0];
    true
}

/// Adds copies of the loop, each of which leads to the next, and the last to the first. Returns their headers.
fn ring(function: &mut Function, shape: Shape, count: u32) -> Vec<BlockId> {
    let copies: Vec<_> = (0..count).map(|_| shape.copy(function)).collect();
    for (&(_, latch), &(next, _)) in copies.iter().zip(copies.iter().cycle().skip(1)) {
        function.blocks[latch].terminator.edges_mut()[shape.back_edge()].target = next;
    }
    copies.into_iter().map(|(header, _)| header).collect()
}

struct Copies {
    headers: Vec<BlockId>,
    /// The one test that is left.
    test: BlockId,
}

/// Adds a loop that makes `factor` trips of this one for each test.
fn repeat(function: &mut Function, shape: Shape, test: &Test, factor: u32) -> Copies {
    let headers = ring(function, shape, factor);
    let place = shape.blocks.iter().position(|&block| block == test.block).expect("the test is in its loop") as u32;
    let (last, others) = headers.split_last().expect("there is a copy");
    others.iter().for_each(|header| settle(function, BlockId(header.0 + place), test.staying));
    Copies { test: BlockId(last.0 + place), headers }
}

/// The loop itself makes the odd trips first, and then enters the repeated one if any are left. It makes all the
/// trips if one of the hazards comes true.
fn with_remainder(function: &mut Function, shape: Shape, test: &Test, copies: &Copies, hazards: &[Hazard]) {
    let (repeated, factor) = (copies.headers[0], copies.headers.len() as u32);
    let mut before = Appender { function, block: shape.preheader };
    let origin = before.binary(BinaryOp::Add, test.counter.start, Operand::int(test.offset.wrapping_sub(test.step)));
    let (from, to, onward) =
        if test.step > 0 { (origin, test.limit, BinaryOp::Add) } else { (test.limit, origin, BinaryOp::Sub) };
    let distance = before.binary(BinaryOp::Sub, to, from);
    let odd = before.binary(BinaryOp::And, distance, Operand::int((test.step.unsigned_abs() * factor - 1) as i32));
    let condition = overlap::test(&mut before, hazards);
    let odd = before.compute(Type::I32, Operation::Select { condition, then: distance, otherwise: odd });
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
