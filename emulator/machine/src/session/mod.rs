//! One run of a program, from loading to report: the loop that lets the machine run, and deals with whatever stops it.
//!
//! A session holds all the state of its run and never waits. It runs for as many instructions as it is told, and comes
//! back sooner when it needs input or has something to show. Only the image and the configuration, which nothing
//! changes, are borrowed.

mod call;
mod case;
mod control;
mod devices;
mod events;
mod hosting;
mod inspect;
mod snapshot;
mod watcher;

use std::time::Duration;

use mipskit_assembler::{Behaviour, Image};
use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Class, Instruction, Reg, Resource};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

pub use self::call::CallSetup;
pub use self::hosting::CLOSED_PIPE_STATUS;
pub use self::snapshot::Snapshot;
use self::watcher::Watcher;
use crate::OutOfMemory;
use crate::shadow::{Shadow, start_quarantine};
use crate::system::{self, AddressSpace, Console, Namespace, System};
use crate::{
    Activation, Check, Config, Cpu, Guest, Host, Machine, Memory, Outcome, Picture, Profile, Report, Stop, Unobserved,
    Wanted, Watch, messages,
};

/// What a run leaves behind.
#[derive(Clone, Debug)]
pub struct Run {
    pub report: Report,
    /// This is present if the configuration asked for `profile` or `call_paths`, and the program loaded.
    pub profile: Option<Profile>,
    /// What the bitmap display showed at the end, if the configuration has one and the program loaded.
    pub screen: Option<Picture>,
}

/// Runs a program to its end.
pub fn run(image: &Image, config: &Config, host: &mut dyn Host) -> Run {
    match Session::start(image, config, host) {
        Ok(mut session) => {
            session.run_to_end(host);
            session.finish()
        }
        Err(run) => *run,
    }
}

/// Why [`Session::run_for`] came back. After any of them there may be output to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The instructions have run, or there is output that should be shown now.
    Tick,
    /// The program cannot go on until input has been pushed or ended.
    NeedsInput(Wanted),
    /// A program on a live host has asked to sleep. Its own clock has moved on already.
    Sleep(Duration),
    /// A violation has been reported, and the program can go on.
    Violation,
    /// A debugger has stopped the program, before the instruction at the program counter.
    Stopped,
    Ended,
}

pub struct Session<'a> {
    image: &'a Image,
    config: &'a Config,
    behaviour: &'a Behaviour,
    machine: Machine<'a>,
    system: System<'a>,
    watch: Watch<Watcher<'a>>,
    progress: Progress,
    /// The call that the session runs in place of the whole program.
    call: Option<CallSetup>,
    has_warned_of_fallback: bool,
    /// Snapshots may exist, so the logs that they replay from must stay.
    is_recording: bool,
    /// While this is set, output and messages are dropped, as they should be while a replay repeats them.
    pub is_muted: bool,
}

/// What the session itself knows of the run so far. It is part of a snapshot.
#[derive(Clone)]
struct Progress {
    report: Report,
    has_ended: bool,
    has_run_off_the_end: bool,
    /// The instruction that the last violation or fault was about.
    culprit: Option<u32>,
    /// The activation that broke a rule by its return, with the count of instructions then.
    offender: Option<(Activation, u64)>,
    /// Each check is reported once for a place in the source, and once more if it was tolerated there at first.
    reported: FxHashSet<(Check, String, u32, bool)>,
    /// The values that the last instruction loaded, under SPIM's delayed loads.
    arriving: SmallVec<[(Resource, u32); 2]>,
    /// The program has found too little input, and the caller has not been told yet.
    wanted: Option<Wanted>,
    /// The address of a `syscall` that has been counted, but found too little input to complete.
    waiting_call: Option<u32>,
    system_calls: u64,
}

impl<'a> Session<'a> {
    /// Loads the program. If that fails, `host` has been told why.
    pub fn start(image: &'a Image, config: &'a Config, host: &mut dyn Host) -> Result<Self, Box<Run>> {
        Self::open(image, config, host, None)
    }

    /// Loads the program to run just one call. When that returns, the outcome is an exit with status 0.
    pub fn start_call(
        image: &'a Image,
        config: &'a Config,
        host: &mut dyn Host,
        call: &CallSetup,
    ) -> Result<Self, Box<Run>> {
        let mut session = Self::open(image, config, host, Some(call))?;
        if let Some(offset) = call.link_offset {
            session.machine.guest.calls.note_link(session.cpu().get(Reg::SP) + offset);
        }
        session.machine.enter(call.function, &mut session.watch.observer);
        Ok(session)
    }

