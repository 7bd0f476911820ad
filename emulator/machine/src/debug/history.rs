//! The checkpoints from which a debugger replays. They are dense in the recent past, and sparser further back.

use crate::{Session, Snapshot};

/// A checkpoint is made whenever the run has cost about this many nanoseconds since the last.
const INTERVAL: u64 = 1 << 25;
const MAX_CHECKPOINTS: usize = 256;
/// The room for the running program and all of its checkpoints together.
const TOTAL_BYTES: usize = 352 << 20;
/// Checkpoints get this much room even if the program itself fills the total.
const MIN_HISTORY_BYTES: usize = 32 << 20;

/// A session as it stood before the instruction at `position`, without the edits that were made there.
pub struct Checkpoint<'a> {
    pub position: u64,
    /// The value of `Stops::landing` at that moment.
    pub landing: Option<u32>,
    pub snapshot: Snapshot<'a>,
}

pub struct History<'a> {
    /// They are in order of position. The first is the program as it was loaded, and always stays.
    checkpoints: Vec<Checkpoint<'a>>,
    /// The session's effort at which the next checkpoint is due.
    due: u64,
    /// The room that the latest checkpoint added, which is the best guess for the next.
    latest_bytes: usize,
}

impl<'a> History<'a> {
    pub fn new(session: &mut Session<'a>) -> Self {
        let loaded = Checkpoint { position: 0, landing: None, snapshot: session.snapshot() };
        Self { checkpoints: vec![loaded], due: INTERVAL, latest_bytes: 0 }
    }

    pub fn is_due(&self, session: &Session) -> bool {
        session.effort() >= self.due
    }

    /// Returns the last checkpoint that is not after `position`.
    pub fn latest_up_to(&self, position: u64) -> &Checkpoint<'a> {
        &self.checkpoints[self.count_up_to(position) - 1]
    }

    fn count_up_to(&self, position: u64) -> usize {
        self.checkpoints.partition_point(|checkpoint| checkpoint.position <= position)
    }

    /// Restores the last checkpoint that is not after `position`, and forgets the later ones.
    pub fn restore(&mut self, position: u64, session: &mut Session<'a>) -> &Checkpoint<'a> {
        self.checkpoints.truncate(self.count_up_to(position));
        self.due = session.effort() + INTERVAL;
        let checkpoint = self.latest_up_to(position);
        session.restore(&checkpoint.snapshot);
        checkpoint
    }

    /// Adds a checkpoint. Others are dropped first, so that the room is not exceeded even for a moment.
    pub fn add(&mut self, position: u64, landing: Option<u32>, session: &mut Session<'a>) {
        self.due = session.effort() + INTERVAL;
        if self.latest_up_to(position).position == position {
            return;
        }
        let room = TOTAL_BYTES.saturating_sub(session.present_bytes()).max(MIN_HISTORY_BYTES);
        while (self.checkpoints.len() >= MAX_CHECKPOINTS || self.bytes(session) + self.latest_bytes > room)
            && let Some(index) = self.least_missed(position)
        {
            let dropped = self.checkpoints.remove(index);
            if let Some(next) = self.checkpoints.get_mut(index) {
                next.snapshot.inherit_room(&dropped.snapshot);
            }
        }
        let before = self.bytes(session);
        self.checkpoints.push(Checkpoint { position, landing, snapshot: session.snapshot() });
        self.latest_bytes = self.bytes(session).saturating_sub(before);
    }

    fn bytes(&self, session: &Session) -> usize {
        let own = self.checkpoints.iter().map(|checkpoint| checkpoint.snapshot.own_bytes());
        own.sum::<usize>() + session.outdated_page_bytes()
    }

    /// Finds the checkpoint whose loss leaves the smallest gap for its distance from the position `now`.
    fn least_missed(&self, now: u64) -> Option<usize> {
        let position = |index: usize| self.checkpoints.get(index).map_or(now, |it| it.position) as f64;
        let loss = |index: usize| (position(index + 1) - position(index - 1)) / (now as f64 - position(index));
        (1..self.checkpoints.len()).min_by(|&one, &other| loss(one).total_cmp(&loss(other)))
    }
}
