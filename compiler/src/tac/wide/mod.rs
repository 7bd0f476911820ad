//! Splits each 64-bit, or *wide*, integer into two independent words, so that the optimiser can improve the pieces. The
//! function is in SSA form.
//!
//! ```text
//! i64 c = a + b            c.low = a.low + b.low
//!                          carry = c.low <u b.low
//!                          t = a.high + b.high
//!                          c.high = t + carry
//! ```
//!
//! A value stays whole only where the machine needs it whole: as an argument or a result, as the bits of a double, and
//! as a sum of products, which the HI and LO registers can accumulate.

mod arithmetic;
mod words;

use words::{Halves, Words};

use crate::graph::Cfg;
use crate::ids::Table;
use crate::program::{Access, Location, Symbols};
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value, Width};
use crate::tac::{BlockId, Case, Condition, Function, Instruction, Operand, Operation, Temp, Terminator};

/// Splits the function's wide values, and returns true if anything changed. It may leave unused instructions behind.
/// The library helpers that it calls are added to `symbols`.
pub fn split(function: &mut Function, symbols: &mut Symbols) -> bool {
    let is_wide = |operand: &Operand| function.type_of(*operand) == Type::I64;
    let mut any = function.temps.values().any(|temp| temp.ty == Type::I64);
    function.for_each_operand(|operand| any |= is_wide(operand));
    if !any || is_split(function) {
        return false;
    }
    function.remove_unreachable();
    let order = Cfg::of(function).reverse_postorder().to_vec();
    let count = function.temps.len();
    let mut splitter = Splitter {
        uses: function.use_counts(),
        halves: Table::filled(None, count),
        narrowed: Table::filled(None, count),
        products: Table::filled(None, count),
        whole: sums(function),
        words: Words::new(function, symbols),
    };
    let parameters: Vec<_> = splitter.words.function.blocks.values().map(|block| block.parameters.clone()).collect();
    for &block in &order {
        splitter.block(block, &parameters);
    }
    true
}

/// If the operation is the full 64-bit product of two words, returns those words and whether they are signed.
pub fn as_product<'a>(
    operation: &Operation,
    definition: impl Fn(Operand) -> Option<&'a Operation>,
    function: &Function,
) -> Option<(Operand, Operand, bool)> {
    let &Operation::Binary(BinaryOp::Mul, left, right) = operation else { return None };
    let narrow = |operand: Operand, signed: bool| match (operand, definition(operand)) {
        (Operand::Constant(Value::I64(value)), _) => {
            (if signed { i32::try_from(value).is_ok() } else { value >> 32 == 0 }).then_some(Operand::int(value as i32))
        }
        (_, Some(&Operation::Unary(op, word))) if function.type_of(word) == Type::I32 => (op
            == if signed { UnaryOp::Convert(Type::I64) } else { UnaryOp::ConvertUnsigned(Type::I64) })
        .then_some(word),
        _ => None,
    };
    [false, true].into_iter().find_map(|signed| Some((narrow(left, signed)?, narrow(right, signed)?, signed)))
}

/// Returns true if instruction selection can handle all the wide operations that the function has.
fn is_split(function: &Function) -> bool {
    let mut definitions = Table::filled(None, function.temps.len());
    for instruction in function.instructions() {
        instruction.result.inspect(|&result| definitions[result] = Some(&instruction.operation));
    }
    let definition = |operand: Operand| definitions[operand.as_temp()?];
    let is_product = |operation: &Operation| as_product(operation, definition, function).is_some();
    let is_wide = |operand: Operand| function.type_of(operand) == Type::I64;
    let is_ready = |instruction: &Instruction| match instruction.operation {
        Operation::Binary(op, left, right) if is_wide(left) => {
            let has_product = [left, right].into_iter().filter_map(definition).any(is_product);
            is_product(&instruction.operation) || matches!(op, BinaryOp::Add | BinaryOp::Sub) && has_product
        }
        Operation::Unary(UnaryOp::Reinterpret(_), _) => true,
        Operation::Unary(op, operand) => {
            let types = [function.type_of(operand), op.result(function.type_of(operand))];
            !types.contains(&Type::I64) || types.contains(&Type::I32)
        }
        Operation::Select { then, .. } => !is_wide(then),
        Operation::Load { access, .. } | Operation::Store { access, .. } => access.width != Width::I64,
        _ => true,
    };
    function.instructions().all(is_ready)
        && function.blocks.values().all(|block| match block.terminator {
            Terminator::Branch { condition: Condition { left: value, .. }, .. } | Terminator::Switch { value, .. } => {
                !is_wide(value)
            }
            _ => true,
        })
}

