//! Unrolling. A loop of a few known trips is written out in full, so that its counter becomes constants. Any other small
//! and busy loop repeats its body, so that several trips share one test and one step of each counter, or so that values
//! which one trip hands to the next need not move between registers.
//!
//! ```text
//! do { s += *p; p += 4 } while p != end   =>   do { s += *p; s += *(p + 4); p += 8 } while p != end
//! ```

use mipskit_isa::CpuModel;

use super::counters::Test;
use super::guard::Guard;
use super::innermost::{Candidate, for_each_innermost};
use super::{Shape, overlap, settle};
use crate::opt::Context;
use crate::opt::analysis::Memory;
use crate::opt::edit::Appender;
use crate::opt::passes::{OVERLAP, PIPELINE};
use crate::program::Location;
use crate::scalar::{BinaryOp, Comparison, Type};
use crate::tac::{Block, BlockId, Condition, Edge, Function, Instruction, Operand, Operation, Terminator};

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
/// A longer guard is skipped if the loop turns out to be short.
const MAX_CHEAP_GUARD: u32 = 4;
/// A trip may be this many times its overhead. The limit is halved if odd trips need a loop of their own.
const MAX_WEIGHT: u32 = 10;
/// A loop is repeated for the sake of its copies if it has one for each so many instructions, up to this size.
const INSTRUCTIONS_PER_COPY: u32 = 24;
const MAX_SIZE_FOR_COPIES: u32 = 260;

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
                || !is_for_pipeline(function, candidate, context) && remove_copies(function, candidate))
    })
}

/// Tells whether a loop stalls so much that it is better left whole, to be pipelined.
fn is_for_pipeline(function: &Function, Candidate { shape, .. }: Candidate, context: &Context) -> bool {
    let size = shape.size(function);
    shape.blocks.len() == 1
        && context.runs(PIPELINE)
        && overlap::stalls(function, shape, size, &context.options.cpu) >= size / 2
}

/// Repeats a counted loop that stalls, so that its trips can [overlap].
fn overlap_trips(function: &mut Function, candidate: Candidate, memory: &Memory, cpu: &CpuModel) -> bool {
    let Candidate { shape, definitions, counters, .. } = candidate;
    let Some(test) = candidate.exact_test().filter(|test| shape.blocks.len() == 1 && has_short_step(test)) else {
        return false;
    };
    let trips = test.trips(definitions);
    let work = shape.size(function).saturating_sub(2 + counters.len() as u32);
    let Some(factor) = [4, 2].into_iter().find(|factor| factor * work <= OVERLAPPED_SIZE) else {
        return false;
    };
    if !candidate.is_busy(2 * factor) || overlap::stalls(function, shape, work, cpu) < (work / 4).max(2) {
        return false;
    }
    let Some(guard) = overlap::guard(function, candidate, memory, factor) else { return false };
    let copies = repeat(function, shape, &test, factor);
    overlap::delay_stores(function, &copies.headers);
    if trips.is_some_and(|trips| trips % factor == 0) {
        let entry = Edge { target: copies.headers[0], ..shape.entry_edge(function).clone() };
        guard.divert(function, shape, entry);
    } else {
        with_remainder(function, candidate, &test, &copies, &guard);
    }
    true
}

/// Tells whether the steps of a repeated body can be added up without wrapping.
fn has_short_step(test: &Test) -> bool {
    test.step.unsigned_abs() <= 1 << 16
}

