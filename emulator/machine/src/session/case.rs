//! Lets a test case set registers and memory before the code under test runs, and read them afterwards.

use mipskit_diagnostics::Diagnostic;
use mipskit_isa::Resource;

use super::{Event, Session};
use crate::Edit;

/// Start-up code that runs for longer than this, constructors and all, is taken never to reach `main`.
const MAX_START_UP_INSTRUCTIONS: u64 = 1 << 20;

impl Session<'_> {
    /// Runs the start-up code of a whole program, up to the first instruction of `main`. A program that starts at an
    /// instruction of its own stays where it is.
    pub fn run_to_main(&mut self) {
        let Some(main) = self.main().filter(|_| self.image.is_library(self.cpu().pc)) else { return };
        while self.cpu().pc != main && self.counts().instructions < MAX_START_UP_INSTRUCTIONS {
            if self.counts().instructions == 0 && self.image.own_entry.is_some() {
                // Nothing in the stub is counted, so it cannot be stepped by count.
                let stop = self.run_machine(1);
                self.handle(stop);
                if self.has_ended() {
                    return;
                }
            } else if !matches!(self.run_for(1), Event::Tick | Event::Violation) {
                return;
            }
        }
        self.machine.guest.calls.watch_return();
    }

    /// Gives a register a value, which the checks take as written.
    pub fn set_register(&mut self, register: Resource, value: u32) {
        self.apply(&Edit::Register(register, value));
    }

    /// Writes memory, even if the program may not. The checks take it as written. Returns whether the place exists.
    pub fn set_memory(&mut self, address: u32, bytes: &[u8]) -> bool {
        self.apply(&Edit::Memory(address, bytes.to_vec()))
    }

    /// Returns what a register held when `main` returned, after [`Self::run_to_main`], or else what it holds now.
    pub fn final_register(&self, register: Resource) -> u32 {
        self.guest().calls.returned.as_deref().unwrap_or(self.cpu()).resource(register)
    }

    /// Explains a call that has failed, if the function or one that it calls can run on past its last line.
    pub fn missing_return(&self) -> Option<Diagnostic> {
        let call = self.call.as_ref()?;
        self.missing_return_in(call.function, &call.entries)
    }

    /// Is like [`Self::missing_return`], for any `function`. `entries` are where other functions are known to start.
    pub fn missing_return_in(&self, function: u32, entries: &[u32]) -> Option<Diagnostic> {
        self.scene(function).missing_return(function, entries)
    }

    pub(super) fn main(&self) -> Option<u32> {
        self.image.own_entry.or_else(|| Some(self.image.symbol("main")?.address))
    }
}
