//! Shares work among threads and among machines.

use std::str::FromStr;

use rayon::ThreadPoolBuilder;
use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use crate::Error;

/// A main thread usually has this much stack, so a job behaves as a command would.
const STACK_BYTES: usize = 8 << 20;

/// Does `work` on each item, `jobs` at a time, and returns the results in the items' order.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    jobs: Option<usize>,
    work: impl Fn(&T) -> R + Sync,
) -> Result<Vec<R>, Error> {
    let threads = jobs.map_or(0, |jobs| jobs.clamp(1, items.len().max(1)));
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().map_err(Error::new)?;
    // Threads take one item at a time, so that nothing waits in line behind an endless program.
    Ok(pool.install(|| items.par_iter().with_max_len(1).map(&work).collect()))
}

/// Part K of N of some work, counted from 1. The parts take the items in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    part: usize,
    parts: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { part: 1, parts: 1 };

    pub fn new(part: usize, parts: usize) -> Result<Self, String> {
        (1..=parts)
            .contains(&part)
            .then_some(Self { part, parts })
            .ok_or_else(|| "in K/N, K counts from 1 up to N".into())
    }

    /// Returns K and N.
    #[doc(hidden)]
    pub fn numbers(self) -> (usize, usize) {
        (self.part, self.parts)
    }

    #[doc(hidden)]
    pub fn takes(self, index: usize) -> bool {
        index % self.parts + 1 == self.part
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(part, parts)| part.parse().ok().zip(parts.parse().ok()));
        numbers.ok_or_else(|| "expected K/N, such as 2/4".into()).and_then(|(part, parts)| Self::new(part, parts))
    }
}
