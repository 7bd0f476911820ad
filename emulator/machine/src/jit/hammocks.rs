//! Plans *if-conversion*: both ways of a branch that the host would often mispredict are done at once, with no branch.
//!
//! Each way, or *arm*, runs up to the next conditional branch. If those two branches are alike and lead to the same
//! places, the arms are merged into their shortest common supersequence. What they have in common runs once, and the
//! rest is *predicated*: it is computed in any case, and kept only if its arm is the real one.
//!
//! ```text
//!       bgez $t0, plus                 predicate = $t0 < 0
//!       negu $t0, $t0                  $t0 = predicate ? -$t0 : $t0
//! plus: addu $v0, $v0, $t0     =>      $v0 = $v0 + $t0
//!       bne  $a0, $a1, loop            bne $a0, $a1, loop
//! ```

use super::region::{Region, Way};
use super::usage::{Usage, bit, cannot_fail};
use crate::blocks::{End, Graph, Version};
use crate::cpu::{DISCARD, FIRST_FLOAT, HI, SP};
use crate::semantics::{Kind, MicroOp, kinds, test};
use crate::timing::Cost;

const MAX_ARM_NODES: usize = 3;
const MAX_ARM_OPS: usize = 64;
/// These prices are in host instructions.
const MISPREDICTION: u32 = 80;
const PREDICATE: u32 = 4;
const PREDICATED_OP: u32 = 3;
/// The host is taken to learn any pattern that repeats within this many runs.
const MAX_PERIOD: u32 = 16;
/// A branch that the interpreter has run less often than this is taken to be a toss of a coin.
const MIN_RUNS: u32 = 8;
const ORDER: u8 = test::LESS | test::EQUAL | test::GREATER;

/// One instruction of an arm.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub node: usize,
    pub index: u16,
    /// The cost from the start of the branch's block to the start of this one.
    pub before: Cost,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub op: MicroOp,
    pub usage: Usage,
    /// Where the operation is in the main arm and in the other one. A predicated operation is in only one.
    pub places: [Option<Place>; 2],
}

pub(super) struct Hammock {
    /// Whether the branch is taken on the way to the main arm, which is the more used one.
    pub main_way: bool,
    pub steps: Vec<Step>,
    pub starts: [Place; 2],
    /// The branches at which the arms end. The code goes on with the first.
    pub ends: [Place; 2],
    /// The delay slots of those differ, and so are among the steps.
    pub includes_slots: bool,
    /// What the other arm costs more than the main one.
    pub extra: Cost,
    pub nodes: Vec<usize>,
}

/// Gives the operations of a node and their usage.
pub(super) type Code<'a> = &'a dyn Fn(usize) -> (&'a [MicroOp], &'a [Usage]);

/// Returns how many of 64 runs the host would mispredict, judging by the latest.
fn mispredictions(version: &Version) -> u32 {
    let runs = version.runs().min(u64::BITS.into()) as u32;
    if runs < MIN_RUNS {
        return u64::BITS / 2;
    }
    let ones = |bits: u64, count: u32| (bits << (u64::BITS - count)).count_ones() * u64::BITS / count;
    let by_period =
        (1..=MAX_PERIOD.min(runs / 4)).map(|period| ones(version.history ^ version.history >> period, runs - period));
    by_period.fold(ones(version.history, runs).min(ones(!version.history, runs)), u32::min)
}

fn is_plain_branch(jump: MicroOp) -> bool {
    jump.is_conditional_branch() && jump.kind != Kind::OtherBranch
}

struct Arm {
    steps: Vec<Step>,
    end: Place,
    jump: MicroOp,
    slot: Option<Step>,
}

