//! The debugger's commands, and those of them that move the program.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mipskit_machine::{Breakpoint, Debugger, Edit, Goal, Host, Outcome, Pause, Watchpoint};

use super::operands::{self, register};
use crate::command::launch::Program;
use crate::command::source_text::SourceText;
use crate::terminal::grouped;

/// What to print, or why the command makes no sense.
pub type Answer = Result<String, String>;

struct Command {
    name: &'static str,
    short: &'static str,
    operands: &'static str,
    purpose: &'static str,
    act: fn(&mut Dialogue, &str) -> Answer,
}

macro_rules! commands {
    ($($name:literal $short:literal $operands:literal $purpose:literal => $act:expr,)*) => {
        &[$(Command { name: $name, short: $short, operands: $operands, purpose: $purpose, act: $act }),*]
    };
}

const COMMANDS: &[Command] = commands! {
    "step" "s" "[N]" "go to the next line, entering calls" => |it, count| it.repeat(count, Forward, |_| Some(Goal::LINE)),
    "next" "n" "[N]" "go to the next line, over calls" => |it, count| it.repeat(count, Forward, same_call),
    "stepi" "si" "[N]" "run one instruction" => |it, count| it.repeat(count, Forward, |_| Some(Goal::INSTRUCTION)),
    "finish" "f" "" "run until this function returns" => |it, count| it.repeat(count, Forward, caller),
    "continue" "c" "[N]" "run to a breakpoint, a watched store, a violation or the end" => |it, count| it.repeat(count, Forward, |_| None),
    "back" "bk" "[N]" "go back a line, entering calls" => |it, count| it.repeat(count, Backward, |_| Some(Goal::LINE)),
    "previous" "pr" "[N]" "go back a line, over calls" => |it, count| it.repeat(count, Backward, same_call),
    "backi" "bi" "[N]" "go back one instruction" => |it, count| it.repeat(count, Backward, |_| Some(Goal::INSTRUCTION)),
    "rewind" "rc" "[N]" "go back to a breakpoint, a watched store or the start" => |it, count| it.repeat(count, Backward, |_| None),
    "restart" "run" "" "start again, with the same input" => |it, _| it.restart(),
    "break" "b" "[PLACE]" "stop at a line, FILE:LINE, label or address; alone, list the stops" => |it, place| it.add_breakpoint(place),
    "watch" "w" "ADDRESS [BYTES]" "stop at a store there" => |it, place| it.add_watchpoint(place),
    "delete" "d" "[N]" "remove one stop, or all" => |it, number| it.delete(number),
    "print" "p" "VALUE" "show a register, a variable or a sum, such as $t0, total or 8($sp)" => |it, value| it.print(value),
    "registers" "r" "[all]" "show the registers that are not zero, or all" => |it, which| Ok(it.registers(which == "all")),
    "memory" "x" "ADDRESS [N] [FORM]" "show N words, halves, bytes, floats or doubles, or a string" => |it, what| it.memory(what),
    "set" "set" "PLACE = VALUE" "change a register or a word of memory" => |it, change| it.set(change),
    "backtrace" "bt" "" "show the chain of calls" => |it, _| Ok(it.backtrace()),
    "stack" "st" "[N]" "show the innermost N frames, word by word" => |it, count| it.stack(count),
    "list" "l" "[PLACE]" "show the source" => |it, place| it.list(place),
    "disassemble" "dis" "[PLACE]" "show the instructions" => |it, place| it.disassemble(place),
    "cycles" "cy" "" "show the instructions and cycles so far" => |it, _| Ok(it.cycles() + "\n"),
    "help" "h" "" "show this; an empty line repeats the last command, and `quit` leaves" => |_, _| Ok(help()),
};

fn help() -> String {
    let row = |it: &Command| format!("{:<4}{:<28}{}\n", it.short, format!("{} {}", it.name, it.operands), it.purpose);
    COMMANDS.iter().map(row).collect()
}

fn same_call(depth: u64) -> Option<Goal> {
    Some(Goal::LINE.within(depth))
}

fn caller(depth: u64) -> Option<Goal> {
    depth.checked_sub(1).map(|depth| Goal::INSTRUCTION.within(depth))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forward,
    Backward,
}
use Direction::{Backward, Forward};

