//! Running a program under control, forwards and backwards (`docs/debugging.md`).
//!
//! A run is deterministic, so a moment of it is just a number, its *position*: how many instructions have been reached.
//! Checkpoints are made along the way, and the user's own changes are logged. To go back, the program runs again from
//! a checkpoint (`replay`), once to find the last moment that suits, and once more to stop there.

mod expression;
mod gdb;
mod history;
mod replay;
mod stops;
mod variables;

use std::time::Duration;

use mipskit_assembler::Image;
use mipskit_isa::{Reg, Resource};

pub use self::expression::{Expression, Inspector, Value};
pub use self::gdb::serve_gdb;
use self::history::History;
pub use self::stops::{Breakpoint, Condition, Goal, RegisterChange, Watchpoint};
pub(crate) use self::stops::{Hit, Pace, Stops};
pub use self::variables::Variables;
use crate::{Checks, Config, Event, Guest, Host, Output, Run, Session, Wanted};

/// The position of the first instruction.
const START: u64 = 1;
/// A running program pauses at each multiple of this position, so that the user can interrupt it.
const INSTRUCTIONS_PER_TICK: u64 = 1 << 18;

/// A change that the user makes to the program.
#[derive(Clone, Debug)]
pub enum Edit {
    Register(Resource, u32),
    FloatStatus(u32),
    Jump(u32),
    /// A jump that begins an activation. Its return to `$ra` is a breakpoint, though no code need be there.
    Call(u32),
    /// Writes bytes at an address, which may be that of code.
    Memory(u32, Vec<u8>),
}

impl Edit {
    /// Returns whether it leads to another instruction, and so to the next position.
    fn moves(&self) -> bool {
        matches!(self, Self::Jump(_) | Self::Call(_))
    }
}

/// Why the program stands still.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pause {
    Goal,
    Breakpoint,
    /// The next instruction accesses the watched bytes.
    Watchpoint(Watchpoint),
    /// Going forward, the change has just been made. Going back, the next instruction makes it.
    Register(RegisterChange),
    /// A check has failed, and its message is in the output.
    Violation,
    /// Nothing has happened for a while, in either direction. The caller can now look for an interruption.
    Tick,
    NeedsInput(Wanted),
    Sleep(Duration),
    /// Going back found nothing before the first instruction.
    Start,
    Ended,
}

impl Pause {
    /// Returns whether the program has only paused for a moment, so that the same command should be given again.
    pub fn is_under_way(&self) -> bool {
        matches!(self, Self::Tick | Self::NeedsInput(_) | Self::Sleep(_))
    }
}

/// An activation, as a backtrace shows it.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The number of activations inside this one.
    pub number: usize,
    /// The address of the next instruction, or of the call that is under way.
    pub address: u32,
    /// The activation's part of the stack.
    pub bytes: std::ops::Range<u32>,
}

impl Frame {
    fn innermost(guest: &Guest) -> Self {
        Self { number: 0, address: guest.cpu.pc, bytes: guest.cpu.get(Reg::SP)..guest.calls.current().stack_pointer }
    }
}

/// What is known of a word of the stack.
#[derive(Clone, Copy, Debug, Default)]
pub struct StackWord {
    pub is_unwritten: bool,
    /// The instruction that last stored here.
    pub writer: Option<u32>,
    /// The register that was saved here.
    pub saved: Option<Resource>,
}

pub struct Debugger<'a> {
    session: Session<'a>,
    history: History<'a>,
    /// The user's changes in order, each with the position at which it was made.
    edits: Vec<(u64, Edit)>,
    /// The instruction at the current position has yet to begin.
    is_before_instruction: bool,
    first_stack_pointer: u32,
    /// The number of instructions that the next search looks back over.
    search_length: u64,
}

impl<'a> Debugger<'a> {
    /// Stands before the first instruction. If the program does not load, `host` has been told why.
    pub fn start(image: &'a Image, config: &'a Config, host: &mut dyn Host) -> Result<Self, Box<Run>> {
        let mut session = Session::start(image, config, host)?;
        session.stops().line_starts = stops::line_starts(image).collect();
        let mut debugger = Self {
            history: History::new(&mut session),
            first_stack_pointer: session.cpu().get(Reg::SP),
            session,
            edits: Vec::new(),
            is_before_instruction: false,
            search_length: replay::NEAR,
        };
        debugger.step();
        debugger.session.show_output(host);
        Ok(debugger)
    }

