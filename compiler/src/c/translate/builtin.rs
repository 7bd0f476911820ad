//! GNU C's built-in functions. Those that are only another name for a function of the library are in [`super::call`].

use super::constant::{fold_binary, fold_unary};
use super::convert::Purpose;
use super::operand::{Operand, Rvalue};
use super::operator::not;
use super::{Meaning, Translator};
use crate::c::ast::{self, Binary};
use crate::c::counted;
use crate::c::names::Name;
use crate::c::source::{Checked, Span};
use crate::c::types::{Class, Ty};
use crate::program::SymbolKind;
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value};
use crate::tree::{Expr, ExprKind, Statement, StatementKind};

#[derive(Clone, Copy)]
pub enum Builtin {
    /// Gives its first argument, as this type; the others are advice.
    Hint(Ty),
    Prefetch,
    Trap,
    IsConstant,
    Choose,
    ClassifyType,
    ObjectSize,
    Alloca,
    FrameAddress,
    VaStart,
    VaCopy,
    VaEnd,
    Bits(BitOp, Ty),
    Overflow(Binary, Option<Ty>),
    /// Like `Overflow`, but only asks.
    WouldOverflow(Binary),
    Number(f64, Ty),
    Float(UnaryOp, Ty),
    CopySign(Ty),
    Classify(FloatTest),
    Compare(FloatComparison),
}

#[derive(Clone, Copy)]
pub enum BitOp {
    LeadingZeros,
    TrailingZeros,
    FirstSet,
    RedundantSigns,
    Ones,
    Parity,
    Swap,
}

#[derive(Clone, Copy)]
pub enum FloatTest {
    Nan,
    Infinite,
    Finite,
    Normal,
    Sign,
}

#[derive(Clone, Copy)]
pub enum FloatComparison {
    Ordered(Comparison),
    Differ,
    Unordered,
}

pub fn is_builtin(name: &str) -> bool {
    Builtin::named(name).is_some()
        || matches!(name, "__builtin_va_arg" | "__builtin_offsetof" | "__builtin_types_compatible_p")
}

