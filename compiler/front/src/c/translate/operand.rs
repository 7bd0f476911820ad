//! The result of translating an expression: a value, or an object (an lvalue) that may yet be read, assigned or pointed
//! at (C11 6.3.2.1).

use super::bit_field::Bits;
use super::constant::{fold_binary, offset};
use super::{Automatic, AutomaticStorage, Translator};
use crate::c::source::{Checked, Span};
use crate::c::types::{Class, Length, Ty};
use crate::program::{Access, Alias, AliasKind, Field, Variable};
use crate::scalar::{BinaryOp, Type, Value};
use crate::tree::{Expr, ExprKind, Local, LocalId, Place, Statement, StatementKind};

pub const STACK_ALIGN: u32 = 8;

pub enum Operand {
    Value(Rvalue),
    Object(Object),
}

impl Operand {
    pub fn ty(&self) -> Ty {
        match self {
            Self::Value(value) => value.ty,
            Self::Object(object) => object.ty,
        }
    }
}

#[derive(Clone)]
pub struct Rvalue {
    pub ty: Ty,
    /// The tree that computes the value. A narrow integer is extended to a word. For a structure, this is the properly
    /// aligned address of its bytes.
    pub expr: Expr,
    pub constant: Option<Value>,
    /// The number of bits that gcc computes with, if the value came from a bit-field wider than an `int`.
    pub precision: Option<u32>,
}

impl Rvalue {
    pub fn new(ty: Ty, expr: Expr) -> Self {
        let constant = if let ExprKind::Constant(value) = expr.kind { Some(value) } else { None };
        Self { ty: ty.unqualified(), expr, constant, precision: None }
    }

    pub fn integer(ty: Ty, number: impl Into<i128>) -> Self {
        Self::new(ty, Expr::constant(ty.width().read(number.into() as u64)))
    }

    pub fn void(statements: Vec<Statement>) -> Self {
        Self::new(Ty::VOID, Expr::sequence(statements, None))
    }

    /// Returns the same value, computed after the statements have run.
    pub fn after(self, statements: Vec<Statement>) -> Self {
        if statements.is_empty() {
            return self;
        }
        Self { expr: Expr::sequence(statements, Some(self.expr)), constant: None, ..self }
    }

    /// Returns the value's tree, or just the constant if the value is known.
    pub fn folded(self) -> Expr {
        self.constant.map_or(self.expr, Expr::constant)
    }

    pub fn number(&self) -> Option<i128> {
        self.constant.filter(|_| self.ty.is_integer()).map(|value| self.ty.number(value))
    }
}

#[derive(Clone)]
pub struct Object {
    pub ty: Ty,
    pub home: Home,
    /// The object's address is known to be a multiple of this.
    pub align: u32,
    pub bits: Option<Bits>,
    pub field: Option<Field>,
    /// The object is the whole of its member, and not an element of it.
    pub is_member: bool,
    /// The object's bytes may also be used as another type (type punning).
    pub punned: bool,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Home {
    Local(LocalId),
    /// The object is at this address. A bit-field has the address of its structure.
    Memory(Expr),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Lvalue,
    Register,
    /// The object is part of a value, such as a member of a structure that a function returned.
    Temporary,
}

impl Object {
    pub fn address(self) -> Expr {
        match self.home {
            Home::Local(local) => Expr::local_address(local),
            Home::Memory(address) => address,
        }
    }

    /// Returns the part of the object that has type `ty` and starts `bytes` into it.
    pub fn part(self, ty: Ty, bytes: u32) -> Self {
        let align = self.align.min(1 << bytes.trailing_zeros().min(31));
        let (field, punned, origin) = (self.field, self.punned || ty.may_alias, self.origin);
        Self {
            ty,
            home: Home::Memory(offset(self.address(), bytes as i32)),
            align,
            bits: None,
            field,
            is_member: false,
            punned,
            origin,
        }
    }

