//! A session's side of the devices: their interrupts, and what they show.

use super::Session;
use crate::{Picture, Wanted};

impl Session<'_> {
    /// Lets the devices move on, and enters the handler if one interrupts. Returns the count of instructions at which
    /// to ask again.
    pub(super) fn attend_devices(&mut self) -> Result<u64, Wanted> {
        let counts = self.machine.counts();
        self.system.console.begin(counts.instructions);
        let next_key = self.system.mirror_devices(counts.instructions, &mut self.machine.guest.memory)?;
        let Some(handler) = self.image.exception_handler else { return Ok(next_key) };
        // No interrupt comes between a branch and its delay slot.
        if self.machine.delayed_branch().is_some() {
            return Ok(counts.instructions + 1);
        }
        let next_event = self.system.advance_devices(counts.instructions)?.min(next_key);
        let next_comparison = self.system.coprocessor.advance_timer(counts);
        if self.system.coprocessor.take_interrupt(self.machine.guest.cpu.pc) {
            self.machine.jump(handler);
        }
        Ok(next_event.min(next_comparison))
    }

    /// Returns what the bitmap display shows now, if the configuration has one.
    pub fn screen(&self) -> Option<Picture> {
        Some(self.picture(self.config.display?))
    }

    /// Returns the segments that are lit in the left and the right digit of Digital Lab Sim, once the program has set
    /// any.
    pub fn digits(&self) -> Option<[u8; 2]> {
        self.system.devices.digits()
    }
}