    fn open(
        image: &'a Image,
        config: &'a Config,
        host: &mut dyn Host,
        call: Option<&CallSetup>,
    ) -> Result<Self, Box<Run>> {
        let mut console = Console::new(config.limits.output);
        console.is_live = host.is_live();
        let file_system = host.file_system(&config.allowed_folders);
        let mut refuse = |diagnostic: Diagnostic, report: fn(&[Diagnostic]) -> Report| {
            let report = report(std::slice::from_ref(&diagnostic));
            host.diagnose(diagnostic);
            Box::new(Run { report, profile: None, screen: None })
        };
        let file_system = file_system.map_err(|why| refuse(Diagnostic::error(why), Report::of_errors))?;
        let names = Namespace::new(file_system, config.is_dry_run);
        system::check_display(image, config).map_err(|why| refuse(Diagnostic::error(why), Report::of_errors))?;
        let too_large = |_| refuse(messages::too_large(config.limits.memory), |_| Report::new(Outcome::Limit));
        let (machine, space, shadow) = load(image, config, call).map_err(too_large)?;
        let behaviour = config.behaviour_of(image);
        Ok(Self {
            image,
            config,
            behaviour,
            machine,
            system: System::new(image, config, console, names, space),
            watch: Watch::new(Watcher { shadow, stops: None }),
            progress: Progress {
                report: Report::new(Outcome::Exit),
                has_ended: false,
                has_run_off_the_end: false,
                culprit: None,
                offender: None,
                system_calls: 0,
                reported: FxHashSet::default(),
                arriving: SmallVec::new(),
                wanted: None,
                waiting_call: None,
            },
            call: call.cloned(),
            has_warned_of_fallback: false,
            is_recording: false,
            is_muted: false,
        })
    }

    /// Runs at most so many instructions. How a run is cut into such pieces changes nothing about it.
    pub fn run_for(&mut self, instructions: u64) -> Event {
        let deadline = self.machine.counts().instructions.saturating_add(instructions);
        let had_polled = self.system.console.has_polled;
        let unshown = self.is_muted.then(|| self.take_output());
        let event = loop {
            if let Some(event) = self.pending_event(deadline) {
                break event;
            }
            let violations = self.progress.report.violations.len();
            self.advance(deadline);
            match () {
                () if self.progress.has_ended => break Event::Ended,
                () if self.progress.report.violations.len() > violations => break Event::Violation,
                // A host that learns of the first poll can start to hand over keys.
                () if self.system.console.is_due() || self.system.console.has_polled != had_polled => {
                    break self.pending_event(deadline).unwrap_or(Event::Tick);
                }
                () => {}
            }
        };
        if let Some(unshown) = unshown {
            self.system.console.queue = unshown;
        }
        event
    }

    /// Runs about so many instructions. To stop at an exact count, the slower engines would have to take over.
    fn run_for_about(&mut self, instructions: u64) -> Event {
        self.machine.rest_at = self.machine.counts().instructions + instructions;
        let event = self.run_for(u64::MAX);
        self.machine.rest_at = u64::MAX;
        event
    }

    fn pending_event(&mut self, deadline: u64) -> Option<Event> {
        let sleep = std::mem::take(&mut self.system.clock.pending_sleep);
        match self.progress.wanted.take() {
            _ if self.progress.has_ended => Some(Event::Ended),
            Some(wanted) => Some(Event::NeedsInput(wanted)),
            None if self.system.console.is_live && !sleep.is_zero() => Some(Event::Sleep(sleep)),
            None if self.watch.observer.stops.as_ref().is_some_and(|stops| stops.hit.is_some()) => Some(Event::Stopped),
            None if self.progress.waiting_call.is_some() => None,
            None => (self.machine.counts().instructions >= deadline.min(self.machine.rest_at)).then_some(Event::Tick),
        }
    }

    /// Lets the machine run until it stops or the count of instructions reaches `deadline`, and deals with that.
    fn advance(&mut self, deadline: u64) {
        if let Some(address) = self.progress.waiting_call.take() {
            return self.system_call(address);
        }
        match self.attend_devices() {
            Ok(next_event) => {
                let deadline = deadline.min(next_event);
                let stop = if self.behaviour.delayed_loads {
                    self.step_with_delayed_loads()
                } else {
                    self.run_machine(deadline.saturating_sub(self.machine.counts().instructions).max(1))
                };
                self.handle(stop);
            }
            Err(wanted) => self.halt(self.cpu().pc, wanted.into()),
        }
    }

    fn run_machine(&mut self, max_instructions: u64) -> Stop {
        match self.watch.observer.stops {
            Some(_) => self.run_under_control(max_instructions),
            None => self.run_observed(max_instructions),
        }
    }

