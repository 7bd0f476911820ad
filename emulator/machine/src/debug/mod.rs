//! Running a program under control, forwards and backwards (`docs/debugging.md`).
//!
//! A run is deterministic, so a moment of it is just a number, its *position*: how many instructions have been reached.
//! Snapshots are taken along the way, and the user's own changes are logged. To go back, the program runs again in
//! silence from the nearest snapshot, once to find the last moment that suits, and once more to stop there.

mod expression;
mod gdb;
mod history;
mod stops;
mod variables;

use std::time::Duration;

use mipskit_assembler::Image;
use mipskit_isa::{Reg, Resource};

pub use self::expression::{Expression, Inspector, Value};
pub use self::gdb::serve_gdb;
use self::history::{Checkpoint, History};
pub use self::stops::{Breakpoint, Condition, Goal, RegisterChange, Watchpoint};
pub(crate) use self::stops::{Hit, Stops};
pub use self::variables::Variables;
use crate::{Checks, Config, Event, Guest, Host, Output, Run, Session, Wanted};

/// The position of the first instruction.
const START: u64 = 1;

/// A change that the user makes to the program.
#[derive(Clone, Debug)]
pub enum Edit {
    Register(Resource, u32),
    FloatStatus(u32),
    Jump(u32),
    /// A jump that begins an activation. Its return to `$ra` is a breakpoint, though no code need be there.
    Call(u32),
    /// Even of code.
    Memory(u32, Vec<u8>),
}

impl Edit {
    /// Whether it leads to another instruction, and so to the next position.
    fn moves(&self) -> bool {
        matches!(self, Self::Jump(_) | Self::Call(_))
    }
}

/// Why the program stands still.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pause {
    Goal,
    Breakpoint,
    /// The next instruction is the one that it sees.
    Watchpoint(Watchpoint),
    /// Going forward, the change has just been made. Going back, the next instruction makes it.
    Register(RegisterChange),
    /// Its message is in the output.
    Violation,
    /// Nothing has happened for a while, in either direction: time to ask whether the user is still waiting.
    Tick,
    NeedsInput(Wanted),
    Sleep(Duration),
    /// Going back found nothing before the first instruction.
    Start,
    Ended,
}

impl Pause {
    /// Whether the program has only come up for air, and the same command should be given again.
    pub fn is_under_way(&self) -> bool {
        matches!(self, Self::Tick | Self::NeedsInput(_) | Self::Sleep(_))
    }
}

/// An activation, as a backtrace shows it.
#[derive(Clone, Debug)]
pub struct Frame {
    /// How many calls lie within it.
    pub number: usize,
    /// Of the next instruction, or of the call that is under way.
    pub address: u32,
    /// Its part of the stack.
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
    /// In order, each with the position at which it was made.
    edits: Vec<(u64, Edit)>,
    /// Whether the instruction at the current position has yet to begin.
    is_before_instruction: bool,
    first_stack_pointer: u32,
}

impl<'a> Debugger<'a> {
    /// Stands before the first instruction. If the program does not load, `host` has been told why.
    pub fn start(image: &'a Image, config: &'a Config, host: &mut dyn Host) -> Result<Self, Box<Run>> {
        let mut session = Session::start(image, config, host)?;
        session.stops().line_starts = stops::line_starts(image).collect();
        let (history, first_stack_pointer) = (History::new(session.snapshot()), session.cpu().get(Reg::SP));
        let mut debugger =
            Self { session, history, edits: Vec::new(), is_before_instruction: false, first_stack_pointer };
        debugger.step();
        debugger.session.show_output(host);
        Ok(debugger)
    }