    pub fn place(self) -> Place {
        let kind = match self.ty.class {
            _ if self.punned => AliasKind::Any,
            Class::Short | Class::UnsignedShort => AliasKind::Short,
            Class::Int | Class::Unsigned | Class::Long | Class::UnsignedLong => AliasKind::Int,
            Class::LongLong | Class::UnsignedLongLong => AliasKind::LongLong,
            Class::Float => AliasKind::Float,
            Class::Double | Class::LongDouble => AliasKind::Double,
            Class::Pointer => AliasKind::Pointer,
            Class::Bool | Class::Char | Class::CharWithoutSign | Class::SignedChar | Class::UnsignedChar
                if self.is_member =>
            {
                AliasKind::Byte
            }
            _ => AliasKind::Any,
        };
        let (width, alias) = (self.ty.width(), Alias { kind, field: self.field.filter(|_| !self.punned) });
        let access = Access { width, volatile: self.ty.is_volatile(), unaligned: self.align < width.size(), alias };
        match self.home {
            Home::Local(local) => Place::Local(local),
            Home::Memory(address) => Place::Memory(Box::new(address), access),
        }
    }
}

impl Translator<'_> {
    pub(super) fn object_at(&self, ty: Ty, address: Expr) -> Object {
        let (home, align) = (Home::Memory(address), self.types.align(ty));
        Object {
            ty,
            home,
            align,
            bits: None,
            field: None,
            is_member: false,
            punned: ty.may_alias,
            origin: Origin::Lvalue,
        }
    }

    pub(super) fn automatic_object(&self, variable: Automatic) -> Object {
        let Automatic { ty, depth, local, align, .. } = variable;
        let home = match variable.storage {
            AutomaticStorage::Directly | AutomaticStorage::AsPointer if ty.is_scalar() && depth == self.depth() => {
                Home::Local(local)
            }
            AutomaticStorage::Directly | AutomaticStorage::AsPointer => Home::Memory(self.local_address(depth, local)),
            AutomaticStorage::Elsewhere => Home::Memory(self.local_word(depth, local)),
            AutomaticStorage::Realigned => Home::Memory(round_up(self.local_address(depth, local), align)),
            AutomaticStorage::Nowhere => Home::Memory(Expr::new(ExprKind::FrameAddress, Some(Type::I32))),
        };
        let origin = if variable.register { Origin::Register } else { Origin::Lvalue };
        Object { ty, home, align, bits: None, field: None, is_member: false, punned: false, origin }
    }

    fn local_address(&self, depth: usize, local: LocalId) -> Expr {
        match self.enclosing.get(depth) {
            Some(outer) => {
                Expr::new(ExprKind::OuterAddress { function: outer.function.symbol, local }, Some(Type::I32))
            }
            None => Expr::local_address(local),
        }
    }

    fn local_word(&self, depth: usize, local: LocalId) -> Expr {
        if depth == self.depth() {
            Expr::local(local, Type::I32)
        } else {
            Expr::load(self.local_address(depth, local), Access::WORD)
        }
    }

    /// Makes room in the current function for an object of a known size.
    pub(super) fn allocate(&mut self, ty: Ty, align: u32, variable: Variable) -> Automatic {
        let size = self.types.size(ty).expect("a type with a size");
        let (local, storage) = match ty.is_scalar() {
            _ if align > STACK_ALIGN => (
                Local::bytes(size + align - STACK_ALIGN, STACK_ALIGN, Variable { source_type: None, ..variable }),
                AutomaticStorage::Realigned,
            ),
            true => {
                let storage = crate::tree::Storage::Scalar(ty.width());
                (Local { storage, align: align.max(size), volatile: false, variable }, AutomaticStorage::Directly)
            }
            // A whole number of words is quicker to copy and to clear.
            false => {
                (Local::bytes(size, if size >= 4 { align.max(4) } else { align }, variable), AutomaticStorage::Directly)
            }
        };
        let (align, declared_align) = (align.max(local.align), align);
        let local = self.body.function.locals.push(Local { volatile: ty.is_volatile(), ..local });
        Automatic { ty, depth: self.depth(), local, storage, align, declared_align, register: false }
    }

    pub(super) fn temporary_object(&mut self, ty: Ty) -> Object {
        let variable = self.allocate(ty, self.types.align(ty), Variable::TEMPORARY);
        self.automatic_object(variable)
    }

    /// Evaluates the expression once, in `setup`, and returns an expression for its value that may be copied freely.
    pub(super) fn hold(&mut self, expr: Expr, setup: &mut Vec<Statement>) -> Expr {
        if is_fixed(&expr) {
            return expr;
        }
        let ty = expr.value_type();
        let temporary = self.body.function.temporary(ty);
        setup.push(Expr::set_local(temporary, expr).into());
        Expr::local(temporary, ty)
    }

