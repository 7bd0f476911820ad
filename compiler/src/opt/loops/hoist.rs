//! Loop-invariant code motion: what gives the same value on every trip is done once, before the loop.
//!
//! A load, a call or a division moves only if it cannot fault or the first trip is sure to do it. A sum of invariant
//! and varying terms is first regrouped, so that its invariant terms can leave together.
//!
//! ```text
//! loop: x = a * b; use x   =>   x = a * b; loop: use x
//! ```

use super::members::Members;
use super::{Shape, prepare, shapes};
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Expression, Memory, Object, Place, Touch, cost};
use crate::scalar::{BinaryOp, Type};
use crate::tac::references::{WordType, WordTypes};
use crate::tac::{BlockId, Function, Instruction, Likelihood, Operand, Operation, Temp};

/// In a loop with more writes than this, every load that is not immutable stays.
const MAX_WRITES: usize = 200;
/// A value that finds no register costs a load, so a single instruction leaves only while the loop holds fewer values
/// than this. The limit is halved for an instruction that runs on only some trips.
const REGISTERS: usize = 22;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let mut hoister = Hoister {
        frequency: Likelihood::of(function, &flow).frequency,
        memory: Memory::of(function, &flow.cfg, context.effects),
        definitions: Definitions::of(function),
        uses: function.use_counts(),
        types: WordTypes::of(function),
        members: Members::default(),
        function,
        context,
        changed: false,
    };
    shapes(&flow).for_each(|shape| hoister.hoist(shape));
    hoister.changed
}

struct Hoister<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    memory: Memory<'a>,
    definitions: Definitions,
    frequency: Table<BlockId, f32>,
    uses: Table<Temp, u32>,
    types: WordTypes,
    /// The members that exist when the current loop starts.
    members: Members,
    changed: bool,
}

/// Returns a test for the blocks that the first trip is sure to run, if nothing stops it on the way.
pub fn certain_blocks(shape: Shape) -> impl Fn(BlockId) -> bool {
    let dominators = &shape.flow.dominators;
    let last = shape.exits().fold(shape.latch, |last, (from, _)| dominators.common(last, from));
    move |block| dominators.dominates(block, last)
}

/// Tells whether the program may end in the operation, or wait for ever.
pub fn may_stop(operation: &Operation, context: &Context) -> bool {
    match operation {
        Operation::Call(call) => context.effects.of_call(call).is_observable,
        Operation::CheckBounds { .. } => true,
        _ => false,
    }
}

/// Tells whether the place is sure to be there.
pub fn exists(place: &Place, function: &Function, context: &Context) -> bool {
    let size = match place.base {
        Operand::Slot(slot, _) => function.slots[slot].size,
        Operand::Symbol(symbol, _) => context.statics.data(symbol).map_or(0, |data| data.size),
        _ => 0,
    };
    u32::try_from(place.offset).is_ok_and(|offset| u64::from(offset) + u64::from(place.size) <= size.into())
}

