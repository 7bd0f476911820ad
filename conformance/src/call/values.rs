//! Literals to the bits and bytes of the guest, and back.

use std::slice;

use mipskit_compiler::scalar::{Type, Width};
use mipskit_machine::{CallSetup, Memory};

use super::syntax::{Argument, Literal};

/// The relative errors that a result may have, since it is written in decimal.
const SINGLE_TOLERANCE: f64 = 1e-6;
const DOUBLE_TOLERANCE: f64 = 1e-12;
/// How much of a wrong string is shown beyond the length of the right one.
const EXTRA_TEXT_BYTES: usize = 64;

/// How a literal is represented.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// A string or an array travels as its address.
    pub ty: Type,
    /// Of the numbers within an array.
    pub element: Width,
}

impl Shape {
    pub fn of_literal(literal: &Literal) -> Self {
        let element = widest(slice::from_ref(literal));
        Self { ty: if literal.is_number() { element.ty() } else { Type::I32 }, element }
    }

    pub fn of_argument(argument: &Argument) -> Self {
        let shape = Self::of_literal(&argument.before);
        Self { element: shape.element.max(widest(argument.after.as_slice())), ..shape }
    }

    fn of_item(self, item: &Literal) -> Width {
        if item.is_number() { self.element } else { Width::I32 }
    }
}

fn widest(literals: &[Literal]) -> Width {
    let width = |literal: &Literal| match literal {
        Literal::Integer { long: true, .. } => Width::I64,
        Literal::Integer { .. } | Literal::Text(_) => Width::I32,
        Literal::Real { single: true, .. } => Width::F32,
        Literal::Real { .. } => Width::F64,
        Literal::Array(items) => widest(items),
    };
    literals.iter().map(width).max().unwrap_or(Width::I32)
}

/// The strings and arrays of one call.
#[derive(Default)]
pub struct Data {
    pub bytes: Vec<u8>,
}

impl Data {
    /// The value to pass. A string or an array has room for what it must hold afterwards.
    pub fn argument(&mut self, argument: &Argument, shape: Shape) -> Result<u64, String> {
        let bits = self.encode(&argument.before, shape.ty.into(), shape)?;
        let room = match &argument.after {
            Some(Literal::Text(text)) => text.len() + 1,
            Some(Literal::Array(items)) => 8 * items.len(),
            _ => 0,
        };
        self.bytes.resize(self.bytes.len() + room, 0);
        Ok(bits)
    }

    fn encode(&mut self, literal: &Literal, width: Width, shape: Shape) -> Result<u64, String> {
        let bytes = match literal {
            Literal::Text(text) if width == Width::I32 => [text, &[0][..]].concat(),
            Literal::Array(items) if width == Width::I32 => {
                let mut bytes = Vec::new();
                for item in items {
                    let width = shape.of_item(item);
                    bytes.extend(&self.encode(item, width, shape)?.to_le_bytes()[..width.size() as usize]);
                }
                bytes
            }
            _ => {
                return number_bits(literal, width)
                    .ok_or_else(|| format!("{literal} is not a value of type {}", width.name()));
            }
        };
        let start = self.bytes.len().next_multiple_of(8);
        self.bytes.resize(start, 0);
        self.bytes.extend(bytes);
        Ok(u64::from(CallSetup::DATA_ADDRESS) + start as u64)
    }
}

/// An integer may be written as signed or as unsigned.
fn number_bits(literal: &Literal, width: Width) -> Option<u64> {
    let bits = 8 * width.size();
    match (literal, width) {
        (_, Width::F32) => Some((literal.as_real()? as f32).to_bits().into()),
        (_, Width::F64) => Some(literal.as_real()?.to_bits()),
        (&Literal::Integer { value, .. }, _) if (-1 << (bits - 1)..1 << bits).contains(&value) => {
            Some(value as u64 & u64::MAX >> (64 - bits))
        }
        _ => None,
    }
}

/// The guest's memory after a call.
pub struct Reader<'a>(pub &'a Memory);

impl Reader<'_> {
    /// If `bits` are not the expected value, or its address, says what they are.
    pub fn compare(&self, expected: &Literal, shape: Shape, bits: u64) -> Result<(), String> {
        let unmapped = || format!("the address {bits:#x}, which leads to no such value");
        let actual = self.decode(expected, shape.ty.into(), shape, bits).ok_or_else(unmapped)?;
        if agree(expected, &actual) { Ok(()) } else { Err(actual.to_string()) }
    }

    /// Reads a value of the same form as `like`.
    fn decode(&self, like: &Literal, width: Width, shape: Shape, bits: u64) -> Option<Literal> {
        let address = bits as u32;
        Some(match (like, width) {
            (_, Width::F32) => Literal::Real { value: f32::from_bits(address).into(), single: true },
            (_, Width::F64) => Literal::Real { value: f64::from_bits(bits), single: false },
            (Literal::Text(text), _) => {
                let mut bytes = Vec::new();
                while bytes.len() < text.len() + EXTRA_TEXT_BYTES {
                    match self.load(address.wrapping_add(bytes.len() as u32), Width::U8)? {
                        0 => break,
                        byte => bytes.push(byte as u8),
                    }
                }
                Literal::Text(bytes)
            }
            (Literal::Array(items), _) => {
                let mut next = address;
                let read = |item| {
                    let width = shape.of_item(item);
                    let bits = self.load(next, width)?;
                    next = next.wrapping_add(width.size());
                    self.decode(item, width, shape, bits)
                };
                Literal::Array(items.iter().map(read).collect::<Option<_>>()?)
            }
            _ => {
                let unused = 64 - 8 * width.size();
                let signed = i128::from((bits << unused) as i64 >> unused);
                let is_unsigned =
                    matches!(like, Literal::Integer { value, .. } if *value >> (8 * width.size() - 1) == 1);
                Literal::Integer { value: if is_unsigned { bits.into() } else { signed }, long: false }
            }
        })
    }

    fn load(&self, address: u32, width: Width) -> Option<u64> {
        let mut bytes = [0; 8];
        self.0.read(address, &mut bytes[..width.size() as usize]).ok()?;
        Some(u64::from_le_bytes(bytes))
    }
}

fn agree(expected: &Literal, actual: &Literal) -> bool {
    match (expected, actual) {
        (Literal::Text(expected), Literal::Text(actual)) => expected == actual,
        (Literal::Array(expected), Literal::Array(actual)) => {
            expected.iter().zip(actual).all(|(left, right)| agree(left, right))
        }
        (_, &Literal::Real { value: actual, single }) => expected.as_real().is_some_and(|expected| {
            let tolerance = if single { SINGLE_TOLERANCE } else { DOUBLE_TOLERANCE };
            let is_close = expected.is_finite() && (actual - expected).abs() <= tolerance * expected.abs();
            is_close || actual == expected || actual.is_nan() && expected.is_nan()
        }),
        (Literal::Integer { value: expected, .. }, Literal::Integer { value: actual, .. }) => expected == actual,
        _ => expected.as_real().is_some() && expected.as_real() == actual.as_real(),
    }
}
