//! GNU C's built-in functions. The ones that are only another name for a library function are handled in
//! [`super::call`].

mod atomic;
mod bits;
mod float;
mod overflow;

use atomic::Atomic;
use bits::BitOp;
use float::{ComplexOp, FloatComparison, FloatTest, bits_of, real};

use super::constant::{fold_binary, fold_unary};
use super::operand::{Operand, Rvalue, STACK_ALIGN, round_up};
use super::{Meaning, Translator};
use crate::c::ast::{self, Binary};
use crate::c::counted;
use crate::c::names::Name;
use crate::c::source::{Checked, Span};
use crate::c::types::{Class, Ty};
use crate::program::{Access, SymbolKind, Variable};
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value};
use crate::scopes::JUMP_BUFFER_BYTES;
use crate::tree::{Expr, ExprKind, Local, Statement, StatementKind};

#[derive(Clone, Copy)]
pub enum Builtin {
    /// Gives its first argument, converted to this type. The other arguments are only advice.
    Hint(Ty),
    Prefetch,
    Trap,
    IsConstant,
    Choose,
    ClassifyType,
    ObjectSize,
    Alloca,
    FrameAddress,
    SetJump,
    LongJump,
    VaStart,
    VaCopy,
    VaEnd,
    Bits(BitOp, Ty),
    Overflow(Binary, Option<Ty>),
    /// Tests for overflow like `Overflow`, but stores no result.
    WouldOverflow(Binary),
    Number(f64, Ty),
    Float(UnaryOp, Ty),
    CopySign(Ty),
    Classify(FloatTest),
    Compare(FloatComparison),
    /// `fpclassify`, which chooses among its first five arguments.
    Category,
    IntegerPower(Ty),
    Complex(ComplexOp, Ty),
    MakeComplex,
    Shuffle,
    Atomic(Atomic),
    ReturnAddress,
    /// Gives its one argument, an address, unchanged.
    SameAddress,
    /// Code is never stale in the emulator, so this only keeps stores from moving across it.
    ClearCache,
    Line,
    File,
    Function,
}

pub fn is_builtin(name: &str) -> bool {
    Builtin::named(name).is_some()
        || matches!(name, "__builtin_va_arg" | "__builtin_offsetof" | "__builtin_types_compatible_p")
}

