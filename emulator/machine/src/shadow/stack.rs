//! The shadow of the stack: one array, with a cell for each word from the deepest that has been used up to the top.
//!
//! A pop makes its cells fresh again. So that popping a large frame costs little when little of it was used, the cells are
//! grouped in *chunks*, and a chunk that is *closed* is known to be fresh. Its cells carry a mark that sends translated code
//! to Rust, which opens the chunk, before it writes there.

use std::ops::Range;

use super::finding::Origin;
use super::shade::Shade;

pub const CHUNK_BYTES: u32 = 256;
const CHUNK_CELLS: usize = CHUNK_BYTES as usize / 4;
/// A pop of fewer bytes closes nothing.
const LARGE_POP_BYTES: usize = 4 * CHUNK_BYTES as usize;
/// After how many large pops a chunk is closed, to find out whether it is still in use.
const LIFE: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(16))]
pub struct Cell {
    pub shade: Shade,
    /// The instruction that last stored here.
    pub writer: u32,
    /// If a register was saved here, its number added to the key of the activation that saved it. Otherwise a mark, or 0.
    pub save: u32,
}

impl Cell {
    pub const CLOSED: u32 = 1;
    /// The word belongs to the caller that `test: call` stands for.
    pub const CALLERS: u32 = 2;

    pub const FRESH: Self = Self { shade: Shade::all(Origin::Stack), writer: 0, save: 0 };
    const SHUT: Self = Self { save: Self::CLOSED, ..Self::FRESH };
}

#[derive(Clone)]
pub struct Stack {
    pub range: Range<u32>,
    /// The first `$sp`. What lies from there up starts defined, and is never popped.
    pub fresh_end: u32,
    /// The address of the first cell, which begins a chunk.
    pub low: u32,
    pub cells: Vec<Cell>,
    /// For each chunk, how many more large pops it stays open for; 0 if it is closed.
    lives: Vec<u8>,
}

impl Stack {
    pub fn new(range: Range<u32>, stack_pointer: u32) -> Self {
        let fresh_end = stack_pointer.clamp(range.start, range.end);
        let low = fresh_end / CHUNK_BYTES * CHUNK_BYTES;
        let chunks = (range.end - low).div_ceil(CHUNK_BYTES) as usize;
        let mut cells = vec![Cell { shade: Shade::DEFINED, ..Cell::FRESH }; chunks * CHUNK_CELLS];
        cells[..(fresh_end - low).div_ceil(4) as usize].fill(Cell::FRESH);
        Self { range, fresh_end, low, cells, lives: vec![LIFE; chunks] }
    }

    #[inline]
    pub fn contains(&self, address: u32) -> bool {
        self.range.contains(&address)
    }

    /// Outside the stack, a cell that holds no save.
    pub fn get(&self, address: u32) -> Cell {
        let cell = self.cells.get(address.wrapping_sub(self.low) as usize / 4);
        cell.copied().filter(|cell| cell.save != Cell::CLOSED).unwrap_or(Cell::FRESH)
    }

    /// `address` lies in the stack.
    #[inline]
    pub fn entry(&mut self, address: u32) -> &mut Cell {
        if address < self.low {
            self.grow_to(address);
        }
        let index = (address - self.low) as usize / 4;
        if self.cells[index].save == Cell::CLOSED {
            self.refresh(index / CHUNK_CELLS, LIFE);
        }
        &mut self.cells[index]
    }

    /// Makes `bytes` undefined, and ends the protection of any save among them.
    pub fn pop(&mut self, bytes: Range<u32>) {
        let bytes = bytes.start.max(self.low)..bytes.end.min(self.fresh_end);
        let whole = bytes.start.next_multiple_of(4)..bytes.end & !3;
        if whole != bytes {
            let ends = bytes.clone().take(3).chain(bytes.rev().take(3));
            for address in ends.filter(|address| !whole.contains(address)) {
                let cell = self.entry(address);
                cell.shade = cell.shade.merge(Cell::FRESH.shade, 0xff << (address % 4 * 8));
            }
        }
        let (mut address, is_large) = (whole.start, whole.len() >= LARGE_POP_BYTES);
        while address < whole.end {
            let first = (address - self.low) as usize / 4;
            let (chunk, count) =
                (first / CHUNK_CELLS, (CHUNK_CELLS - first % CHUNK_CELLS).min((whole.end - address) as usize / 4));
            match self.lives[chunk] {
                0 if is_large => {
                    let lives = &self.lives[chunk..=(whole.end - 1 - self.low) as usize / 4 / CHUNK_CELLS];
                    let Some(closed) = lives.iter().position(|&life| life != 0) else { return };
                    address = self.low + (chunk + closed) as u32 * CHUNK_BYTES;
                    continue;
                }
                // Opening it lets translated code do the next such pop by itself.
                0 => self.refresh(chunk, LIFE),
                life if is_large && count == CHUNK_CELLS => self.refresh(chunk, life - 1),
                _ => self.cells[first..first + count].fill(Cell::FRESH),
            }
            address += 4 * count as u32;
        }
    }

    fn refresh(&mut self, chunk: usize, life: u8) {
        self.lives[chunk] = life;
        self.cells[chunk * CHUNK_CELLS..][..CHUNK_CELLS].fill(if life == 0 { Cell::SHUT } else { Cell::FRESH });
    }

    #[cold]
    pub fn grow_to(&mut self, address: u32) {
        let doubled = self.low.saturating_sub(4 * self.cells.len() as u32).max(self.range.start);
        let low = address.min(doubled) / CHUNK_BYTES * CHUNK_BYTES;
        let chunks = ((self.low - low) / CHUNK_BYTES) as usize;
        self.cells.reserve_exact(chunks * CHUNK_CELLS);
        self.cells.splice(..0, std::iter::repeat_n(Cell::SHUT, chunks * CHUNK_CELLS));
        self.lives.splice(..0, std::iter::repeat_n(0, chunks));
        self.low = low;
    }
}
