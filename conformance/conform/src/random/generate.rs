//! Generates the declarations and statements of a random program.
//!
//! A function grows by one statement at a time, and is run after each. A statement that makes the run undefined is
//! taken back. So values can be large and divisors can be variables, with no guard in the text.

use super::evaluate::{Evaluator, Value};
use super::syntax::{Action, Expression, Function, Name, Operator, Shape, Statement, Storage, Tree, Variable};
use crate::level::Level;
use crate::number::{Binary, Number, Scalar, Unary};
use crate::rng::Rng;

const ATTEMPTS_PER_STATEMENT: usize = 12;
const MAX_NESTING: usize = 2;
/// Before level 4, a compiler may give each variable one of the eight saved registers.
const MAX_EARLY_VARIABLES: usize = 8;

pub struct Generator {
    pub rng: Rng,
    pub level: Level,
    pub tree: Tree,
    /// The variables that the function being written can read.
    pub visible: Vec<Name>,
    /// The function may assign to these variables.
    writable: Vec<Name>,
    counters: Vec<Name>,
    is_entry: bool,
    pub is_in_arguments: bool,
    tags: i32,
}

/// The number of statements, and of loops, that surround a statement.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    loops: usize,
}

pub fn tree(level: Level, seed: u64) -> Tree {
    let (tree, visible, writable, counters) = Default::default();
    let rng = Rng(seed);
    let mut generator =
        Generator { rng, level, tree, visible, writable, counters, is_entry: false, is_in_arguments: false, tags: 0 };
    generator.program();
    generator.tree
}

impl Generator {
    pub fn has(&self, level: Level) -> bool {
        self.level >= level
    }

    pub fn tag(&mut self) -> i32 {
        self.tags += 1;
        self.tags
    }

    fn program(&mut self) {
        for _ in 0..if self.has(Level::Structures) { 2 } else { 0 } {
            let members = (0..self.rng.between(1, 5)).map(|_| self.scalar_type()).collect();
            self.tree.records.push(members);
        }
        for index in 0..if self.has(Level::Memory) { 6 } else { 0 } {
            let shape = match index {
                0 | 1 => Shape::Array(self.scalar_type(), self.rng.between(2, 8)),
                2 | 3 if self.has(Level::Structures) => Shape::Record(index - 2),
                _ => Shape::Scalar(self.scalar_type()),
            };
            self.declare(shape, Storage::Global, true);
        }
        let globals = std::mem::take(&mut self.visible);
        for _ in 0..if self.has(Level::Calls) { self.rng.between(1, 3) } else { 0 } {
            self.function(&globals);
        }
        self.is_entry = true;
        self.function(&globals);
    }

    fn declare(&mut self, shape: Shape, storage: Storage, is_initialised: bool) -> Name {
        let types = self.tree.cell_types(shape).into_iter().filter(|_| is_initialised);
        // The most negative integer is written as a subtraction, which a small compiler may not evaluate in an
        // initialiser.
        let plain =
            |number: Number| if Unary::Negate.apply(number).is_some() { number } else { Number { bits: 1, ..number } };
        let initial = types.map(|ty| plain(self.number(ty))).collect();
        self.tree.variables.push(Variable { shape, storage, initial });
        self.visible.push(self.tree.variables.len() - 1);
        self.tree.variables.len() - 1
    }

    /// Picks the type of a parameter or of a result.
    fn passed_shape(&mut self) -> Shape {
        match self.tree.records.len() {
            records @ 1.. if self.rng.percent(20) => Shape::Record(self.rng.below(records)),
            _ => Shape::Scalar(self.scalar_type()),
        }
    }

    /// Declares the parameters. Returns them and, for a variadic function, how many of them have names.
    fn parameters(&mut self) -> (Vec<Name>, Option<usize>) {
        let count = match self.level {
            Level::Integers | Level::Control => 0,
            Level::Calls => self.rng.between(1, 4),
            _ => self.rng.between(2, 8),
        };
        let named = (self.has(Level::Indirect) && !self.is_entry && self.rng.percent(35)).then_some(1);
        let declare = |_| {
            let shape = match self.passed_shape() {
                _ if self.is_entry => Shape::Scalar(self.scalar_type()),
                Shape::Scalar(ty) if named.is_some() => Shape::Scalar(ty.as_unnamed()),
                _ if named.is_none() && self.has(Level::Memory) && self.rng.percent(15) => {
                    Shape::Pointer(self.tree.cell_types(self.tree.variables[self.rng.below(2)].shape)[0])
                }
                shape => shape,
            };
            self.declare(shape, Storage::Parameter, false)
        };
        ((0..count).map(declare).collect(), named)
    }

