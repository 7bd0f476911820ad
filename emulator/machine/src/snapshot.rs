//! The state of a [`Machine`] at one moment. Decoded and translated code is no part of it.

use crate::Cpu;
use crate::calls::{CallStack, Transfer};
use crate::machine::{Machine, Position};
use crate::memory::snapshot::SavedMemory;
use crate::profile::PathRecorder;
use crate::timing::{Meter, Scoreboard};

pub(crate) struct MachineState<'a> {
    cpu: Cpu,
    memory: SavedMemory,
    calls: CallStack<'a>,
    meter: Meter,
    paths: Option<PathRecorder>,
    scoreboard: Scoreboard<'a>,
    delayed: Option<Transfer>,
    announced: bool,
    stub_until: Option<u32>,
    divided_by_zero: bool,
}

impl<'a> Machine<'a> {
    pub(crate) fn save(&mut self) -> MachineState<'a> {
        if self.meter.by_address.is_some() {
            // Part of a profile is counted in the decoded blocks, and reaches the meter when they are dropped.
            self.drop_decoded_code();
        }
        self.resume_stepping();
        self.saved_memory.catch_up(&mut self.guest.memory);
        MachineState {
            cpu: self.guest.cpu.clone(),
            memory: self.saved_memory.clone(),
            calls: self.guest.calls.clone(),
            meter: self.meter.clone(),
            paths: self.paths.clone(),
            scoreboard: self.scoreboard.clone(),
            delayed: self.delayed,
            announced: self.announced,
            stub_until: self.stub_until,
            divided_by_zero: self.divided_by_zero,
        }
    }

    pub(crate) fn restore(&mut self, state: &MachineState<'a>) {
        self.saved_memory.go_back_to(&state.memory, &mut self.guest.memory);
        // The program has not changed its own code here, so no page is to be counted as unsettled.
        let has_other_code = !self.guest.memory.take_changed_code().is_empty();
        if has_other_code || self.meter.by_address.is_some() {
            self.drop_decoded_code();
        }
        // Translated code counts on the violations that had been reported when it was made.
        self.jit.start_again(state.meter.totals.instructions);
        self.guest.cpu = state.cpu.clone();
        self.guest.calls = state.calls.clone();
        self.meter = state.meter.clone();
        self.paths = state.paths.clone();
        self.scoreboard = state.scoreboard.clone();
        self.position = Position::Stepping;
        self.delayed = state.delayed;
        self.announced = state.announced;
        self.stub_until = state.stub_until;
        self.divided_by_zero = state.divided_by_zero;
    }
}
