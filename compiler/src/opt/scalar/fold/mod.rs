//! Folding and value numbering, in one walk down the dominator tree (Briggs, Cooper and Simpson, "Value Numbering").
//!
//! Each expression is simplified in the light of what its operands stand for, and then looked up among those that
//! dominate it. Copies vanish on the way. Afterwards constants stand on the right, and no constant is subtracted.
//!
//! ```text
//! a = x + 3; b = a - 3; c = x * y; d = b * y   =>   a = x + 3; c = x * y, with x for b and c for d
//! ```

mod arithmetic;
mod bits;
mod compare;
mod convert;
mod facts;
mod select;

pub use bits::possible_ones;

use rustc_hash::FxHashMap;

use crate::graph::{Cfg, Dominators};
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::{Expression, implication};
use crate::opt::passes::VALUE_NUMBERING;
use crate::program::Location;
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value};
use crate::tac::references::WordTypes;
use crate::tac::{Address, BlockId, Case, Condition, Function, Instruction, Operand, Operation, Temp, Terminator};

/// Rules build expressions, to which rules apply in turn. This bounds the chain.
const MAX_NESTED_RULES: u32 = 16;
const NULL_PAGE_BYTES: i32 = 4096;

pub fn run(function: &mut Function, context: &Context) -> bool {
    rewrite(function, context, |_, _, _| None)
}

/// Makes the same walk as [`run`], but `lower` is offered each expression first, with its temporary, and may give
/// another value for it.
pub fn rewrite(
    function: &mut Function,
    context: &Context,
    mut lower: impl FnMut(&mut Folder, Expression, Temp) -> Option<Operand>,
) -> bool {
    let cfg = Cfg::of(function);
    let dominators = Dominators::of(&cfg);
    let unknown = |uses| Known { replacement: None, expression: None, dereferenced_in: None, ones: u32::MAX, uses };
    let mut folder = Folder {
        known: function.use_counts().into_values().map(unknown).collect(),
        available: FxHashMap::with_capacity_and_hasher(function.temps.len() / 2, Default::default()),
        facts: facts::Facts::default(),
        numbers: context.runs(VALUE_NUMBERING),
        has_strays: WordTypes::of(function).has_strays(),
        function,
        context,
        dominators: &dominators,
        block: BlockId::ENTRY,
        location: Location::NONE,
        emitted: Vec::new(),
        depth: 0,
        changed: false,
    };
    for &block in dominators.preorder() {
        folder.facts.enter(block, &dominators);
        if let Some(condition) = implication::on_entry(folder.function, &cfg, block) {
            folder.facts.learn(condition, block);
        }
        folder.visit(block, &mut lower);
    }
    let changed = folder.changed;
    function.remove_unreachable();
    changed
}

#[derive(Clone, Copy)]
struct Known {
    replacement: Option<Operand>,
    expression: Option<Expression>,
    /// A block that has loaded or stored through it, after which it cannot be null.
    dereferenced_in: Option<BlockId>,
    /// The bits of an `I32` that may be set.
    ones: u32,
    /// A rough count of the uses. It guides the rules, but none depends on it to be right.
    uses: u32,
}

pub struct Folder<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    dominators: &'a Dominators,
    known: Table<Temp, Known>,
    /// The latest temporary for each expression, and its block.
    available: FxHashMap<Expression, (Temp, BlockId)>,
    facts: facts::Facts,
    numbers: bool,
    has_strays: bool,
    block: BlockId,
    location: Location,
    emitted: Vec<Instruction>,
    depth: u32,
    changed: bool,
}

