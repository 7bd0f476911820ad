//! Reads registers, numbers, names and addresses.

use std::str::FromStr;

use mipskit_isa::{FReg, Reg};

use super::{Parsed, Reader, list};
use crate::mips::code::{Address, Immediate, Kind, Label, Register, RegisterInfo, RegisterSet, SlotId, TableId};
use crate::program::{SymbolId, SymbolKind};

/// A larger number is a mistake, and a table that reached it would fill the memory.
const MAX_VIRTUAL_REGISTER: u32 = 1 << 24;

pub fn number<T: FromStr>(text: &str) -> Parsed<T> {
    text.parse().map_err(|_| format!("expected a number that fits here, found `{text}`"))
}

/// Reads the number in a name such as `L3`.
pub fn numbered<T: FromStr>(prefix: &str, text: &str) -> Parsed<T> {
    number(text.strip_prefix(prefix).ok_or_else(|| format!("expected `{prefix}` and a number, found `{text}`"))?)
}

pub fn unescaped(text: &str) -> Parsed<String> {
    let mut parts = text.split('\\');
    let mut name = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let escape = part
            .split_once(';')
            .and_then(|(code, rest)| Some((char::from_u32(u32::from_str_radix(code, 16).ok()?)?, rest)));
        let (letter, rest) = escape.ok_or_else(|| format!("`{text}` has a broken escape"))?;
        name.push(letter);
        name += rest;
    }
    if name.is_empty() { Err("expected a name".to_owned()) } else { Ok(name) }
}

pub fn physical(text: &str) -> Parsed<Register> {
    let register = Reg::from_name(text).map(Register::from).or_else(|| FReg::from_name(text).map(Register::from));
    register.filter(|_| text.starts_with('$')).ok_or_else(|| format!("expected a real register, found `{text}`"))
}

/// Reads real registers between commas.
pub fn register_list(text: &str) -> Parsed<RegisterSet> {
    list(text).into_iter().map(physical).collect()
}

/// Reads real registers and ranges of them between spaces.
pub fn register_ranges(text: &str) -> Parsed<RegisterSet> {
    let mut set = RegisterSet::EMPTY;
    for range in text.split_whitespace() {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last) = (physical(first)?, physical(last)?);
        let step = if first.as_float().is_some() { 2 } else { 1 };
        set |= (first.0..=last.0).step_by(step).map(Register).collect::<RegisterSet>();
    }
    Ok(set)
}

/// Splits `name+8` into the name and the offset.
fn split_offset(text: &str) -> Parsed<(&str, i32)> {
    text.find(['+', '-']).map_or(Ok((text, 0)), |sign| Ok((&text[..sign], number(&text[sign..])?)))
}

/// Splits `[name.3+8]` or `[slot3+8]` into the variable's name, the slot and the offset.
pub fn slot_parts(text: &str) -> Parsed<(Option<String>, SlotId, i32)> {
    let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let (slot, offset) = split_offset(inner.ok_or_else(|| format!("expected a slot in brackets, found `{text}`"))?)?;
    Ok(match slot.rsplit_once('.') {
        Some((name, id)) => (Some(unescaped(name)?), SlotId(number(id)?), offset),
        None => (None, SlotId(numbered("slot", slot)?), offset),
    })
}

/// Tells a register from an immediate such as `%hi(x)` or `$fcc1`.
pub fn is_register(text: &str) -> bool {
    text.starts_with(['%', '$']) && !text.ends_with(')') && !text.starts_with("$fcc")
}

impl Reader<'_> {
    /// A virtual register exists from its first mention, and holds a word unless it is declared otherwise.
    pub(super) fn register(&mut self, text: &str) -> Parsed<Register> {
        let Some(text) = text.strip_prefix('%') else { return physical(text) };
        let (name, id) = text.rsplit_once('.').map_or((None, text), |(name, id)| (Some(name), id));
        let id = Some(number::<u32>(id)?).filter(|&id| id <= MAX_VIRTUAL_REGISTER);
        let register = Register(Register::FIRST_VIRTUAL + id.ok_or("the number of this register is too large")?);
        self.function.registers.grow(register.0 as usize + 1, RegisterInfo { kind: Kind::Word, name: None });
        if let Some(name) = name {
            self.function.registers[register].name = Some(unescaped(name)?.into());
        }
        Ok(register)
    }

    pub(super) fn symbol(&mut self, text: &str, kind: SymbolKind) -> Parsed<SymbolId> {
        let name = unescaped(text)?;
        Ok(self.symbols.find(&name).unwrap_or_else(|| self.symbols.external(&name, kind)))
    }

    pub(super) fn slot(&self, text: &str) -> Parsed<(SlotId, i32)> {
        let (_, slot, offset) = slot_parts(text)?;
        self.function.slots.get(slot).map(|_| (slot, offset)).ok_or_else(|| format!("`{text}` is not declared"))
    }

    pub(super) fn table(&self, text: &str) -> Parsed<TableId> {
        let table = TableId(numbered("@table", text)?);
        self.function.tables.get(table).map(|_| table).ok_or_else(|| format!("`{text}` is not declared"))
    }

    fn address(&mut self, text: &str) -> Parsed<Address> {
        let (name, offset) = split_offset(text)?;
        let label = match name {
            "@record" => Label::Record,
            _ if name.starts_with("@table") => Label::Table(self.table(name)?),
            _ if name.starts_with('@') => Label::Literal(numbered("@literal", name)?),
            _ => Label::Symbol(self.symbol(name, SymbolKind::Data)?),
        };
        Ok(Address { label, offset })
    }

    /// Reads the operands that follow an instruction's registers.
    pub(super) fn immediate(&mut self, operands: &[&str]) -> Parsed<Immediate> {
        let text = match *operands {
            [] => return Ok(Immediate::None),
            [only] => only,
            [position, size] => return Ok(Immediate::Bits(number(position)?, number(size)?)),
            _ => return Err("there are too many operands".to_owned()),
        };
        Ok(match text.strip_suffix(')').and_then(|call| call.split_once('(')) {
            Some(("%hi", address)) => Immediate::High(self.address(address)?),
            Some(("%lo", address)) => Immediate::Low(self.address(address)?),
            Some(("%gp_rel", address)) => Immediate::Global(self.address(address)?),
            Some((other, _)) => return Err(format!("expected `%hi`, `%lo` or `%gp_rel`, found `{other}`")),
            None if text.starts_with("$fcc") => Immediate::Condition(numbered("$fcc", text)?),
            None if text.starts_with('[') => self.slot(text).map(|(slot, offset)| Immediate::Slot(slot, offset))?,
            None if text.starts_with(|first: char| first == '-' || first.is_ascii_digit()) => {
                Immediate::Number(number(text)?)
            }
            None => Immediate::Absolute(self.address(text)?),
        })
    }
}
