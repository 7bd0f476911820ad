//! Going back to an earlier moment of a session.
//!
//! A snapshot holds everything that decides how the run goes on. Input and the host's answers about files stay in logs
//! outside it, so running on from a restored snapshot repeats the first run exactly, and changes no file again.

use super::{Progress, Session};
use crate::shadow::{Room, SavedShadow, Shadow};
use crate::snapshot::MachineState;
use crate::system::System;

/// An estimate of the room that a snapshot takes, whatever the program.
const FIXED_BYTES: usize = 32 << 10;
/// An estimate of the room for each call under way, in the stack of activations and in the shadow checks together.
const BYTES_PER_CALL: usize = 160;

pub struct Snapshot<'a> {
    machine: MachineState<'a>,
    system: System<'a>,
    shadow: Option<SavedShadow<'a>>,
    progress: Progress,
    room: Room,
}

impl Snapshot<'_> {
    /// Estimates the room that it takes, without the pages of guest memory, and without what it shares with the one before.
    pub fn own_bytes(&self) -> usize {
        self.room.unshared
    }

    /// Takes over the room of the snapshot before this one, which is being dropped, as far as the two may share it.
    pub(crate) fn inherit_room(&mut self, earlier: &Self) {
        self.room.unshared = (self.room.unshared + earlier.room.unshared).min(self.room.total);
    }
}

impl<'a> Session<'a> {
    /// Takes a snapshot. Output that has not been taken yet is no part of it.
    pub fn snapshot(&mut self) -> Snapshot<'a> {
        self.is_recording = true;
        self.system.journal().record();
        let queue = std::mem::take(&mut self.system.console.queue);
        let system = self.system.clone();
        self.system.console.queue = queue;
        let (room, shadow) = (self.room(), self.watch.observer.shadow.as_mut().map(Shadow::save));
        Snapshot { machine: self.machine.save(), system, shadow, progress: self.progress.clone(), room }
    }

    /// Estimates the room for all but guest memory.
    fn room(&self) -> Room {
        let shadow = self.watch.observer.shadow.as_ref().map(Shadow::room).unwrap_or_default();
        shadow.plus(Room::unshared(FIXED_BYTES + self.guest().calls.activations().len() * BYTES_PER_CALL))
    }

    /// Goes back to `snapshot`, which must come from the same [`Session`].
    pub fn restore(&mut self, snapshot: &Snapshot<'a>) {
        let queue = std::mem::take(&mut self.system.console.queue);
        self.machine.restore(&snapshot.machine);
        self.system = snapshot.system.clone();
        self.system.console.queue = queue;
        if let Some((shadow, saved)) = self.watch.observer.shadow.as_mut().zip(snapshot.shadow.as_ref()) {
            shadow.restore(saved);
        }
        self.progress = snapshot.progress.clone();
    }

    /// After going back, makes the program really use its files again, rather than repeat what it found before.
    pub fn forget_the_future(&mut self) {
        self.system.journal().forget_the_future();
    }

    /// Estimates the room for the program as it is now: its memory, the snapshots' copy of that, and the shadow.
    pub(crate) fn present_bytes(&self) -> usize {
        2 * self.machine.saved_memory.filled_bytes() + self.room().total
    }

    /// Returns the room that snapshots take for pages of guest memory that had changed again by the latest of them.
    pub fn outdated_page_bytes(&self) -> usize {
        self.machine.saved_memory.bytes_held_by_others()
    }
}