/// Finds the block parameters that carry a running sum of products, and so should stay whole.
fn sums(function: &Function) -> Table<Temp, bool> {
    let mut is_product = Table::filled(false, function.temps.len());
    let mut is_sum = is_product.clone();
    let mut carried = is_product.clone();
    for block in function.blocks.values() {
        for instruction in &block.instructions {
            let (Some(result), &Operation::Binary(op, left, right)) = (instruction.result, &instruction.operation)
            else {
                continue;
            };
            is_product[result] = op == BinaryOp::Mul && function.temps[result].ty == Type::I64;
            let has_product = [left, right].into_iter().filter_map(Operand::as_temp).any(|temp| is_product[temp]);
            is_sum[result] = has_product && matches!(op, BinaryOp::Add | BinaryOp::Sub);
        }
    }
    for edge in function.blocks.values().flat_map(|block| block.terminator.edges()) {
        for (&parameter, argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
            carried[parameter] |= argument.as_temp().is_some_and(|temp| is_sum[temp]);
        }
    }
    carried
}

struct Splitter<'a> {
    words: Words<'a>,
    uses: Table<Temp, u32>,
    halves: Table<Temp, Option<Halves>>,
    /// The replacement for each result that is not wide itself, but was computed from wide operands.
    narrowed: Table<Temp, Option<Operand>>,
    /// For each full product of two words: its factors, whether they are signed, and its block.
    products: Table<Temp, Option<(Operand, Operand, bool, BlockId)>>,
    /// The wide temporaries that are still assigned as a whole.
    whole: Table<Temp, bool>,
}

