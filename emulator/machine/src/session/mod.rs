//! One run of a program, from loading to report: the loop that lets the machine run, and deals with whatever stops it.

mod call;
mod control;
mod events;
mod watcher;

use mipskit_assembler::{Behaviour, Image};
use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Class, Instruction, Reg, Resource};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

pub use self::call::CallSetup;
pub use self::events::CLOSED_PIPE_STATUS;
use self::watcher::Watcher;
use crate::OutOfMemory;
use crate::debug::Hit;
use crate::shadow::Shadow;
use crate::system::{self, Console, Files, Host, INSTRUCTIONS_PER_POLL, Space, System, code};
use crate::{Check, Config, Cpu, Guest, Machine, Memory, Outcome, Profile, Report, Stop, Unobserved, Watch, messages};

/// Output is flushed this often, so that a program stuck in a loop still shows what it has printed.
const INSTRUCTIONS_PER_FLUSH: u64 = 1 << 23;

/// What a run leaves behind.
#[derive(Clone, Debug)]
pub struct Run {
    pub report: Report,
    /// If the configuration asked for `profile` or `call_paths`, and the program loaded.
    pub profile: Option<Profile>,
}

/// Runs a program to its end.
pub fn run(image: &Image, config: &Config, host: Host) -> Run {
    let Host { input, output, errors, diagnose } = host;
    match Session::start(image, config, Host { input, output, errors, diagnose }) {
        Ok(mut session) => {
            session.run_to_end();
            session.finish()
        }
        Err(run) => *run,
    }
}

/// Why [`Session::resume`] came back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// One of the [`Stops`], before the instruction at the program counter.
    Hit(Hit),
    /// A violation has been reported, and the program can go on.
    Violation,
    /// Some millions of instructions have run, and nothing has happened.
    Tick,
    Ended,
}

pub struct Session<'a> {
    image: &'a Image,
    config: &'a Config,
    behaviour: &'a Behaviour,
    machine: Machine<'a>,
    system: System<'a>,
    watch: Watch<Watcher<'a>>,
    report: Report,
    has_ended: bool,
    has_run_off_the_end: bool,
    is_one_call: bool,
    /// The instruction that the last violation or fault was about.
    culprit: Option<u32>,
    /// Each check is reported once for a place in the source.
    reported: FxHashSet<(Check, String, u32)>,
    /// The instruction count at which output is next flushed.
    next_flush: u64,
    next_poll: u64,
    /// Under SPIM's delayed loads, what the last instruction loaded.
    arriving: SmallVec<[(Resource, u32); 2]>,
}

impl<'a> Session<'a> {
    /// Loads the program. If that fails, the host has been told why.
    pub fn start(image: &'a Image, config: &'a Config, host: Host<'a>) -> Result<Self, Box<Run>> {
        Self::open(image, config, host, None)
    }

    /// Loads the program to run just one call. When that returns, the outcome is an exit with status 0.
    pub fn start_call(
        image: &'a Image,
        config: &'a Config,
        host: Host<'a>,
        call: &CallSetup,
    ) -> Result<Self, Box<Run>> {
        let mut session = Self::open(image, config, host, Some(call))?;
        if let Some(offset) = call.link_offset {
            session.machine.guest.calls.note_link(session.cpu().get(Reg::SP) + offset);
        }
        session.machine.enter(call.function, &mut session.watch.observer);
        Ok(session)
    }

    fn open(image: &'a Image, config: &'a Config, host: Host<'a>, call: Option<&CallSetup>) -> Result<Self, Box<Run>> {
        let mut console = Console::new(host, config.limits.output);
        let mut refuse = |diagnostic: Diagnostic, report: fn(&[Diagnostic]) -> Report| {
            let report = report(std::slice::from_ref(&diagnostic));
            console.diagnose(diagnostic);
            Box::new(Run { report, profile: None })
        };
        let files = Files::new(&config.allowed_folders, config.is_rehearsal)
            .map_err(|why| refuse(Diagnostic::error(why), Report::of_errors))?;
        let too_large = |_| refuse(messages::too_large(config.limits.memory), |_| Report::new(Outcome::Limit));
        let (machine, space, shadow) = load(image, config, call).map_err(too_large)?;
        let system = System::new(image, config.behaviour_of(image), console, files, space);
        Ok(Self { is_one_call: call.is_some(), ..Self::new(image, config, machine, system, shadow) })
    }

