//! A switch becomes a binary search over *clusters* of its cases: single ranges, jump tables where the cases are dense,
//! and tests of a bit mask where a few values share one target (after Sayle, "A Superoptimizer Analysis of Multiway
//! Branch Code Generation").
//!
//! ```text
//! cases 1, 2, 3, 4, 5, 6, 100   =>   if x <u 7 then jump through table[x] else if x == 100 …
//! ```

use mipskit_isa::Op;
use mipskit_sort::StableSort;

use super::Selector;
use super::condition::Test;
use crate::ids::Id;
use crate::mips::Pass;
use crate::mips::code::{
    Address, BlockId, Constant, Immediate, Kind, Label, Memory, Object, Operation, Register, TableId, fits_signed,
};
use crate::tac::{Case, Edge, Operand};

const MIN_TABLE_CASES: usize = 5;
const MAX_ENTRIES_PER_CASE: i64 = 10;
const MAX_TABLE_ENTRIES: i64 = 4096;
const MIN_DISPATCH_CASES: usize = 8;
const MIN_MASK_CASES: usize = 4;
/// A table or a mask starts at 0 if that makes it no more than this much longer, which saves a subtraction.
const MAX_PADDING: i64 = 8;
/// So many clusters are tried one after another.
const MAX_IN_CHAIN: usize = 3;
/// A case that takes more than this share of what is left is tested before the search.
const FAVOURITE: f32 = 0.35;
const MAX_FAVOURITES: usize = 3;

#[derive(Clone, Copy)]
struct Cluster<'a> {
    cases: &'a [Case],
    method: Method,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Range,
    Mask,
    Table,
}

impl Cluster<'_> {
    fn range(self) -> Range {
        Range { low: self.cases[0].low, high: self.cases[self.cases.len() - 1].high }
    }
}

#[derive(Clone, Copy)]
struct Range {
    low: i64,
    high: i64,
}

impl Range {
    fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }
}

/// Returns how many of the first cases are best tested with one or two bit masks, which is one for each target.
fn cases_in_masks(cases: &[Case]) -> usize {
    let first = cases[0];
    let near = &cases[..cases.iter().take_while(|case| case.high - first.low < 32).count()];
    let second = near.iter().find(|case| case.edge != first.edge).map(|case| case.edge);
    let fitting = |other: Option<usize>| {
        let count = near.iter().take_while(|case| case.edge == first.edge || Some(case.edge) == other).count();
        let tests = count + near[..count].iter().filter(|case| case.low < case.high).count();
        (count > 1 && tests >= MIN_MASK_CASES + 2 * usize::from(other.is_some())).then_some(count)
    };
    fitting(second).or_else(|| fitting(None)).unwrap_or(0)
}

/// Takes the longest cluster that will do at each step.
fn clusters(mut cases: &[Case], allows_tables: bool) -> Vec<Cluster<'_>> {
    let mut clusters = Vec::new();
    while let Some(first) = cases.first() {
        let span = |count: usize| cases[count - 1].high - first.low + 1;
        let in_mask = cases_in_masks(cases);
        let in_reach = cases.partition_point(|case| case.high - first.low < MAX_TABLE_ENTRIES);
        let in_table = (MIN_TABLE_CASES..=in_reach).rfind(|&count| span(count) <= MAX_ENTRIES_PER_CASE * count as i64);
        let (count, method) = match in_table {
            _ if !allows_tables => (1, Method::Range),
            Some(count) if count > in_mask => (count, Method::Table),
            _ if in_mask > 0 => (in_mask, Method::Mask),
            _ => (1, Method::Range),
        };
        clusters.push(Cluster { cases: &cases[..count], method });
        cases = &cases[count..];
    }
    clusters
}

/// What every step of the search shares.
struct Search {
    value: Register,
    /// The block for each edge, so the default is first.
    targets: Vec<BlockId>,
    /// The switch is in a loop, and has cases for nearly all the values from the first to the last.
    is_dispatch: bool,
    /// The weight of the default. Without a profile, it and each case weigh 1.
    default: f32,
}