    fn function(&mut self, globals: &[Name]) {
        self.visible = globals.to_vec();
        let (parameters, named) = self.parameters();
        let local = Storage::Local(self.tree.functions.len());
        let counters = if self.has(Level::Control) { MAX_NESTING } else { 0 };
        let most = match (self.has(Level::Stack), self.is_entry) {
            (false, _) => MAX_EARLY_VARIABLES - parameters.len() - counters,
            (true, false) => 4,
            (true, true) => self.rng.pick(&[5, 10, 24]),
        };
        for _ in 0..self.rng.between(most.div_ceil(2), most) {
            let shape = Shape::Scalar(self.scalar_type());
            self.declare(shape, local, true);
        }
        let body = if self.is_entry && self.has(Level::Memory) { self.local_objects(local) } else { Vec::new() };
        let is_own =
            |name: &&Name| !globals.contains(name) && !matches!(self.tree.variables[**name].shape, Shape::Pointer(_));
        self.writable = self.visible.iter().filter(|name| self.is_entry || is_own(name)).copied().collect();
        self.counters = (0..counters).map(|_| self.declare(Shape::Scalar(Scalar::Int), local, true)).collect();

        let shape = if self.is_entry { Shape::Scalar(Scalar::Int) } else { self.passed_shape() };
        let result = self.simplest_value(shape);
        let sample =
            parameters.iter().map(|&name| self.tree.cell_types(self.tree.variables[name].shape)).collect::<Vec<_>>();
        let sample: Vec<Vec<_>> =
            sample.into_iter().map(|types| types.into_iter().map(|ty| self.number(ty)).collect()).collect();
        self.tree.functions.push(Function { parameters, named, shape, body, result });
        if self.is_entry {
            self.tree.arguments = sample.concat();
        }
        self.grow(&sample);
    }

    /// Declares an array, a pointer and perhaps a structure, and returns the statements that fill them.
    fn local_objects(&mut self, local: Storage) -> Vec<Statement> {
        let (ty, length, mut body) = (self.scalar_type(), self.rng.between(2, 4), Vec::new());
        let array = self.declare(Shape::Array(ty, length), local, false);
        let element =
            |index: usize| Expression::of_type(Operator::Element(array), ty, vec![Expression::int(index as i32)]);
        for index in 0..length {
            body.push(Statement::simple(
                Action::Assign(None),
                vec![element(index), Expression::constant(self.number(ty.promoted()))],
            ));
        }
        let pointer = self.declare(Shape::Pointer(ty), local, false);
        let address = Expression { operator: Operator::Address, shape: Shape::Pointer(ty), operands: vec![element(1)] };
        body.push(Statement::simple(Action::Assign(None), vec![self.variable(pointer), address]));
        if self.has(Level::Structures) {
            let original = self.simplest_value(Shape::Record(0));
            let copy = self.declare(Shape::Record(0), local, false);
            body.push(Statement::simple(Action::Assign(None), vec![self.variable(copy), original]));
        }
        body
    }

    fn grow(&mut self, sample: &[Vec<Number>]) {
        for _ in 0..if self.is_entry { self.rng.between(16, 24) } else { self.rng.between(1, 4) } {
            self.try_to(sample, |generator| {
                let statements = generator.statements(Nesting::default());
                generator.current().body.extend(statements);
            });
        }
        if !self.is_entry {
            return self.try_to(sample, |generator| {
                let shape = generator.current().shape;
                generator.current().result = generator.of_shape(shape, 3);
            });
        }
        for name in self.writable.clone() {
            for cell in self.cells(name) {
                self.try_to(sample, |generator| {
                    let statement = generator.observe(cell.clone());
                    generator.current().body.push(statement);
                });
            }
        }
        if !self.has(Level::Calls) {
            self.current().result = self.variable(self.writable[0]);
        }
    }

    fn current(&mut self) -> &mut Function {
        self.tree.functions.last_mut().expect("a function is being written")
    }

    /// Makes a change to the current function that leaves its behaviour defined. If every attempt fails, it makes none.
    fn try_to(&mut self, sample: &[Vec<Number>], change: impl Fn(&mut Self)) {
        let (length, result) = (self.current().body.len(), self.current().result.clone());
        for _ in 0..ATTEMPTS_PER_STATEMENT {
            change(self);
            if self.is_defined(sample) {
                return;
            }
            self.current().body.truncate(length);
            self.current().result = result.clone();
        }
    }

    fn is_defined(&self, sample: &[Vec<Number>]) -> bool {
        let (index, mut evaluator) = (self.tree.functions.len() - 1, Evaluator::new(&self.tree));
        let argument = |(&name, numbers): (&Name, &Vec<Number>)| match self.tree.variables[name].shape {
            Shape::Record(_) => Value::Record(numbers.iter().copied().map(Value::Number).collect()),
            Shape::Pointer(_) => evaluator.allocate(numbers.repeat(2)),
            _ => Value::Number(numbers[0]),
        };
        let arguments = self.tree.functions[index].parameters.iter().zip(sample).map(argument).collect();
        evaluator.call(index, arguments).is_some()
    }

