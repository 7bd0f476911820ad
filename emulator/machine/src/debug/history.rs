//! The snapshots from which a debugger replays: dense in the recent past, and sparser further back.

use crate::Snapshot;

/// A step back replays at most about this many instructions, which takes some 10 ms with all checks on.
const INTERVAL: u64 = 1 << 18;
const MAX_CHECKPOINTS: usize = 512;
/// The room for snapshots, beyond one copy of the pages that the program has filled.
const BUDGET_BYTES: usize = 128 << 20;
/// The latest checkpoints stay whatever they cost, so that the first steps back are always quick.
const KEPT_LATEST: usize = 2;

/// A session that stood before the instruction at `position`, without the edits that were made there.
pub struct Checkpoint<'a> {
    pub position: u64,
    pub landing: Option<u32>,
    pub snapshot: Snapshot<'a>,
}

/// In order of position. The first is the program as it was loaded, and always stays.
pub struct History<'a>(Vec<Checkpoint<'a>>);

impl<'a> History<'a> {
    pub fn new(loaded: Snapshot<'a>) -> Self {
        Self(vec![Checkpoint { position: 0, landing: None, snapshot: loaded }])
    }

    pub fn latest(&self) -> &Checkpoint<'a> {
        self.0.last().expect("the first checkpoint stays")
    }

    /// The position at which the next checkpoint should be made.
    pub fn next_due(&self) -> u64 {
        self.latest().position + INTERVAL
    }

    pub fn forget_after(&mut self, position: u64) {
        self.0.truncate(self.0.partition_point(|checkpoint| checkpoint.position <= position));
    }

    /// Adds a checkpoint, and drops others to stay within the budget. `page_bytes` tells what their pages take.
    pub fn add(&mut self, checkpoint: Checkpoint<'a>, page_bytes: impl Fn() -> usize) {
        self.0.push(checkpoint);
        let own_bytes = |history: &Self| history.0.iter().map(|it| it.snapshot.own_bytes()).sum::<usize>();
        while (self.0.len() > MAX_CHECKPOINTS || own_bytes(self) + page_bytes() > BUDGET_BYTES)
            && let Some(index) = self.least_missed()
        {
            self.0.remove(index);
        }
    }

    /// The checkpoint whose loss leaves the smallest gap for its distance from the present.
    fn least_missed(&self) -> Option<usize> {
        let position = |index: usize| self.0[index].position as f64;
        let now = self.latest().position as f64;
        let loss = |index: usize| (position(index + 1) - position(index - 1)) / (now - position(index));
        (1..self.0.len().saturating_sub(KEPT_LATEST)).min_by(|&one, &other| loss(one).total_cmp(&loss(other)))
    }
}
