//! Evaluates operators on constants. C's constant expressions, the constant folder and the TAC interpreter all use this
//! one evaluator, so they cannot disagree. The results are those of the code that we generate. An operand of the wrong
//! type is a bug in the caller.

use std::cmp::Ordering;

use super::{BinaryOp, Comparison, Type, UnaryOp, Value};

impl UnaryOp {
    pub fn evaluate(self, operand: Value) -> Value {
        let ty = operand.ty();
        let bits = operand.bits();
        let sign_bit = 1 << (ty.size() * 8 - 1);
        let same_type = |bits| Value::from_bits(ty, bits);
        match self {
            Self::Negate if ty.is_float() => same_type(bits ^ sign_bit),
            Self::Negate => same_type(bits.wrapping_neg()),
            Self::Complement => same_type(!bits),
            Self::Abs => same_type(bits & !sign_bit),
            Self::Sqrt => rounded(ty, operand.as_real().expect("the root of a float").sqrt()),
            Self::SignExtend8 => same_type(bits as i8 as u64),
            Self::SignExtend16 => same_type(bits as i16 as u64),
            Self::CountLeadingZeros => same_type((bits as u32).leading_zeros().into()),
            Self::ByteSwap => same_type((bits as u32).swap_bytes().into()),
            Self::Convert(to) => convert(operand, to, true),
            Self::ConvertUnsigned(to) => convert(operand, to, false),
            Self::Reinterpret(to) => Value::from_bits(to, bits),
        }
    }
}

impl BinaryOp {
    /// Returns the result, or `None` for an integer division by zero.
    pub fn evaluate(self, left: Value, right: Value) -> Option<Value> {
        match (self, left.as_real().zip(right.as_real())) {
            (Self::Compare(comparison), _) => Some(Value::I32(comparison.evaluate(left, right).into())),
            (_, Some((x, y))) => Some(rounded(left.ty(), self.on_reals(x, y))),
            (_, None) => self.on_integers(left, right).map(|bits| Value::from_bits(left.ty(), bits)),
        }
    }

    fn on_reals(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Add => x + y,
            Self::Sub => x - y,
            Self::Mul => x * y,
            Self::Div => x / y,
            _ => unreachable!("{self:?} takes integers"),
        }
    }

    fn on_integers(self, left: Value, right: Value) -> Option<u64> {
        let (x, y) = (left.bits(), right.bits());
        let (signed_x, signed_y) = left.as_integer().zip(right.as_integer()).expect("operands of one kind");
        let count = y as u32 % (left.ty().size() * 8);
        if self.is_division() && y == 0 {
            return None;
        }
        Some(match self {
            Self::Add => x.wrapping_add(y),
            Self::Sub => x.wrapping_sub(y),
            Self::Mul => x.wrapping_mul(y),
            Self::Div => signed_x.wrapping_div(signed_y) as u64,
            Self::DivUnsigned => x / y,
            Self::Rem => signed_x.wrapping_rem(signed_y) as u64,
            Self::RemUnsigned => x % y,
            Self::And => x & y,
            Self::Or => x | y,
            Self::Xor => x ^ y,
            Self::ShiftLeft => x << count,
            Self::ShiftRight => (signed_x >> count) as u64,
            Self::ShiftRightUnsigned => x >> count,
            Self::RotateRight => (x as u32).rotate_right(count).into(),
            Self::MulHigh => ((signed_x * signed_y) >> 32) as u64,
            Self::MulHighUnsigned => (x * y) >> 32,
            Self::Compare(_) => unreachable!("comparisons are evaluated apart"),
        })
    }
}

impl Comparison {
    pub fn evaluate(self, left: Value, right: Value) -> bool {
        let order = match left.as_real().zip(right.as_real()) {
            Some((x, y)) => x.partial_cmp(&y),
            None if self.is_unsigned() => Some(left.bits().cmp(&right.bits())),
            None => Some(left.as_integer().cmp(&right.as_integer())),
        };
        let Some(order) = order else {
            return self == Self::Ne || self.is_unsigned();
        };
        match self {
            Self::Eq => order == Ordering::Equal,
            Self::Ne => order != Ordering::Equal,
            Self::Lt | Self::LtU => order.is_lt(),
            Self::Le | Self::LeU => order.is_le(),
            Self::Gt | Self::GtU => order.is_gt(),
            Self::Ge | Self::GeU => order.is_ge(),
        }
    }
}

/// Rounds a result to the type. A double has more than twice a float's digits, so rounding twice after `+ - * /` or a
/// square root gives the same result as rounding once.
fn rounded(ty: Type, real: f64) -> Value {
    if ty == Type::F32 { Value::float(real as f32) } else { Value::double(real) }
}

fn convert(operand: Value, to: Type, signed: bool) -> Value {
    if let Some(real) = operand.as_real() {
        let in_range = real > -2_147_483_649.0 && real < 2_147_483_648.0;
        return match (to, signed) {
            (Type::F32 | Type::F64, _) => rounded(to, real),
            (Type::I32, true) => Value::I32(if in_range { real as i32 } else { i32::MAX }),
            (Type::I32, false) if real < 0.0 => convert(operand, to, true),
            (Type::I32, false) => Value::I32(real as u32 as i32),
            (Type::I64, true) => Value::I64(real as i64),
            (Type::I64, false) => Value::I64(real as u64 as i64),
        };
    }
    let integer = operand.as_integer().filter(|_| signed).map_or(i128::from(operand.bits()), i128::from);
    match to {
        Type::I32 | Type::I64 => Value::from_bits(to, integer as u64),
        Type::F32 => Value::float(integer as f32),
        Type::F64 => Value::double(integer as f64),
    }
}