impl Folder<'_> {
    fn visit(&mut self, id: BlockId, lower: &mut impl FnMut(&mut Folder, Expression, Temp) -> Option<Operand>) {
        self.block = id;
        self.forget_across_collection();
        let mut instructions = std::mem::take(&mut self.function.blocks[id].instructions);
        self.emitted.reserve(instructions.len());
        for mut instruction in instructions.drain(..) {
            instruction.operation.for_each_operand_mut(|operand| self.substitute(operand));
            self.location = instruction.location;
            let value = match (Expression::of(&instruction.operation), instruction.result) {
                (Some(expression), Some(result)) => {
                    Some(lower(self, expression, result).unwrap_or_else(|| self.evaluate(expression, Some(result))))
                }
                _ => self.other(&mut instruction),
            };
            match (instruction.result, value) {
                (Some(result), Some(value)) if value == result.into() => {}
                (Some(result), Some(value)) => self.replace(result, value),
                (None, Some(_)) => self.changed = true,
                (_, None) => self.emitted.push(instruction),
            }
        }
        let mut terminator = std::mem::replace(&mut self.function.blocks[id].terminator, Terminator::Unreachable);
        self.location = self.function.blocks[id].location;
        terminator.for_each_operand_mut(|operand| self.substitute(operand));
        self.terminator(&mut terminator);
        self.function.blocks[id].terminator = terminator;
        self.function.blocks[id].instructions = std::mem::take(&mut self.emitted);
    }

    /// Reusing a [stray address](crate::tac::references) from before a call would keep it across that call.
    fn forget_across_collection(&mut self) {
        if self.has_strays && !self.available.is_empty() {
            self.available = FxHashMap::default();
        }
    }

    fn substitute(&self, operand: &mut Operand) {
        *operand = operand.as_temp().and_then(|temp| self.known[temp].replacement).unwrap_or(*operand);
    }

    fn replace(&mut self, temp: Temp, value: Operand) {
        self.known[temp].replacement = Some(value);
        if let Operand::Temp(other) = value {
            self.known[other].uses += self.known[temp].uses;
            if self.function.temps[other].name.is_none() {
                self.function.temps[other].name = self.function.temps[temp].name.take();
            }
        }
        self.changed = true;
    }

    /// Improves what is not arithmetic. Gives a value if the instruction can go.
    fn other(&mut self, instruction: &mut Instruction) -> Option<Operand> {
        match &mut instruction.operation {
            Operation::Copy(value) => return Some(*value),
            Operation::Load { address, access } => {
                *address = self.address(*address);
                if let (Operand::Symbol(symbol, 0), false) = (address.base, access.volatile)
                    && let Some(value) = self.context.statics.constant(symbol, address.offset, access.width)
                {
                    return Some(value);
                }
                self.note_access(*address);
                self.known[instruction.result?].ones = bits::loaded(access.width);
            }
            Operation::Store { address, .. } => {
                *address = self.address(*address);
                self.note_access(*address);
            }
            Operation::CheckBounds { index, length } => {
                let check = Condition { comparison: Comparison::LtU, left: *index, right: *length };
                if matches!(self.condition(check), compare::Outcome::Known(true)) {
                    return Some(*index);
                }
                self.facts.learn(check, self.block);
            }
            Operation::CopyBytes { to, from, size, .. } if to == from || *size == 0 => return Some(*to),
            Operation::ClearBytes { to, size: 0, .. } => return Some(*to),
            Operation::Call(_) => self.forget_across_collection(),
            _ => {}
        }
        None
    }

    /// Nothing lies in the first page of memory, so an access there would have faulted.
    fn note_access(&mut self, address: Address) {
        if let Operand::Temp(base) = address.base
            && (0..NULL_PAGE_BYTES).contains(&address.offset)
            && !self.is_dereferenced(base)
        {
            self.known[base].dereferenced_in = Some(self.block);
        }
    }

    fn is_dereferenced(&self, pointer: Temp) -> bool {
        self.known[pointer].dereferenced_in.is_some_and(|block| self.dominators.dominates(block, self.block))
    }

    /// Moves constants from the base to the offset.
    fn address(&mut self, address: Address) -> Address {
        let (base, more) = match address.base {
            Operand::Slot(slot, offset) => (Operand::Slot(slot, 0), offset),
            Operand::Symbol(symbol, offset) => (Operand::Symbol(symbol, 0), offset),
            base => match self.with_constant(BinaryOp::Add, base) {
                Some((base, more)) if i16::try_from(more + i64::from(address.offset)).is_ok() => (base, more as i32),
                _ => return address,
            },
        };
        self.changed |= more != 0;
        Address { base, offset: address.offset.wrapping_add(more) }
    }

    fn terminator(&mut self, terminator: &mut Terminator) {
        let taken = match terminator {
            Terminator::Branch { condition, .. } => match self.condition(*condition) {
                compare::Outcome::Known(holds) => usize::from(!holds),
                compare::Outcome::Depends(simpler) => {
                    self.changed |= std::mem::replace(condition, simpler) != simpler;
                    return;
                }
            },
            Terminator::Switch { value: Operand::Constant(value), cases, .. } => {
                Case::choose(cases, value.as_integer().expect("a switch takes an integer"))
            }
            _ => return,
        };
        *terminator = Terminator::Jump(terminator.edges()[taken].clone());
        self.changed = true;
    }

    /// Returns the expression's value. If that takes an instruction, it assigns `result`, or else a new temporary.
    fn evaluate(&mut self, expression: Expression, result: Option<Temp>) -> Operand {
        let expression = match expression {
            Expression::Binary(op, left, right) if op.is_commutative() && left > right => {
                Expression::Binary(op, right, left)
            }
            other => other,
        };
        if self.depth < MAX_NESTED_RULES {
            self.depth += 1;
            let simpler = self.simplify(expression);
            self.depth -= 1;
            if let Some(value) = simpler {
                return value;
            }
        }
        if let Some(&(temp, block)) = self.available.get(&expression)
            && self.dominators.dominates(block, self.block)
        {
            return temp.into();
        }
        let operation = Operation::from(expression);
        let result = result.unwrap_or_else(|| {
            let ty = self.function.result_type(&operation).ok().flatten().expect("rules keep to the types");
            operation.for_each_use(|temp| self.known[temp].uses += 1);
            self.known.push(Known {
                replacement: None,
                expression: None,
                dereferenced_in: None,
                ones: u32::MAX,
                uses: 0,
            });
            self.function.new_temp(ty)
        });
        self.known[result].expression = Some(expression);
        if self.function.temps[result].ty == Type::I32 {
            self.known[result].ones = bits::possible_ones(expression, |operand| self.ones(operand));
        }
        if self.numbers {
            self.available.insert(expression, (result, self.block));
        }
        self.emitted.push(Instruction::assign(result, operation, self.location));
        result.into()
    }

    fn simplify(&mut self, expression: Expression) -> Option<Operand> {
        match expression {
            Expression::Unary(op, Operand::Constant(value)) => Some(op.evaluate(value).into()),
            Expression::Binary(op, Operand::Constant(left), Operand::Constant(right)) => {
                op.evaluate(left, right).map(Operand::Constant)
            }
            Expression::Unary(op, operand) => self.simplify_unary(op, operand),
            Expression::Binary(BinaryOp::Compare(comparison), left, right) => self.truth(comparison, left, right),
            Expression::Binary(op, left, right) if self.type_of(left).is_float() => self.simplify_real(op, left, right),
            Expression::Binary(op, left, right) => self.simplify_integer(op, left, right),
            Expression::Select(condition, then, otherwise) => self.simplify_select(condition, then, otherwise),
            Expression::Pair(low, high) => self.simplify_pair(low, high),
            Expression::High(wide) => self.simplify_high(wide),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.evaluate(Expression::Binary(op, left, right), None)
    }

    /// Applies the operator with a constant of the type that the operator asks for.
    pub fn by_constant(&mut self, op: BinaryOp, left: Operand, constant: i64) -> Operand {
        let ty = if op.is_shift() { Type::I32 } else { self.type_of(left) };
        self.binary(op, left, integer(ty, constant))
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Operand) -> Operand {
        self.evaluate(Expression::Unary(op, operand), None)
    }

    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        self.evaluate(Expression::Select(condition, then, otherwise), None)
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        self.function.type_of(operand)
    }

    pub fn expression(&self, operand: Operand) -> Option<Expression> {
        self.known[operand.as_temp()?].expression
    }

    /// Returns the operands, if `op` made this value.
    pub fn operands(&self, op: BinaryOp, operand: Operand) -> Option<(Operand, Operand)> {
        match self.expression(operand)? {
            Expression::Binary(found, left, right) if found == op => Some((left, right)),
            _ => None,
        }
    }

    /// Does the same as [`Self::operands`] where the right operand is an integer constant.
    pub fn with_constant(&self, op: BinaryOp, operand: Operand) -> Option<(Operand, i64)> {
        self.operands(op, operand).and_then(|(left, right)| Some((left, constant_of(right)?)))
    }

    fn operand_of(&self, op: UnaryOp, operand: Operand) -> Option<Operand> {
        match self.expression(operand)? {
            Expression::Unary(found, inner) if found == op => Some(inner),
            _ => None,
        }
    }

    /// The bits of an `I32` that may be set.
    pub fn ones(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Temp(temp) => self.known[temp].ones,
            _ => operand.as_int().map_or(u32::MAX, |constant| constant as u32),
        }
    }

    /// Tells whether the operand's instruction becomes dead once this use goes.
    fn is_used_once(&self, operand: Operand) -> bool {
        operand.as_temp().is_some_and(|temp| self.known[temp].uses <= 1)
    }
}

fn integer(ty: Type, value: i64) -> Operand {
    Value::from_bits(ty, value as u64).into()
}

/// Reads an integer constant as a signed number.
pub fn constant_of(operand: Operand) -> Option<i64> {
    operand.as_constant()?.as_integer()
}
