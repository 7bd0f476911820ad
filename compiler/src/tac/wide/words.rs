//! Emits instructions on single words, and leaves out those whose result is obvious, such as `x + 0`.

use rustc_hash::FxHashMap;

use crate::program::{Location, Signature, SymbolKind, Symbols};
use crate::scalar::{BinaryOp, Type, UnaryOp, Value};
use crate::tac::{Call, Condition, Function, Instruction, Operand, Operation, Temp};

pub const ZERO: Operand = Operand::int(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Halves {
    pub low: Operand,
    pub high: Operand,
}

impl Halves {
    pub fn constant(value: i64) -> Self {
        Self { low: Operand::int(value as i32), high: Operand::int((value >> 32) as i32) }
    }
}

pub struct Words<'a> {
    pub function: &'a mut Function,
    symbols: &'a mut Symbols,
    /// The new instructions of the current block.
    pub emitted: Vec<Instruction>,
    pub location: Location,
    /// Maps each word that is just the sign extension of another to that other word.
    signs: FxHashMap<Operand, Operand>,
    first_new: usize,
}

impl<'a> Words<'a> {
    pub fn new(function: &'a mut Function, symbols: &'a mut Symbols) -> Self {
        let first_new = function.temps.len();
        Self {
            function,
            symbols,
            emitted: Vec::new(),
            location: Location::NONE,
            signs: FxHashMap::default(),
            first_new,
        }
    }

    pub fn emit(&mut self, ty: Type, operation: Operation) -> Operand {
        let result = self.function.new_temp(ty);
        self.emitted.push(Instruction::assign(result, operation, self.location));
        result.into()
    }

    pub fn word(&mut self, operation: Operation) -> Operand {
        self.emit(Type::I32, operation)
    }

    /// Makes a new one-word temporary with the same name as `wide`.
    pub fn word_of(&mut self, wide: Temp) -> Temp {
        let word = self.function.temp_like(wide);
        self.function.temps[word].ty = Type::I32;
        word
    }

    pub fn name_after(&mut self, wide: Temp, halves: Halves) {
        for half in [halves.low, halves.high].into_iter().filter_map(Operand::as_temp) {
            if half.0 as usize >= self.first_new && self.function.temps[half].name.is_none() {
                self.function.temps[half].name = self.function.temps[wide].name.clone();
            }
        }
    }

    pub fn operate(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        use BinaryOp::*;
        if let Some(value) = left.as_constant().zip(right.as_constant()).and_then(|(a, b)| op.evaluate(a, b)) {
            return value.into();
        }
        if op.is_commutative() && left.as_constant().is_some() {
            return self.operate(op, right, left);
        }
        match (op, right.as_int()) {
            (Add | Sub | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned, Some(0)) => left,
            (And, Some(-1)) | (Mul, Some(1)) => left,
            (And | Mul | MulHighUnsigned, Some(0)) => ZERO,
            _ if op.is_shift() && left == ZERO => ZERO,
            _ => self.word(Operation::Binary(op, left, right)),
        }
    }

    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        match condition.as_int() {
            Some(0) => otherwise,
            None if then != otherwise => self.word(Operation::Select { condition, then, otherwise }),
            _ => then,
        }
    }

    /// Returns a word that is 1 if the condition holds, and 0 otherwise.
    pub fn truth(&mut self, condition: Condition) -> Operand {
        self.operate(BinaryOp::Compare(condition.comparison), condition.left, condition.right)
    }

    /// Returns a word that is -1 if `word` is negative, and 0 otherwise.
    pub fn sign_of(&mut self, word: Operand) -> Operand {
        let sign = self.operate(BinaryOp::ShiftRight, word, Operand::int(31));
        self.signs.insert(sign, word);
        sign
    }

    /// Returns true if the value is known to be its low word, extended with its sign or with zeros.
    pub fn is_narrow(&self, value: Halves, signed: bool) -> bool {
        match (signed, value.low.as_int(), value.high.as_int()) {
            (false, ..) => value.high == ZERO,
            (true, Some(low), Some(high)) => high == low >> 31,
            (true, _, high) => high.is_none() && self.signs.get(&value.high) == Some(&value.low),
        }
    }

    pub fn take_apart(&mut self, wide: Operand) -> Halves {
        let low = self.word(Operation::Unary(UnaryOp::Convert(Type::I32), wide));
        Halves { low, high: self.word(Operation::High(wide)) }
    }

    pub fn join(&mut self, Halves { low, high }: Halves) -> Operand {
        match low.as_int().zip(high.as_int()) {
            Some((low, high)) => Value::I64(i64::from(high) << 32 | i64::from(low as u32)).into(),
            None => self.emit(Type::I64, Operation::Pair { low, high }),
        }
    }

    /// Calls one of the library's helpers, which have the same names as libgcc's.
    pub fn call(&mut self, name: &str, arguments: Vec<Operand>, result: Type) -> Operand {
        let types: Vec<Type> = arguments.iter().map(|&argument| self.function.type_of(argument)).collect();
        let callee = Operand::Symbol(self.symbols.external(name, SymbolKind::Function), 0);
        let call = Call::new(callee, arguments, Signature::of_scalars(&types, Some(result)));
        self.emit(result, Operation::Call(Box::new(call)))
    }
}