    /// Returns a statement that makes a value visible to the check. In the levels without calls, the value is mixed
    /// into the first variable, which is the result.
    fn observe(&mut self, value: Expression) -> Statement {
        if self.has(Level::Calls) {
            let call = Expression::of_type(Operator::Observe(self.tag()), value.ty(), vec![value]);
            return Statement::simple(Action::Evaluate, vec![call]);
        }
        let (sum, with) =
            (self.variable(self.writable[0]), |op, left, right| Expression::binary(op, left, Expression::int(right)));
        let older = with(Binary::Multiply, with(Binary::Remainder, sum.clone(), 1_000_003), 31);
        Statement::simple(
            Action::Assign(None),
            vec![sum, Expression::binary(Binary::Add, older, with(Binary::Remainder, value, 999_983))],
        )
    }

    fn block(&mut self, nesting: Nesting) -> Vec<Statement> {
        let nesting = Nesting { depth: nesting.depth + 1, ..nesting };
        (0..self.rng.between(1, 2)).flat_map(|_| self.statements(nesting)).collect()
    }

    /// Generates one statement. After an assignment there is often another that shows its result.
    fn statements(&mut self, nesting: Nesting) -> Vec<Statement> {
        let may_nest = self.has(Level::Control) && nesting.depth < MAX_NESTING;
        let statement = match self.rng.below(20) {
            0..4 if may_nest => {
                let otherwise = if self.rng.percent(50) { self.block(nesting) } else { Vec::new() };
                Statement {
                    action: Action::If,
                    expressions: vec![self.condition()],
                    blocks: vec![self.block(nesting), otherwise],
                }
            }
            4..7 if may_nest => {
                let is_for = self.has(Level::Memory) && self.rng.percent(70);
                let action = Action::Loop {
                    counter: self.counters[nesting.loops],
                    rounds: self.rng.pick(&[0, 1, 2, 2, 3, 3, 4, 5]),
                    is_for,
                };
                Statement {
                    action,
                    expressions: Vec::new(),
                    blocks: vec![self.block(Nesting { loops: nesting.loops + 1, ..nesting })],
                }
            }
            7 if may_nest && self.has(Level::Types) => self.switch(nesting),
            8 | 9 if nesting.loops > 0 && self.has(Level::Memory) => {
                let jump = Statement::simple(self.rng.pick(&[Action::Break, Action::Continue]), Vec::new());
                self.only_if(jump)
            }
            10 | 11 if self.has(Level::Control) && !self.is_entry => {
                let shape = self.current().shape;
                let exit = Statement::simple(Action::Return, vec![self.of_shape(shape, 2)]);
                self.only_if(exit)
            }
            _ => return self.assignment(),
        };
        vec![statement]
    }

    fn only_if(&mut self, statement: Statement) -> Statement {
        Statement { action: Action::If, expressions: vec![self.condition()], blocks: vec![vec![statement], Vec::new()] }
    }

    fn switch(&mut self, nesting: Nesting) -> Statement {
        let (first, step) = (self.rng.below(4) as i32 - 2, self.rng.pick(&[1, 1, 2]));
        let mut labels: Vec<_> = (0..self.rng.between(2, 6) as i32).map(|index| Some(first + index * step)).collect();
        let default = self.rng.below(2 * labels.len());
        labels.iter_mut().skip(default).take(1).for_each(|label| *label = None);
        let arm = |_| {
            let mut block = self.statements(Nesting { depth: MAX_NESTING, ..nesting });
            block.extend(self.rng.percent(70).then(|| Statement::simple(Action::Break, Vec::new())));
            block
        };
        let blocks = (0..labels.len()).map(arm).collect();
        let value = Expression::binary(Binary::Remainder, self.integer(2), Expression::int(7));
        Statement { action: Action::Switch(labels), expressions: vec![value], blocks }
    }

    fn assignment(&mut self) -> Vec<Statement> {
        // In the levels without calls, the first variable only collects the others.
        let name = self.rng.pick(&self.writable[usize::from(!self.has(Level::Calls))..]);
        let shape = self.tree.variables[name].shape;
        if matches!(shape, Shape::Record(_) | Shape::Pointer(_)) && self.rng.percent(40) {
            return vec![Statement::simple(Action::Assign(None), vec![self.variable(name), self.of_shape(shape, 2)])];
        }
        let (target, depth) =
            (self.scalar_in(name, 1), self.rng.between(1, if self.has(Level::Stack) { 4 } else { 3 }));
        let statement = match self.rng.below(10) {
            0 if self.has(Level::Memory) => {
                Statement::simple(Action::Step(self.rng.pick(&Binary::ARITHMETIC[..2])), vec![target.clone()])
            }
            1..4 if self.has(Level::Memory) => {
                let (op, right) = self.operation_on(target.ty(), false, depth);
                Statement::simple(Action::Assign(Some(op)), vec![target.clone(), right])
            }
            _ => Statement::simple(Action::Assign(None), vec![target.clone(), self.expression(depth)]),
        };
        let shown = (self.is_entry && self.rng.percent(80)).then(|| self.observe(target));
        [statement].into_iter().chain(shown).collect()
    }
}