impl Builtin {
    fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("__builtin_")? {
            "expect" | "expect_with_probability" => Self::Hint(Ty::LONG),
            "assume_aligned" => Self::Hint(Ty::VOID_POINTER),
            "prefetch" => Self::Prefetch,
            "trap" | "unreachable" => Self::Trap,
            "constant_p" => Self::IsConstant,
            "choose_expr" => Self::Choose,
            "classify_type" => Self::ClassifyType,
            "object_size" => Self::ObjectSize,
            "alloca" => Self::Alloca,
            "frame_address" => Self::FrameAddress,
            "va_start" => Self::VaStart,
            "va_copy" => Self::VaCopy,
            "va_end" => Self::VaEnd,
            "bswap16" => Self::Bits(BitOp::Swap, Ty::UNSIGNED_SHORT),
            "bswap32" => Self::Bits(BitOp::Swap, Ty::UNSIGNED),
            "bswap64" => Self::Bits(BitOp::Swap, Ty::UNSIGNED_LONG_LONG),
            "isnormal" => Self::Classify(FloatTest::Normal),
            "isgreater" => Self::Compare(FloatComparison::Ordered(Comparison::Gt)),
            "isgreaterequal" => Self::Compare(FloatComparison::Ordered(Comparison::Ge)),
            "isless" => Self::Compare(FloatComparison::Ordered(Comparison::Lt)),
            "islessequal" => Self::Compare(FloatComparison::Ordered(Comparison::Le)),
            "islessgreater" => Self::Compare(FloatComparison::Differ),
            "isunordered" => Self::Compare(FloatComparison::Unordered),
            name => return Self::on_bits(name).or_else(|| Self::on_floats(name)).or_else(|| Self::checked(name)),
        })
    }

    fn on_bits(name: &str) -> Option<Self> {
        let mut widths = [("", Ty::UNSIGNED), ("l", Ty::UNSIGNED), ("ll", Ty::UNSIGNED_LONG_LONG)].into_iter();
        widths.find_map(|(suffix, ty)| {
            let op = match name.strip_suffix(suffix)? {
                "clz" => BitOp::LeadingZeros,
                "ctz" => BitOp::TrailingZeros,
                "ffs" => BitOp::FirstSet,
                "clrsb" => BitOp::RedundantSigns,
                "popcount" => BitOp::Ones,
                "parity" => BitOp::Parity,
                _ => return None,
            };
            Some(Self::Bits(op, ty))
        })
    }

    fn on_floats(name: &str) -> Option<Self> {
        [("", Ty::DOUBLE), ("f", Ty::FLOAT), ("l", Ty::LONG_DOUBLE)].into_iter().find_map(|(suffix, ty)| {
            Some(match name.strip_suffix(suffix)? {
                "inf" | "huge_val" => Self::Number(f64::INFINITY, ty),
                "nan" | "nans" => Self::Number(f64::NAN, ty),
                "fabs" => Self::Float(UnaryOp::Abs, ty),
                "sqrt" => Self::Float(UnaryOp::Sqrt, ty),
                "copysign" => Self::CopySign(ty),
                "isnan" => Self::Classify(FloatTest::Nan),
                "isinf" => Self::Classify(FloatTest::Infinite),
                "isfinite" | "finite" => Self::Classify(FloatTest::Finite),
                "signbit" => Self::Classify(FloatTest::Sign),
                _ => return None,
            })
        })
    }

    /// `add_overflow`, `add_overflow_p`, `saddl_overflow` and their like.
    fn checked(name: &str) -> Option<Self> {
        let (start, end) = name.split_once("_overflow")?;
        let operators = [("add", Binary::Add), ("sub", Binary::Sub), ("mul", Binary::Mul)].into_iter();
        let (op, (sign, length)) = operators.filter_map(|(word, op)| Some((op, start.split_once(word)?))).next()?;
        Some(match (sign, length, end) {
            ("", "", "") => Self::Overflow(op, None),
            ("", "", "_p") => Self::WouldOverflow(op),
            ("s" | "u", "" | "l" | "ll", "") => {
                Self::Overflow(op, Some(Ty::integer(if length == "ll" { 8 } else { 4 }, sign == "s")))
            }
            _ => return None,
        })
    }

    fn argument_counts(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Self::Trap => 0..=0,
            Self::Number(number, _) => {
                if number.is_nan() {
                    1..=1
                } else {
                    0..=0
                }
            }
            Self::Hint(_) => 2..=3,
            Self::Prefetch => 1..=3,
            Self::ObjectSize | Self::VaStart | Self::VaCopy | Self::CopySign(_) | Self::Compare(_) => 2..=2,
            Self::Choose | Self::Overflow(..) | Self::WouldOverflow(_) => 3..=3,
            _ => 1..=1,
        }
    }
}

fn compare(comparison: Comparison, left: Expr, right: Expr) -> Expr {
    fold_binary(BinaryOp::Compare(comparison), left, right)
}

fn real(number: f64, ty: Ty) -> Expr {
    Expr::constant(if ty.scalar() == Type::F32 { Value::float(number as f32) } else { Value::double(number) })
}

/// The bits of a float as an integer of the same size.
fn bits_of(float: Expr) -> Expr {
    let ty = if float.value_type() == Type::F32 { Type::I32 } else { Type::I64 };
    fold_unary(UnaryOp::Reinterpret(ty), float)
}

