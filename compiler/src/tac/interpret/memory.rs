//! The interpreter's memory: static data, above it a stack that grows upwards, and far above that a heap.

use super::Stop;
use crate::ids::Table;
use crate::program::{DataItem, Globals, SymbolId};
use crate::scalar::{Value, Width};

/// Each function and label has an address from here on, which cannot be read.
const FIRST_CODE: u32 = 1 << 16;
const FIRST_BYTE: u32 = 1 << 28;
const FIRST_HEAP_BYTE: u32 = 1 << 30;
/// The limit on the static data and the stack together, and on the heap.
const MAX_BYTES: usize = 64 << 20;

pub struct Memory {
    bytes: Vec<u8>,
    heap: Vec<u8>,
    addresses: Table<SymbolId, u32>,
}

impl Memory {
    pub(super) fn new(globals: &Globals) -> Result<Self, Stop> {
        let addresses = globals.symbols.iter().map(|(symbol, _)| FIRST_CODE + symbol.0).collect();
        let mut memory = Self { bytes: Vec::new(), heap: Vec::new(), addresses };
        for data in &globals.data {
            memory.addresses[data.symbol] = memory.push(data.size.max(1), data.align)?;
        }
        globals.aliases.iter().for_each(|&(new, old)| memory.addresses[new] = memory.addresses[old]);
        for data in &globals.data {
            for (offset, item) in &data.items {
                let word = |word: u32| word.to_le_bytes().to_vec();
                let bytes = match *item {
                    DataItem::Bytes(ref bytes) => bytes.clone(),
                    DataItem::Address { symbol, offset } => word(memory.address(symbol).wrapping_add_signed(offset)),
                    DataItem::Difference(to, from) => word(memory.address(to).wrapping_sub(memory.address(from))),
                };
                memory.at(memory.address(data.symbol) + offset, bytes.len() as u32)?.copy_from_slice(&bytes);
            }
        }
        Ok(memory)
    }

    pub(super) fn address(&self, symbol: SymbolId) -> u32 {
        self.addresses[symbol]
    }

    /// Returns the function or label with this address.
    pub(super) fn code_at(&self, address: u32) -> Option<SymbolId> {
        Some(SymbolId(address.checked_sub(FIRST_CODE)?)).filter(|&symbol| self.addresses.get(symbol) == Some(&address))
    }

    pub(super) fn top(&self) -> u32 {
        FIRST_BYTE + self.bytes.len() as u32
    }

    /// Adds so many bytes of zero to the stack, and returns their address.
    pub(super) fn push(&mut self, size: u32, align: u32) -> Result<u32, Stop> {
        let start = self.bytes.len().next_multiple_of(align.max(1) as usize);
        let end = Some(start + size as usize).filter(|&end| end <= MAX_BYTES).ok_or(Stop::StackOverflow)?;
        self.bytes.resize(end, 0);
        Ok(FIRST_BYTE + start as u32)
    }

    pub(super) fn pop_to(&mut self, top: u32) {
        self.bytes.truncate(top.saturating_sub(FIRST_BYTE) as usize);
    }

    /// Adds so many bytes of zero to the heap, and returns their address, which is a multiple of 8. Nothing is freed.
    pub fn allocate(&mut self, size: u32) -> Result<u32, Stop> {
        let start = self.heap.len().next_multiple_of(8);
        let end = Some(start + size as usize).filter(|&end| end <= MAX_BYTES).ok_or(Stop::OutOfMemory)?;
        self.heap.extend_from_slice(&vec![0; end - self.heap.len()]);
        Ok(FIRST_HEAP_BYTE + start as u32)
    }

    pub fn at(&mut self, address: u32, size: u32) -> Result<&mut [u8], Stop> {
        let (area, first) =
            if address < FIRST_HEAP_BYTE { (&mut self.bytes, FIRST_BYTE) } else { (&mut self.heap, FIRST_HEAP_BYTE) };
        let start = address.checked_sub(first).ok_or(Stop::Unmapped)? as usize;
        area.get_mut(start..start + size as usize).ok_or(Stop::Unmapped)
    }

    pub fn load(&mut self, address: u32, width: Width) -> Result<Value, Stop> {
        let mut bytes = [0; 8];
        bytes[..width.size() as usize].copy_from_slice(self.at(address, width.size())?);
        Ok(width.read(u64::from_le_bytes(bytes)))
    }

    pub fn store(&mut self, address: u32, width: Width, value: Value) -> Result<(), Stop> {
        self.at(address, width.size())?.copy_from_slice(&value.bits().to_le_bytes()[..width.size() as usize]);
        Ok(())
    }

    pub fn copy(&mut self, to: u32, from: u32, size: u32) -> Result<(), Stop> {
        let bytes = self.at(from, size)?.to_vec();
        self.at(to, size)?.copy_from_slice(&bytes);
        Ok(())
    }
}
