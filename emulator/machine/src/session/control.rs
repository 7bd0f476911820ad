//! What a debugger or a trace does to a session: stop it, look at it and change it.

use std::ops::Range;

use mipskit_isa::{Instruction, Reg};
use rustc_hash::FxHashSet;

use super::{Event, Session};
use crate::debug::{Edit, StackWord, Stops};
use crate::messages::value_text;
use crate::shadow::Facts;
use crate::{Activation, Check, Host, Violation};

pub(crate) struct KnownViolations(Vec<Violation>, FxHashSet<(Check, String, u32, bool)>);

impl Session<'_> {
    /// Runs one instruction. The first call only reaches the first instruction.
    pub fn step(&mut self, host: &mut dyn Host) {
        let stops = self.stops();
        (stops.pause_at, stops.hit) = (stops.position + 1, None);
        while !matches!(self.run_slice(host), Event::Stopped | Event::Ended) {}
    }

    /// Runs on, and tells whether it stopped for a violation and can go on.
    pub fn run_to_violation(&mut self, host: &mut dyn Host) -> bool {
        loop {
            match self.run_slice(host) {
                Event::Violation => return true,
                Event::Ended => return false,
                Event::Tick | Event::NeedsInput(_) | Event::Sleep(_) | Event::Stopped => {}
            }
        }
    }

    /// The instruction that the last violation or fault was about.
    pub fn culprit(&self) -> Option<u32> {
        self.progress.culprit
    }

    /// The activation whose return has just broken a rule. It is no longer on the stack of activations.
    pub fn returned_offender(&self) -> Option<Activation> {
        self.progress.offender.filter(|&(_, when)| when == self.counts().instructions).map(|(activation, _)| activation)
    }

    /// The cycles so far as a profile counts them, without those that would drain the pipeline.
    pub fn elapsed_cycles(&self) -> u64 {
        self.machine.meter.totals.cycles
    }

    /// A word as messages show it: a number, or an address with its name.
    pub fn value_text(&self, word: u32) -> String {
        value_text(self.image, self.memory(), word)
    }

    /// Where the next instruction loads or stores, if it does.
    pub fn data_address(&self) -> Option<u32> {
        let facts = Facts::of(self.cpu().pc, Instruction::decode(self.memory().word(self.cpu().pc).ok()?)?);
        (facts.bytes > 0).then(|| facts.address(self.cpu()))
    }

    pub fn stack(&self) -> Range<u32> {
        self.system.space.stack.clone()
    }

    /// Under a convention with a control link, where `$fp` has been pushed and not yet popped, in descending order.
    pub fn control_links(&self) -> &[u32] {
        &self.guest().calls.links
    }

    pub fn heap(&self) -> Range<u32> {
        self.system.space.heap.clone()
    }

    /// The state of the shadow checks in words, with that of `memory` outside the stack, for tests that compare the engines.
    #[doc(hidden)]
    pub fn describe_shadow(&self, memory: Range<u32>) -> Option<String> {
        self.watch.observer.shadow.as_ref().map(|shadow| shadow.describe(self.cpu(), memory))
    }

    /// Only the shadow checks know anything.
    pub fn stack_word(&self, address: u32) -> StackWord {
        self.watch.observer.shadow.as_ref().map(|shadow| shadow.stack_word(address)).unwrap_or_default()
    }

    /// If the next instruction is in a delay slot, the address of its branch.
    pub(crate) fn delayed_branch(&self) -> Option<u32> {
        self.machine.delayed_branch()
    }

    /// From the first use on, each instruction is watched.
    pub(crate) fn stops(&mut self) -> &mut Stops {
        self.machine.note_fallback("a debugger or a trace watches each instruction");
        self.watch.observer.stops.get_or_insert_default()
    }

    pub(crate) fn remove_stops(&mut self) {
        self.watch.observer.stops = None;
    }

    /// Whether a new run of the program would find the world as this run found it.
    pub fn is_repeatable(&self) -> bool {
        !self.system.has_changed_files()
    }

    /// The violations so far, for [`Self::remember_violations`].
    pub(crate) fn known_violations(&self) -> KnownViolations {
        KnownViolations(self.progress.report.violations.clone(), self.progress.reported.clone())
    }

    /// Keeps violations from a later moment in the report, so that they are not reported again when they recur.
    pub(crate) fn remember_violations(&mut self, known: KnownViolations) {
        KnownViolations(self.progress.report.violations, self.progress.reported) = known;
    }

    /// Makes a change, which the checks take as a write. Tells whether the place exists.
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