impl Translator<'_> {
    /// `alloca` cannot be a real function, however it was declared.
    pub(super) fn builtin_named(&self, name: Name) -> Option<Builtin> {
        match (self.names.bytes(name), self.meaning(name)) {
            (b"alloca", None) => Some(Builtin::Alloca),
            (b"alloca", Some(Meaning::Entity(id))) if self.entities[id].external => Some(Builtin::Alloca),
            ([b'_', b'_', ..], None | Some(Meaning::Entity(_))) => Builtin::named(&self.text(name)),
            _ => None,
        }
    }

    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        name: Name,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<Operand> {
        let counts = builtin.argument_counts();
        if !counts.contains(&arguments.len()) {
            let (text, wanted, given) = (self.text(name), counted(*counts.start(), "argument"), arguments.len());
            return Err(self.error(span, format!("`{text}` takes {wanted}, but is given {given}")));
        }
        let mut setup = Vec::new();
        let value = match builtin {
            Builtin::Choose => {
                let first = self.integer_constant(&arguments[0], "the condition of `__builtin_choose_expr`")?.0 != 0;
                self.unevaluated_if(true, |this| this.operand(&arguments[1 + usize::from(first)]))?;
                return self.operand(&arguments[2 - usize::from(first)]);
            }
            Builtin::IsConstant | Builtin::ClassifyType | Builtin::ObjectSize => self.question(builtin, arguments)?,
            Builtin::Hint(_) | Builtin::Prefetch => {
                let ty = if let Builtin::Hint(ty) = builtin { ty } else { Ty::VOID };
                let first = self.scalar(&arguments[0]).and_then(|first| self.cast(first, ty, span))?;
                for advice in &arguments[1..] {
                    let advice = self.scalar(advice)?;
                    setup.extend(advice.constant.is_none().then(|| self.discard(advice)));
                }
                first
            }
            Builtin::Trap => Rvalue::void(vec![Statement::new(StatementKind::Trap).at(self.location(span))]),
            Builtin::Alloca | Builtin::FrameAddress => self.stack_address(builtin, &arguments[0], &mut setup)?,
            Builtin::VaStart | Builtin::VaCopy | Builtin::VaEnd => self.on_argument_list(builtin, arguments, span)?,
            Builtin::Bits(op, ty) => {
                let operand = self.held_argument(&arguments[0], ty, &mut setup)?;
                self.count_bits(op, ty, operand)
            }
            Builtin::Overflow(..) | Builtin::WouldOverflow(_) => {
                self.checked_arithmetic(builtin, arguments, &mut setup)?
            }
            Builtin::Number(number, ty) => Rvalue::new(ty, real(number, ty)),
            Builtin::Float(op, ty) => {
                Rvalue::new(ty, fold_unary(op, self.argument(&arguments[0], Some(ty), 1)?.folded()))
            }
            Builtin::CopySign(ty) => {
                let magnitude = bits_of(fold_unary(UnaryOp::Abs, self.argument(&arguments[0], Some(ty), 1)?.folded()));
                let sign_bit = Expr::constant(Value::from_bits(magnitude.value_type(), 1 << (ty.bits() - 1)));
                let sign =
                    fold_binary(BinaryOp::And, bits_of(self.argument(&arguments[1], Some(ty), 2)?.folded()), sign_bit);
                Rvalue::new(
                    ty,
                    fold_unary(UnaryOp::Reinterpret(ty.scalar()), fold_binary(BinaryOp::Or, magnitude, sign)),
                )
            }
            Builtin::Classify(test) => self.classify(test, &arguments[0], &mut setup)?,
            Builtin::Compare(comparison) => self.compare_floats(comparison, arguments, &mut setup)?,
        };
        Ok(Operand::Value(value.after(setup)))
    }

    fn held_argument(&mut self, argument: &ast::Expr, ty: Ty, setup: &mut Vec<Statement>) -> Checked<Expr> {
        let value = self.argument(argument, Some(ty), 1)?;
        Ok(self.hold(value.folded(), setup))
    }

    /// Those whose argument never runs.
    fn question(&mut self, builtin: Builtin, arguments: &[ast::Expr]) -> Checked<Rvalue> {
        let subject = self.unevaluated_if(true, |this| this.value(&arguments[0]))?;
        let is_string = matches!(arguments[0].unparenthesized().kind, ast::ExprKind::String(_));
        Ok(match builtin {
            Builtin::IsConstant => Rvalue::integer(Ty::INT, subject.constant.is_some() || is_string),
            // "Unknown" is all ones when a greatest size is asked for, and 0 when a least is.
            Builtin::ObjectSize => Rvalue::integer(
                Ty::SIZE,
                if self.integer_constant(&arguments[1], "the kind of size")?.0 < 2 { -1 } else { 0 },
            ),
            _ => Rvalue::integer(
                Ty::INT,
                match subject.ty.class {
                    Class::Void => 0,
                    Class::Pointer => 5,
                    Class::Record => 12 + i32::from(self.types.record(subject.ty).union),
                    _ => {
                        if subject.ty.is_floating() {
                            8
                        } else {
                            1
                        }
                    }
                },
            ),
        })
    }

    fn stack_address(&mut self, builtin: Builtin, argument: &ast::Expr, setup: &mut Vec<Statement>) -> Checked<Rvalue> {
        let size = self.argument(argument, Some(Ty::SIZE), 1)?;
        self.effects += 1;
        let address = match builtin {
            Builtin::Alloca => {
                let address = self.body.function.temporary(Type::I32);
                setup.push(Statement::new(StatementKind::Allocate { address, size: size.folded() }));
                Expr::local(address, Type::I32)
            }
            _ if size.number() == Some(0) => Expr::new(ExprKind::FrameAddress, Some(Type::I32)),
            _ => {
                return Err(
                    self.error(argument.span, "the frames of callers are not supported; the argument must be 0")
                );
            }
        };
        Ok(Rvalue::new(Ty::VOID_POINTER, address))
    }

    fn on_argument_list(&mut self, builtin: Builtin, arguments: &[ast::Expr], span: Span) -> Checked<Rvalue> {
        let list = self.argument_list(&arguments[0])?;
        let next = match builtin {
            Builtin::VaStart if !self.body.variadic => {
                return Err(self.error(span, "`va_start` needs a function with `...`"));
            }
            Builtin::VaStart => Rvalue::new(Ty::VOID_POINTER, Expr::new(ExprKind::UnnamedArguments, Some(Type::I32))),
            Builtin::VaCopy => self.argument(&arguments[1], Some(Ty::VOID_POINTER), 2)?,
            _ => return self.load(Operand::Object(list), span).and_then(|list| self.cast(list, Ty::VOID, span)),
        };
        let stored = self.store(list, next, true);
        self.cast(stored, Ty::VOID, span)
    }

    /// What the machine has no instruction for is left to the helpers that gcc calls too.
    fn count_bits(&mut self, op: BitOp, ty: Ty, operand: Expr) -> Rvalue {
        let result = if let BitOp::Swap = op { ty } else { Ty::INT };
        if let ExprKind::Constant(value) = operand.kind {
            return Rvalue::integer(result, op.evaluate(value.bits(), ty.bits()));
        }
        let leading_zeros = |word| Expr::unary(UnaryOp::CountLeadingZeros, word);
        let from_top = |word| Expr::binary(BinaryOp::Sub, Expr::int(32), leading_zeros(word));
        Rvalue::new(
            result,
            match (op, ty.bits()) {
                (BitOp::LeadingZeros, 32) => leading_zeros(operand),
                (BitOp::TrailingZeros, 32) => from_top(Expr::binary(
                    BinaryOp::And,
                    Expr::unary(UnaryOp::Complement, operand.clone()),
                    operand.offset(-1),
                )),
                (BitOp::FirstSet, 32) => {
                    from_top(Expr::binary(BinaryOp::And, Expr::unary(UnaryOp::Negate, operand.clone()), operand))
                }
                (BitOp::Swap, 16) => {
                    Expr::binary(BinaryOp::ShiftRightUnsigned, Expr::unary(UnaryOp::ByteSwap, operand), Expr::int(16))
                }
                (BitOp::Swap, 32) => Expr::unary(UnaryOp::ByteSwap, operand),
                (_, bits) => {
                    let name = format!("__{}{}i2", op.helper(), if bits == 64 { 'd' } else { 's' });
                    let helper = self.program.globals.symbols.external(&name, SymbolKind::Function);
                    Expr::call_symbol(helper, vec![operand], Some(result.scalar()))
                }
            },
        )
    }

    fn floating_argument(&mut self, argument: &ast::Expr) -> Checked<Rvalue> {
        match self.value(argument)? {
            value if value.ty.is_arithmetic() => Ok(value),
            value => Err(self.error(argument.span, format!("a number is needed here, not `{}`", self.spell(value.ty)))),
        }
    }

    fn classify(&mut self, test: FloatTest, argument: &ast::Expr, setup: &mut Vec<Statement>) -> Checked<Rvalue> {
        let value = self.floating_argument(argument)?;
        let ty = value.ty.common(Ty::FLOAT);
        let value = self.hold(value.convert(ty).folded(), setup);
        let magnitude_is =
            |comparison, bound| compare(comparison, fold_unary(UnaryOp::Abs, value.clone()), real(bound, ty));
        let least_normal = if ty.scalar() == Type::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        Ok(Rvalue::new(
            Ty::INT,
            match test {
                FloatTest::Nan => compare(Comparison::Ne, value.clone(), value),
                FloatTest::Infinite => magnitude_is(Comparison::Eq, f64::INFINITY),
                FloatTest::Finite => magnitude_is(Comparison::Lt, f64::INFINITY),
                FloatTest::Normal => fold_binary(
                    BinaryOp::And,
                    magnitude_is(Comparison::Lt, f64::INFINITY),
                    magnitude_is(Comparison::Ge, least_normal),
                ),
                FloatTest::Sign => {
                    let bits = bits_of(value);
                    let zero = Expr::constant(Value::from_bits(bits.value_type(), 0));
                    compare(Comparison::Lt, bits, zero)
                }
            },
        ))
    }

    fn compare_floats(
        &mut self,
        comparison: FloatComparison,
        arguments: &[ast::Expr],
        setup: &mut Vec<Statement>,
    ) -> Checked<Rvalue> {
        let (left, right) = (self.floating_argument(&arguments[0])?, self.floating_argument(&arguments[1])?);
        let ty = left.ty.common(right.ty).common(Ty::FLOAT);
        let [left, right] = [left, right].map(|side| self.hold(side.convert(ty).folded(), setup));
        let holds = |comparison| compare(comparison, left.clone(), right.clone());
        Ok(Rvalue::new(
            Ty::INT,
            match comparison {
                FloatComparison::Ordered(comparison) => holds(comparison),
                FloatComparison::Differ => fold_binary(BinaryOp::Or, holds(Comparison::Lt), holds(Comparison::Gt)),
                FloatComparison::Unordered => {
                    not(fold_binary(BinaryOp::Or, holds(Comparison::Lt), holds(Comparison::Ge)))
                }
            },
        ))
    }

    /// Works in sign and magnitude, where any two operands have an exact result unless 64 bits overflow.
    fn checked_arithmetic(
        &mut self,
        builtin: Builtin,
        arguments: &[ast::Expr],
        setup: &mut Vec<Statement>,
    ) -> Checked<Rvalue> {
        let (op, fixed) = match builtin {
            Builtin::Overflow(op, fixed) => (op, fixed),
            Builtin::WouldOverflow(op) => (op, None),
            _ => unreachable!("only these two check arithmetic"),
        };
        let mut operands = Vec::new();
        for (argument, number) in arguments.iter().zip(1..) {
            let mut value = self.value(argument)?;
            if let Some(ty) = fixed.filter(|_| number < 3) {
                value = self.convert_as_assigned(value, ty, Purpose::Argument(number), argument.span)?;
            }
            let stores = number == 3 && matches!(builtin, Builtin::Overflow(..));
            let ty = if stores { self.types.pointee(value.ty).filter(|ty| !ty.is_const()) } else { Some(value.ty) };
            let Some(ty) = ty.filter(|ty| ty.is_integer()) else {
                return Err(self.error(
                    argument.span,
                    format!("{} is needed here", if stores { "a pointer to an integer" } else { "an integer" }),
                ));
            };
            operands.push((self.hold_value(value, setup), ty));
        }
        let [(left, _), (right, _), (destination, ty)] =
            <[_; 3]>::try_from(operands).ok().expect("the count was checked");
        let (wrapped, overflows) = self.exact(op, [left, right], ty, setup);
        if destination.ty.is_pointer() {
            let stored = self.store(self.object_at(ty, destination.expr), wrapped.convert(ty), true);
            setup.push(self.discard(stored));
        }
        Ok(Rvalue::new(Ty::BOOL, overflows))
    }

    /// The low 64 bits of the true result, and whether that result lies outside `ty`.
    fn exact(&mut self, op: Binary, operands: [Rvalue; 2], ty: Ty, setup: &mut Vec<Statement>) -> (Rvalue, Expr) {
        let wide = |number: i128| Expr::constant(Value::I64(number as i64));
        let is_narrow = operands.iter().all(|operand| operand.ty.bits() <= 32);
        let signed = operands.each_ref().map(|operand| operand.ty.is_signed());
        let [x, y] = operands.map(|operand| self.hold(operand.convert(Ty::LONG_LONG).folded(), setup));
        let low = self.hold(fold_binary(op.on_scalars(true), x.clone(), y.clone()), setup);
        let [x_negative, y_negative] = [(&x, signed[0]), (&y, signed[1])]
            .map(|(value, signed)| if signed { compare(Comparison::Lt, value.clone(), wide(0)) } else { Expr::int(0) });
        // The bits above the low 64, or just something other than 0 and -1 if they are neither.
        let high = match op {
            Binary::Mul if is_narrow && signed == [false; 2] => Expr::int(0),
            _ if is_narrow => fold_unary(UnaryOp::Negate, compare(Comparison::Lt, low.clone(), wide(0))),
            Binary::Add => {
                let carry = compare(Comparison::LtU, low.clone(), x);
                fold_binary(BinaryOp::Sub, fold_binary(BinaryOp::Sub, carry, x_negative), y_negative)
            }
            Binary::Sub => fold_binary(
                BinaryOp::Sub,
                fold_binary(BinaryOp::Sub, y_negative, x_negative),
                compare(Comparison::LtU, x, y),
            ),
            _ => {
                let [a, b] = [(x, &x_negative), (y, &y_negative)].map(|(value, negative)| {
                    self.hold(
                        Expr::conditional(negative.clone(), fold_unary(UnaryOp::Negate, value.clone()), value),
                        setup,
                    )
                });
                let too_large = compare(Comparison::GtU, b, Expr::binary(BinaryOp::DivUnsigned, wide(-1), a.clone()));
                let too_large = Expr::conditional(compare(Comparison::Ne, a, wide(0)), too_large, Expr::int(0));
                let negative = fold_binary(
                    BinaryOp::And,
                    fold_binary(BinaryOp::Xor, x_negative, y_negative),
                    compare(Comparison::Ne, low.clone(), wide(0)),
                );
                Expr::conditional(too_large, Expr::int(1), fold_unary(UnaryOp::Negate, negative))
            }
        };
        let high = self.hold(high, setup);
        let fits = |upper: i32, comparison, bound| {
            fold_binary(
                BinaryOp::And,
                compare(Comparison::Eq, high.clone(), Expr::int(upper)),
                compare(comparison, low.clone(), wide(bound)),
            )
        };
        let fits_negative = if ty.is_signed() { fits(-1, Comparison::GeU, *ty.range().start()) } else { Expr::int(0) };
        let overflows = not(fold_binary(BinaryOp::Or, fits(0, Comparison::LeU, *ty.range().end()), fits_negative));
        (Rvalue::new(Ty::LONG_LONG, low), overflows)
    }
}

impl BitOp {
    fn helper(self) -> &'static str {
        match self {
            Self::LeadingZeros => "clz",
            Self::TrailingZeros => "ctz",
            Self::FirstSet => "ffs",
            Self::RedundantSigns => "clrsb",
            Self::Ones => "popcount",
            Self::Parity => "parity",
            Self::Swap => "bswap",
        }
    }

    /// `value` has `width` bits.
    fn evaluate(self, value: u64, width: u32) -> u64 {
        let at_top = value << (64 - width);
        u64::from(match self {
            Self::LeadingZeros => at_top.leading_zeros().min(width),
            Self::TrailingZeros => value.trailing_zeros().min(width),
            Self::FirstSet => value.checked_ilog2().map_or(0, |_| value.trailing_zeros() + 1),
            Self::RedundantSigns => at_top.leading_zeros().max(at_top.leading_ones()).min(width) - 1,
            Self::Ones => value.count_ones(),
            Self::Parity => value.count_ones() % 2,
            Self::Swap => return at_top.swap_bytes(),
        })
    }
}
