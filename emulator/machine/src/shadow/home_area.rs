//! The `home-area` check. At a call, the stack words that stand for the argument registers belong to the callee.
//!
//! A caller that has not reserved them, or has saved a register there, is reported at once. Whether it keeps anything
//! else there shows only later, so the words are made undefined, and the call is blamed if they are then needed.

use std::ops::Range;

use mipskit_assembler::Image;

use super::Shadow;
use super::finding::{Finding, FindingKind, HomeUse, Origin};
use super::frames::Rules;
use super::taint::Taint;
use crate::{Activation, Cpu};

/// The size of o32's home area, and so how near to `$sp` a load must be to show that a value was kept there.
const USUAL_BYTES: u32 = 16;

/// Returns whether the program's own code calls into another file, where a compiler can know nothing but the
/// convention.
pub fn crosses_files(image: &Image, call: u32, callee: u32) -> bool {
    image.code_at(call).is_some_and(|code| !code.library)
        && (image.is_library(callee) || image.unit_at(call) != image.unit_at(callee))
}

fn home_area(stack_pointer: u32, rules: &Rules) -> Range<u32> {
    let start = stack_pointer.wrapping_add(rules.top_offset());
    start..start.saturating_add(rules.home_area_bytes)
}

impl Shadow<'_> {
    /// Judges a call before its frame is pushed. Returns whether the callee now owns the words, as it does unless the
    /// call is reported.
    pub(super) fn hand_over_home_area(&mut self, activation: &Activation, rules: &Rules, cpu: &Cpu) -> bool {
        let (call, area) = (activation.call, home_area(activation.stack_pointer, rules));
        let Some(frame_end) = self.frames.end_of_frame(self.stack_id).filter(|_| area.start.is_multiple_of(4)) else {
            return false;
        };
        let misuse = match area.clone().step_by(4).find_map(|word| self.frames.save_in(self.stack.get(word))) {
            _ if area.contains(&frame_end) => Some(HomeUse::Unreserved { reserved: frame_end - area.start }),
            Some(save) => Some(HomeUse::Save { register: save.register, saved_at: save.pc }),
            None => None,
        };
        if let Some(misuse) = misuse {
            self.find_home_use(call, misuse);
            return false;
        }
        // Unless the caller points to these words, a callee that reads them before it writes them is itself at fault.
        let mut pointers = rules.arguments.iter().filter_map(|register| register.as_integer());
        let is_pointed_to = pointers.any(|register| area.contains(&cpu.get(register)));
        let origin = if is_pointed_to { Origin::HomeArea(call) } else { Origin::Stack };
        self.poison_home_area(activation.stack_pointer, rules, origin);
        true
    }

    pub(super) fn poison_home_area(&mut self, stack_pointer: u32, rules: &Rules, origin: Origin) {
        home_area(stack_pointer, rules).step_by(4).for_each(|word| self.set_taint(word, Taint::all(origin), !0));
    }

    /// The word at `address`, which `call` has poisoned, is being loaded. Returns whether that was reported. Further from
    /// `$sp`, the word may have become part of an `alloca` block, whose unwritten bytes are free to be copied.
    pub(super) fn load_from_home_area(&mut self, address: u32, call: u32) -> bool {
        let is_kept = address.wrapping_sub(self.stack_pointer) < USUAL_BYTES;
        if is_kept {
            self.find_home_use(call, HomeUse::Value { used_at: self.pc });
        }
        is_kept
    }

    pub(super) fn find_home_use(&mut self, call: u32, misuse: HomeUse) {
        self.record(Finding::new(FindingKind::HomeArea { misuse }, call));
    }
}
