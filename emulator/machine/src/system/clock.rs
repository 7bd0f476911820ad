//! The program's clock counts its own cycles, so it shows the same times on every run.

use std::time::Duration;

/// The processor is taken to run at 100 MHz.
const NANOSECONDS_PER_CYCLE: u64 = 10;
/// Every run starts at midnight on 1 January 2000, UTC.
pub const START: Duration = Duration::from_secs(946_684_800);

#[derive(Clone, Default)]
pub struct Clock {
    slept: Duration,
    /// The time of a sleep that a live host has not yet been told about.
    pub pending_sleep: Duration,
}

impl Clock {
    pub fn processor_time(cycles: u64) -> Duration {
        Duration::from_nanos(cycles.saturating_mul(NANOSECONDS_PER_CYCLE))
    }

    pub fn since_start(&self, cycles: u64) -> Duration {
        Self::processor_time(cycles).saturating_add(self.slept)
    }

    pub fn since_1970(&self, cycles: u64) -> Duration {
        START.saturating_add(self.since_start(cycles))
    }

    /// Moves the clock on, without waiting.
    pub fn sleep(&mut self, time: Duration) {
        self.slept = self.slept.saturating_add(time);
        self.pending_sleep = time;
    }
}