    /// Runs the machine with the session's observer, or with none if that has nothing to do.
    fn run_observed(&mut self, max_instructions: u64) -> Stop {
        self.machine.pause_after(max_instructions);
        let stop = if self.watch.observer.is_idle() {
            self.machine.run(&mut Watch::new(Unobserved))
        } else {
            self.machine.run(&mut self.watch)
        };
        self.warn_of_fallback();
        stop
    }

    fn warn_of_fallback(&mut self) {
        if let Some(reason) = self.machine.fallback()
            && !std::mem::replace(&mut self.has_warned_of_fallback, true)
        {
            let warning = Diagnostic::warning(format!("`--engine jit` is using the interpreter, because {reason}"));
            self.system.console.diagnose(warning.note("the results are the same, but the run is slower"));
        }
    }

    /// On the first MIPS processors, the instruction after a load still saw the register's old value.
    fn step_with_delayed_loads(&mut self) -> Stop {
        self.machine.note_fallback("delayed loads are run one instruction at a time");
        let instruction = self.memory().word(self.cpu().pc).ok().and_then(Instruction::decode);
        let loaded =
            instruction.filter(|load| load.op.class() == Class::Load).map(Instruction::writes).unwrap_or_default();
        let mut values: SmallVec<_> = loaded.iter().map(|register| (register, self.cpu().resource(register))).collect();
        let before = self.machine.counts().instructions;
        let stop = self.run_machine(1);
        if self.machine.counts().instructions > before {
            let cpu = &mut self.machine.guest.cpu;
            for (register, value) in &mut values {
                let old = std::mem::replace(value, cpu.resource(*register));
                cpu.set_resource(*register, old);
            }
            for (register, value) in std::mem::replace(&mut self.progress.arriving, values) {
                cpu.set_resource(register, value);
            }
        }
        stop
    }

    pub fn finish(mut self) -> Run {
        let profile = (self.config.profile || self.config.call_paths).then(|| self.machine.profile());
        Run { report: self.report(), profile, screen: self.screen() }
    }

    /// Returns the report of the run so far.
    pub fn report(&self) -> Report {
        let crate::Counts { instructions, cycles, loads, stores, stalls } = self.machine.counts();
        let max_stack_bytes = Some(self.machine.max_stack_bytes());
        self.machine.meter.add_statistics(Report {
            instructions,
            cycles,
            loads,
            stores,
            stalls,
            max_stack_bytes,
            digits: self.digits(),
            ..self.progress.report.clone()
        })
    }

    pub fn counts(&self) -> crate::Counts {
        self.machine.counts()
    }

    pub fn image(&self) -> &'a Image {
        self.image
    }

    pub fn guest(&self) -> &Guest<'a> {
        &self.machine.guest
    }

    pub fn cpu(&self) -> &Cpu {
        &self.machine.guest.cpu
    }

    pub fn memory(&self) -> &Memory {
        &self.machine.guest.memory
    }

    pub fn has_ended(&self) -> bool {
        self.progress.has_ended
    }

    /// Returns whether the program ended, as SPIM and MARS allow, by going past its last instruction.
    pub fn has_run_off_the_end(&self) -> bool {
        self.progress.has_run_off_the_end
    }

    /// Returns whether the function given to [`Self::start_call`] has returned.
    pub fn has_returned(&self) -> bool {
        self.call.is_some() && self.cpu().pc == call::RETURN_POINT
    }
}

fn load<'a>(
    image: &'a Image,
    config: &'a Config,
    call: Option<&CallSetup>,
) -> Result<(Machine<'a>, AddressSpace, Option<Shadow<'a>>), OutOfMemory> {
    let (mut cpu, mut memory, space) = system::load(image, config)?;
    let given = match call {
        Some(call) => call.apply(image, &mut cpu, &mut memory)?,
        None => system::argument_registers(config.behaviour_of(image)),
    };
    if config.checks.contains(Check::Heap) {
        start_quarantine(image, &mut memory, config.limits.memory);
    }
    let machine = Machine::new(image, config, cpu, memory);
    let mut shadow =
        config.checks.needs_shadow().then(|| Shadow::new(image, config, &machine.guest, space.stack.clone(), given));
    match (&mut shadow, call) {
        (Some(shadow), Some(call)) => {
            call.guard(shadow, image, config, machine.guest.cpu.get(Reg::SP), space.heap.start)
        }
        (Some(shadow), None) if config.lenient => shadow.tolerate_initial_zeros(),
        _ => {}
    }
    Ok((machine, space, shadow))
}
