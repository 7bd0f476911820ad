//! Gives a viewer the facts that it needs about a running program, beyond its registers and memory.

use super::Session;
use crate::{CacheContents, Display, Picture};

impl Session<'_> {
    /// Returns how many bytes the program has written to standard output and standard error together.
    pub fn printed_bytes(&self) -> u64 {
        self.system.console.printed_bytes
    }

    /// Returns whether the program has polled a live keyboard, and so wants keys as they are typed.
    pub fn has_polled(&self) -> bool {
        self.system.console.has_polled
    }

    pub(crate) fn is_output_due(&self) -> bool {
        self.system.console.is_due()
    }

    /// After going back, drops the input that the program has not begun to read, so that it asks for that again.
    /// Returns how many bytes of input remain, counted from the start of the run.
    pub fn forget_unread_input(&mut self) -> u64 {
        self.system.console.input.forget_the_unread()
    }

    /// Returns what a bitmap display with these settings would show now.
    pub fn picture(&self, display: Display) -> Picture {
        let word =
            |address| self.memory().word(address).ok().or_else(|| self.system.devices.plain_word(self.image, address));
        display.picture(|address| word(address).unwrap_or(0))
    }

    /// Returns the lines in the instruction cache and in the data cache, if the CPU has them.
    pub fn cache_contents(&self) -> [Option<CacheContents>; 2] {
        self.machine.meter.caches.each_ref().map(|cache| cache.as_ref().map(|cache| cache.contents()))
    }
}
