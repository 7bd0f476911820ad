//! The `home-area` check. At a call, the stack words that stand for the argument registers belong to the callee.
//!
//! A caller that has not reserved them, or has saved a register there, is reported at once. Whether it keeps anything
//! else there shows only later, so the words are made undefined, and the call is blamed if they are then needed.

use std::ops::Range;

use mipskit_assembler::Image;
use mipskit_isa::StackPointer;

use super::Shadow;
use super::finding::{Finding, Harm, HomeUse, Origin};
use super::state::Shade;
use crate::Guest;

/// The size of o32's home area, and so how near to `$sp` a load must be to show that a value was kept there.
const USUAL_BYTES: u32 = 16;

/// Whether the program's own code calls into another file, where a compiler can know nothing but the convention.
pub fn crosses_files(image: &Image, call: u32, callee: u32) -> bool {
    image.code_at(call).is_some_and(|code| !code.library)
        && (image.is_library(callee) || image.unit_at(call) != image.unit_at(callee))
}

impl Shadow<'_> {
    /// Judges the call that has begun the innermost activation, before its frame is pushed. Gives the words that the
    /// callee now owns, or none if the call has been reported.
    pub(super) fn hand_over_home_area(&mut self, guest: &Guest) -> Range<u32> {
        let activation = guest.calls.current();
        let (call, stack_pointer) = (activation.call, activation.stack_pointer);
        let Some(convention) = guest.calls.convention(activation).filter(|it| it.home_area) else { return 0..0 };
        let start = stack_pointer.wrapping_add(if convention.stack_pointer == StackPointer::NextFree { 4 } else { 0 });
        let area = start..start.saturating_add(4 * convention.arguments.len() as u32);
        let Some(frame_end) = self.frames.end_of_frame(self.stack_id).filter(|_| start.is_multiple_of(4)) else {
            return 0..0;
        };
        let mut saves = area.clone().step_by(4).filter_map(|word| self.frames.save_at(word, self.cells.get(word).save));
        let misuse = match saves.next() {
            _ if (start..area.end).contains(&frame_end) => Some(HomeUse::Unreserved { reserved: frame_end - start }),
            Some((save, _)) => Some(HomeUse::Save { register: save.register, saved_at: save.pc }),
            None => None,
        };
        if let Some(misuse) = misuse {
            self.find_home_use(call, misuse);
            return 0..0;
        }
        // Unless the caller points to these words, a callee that reads them before it writes them is itself at fault.
        let is_pointed_to = convention.arguments.iter().any(|&register| area.contains(&guest.cpu.get(register)));
        self.spoil(area.clone(), if is_pointed_to { Origin::HomeArea(call) } else { Origin::Stack });
        area
    }

    /// Makes whole words undefined.
    pub(super) fn spoil(&mut self, words: Range<u32>, origin: Origin) {
        words.step_by(4).for_each(|word| self.cells.store(word, Shade::all(origin), !0));
    }

    /// The word at `address`, which `call` has spoilt, is being loaded. Tells whether that was reported. Further from
    /// `$sp`, the word may have become part of an `alloca` block, whose unwritten bytes are free to be copied.
    pub(super) fn load_from_home_area(&mut self, address: u32, call: u32) -> bool {
        let is_kept = address.wrapping_sub(self.stack_pointer) < USUAL_BYTES;
        if is_kept {
            self.find_home_use(call, HomeUse::Value { used_at: self.pc });
        }
        is_kept
    }

    pub(super) fn find_home_use(&mut self, call: u32, misuse: HomeUse) {
        self.record(Finding::new(Harm::HomeArea { misuse }, call));
    }
}
