//! Converts literals to the bits and bytes of the guest, and back.

use mipskit_assembler::{Image, Symbol};
use mipskit_compiler::scalar::Width;
use mipskit_machine::{CallSetup, Memory};

use super::layout::Value;
use super::literal::Literal;

/// A floating-point result may have these relative errors, since its expected value is written in decimal.
const SINGLE_TOLERANCE: f64 = 1e-6;
const DOUBLE_TOLERANCE: f64 = 1e-12;
/// A wrong string is shown up to this many bytes beyond the length of the right one.
const EXTRA_TEXT_BYTES: usize = 64;

/// Returns the program's own symbol of that name. A symbol in the library does not count.
pub fn own_symbol<'a>(image: &'a Image, name: &str) -> Result<&'a Symbol, String> {
    let own = image.symbol(name).filter(|symbol| !image.is_library(symbol.address));
    own.ok_or_else(|| format!("the program has no `{name}`"))
}

/// Returns the address that a label or a number stands for.
pub fn address_of(literal: &Literal, image: &Image) -> Result<u32, String> {
    match literal {
        Literal::Label { name, offset } => Ok(own_symbol(image, name)?.address.wrapping_add_signed(*offset)),
        _ => number_bits(literal, Width::I32).map(|bits| bits as u32),
    }
}

/// Turns values into bits. The blocks that they point to are placed in the guest's memory.
pub struct Writer<'a> {
    pub image: &'a Image,
    pub setup: &'a mut CallSetup,
    /// The name that a message about an access outside those blocks uses for them.
    pub name: String,
}

impl Writer<'_> {
    /// Returns the bits of a number, or the address of a block. The block gets at least `room` bytes.
    pub fn scalar(&mut self, value: Value, width: Width, room: u32) -> Result<u64, String> {
        match value.literal {
            Literal::Label { .. } if width == Width::I32 => address_of(value.literal, self.image).map(u64::from),
            block if block.is_block() && width == Width::I32 => {
                let mut bytes = self.contents(value)?;
                bytes.resize(bytes.len().max(room as usize), 0);
                Ok(self.setup.place(&self.name, &bytes).into())
            }
            literal => number_bits(literal, width),
        }
    }

    /// Returns the bytes of a value as it lies in memory.
    pub fn contents(&mut self, value: Value) -> Result<Vec<u8>, String> {
        if let Literal::Text(text) = value.literal {
            return Ok([text, &[0][..]].concat());
        }
        let layout = value.layout();
        let mut bytes = Vec::new();
        for (offset, member) in layout.members {
            bytes.resize(offset as usize, 0);
            match member.inlined() {
                Some(block) => bytes.extend(self.contents(block)?),
                None => {
                    let width = member.width();
                    bytes.extend(&self.scalar(member, width, 0)?.to_le_bytes()[..width.size() as usize]);
                }
            }
        }
        bytes.resize(layout.size as usize, 0);
        Ok(bytes)
    }
}

/// Returns the bits of a number. An integer may be written as signed or as unsigned.
fn number_bits(literal: &Literal, width: Width) -> Result<u64, String> {
    let bits = 8 * width.size();
    match (literal, literal.as_real(), width) {
        (_, Some(real), Width::F32) => Ok((real as f32).to_bits().into()),
        (_, Some(real), Width::F64) => Ok(real.to_bits()),
        (&Literal::Integer { value, .. }, ..) if (-1 << (bits - 1)..1 << bits).contains(&value) => {
            Ok(value as u64 & u64::MAX >> (64 - bits))
        }
        _ => Err(format!("{literal} is not a value of type {}", width.name())),
    }
}

/// Reads the guest's memory after a run. Each comparison that fails says what was found.
pub struct Reader<'a> {
    pub image: &'a Image,
    pub memory: &'a Memory,
}

