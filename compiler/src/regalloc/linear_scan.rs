//! Linear scan (Poletto and Sarkar, 1999).
//!
//! With the blocks laid end to end, each value gets one interval, from the first point where it is live to the last.
//! The intervals are visited in order of their starts. When no register is free for an interval, either it or one of
//! the intervals that hold a register is spilled. By default, that is the one that ends last.
//!
//! ```text
//! K = 2
//! a  |--------------|    takes $t0, and is spilled when c starts
//! b    |-----|           takes $s0
//! c       |------|       takes $t0 from a
//! d            |---|     takes $s0, which b has released
//! ```
//!
//! No registers are set aside for spill code, so a scan that spills is followed by another over the rewritten code.

use mipskit_sort::StableSort;

use super::candidates::{self, Rank, SpillBenefit};
use super::interference::Interference;
use super::liveness::{value_written, values_read};
use super::palette::Picker;
use super::{Allocate, Candidate, Job, copies, spilling};
use crate::graph::{Cfg, Lists};
use crate::ids::Table;
use crate::mips::code::{Register, RegisterSet};

pub struct LinearScan;

impl Allocate for LinearScan {
    fn allocate(&self, job: &mut Job) {
        loop {
            match scan(job) {
                Ok(registers) => return job.assign(&registers),
                Err(spilled) => spilling::spill(job, spilled),
            }
        }
    }
}

/// Instruction `n` reads at point `2n` and writes at `2n + 1`. Both ends belong to the interval.
#[derive(Clone, Copy)]
struct Interval {
    start: u32,
    end: u32,
}

/// Returns the register of each value or, if some got none, the values to spill.
fn scan(job: &Job) -> Result<Table<Register, Option<Register>>, Vec<Register>> {
    let function = &*job.function;
    let (intervals, reads) = intervals(job);
    let graph = Interference::of(function, &job.liveness);
    let candidates = candidates::measure(job);
    let partners = copies::partners(function, &copies::affinities(function));
    let candidate = |value: Register, here: u32| {
        let next_read = reads.of(value).get(reads.of(value).partition_point(|&read| read < here));
        let distance = f64::from((next_read.unwrap_or(&intervals[value].end) - here) / 2);
        let degree = graph.degree(value, job.colours(value)) as f64;
        Candidate { degree, distance, ..candidates[value] }
    };
    let rank = |value: Register, here: u32| {
        let candidate = candidate(value, here);
        let score = job.heuristic.map_or(-f64::from(intervals[value].end), |heuristic| heuristic.score(&candidate));
        Rank::new(job, value, &candidate, score)
    };

    let mut order: Vec<_> = function.virtual_registers().filter(|&value| candidates[value].defs > 0.0).collect();
    order.stable_sort_by_key(|&value| intervals[value].start);
    let mut registers: Table<Register, _> = function.registers.ids().map(|id| id.is_physical().then_some(id)).collect();
    let (mut active, mut spilled) = (Vec::<(Register, Register)>::new(), Vec::new());
    let mut picker = Picker::new(job.palette);
    for value in order {
        let here = intervals[value].start;
        active.retain(|&(holder, _)| intervals[holder].end >= here);
        let allowed = job.colours(value) - graph.forbidden[value];
        let taken: RegisterSet = active.iter().map(|&(_, register)| register).collect();
        registers[value] =
            picker.pick(allowed - taken, partners.of(value).iter().filter_map(|&other| registers[other]));
        if registers[value].is_none() {
            let holders = active.iter().filter(|(_, register)| allowed.contains(*register));
            let ranks = holders.map(|&(holder, _)| holder).chain([value]).map(|rival| rank(rival, here));
            let victim = job.choose(ranks, |rival| candidate(rival, here)).expect("the value itself is a candidate");
            assert!(victim.benefit != SpillBenefit::None, "an instruction needs more registers than there are");
            registers[value] = registers[victim.value].take();
            active.retain(|&(holder, _)| holder != victim.value);
            spilled.push(victim.value);
        }
        active.extend(registers[value].map(|register| (value, register)));
    }
    if spilled.is_empty() { Ok(registers) } else { Err(spilled) }
}

/// Returns each value's interval, and the points at which the value is read.
fn intervals(job: &Job) -> (Table<Register, Interval>, Lists<u32>) {
    let count = job.function.registers.len();
    let mut intervals = Table::filled(Interval { start: u32::MAX, end: 0 }, count);
    let mut cover = |value: Register, point: u32| {
        intervals[value] = Interval { start: intervals[value].start.min(point), end: point };
    };
    let (mut reads, mut point) = (Vec::new(), 0);
    for &id in Cfg::of(&*job.function).reverse_postorder() {
        job.liveness.live_in(id).iter().for_each(|&value| cover(value, point));
        for instruction in &job.function.blocks[id].instructions {
            for value in values_read(instruction) {
                cover(value, point);
                reads.push((value, point));
            }
            value_written(instruction).into_iter().for_each(|value| cover(value, point + 1));
            point += 2;
        }
        job.liveness.live_out(id).iter().for_each(|&value| cover(value, point - 1));
    }
    (intervals, Lists::group(count, &reads))
}
