//! Which lines a cache holds. It holds no data: only hits and misses matter.

use mipskit_isa::Cache;

#[derive(Clone)]
pub(crate) struct CacheState {
    pub shape: Cache,
    line_shift: u32,
    set_mask: u32,
    /// The numbers of each set's lines, the most recently used first.
    pub lines: Box<[u32]>,
}

impl CacheState {
    /// No line has this number, since a line is more than a byte.
    const EMPTY: u32 = u32::MAX;

    pub fn new(shape: Cache) -> Self {
        let lines = vec![Self::EMPTY; (shape.sets() * shape.ways) as usize].into();
        Self { shape, line_shift: shape.line_bytes.ilog2(), set_mask: shape.sets() - 1, lines }
    }

    /// Says whether it was a hit.
    #[inline]
    pub fn access(&mut self, address: u32) -> bool {
        let line = address >> self.line_shift;
        let set = &mut self.lines[((line & self.set_mask) * self.shape.ways) as usize..][..self.shape.ways as usize];
        if set[0] == line {
            return true;
        }
        // The line goes in at the front, and pushes the others back as far as its own old place.
        let mut displaced = line;
        set.iter_mut().any(|way| {
            std::mem::swap(way, &mut displaced);
            displaced == line
        })
    }
}
