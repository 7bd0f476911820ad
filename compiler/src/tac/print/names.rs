//! Spells names and constants so that the parser reads them back unchanged.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ids::Table;
use crate::program::{Globals, SymbolId};
use crate::scalar::Value;
use crate::tac::parse::is_keyword;
use crate::tac::{Function, Operand, SlotId, Temp};

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$') || !byte.is_ascii()
}

fn is_plain(name: &str) -> bool {
    name.bytes().all(is_name_byte)
        && name.starts_with(|first: char| !first.is_ascii_digit() && first != '.')
        && !is_keyword(name)
}

pub fn symbol_name(globals: &Globals, symbol: SymbolId) -> String {
    let name = globals.symbols[symbol].name();
    if is_plain(name) { name.to_owned() } else { format!("@{}", quoted(name.as_bytes())) }
}

pub fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => text.extend(['\\', byte.into()]),
            b'\n' => text.push_str("\\n"),
            b'\t' => text.push_str("\\t"),
            0 => text.push_str("\\0"),
            b' '..=b'~' => text.push(byte.into()),
            _ => _ = write!(text, "\\x{byte:02x}"),
        }
    }
    text + "\""
}

pub fn address(name: &str, offset: i32) -> String {
    if offset == 0 { format!("&{name}") } else { format!("&{name}[{offset}]") }
}

/// A distinct name for each temporary and slot of a function.
pub struct Names<'program> {
    globals: &'program Globals,
    temps: Table<Temp, String>,
    slots: Table<SlotId, String>,
}

impl<'program> Names<'program> {
    /// Names the slots, and the temporaries that are listed in `order`.
    pub fn of(function: &Function, globals: &'program Globals, order: &[Temp]) -> Self {
        let mut taken = FxHashSet::default();
        let mut numbers: FxHashMap<String, u32> = FxHashMap::default();
        let mut choose = |wanted: Option<&str>, anonymous: &str| {
            let wanted = wanted.map(|name| name.replace('\'', "_")).filter(|name| is_plain(&format!("{name}.1")));
            let stem = wanted.as_ref().map_or(anonymous.to_owned(), |name| format!("{name}."));
            let number = numbers.entry(stem.clone()).or_default();
            let numbered = std::iter::repeat_with(|| {
                *number += 1;
                format!("{stem}{number}")
            });
            let is_free =
                |name: &String| is_plain(name) && globals.symbols.find(name).is_none() && taken.insert(name.clone());
            wanted.into_iter().chain(numbered).find(is_free).expect("there are always more numbers")
        };
        let slots = function.slots.values().map(|slot| choose(slot.variable.name.as_deref(), "slot")).collect();
        let mut temps = Table::filled(String::new(), function.temps.len());
        // Variables that have a name in the source choose first.
        for is_named in [true, false] {
            for &temp in order.iter().filter(|&&temp| function.temps[temp].name.is_some() == is_named) {
                temps[temp] = choose(function.temps[temp].name.as_deref(), "t");
            }
        }
        Self { globals, temps, slots }
    }

    pub fn temp(&self, temp: Temp) -> &str {
        &self.temps[temp]
    }

    pub fn slot_with_size(&self, function: &Function, slot: SlotId) -> String {
        format!("{}[{}] align {}", self.slots[slot], function.slots[slot].size, function.slots[slot].align)
    }

    pub fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Temp(temp) => self.temps[temp].clone(),
            Operand::Constant(value) => constant(value),
            Operand::Slot(..) | Operand::Symbol(..) => {
                let (name, offset) = self.base(operand);
                address(&name, offset)
            }
        }
    }

    /// Splits an address into the base, which is printed before `[`, and the offset that is left over.
    pub fn base(&self, operand: Operand) -> (String, i32) {
        match operand {
            Operand::Slot(slot, offset) => (self.slots[slot].clone(), offset),
            Operand::Symbol(symbol, offset) => (symbol_name(self.globals, symbol), offset),
            _ => (self.operand(operand), 0),
        }
    }
}

fn constant(value: Value) -> String {
    match value.as_real() {
        Some(real) if !real.is_finite() => format!("{}({:#x})", value.ty().name(), value.bits()),
        _ => value.to_string(),
    }
}
