//! Copies of the shadow, for going back in time.

use std::mem::take;

use super::Shadow;
use super::paged::Room;
use super::stack::Cell;

/// The cells of a deep stack are so many that they are kept apart, and copied back into the memory that they came from.
pub struct SavedShadow<'a> {
    without_cells: Shadow<'a>,
    cells: Vec<Cell>,
}

impl<'a> Shadow<'a> {
    /// Estimates the room that the shadow of memory takes. A snapshot would add the unshared part.
    pub fn room(&self) -> Room {
        Room::unshared(size_of_val(&*self.stack.cells)).plus(self.words.room()).plus(self.heap.blocks.room())
    }

    pub fn save(&mut self) -> SavedShadow<'a> {
        let cells = take(&mut self.stack.cells);
        let saved = SavedShadow { without_cells: self.clone(), cells: cells.clone() };
        self.stack.cells = cells;
        saved
    }

    pub fn restore(&mut self, saved: &SavedShadow<'a>) {
        let mut cells = take(&mut self.stack.cells);
        cells.clone_from(&saved.cells);
        *self = saved.without_cells.clone();
        self.stack.cells = cells;
    }
}
