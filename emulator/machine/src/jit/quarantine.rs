//! Foresees which freed blocks our allocator is about to take out of its quarantine.
//!
//! The quarantine and its shadow are larger than the host's caches, so each such block would cost several misses. Blocks
//! leave in the order in which they were freed. This queue mimics that, a little ahead, so that they can be prefetched.
//! A wrong guess costs only time.

use crate::shadow::translated::MAX_QUARANTINE_BYTES;

/// A block takes at least this much of the quarantine. It has a tag of one word, and is padded to a multiple of 8.
const LEAST_BLOCK_BYTES: u32 = 16;
const CAPACITY: usize = MAX_QUARANTINE_BYTES as usize / LEAST_BLOCK_BYTES as usize;
/// The queue runs this many bytes ahead of the allocator's.
const LEAD_BYTES: u32 = 1024;

/// All zeros is an empty queue.
#[repr(C)]
pub(super) struct Quarantine {
    /// The pointer and the bytes of each block, in a ring.
    blocks: [[u32; 2]; CAPACITY],
    oldest: usize,
    end: usize,
    held_bytes: u32,
    limit: u32,
}

impl Quarantine {
    pub fn set_limit(&mut self, bytes: u32) {
        self.limit = bytes.min(MAX_QUARANTINE_BYTES as u32).saturating_sub(LEAD_BYTES);
    }

    #[inline(always)]
    pub fn hold(&mut self, pointer: u32, size: u32) {
        let bytes = ((size + 4).next_multiple_of(8)).max(LEAST_BLOCK_BYTES);
        self.blocks[self.end % CAPACITY] = [pointer, bytes];
        (self.end, self.held_bytes) = (self.end + 1, self.held_bytes + bytes);
    }

    /// Takes out the oldest block, if the queue holds too much.
    #[inline(always)]
    pub fn release(&mut self) -> Option<u32> {
        let [pointer, bytes] = (self.held_bytes > self.limit).then(|| self.blocks[self.oldest % CAPACITY])?;
        (self.oldest, self.held_bytes) = (self.oldest + 1, self.held_bytes - bytes);
        Some(pointer)
    }
}