enum Stop {
    /// A line may have several addresses.
    Breakpoint(Vec<u32>),
    Watchpoint(Watchpoint),
}

pub struct Dialogue<'a> {
    pub program: &'a Program,
    pub debugger: Debugger<'a>,
    pub text: SourceText<'a>,
    host: &'a mut dyn Host,
    /// By number, each with its description.
    stops: BTreeMap<u32, (String, Stop)>,
    stops_made: u32,
    interrupted: Arc<AtomicBool>,
}

impl<'a> Dialogue<'a> {
    pub fn new(
        program: &'a Program,
        debugger: Debugger<'a>,
        host: &'a mut dyn Host,
        interrupted: Arc<AtomicBool>,
    ) -> Self {
        Self {
            program,
            debugger,
            text: SourceText::new(program),
            host,
            stops: BTreeMap::new(),
            stops_made: 0,
            interrupted,
        }
    }

    /// Passes the start-up code.
    pub fn begin(&mut self) -> String {
        let start = self.debugger.address();
        if !self.debugger.line_starts().any(|line| line == start) {
            self.travel(Forward, Some(Goal::LINE));
        }
        self.place()
    }

    pub fn answer(&mut self, line: &str) -> Answer {
        let (name, operands) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match COMMANDS.iter().find(|command| [command.name, command.short].contains(&name)) {
            Some(command) => (command.act)(self, operands.trim()),
            None if name.is_empty() => Ok(String::new()),
            None => Err(format!("unknown command `{name}`; `help` lists them")),
        }
    }

    fn restart(&mut self) -> Answer {
        self.debugger.restart();
        Ok(self.begin())
    }

    /// `goal` is given the depth of calls. Anything else that stops the program ends the repetition.
    fn repeat(&mut self, count: &str, direction: Direction, goal: fn(u64) -> Option<Goal>) -> Answer {
        if direction == Forward && self.debugger.session().has_ended() {
            return Err("the program has ended; go `back`, or `restart` it".into());
        }
        self.interrupted.store(false, Ordering::Relaxed);
        let before = self.debugger.session().cpu().clone();
        let (mut remark, mut goal_now) = (String::new(), None);
        for _ in 0..operands::count(count, 1)? {
            goal_now = goal(self.debugger.session().guest().calls.depth());
            let pause = self.travel(direction, goal_now);
            let goes_on =
                pause == Pause::Goal || goal_now.is_none() && matches!(pause, Pause::Breakpoint | Pause::Watchpoint(_));
            remark = self.explain(pause, direction)?;
            if !goes_on || self.interrupted.load(Ordering::Relaxed) {
                break;
            }
        }
        if self.debugger.has_exited() {
            return Ok(remark);
        }
        let is_instruction = goal_now.is_some_and(|goal| !goal.is_line && goal.depth == u64::MAX);
        let changes =
            if goal_now.is_some() && remark.is_empty() { self.changes(&before, is_instruction) } else { remark };
        Ok(changes
            + &self.place()
            + &if is_instruction { self.instruction_line(self.debugger.address()) } else { String::new() })
    }

    fn travel(&mut self, direction: Direction, goal: Option<Goal>) -> Pause {
        let go = if direction == Forward { Debugger::forward } else { Debugger::backward };
        loop {
            let pause = go(&mut self.debugger, goal);
            self.debugger.attend(&pause, self.host);
            if !pause.is_under_way() || self.interrupted.load(Ordering::Relaxed) {
                return pause;
            }
        }
    }

    fn explain(&mut self, pause: Pause, direction: Direction) -> Answer {
        Ok(match pause {
            Pause::Goal | Pause::Violation => {
                return Ok(if pause == Pause::Goal { String::new() } else { "stopped at the violation\n".into() });
            }
            Pause::Breakpoint => {
                let address = self.debugger.address();
                let is_here = |stop: &Stop| matches!(stop, Stop::Breakpoint(addresses) if addresses.contains(&address));
                format!(
                    "breakpoint {}",
                    self.stops.iter().find(|(_, (_, stop))| is_here(stop)).map_or(0, |(number, _)| *number)
                )
            }
            Pause::Watchpoint(watchpoint) => self.watched_store(&watchpoint, direction),
            Pause::Register(change) => format!("{} has changed", change.register),
            Pause::Tick | Pause::NeedsInput(_) | Pause::Sleep(_) => {
                self.debugger.interrupt();
                "interrupted".into()
            }
            Pause::Start => {
                self.begin();
                "back at the start".into()
            }
            Pause::Ended => match self.debugger.session().report() {
                report if report.outcome == Outcome::Exit => {
                    format!("the program exited with status {} after {}", report.exit, self.cycles())
                }
                _ => "the program cannot go on; look around, or go `back`".into(),
            },
        } + "\n")
    }