    pub(super) fn hold_value(&mut self, value: Rvalue, setup: &mut Vec<Statement>) -> Rvalue {
        let (ty, precision) = (value.ty, value.precision);
        Rvalue { precision, ..Rvalue::new(ty, self.hold(value.folded(), setup)) }
    }

    /// Returns the same object, with an address that may be copied as long as no variable is assigned.
    pub(super) fn hold_object(&mut self, object: Object, setup: &mut Vec<Statement>) -> Object {
        let is_steady = |expr: &Expr| match expr.kind {
            ExprKind::Read(Place::Local(local)) => !self.body.function.locals[local].volatile,
            _ => is_fixed(expr),
        };
        let home = match object.home {
            Home::Memory(address) if !is_steady(without_offset(&address)) => Home::Memory(self.hold(address, setup)),
            home => home,
        };
        Object { home, ..object }
    }

    /// Reads an object. An array or a function gives its address instead.
    pub(super) fn load(&mut self, operand: Operand, span: Span) -> Checked<Rvalue> {
        let object = match operand {
            Operand::Value(value) => return Ok(value),
            Operand::Object(object) => object,
        };
        let ty = object.ty;
        self.effects += u32::from(ty.is_volatile());
        Ok(match ty.class {
            Class::Array => Rvalue::new(self.types.pointer_to(self.types.target(ty)), object.address()),
            Class::Function => Rvalue::new(self.types.pointer_to(ty), object.address()),
            Class::Void => Rvalue::void(vec![object.address().into()]),
            _ if !self.types.is_complete(ty) => return Err(self.incomplete(span, "this value", ty)),
            Class::Record if object.align < self.types.align(ty) || ty.is_volatile() => {
                let copy = self.temporary_object(ty.unqualified());
                Rvalue::new(ty, copy.clone().address()).after(vec![self.copy(copy, object)])
            }
            Class::Record => Rvalue::new(ty, object.address()),
            _ if let Some(bits) = object.bits => self.load_bits(object, bits),
            _ => Rvalue::new(ty, Expr::new(ExprKind::Read(object.place()), Some(ty.scalar()))),
        })
    }

    /// Copies a structure or an array of a known size.
    pub(super) fn copy(&self, to: Object, from: Object) -> Statement {
        let size = self.types.size(from.ty).expect("a type with a size");
        let (align, volatile) = (to.align.min(from.align), to.ty.is_volatile() || from.ty.is_volatile());
        let copy = Statement::new(StatementKind::Copy { to: to.address(), from: from.address(), size, align });
        let barrier = || Statement::new(StatementKind::Barrier);
        if volatile { Statement::block(vec![barrier(), copy, barrier()]) } else { copy }
    }

    /// Returns the size in bytes of a complete type. As in GNU C, `void` and functions have size 1.
    pub(super) fn size_of(&self, ty: Ty) -> Expr {
        if !ty.is_array() {
            return Expr::int(self.types.size(ty).unwrap_or(1) as i32);
        }
        let length = match self.types.length(ty) {
            Length::Fixed(length) => Expr::int(length as i32),
            Length::Variable { depth, local } => self.local_word(depth, local),
            Length::Unknown | Length::Unspecified => Expr::sequence(Vec::new(), Some(Expr::int(0))),
        };
        fold_binary(BinaryOp::Mul, length, self.size_of(self.types.target(ty)))
    }
}

pub fn round_up(address: Expr, align: u32) -> Expr {
    Expr::binary(BinaryOp::And, address.offset(align as i32 - 1), Expr::int((align as i32).wrapping_neg()))
}

pub fn without_offset(address: &Expr) -> &Expr {
    match &address.kind {
        ExprKind::Binary(BinaryOp::Add, base, addend) if matches!(addend.kind, ExprKind::Constant(_)) => base,
        _ => address,
    }
}

fn is_fixed(expr: &Expr) -> bool {
    matches!(without_offset(expr).kind, ExprKind::Constant(_) | ExprKind::Symbol(_) | ExprKind::LocalAddress(_))
}
