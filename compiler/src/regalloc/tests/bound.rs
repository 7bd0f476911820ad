//! The bound must not exceed the cost of any allocation: neither the best one, found by brute force, nor ours.

use mipskit_isa::{Op, Reg};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{allocated_to, generate};
use crate::ids::{Id, Table};
use crate::mips::code::{
    Block, BlockId, Call, Function, Immediate, Instruction, Kind, Operation, Register, RegisterSet,
};
use crate::program::{Location, SymbolId};
use crate::regalloc::bound::LowerBounds;
use crate::regalloc::liveness::{value_written, values_read};
use crate::regalloc::palette::Palette;
use crate::regalloc::{Allocator, Options};

type Counts = Table<BlockId, u64>;

fn bound(function: &Function, palette: Palette, counts: &Counts) -> u64 {
    LowerBounds::default().add(function, palette, counts)
}

/// Counts the spill loads and stores that the allocator's code executes when it is given the true block counts.
fn traffic(original: &Function, palette: Palette, counts: &Counts, allocator: Allocator) -> u64 {
    let mut weighed = original.clone();
    weighed.blocks.iter_mut().for_each(|(id, block)| block.frequency = (counts[id] as f32).max(0.01));
    let (function, _) = allocated_to(&weighed, palette, &Options { allocator, ..Options::default() });
    let is_spill_code = |it: &&Instruction| matches!(it.operation, Operation::Spill(..) | Operation::Reload(..));
    function
        .blocks
        .iter()
        .map(|(id, block)| counts[id] * block.instructions.iter().filter(is_spill_code).count() as u64)
        .sum()
}

/// Counts the blocks on some random paths, each of which may stop anywhere, as a call of `exit` would.
fn random_counts(function: &Function, random: &mut TestRng) -> Counts {
    let mut counts = Table::filled(0, function.blocks.len());
    for _ in 0..3 {
        let mut path = Some(Function::ENTRY);
        for _ in 0..random.random_range(1..60) {
            let Some(id) = path else { break };
            counts[id] += 1;
            let next = &function.blocks[id].successors;
            path = next.get(random.random_range(0..next.len().max(1))).copied();
        }
    }
    counts
}

#[test]
fn no_allocator_goes_below_the_bound() {
    let random = &mut TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let (mut bounds, mut exact, mut split) = (0, 0, 0);
    for case in 0..super::seeded(60).cases {
        let function = generate::function(random);
        let (counts, regs) = (random_counts(&function, random), [4, 5, 7, 25][case as usize % 4]);
        let palette = Palette::new(
            &function,
            &Options { regs: Some(regs), float_regs: Some(regs.min(16)), ..Options::default() },
        );
        let bound = bound(&function, palette, &counts);
        for &allocator in Allocator::ALL.iter().chain(&[Allocator::Exact]) {
            let traffic = traffic(&function, palette, &counts, allocator);
            assert!(bound <= traffic, "case {case}: `{allocator}` executes {traffic}, below the bound of {bound}");
            exact += if allocator == Allocator::Exact { traffic } else { 0 };
            split += if allocator == Allocator::Split { traffic } else { 0 };
        }
        bounds += bound;
    }
    // These functions are full of constants and copies, on which the bound is at its most generous.
    assert!(exact < split && 4 * bounds > exact, "bound {bounds}, exact {exact}, split {split}");
}

const VALUES: usize = 5;
const REGISTERS: u32 = 3;

fn three_registers() -> Palette {
    Palette { all: [Reg::T0, Reg::T1, Reg::T2].into_iter().collect(), callee_saved: RegisterSet::EMPTY }
}

fn empty_function(symbol: u32) -> (Function, [Register; VALUES]) {
    let mut function = Function::new(SymbolId(symbol), RegisterSet::of(Register::ZERO), RegisterSet::EMPTY);
    let values = [(); VALUES].map(|()| function.new_register(Kind::Word));
    (function, values)
}

fn add(to: Register, sources: [Register; 2]) -> Instruction {
    Instruction::compute(Op::Addu, to, &sources, Immediate::None, Location::NONE)
}

fn push_block(function: &mut Function, mut code: Vec<Instruction>, successors: &[u32]) {
    if function.blocks.is_empty() {
        code.insert(0, Instruction::bare(Operation::Entry(RegisterSet::EMPTY), Location::NONE));
    }
    let ending = [Operation::Return(RegisterSet::EMPTY), Operation::Jump, Operation::Branch(Op::Bc1t, 0)];
    code.push(Instruction::bare(ending[successors.len()], Location::NONE));
    let successors = successors.iter().copied().map(BlockId).collect();
    function.blocks.push(Block { instructions: code, successors, ..Block::new(1.0, 0) });
}

/// Makes a random loop. Block 1 is the only join, and it leads to an exit and to two arms that come back to it.
fn small_loop(random: &mut TestRng) -> (Function, Counts) {
    let (mut function, values) = empty_function(0);
    let [left, right] = [(); 2].map(|()| random.random_range(1..20));
    let mut code = |most: usize| {
        let length = random.random_range(0..=most);
        let mut any = || values[random.random_range(0..VALUES)];
        (0..length).map(|_| add(any(), [any(), any()])).collect::<Vec<_>>()
    };
    push_block(&mut function, values.map(|value| add(value, [Register::ZERO; 2])).into(), &[1]);
    push_block(&mut function, code(3), &[2, 5]);
    push_block(&mut function, code(2), &[3, 4]);
    push_block(&mut function, code(3), &[1]);
    push_block(&mut function, code(3), &[1]);
    push_block(&mut function, code(3), &[]);
    (function, [1, 1 + left + right, left + right, left, right, 1].into_iter().collect())
}

