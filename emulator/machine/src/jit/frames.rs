//! The frames on the host's stack. A guest call is a host call, and its frame holds what the `calls` checks need.
//!
//! ```text
//! | $sp at entry | excused registers | callee-saved registers at entry | host return address | guest return point |
//! ```
//!
//! A call that returns correctly is never put on the stack of activations. When translated code is left for any
//! reason, the frames that remain become activations. Code that is entered from Rust gets an *outermost* frame, from
//! which no return succeeds: that activation is already known, and is judged in Rust.
//!
//! Frames have the word of *excused* registers only once some function has failed to restore one. A return whose
//! mistake has been reported already then tells its caller's frame, and the code goes on.

use super::code::Tables;
use super::context::STACK_WORDS;
use crate::blocks::Graph;
use crate::calls::{Activation, CallStack, slots_of};
use crate::cpu::Slot;

/// The shape of a region's frame. Offsets are in bytes, from the host's stack pointer.
#[derive(Clone, Copy)]
pub(super) struct FrameLayout {
    /// The set of callee-saved registers that the frame holds, with a bit for each slot.
    pub saved: u64,
    pub has_excuses: bool,
}

impl FrameLayout {
    pub const STACK_POINTER: i32 = 0;
    pub const EXCUSED: i32 = 4;
    pub const LEAST_BYTES: usize = 24;

    pub fn saved_slots(self) -> impl Iterator<Item = (Slot, i32)> {
        slots_of(self.saved).zip((self.first_saved()..).step_by(4))
    }

    fn first_saved(self) -> i32 {
        if self.has_excuses { Self::EXCUSED + 4 } else { Self::EXCUSED }
    }

    /// Returns the offset of the host's return address, which is also the size of the part that the callee makes.
    pub fn return_address(self) -> i32 {
        (self.first_saved() as u32 + 4 * self.saved.count_ones()).next_multiple_of(8) as i32
    }

    /// Returns the offset of the guest's return point, which takes 64 bits.
    pub fn return_point(self) -> i32 {
        self.return_address() + 8
    }

    /// Returns the offset of the high half of the return point. It is 1 in the outermost frame, so that no guest
    /// address matches.
    pub fn outermost_mark(self) -> i32 {
        self.return_point() + 4
    }

    pub fn bytes(self) -> i32 {
        self.return_point() + 8
    }

    fn words(self) -> usize {
        word(self.bytes())
    }

    fn excused_in(self, words: &[u32]) -> u64 {
        if self.has_excuses { words[word(Self::EXCUSED)].into() } else { 0 }
    }

    /// Makes the outermost frame, and returns its place in the stack.
    pub fn begin(self, stack: &mut [u32; STACK_WORDS], activation: &Activation) -> usize {
        let start = STACK_WORDS - self.words();
        stack[start + word(Self::STACK_POINTER)] = activation.stack_pointer;
        stack[start + word(Self::EXCUSED)] = 0;
        stack[start + word(self.return_point())] = activation.return_point;
        stack[start + word(self.outermost_mark())] = 1;
        start
    }
}

fn word(offset: i32) -> usize {
    offset as usize / 4
}

/// Returns the host address at the start of `words`.
pub(super) fn address_in(words: &[u32]) -> usize {
    words[0] as usize | (words[1] as usize) << 32
}

/// Turns frames into activations. `stack` starts with the innermost, which belongs to `region`.
pub(super) fn unwind(
    mut stack: &[u32],
    region: u32,
    tables: &Tables,
    code: usize,
    graph: &Graph,
    calls: &mut CallStack,
) {
    let shape = |version: u32| &graph.versions[version as usize].shape;
    let mut summary = &tables.regions[region as usize];
    let mut frames = Vec::new();
    while stack.len() > summary.frame.words() {
        let (_, caller) = tables.site_before(address_in(&stack[word(summary.frame.return_address())..]) - code);
        frames.push((stack, summary, shape(caller.version).jump()));
        (stack, summary) = (&stack[summary.frame.words()..], &tables.regions[caller.region as usize]);
    }
    calls.excuse(summary.frame.excused_in(stack));
    for (words, summary, call) in frames.into_iter().rev() {
        let callee = shape(summary.root).address;
        let rules = calls.conventions.of_function_cached(callee);
        let (return_point, stack_pointer) =
            (calls.isa_variant.return_point(call), words[word(FrameLayout::STACK_POINTER)]);
        calls.push(Activation { call, callee, return_point, stack_pointer, rules });
        calls.excuse(summary.frame.excused_in(words));
        summary.frame.saved_slots().for_each(|(slot, offset)| calls.record(slot, words[word(offset)]));
    }
}
