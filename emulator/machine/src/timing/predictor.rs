//! The branch predictor guesses whether each conditional branch will be taken.
//!
//! A dynamic predictor has a table of saturating counters. A taken branch raises its counter, and an untaken one lowers
//! it. With two bits, the one exit from a loop does not change the guess for the next run of that loop:
//!
//! ```text
//! branch     taken   taken   taken   not taken   taken
//! counter    1       2       3       3           2          (before the branch; 2 and 3 guess taken)
//! guess      wrong   right   right   wrong       right
//! ```

use mipskit_isa::{Prediction, Predictor};

#[derive(Clone)]
pub(crate) struct PredictorState {
    pub shape: Predictor,
    /// Saturating counters, which the branches share by the low bits of their addresses. The upper half of the range
    /// means taken. A predictor that does not learn has none.
    pub counters: Box<[u8]>,
}

/// How the guess for one branch is made.
#[derive(Clone, Copy)]
pub(crate) enum Guess {
    Fixed { taken: bool },
    Counter { index: usize, highest: u8 },
}

impl PredictorState {
    /// Each counter starts at the highest value that means not taken.
    pub fn new(shape: Predictor) -> Self {
        let counters = match shape.kind {
            Prediction::NotTaken | Prediction::BackwardTaken => Vec::new(),
            Prediction::OneBit => vec![0; shape.entries as usize],
            Prediction::TwoBit => vec![1; shape.entries as usize],
        };
        Self { shape, counters: counters.into() }
    }

    pub fn guess(&self, branch: u32, target: u32) -> Guess {
        let index = (branch >> 2 & (self.shape.entries - 1)) as usize;
        match self.shape.kind {
            Prediction::NotTaken => Guess::Fixed { taken: false },
            Prediction::BackwardTaken => Guess::Fixed { taken: target <= branch },
            Prediction::OneBit => Guess::Counter { index, highest: 1 },
            Prediction::TwoBit => Guess::Counter { index, highest: 3 },
        }
    }

    /// Learns which way a branch went, and returns whether the guess was right.
    pub fn observe(&mut self, branch: u32, target: u32, taken: bool) -> bool {
        match self.guess(branch, target) {
            Guess::Fixed { taken: guessed } => guessed == taken,
            Guess::Counter { index, highest } => {
                let old = self.counters[index];
                self.counters[index] = if taken { (old + 1).min(highest) } else { old.saturating_sub(1) };
                (old > highest / 2) == taken
            }
        }
    }
}
