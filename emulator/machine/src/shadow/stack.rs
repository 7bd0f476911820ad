//! The shadow of the stack: one array, with a cell for each word from the deepest that has been used up to the top.
//!
//! A pop makes its cells fresh again. So that popping a large frame costs little when little of it was used, the cells
//! are grouped in *chunks*, and a chunk that is *closed* is known to be fresh. A large pop visits only the open chunks.
//! The cells of a closed chunk carry a mark that sends translated code to Rust, which opens it before the first write.
//!
//! ```text
//! int a[4096]; a[0] = 1;      $sp -> | open | closed | closed | ... | closed | open, with the saves |
//! ```

use std::ops::Range;

use super::chunks::ChunkSet;
use super::finding::Origin;
use super::taint::Taint;

pub const CHUNK_BYTES: u32 = 64;
const CHUNK_CELLS: usize = CHUNK_BYTES as usize / 4;
/// A pop of at most this many bytes leaves all its chunks open, so that translated code can do the next by itself.
pub const MAX_SMALL_POP_BYTES: u32 = 256;
/// Translated code leaves a pop of more bytes than this to Rust, which can skip closed chunks more quickly.
pub const MAX_SEARCHED_BYTES: u32 = 64 << 10;
/// After this many large pops in Rust, a chunk is closed unless it was written since the last of them.
const LIFE: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(16))]
pub struct Cell {
    pub taint: Taint,
    /// The instruction that last stored here.
    pub writer: u32,
    /// For a saved register, this is its number plus the key of the activation that saved it. Otherwise it is a mark,
    /// or 0.
    pub save: u32,
}

impl Cell {
    pub const CLOSED: u32 = 1;
    /// The word belongs to the caller that `test: call` stands for.
    pub const CALLERS: u32 = 2;

    pub const FRESH: Self = Self { taint: Taint::all(Origin::Stack), writer: 0, save: 0 };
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
    /// For each chunk, the number of large pops for which it stays open. It is 0 for a closed chunk.
    lives: Vec<u8>,
    pub open: ChunkSet,
}

impl Stack {
    pub fn new(range: Range<u32>, stack_pointer: u32) -> Self {
        let fresh_end = stack_pointer.clamp(range.start, range.end);
        let low = fresh_end / CHUNK_BYTES * CHUNK_BYTES;
        let chunks = (range.end - low).div_ceil(CHUNK_BYTES) as usize;
        let mut cells = vec![Cell { taint: Taint::DEFINED, ..Cell::FRESH }; chunks * CHUNK_CELLS];
        cells[..(fresh_end - low).div_ceil(4) as usize].fill(Cell::FRESH);
        let lives = vec![LIFE; chunks];
        Self { range, fresh_end, low, cells, open: open_chunks(&lives), lives }
    }

    #[inline]
    pub fn contains(&self, address: u32) -> bool {
        self.range.contains(&address)
    }

    /// Returns the cell of a word. Outside the stack, that is a fresh cell.
    pub fn get(&self, address: u32) -> Cell {
        let cell = self.cells.get(address.wrapping_sub(self.low) as usize / 4);
        cell.copied().filter(|cell| cell.save != Cell::CLOSED).unwrap_or(Cell::FRESH)
    }

    /// Returns the cell of a word that lies in the stack, ready to be written.
    #[inline]
    pub fn entry(&mut self, address: u32) -> &mut Cell {
        if address < self.low {
            self.grow_to(address);
        }
        let index = (address - self.low) as usize / 4;
        if self.cells[index].save == Cell::CLOSED {
            self.open_chunk(index / CHUNK_CELLS);
        }
        &mut self.cells[index]
    }

    /// Makes `bytes` undefined, and ends the protection of any save among them.
    #[inline]
    pub fn pop(&mut self, bytes: Range<u32>) {
        let bytes = bytes.start.max(self.low)..bytes.end.min(self.fresh_end);
        let whole = bytes.start.next_multiple_of(4)..bytes.end & !3;
        if whole != bytes {
            self.pop_odd_bytes(bytes, &whole);
        }
        if whole.is_empty() {
            return;
        }
        let cells = (whole.start - self.low) as usize / 4..(whole.end - self.low) as usize / 4;
        let chunks = cells.start / CHUNK_CELLS..cells.end.div_ceil(CHUNK_CELLS);
        if whole.len() > MAX_SMALL_POP_BYTES as usize {
            return self.pop_open_chunks(cells, chunks);
        }
        for chunk in chunks {
            if self.lives[chunk] == 0 {
                self.open_chunk(chunk);
            }
        }
        self.cells[cells].fill(Cell::FRESH);
    }

    /// Pops the bytes at either end that are not among the `whole` words.
    #[cold]
    fn pop_odd_bytes(&mut self, bytes: Range<u32>, whole: &Range<u32>) {
        let ends = bytes.clone().take(3).chain(bytes.rev().take(3));
        for address in ends.filter(|address| !whole.contains(address)) {
            let cell = self.entry(address);
            cell.taint = cell.taint.merge(Cell::FRESH.taint, 0xff << (address % 4 * 8));
        }
    }

    #[inline]
    fn pop_open_chunks(&mut self, cells: Range<usize>, mut chunks: Range<usize>) {
        while let Some(chunk) = self.open.next(chunks.start).filter(|&chunk| chunk < chunks.end) {
            chunks.start = chunk + 1;
            let popped = cells.start.max(chunk * CHUNK_CELLS)..cells.end.min(chunks.start * CHUNK_CELLS);
            let popped = &mut self.cells[popped];
            let Some(whole_chunk) = popped.first_chunk_mut::<CHUNK_CELLS>() else {
                popped.fill(Cell::FRESH);
                continue;
            };
            let life = &mut self.lives[chunk];
            *life = if *life == 1 && whole_chunk.iter().any(|cell| cell.writer != 0) { LIFE } else { *life - 1 };
            if *life == 0 {
                whole_chunk.fill(Cell::SHUT);
                self.open.remove(chunk);
            } else {
                whole_chunk.fill(Cell::FRESH);
            }
        }
    }

    #[cold]
    fn open_chunk(&mut self, chunk: usize) {
        self.lives[chunk] = LIFE;
        self.open.insert(chunk);
        self.cells[chunk * CHUNK_CELLS..][..CHUNK_CELLS].fill(Cell::FRESH);
    }

    #[cold]
    pub fn grow_to(&mut self, address: u32) {
        let doubled = self.low.saturating_sub(4 * self.cells.len() as u32).max(self.range.start);
        let low = address.min(doubled) / CHUNK_BYTES * CHUNK_BYTES;
        let chunks = ((self.low - low) / CHUNK_BYTES) as usize;
        self.cells.reserve_exact(chunks * CHUNK_CELLS);
        self.cells.splice(..0, std::iter::repeat_n(Cell::SHUT, chunks * CHUNK_CELLS));
        self.lives.splice(..0, std::iter::repeat_n(0, chunks));
        (self.low, self.open) = (low, open_chunks(&self.lives));
    }
}

fn open_chunks(lives: &[u8]) -> ChunkSet {
    let mut open = ChunkSet::new(lives.len());
    (0..lives.len()).filter(|&chunk| lives[chunk] != 0).for_each(|chunk| open.insert(chunk));
    open
}