/// Repeats a counted loop so that several trips share one test, and one step of each counter.
fn share_tests(function: &mut Function, candidate: Candidate) -> bool {
    let Candidate { shape, definitions, counters, is_long, .. } = candidate;
    let Some(test) = candidate.exact_test().filter(|_| candidate.is_busy(0)) else { return false };
    let (size, trips) = (shape.size(function), test.trips(definitions));
    // Repeating saves the test, the steps and the copies, which must be a fair share of a trip.
    let copies = handed_on(function, shape).iter().flatten().count() as u32;
    let overhead = 1 + counters.len() as u32 + copies;
    let weight = size.saturating_sub(1).div_ceil(overhead) + shape.blocks.len() as u32 / 2;
    let room = if is_long || copies > 1 { 3 } else { 1 } * REPEATED_SIZE;
    let most = if weight > MAX_WEIGHT { 1 } else { (room / (size + copies).saturating_sub(overhead).max(1)).min(8) };
    let exact = trips.and_then(|trips| (2..=most).rev().find(|factor| trips % factor == 0));
    if let Some(factor) = exact.filter(|&factor| 2 * factor >= most) {
        shape.entry_edge(function).target = repeat(function, shape, &test, factor).headers[0];
        return true;
    }
    let pays = is_long || weight <= MAX_WEIGHT / 2 && shape.exits().count() == 1;
    // For any other step, finding the odd trips would cost more than sharing saves.
    let is_regular = test.block == shape.latch && test.step.unsigned_abs().is_power_of_two() && has_short_step(&test);
    if most < 4 || !is_regular || !pays {
        return false;
    }
    let copies = repeat(function, shape, &test, 4);
    with_remainder(function, candidate, &test, &copies, &Guard::new(candidate));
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
fn remove_copies(function: &mut Function, Candidate { shape, counters, is_hot, .. }: Candidate) -> bool {
    const MAX_FACTOR: usize = 4;
    const FREE_STEPS: usize = 3;
    let (sources, size) = (handed_on(function, shape), shape.size(function));
    let chain = |place| std::iter::successors(Some(place), |&place: &usize| sources[place]).take(MAX_FACTOR).count();
    let longest = (0..sources.len()).map(chain).max().unwrap_or(0);
    // The new value is usually made while the oldest is still needed.
    let factor = ((longest + 1).min(MAX_FACTOR) as u32).min(MAX_SIZE_FOR_COPIES / size.max(1));
    let steps = counters.iter().filter(|counter| counter.step.as_int().is_some()).count();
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
/// trips if the guard fails, or if they are too few to repay the guard.
fn with_remainder(function: &mut Function, candidate: Candidate, test: &Test, copies: &Copies, guard: &Guard) {
    let (shape, stride) = (candidate.shape, test.step.unsigned_abs());
    let (repeated, factor) = (copies.headers[0], copies.headers.len() as u32);
    let (entry, middle) = (shape.entry_edge(function).clone(), function.new_temp(Type::I32));
    let set_middle = |out: &mut Appender, operation| {
        out.function.blocks[out.block].instructions.push(Instruction::assign(middle, operation, Location::NONE))
    };
    let mut before = Appender { function, block: shape.preheader };
    let origin = before.binary(BinaryOp::Add, test.counter.start, Operand::int(test.offset.wrapping_sub(test.step)));
    let (from, to, onward) =
        if test.step > 0 { (origin, test.limit, BinaryOp::Add) } else { (test.limit, origin, BinaryOp::Sub) };
    let distance = before.binary(BinaryOp::Sub, to, from);
    if guard.size() > MAX_CHEAP_GUARD {
        set_middle(&mut before, Operation::Copy(test.limit));
        let least = Operand::int((stride * factor.max(guard.size() / 2)) as i32);
        let is_short = Condition { comparison: Comparison::LtU, left: distance, right: least };
        before.block = before.function.blocks.push(Block::new(Terminator::Unreachable, Location::NONE));
        before.function.blocks[shape.preheader].terminator =
            likely(Terminator::branch(is_short, entry.clone(), before.block), 0.2);
    }
    // An odd number is its own inverse modulo 4, so this divides by the stride as far as the mask can tell.
    let (power, odd_part) = (1u32 << stride.trailing_zeros(), stride >> stride.trailing_zeros());
    let scaled = before.binary(BinaryOp::Mul, distance, Operand::int(if odd_part % 4 == 1 { 1 } else { -1 }));
    let odd = before.binary(BinaryOp::And, scaled, Operand::int((power * factor - 1) as i32));
    let odd = before.binary(BinaryOp::Mul, odd, Operand::int(odd_part as i32));
    let (failed, after_odd) = (guard.emit(&mut before), before.binary(onward, origin, odd));
    set_middle(&mut before, Operation::Select { condition: failed, then: test.limit, otherwise: after_odd });
    let (needs_original, choice) = (before.binary(BinaryOp::Or, odd, failed), before.block);
    let direct = Edge { target: repeated, ..entry.clone() };
    function.blocks[choice].terminator =
        likely(Terminator::branch(Condition::nonzero(needs_original), entry, direct), 0.6);

    let mut rest = function.blocks[shape.latch].terminator.clone();
    rest.edges_mut()[test.staying].target = repeated;
    let rest = function.blocks.push(Block::new(likely(rest, [0.9, 0.1][test.staying]), Location::NONE));
    let back = function.blocks[shape.latch].terminator.edges()[test.staying].clone();
    let condition = Condition { comparison: Comparison::Ne, left: test.tested, right: middle.into() };
    function.blocks[shape.latch].terminator = likely(Terminator::branch(condition, back, rest), 0.5);
    let leaving = (factor as f32 / candidate.likely_trips).min(0.5);
    let last_test = &mut function.blocks[copies.test].terminator;
    *last_test = likely(last_test.clone(), [1.0 - leaving, leaving][test.staying]);
}

fn likely(mut branch: Terminator, first_edge: f32) -> Terminator {
    if let Terminator::Branch { probability, .. } = &mut branch {
        *probability = Some(first_edge);
    }
    branch
}