impl Selector<'_, '_> {
    pub(super) fn switch(&mut self, operand: Operand, cases: &[Case], edges: &[Edge]) {
        let landing = |(index, edge)| {
            let share = self.frequency() * self.likelihood.probability(self.source, self.source_block, index);
            self.landing(edge, share)
        };
        let targets = edges.iter().enumerate().map(landing).collect();
        let mut cases: Vec<Case> = cases.iter().copied().filter(|case| case.edge != 0).collect();
        let default = match cases.iter().map(|case| case.probability).sum::<Option<f32>>() {
            Some(taken) => (1.0 - taken).max(f32::EPSILON),
            None => {
                let chance = self.likelihood.probability(self.source, self.source_block, 0).min(0.9);
                cases.len() as f32 * chance / (1.0 - chance)
            }
        };
        let gaps: i64 = cases.windows(2).map(|pair| pair[1].low - pair[0].high - 1).sum();
        let is_dispatch = self.is_in_loop() && cases.len() >= MIN_DISPATCH_CASES && 4 * gaps <= cases.len() as i64;
        let search = Search { value: self.register(operand), targets, is_dispatch, default };
        let possible = match self.possible_bits(operand) {
            bits if bits >> 31 == 0 => Range { low: 0, high: bits.into() },
            _ => Range { low: i32::MIN.into(), high: i32::MAX.into() },
        };
        self.try_favourites(&search, &mut cases, possible);
        self.search(&search, &clusters(&cases, self.unit.runs(Pass::JumpTables)), possible);
    }

    /// Tries first the cases that a profile has found to be much more likely than the rest.
    fn try_favourites(&mut self, search: &Search, cases: &mut [Case], possible: Range) {
        let mut left = 1.0;
        for _ in 0..MAX_FAVOURITES {
            let chance = |case: &Case| case.probability.unwrap_or(0.0);
            let best = cases.iter_mut().max_by(|first, second| chance(first).total_cmp(&chance(second)));
            let Some(case) = best.filter(|case| chance(case) > FAVOURITE * left) else { return };
            let miss = self.new_block(self.frequency() * (1.0 - chance(case) / left).max(f32::EPSILON));
            self.try_cluster(search, Cluster { cases: &[*case], method: Method::Range }, possible, miss);
            left = (left - chance(case)).max(f32::EPSILON);
            (self.block, case.probability) = (miss, Some(0.0));
        }
    }

    fn search(&mut self, search: &Search, clusters: &[Cluster], possible: Range) {
        let weight = |clusters: &[Cluster]| {
            clusters.iter().flat_map(|cluster| cluster.cases).map(|case| case.probability.unwrap_or(1.0)).sum::<f32>()
        };
        let [first, rest @ ..] = clusters else { return self.jump(search.targets[0]) };
        let each = self.frequency() / (weight(clusters) + search.default);
        if clusters.len() <= MAX_IN_CHAIN {
            let next = self.new_block(each * (weight(rest) + search.default));
            self.try_cluster(search, *first, possible, next);
            self.block = next;
            return self.search(search, rest, possible);
        }
        let (lower, upper) = clusters.split_at(clusters.len() / 2);
        let pivot = upper[0].range().low;
        let halves = [lower, upper].map(|half| self.new_block(each * (weight(half) + search.default / 2.0)));
        let is_lower = self.less_than(search.value, pivot as i32, [Op::Slti, Op::Slt]);
        self.branch_to(Op::Bne, &[is_lower, Register::ZERO], halves);
        self.block = halves[0];
        self.search(search, lower, Range { high: pivot - 1, ..possible });
        self.block = halves[1];
        self.search(search, upper, Range { low: pivot, ..possible });
    }

    fn less_than(&mut self, value: Register, bound: i32, [by_number, by_register]: [Op; 2]) -> Register {
        if fits_signed(bound) {
            return self.word_with(by_number, value, bound);
        }
        let bound = self.integer(bound);
        self.word(by_register, &[value, bound])
    }

