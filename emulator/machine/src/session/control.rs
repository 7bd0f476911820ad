//! Lets a debugger or a trace stop a session, look at it and change it.

use std::ops::Range;

use mipskit_isa::{Instruction, Reg};
use rustc_hash::FxHashSet;

use super::{Event, Session};
use crate::debug::{Edit, Pace, StackWord, Stops};
use crate::machine::Leash;
use crate::messages::value_text;
use crate::shadow::Facts;
use crate::{Activation, Check, Host, Stop, Violation};

pub(crate) struct KnownViolations(Vec<Violation>, FxHashSet<(Check, String, u32, bool)>);

impl Session<'_> {
    /// Runs one instruction. The first call only reaches the first instruction.
    pub fn step(&mut self, host: &mut dyn Host) {
        self.machine.note_fallback("a trace watches each instruction");
        let stops = self.stops();
        (stops.pause_at, stops.hit) = (stops.position + 1, None);
        while !matches!(self.run_slice(host), Event::Stopped | Event::Ended) {}
    }

    /// Runs on, and returns whether it stopped for a violation and can go on.
    pub fn run_to_violation(&mut self, host: &mut dyn Host) -> bool {
        loop {
            match self.run_slice(host) {
                Event::Violation => return true,
                Event::Ended => return false,
                Event::Tick | Event::NeedsInput(_) | Event::Sleep(_) | Event::Stopped => {}
            }
        }
    }

    /// Returns the instruction that the last violation or fault was about.
    pub fn culprit(&self) -> Option<u32> {
        self.progress.culprit
    }

    /// Returns the activation whose return has just broken a rule. It is no longer on the stack of activations.
    pub fn returned_offender(&self) -> Option<Activation> {
        self.progress.offender.filter(|&(_, when)| when == self.counts().instructions).map(|(activation, _)| activation)
    }

    /// Returns the cycles so far as a profile counts them, without those that would drain the pipeline.
    pub fn elapsed_cycles(&self) -> u64 {
        self.machine.meter.totals.cycles
    }

    /// Writes a word as messages show it: a number, or an address with its name.
    pub fn value_text(&self, word: u32) -> String {
        value_text(self.image, self.memory(), word)
    }

    /// Returns the address at which the next instruction loads or stores, if it does.
    pub fn data_address(&self) -> Option<u32> {
        let facts = Facts::of(self.cpu().pc, Instruction::decode(self.memory().word(self.cpu().pc).ok()?)?);
        (facts.bytes > 0).then(|| facts.address(self.cpu()))
    }

    pub fn stack(&self) -> Range<u32> {
        self.system.space.stack.clone()
    }

    /// Returns the addresses to which `$fp` has been pushed and not yet popped, in descending order. Only a convention
    /// with a control link has any.
    pub fn control_links(&self) -> &[u32] {
        &self.guest().calls.links
    }

    pub fn heap(&self) -> Range<u32> {
        self.system.space.heap.clone()
    }

    /// Describes the shadow of the registers, the stack and `memory`, for tests that compare the engines.
    #[doc(hidden)]
    pub fn describe_shadow(&self, memory: Range<u32>) -> Option<String> {
        self.watch.observer.shadow.as_ref().map(|shadow| shadow.describe(self.cpu(), memory))
    }

    /// Returns what the shadow checks know of a word of the stack. Without them, nothing is known.
    pub fn stack_word(&self, address: u32) -> StackWord {
        self.watch.observer.shadow.as_ref().map(|shadow| shadow.stack_word(address)).unwrap_or_default()
    }

    /// Returns the address of the branch, if the next instruction is in its delay slot.
    pub(crate) fn delayed_branch(&self) -> Option<u32> {
        self.machine.delayed_branch()
    }

    /// Runs at most so many instructions, at the pace that the debugger's stops allow.
    pub(super) fn run_under_control(&mut self, max_instructions: u64) -> Stop {
        let (had_reached, before) = (self.has_reached_instruction(), self.counts().instructions);
        let stops = self.watch.observer.stops.as_ref().expect("the session is under control");
        match stops.pace(&self.machine.guest, had_reached) {
            // The instructions of SPIM's stub have positions, but are not counted.
            _ if self.machine.stub_until.is_some() => self.run_observed(1),
            Pace::Watched { instructions } => self.run_observed(max_instructions.min(instructions)),
            Pace::Free { instructions, min_depth, heeds_breakpoints } => {
                let mut stops = self.watch.observer.stops.take().expect("the session is under control");
                self.machine.set_breakpoints(stops.breakpoints.keys().copied());
                self.machine.leash = Leash { min_depth, heeds_breakpoints };
                let stop = self.run_observed(max_instructions.min(instructions));
                self.machine.leash = Leash::default();
                stops.position += self.counts().instructions - before + u64::from(self.has_reached_instruction());
                stops.position -= u64::from(had_reached);
                self.watch.observer.stops = Some(stops);
                stop
            }
        }
    }

    /// Returns whether the instruction at the program counter has been reached, and so has the current position.
    pub(crate) fn has_reached_instruction(&self) -> bool {
        self.machine.announced
    }

    pub(crate) fn position(&self) -> u64 {
        self.watch.observer.stops.as_ref().map_or(0, |stops| stops.position)
    }

    /// Estimates the nanoseconds that all running has taken so far, replays included.
    pub(crate) fn effort(&self) -> u64 {
        self.machine.effort
    }

    /// Puts the session under a debugger's control, if it is not yet.
    pub(crate) fn stops(&mut self) -> &mut Stops {
        self.watch.observer.stops.get_or_insert_default()
    }

    pub(crate) fn remove_stops(&mut self) {
        self.watch.observer.stops = None;
    }

    /// Returns whether a new run of the program would find the world as this run found it.
    pub fn is_repeatable(&self) -> bool {
        !self.system.has_changed_files()
    }

    /// Returns the violations so far, for [`Self::remember_violations`].
    pub(crate) fn known_violations(&self) -> KnownViolations {
        KnownViolations(self.progress.report.violations.clone(), self.progress.reported.clone())
    }

    /// Keeps violations from a later moment in the report, so that they are not reported again when they recur.
    pub(crate) fn remember_violations(&mut self, known: KnownViolations) {
        KnownViolations(self.progress.report.violations, self.progress.reported) = known;
    }

    /// Makes a change, which the checks take as a write. Returns whether the place exists.
    pub(crate) fn apply(&mut self, edit: &Edit) -> bool {
        let (guest, shadow) = (&mut self.machine.guest, &mut self.watch.observer.shadow);
        match *edit {
            Edit::Register(register, value) => {
                shadow.iter_mut().for_each(|shadow| shadow.define_register(register));
                guest.cpu.set_resource(register, value);
            }
            Edit::FloatStatus(value) => guest.cpu.set_fcsr(value),
            Edit::Jump(address) => self.machine.jump(address),
            Edit::Call(address) => {
                self.stops().landing = Some(self.cpu().get(Reg::RA));
                self.machine.enter(address, &mut self.watch.observer);
            }
            Edit::Memory(address, ref bytes) => {
                if guest.memory.poke(address, bytes).is_err() {
                    return false;
                }
                shadow.iter_mut().for_each(|shadow| shadow.define(address..address.saturating_add(bytes.len() as u32)));
            }
        }
        true
    }
}