    pub fn session(&self) -> &Session<'a> {
        &self.session
    }

    /// Returns how many instructions have been reached, the next one included.
    pub fn position(&self) -> u64 {
        self.session.position()
    }

    fn stops(&mut self) -> &mut Stops {
        self.session.stops()
    }

    /// See [`Session::push_input`].
    pub fn push_input(&mut self, bytes: &[u8]) {
        self.session.push_input(bytes);
    }

    /// See [`Session::forget_unread_input`].
    pub fn forget_unread_input(&mut self) -> u64 {
        self.session.forget_unread_input()
    }

    pub fn end_input(&mut self) {
        self.session.end_input();
    }

    /// See [`Session::take_output`]. Going back adds nothing to it.
    pub fn take_output(&mut self) -> Vec<Output> {
        self.session.take_output()
    }

    /// Shows the output so far on `host`, and then does there what `pause` asks for.
    pub fn attend(&mut self, pause: &Pause, host: &mut dyn Host) {
        let event = match *pause {
            Pause::Tick => Event::Tick,
            Pause::NeedsInput(wanted) => Event::NeedsInput(wanted),
            Pause::Sleep(time) => Event::Sleep(time),
            _ => {
                self.session.show_output(host);
                return host.suspend();
            }
        };
        self.session.attend(event, host);
    }

    /// Lets the program run freely to its end.
    pub fn detach(mut self, host: &mut dyn Host) -> Run {
        self.session.remove_stops();
        self.session.run_to_end(host);
        self.finish()
    }

    pub fn finish(self) -> Run {
        self.session.finish()
    }

    /// Replaces all breakpoints, watchpoints and watched registers.
    pub fn set_stops(
        &mut self,
        breakpoints: impl IntoIterator<Item = Breakpoint>,
        watchpoints: Vec<Watchpoint>,
        registers: &[Resource],
    ) {
        let registers = registers.iter().map(|&register| (register, self.session.cpu().resource(register))).collect();
        let stops = self.stops();
        (stops.watchpoints, stops.registers) = (watchpoints, registers);
        stops.breakpoints.clear();
        for Breakpoint { address, condition } in breakpoints {
            stops.breakpoints.entry(address).or_default().push(condition);
        }
    }

    /// Returns the first instruction of each stretch of code that came from one line, in no order.
    pub fn line_starts(&mut self) -> impl Iterator<Item = u32> {
        self.stops().line_starts.iter().copied()
    }

    /// Makes a change, and returns whether the place exists.
    pub fn edit(&mut self, edit: Edit) -> bool {
        self.interrupt();
        let (exists, position) = (self.apply(&edit), self.position());
        if exists {
            let moves = edit.moves();
            self.edits.push((position, edit));
            if moves {
                self.step();
            }
        }
        exists
    }

    /// Returns the instruction to show: the next one, or after a fault the one that caused it.
    pub fn address(&self) -> u32 {
        let session = self.session();
        session.culprit().filter(|_| session.has_ended() && !self.has_exited()).unwrap_or(session.cpu().pc)
    }

    pub fn has_exited(&self) -> bool {
        self.session().has_ended() && self.session().report().outcome == crate::Outcome::Exit
    }

    /// Returns the activations, starting with the innermost.
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        let session = self.session();
        let activations = session.guest().calls.activations().rev().map(|call| (call.call, call.stack_pointer));
        let mut inner = (self.address(), session.cpu().get(Reg::SP));
        activations.chain([(0, self.first_stack_pointer)]).enumerate().map(move |(number, outer)| {
            let (address, stack_pointer) = std::mem::replace(&mut inner, outer);
            Frame { number, address, bytes: stack_pointer..outer.1 }
        })
    }

    /// Runs at least one instruction, and on towards `goal`, a breakpoint, a watchpoint, a violation or the end.
    pub fn forward(&mut self, goal: Option<Goal>) -> Pause {
        self.forward_up_to(goal, u64::MAX)
    }

    /// Is like [`Self::forward`], but returns [`Pause::Tick`] only when it has run exactly `max_instructions`, or when
    /// there is output to take.
    pub fn forward_for(&mut self, goal: Option<Goal>, max_instructions: u64) -> Pause {
        let end = self.position().saturating_add(max_instructions);
        loop {
            let pause = self.forward_up_to(goal, end);
            // Output must be taken as it gathers, or a flood would fill the host's memory.
            if pause != Pause::Tick || self.position() >= end || self.session.is_output_due() {
                return pause;
            }
        }
    }

    fn forward_up_to(&mut self, goal: Option<Goal>, end: u64) -> Pause {
        (self.stops().goal, self.search_length) = (goal, replay::NEAR);
        let pause = self.run_up_to(end);
        if pause == Pause::Violation {
            self.settle_at_violation();
        }
        if !pause.is_under_way() && (self.is_before_instruction || self.session.has_ended()) {
            self.prepare_to_go_back();
        }
        pause
    }

    /// Runs one instruction, whatever stops there are. It falls short only at the end, or for want of input.
    pub fn step(&mut self) {
        self.run_to(self.position() + 1);
    }

    /// Stops between two instructions, after a pause that [is under way](Pause::is_under_way). An instruction that is
    /// waiting for input is taken back.
    pub fn interrupt(&mut self) {
        if !self.is_before_instruction && !self.session.has_ended() {
            self.step();
        }
        match self.is_before_instruction {
            _ if self.session.has_ended() => {}
            true => self.prepare_to_go_back(),
            false => self.go_back_to(self.position()),
        }
    }

    /// Starts again with the same input, but without the user's changes, and with the files as they are now.
    pub fn restart(&mut self) {
        self.edits.clear();
        self.go_back_to(START);
        self.session.forget_the_future();
    }

    fn pause_for(&mut self, hit: Hit) -> Pause {
        match hit {
            Hit::Breakpoint => Pause::Breakpoint,
            Hit::Watchpoint(index) => Pause::Watchpoint(self.stops().watchpoints[index].clone()),
            Hit::Register(change) => Pause::Register(change),
            Hit::Goal => Pause::Goal,
            Hit::Pause => Pause::Tick,
        }
    }

    /// Runs until anything happens, no further than the position `end`, and makes a checkpoint if one is due.
    fn run_up_to(&mut self, end: u64) -> Pause {
        let (next, is_due) = (self.position() + 1, self.history.is_due(&self.session));
        self.stops().pause_at = if is_due { next } else { end.min(next.next_multiple_of(INSTRUCTIONS_PER_TICK)) };
        let event = self.session.run_for(u64::MAX);
        let hit = self.stops().hit.take();
        self.is_before_instruction = hit.is_some();
        if is_due {
            self.add_checkpoint();
        }
        match event {
            Event::Stopped => self.pause_for(hit.expect("only a hit stops a session")),
            Event::Tick => Pause::Tick,
            Event::NeedsInput(wanted) => Pause::NeedsInput(wanted),
            Event::Sleep(time) => Pause::Sleep(time),
            Event::Violation => Pause::Violation,
            Event::Ended => Pause::Ended,
        }
    }

    fn add_checkpoint(&mut self) {
        if self.is_before_instruction && !self.session.has_ended() {
            let Stops { position, landing, .. } = *self.stops();
            self.history.add(position, landing, &mut self.session);
        }
    }

    fn run_to(&mut self, position: u64) {
        while self.position() < position && !matches!(self.run_up_to(position), Pause::Ended | Pause::NeedsInput(_)) {}
    }

    /// A call or return is judged after it and its delay slot have run, but the place to look around is just before it.
    fn settle_at_violation(&mut self) {
        let is_jump = self.session.report().violations.last().is_some_and(|last| Checks::CALLS.contains(last.kind));
        if is_jump {
            let known = self.session.known_violations();
            self.go_back_to(self.position() - u64::from(self.session.image().delay_slots));
            self.session.remember_violations(known);
        } else if self.session.has_reached_instruction() {
            self.is_before_instruction = true;
        } else {
            self.step();
        }
    }

    /// A change that the user makes to a watched register is no reason to stop.
    fn apply(&mut self, edit: &Edit) -> bool {
        let exists = self.session.apply(edit);
        let cpu = self.session.cpu().clone();
        self.stops().register_change(&cpu);
        exists
    }
}
