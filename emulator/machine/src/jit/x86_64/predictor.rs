//! The model's branch predictor. Each way of a branch has code of its own, which knows whether the branch was taken.

use super::emitter::Emitter;
use crate::jit::context::field;
use crate::timing::Freeze;
use crate::timing::predictor::Guess;

impl Emitter<'_> {
    /// Emits the equivalent of `Meter::predict` for the block's branch.
    pub fn predict(&mut self, taken: bool) {
        let Some(predictor) = &self.job.meter.predictor else { return };
        let version = self.version();
        asm!(self; inc QWORD [rbx + field!(state.guesses)]);
        match predictor.guess(version.shape.jump(), version.exits[1].address) {
            Guess::Fixed { taken: guessed } if guessed == taken => return,
            Guess::Fixed { .. } => asm!(self; stc),
            Guess::Counter { index, highest } => {
                let (place, least_taken) = (index as i32, i32::from(highest / 2 + 1));
                asm!(self; mov rcx, [rbx + field!(state.counters)]; movzx eax, BYTE [rcx + place]);
                if taken {
                    asm!(self; cmp eax, i32::from(highest); adc BYTE [rcx + place], 0; cmp eax, least_taken);
                } else {
                    asm!(self; cmp eax, 1; adc BYTE [rcx + place], -1; cmp eax, least_taken; cmc);
                }
            }
        }
        self.count_freeze_if_carry(Freeze::Misprediction, version.shape.jump_index);
    }
}