impl Splitter<'_> {
    fn block(&mut self, id: BlockId, parameters: &[Vec<Temp>]) {
        self.words.location = Location::NONE;
        if id == BlockId::ENTRY {
            let incoming: Vec<Temp> = self.words.function.scalar_parameters().collect();
            incoming.into_iter().for_each(|temp| self.take_apart(temp));
        }
        let mut new_parameters = Vec::new();
        for &parameter in &parameters[id.0 as usize] {
            if self.is_wide(parameter.into()) && !self.whole[parameter] {
                let [low, high] = [(); 2].map(|()| self.words.word_of(parameter));
                new_parameters.extend([low, high]);
                self.halves[parameter] = Some(Halves { low: low.into(), high: high.into() });
            } else {
                new_parameters.push(parameter);
                self.take_apart(parameter);
            }
        }
        for mut instruction in std::mem::take(&mut self.words.function.blocks[id].instructions) {
            instruction.operation.for_each_operand_mut(|operand| self.substitute(operand));
            self.words.location = instruction.location;
            self.instruction(instruction, id);
        }
        let block = &mut self.words.function.blocks[id];
        let mut terminator = std::mem::replace(&mut block.terminator, Terminator::Unreachable);
        self.words.location = block.location;
        terminator.for_each_operand_mut(|operand| self.substitute(operand));
        self.terminator(&mut terminator, parameters);
        let block = &mut self.words.function.blocks[id];
        (block.parameters, block.terminator) = (new_parameters, terminator);
        block.instructions = std::mem::take(&mut self.words.emitted);
    }

    fn is_wide(&self, operand: Operand) -> bool {
        self.words.function.type_of(operand) == Type::I64
    }

    fn substitute(&self, operand: &mut Operand) {
        *operand = operand.as_temp().and_then(|temp| self.narrowed[temp]).unwrap_or(*operand);
    }

    fn halves(&self, operand: Operand) -> Halves {
        match operand {
            Operand::Temp(temp) => self.halves[temp].expect("a definition dominates its uses"),
            _ => Halves::constant(operand.as_constant().and_then(Value::as_integer).expect("a wide constant")),
        }
    }

    /// If `temp` is wide, records that it has just been assigned as a whole, and extracts its halves.
    fn take_apart(&mut self, temp: Temp) {
        if self.is_wide(temp.into()) {
            self.whole[temp] = true;
            self.halves[temp] = Some(self.words.take_apart(temp.into()));
        }
    }

    /// Replaces a wide operand that has been split by one that is whole again.
    fn join(&mut self, operand: &mut Operand) {
        if operand.as_temp().is_some_and(|temp| self.is_wide(*operand) && !self.whole[temp]) {
            *operand = self.words.join(self.halves(*operand));
        }
    }

    fn instruction(&mut self, mut instruction: Instruction, block: BlockId) {
        let result = instruction.result;
        let halves = match instruction.operation {
            Operation::Copy(value) if self.is_wide(value) => self.halves(value),
            Operation::Pair { low, high } => Halves { low, high },
            Operation::High(value) => return self.narrow(result, self.halves(value).high),
            Operation::Unary(op, value) if !matches!(op, UnaryOp::Reinterpret(_)) && self.is_wide(value) => {
                let value = self.halves(value);
                match op.result(Type::I64) {
                    Type::I64 => self.words.unary(op, value),
                    Type::I32 => return self.narrow(result, value.low),
                    _ => {
                        let float = self.words.convert_to_float(op, value);
                        return self.narrow(result, float);
                    }
                }
            }
            Operation::Unary(op @ (UnaryOp::Convert(Type::I64) | UnaryOp::ConvertUnsigned(Type::I64)), value) => {
                self.words.widen(op, value)
            }
            Operation::Binary(BinaryOp::Compare(comparison), left, right) if self.is_wide(left) => {
                let condition = self.words.compare(comparison, self.halves(left), self.halves(right));
                let truth = self.words.truth(condition);
                return self.narrow(result, truth);
            }
            Operation::Binary(op, left, right) if self.is_wide(left) => {
                let result = result.expect("arithmetic has a result");
                match self.binary(result, op, [left, right], block) {
                    Some(halves) => halves,
                    None => return self.take_apart(result),
                }
            }
            Operation::Select { condition, then, otherwise } if self.is_wide(then) => {
                self.words.choose(condition, self.halves(then), self.halves(otherwise))
            }
            Operation::Load { address, access } if access.width == Width::I64 => {
                let access = Access { width: Width::I32, ..access };
                let [low, high] =
                    [0, 4].map(|at| self.words.word(Operation::Load { address: address.plus(at), access }));
                Halves { low, high }
            }
            Operation::Store { address, value, access } if access.width == Width::I64 => {
                let (Halves { low, high }, access) = (self.halves(value), Access { width: Width::I32, ..access });
                for (at, value) in [(0, low), (4, high)] {
                    let store = Operation::Store { address: address.plus(at), value, access };
                    self.words.emitted.push(Instruction::effect(store, instruction.location));
                }
                return;
            }
            _ => {
                instruction.operation.for_each_operand_mut(|operand| self.join(operand));
                // The code that splits a wide result follows the call, so it cannot be a tail call.
                if let (Operation::Call(call), Some(result)) = (&mut instruction.operation, result) {
                    call.may_be_tail &= !self.is_wide(result.into());
                }
                self.words.emitted.push(instruction);
                return result.into_iter().for_each(|result| self.take_apart(result));
            }
        };
        if let Some(result) = result {
            self.words.name_after(result, halves);
            self.halves[result] = Some(halves);
        }
    }

    fn narrow(&mut self, result: Option<Temp>, value: Operand) {
        self.narrowed[result.expect("arithmetic has a result")] = Some(value);
    }

    /// Emits a wide binary operation and returns its halves, or `None` if it assigned `result` as a whole.
    fn binary(&mut self, result: Temp, op: BinaryOp, [left, right]: [Operand; 2], block: BlockId) -> Option<Halves> {
        if op.is_shift() {
            return Some(self.words.shift(op, self.halves(left), right));
        }
        if op == BinaryOp::Mul {
            let factors = self.words.factors(self.halves(left), self.halves(right));
            self.products[result] = factors.map(|(first, second, signed)| (first, second, signed, block));
        }
        let product = |operand: Operand| {
            let temp = operand.as_temp().filter(|&temp| self.uses[temp] == 1)?;
            self.products[temp].filter(|product| product.3 == block)
        };
        let (mut sum, (first, second, signed, _)) = match (op, product(left), product(right)) {
            (BinaryOp::Add | BinaryOp::Sub, _, Some(product)) => (left, product),
            (BinaryOp::Add, Some(product), _) => (right, product),
            _ => return Some(self.words.binary(op, self.halves(left), self.halves(right))),
        };
        match product(sum) {
            Some((first, second, signed, _)) => sum = self.words.whole_product(first, second, signed),
            None => self.join(&mut sum),
        }
        let product = self.words.whole_product(first, second, signed);
        self.words.emitted.push(Instruction::assign(result, Operation::Binary(op, sum, product), self.words.location));
        None
    }

    fn terminator(&mut self, terminator: &mut Terminator, parameters: &[Vec<Temp>]) {
        match terminator {
            Terminator::Branch { condition, .. } if self.is_wide(condition.left) => {
                let (left, right) = (self.halves(condition.left), self.halves(condition.right));
                *condition = self.words.compare(condition.comparison, left, right);
            }
            Terminator::Switch { value, cases, .. } if self.is_wide(*value) => {
                *value = self.switch(self.halves(*value), cases);
            }
            _ => terminator.for_each_input_mut(|operand| self.join(operand)),
        }
        for edge in terminator.edges_mut() {
            let arguments = std::mem::take(&mut edge.arguments);
            for (mut argument, &parameter) in arguments.into_iter().zip(&parameters[edge.target.0 as usize]) {
                if self.is_wide(argument) && !self.whole[parameter] {
                    let Halves { low, high } = self.halves(argument);
                    edge.arguments.extend([low, high]);
                } else {
                    self.join(&mut argument);
                    edge.arguments.push(argument);
                }
            }
        }
    }

    /// Returns a word to switch on in place of the wide value, and rewrites `cases` to match.
    fn switch(&mut self, value: Halves, cases: &mut [Case]) -> Operand {
        if cases.iter().all(|case| case.low > i32::MIN.into() && case.high <= i32::MAX.into()) {
            let sign = self.words.sign_of(value.low);
            let too_wide = self.words.operate(BinaryOp::Xor, sign, value.high);
            return self.words.select(too_wide, Operand::int(i32::MIN), value.low);
        }
        let mut number = Operand::int(-1);
        for (index, case) in cases.iter_mut().enumerate() {
            let distance = self.words.binary(BinaryOp::Sub, value, Halves::constant(case.low));
            let within =
                self.words.compare(Comparison::LeU, distance, Halves::constant(case.high.wrapping_sub(case.low)));
            let within = self.words.truth(within);
            number = self.words.select(within, Operand::int(index as i32), number);
            (case.low, case.high) = (index as i64, index as i64);
        }
        number
    }
}