/// Packs two bit sets into one index: the values that are in registers, and those that have an up-to-date slot.
fn state(in_registers: usize, in_slots: usize) -> usize {
    in_registers << VALUES | in_slots
}

const STATES: usize = 1 << (2 * VALUES);
const IMPOSSIBLE: u64 = u64::MAX / 4;

fn states() -> impl DoubleEndedIterator<Item = (usize, usize)> {
    let fitting = (0..1_usize << VALUES).filter(|in_registers| in_registers.count_ones() <= REGISTERS);
    fitting.flat_map(|in_registers| (0..1 << VALUES).map(move |in_slots| (in_registers, in_slots)))
}

/// Returns, for each state at the start of the block, the least cost of reaching an exit, or of reaching the join in
/// the state `joined`.
fn least_costs(function: &Function, counts: &Counts, id: BlockId, joined: usize) -> Vec<u64> {
    let mut after = vec![0; STATES];
    for &next in &function.blocks[id].successors {
        let onwards = match next.index() {
            1 => (0..STATES).map(|state| if state & joined == joined { 0 } else { IMPOSSIBLE }).collect(),
            _ => least_costs(function, counts, next, joined),
        };
        after.iter_mut().zip(onwards).for_each(|(cost, more)| *cost = (*cost + more).min(IMPOSSIBLE));
    }
    let bit = |value: Register| 1_usize << (value.0 - Register::FIRST_VIRTUAL);
    for instruction in function.blocks[id].instructions.iter().rev() {
        let (read, written) =
            (values_read(instruction).map(bit).sum::<usize>(), value_written(instruction).map_or(0, bit));
        let mut before = vec![IMPOSSIBLE; STATES];
        for (held, stored) in states().filter(|&(held, _)| held & read == read) {
            // The result may take the register of any other value.
            let kept = (0..=VALUES).map(|dropped| held & !(1 << dropped) | written);
            let fitting = kept.filter(|kept| kept.count_ones() <= REGISTERS);
            before[state(held, stored)] = fitting.map(|kept| after[state(kept, stored & !written)]).min().unwrap();
        }
        while improve_by_one_move(&mut before, counts[id]) {}
        after = before;
    }
    after
}

/// Lets each state first load, store or drop one value. Returns true if that made any state cheaper.
fn improve_by_one_move(costs: &mut [u64], weight: u64) -> bool {
    let mut has_improved = false;
    for (held, stored) in states().rev() {
        for value in (0..VALUES).map(|value| 1 << value) {
            let store = costs[state(held, stored | value & held)] + weight;
            let load = costs[state(held | value & stored, stored)] + weight;
            let least = store.min(load).min(costs[state(held & !value, stored)]);
            has_improved |= least < costs[state(held, stored)];
            costs[state(held, stored)] = least.min(costs[state(held, stored)]);
        }
    }
    has_improved
}

fn brute_force(function: &Function, counts: &Counts) -> u64 {
    let live: usize = {
        let liveness = crate::regalloc::Liveness::of(function);
        liveness.live_in(BlockId(1)).iter().map(|value| 1 << (value.0 - Register::FIRST_VIRTUAL)).sum()
    };
    let joins = states().filter(|(held, stored)| held | stored == live).map(|(held, stored)| state(held, stored));
    let cost = |joined| {
        least_costs(function, counts, Function::ENTRY, joined)[0]
            + least_costs(function, counts, BlockId(1), joined)[joined]
    };
    joins.map(cost).min().unwrap()
}

#[test]
fn the_true_least_is_between_the_bound_and_exact_and_near_both() {
    let random = &mut TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut totals = [0; 3];
    for case in 0..super::seeded(20).cases {
        let (function, counts) = small_loop(random);
        let exact = traffic(&function, three_registers(), &counts, Allocator::Exact);
        let figures = [bound(&function, three_registers(), &counts), brute_force(&function, &counts), exact];
        assert!(figures.is_sorted(), "case {case}: the bound, the least and exact are {figures:?}");
        totals.iter_mut().zip(figures).for_each(|(total, figure)| *total += figure);
    }
    assert!(totals[1] > 100, "the functions must have some pressure");
    assert!(100 * totals[0] >= 99 * totals[1] && 100 * totals[2] <= 110 * totals[1], "{totals:?}");
}

#[test]
fn copies_of_one_value_may_share_a_register() {
    let bound_with = |make: fn(Register, Register) -> Instruction| {
        let (mut function, values) = empty_function(0);
        let mut code = vec![add(values[0], [Register::ZERO; 2])];
        code.extend(values[1..].iter().map(|&value| make(value, values[0])));
        push_block(&mut function, code, &[1]);
        push_block(&mut function, values.map(|value| add(value, [value; 2])).into(), &[]);
        bound(&function, three_registers(), &Table::filled(1, 2))
    };
    assert_eq!(bound_with(|to, from| Instruction::copy(Kind::Word, to, from, Location::NONE)), 0);
    assert_eq!(bound_with(|to, from| add(to, [from; 2])), 4);
}

#[test]
fn a_callee_that_could_leave_registers_alone_is_taken_to() {
    let (mut caller, values) = empty_function(0);
    let call = Call { callee: Some(SymbolId(1)), clobbers: three_registers().all, ..Call::default() };
    let call = Instruction::bare(Operation::Call(call), Location::NONE);
    push_block(&mut caller, vec![add(values[0], [Register::ZERO; 2]), call, add(values[1], [values[0]; 2])], &[]);
    let (mut callee, _) = empty_function(1);
    push_block(&mut callee, Vec::new(), &[]);

    let (counts, mut floors) = (Table::filled(10, 1), LowerBounds::default());
    assert_eq!(bound(&caller, three_registers(), &counts), 20);
    assert_eq!([callee, caller].map(|function| floors.add(&function, three_registers(), &counts)), [0, 0]);
}
