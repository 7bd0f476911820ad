//! Simplifies the operations of one block before they are translated: constants are folded, a shift is merged into the
//! addition that follows it, and results that nothing can see are dropped.
//!
//! Translated code may be left before any operation that can fail. Every register must be right there, and at the
//! branch.
//!
//! ```text
//! sll  $t0, $a1, 2
//! addu $t0, $a0, $t0      =>      $t0 = $a0 + ($a1 << 2)
//! ```

use crate::blocks::{Graph, Shape};
use crate::cpu::{DISCARD, FIRST_FLOAT, Slot, ZERO};
use crate::semantics::{Kind, MicroOp, kinds};

/// The slots that an operation reads and writes, a bit for each.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub reads: u128,
    pub writes: u128,
    /// The slots whose values just after the operation nothing can see.
    pub dead: u128,
}

/// What is known of the value of an integer register.
#[derive(Clone, Copy)]
enum Value {
    Unknown,
    Constant(u32),
    /// The value is another register's, shifted to the left by 1, 2 or 3.
    Scaled(Slot, u32),
}

/// Returns the block's operations and their usage. An `Addu` with an `immediate` first shifts `t` to the left by so
/// much. The shadow checks may look at the registers, or leave, at an index that `is_watched`.
pub(super) fn simplify(graph: &Graph, shape: &Shape, is_watched: impl Fn(usize) -> bool) -> (Vec<MicroOp>, Vec<Usage>) {
    let mut values = [Value::Unknown; FIRST_FLOAT as usize];
    values[usize::from(ZERO)] = Value::Constant(0);
    let (mut simplified, mut uses) = (Vec::new(), Vec::new());
    for place in shape.ops() {
        let (original, instruction) = (graph.ops[place], graph.instructions[place].1);
        let op = fold(original, |slot| values.get(usize::from(slot)).copied().unwrap_or(Value::Unknown));
        let reads = if op == original { instruction.reads().0 } else { 1 << op.s | 1 << op.t };
        let writes = instruction.writes().0;
        for (slot, value) in values.iter_mut().enumerate() {
            if writes >> slot & 1 != 0 || matches!(*value, Value::Scaled(source, _) if writes >> source & 1 != 0) {
                *value = Value::Unknown;
            }
        }
        if let Some(result) = value_of(op) {
            values[usize::from(op.d)] = result;
        }
        simplified.push(op);
        uses.push(Usage { reads, writes, dead: 0 });
    }

    let is_barrier =
        |index: usize, op: MicroOp| is_watched(index) || !matches!(op.kind, kinds!(computations, products));
    let mut dead = 0;
    for (index, (op, usage)) in simplified.iter_mut().zip(&mut uses).enumerate().rev() {
        usage.dead = dead;
        if is_barrier(index, *op) {
            dead = 0;
        } else if matches!(op.kind, kinds!(computations)) && dead >> op.d & 1 != 0 {
            (op.d, usage.reads, usage.writes) = (DISCARD, 0, 0);
        } else {
            dead = (dead | usage.writes) & !usage.reads;
        }
    }
    for index in 0..simplified.len() {
        merge_shift_in_place(index, &mut simplified, &mut uses, is_barrier);
    }
    (simplified, uses)
}

/// If the operation at `index` scales a register in place and only an addition sees the result, the addition scales it.
fn merge_shift_in_place(
    index: usize,
    ops: &mut [MicroOp],
    uses: &mut [Usage],
    is_barrier: impl Fn(usize, MicroOp) -> bool,
) {
    let MicroOp { kind, d: scaled, s: source, immediate, .. } = ops[index];
    if kind != Kind::Sll || scaled != source || !(1..=3).contains(&immediate) {
        return;
    }
    let touches = |later: usize| (uses[later].reads | uses[later].writes) >> scaled & 1 != 0;
    let Some(user) = (index + 1..ops.len()).find(|&later| touches(later) || is_barrier(later, ops[later])) else {
        return;
    };
    let sum = ops[user];
    let is_plain_sum = (sum.kind, sum.immediate) == (Kind::Addu, 0) && sum.d != DISCARD && !is_barrier(user, sum);
    let is_last_use = sum.d == scaled || uses[user].dead >> scaled & 1 != 0;
    if is_plain_sum && is_last_use && (sum.s == scaled) != (sum.t == scaled) {
        ops[user] = MicroOp { s: if sum.s == scaled { sum.t } else { sum.s }, t: scaled, immediate, ..sum };
        (ops[index].d, uses[index].reads, uses[index].writes) = (DISCARD, 0, 0);
    }
}

fn fold(op: MicroOp, value: impl Fn(Slot) -> Value) -> MicroOp {
    let add_constant = |s, immediate| MicroOp { kind: Kind::Addiu, s, t: ZERO, immediate, ..op };
    match (op.kind, value(op.s), value(op.t)) {
        (Kind::Addiu, Value::Constant(left), _) => add_constant(ZERO, left.wrapping_add(op.immediate)),
        (Kind::Ori, Value::Constant(left), _) => add_constant(ZERO, left | op.immediate),
        (Kind::Addu, _, Value::Constant(right)) => add_constant(op.s, right),
        (Kind::Addu, Value::Constant(left), _) => add_constant(op.t, left),
        (Kind::Addu, _, Value::Scaled(t, immediate)) => MicroOp { t, immediate, ..op },
        (Kind::Addu, Value::Scaled(t, immediate), _) => MicroOp { s: op.t, t, immediate, ..op },
        _ => op,
    }
}

/// Returns what is known of the integer register that `op` writes, if anything.
fn value_of(op: MicroOp) -> Option<Value> {
    if op.d >= FIRST_FLOAT {
        None
    } else if (op.kind, op.s) == (Kind::Addiu, ZERO) {
        Some(Value::Constant(op.immediate))
    } else {
        let scales = op.kind == Kind::Sll && (1..=3).contains(&op.immediate) && op.d != op.s;
        scales.then_some(Value::Scaled(op.s, op.immediate))
    }
}