/// Returns the plan for the branch that ends a node, if converting it is possible and pays.
pub(super) fn find(node: usize, region: &Region, graph: &Graph, code: Code) -> Option<Hammock> {
    let version = |node: usize| &graph.versions[region.nodes[node].version as usize];
    let saving = mispredictions(version(node)) * MISPREDICTION / u64::BITS;
    let &[_, main] = &region.nodes[node].edges[..] else { return None };
    graph.jump_of(&version(node).shape).filter(|&jump| is_plain_branch(jump) && saving > PREDICATE)?;
    let (main_way, mut nodes) = (main.way == Way::Branch(true), Vec::new());

    let mut follow = |side: usize| {
        let (mut from, mut taken, mut before, mut steps) = (node, main_way == (side == 0), Cost::default(), Vec::new());
        for _ in 0..MAX_ARM_NODES {
            let to = region.nodes[from].edge(Way::Branch(taken)).filter(|edge| edge.to > from)?.to;
            before = before.plus(version(from).exits[usize::from(taken)].cost);
            let (shape, (ops, usage)) = (&version(to).shape, code(to));
            (shape.end == End::Branch && steps.len() + ops.len() <= MAX_ARM_OPS).then_some(())?;
            nodes.push(to);
            let place = |index: usize| Place { node: to, index: index as u16, before };
            let step = |index: usize| {
                let (op, mut places) = (*ops.get(index)?, [None; 2]);
                places[side] = Some(place(index));
                (usage[index].writes != 0 || !cannot_fail(op)).then_some(Step { op, usage: usage[index], places })
            };
            let jump_index = shape.jump_index as usize;
            steps.extend((0..jump_index).filter_map(step));
            match graph.jump_of(shape) {
                Some(jump) if is_plain_branch(jump) => {
                    return Some(Arm { steps, end: place(jump_index), jump, slot: step(jump_index + 1) });
                }
                Some(jump) if (jump.kind, jump.d) != (Kind::Jump, DISCARD) => return None,
                jump => (from, taken) = (to, jump.is_some()),
            }
            steps.extend(step(jump_index + 1));
        }
        None
    };
    let mut arms = [follow(0)?, follow(1)?];

    let ([first, second], ends) = (arms.each_ref().map(|arm| arm.jump), arms.each_ref().map(|arm| arm.end));
    let is_negated = first.d == second.d ^ ORDER;
    ((first.s, first.t) == (second.s, second.t) && (is_negated || first.d == second.d)).then_some(())?;
    let extras = [false, true].map(|taken| {
        let [main, other] =
            [0, 1].map(|side| version(ends[side].node).exits[usize::from(taken ^ (side == 1 && is_negated))]);
        let extra = ends[1].before.plus(other.cost).minus(ends[0].before.plus(main.cost));
        ((main.address, main.state) == (other.address, other.state)).then_some(extra)
    });
    let extra = extras[0].filter(|_| extras[0] == extras[1])?;

    let includes_slots = arms[0].slot.map(|slot| slot.op) != arms[1].slot.map(|slot| slot.op);
    for arm in &mut arms {
        let Some(slot) = arm.slot else { continue };
        // A slot that is moved in front of its branch must neither fail nor change the decision.
        let is_movable = cannot_fail(slot.op) && slot.usage.writes & (bit(first.s) | bit(first.t)) == 0;
        (is_common(slot.op) && (is_movable || !includes_slots)).then_some(())?;
        arm.steps.extend(includes_slots.then_some(slot));
    }
    let steps = merge(&arms[0].steps, &arms[1].steps, (saving - PREDICATE) / PREDICATED_OP)?;
    let starts = [main_way, !main_way].map(|taken| {
        let to = region.nodes[node].edge(Way::Branch(taken)).expect("both arms have been followed").to;
        Place { node: to, index: 0, before: version(node).exits[usize::from(taken)].cost }
    });
    Some(Hammock { main_way, steps, starts, ends, includes_slots, extra, nodes })
}

fn is_common(op: MicroOp) -> bool {
    matches!(op.kind, kinds!(computations, products, simple_accesses, trapping)) && !(FIRST_FLOAT..HI).contains(&op.d)
}

fn can_be_predicated(op: MicroOp) -> bool {
    let keeps_destination = matches!(op.kind, Kind::Ins | Kind::Movz | Kind::Movn);
    matches!(op.kind, kinds!(computations)) && !keeps_destination && op.d < FIRST_FLOAT && op.d != SP
}

/// Returns the shortest common supersequence of two arms, unless it has too many predicated steps.
fn merge(main: &[Step], other: &[Step], max_predicated: u32) -> Option<Vec<Step>> {
    const IMPOSSIBLE: u32 = 1 << 16;
    let alone = |step: Option<&Step>| if step.is_some_and(|step| can_be_predicated(step.op)) { 1 } else { IMPOSSIBLE };
    // This table has the fewest predicated steps that can merge what is left from each pair of places.
    let width = other.len() + 2;
    let mut fewest = vec![IMPOSSIBLE; (main.len() + 2) * width];
    let choices = |fewest: &[u32], first: usize, second: usize| {
        let (left, right) = (main.get(first), other.get(second));
        let is_shared = left.zip(right).is_some_and(|(left, right)| left.op == right.op && is_common(left.op));
        let place = first * width + second;
        [
            if is_shared { fewest[place + width + 1] } else { IMPOSSIBLE },
            fewest[place + width] + alone(left),
            fewest[place + 1] + alone(right),
        ]
    };
    for first in (0..=main.len()).rev() {
        for second in (0..=other.len()).rev() {
            let is_end = (first, second) == (main.len(), other.len());
            let best = choices(&fewest, first, second).into_iter().fold(IMPOSSIBLE, u32::min);
            fewest[first * width + second] = if is_end { 0 } else { best };
        }
    }
    (fewest[0] <= max_predicated).then_some(())?;
    let (mut steps, mut first, mut second) = (Vec::new(), 0, 0);
    while (first, second) != (main.len(), other.len()) {
        let choice =
            choices(&fewest, first, second).iter().position(|&count| count == fewest[first * width + second])?;
        steps.push(match choice {
            0 => Step { places: [main[first].places[0], other[second].places[1]], ..main[first] },
            1 => main[first],
            _ => other[second],
        });
        (first, second) = (first + usize::from(choice != 2), second + usize::from(choice != 1));
    }
    Some(steps)
}

/// Returns the arm that the first of these steps must be predicated on. It needs no predicate if the other arm has it
/// too, or overwrites its result before anything can see that.
pub(super) fn predicate_of(steps: &[Step]) -> Option<usize> {
    let absent = steps[0].places.iter().position(Option::is_none)?;
    let result = steps[0].usage.writes;
    let mut later = steps[1..].iter().filter(|step| step.places[absent].is_some());
    let next = later.find(|step| !cannot_fail(step.op) || (step.usage.reads | step.usage.writes) & result != 0);
    let is_overwritten = next.is_some_and(|step| cannot_fail(step.op) && step.usage.reads & result == 0);
    (!is_overwritten).then_some(1 - absent)
}
