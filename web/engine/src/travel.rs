//! Moving a loaded program, forwards or backwards.
//!
//! The page begins a motion, and then asks for it to advance a little at a time until it stops. In between, the page
//! can draw, wait for input, let the program sleep, or pause it.

use mipskit_isa::Resource;
use mipskit_machine::{Breakpoint, Goal, Pause, Wanted, Watchpoint};
use serde::{Deserialize, Serialize};

use crate::message::{Cause, Failure, Message, Place};
use crate::run::Run;

/// The start-up code of a program takes far fewer instructions than this.
const MAX_START_UP_INSTRUCTIONS: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Motion {
    Run {
        pauses_at_violations: bool,
    },
    Step {
        by_line: bool,
    },
    /// Steps, and runs any call to its end.
    Over {
        by_line: bool,
    },
    /// Runs until the current function returns.
    Out,
    Back {
        by_line: bool,
    },
    /// Goes back to a breakpoint, or else to the start.
    Rewind,
    /// Goes to the moment of a message, if one is given, and from there back to a cause.
    Revisit {
        position: Option<u64>,
        cause: Cause,
    },
}

/// A motion that is under way.
#[derive(Clone)]
pub enum Travel {
    Forward {
        goal: Option<Goal>,
        pauses_at_violations: bool,
    },
    Backward {
        goal: Option<Goal>,
    },
    /// The moment of a message lies ahead, since the user has gone back past it.
    Returning {
        position: u64,
        cause: Cause,
    },
}

/// How a motion stands after a little more of it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    status: Status,
    /// How many instructions the program has moved forward by.
    advanced: u64,
    sleep_milliseconds: f64,
    messages: Vec<Message>,
    /// The lengths of all the output and all the input of the run up to now. They shrink when the program goes back.
    printed_bytes: u64,
    input_bytes: u64,
    /// The program reads the keyboard's registers, so keys should be sent as they are typed.
    is_polling: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Status {
    Moving,
    WantsLine,
    WantsKey,
    Paused,
    AtBreakpoint,
    AtViolation,
    AtStart,
    Ended,
}

impl Run {
    pub fn pass_start_up_code(&mut self) {
        let has_lines = self.own_code().any(|address| self.built().image.location(address).is_some());
        self.start = self.drive(|debugger| {
            let first = debugger.address();
            if has_lines && !debugger.line_starts().any(|line| line == first) {
                debugger.forward_for(Some(Goal::LINE), MAX_START_UP_INSTRUCTIONS);
                debugger.interrupt();
            }
            debugger.position()
        });
    }

    /// Replaces the breakpoints. One on a line without code moves down to the next line that has some, and the result
    /// says where each now stands.
    pub fn set_breakpoints(&mut self, places: &[Place]) -> Vec<Option<Place>> {
        let starts: Vec<u32> = self.drive(|debugger| debugger.line_starts().collect());
        let location = |address: &u32| self.built().image.location(*address);
        let settle = |place: &Place| {
            let below = starts.iter().filter_map(location).filter(|it| it.file == place.file && it.line >= place.line);
            below.min_by_key(|it| it.line).map(Place::from)
        };
        let settled: Vec<_> = places.iter().map(settle).collect();
        let is_marked = |address: &u32| settled.iter().flatten().any(|place| self.is_at(*address, place));
        self.breakpoints = starts.iter().copied().filter(is_marked).collect();
        if !matches!(self.travel, Some(Travel::Backward { .. } | Travel::Returning { .. })) {
            self.stop_at(self.breakpoints.clone(), Vec::new(), &[]);
        }
        settled
    }

    fn stop_at(&mut self, addresses: Vec<u32>, watchpoints: Vec<Watchpoint>, registers: &[Resource]) {
        self.drive(|debugger| debugger.set_stops(addresses.into_iter().map(Breakpoint::from), watchpoints, registers));
    }

    pub fn begin(&mut self, motion: Motion) -> Result<(), Failure> {
        self.settle();
        let (now, depth) = self.peek(|debugger| (debugger.position(), debugger.session().guest().calls.depth()));
        let unit = |by_line| if by_line { Goal::LINE } else { Goal::INSTRUCTION };
        let step = |goal| Travel::Forward { goal, pauses_at_violations: true };
        self.travel = match motion {
            Motion::Run { pauses_at_violations } => Some(Travel::Forward { goal: None, pauses_at_violations }),
            Motion::Step { by_line } => Some(step(Some(unit(by_line)))),
            Motion::Over { by_line } => Some(step(Some(unit(by_line).within(depth)))),
            Motion::Out => Some(step(depth.checked_sub(1).map(|depth| Goal::INSTRUCTION.within(depth)))),
            Motion::Back { by_line } => Some(Travel::Backward { goal: Some(unit(by_line)) }),
            Motion::Rewind => Some(Travel::Backward { goal: None }),
            Motion::Revisit { position: Some(position), cause } if position > now => {
                self.stop_at(Vec::new(), Vec::new(), &[]);
                Some(Travel::Returning { position, cause })
            }
            Motion::Revisit { position, cause } => {
                position.into_iter().for_each(|position| self.drive(|debugger| debugger.go_back_to(position)));
                self.search_for(&cause)?
            }
        };
        Ok(())
    }