    /// Goes on to `miss` if no case of the cluster holds the value.
    fn try_cluster(&mut self, search: &Search, cluster: Cluster, possible: Range, miss: BlockId) {
        let (mut range, target) = (cluster.range(), search.targets[cluster.cases[0].edge]);
        if cluster.method == Method::Range && range.low == range.high && !range.covers(possible) {
            let number = self.integer(range.low as i32);
            return self.branch_to(Op::Beq, &[search.value, number], [target, miss]);
        }
        let may_pad = cluster.method == Method::Table || cluster.method == Method::Mask && range.high < 32;
        // An interpreter's default is rare, and without a branch its dispatch is scheduled together with each case.
        let is_dispatch = cluster.method == Method::Table && search.is_dispatch;
        let padding =
            if is_dispatch && possible.high - possible.low <= u8::MAX.into() { u8::MAX.into() } else { MAX_PADDING };
        if may_pad && (0..=padding).contains(&range.low) {
            range.low = 0;
        }
        if cluster.method == Method::Table && (0..=padding).contains(&(possible.high - range.high)) {
            range.high = possible.high;
        }
        let (mut index, count) =
            (self.add_number(search.value, (range.low as i32).wrapping_neg()), (range.high - range.low + 1) as i32);
        if !range.covers(possible) {
            let is_within = self.less_than(index, count, [Op::Sltiu, Op::Sltu]);
            if is_dispatch {
                let beyond = self.integer(count);
                index = self.move_if(Test::Bit(is_within, false), beyond, index);
                range.high += 1;
            } else {
                let within =
                    self.new_block((self.frequency() - self.code.blocks[miss].frequency).max(f32::MIN_POSITIVE));
                self.branch_to(Op::Bne, &[is_within, Register::ZERO], [within, miss]);
                self.block = within;
            }
        }
        let edges = (range.low..=range.high).map(|value| Case::choose(cluster.cases, value));
        match cluster.method {
            Method::Range => self.jump(target),
            Method::Mask => {
                let other = cluster.cases.iter().map(|case| case.edge).find(|&edge| edge != cluster.cases[0].edge);
                let between = other.map(|_| self.new_block(self.frequency() / 2.0));
                self.test_mask(
                    index,
                    edges.clone().map(|edge| edge == cluster.cases[0].edge),
                    [target, between.unwrap_or(miss)],
                );
                if let Some((other, between)) = other.zip(between) {
                    self.block = between;
                    self.test_mask(index, edges.map(|edge| edge == other), [search.targets[other], miss]);
                }
            }
            Method::Table => self
                .jump_through(index, edges.map(|edge| if edge == 0 { miss } else { search.targets[edge] }).collect()),
        }
    }

    /// Goes to the first target if the flag at `index` is set. That bit of the mask is shifted into the sign.
    fn test_mask(&mut self, index: Register, flags: impl Iterator<Item = bool>, targets: [BlockId; 2]) {
        let mask = flags.zip((0..32).rev()).fold(0, |mask, (is_set, bit)| mask | i32::from(is_set) << bit);
        let mask = self.integer(mask);
        let shifted = self.word(Op::Sllv, &[mask, index]);
        self.branch_to(Op::Bltz, &[shifted], targets);
    }

    fn jump_through(&mut self, index: Register, targets: Vec<BlockId>) {
        let mut successors = targets.clone();
        successors.stable_sort();
        successors.dedup();
        let entries: Vec<u32> =
            targets.iter().map(|target| successors.partition_point(|other| other < target) as u32).collect();
        let is_near = self.unit.storage.take_room(4 * entries.len() as u32);
        let table = TableId::new(self.code.tables.len());
        self.code.tables.push(entries);
        self.near_tables.push(is_near);

        let (address, offset) = (Address::of(Label::Table(table)), self.word_with(Op::Sll, index, 2));
        let (base, displacement) = if is_near {
            (self.word(Op::Addu, &[offset, Register::GP]), Immediate::Global(address))
        } else if self.unit.is_spim() {
            (offset, Immediate::Absolute(address))
        } else {
            let high = self.constant(Constant::High(address));
            (self.word(Op::Addu, &[offset, high]), Immediate::Low(address))
        };
        let destination = self.code.new_register(Kind::Word);
        self.emit(Operation::Load(Op::Lw, displacement, Memory::of(Object::ReadOnly)), Some(destination), &[base]);
        self.end(Operation::JumpRegister(Some(table)), &[destination], successors);
    }
}
