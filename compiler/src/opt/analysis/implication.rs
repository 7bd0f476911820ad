//! Decides whether one comparison settles another. Where `x < 5` holds, `x < 10` is true and `x == 7` is false.

use crate::graph::{Cfg, Dominators};
use crate::scalar::Comparison::{self, *};
use crate::scalar::Type;
use crate::tac::{BlockId, Condition, Function, Terminator};

/// Returns the condition that holds when the block is left by its `edge`th edge.
pub fn on_edge(function: &Function, block: BlockId, edge: usize) -> Option<Condition> {
    let Terminator::Branch { condition, .. } = function.blocks[block].terminator else { return None };
    Some(if edge == 0 { condition } else { condition.negated(function.type_of(condition.left)) })
}

/// Returns the condition that holds on the only way into the block.
pub fn on_entry(function: &Function, cfg: &Cfg, block: BlockId) -> Option<Condition> {
    let &[from] = cfg.predecessors(block) else { return None };
    let Terminator::Branch { edges, .. } = &function.blocks[from].terminator else { return None };
    on_edge(function, from, usize::from(edges[0].target != block))
}

/// Lists some of the conditions that hold throughout the block, the nearest first.
pub fn above(
    function: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
    block: BlockId,
) -> impl Iterator<Item = Condition> {
    const MAX_BLOCKS: usize = 12;
    let blocks = std::iter::successors(Some(block), |&block| dominators.immediate(block));
    blocks.take(MAX_BLOCKS).filter_map(|block| on_entry(function, cfg, block))
}

/// Returns the value of `query` wherever `fact` holds, or `None` if that is unknown. The operands have type `ty`.
pub fn decide(fact: Condition, query: Condition, ty: Type) -> Option<bool> {
    let fact = if fact.left == query.left { fact } else { fact.swapped() };
    if fact.left != query.left {
        return None;
    }
    if fact.right == query.right {
        let (possible, wanted) = (outcomes(fact.comparison, ty), outcomes(query.comparison, ty));
        if possible & !wanted == 0 || possible & wanted == 0 {
            return Some(possible & wanted != 0);
        }
    }
    let (start, length) = span(fact.comparison, fact.right.as_int()?);
    let lies_in = |comparison| {
        let (wanted_start, wanted_length) = span(comparison, query.right.as_int()?);
        Some(u64::from(start.wrapping_sub(wanted_start)) + length <= wanted_length)
    };
    if lies_in(query.comparison)? { Some(true) } else { lies_in(query.comparison.negated(ty))?.then_some(false) }
}

/// Returns the ways in which two values can be related that make the comparison hold, as a set of bits.
fn outcomes(comparison: Comparison, ty: Type) -> u8 {
    const EQUAL: u8 = 1;
    const UNORDERED: u8 = 8;
    // Two unequal integers have an order as signed numbers and one as unsigned, which makes four ways.
    let (less, greater, less_u, greater_u) =
        if ty.is_float() { (2, 4, 2 | UNORDERED, 4 | UNORDERED) } else { (2 | 4, 8 | 16, 2 | 8, 4 | 16) };
    match comparison {
        Eq => EQUAL,
        Ne => less_u | greater_u,
        Lt => less,
        Le => less | EQUAL,
        Gt => greater,
        Ge => greater | EQUAL,
        LtU => less_u,
        LeU => less_u | EQUAL,
        GtU => greater_u,
        GeU => greater_u | EQUAL,
    }
}

/// Returns the interval of words `x` for which `x comparison constant` holds, as its first word and its length. The
/// interval may wrap round.
pub fn span(comparison: Comparison, constant: i32) -> (u32, u64) {
    const ALL: u64 = 1 << 32;
    let least = if comparison.is_unsigned() { 0 } else { i32::MIN as u32 };
    let constant = constant as u32;
    let below = u64::from(constant.wrapping_sub(least));
    match comparison {
        Eq => (constant, 1),
        Ne => (constant.wrapping_add(1), ALL - 1),
        Lt | LtU => (least, below),
        Le | LeU => (least, below + 1),
        Gt | GtU => (constant.wrapping_add(1), ALL - below - 1),
        Ge | GeU => (constant, ALL - below),
    }
}

/// Joins two comparisons of one word with constants into one. It returns an offset, a comparison and a constant: `x >=
/// 48 && x < 58` gives `(-48, LtU, 10)`, which means that `x - 48 < 10` as unsigned numbers.
pub fn both(first: Condition, second: Condition) -> Option<(i32, Comparison, i32)> {
    let span = |condition: Condition| Some(span(condition.comparison, condition.right.as_int()?));
    let (start, length) = intersection(span(first)?, span(second)?).filter(|_| first.left == second.left)?;
    Some(match (1 << 32) - length {
        // The few words outside make the smaller constant.
        others @ ..0x8000 => (start.wrapping_add(length as u32).wrapping_neg() as i32, GeU, others as i32),
        _ => (start.wrapping_neg() as i32, LtU, length as i32),
    })
}

/// Intersects two runs of words, if the result is one run, and neither empty nor everything.
fn intersection((start, length): (u32, u64), (other_start, other_length): (u32, u64)) -> Option<(u32, u64)> {
    let from = u64::from(other_start.wrapping_sub(start));
    let direct = (from.min(length), (from + other_length).min(length));
    let wrapped = (0, (from + other_length).saturating_sub(1 << 32).min(length));
    let mut runs = [direct, wrapped].into_iter().filter(|(first, end)| first < end);
    let (first, end) = runs.next().filter(|&(first, end)| runs.next().is_none() && end - first < 1 << 32)?;
    Some((start.wrapping_add(first as u32), end - first))
}