    /// Going forward the store is run, and going back it is undone.
    fn watched_store(&mut self, watchpoint: &Watchpoint, direction: Direction) -> String {
        let store = self.debugger.address();
        let word = self.debugger.session().data_address().unwrap_or(watchpoint.bytes.start) & !3;
        let value = |debugger: &Debugger| {
            debugger.session().memory().word(word).map_or("?".into(), |it| debugger.session().value_text(it))
        };
        let (place, before) = (self.debugger.session().value_text(word), value(&self.debugger));
        if direction == Backward {
            return format!("this line is about to store to {place}, which holds {before}");
        }
        self.debugger.step();
        format!("{} changed {place} from {before} to {}", self.where_is(store), value(&self.debugger))
    }

    fn cycles(&self) -> String {
        let counts = self.debugger.session().counts();
        format!("{} instructions and {} cycles", grouped(counts.instructions), grouped(counts.cycles))
    }

    fn add_breakpoint(&mut self, place: &str) -> Answer {
        if place.is_empty() {
            return Ok(self
                .stops
                .iter()
                .map(|(number, (description, _))| format!("{number}: {description}\n"))
                .collect());
        }
        let addresses = operands::code_addresses(&mut self.debugger, place)?;
        Ok(self.add_stop(format!("breakpoint in {}", self.where_is(addresses[0])), Stop::Breakpoint(addresses)))
    }

    fn add_watchpoint(&mut self, operands: &str) -> Answer {
        let (place, bytes) = operands.split_once(char::is_whitespace).unwrap_or((operands, ""));
        let (address, bytes) = (operands::address(self.debugger.session(), place)?, operands::count(bytes.trim(), 4)?);
        let description = format!("watching {bytes} bytes at {}", self.debugger.session().value_text(address));
        let watchpoint = Watchpoint { bytes: address..address.saturating_add(bytes), loads: false, stores: true };
        Ok(self.add_stop(description, Stop::Watchpoint(watchpoint)))
    }

    fn add_stop(&mut self, description: String, stop: Stop) -> String {
        self.stops_made += 1;
        let answer = format!("{}: {description}\n", self.stops_made);
        self.stops.insert(self.stops_made, (description, stop));
        self.arm();
        answer
    }

    fn delete(&mut self, number: &str) -> Answer {
        if number.is_empty() {
            self.stops.clear();
        } else if self.stops.remove(&operands::count(number, 0)?).is_none() {
            return Err(format!("there is no stop {number}; `break` lists them"));
        }
        self.arm();
        Ok(String::new())
    }

    fn arm(&mut self) {
        let (mut breakpoints, mut watchpoints) = (Vec::<u32>::new(), Vec::new());
        for (_, stop) in self.stops.values() {
            match stop {
                Stop::Breakpoint(addresses) => breakpoints.extend(addresses),
                Stop::Watchpoint(watchpoint) => watchpoints.push(watchpoint.clone()),
            }
        }
        self.debugger.set_stops(breakpoints.into_iter().map(Breakpoint::from), watchpoints, &[]);
    }

    fn set(&mut self, change: &str) -> Answer {
        let (place, value) = change
            .split_once('=')
            .map(|(place, value)| (place.trim(), value.trim()))
            .ok_or("write `set $t0 = 5` or `set total = 5`")?;
        let session = self.debugger.session();
        let value = match value.parse::<f32>() {
            Ok(number) if value.contains('.') => number.to_bits(),
            _ => operands::address(session, value)?,
        };
        let edit = match register(place) {
            Some(register) => Edit::Register(register, value),
            None if place == "$pc" => Edit::Jump(value),
            None => Edit::Memory(operands::address(session, place)?, value.to_le_bytes().into()),
        };
        if self.debugger.edit(edit) { self.print(place) } else { Err(format!("nothing is at `{place}`")) }
    }
}
