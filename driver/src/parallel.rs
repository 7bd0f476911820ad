//! Shares work among threads and among machines.

use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, panic, thread};

use crate::Error;

/// A main thread usually has this much stack, so a job behaves as a command would.
const STACK_BYTES: usize = 8 << 20;

/// Does `work` on each item, `jobs` at a time, and returns the results in the items' order.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    jobs: Option<usize>,
    work: impl Fn(&T) -> R + Sync,
) -> Result<Vec<R>, Error> {
    let results: Vec<Mutex<Option<R>>> = items.iter().map(|_| Mutex::new(None)).collect();
    let work_on =
        |index: usize| *results[index].lock().expect("only this job has the lock") = Some(work(&items[index]));
    for_each_index(items.len(), jobs, &work_on).map_err(Error::new)?;
    Ok(results.into_iter().map(|result| result.into_inner().ok().flatten().expect("every job has ended")).collect())
}

/// Threads take one index at a time, so that nothing waits in line behind an endless program.
fn for_each_index(count: usize, jobs: Option<usize>, work: &(dyn Fn(usize) + Sync)) -> io::Result<()> {
    let jobs = jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count);
    let take_all = || std::iter::from_fn(take).for_each(work);
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_all);
        let threads: io::Result<Vec<_>> = (0..jobs.max(1).min(count)).map(start).collect();
        // If a thread cannot be made, those that have started take no more work.
        for thread in threads.inspect_err(|_| next.store(count, Ordering::Relaxed))? {
            thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
        }
        Ok(())
    })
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
