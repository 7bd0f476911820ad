//! Makes a switch of a chain of branches that compare one word with constants. The back end can then test many values at
//! once, with a bit mask, a table or a binary search.
//!
//! ```text
//! if c == 32 goto blank
//! if c == 9 goto blank          switch c: 9, 10, 13, 32 -> blank
//! if c == 10 goto blank    =>             default -> other
//! if c == 13 goto blank
//! goto other
//! ```

use mipskit_sort::StableSort;

use crate::graph::Cfg;
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::{Definitions, implication};
use crate::scalar::{BinaryOp, Type};
use crate::tac::{BlockId, Case, Edge, Function, Instruction, Operand, Operation, Terminator};

/// A chain becomes a switch if it has this many more comparisons than targets, or this many links in all.
const MIN_SHARED_TESTS: usize = 3;
const MIN_LINKS: usize = 8;
const MAX_LINKS: usize = 64;
/// A test that holds of more values than this is not made a case.
const MAX_CASE_VALUES: u64 = 256;

/// A branch that takes its edge `hit` if `subject` lies between `low` and `high`.
struct Link {
    block: BlockId,
    subject: Operand,
    low: i64,
    high: i64,
    hit: usize,
}

pub fn run(function: &mut Function, _: &Context) -> bool {
    let (cfg, definitions) = (Cfg::of(function), Definitions::of(function));
    let mut is_merged = Table::filled(false, function.blocks.len());
    let mut changed = false;
    for &id in cfg.reverse_postorder() {
        let chain = if is_merged[id] { Vec::new() } else { chain_from(function, &cfg, &definitions, id) };
        if is_worthwhile(function, &chain) {
            chain.iter().for_each(|link| is_merged[link.block] = true);
            make_switch(function, &chain);
            changed = true;
        }
    }
    if changed {
        function.remove_unreachable();
    }
    changed
}

fn link(function: &Function, definitions: &Definitions, block: BlockId) -> Option<Link> {
    [0, 1].into_iter().find_map(|hit| {
        let condition = implication::on_edge(function, block, hit)?;
        let (start, length) = implication::span(condition.comparison, condition.right.as_int()?);
        let (subject, offset) = definitions.split_constant(condition.left);
        let low = i64::from((start as i32).wrapping_sub(offset));
        let high = low + length as i64 - 1;
        let is_word = subject.as_temp().is_some() && function.type_of(subject) == Type::I32;
        (is_word && (1..=MAX_CASE_VALUES).contains(&length) && high <= i32::MAX.into()).then_some(Link {
            block,
            subject,
            low,
            high,
            hit,
        })
    })
}

fn edge(function: &Function, block: BlockId, index: usize) -> &Edge {
    &function.blocks[block].terminator.edges()[index]
}

fn chain_from(function: &Function, cfg: &Cfg, definitions: &Definitions, first: BlockId) -> Vec<Link> {
    let mut chain = Vec::from_iter(link(function, definitions, first));
    while let Some(last) = chain.last().filter(|_| chain.len() < MAX_LINKS) {
        let id = edge(function, last.block, 1 - last.hit).target;
        let block = &function.blocks[id];
        let only_shifts_subject = |instruction: &Instruction| matches!(instruction.operation, Operation::Binary(BinaryOp::Add, left, Operand::Constant(_)) if left == last.subject);
        let is_bare = cfg.predecessors(id).len() == 1
            && block.parameters.is_empty()
            && block.instructions.iter().all(only_shifts_subject);
        let is_new = |next: &Link| chain.iter().all(|earlier| earlier.high < next.low || next.high < earlier.low);
        match link(function, definitions, id) {
            Some(next) if is_bare && next.subject == last.subject && is_new(&next) => chain.push(next),
            _ => break,
        }
    }
    chain
}

fn is_worthwhile(function: &Function, chain: &[Link]) -> bool {
    if chain.len() < 3 {
        return false;
    }
    let hit = |link: &Link| edge(function, link.block, link.hit);
    let is_first_to_target = |&place: &usize| chain[..place].iter().all(|earlier| hit(earlier) != hit(&chain[place]));
    let targets = (0..chain.len()).filter(is_first_to_target).count();
    // A range takes about two comparisons' time.
    let tests = chain.len() + chain.iter().filter(|link| link.low < link.high).count();
    tests >= targets + MIN_SHARED_TESTS || chain.len() >= MIN_LINKS
}

fn make_switch(function: &mut Function, chain: &[Link]) {
    let (first, last) = (&chain[0], &chain[chain.len() - 1]);
    let mut edges = vec![edge(function, last.block, 1 - last.hit).clone()];
    let (mut cases, mut reached) = (Vec::new(), Some(1.0));
    for link in chain {
        let chance = function.blocks[link.block].terminator.known_chance(link.hit);
        let probability = reached.zip(chance).map(|(reached, chance)| reached * chance);
        reached = reached.zip(probability).map(|(reached, taken)| reached - taken);
        cases.push(Case { low: link.low, high: link.high, edge: edges.len(), probability });
        edges.push(edge(function, link.block, link.hit).clone());
    }
    cases.iter_mut().for_each(|case| case.probability = reached.and(case.probability));
    cases.stable_sort_by_key(|case| case.low);
    for link in &chain[1..] {
        let sums = std::mem::take(&mut function.blocks[link.block].instructions);
        function.blocks[first.block].instructions.extend(sums);
    }
    function.blocks[first.block].terminator = Terminator::Switch { value: first.subject, cases, edges };
}