    pub fn session(&self) -> &Session<'a> {
        &self.session
    }

    fn stops(&mut self) -> &mut Stops {
        self.session.stops()
    }

    /// See [`Session::push_input`].
    pub fn push_input(&mut self, bytes: &[u8]) {
        self.session.push_input(bytes);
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
            Pause::NeedsInput(wanted) => Event::NeedsInput(wanted),
            Pause::Sleep(time) => Event::Sleep(time),
            _ => Event::Stopped,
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

    /// The first instruction of each stretch of code that came from one line, in no order.
    pub fn line_starts(&mut self) -> impl Iterator<Item = u32> {
        self.stops().line_starts.iter().copied()
    }

    /// Tells whether the place exists.
    pub fn edit(&mut self, edit: Edit) -> bool {
        self.interrupt();
        let (exists, position) = (self.apply(&edit), self.stops().position);
        if exists {
            let moves = edit.moves();
            self.edits.push((position, edit));
            if moves {
                self.step();
            }
        }
        exists
    }

    /// The instruction to show: the next one, or after a fault the one that caused it.
    pub fn address(&self) -> u32 {
        let session = self.session();
        session.culprit().filter(|_| session.has_ended() && !self.has_exited()).unwrap_or(session.cpu().pc)
    }

    pub fn has_exited(&self) -> bool {
        self.session().has_ended() && self.session().report().outcome == crate::Outcome::Exit
    }

    /// The innermost first.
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
        self.stops().goal = goal;
        let pause = self.run_up_to(u64::MAX);
        if pause == Pause::Violation {
            self.settle_at_violation();
        }
        pause
    }

    /// Runs one instruction, whatever stops there are. It falls short only at the end, or for want of input.
    pub fn step(&mut self) {
        let next = self.stops().position + 1;
        self.run_to(next);
    }

    /// Stops between two instructions, after a pause that [is under way](Pause::is_under_way). An instruction that is
    /// waiting for input is taken back.
    pub fn interrupt(&mut self) {
        if !self.is_before_instruction && !self.session.has_ended() {
            self.step();
        }
        if !self.is_before_instruction && !self.session.has_ended() {
            let position = self.stops().position;
            self.go_to(position);
        }
    }

    /// Goes back towards the last moment that meets `goal`, a breakpoint or a watchpoint. It searches from one snapshot
    /// at a time, and gives [`Pause::Tick`] if there is further to go.
    pub fn backward(&mut self, goal: Option<Goal>) -> Pause {
        // The instruction that ended the program with an exit has run; one that faulted has not.
        let end = self.stops().position + u64::from(self.has_exited());
        let stops = self.stops();
        stops.goal = goal;
        let is_one_instruction = matches!(goal, Some(Goal { is_line: false, depth: u64::MAX }));
        let (position, pause) = if end <= START {
            (START, Pause::Start)
        } else if is_one_instruction && stops.watchpoints.is_empty() {
            (end - 1, Pause::Goal)
        } else {
            // A hit at a checkpoint's own position is seen only by a replay from an earlier one.
            let searched = self.replay(end - 2, end) + 1;
            match self.stops().passed {
                Some((position, hit)) => (position, self.pause_for(hit)),
                None => (searched, if searched == START { Pause::Start } else { Pause::Tick }),
            }
        };
        self.go_to(position);
        pause
    }

    /// Starts again with the same input, but without the user's changes, and with the files as they are now.
    pub fn restart(&mut self) {
        self.edits.clear();
        self.go_to(START);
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

    /// Runs until anything happens, no further than `position`, and makes a checkpoint if one falls due.
    fn run_up_to(&mut self, position: u64) -> Pause {
        let due = self.history.next_due();
        self.stops().pause_at = position.min(due);
        let event = self.session.run_for(u64::MAX);
        let Stops { hit, position, landing, .. } = self.stops();
        let (hit, position, landing) = (hit.take(), *position, *landing);
        self.is_before_instruction = hit.is_some();
        if self.is_before_instruction && position >= due && !self.session.has_ended() {
            let checkpoint = Checkpoint { position, landing, snapshot: self.session.snapshot() };
            self.history.add(checkpoint, || self.session.outdated_page_bytes());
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

    fn run_to(&mut self, position: u64) {
        while self.stops().position < position
            && !matches!(self.run_up_to(position), Pause::Ended | Pause::NeedsInput(_))
        {}
    }

    /// A call or return is judged after it has run, but the place to look around is just before it.
    fn settle_at_violation(&mut self) {
        let (position, reached) = (self.stops().position, self.stops().address);
        let is_jump = self.session.report().violations.last().is_some_and(|last| Checks::CALLS.contains(last.kind));
        if is_jump {
            let known = self.session.known_violations();
            self.go_to(position - u64::from(self.session.culprit() != Some(reached)));
            self.session.remember_violations(known);
        } else if self.session.cpu().pc != reached {
            self.step();
        } else {
            self.is_before_instruction = true;
        }
    }

    fn go_to(&mut self, position: u64) {
        self.edits.retain(|(made, edit)| *made + u64::from(edit.moves()) <= position);
        self.replay(position, position);
    }

    /// Runs again in silence up to `end`, from the last checkpoint that is not after `latest_start`. Gives the position
    /// of that checkpoint.
    fn replay(&mut self, latest_start: u64, end: u64) -> u64 {
        self.history.forget_after(latest_start);
        let Checkpoint { position: start, landing, ref snapshot } = *self.history.latest();
        self.session.restore(snapshot);
        let cpu = self.session.cpu().clone();
        let stops = self.stops();
        stops.register_change(&cpu);
        (stops.position, stops.address, stops.landing) = (start, cpu.pc, landing);
        (stops.replay_end, stops.passed, stops.hit) = (Some(end), None, None);
        (self.session.is_muted, self.is_before_instruction) = (true, start >= START);
        let edits: Vec<_> = self.edits.iter().filter(|(made, _)| (start..=end).contains(made)).cloned().collect();
        for (made, edit) in edits {
            self.run_to(made);
            self.apply(&edit);
        }
        self.run_to(end);
        (self.session.is_muted, self.stops().replay_end) = (false, None);
        start
    }

    /// A change that the user makes to a watched register is no reason to stop.
    fn apply(&mut self, edit: &Edit) -> bool {
        let exists = self.session.apply(edit);
        let cpu = self.session.cpu().clone();
        self.stops().register_change(&cpu);
        exists
    }
}
