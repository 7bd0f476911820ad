//! Reads the values that static data hold when the program starts.

use crate::ids::Table;
use crate::program::{Data, DataItem, Globals, Linkage, SymbolId};
use crate::scalar::Width;
use crate::tac::Operand;
use crate::tac::edit::item_size;

#[derive(Clone, Copy)]
pub struct Statics<'a> {
    pub globals: &'a Globals,
    places: &'a Table<SymbolId, Option<usize>>,
}

/// Finds where in `globals.data` each symbol is, unless the linker may choose another definition.
pub fn places(globals: &Globals) -> Table<SymbolId, Option<usize>> {
    let mut places = Table::filled(None, globals.symbols.len());
    for (index, data) in globals.data.iter().enumerate() {
        places[data.symbol] = (globals.symbols[data.symbol].linkage != Linkage::Weak).then_some(index);
    }
    places
}

impl<'a> Statics<'a> {
    pub fn new(globals: &'a Globals, places: &'a Table<SymbolId, Option<usize>>) -> Self {
        Self { globals, places }
    }

    pub fn data(self, symbol: SymbolId) -> Option<&'a Data> {
        Some(&self.globals.data[(*self.places.get(symbol)?)?])
    }

    /// Returns what a load from read-only data gives.
    pub fn constant(self, symbol: SymbolId, offset: i32, width: Width) -> Option<Operand> {
        let data = self.data(symbol).filter(|data| data.read_only)?;
        let start = u32::try_from(offset).ok()?;
        let end = Some(start + width.size()).filter(|&end| end <= data.size)?;
        let first = data.items.partition_point(|(at, item)| at + item_size(item) <= start);
        let mut bytes = [0; 8];
        for (at, item) in data.items[first..].iter().take_while(|(at, _)| *at < end) {
            match *item {
                DataItem::Bytes(ref contents) => {
                    for byte in start.max(*at)..end.min(at + contents.len() as u32) {
                        bytes[(byte - start) as usize] = contents[(byte - at) as usize];
                    }
                }
                DataItem::Address { symbol, offset } if *at == start && width == Width::I32 => {
                    return Some(Operand::Symbol(symbol, offset));
                }
                DataItem::Address { .. } | DataItem::Difference(..) => return None,
            }
        }
        Some(width.read(u64::from_le_bytes(bytes)).into())
    }

    /// Returns the length of a read-only string.
    pub fn string_length(self, symbol: SymbolId, offset: i32) -> Option<i32> {
        let mut length = 0;
        while self.constant(symbol, offset.checked_add(length)?, Width::U8)?.as_int()? != 0 {
            length += 1;
        }
        Some(length)
    }
}
