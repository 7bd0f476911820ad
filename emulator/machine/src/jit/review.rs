//! Decides when to drop all translations and make them again, which is called a *review*. Only the interpreter counts
//! how often a block runs. So the counts come to favour the paths that were translated last, which are the rare ones.
//! To correct them, the program is run in the interpreter for a short sample now and then.

const SAMPLES: u32 = 64;
/// The samples are this many times further apart after each review.
const BACKOFF: u64 = 8;
/// This many instructions must have run for each unit of the translations' price, so that a review costs a few per
/// cent.
const PATIENCE: u64 = 128;

pub(super) struct Review {
    /// The number of instructions between two samples.
    spacing: u64,
    next_sample: u64,
    /// The number of samples since the last review.
    samples: u32,
    /// The price of what has been translated since then.
    price: u64,
    /// The price of all that was translated on a wrong guess, and dropped. It is `None` until the first review.
    waste: Option<u64>,
}

impl Review {
    pub fn new(spacing: u64) -> Self {
        Self { spacing, next_sample: spacing, samples: 0, price: 0, waste: None }
    }

    /// The count of instructions has gone back to `now`, and all translations have been dropped.
    pub fn start_again(&mut self, now: u64) {
        (self.next_sample, self.price) = (now.saturating_add(self.spacing), 0);
    }

    pub fn note_translation(&mut self, price: u64) {
        self.price += price;
    }

    /// Notes that all translations are being dropped, because an assumption that they made has become false.
    pub fn note_waste(&mut self) {
        self.waste = self.waste.map(|waste| waste + std::mem::take(&mut self.price));
    }

    /// Returns whether the program has run for so long that a wrong guess costs little.
    pub fn may_speculate(&self, now: u64) -> bool {
        self.waste.is_some_and(|waste| waste <= now / PATIENCE)
    }

    pub fn takes_sample(&mut self, now: u64) -> bool {
        let is_time = now >= self.next_sample;
        if is_time {
            (self.next_sample, self.samples) = (now.saturating_add(self.spacing), self.samples.saturating_add(1));
        }
        is_time
    }

    /// Returns whether it is time to translate afresh. If so, the next review begins.
    pub fn falls_due(&mut self, now: u64) -> bool {
        let is_due = self.samples >= SAMPLES && now / PATIENCE >= self.price;
        if is_due {
            let waste = self.waste.or(Some(0));
            *self = Self { next_sample: self.next_sample, waste, ..Self::new(self.spacing.saturating_mul(BACKOFF)) };
        }
        is_due
    }
}