impl Builtin {
    fn named(name: &str) -> Option<Self> {
        let Some(name) = name.strip_prefix("__builtin_") else { return Atomic::named(name).map(Self::Atomic) };
        Some(match name {
            "fpclassify" => Self::Category,
            "isinf_sign" => Self::Classify(FloatTest::SignOfInfinite),
            "complex" => Self::MakeComplex,
            "shuffle" => Self::Shuffle,
            "return_address" => Self::ReturnAddress,
            "extract_return_addr" | "frob_return_addr" => Self::SameAddress,
            "__clear_cache" => Self::ClearCache,
            "LINE" => Self::Line,
            "FILE" => Self::File,
            "FUNCTION" => Self::Function,
            "expect" | "expect_with_probability" => Self::Hint(Ty::LONG),
            "assume_aligned" => Self::Hint(Ty::VOID_POINTER),
            "prefetch" => Self::Prefetch,
            "trap" | "unreachable" => Self::Trap,
            "constant_p" => Self::IsConstant,
            "choose_expr" => Self::Choose,
            "classify_type" => Self::ClassifyType,
            "object_size" | "dynamic_object_size" => Self::ObjectSize,
            "alloca" | "alloca_with_align" => Self::Alloca,
            "frame_address" => Self::FrameAddress,
            "setjmp" => Self::SetJump,
            "longjmp" => Self::LongJump,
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

    fn argument_counts(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Self::Trap | Self::Line | Self::File | Self::Function => 0..=0,
            Self::Atomic(atomic) => atomic.arguments..=atomic.arguments,
            Self::Alloca => 1..=2,
            Self::Category => 6..=6,
            Self::IntegerPower(_) | Self::MakeComplex | Self::ClearCache => 2..=2,
            Self::Number(number, _) => {
                if number.is_nan() {
                    1..=1
                } else {
                    0..=0
                }
            }
            Self::Hint(_) | Self::Shuffle => 2..=3,
            Self::Prefetch => 1..=3,
            Self::ObjectSize | Self::LongJump | Self::VaStart | Self::VaCopy | Self::CopySign(_) | Self::Compare(_) => {
                2..=2
            }
            Self::Choose | Self::Overflow(..) | Self::WouldOverflow(_) => 3..=3,
            _ => 1..=1,
        }
    }
}

fn compare(comparison: Comparison, left: Expr, right: Expr) -> Expr {
    fold_binary(BinaryOp::Compare(comparison), left, right)
}

impl Translator<'_> {
    /// Returns the built-in function that a name stands for. `alloca` is always one, because it cannot be a real
    /// function.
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
            Builtin::IsConstant | Builtin::ClassifyType | Builtin::ObjectSize => {
                self.compile_time_query(builtin, arguments)?
            }
            Builtin::Hint(_) | Builtin::Prefetch => {
                let ty = if let Builtin::Hint(ty) = builtin { ty } else { Ty::VOID };
                let mut first = self.scalar(&arguments[0]).and_then(|first| self.cast(first, ty, span))?;
                for advice in &arguments[1..] {
                    let advice = self.scalar(advice)?;
                    let is_expectation = ty == Ty::LONG && arguments.len() == 2 && first.constant.is_none();
                    if let Some(expected) = advice.number().filter(|_| is_expectation) {
                        let kind = crate::tree::ExprKind::Expected(Box::new(first.expr), expected != 0);
                        first = Rvalue::new(ty, Expr::new(kind, Some(ty.scalar())));
                    }
                    setup.extend(advice.constant.is_none().then(|| self.discard(advice)));
                }
                first
            }
            Builtin::Trap => Rvalue::void(vec![Statement::new(StatementKind::Trap).at(self.location(span))]),
            Builtin::Alloca | Builtin::FrameAddress | Builtin::ReturnAddress => {
                self.stack_address(builtin, arguments, &mut setup)?
            }
            Builtin::SameAddress => self.argument(&arguments[0], Some(Ty::VOID_POINTER), 1)?,
            Builtin::ClearCache => {
                for argument in arguments {
                    setup.push(self.scalar(argument).map(|address| self.discard(address))?);
                }
                Rvalue::void(vec![Statement::new(StatementKind::Barrier)])
            }
            Builtin::Line => Rvalue::integer(Ty::INT, self.location(span).line),
            Builtin::File | Builtin::Function => {
                let text = match builtin {
                    Builtin::File => self
                        .dialect
                        .mapped_file_name(self.sources.file_name(self.sources.position(span.start).file))
                        .into(),
                    _ => self.body.name.map(|name| self.text(name)).unwrap_or_default(),
                };
                Rvalue::new(Ty::CHAR_POINTER, Expr::symbol(self.string_symbol(text.as_bytes(), 1)))
            }
            Builtin::Atomic(atomic) => self.atomic(atomic, arguments, span)?,
            Builtin::Shuffle => self.shuffle(arguments, span)?,
            Builtin::Category => self.category(arguments, &mut setup)?,
            Builtin::IntegerPower(ty) => self.integer_power(ty, arguments, &mut setup)?,
            Builtin::Complex(op, part) => self.on_complex(op, part, &arguments[0])?,
            Builtin::MakeComplex => {
                let (real, imaginary) =
                    (self.floating_argument(&arguments[0])?, self.floating_argument(&arguments[1])?);
                self.make_complex(real, imaginary)
            }
            Builtin::SetJump | Builtin::LongJump => self.builtin_jump(builtin, &arguments[0], &mut setup)?,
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

    /// Translates the built-ins that ask about their first argument at compile time, and never evaluate it.
    fn compile_time_query(&mut self, builtin: Builtin, arguments: &[ast::Expr]) -> Checked<Rvalue> {
        let subject = self.unevaluated_if(true, |this| this.value(&arguments[0]))?;
        let is_string = matches!(arguments[0].unparenthesized().kind, ast::ExprKind::String(_));
        Ok(match builtin {
            Builtin::IsConstant => Rvalue::integer(Ty::INT, subject.constant.is_some() || is_string),
            // The answer is always "unknown", which is all ones for a maximum size and 0 for a minimum size.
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

    fn stack_address(
        &mut self,
        builtin: Builtin,
        arguments: &[ast::Expr],
        setup: &mut Vec<Statement>,
    ) -> Checked<Rvalue> {
        let count = self.argument(&arguments[0], Some(Ty::SIZE), 1)?;
        self.effects += 1;
        let address = match (builtin, count.number()) {
            (Builtin::Alloca, _) => {
                let bits = arguments.get(1).map(|bits| self.written_alignment(bits)).transpose()?.flatten();
                let (address, align) = (self.body.function.temporary(Type::I32), bits.unwrap_or(0) / 8);
                let size = count.folded().offset(align.saturating_sub(STACK_ALIGN) as i32);
                setup.push(Statement::new(StatementKind::Allocate { address, size }));
                let address = Expr::local(address, Type::I32);
                if align > STACK_ALIGN { round_up(address, align) } else { address }
            }
            (Builtin::FrameAddress, Some(0)) => Expr::new(ExprKind::FrameAddress, Some(Type::I32)),
            (Builtin::ReturnAddress, Some(0)) => {
                let function = &mut self.body.function;
                Expr::local(*self.body.return_address.get_or_insert_with(|| function.temporary(Type::I32)), Type::I32)
            }
            // o32 gives no way to find a caller's return address, so gcc answers with a null pointer too.
            (Builtin::ReturnAddress, Some(_)) => Expr::int(0),
            _ => {
                let message = "the frames of callers are not supported; the argument must be 0";
                return Err(self.error(arguments[0].span, message));
            }
        };
        Ok(Rvalue::new(Ty::VOID_POINTER, address))
    }

    /// Translates `__builtin_setjmp` and `__builtin_longjmp`. Their buffer has only five words, so it holds a pointer
    /// to a full `jmp_buf` in the frame of the function that sets it.
    fn builtin_jump(&mut self, builtin: Builtin, buffer: &ast::Expr, setup: &mut Vec<Statement>) -> Checked<Rvalue> {
        let buffer = self.argument(buffer, Some(Ty::VOID_POINTER), 1)?.expr;
        self.effects += 1;
        let symbols = &mut self.program.globals.symbols;
        if let Builtin::LongJump = builtin {
            let longjmp = symbols.external("longjmp", SymbolKind::Function);
            symbols[longjmp].no_return = true;
            let arguments = vec![Expr::load(buffer, Access::WORD), Expr::int(1)];
            return Ok(Rvalue::new(Ty::VOID, Expr::call_symbol(longjmp, arguments, None)));
        }
        let setjmp = symbols.external("_setjmp", SymbolKind::Function);
        symbols[setjmp].returns_twice = true;
        let full = self.body.function.locals.push(Local::bytes(JUMP_BUFFER_BYTES, STACK_ALIGN, Variable::TEMPORARY));
        setup.push(Expr::store(buffer, Access::WORD, Expr::local_address(full)).into());
        Ok(Rvalue::new(Ty::INT, Expr::call_symbol(setjmp, vec![Expr::local_address(full)], Some(Type::I32))))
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
}
