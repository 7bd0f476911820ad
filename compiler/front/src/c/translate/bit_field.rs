//! Reads and writes bit-fields with shifts and masks. For an unsigned field of 3 bits at bit 4:
//!
//! ```text
//! read      (unit >> 4) & 7
//! write     unit = (unit & ~(7 << 4)) | ((value & 7) << 4)
//! ```
//!
//! A field is reached through the aligned *units* of memory that it touches. That is usually one, but it is more if the
//! field is wider than a word or its structure is packed.

use super::Translator;
use super::constant::{fold_binary, fold_unary};
use super::operand::{Object, Rvalue};
use crate::c::types::{Class, Ty};
use crate::scalar::{BinaryOp, Type, UnaryOp, Value};
use crate::tree::{Expr, ExprKind, Place, Statement};

#[derive(Clone, Copy)]
pub struct Bits {
    pub offset: u64,
    pub width: u32,
}

/// The part of a field that lies in one unit.
struct Piece {
    unit: Place,
    fills_unit: bool,
    /// The bit at which the piece starts in the unit. `in_field` is the same bit's position in the field.
    in_unit: u32,
    in_field: u32,
    width: u32,
}

fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

fn shift(op: BinaryOp, value: Expr, count: u32) -> Expr {
    fold_binary(op, value, Expr::int(count as i32))
}

fn and(value: Expr, mask: u64) -> Expr {
    let mask = Expr::constant(Value::from_bits(value.value_type(), mask));
    fold_binary(BinaryOp::And, value, mask)
}

/// Extracts the `width` bits from bit `low` upwards, and extends them with their sign or with zeros.
pub fn extract(value: Expr, low: u32, width: u32, signed: bool) -> Expr {
    let all = value.value_type().size() * 8;
    match signed {
        true => shift(BinaryOp::ShiftRight, shift(BinaryOp::ShiftLeft, value, all - low - width), all - width),
        false if low + width == all => shift(BinaryOp::ShiftRightUnsigned, value, low),
        false => and(shift(BinaryOp::ShiftRightUnsigned, value, low), mask(width)),
    }
}

fn resize(value: Expr, to: Type) -> Expr {
    match to {
        _ if value.value_type() == to => value,
        Type::I32 => fold_unary(UnaryOp::Convert(to), value),
        _ => fold_unary(UnaryOp::ConvertUnsigned(to), value),
    }
}

fn pieces(object: &Object, bits: Bits) -> Vec<Piece> {
    let is_whole_unit = matches!(bits.width, 8 | 16) && bits.offset.is_multiple_of(bits.width.into());
    let size = if is_whole_unit { bits.width / 8 } else { object.ty.width().size().min(4) }.min(object.align);
    let ty = Ty::integer(size, false).qualified(object.ty.qualifiers);
    let (mut pieces, mut in_field) = (Vec::new(), 0);
    while in_field < bits.width {
        let start = bits.offset + u64::from(in_field);
        let in_unit = (start % u64::from(size * 8)) as u32;
        let width = (bits.width - in_field).min(size * 8 - in_unit);
        let unit = Object { punned: true, ..object.clone().part(ty, ((start - u64::from(in_unit)) / 8) as u32) };
        pieces.push(Piece { unit: unit.place(), fills_unit: width == size * 8, in_unit, in_field, width });
        in_field += width;
    }
    pieces
}

/// Gives a field's value its C type. A field that fits in an `int` is promoted to `int` (C11 6.3.1.1p2).
fn field_value(declared: Ty, bits: Bits, expr: Expr) -> Rvalue {
    let ty = match bits.width {
        _ if bits.width == declared.bits() => declared,
        ..32 => Ty::INT,
        32 => Ty::integer(4, declared.is_signed()),
        _ => declared,
    };
    let precision = (33..64).contains(&bits.width).then_some(bits.width);
    Rvalue { precision, ..Rvalue::new(ty, resize(expr, ty.scalar())) }
}

impl Translator<'_> {
    pub(super) fn load_bits(&mut self, mut object: Object, bits: Bits) -> Rvalue {
        let (ty, mut setup) = (object.ty, Vec::new());
        let read = |unit: Place| Expr::new(ExprKind::Read(unit), Some(Type::I32));
        let value = match <[Piece; 1]>::try_from(pieces(&object, bits)) {
            Ok([only]) => extract(read(only.unit), only.in_unit, only.width, ty.is_signed()),
            Err(_) => {
                object = self.hold_object(object, &mut setup);
                let parts = pieces(&object, bits).into_iter().map(|piece| {
                    let part = resize(extract(read(piece.unit), piece.in_unit, piece.width, false), ty.scalar());
                    shift(BinaryOp::ShiftLeft, part, piece.in_field)
                });
                let joined = parts.reduce(|low, high| Expr::binary(BinaryOp::Or, low, high)).expect("a field has bits");
                if ty.is_signed() { extract(joined, 0, bits.width, true) } else { joined }
            }
        };
        field_value(ty, bits, value).after(setup)
    }

    /// Stores `value`, which has the field's declared type. The result is the value that the field then holds.
    pub(super) fn store_bits(&mut self, object: Object, bits: Bits, value: Rvalue) -> Rvalue {
        let (ty, mut steps) = (object.ty, Vec::<Statement>::new());
        let value = self.hold(value.folded(), &mut steps);
        let object = self.hold_object(object, &mut steps);
        for Piece { unit, fills_unit, in_unit, in_field, width } in pieces(&object, bits) {
            let mut word = resize(shift(BinaryOp::ShiftRightUnsigned, value.clone(), in_field), Type::I32);
            if !fills_unit {
                let others = and(Expr::new(ExprKind::Read(unit.clone()), Some(Type::I32)), !(mask(width) << in_unit));
                word = Expr::binary(BinaryOp::Or, others, shift(BinaryOp::ShiftLeft, and(word, mask(width)), in_unit));
            }
            steps.push(Expr::assign(unit, word).into());
        }
        let kept = if ty.class == Class::Bool { value } else { extract(value, 0, bits.width, ty.is_signed()) };
        field_value(ty, bits, kept).after(steps)
    }
}