impl Reader<'_> {
    /// Compares `bits` with a number, or what they point to with a block.
    pub fn compare_scalar(&self, expected: Value, width: Width, bits: u64) -> Result<(), String> {
        let unmapped = || format!("the address {bits:#x}, which leads to no such value");
        let actual = self.scalar(expected, width, bits).ok_or_else(unmapped)?;
        if agree(expected.literal, &actual) { Ok(()) } else { Err(actual.to_string()) }
    }

    /// Compares the memory at `address` with a value.
    pub fn compare_contents(&self, expected: Value, address: u32) -> Result<(), String> {
        let actual = self.contents(expected, address).ok_or("no such value, as memory is not mapped there")?;
        if agree(expected.literal, &actual) { Ok(()) } else { Err(actual.to_string()) }
    }

    /// Reads a value of the same form as `like`.
    fn scalar(&self, like: Value, width: Width, bits: u64) -> Option<Literal> {
        Some(match (like.literal, width) {
            (_, Width::F32) => Literal::Real { value: f32::from_bits(bits as u32).into(), single: true },
            (_, Width::F64) => Literal::Real { value: f64::from_bits(bits), single: false },
            (block, _) if block.is_block() => self.contents(like, bits as u32)?,
            (Literal::Label { name, .. }, _) => {
                let offset = (bits as u32).wrapping_sub(own_symbol(self.image, name).ok()?.address) as i32;
                match i16::try_from(offset).is_ok() || address_of(like.literal, self.image) == Ok(bits as u32) {
                    true => Literal::Label { name: name.clone(), offset },
                    false => Literal::Integer { value: bits.into(), long: false },
                }
            }
            (like, _) => {
                let unused = 64 - 8 * width.size();
                let signed = i128::from((bits << unused) as i64 >> unused);
                let is_unsigned =
                    matches!(like, Literal::Integer { value, .. } if *value >> (8 * width.size() - 1) == 1);
                Literal::Integer { value: if is_unsigned { bits.into() } else { signed }, long: false }
            }
        })
    }

    fn contents(&self, like: Value, address: u32) -> Option<Literal> {
        let read = |(offset, member): (u32, Value)| {
            let address = address.wrapping_add(offset);
            match member.inlined() {
                Some(block) => self.contents(block, address),
                None => self.scalar(member, member.width(), self.load(address, member.width())?),
            }
        };
        let members = || like.layout().members.into_iter().map(read).collect::<Option<Vec<_>>>();
        match like.literal {
            Literal::Text(text) => self.text(address, text.len() + EXTRA_TEXT_BYTES).map(Literal::Text),
            Literal::Array(_) => members().map(Literal::Array),
            Literal::Struct(_) => members().map(Literal::Struct),
            _ => members()?.pop(),
        }
    }

    fn text(&self, address: u32, max_bytes: usize) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < max_bytes {
            match self.load(address.wrapping_add(bytes.len() as u32), Width::U8)? {
                0 => break,
                byte => bytes.push(byte as u8),
            }
        }
        Some(bytes)
    }

    fn load(&self, address: u32, width: Width) -> Option<u64> {
        let mut bytes = [0; 8];
        self.memory.read(address, &mut bytes[..width.size() as usize]).ok()?;
        Some(u64::from_le_bytes(bytes))
    }
}

fn agree(expected: &Literal, actual: &Literal) -> bool {
    match (expected, actual) {
        (Literal::Typed(_, expected) | Literal::Inline(expected), _) => agree(expected, actual),
        (Literal::Array(expected), Literal::Array(actual)) | (Literal::Struct(expected), Literal::Struct(actual)) => {
            expected.iter().zip(actual).all(|(left, right)| agree(left, right))
        }
        (_, &Literal::Real { value: actual, single }) => expected.as_real().is_some_and(|expected| {
            let tolerance = if single { SINGLE_TOLERANCE } else { DOUBLE_TOLERANCE };
            let is_close = expected.is_finite() && (actual - expected).abs() <= tolerance * expected.abs();
            is_close || actual == expected || actual.is_nan() && expected.is_nan()
        }),
        (Literal::Integer { value: expected, .. }, Literal::Integer { value: actual, .. }) => expected == actual,
        (Literal::Real { .. }, _) => expected.as_real() == actual.as_real(),
        _ => expected == actual,
    }
}