    /// Sets the stops that find `cause` on the way back. Returns no travel if the program stands there already.
    fn search_for(&mut self, cause: &Cause) -> Result<Option<Travel>, String> {
        match cause {
            Cause::Line(place) if self.is_at(self.peek(|debugger| debugger.address()), place) => return Ok(None),
            Cause::Line(place) => self.stop_at(self.addresses_of(place).collect(), Vec::new(), &[]),
            Cause::Write(text) => match self.parse(text)?.as_register() {
                Some(register) => self.stop_at(Vec::new(), Vec::new(), &[register]),
                None => {
                    let bytes = self.inspect(text, |inspector, value| inspector.extent(&value))?;
                    self.stop_at(Vec::new(), vec![Watchpoint { bytes, loads: false, stores: true }], &[]);
                }
            },
        }
        Ok(Some(Travel::Backward { goal: None }))
    }

    /// Goes on with the motion, forwards by at most so many instructions or backwards by one snapshot.
    pub fn advance(&mut self, instructions: u64) -> Progress {
        let before = self.peek(|debugger| debugger.position());
        let pause = match self.travel.clone() {
            None => Pause::Goal,
            Some(Travel::Forward { goal, pauses_at_violations }) => {
                match self.drive(|debugger| debugger.forward_for(goal, instructions)) {
                    Pause::Violation if !pauses_at_violations => Pause::Tick,
                    pause => pause,
                }
            }
            Some(Travel::Returning { position, cause }) if before >= position => {
                self.drive(|debugger| debugger.go_back_to(position));
                self.travel = self.search_for(&cause).ok().flatten();
                Pause::Tick
            }
            Some(Travel::Returning { position, .. }) => {
                match self.drive(|debugger| debugger.forward_for(None, instructions.min(position - before))) {
                    Pause::Violation | Pause::Sleep(_) => Pause::Tick,
                    pause => pause,
                }
            }
            Some(Travel::Backward { goal }) => self.go_backward(goal),
        };
        self.gather_output();
        let status = match pause {
            Pause::Tick | Pause::Sleep(_) => Status::Moving,
            Pause::NeedsInput(Wanted::Line) => Status::WantsLine,
            Pause::NeedsInput(Wanted::Key) => Status::WantsKey,
            Pause::Breakpoint if self.breakpoints.contains(&self.peek(|debugger| debugger.address())) => {
                Status::AtBreakpoint
            }
            Pause::Goal | Pause::Breakpoint | Pause::Watchpoint(_) | Pause::Register(_) => Status::Paused,
            Pause::Violation => Status::AtViolation,
            Pause::Start => Status::AtStart,
            Pause::Ended => Status::Ended,
        };
        if !pause.is_under_way() {
            self.finish_travel();
        }
        let sleep_milliseconds = if let Pause::Sleep(time) = pause { time.as_secs_f64() * 1000.0 } else { 0.0 };
        let advanced = self.peek(|debugger| debugger.position()).saturating_sub(before);
        Progress { advanced, sleep_milliseconds, ..self.progress(status) }
    }

    /// Goes back, but never into the start-up code.
    fn go_backward(&mut self, goal: Option<Goal>) -> Pause {
        let pause = self.drive(|debugger| debugger.backward(goal));
        let now = self.peek(|debugger| debugger.position());
        if now < self.start {
            self.stop_at(Vec::new(), Vec::new(), &[]);
            self.pass_start_up_code();
        }
        if now < self.start || now == self.start && pause == Pause::Tick { Pause::Start } else { pause }
    }

    pub fn pause(&mut self) -> Progress {
        self.settle();
        self.gather_output();
        let has_ended = self.peek(|debugger| debugger.session().has_ended());
        self.progress(if has_ended { Status::Ended } else { Status::Paused })
    }

    /// Ends the motion that is under way, if any, and stands between two instructions.
    fn settle(&mut self) {
        if self.travel.is_some() {
            self.drive(|debugger| debugger.interrupt());
            self.finish_travel();
        }
    }

    /// After a step back over a read, the program asks for that input again, so the user can try another answer.
    fn finish_travel(&mut self) {
        if matches!(self.travel.take(), Some(Travel::Backward { .. })) && self.built().stored_input.is_none() {
            self.input_bytes = self.drive(|debugger| debugger.forget_unread_input());
        }
        self.stop_at(self.breakpoints.clone(), Vec::new(), &[]);
    }

    fn progress(&mut self, status: Status) -> Progress {
        let (printed_bytes, is_polling) = self.peek(|it| (it.session().printed_bytes(), it.session().has_polled()));
        let (messages, input_bytes) = (std::mem::take(&mut self.messages), self.input_bytes);
        Progress { status, advanced: 0, sleep_milliseconds: 0.0, messages, printed_bytes, input_bytes, is_polling }
    }
}
