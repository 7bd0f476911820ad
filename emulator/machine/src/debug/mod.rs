//! Running a program under control, forwards and backwards (`docs/debugging.md`).
//!
//! A run is deterministic, so a moment of it is just a number: how many instructions have been reached. Nothing is
//! saved along the way but the input and the user's own changes. To go back, the program runs again in silence, once to
//! find the last moment that suits, and once more to stop there.

mod gdb;
mod stops;

use mipskit_assembler::Image;
use mipskit_isa::{Reg, Resource};

pub use self::gdb::serve_gdb;
pub use self::stops::{Goal, Watchpoint};
pub(crate) use self::stops::{Hit, Stops};
use crate::session::Event;
use crate::{Checks, Config, Host, Run, Session};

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
    /// The host has been told of it.
    Violation,
    /// Some millions of instructions have run and nothing has happened: time to ask whether the user is still waiting.
    Tick,
    /// Going back found nothing before the first instruction.
    Start,
    /// The program has changed files, so running it again would not be the same.
    Irreversible,
    Ended,
}

/// An activation, as a backtrace shows it.
#[derive(Clone, Debug)]
pub struct Frame {
    /// Of the next instruction, or of the call that is under way.
    pub address: u32,
    /// Its part of the stack.
    pub bytes: std::ops::Range<u32>,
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
    /// Missing only while it is rewound.
    session: Option<Session<'a>>,
    /// In order, each with the position at which it was made.
    edits: Vec<(u64, Edit)>,
    first_stack_pointer: u32,
}

impl<'a> Debugger<'a> {
    /// Stands before the first instruction. If the program does not load, the host has been told why.
    pub fn start(image: &'a Image, config: &'a Config, host: Host<'a>) -> Result<Self, Box<Run>> {
        let mut session = Session::start(image, config, host)?;
        session.console().record();
        session.stops().line_starts = stops::line_starts(image).collect();
        session.step();
        Ok(Self { first_stack_pointer: session.cpu().get(Reg::SP), session: Some(session), edits: Vec::new() })
    }

    pub fn session(&self) -> &Session<'a> {
        self.session.as_ref().expect("rewinding puts it back")
    }

    fn session_mut(&mut self) -> &mut Session<'a> {
        self.session.as_mut().expect("rewinding puts it back")
    }

    fn stops(&mut self) -> &mut Stops {
        self.session_mut().stops()
    }

    /// Lets the program run on freely, if it is to, and gives what the run leaves behind.
    pub fn finish(mut self, runs_on: bool) -> Run {
        if runs_on {
            self.set_stops([], Vec::new());
            while self.forward(None) != Pause::Ended {}
        }
        self.session.expect("rewinding puts it back").finish()
    }

    pub fn set_stops(&mut self, breakpoints: impl IntoIterator<Item = u32>, watchpoints: Vec<Watchpoint>) {
        let stops = self.stops();
        (stops.breakpoints, stops.watchpoints) = (breakpoints.into_iter().collect(), watchpoints);
    }

    /// The first instruction of each stretch of code that came from one line, in no order.
    pub fn line_starts(&mut self) -> impl Iterator<Item = u32> {
        self.stops().line_starts.iter().copied()
    }

    /// Tells whether the place exists.
    pub fn edit(&mut self, edit: Edit) -> bool {
        let (exists, position) = (self.session_mut().apply(&edit), self.stops().position);
        if exists {
            let moves = edit.moves();
            self.edits.push((position, edit));
            if moves {
                self.session_mut().step();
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
        activations.chain([(0, self.first_stack_pointer)]).map(move |outer| {
            let (address, stack_pointer) = std::mem::replace(&mut inner, outer);
            Frame { address, bytes: stack_pointer..outer.1 }
        })
    }

    /// Runs at least one instruction, and on to `goal`, a breakpoint, a watchpoint, a violation or the end.
    pub fn forward(&mut self, goal: Option<Goal>) -> Pause {
        self.stops().goal = goal;
        match self.session_mut().resume() {
            Event::Hit(hit) => self.pause_for(hit),
            Event::Violation => {
                self.settle_at_violation();
                Pause::Violation
            }
            Event::Tick => Pause::Tick,
            Event::Ended => Pause::Ended,
        }
    }

    /// Stops between instructions, after a [`Pause::Tick`].
    pub fn interrupt(&mut self) {
        self.session_mut().step();
    }

    /// Goes back to the last moment that meets `goal`, a breakpoint or a watchpoint.
    pub fn backward(&mut self, goal: Option<Goal>) -> Pause {
        if !self.session().is_repeatable() {
            return Pause::Irreversible;
        }
        // The instruction that ended the program with an exit has run; one that faulted has not.
        let before = self.stops().position - u64::from(!self.has_exited());
        self.stops().goal = goal;
        let found = match goal {
            _ if before < START => None,
            Some(Goal { is_line: false, depth: u64::MAX, .. }) if self.stops().watchpoints.is_empty() => {
                Some((before, Hit::Goal))
            }
            _ => {
                self.replay(before, false);
                self.stops().passed
            }
        };
        self.go_to(found.map_or(START, |(position, _)| position), false);
        found.map_or(Pause::Start, |(_, hit)| self.pause_for(hit))
    }

    /// Goes back to the first instruction.
    pub fn restart(&mut self) {
        self.edits.clear();
        self.go_to(START, false);
    }

    fn pause_for(&mut self, hit: Hit) -> Pause {
        match hit {
            Hit::Breakpoint => Pause::Breakpoint,
            Hit::Watchpoint(index) => Pause::Watchpoint(self.stops().watchpoints[index].clone()),
            Hit::Goal => Pause::Goal,
        }
    }

    /// A call or return is judged after it has run, but the place to look around is just before it.
    fn settle_at_violation(&mut self) {
        let (position, reached) = (self.stops().position, self.stops().address);
        self.stops().hit = None;
        let session = self.session();
        let is_jump = session.report().violations.last().is_some_and(|last| Checks::CALLS.contains(last.kind));
        if is_jump && session.is_repeatable() {
            self.go_to(position - u64::from(session.culprit() != Some(reached)), true);
        } else if is_jump || session.cpu().pc != reached {
            self.interrupt();
        }
    }

    fn go_to(&mut self, position: u64, remembers_violations: bool) {
        self.edits.retain(|(made, edit)| *made + u64::from(edit.moves()) <= position);
        self.replay(position, remembers_violations);
    }

    fn replay(&mut self, position: u64, remembers_violations: bool) {
        let mut session = self.session.take().expect("rewinding puts it back").rewound(remembers_violations);
        session.console().is_muted = true;
        let edits = self.edits.iter().filter(|(made, _)| *made <= position).map(|(made, edit)| (*made, Some(edit)));
        for (until, edit) in edits.chain([(position, None)]) {
            session.stops().replay_until = until;
            while session.stops().position < until && session.resume() != Event::Ended {}
            session.stops().hit = None;
            edit.map(|edit| session.apply(edit));
        }
        session.console().is_muted = false;
        self.session = Some(session);
    }
}
