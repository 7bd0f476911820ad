//! Runs a random program's tree, and gives up at anything that C leaves undefined: an overflow, a division by zero, a
//! shift that is too long, an index outside its array, or a variable without a value.
//!
//! The generator and the reducer keep only the programs that run to their end here, so the programs need no guards.

use super::syntax::{Action, Expression, Name, Operator, Shape, Statement, Storage, Tree};
use crate::number::{Binary, Number, Scalar};

const MAX_STEPS: u32 = 20_000;
/// The partner has a few lines for each observation, so their number is limited.
const MAX_OBSERVATIONS: usize = 150;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(Number),
    /// A variable, and the index of one of its cells.
    Pointer(Name, usize),
    Record(Vec<Value>),
}

enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

/// A function that is told of each expression that gives a number.
pub type Watcher<'a> = dyn FnMut(&Expression, Number) + 'a;

pub struct Evaluator<'a> {
    tree: &'a Tree,
    /// No function is recursive, so each variable needs only one set of cells.
    cells: Vec<Vec<Option<Value>>>,
    steps: u32,
    /// Each value that was shown to the partner, with its tag.
    pub observations: Vec<(i32, Number)>,
    pub watcher: Option<&'a mut Watcher<'a>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let cells = vec![Vec::new(); tree.variables.len()];
        let mut evaluator = Self { tree, cells, steps: MAX_STEPS, observations: Vec::new(), watcher: None };
        evaluator.initialise(Storage::Global);
        evaluator
    }

    /// Runs the entry function, and returns its result.
    pub fn run(&mut self) -> Option<Value> {
        self.call(self.tree.functions.len() - 1, self.tree.arguments.iter().copied().map(Value::Number).collect())
    }

    fn initialise(&mut self, storage: Storage) {
        for (cells, variable) in self.cells.iter_mut().zip(&self.tree.variables) {
            if variable.storage == storage {
                let zero = |ty| (storage == Storage::Global).then(|| Number::wrapping(ty, 0));
                let types = self.tree.cell_types(variable.shape).into_iter().enumerate();
                *cells =
                    types.map(|(at, ty)| variable.initial.get(at).copied().or(zero(ty)).map(Value::Number)).collect();
            }
        }
    }

    /// Returns a pointer to new cells with these values, for trying out a function.
    pub fn allocate(&mut self, values: Vec<Number>) -> Value {
        self.cells.push(values.into_iter().map(|number| Some(Value::Number(number))).collect());
        Value::Pointer(self.cells.len() - 1, 0)
    }

    pub fn call(&mut self, index: usize, arguments: Vec<Value>) -> Option<Value> {
        let function = &self.tree.functions[index];
        self.initialise(Storage::Local(index));
        for (&parameter, argument) in function.parameters.iter().zip(arguments) {
            self.cells[parameter] = match converted(argument, self.tree.variables[parameter].shape)? {
                Value::Record(members) => members.into_iter().map(Some).collect(),
                other => vec![Some(other)],
            };
        }
        let result = match self.block(&function.body)? {
            Flow::Return(value) => value,
            _ => self.value(&function.result)?,
        };
        converted(result, function.shape)
    }

    fn block(&mut self, statements: &[Statement]) -> Option<Flow> {
        for statement in statements {
            match self.statement(statement)? {
                Flow::Next => {}
                other => return Some(other),
            }
        }
        Some(Flow::Next)
    }

    fn statement(&mut self, Statement { action, expressions, blocks }: &Statement) -> Option<Flow> {
        match *action {
            Action::Assign(None) => {
                let value = self.value(&expressions[1])?;
                self.store(&expressions[0], value)?;
            }
            Action::Assign(Some(op)) | Action::Step(op) => {
                let right = expressions.get(1).map_or(Some(Number::int(1)), |right| self.number(right))?;
                let (name, index) = self.place(&expressions[0])?;
                let Value::Number(left) = self.cells[name][index].clone()? else { return None };
                self.cells[name][index] = Some(Value::Number(op.apply(left, right)?.convert(left.ty)?));
            }
            Action::Evaluate => drop(self.value(&expressions[0])?),
            Action::If => {
                let holds = self.number(&expressions[0])?.is_true();
                return self.block(&blocks[usize::from(!holds)]);
            }
            Action::Loop { counter, rounds, is_for } => {
                // The `while` form counts at the top of its body, so that `continue` cannot skip that.
                for round in 0..rounds {
                    self.cells[counter][0] = Some(Value::Number(Number::int(round + i32::from(!is_for))));
                    match self.block(&blocks[0])? {
                        Flow::Break => return Some(Flow::Next),
                        Flow::Return(value) => return Some(Flow::Return(value)),
                        Flow::Next | Flow::Continue => {}
                    }
                }
                self.cells[counter][0] = Some(Value::Number(Number::int(rounds)));
            }
            Action::Switch(ref labels) => {
                let value = self.number(&expressions[0])?;
                let matches = |label: i32| Binary::Equal.apply(value, Number::int(label)).is_some_and(Number::is_true);
                let first = labels.iter().position(|label| label.is_some_and(matches));
                for block in &blocks[first.or(labels.iter().position(Option::is_none)).unwrap_or(blocks.len())..] {
                    match self.block(block)? {
                        Flow::Next => {}
                        Flow::Break => break,
                        other => return Some(other),
                    }
                }
            }
            Action::Break => return Some(Flow::Break),
            Action::Continue => return Some(Flow::Continue),
            Action::Return => return self.value(&expressions[0]).map(Flow::Return),
        }
        Some(Flow::Next)
    }

    fn store(&mut self, target: &Expression, value: Value) -> Option<()> {
        let (name, index) = self.place(target)?;
        match converted(value, target.shape)? {
            Value::Record(members) => self.cells[name] = members.into_iter().map(Some).collect(),
            other => self.cells[name][index] = Some(other),
        }
        Some(())
    }

    fn place(&mut self, expression: &Expression) -> Option<(Name, usize)> {
        match expression.operator {
            Operator::Variable(name) => Some((name, 0)),
            Operator::Member(name, member) => Some((name, member)),
            Operator::Element(name) => {
                let offset = isize::try_from(self.number(&expression.operands[0])?.as_integer()).ok()?;
                let (name, start) = match (self.tree.variables[name].shape, &self.cells[name][0]) {
                    (Shape::Array(..), _) => (name, 0),
                    (_, Some(Value::Pointer(name, start))) => (*name, *start),
                    _ => return None,
                };
                start
                    .checked_add_signed(offset)
                    .filter(|&index| index < self.cells[name].len())
                    .map(|index| (name, index))
            }
            _ => None,
        }
    }

    fn number(&mut self, expression: &Expression) -> Option<Number> {
        if let Value::Number(number) = self.value(expression)? { Some(number) } else { None }
    }

    fn value(&mut self, expression: &Expression) -> Option<Value> {
        self.steps = self.steps.checked_sub(1)?;
        let operands = &expression.operands;
        let value = match (&expression.operator, expression.shape) {
            (&Operator::Variable(name), Shape::Record(_)) => {
                Value::Record(self.cells[name].iter().cloned().collect::<Option<_>>()?)
            }
            (Operator::Variable(_) | Operator::Element(_) | Operator::Member(..), _) => {
                let (name, index) = self.place(expression)?;
                self.cells[name][index].clone()?
            }
            (Operator::Address, _) => self.place(&operands[0]).map(|(name, index)| Value::Pointer(name, index))?,
            (&Operator::Call { function, .. }, _) => {
                let arguments = operands.iter().map(|operand| self.value(operand)).collect::<Option<_>>()?;
                self.call(function, arguments)?
            }
            (operator, _) => Value::Number(self.arithmetic(operator, expression.ty(), operands)?),
        };
        if let (Some(watcher), Value::Number(number)) = (&mut self.watcher, &value) {
            watcher(expression, *number);
        }
        Some(value)
    }

    fn arithmetic(&mut self, operator: &Operator, ty: Scalar, operands: &[Expression]) -> Option<Number> {
        if let Operator::Constant(number) = operator {
            return Some(*number);
        }
        let first = self.number(&operands[0])?;
        match *operator {
            Operator::Unary(op) => op.apply(first),
            Operator::Binary(Binary::LogicalAnd) if !first.is_true() => Some(Number::int(0)),
            Operator::Binary(Binary::LogicalOr) if first.is_true() => Some(Number::int(1)),
            Operator::Binary(op) => op.apply(first, self.number(&operands[1])?),
            Operator::Conditional => self.number(&operands[if first.is_true() { 1 } else { 2 }])?.convert(ty),
            Operator::Observe(tag) => {
                let shown = first.convert(ty).filter(|_| self.observations.len() < MAX_OBSERVATIONS)?;
                self.observations.push((tag, shown));
                Some(shown)
            }
            _ => first.convert(ty),
        }
    }
}

fn converted(value: Value, shape: Shape) -> Option<Value> {
    match (value, shape) {
        (Value::Number(number), Shape::Scalar(ty)) => number.convert(ty).map(Value::Number),
        (other, _) => Some(other),
    }
}