impl Hoister<'_> {
    fn hoist(&mut self, shape: Shape) {
        let touches =
            shape.instructions(self.function).filter_map(|instruction| self.memory.touches(&instruction.operation).1);
        let writes: Vec<Touch> = touches.take(MAX_WRITES + 1).collect();
        let is_certain = certain_blocks(shape);
        self.members = Members::of(self.function, shape, &self.memory.pointers, self.context);
        let keeps_strays = self.types.has_strays() && shape.has_call(self.function);
        let mut has_stopped = false;
        let mut held = self.function.blocks[shape.header].parameters.len();
        for &block in shape.blocks {
            let is_own = shape.flow.loops.innermost(block) == Some(shape.id);
            if !is_own || self.frequency[block] < self.frequency[shape.preheader] && !is_certain(block) {
                has_stopped |= self.function.blocks[block]
                    .instructions
                    .iter()
                    .any(|instruction| may_stop(&instruction.operation, self.context));
                continue;
            }
            let mut kept = Vec::new();
            for mut instruction in std::mem::take(&mut self.function.blocks[block].instructions) {
                let operation = &instruction.operation;
                let mut freed = 0;
                operation.for_each_use(|temp| freed += usize::from(self.uses.get(temp) == Some(&1)));
                let is_cheap =
                    operation.is_arithmetic() && cost::cycles(self.function, operation, &self.context.options.cpu) <= 1;
                let room = if shape.runs_each_trip(block) { REGISTERS } else { REGISTERS / 2 };
                let pays = freed > 0 || held < room || !is_cheap;
                let is_kept =
                    keeps_strays && instruction.result.is_some_and(|it| self.types.get(it) == WordType::Stray);
                if pays && !is_kept && self.can_move(shape, operation, &writes, is_certain(block) && !has_stopped) {
                    held = (held + 1).saturating_sub(freed);
                    self.append(shape, instruction);
                } else {
                    has_stopped |= may_stop(&instruction.operation, self.context);
                    self.regroup(shape, &mut instruction);
                    kept.push(instruction);
                }
            }
            self.function.blocks[block].instructions = kept;
        }
    }

    fn append(&mut self, shape: Shape, instruction: Instruction) {
        instruction.result.inspect(|&result| self.definitions.place(result, shape.preheader));
        self.function.blocks[shape.preheader].instructions.push(instruction);
        self.changed = true;
    }

    fn is_invariant(&self, shape: Shape, operand: Operand) -> bool {
        !shape.contains(self.definitions.block(operand))
    }

    fn can_move(&self, shape: Shape, operation: &Operation, writes: &[Touch], is_certain: bool) -> bool {
        let mut is_invariant = true;
        operation.for_each_operand(|&operand| is_invariant &= self.is_invariant(shape, operand));
        match operation {
            _ if !is_invariant => false,
            Operation::Load { access, .. } if !access.volatile => {
                let place = self.memory.pointers.places(operation).0.expect("a load reads a place");
                let is_read_only = |symbol| self.context.statics.data(symbol).is_some_and(|data| data.read_only);
                let is_constant = matches!(place.object, Some(Object::Symbol(symbol)) if is_read_only(symbol));
                let is_unchanged =
                    || writes.len() <= MAX_WRITES && !writes.iter().any(|write| self.memory.may_change(write, &place));
                let is_there =
                    is_certain || exists(&place, self.function, self.context) || self.members.contains(&place);
                is_there && (is_constant || is_unchanged())
            }
            Operation::Call(call) => {
                let effect = self.context.effects.of_call(call);
                let is_unchanged = || {
                    writes.len() <= MAX_WRITES
                        && !writes.iter().any(|write| self.memory.may_change_result(write, effect))
                };
                is_certain && effect.is_repeatable() && (!effect.reads_memory() || is_unchanged())
            }
            _ => cost::is_harmless(self.function, operation) || is_certain && operation.is_arithmetic(),
        }
    }

    /// Rewrites `(varying + a) + b` as `varying + (a + b)`.
    fn regroup(&mut self, shape: Shape, instruction: &mut Instruction) {
        let Operation::Binary(op @ (BinaryOp::Add | BinaryOp::Xor | BinaryOp::Or | BinaryOp::And), left, right) =
            instruction.operation
        else {
            return;
        };
        let split = |left, right| match (self.is_invariant(shape, left), self.is_invariant(shape, right)) {
            (false, true) => Some((left, right)),
            (true, false) => Some((right, left)),
            _ => None,
        };
        let Some((inner, outer_term)) = split(left, right) else { return };
        let is_used_once = inner.as_temp().is_some_and(|temp| self.uses.get(temp) == Some(&1));
        if let Some(Expression::Binary(inner_op, left, right)) = self.definitions.expression(inner)
            && let Some((varying, inner_term)) = split(left, right)
            && inner_op == op
            && is_used_once
            && outer_term.as_constant().is_none()
            && self.function.type_of(inner) == Type::I32
            && instruction.result.is_some_and(|result| self.types.is_plain(result))
        {
            let terms = self.function.new_temp(Type::I32);
            self.append(
                shape,
                Instruction::assign(terms, Operation::Binary(op, inner_term, outer_term), instruction.location),
            );
            instruction.operation = Operation::Binary(op, varying, terms.into());
        }
    }
}