    fn new(
        image: &'a Image,
        config: &'a Config,
        machine: Machine<'a>,
        system: System<'a>,
        shadow: Option<Shadow<'a>>,
    ) -> Self {
        Self {
            image,
            config,
            behaviour: config.behaviour_of(image),
            machine,
            system,
            watch: Watch::new(Watcher { shadow, stops: None }),
            report: Report::new(Outcome::Exit),
            has_ended: false,
            has_run_off_the_end: false,
            is_one_call: false,
            culprit: None,
            reported: FxHashSet::default(),
            next_flush: INSTRUCTIONS_PER_FLUSH,
            next_poll: 0,
            arriving: SmallVec::new(),
        }
    }

    pub fn run_to_end(&mut self) {
        while self.resume() != Event::Ended {}
    }

    /// Runs until there is something to tell. All output so far has then been written.
    pub(crate) fn resume(&mut self) -> Event {
        let mut event = self.pending_event();
        while event.is_none() {
            let violations = self.report.violations.len();
            let stop =
                if self.behaviour.delayed_loads { self.step_with_delayed_loads() } else { self.run_machine(u64::MAX) };
            self.handle(stop);
            let has_warned = self.report.violations.len() > violations && !self.has_ended;
            event = has_warned.then_some(Event::Violation).or_else(|| self.pending_event());
        }
        self.flush();
        if self.has_ended { Event::Ended } else { event.unwrap_or(Event::Tick) }
    }

    fn pending_event(&mut self) -> Option<Event> {
        if self.has_ended {
            return Some(Event::Ended);
        }
        if let Some(hit) = self.watch.observer.stops.as_mut().and_then(|stops| stops.hit.take()) {
            return Some(Event::Hit(hit));
        }
        let instructions = self.machine.counts().instructions;
        (instructions >= self.next_flush).then(|| {
            self.next_flush = instructions + INSTRUCTIONS_PER_FLUSH;
            Event::Tick
        })
    }

    fn run_machine(&mut self, most: u64) -> Stop {
        let instructions = self.machine.counts().instructions;
        let mut deadline = self.next_flush;
        if let Some(handler) = self.image.exception_handler.filter(|_| self.system.coprocessor.expects_interrupts()) {
            if instructions >= self.next_poll && self.machine.delayed_branch().is_none() {
                self.next_poll = instructions + INSTRUCTIONS_PER_POLL;
                if self.system.poll_interrupts(self.machine.counts().cycles) {
                    self.system.coprocessor.raise(code::INTERRUPT, self.cpu().pc, false, None);
                    self.machine.jump(handler);
                }
            }
            deadline = deadline.min(self.next_poll);
        }
        self.machine.pause_after(deadline.saturating_sub(instructions).clamp(1, most));
        if self.watch.observer.is_idle() {
            self.machine.run(&mut Watch::new(Unobserved))
        } else {
            self.machine.run(&mut self.watch)
        }
    }

    /// On the first MIPS processors, the instruction after a load still saw the register's old value.
    fn step_with_delayed_loads(&mut self) -> Stop {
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
            for (register, value) in std::mem::replace(&mut self.arriving, values) {
                cpu.set_resource(register, value);
            }
        }
        stop
    }

    pub fn finish(mut self) -> Run {
        let profile = (self.config.profile || self.config.call_paths).then(|| self.machine.profile());
        Run { report: self.report(), profile }
    }

    /// As things stand.
    pub fn report(&self) -> Report {
        let crate::Counts { instructions, cycles, loads, stores, stalls } = self.machine.counts();
        let max_stack_bytes = Some(self.machine.max_stack_bytes());
        Report { instructions, cycles, loads, stores, stalls, max_stack_bytes, ..self.report.clone() }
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
        self.has_ended
    }

    /// Whether the program ended, as SPIM and MARS allow, by going past its last instruction.
    pub fn has_run_off_the_end(&self) -> bool {
        self.has_run_off_the_end
    }

    /// Whether the function given to [`Self::start_call`] has returned.
    pub fn has_returned(&self) -> bool {
        self.is_one_call && self.cpu().pc == call::RETURN_POINT
    }
}

fn load<'a>(
    image: &'a Image,
    config: &'a Config,
    call: Option<&CallSetup>,
) -> Result<(Machine<'a>, Space, Option<Shadow<'a>>), OutOfMemory> {
    let (mut cpu, mut memory, space) = system::load(image, config)?;
    let given = match call {
        Some(call) => call.apply(image, &mut cpu, &mut memory)?,
        None => system::argument_registers(config.behaviour_of(image)),
    };
    let machine = Machine::new(image, config, cpu, memory);
    let shadow =
        config.checks.needs_shadow().then(|| Shadow::new(image, config, &machine.guest, space.stack.clone(), given));
    Ok((machine, space, shadow))
}
