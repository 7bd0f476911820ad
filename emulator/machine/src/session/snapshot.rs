//! Going back to an earlier moment of a session.
//!
//! A snapshot holds everything that decides how the run goes on. Input and the host's answers about files stay in logs
//! outside it, so running on from a restored snapshot repeats the first run exactly, and changes no file again.

use super::{Progress, Session};
use crate::shadow::Shadow;
use crate::snapshot::MachineState;
use crate::system::System;

/// An estimate of the room that a snapshot takes, whatever the program.
const FIXED_BYTES: usize = 32 << 10;
/// An estimate of the room for each call under way, in the stack of activations and in the shadow checks together.
const BYTES_PER_CALL: usize = 256;

pub struct Snapshot<'a> {
    machine: MachineState<'a>,
    system: System<'a>,
    shadow: Option<Shadow<'a>>,
    progress: Progress,
    bytes: usize,
}

impl Snapshot<'_> {
    /// Estimates the room that it takes, without the pages of guest memory, which snapshots share.
    pub fn own_bytes(&self) -> usize {
        self.bytes
    }
}

impl<'a> Session<'a> {
    /// Output that has not been taken yet is no part of the snapshot.
    pub fn snapshot(&mut self) -> Snapshot<'a> {
        self.is_recording = true;
        self.system.journal().record();
        let queue = std::mem::take(&mut self.system.console.queue);
        let system = self.system.clone();
        self.system.console.queue = queue;
        let shadow = self.watch.observer.shadow.clone();
        let calls = self.guest().calls.activations().len();
        let bytes = FIXED_BYTES + calls * BYTES_PER_CALL + shadow.as_ref().map_or(0, Shadow::table_bytes);
        Snapshot { machine: self.machine.save(), system, shadow, progress: self.progress.clone(), bytes }
    }

    /// Goes back to `snapshot`, which must come from this session.
    pub fn restore(&mut self, snapshot: &Snapshot<'a>) {
        let queue = std::mem::take(&mut self.system.console.queue);
        self.machine.restore(&snapshot.machine);
        self.system = snapshot.system.clone();
        self.system.console.queue = queue;
        self.watch.observer.shadow = snapshot.shadow.clone();
        self.progress = snapshot.progress.clone();
    }

    /// After going back, makes the program really use its files again, rather than repeat what it found before.
    pub fn forget_the_future(&mut self) {
        self.system.journal().forget_the_future();
    }

    /// Estimates the room for the program as it is now: its memory, the snapshots' copy of that, and the shadow.
    pub(crate) fn present_bytes(&self) -> usize {
        let shadow = self.watch.observer.shadow.as_ref().map_or(0, Shadow::table_bytes);
        2 * self.machine.saved_memory.filled_bytes() + shadow
    }

    /// Returns the room that snapshots take for pages of guest memory that had changed again by the latest of them.
    pub fn outdated_page_bytes(&self) -> usize {
        self.machine.saved_memory.bytes_held_by_others()
    }
}
