//! Tracks what the code so far in a block has made sure of, so that later instructions need not test it again.
//!
//! ```text
//! sw    $a0, 0($sp)      one test that the block's words have cells; this cell is tested for a mark, and written
//! addiu $sp, $sp, -4     the knowledge moves with $sp
//! lw    $t1, 4($sp)      no code: the word is known to be defined
//! ```

use std::ops::Range;

use mipskit_isa::{Reg, Resource, ResourceSet};

use crate::jit::checks::STACK_MARGIN_BYTES;

/// The registers through which a block often makes several accesses to the stack.
pub const FRAME_BASES: [Reg; 2] = [Reg::SP, Reg::FP];
/// The offset of the first of the 128 words about which something can be known.
const WINDOW_START: i32 = -64;

#[derive(Clone, Copy)]
pub(in crate::jit::host) struct Known {
    /// These registers are not suspect, or will not be once the block's writes are noted.
    pub(super) clean: ResourceSet,
    /// The instructions before this index have had their guard.
    pub(super) guarded_until: u32,
    /// What is known around each of the `FRAME_BASES`.
    pub(super) frames: [KnownFrame; 2],
}

impl Default for Known {
    fn default() -> Self {
        let clean = ResourceSet::EMPTY.with(Resource::integer(Reg::ZERO));
        Self { clean, guarded_until: 0, frames: Default::default() }
    }
}

/// What is known of the stack around the address in one register. Offsets count from the register's present value.
#[derive(Clone, Copy, Default)]
pub(super) struct KnownFrame {
    /// The start and the end of the bytes that have cells.
    covered: (i32, i32),
    /// A bit for each word that has no undefined bit.
    pub defined: u128,
    /// A bit for each word whose cell holds no save and no other mark.
    pub unmarked: u128,
}

impl KnownFrame {
    pub fn covers(&self, bytes: &Range<i32>) -> bool {
        self.covered.0 <= bytes.start && bytes.end <= self.covered.1
    }

    /// Notes that these bytes have cells. Since the cells are one array, so has any gap to those known before.
    pub fn cover(&mut self, bytes: Range<i32>) {
        let (start, end) = self.covered;
        self.covered =
            if start < end { (start.min(bytes.start), end.max(bytes.end)) } else { (bytes.start, bytes.end) };
    }

    /// Follows the addition of a constant to the register.
    pub fn shift(&mut self, step: i32) {
        let covered = (self.covered.0 - step, self.covered.1 - step);
        // Near a covered byte, the register cannot have wrapped round.
        if step % 4 != 0 || covered.0 == covered.1 || covered.0.unsigned_abs() >= STACK_MARGIN_BYTES {
            return *self = Self::default();
        }
        let words = step.unsigned_abs() / 4;
        let shift = |bits: u128| if step > 0 { bits.unbounded_shr(words) } else { bits.unbounded_shl(words) };
        *self = Self { covered, defined: shift(self.defined), unmarked: shift(self.unmarked) };
    }
}

/// Returns a bit for each of these whole words. It returns `None` if they are not all in the window.
pub(super) fn words_at(bytes: Range<i32>) -> Option<u128> {
    let (first, count) = (u32::try_from(bytes.start - WINDOW_START).ok()? / 4, bytes.len() as u32 / 4);
    let is_whole = bytes.start % 4 == 0 && bytes.end % 4 == 0 && count > 0;
    (is_whole && first + count <= u128::BITS).then(|| !0 >> (u128::BITS - count) << first)
}
