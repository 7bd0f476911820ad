//! The debugger's commands, and those of them that move the program.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mipskit_assembler::{ReferenceEntry, ReferenceKind, reference};
use mipskit_isa::{CpuModel, Instruction};
use mipskit_machine::{Debugger, Goal, Host, Outcome, Pause, Variables};

use super::operands;
use super::stops::Stop;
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
    "continue" "c" "[N]" "run to a breakpoint, a watched change, a violation or the end" => |it, count| it.repeat(count, Forward, |_| None),
    "back" "bk" "[N]" "go back a line, entering calls" => |it, count| it.repeat(count, Backward, |_| Some(Goal::LINE)),
    "previous" "pr" "[N]" "go back a line, over calls" => |it, count| it.repeat(count, Backward, same_call),
    "backi" "bi" "[N]" "go back one instruction" => |it, count| it.repeat(count, Backward, |_| Some(Goal::INSTRUCTION)),
    "rewind" "rc" "[N]" "go back to a breakpoint, a watched change or the start" => |it, count| it.repeat(count, Backward, |_| None),
    "restart" "run" "" "start again, with the same input" => |it, _| it.restart(),
    "break" "b" "[PLACE] [if TEST]" "stop at a line, FILE:LINE, label or address; alone, list the stops" => |it, place| it.add_breakpoint(place),
    "watch" "w" "VALUE [BYTES]" "stop when a register changes, or at a store to a variable or an address" => |it, place| it.add_watchpoint(place),
    "delete" "d" "[N]" "remove one stop, or all" => |it, number| it.delete(number),
    "print" "p" "VALUE" "show a register, a variable or an expression, such as $t0, 8($sp) or list->next" => |it, value| it.print(value),
    "locals" "lo" "" "show the function's parameters and local variables" => |it, _| it.locals(),
    "registers" "r" "[all]" "show the registers that are not zero, or all" => |it, which| Ok(it.registers(which == "all")),
    "memory" "x" "ADDRESS [N] [FORM]" "show N words, halves, bytes, floats or doubles, or a string" => |it, what| it.memory(what),
    "set" "set" "PLACE = VALUE" "change a register, a variable or a word of memory" => |it, change| it.set(change),
    "backtrace" "bt" "" "show the chain of calls" => |it, _| Ok(it.backtrace()),
    "up" "u" "[N]" "look at the variables of the caller" => |it, count| it.choose_frame(count, 1),
    "down" "do" "[N]" "look at those of the callee again" => |it, count| it.choose_frame(count, -1),
    "stack" "st" "[N]" "show the innermost N frames, word by word" => |it, count| it.stack(count),
    "list" "l" "[PLACE]" "show the source" => |it, place| it.list(place),
    "disassemble" "dis" "[PLACE]" "show the instructions" => |it, place| it.disassemble(place),
    "cycles" "cy" "" "show the instructions and cycles so far" => |it, _| Ok(it.cycles() + "\n"),
    "help" "h" "[NAME]" "show this, or explain an instruction; an empty line repeats, and `quit` leaves" => |it, name| help(name, &it.program.config.cpu),
};

pub fn command_names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|command| command.name).chain(["quit"])
}

/// A name such as `break` is both a command and an instruction, and gets help as both.
fn help(name: &str, cpu: &CpuModel) -> Answer {
    let row = |it: &Command| format!("{:<4}{:<28}{}\n", it.short, format!("{} {}", it.name, it.operands), it.purpose);
    let commands = COMMANDS.iter().filter(|command| ["", command.name, command.short].contains(&name)).map(row);
    let entries = reference().into_iter().filter(|entry| entry.name.eq_ignore_ascii_case(name));
    let text: String = commands.chain(entries.map(|entry| explanation(&entry, cpu))).collect();
    if text.is_empty() {
        Err(format!("`{name}` is not a command, an instruction, a directive or a system call"))
    } else {
        Ok(text)
    }
}

fn explanation(ReferenceEntry { kind, forms, meaning, .. }: &ReferenceEntry, cpu: &CpuModel) -> String {
    let remark = match *kind {
        ReferenceKind::PseudoInstruction => {
            "    This is a pseudo-instruction; `disassemble` shows what it has become.\n".into()
        }
        ReferenceKind::Instruction(op) if cpu.timing(op).latency > 1 && !op.has_delay_slot() => {
            format!("    Its result is ready after {} cycles.\n", cpu.timing(op).latency)
        }
        _ => String::new(),
    };
    format!("{}\n    {meaning}\n{remark}", forms.join("\n"))
}

fn same_call(depth: u64) -> Option<Goal> {
    Some(Goal::LINE.within(depth))
}

fn caller(depth: u64) -> Option<Goal> {
    depth.checked_sub(1).map(|depth| Goal::INSTRUCTION.within(depth))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}
use Direction::{Backward, Forward};

pub struct Dialogue<'a> {
    pub program: &'a Program,
    pub debugger: Debugger<'a>,
    pub text: SourceText<'a>,
    pub variables: Rc<Variables>,
    /// The number of the frame that `up` and `down` have chosen since the program last moved.
    pub chosen_frame: Option<usize>,
    /// The stops by number, each with its description.
    pub stops: BTreeMap<u32, (String, Stop)>,
    pub stops_made: u32,
    host: &'a mut dyn Host,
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
            variables: Rc::new(Variables::of(&program.image)),
            chosen_frame: None,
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
        self.pass_prologue();
        self.place()
    }

    pub fn answer(&mut self, line: &str) -> Answer {
        let (name, operands) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match COMMANDS.iter().find(|command| [command.name, command.short].contains(&name)) {
            Some(command) => {
                let answer = (command.act)(self, operands.trim());
                // A command may have run an instruction or two by itself.
                self.debugger.attend(&Pause::Goal, self.host);
                answer
            }
            None if name.is_empty() => Ok(String::new()),
            None => Err(format!("unknown command `{name}`; `help` lists them")),
        }
    }

    fn restart(&mut self) -> Answer {
        self.debugger.restart();
        self.chosen_frame = None;
        Ok(self.begin())
    }

    /// Moves `count` times. `goal` is given the depth of calls. Anything else that stops the program ends the
    /// repetition.
    fn repeat(&mut self, count: &str, direction: Direction, goal: fn(u64) -> Option<Goal>) -> Answer {
        if direction == Forward && self.debugger.session().has_ended() {
            return Err("the program has ended; go `back`, or `restart` it".into());
        }
        self.interrupted.store(false, Ordering::Relaxed);
        let before = self.debugger.session().cpu().clone();
        let (mut remark, mut goal_now) = (String::new(), None);
        let mut count = operands::count(count, 1)?;
        let is_instruction = goal(0) == Some(Goal::INSTRUCTION);
        if direction == Backward && is_instruction && count > 1 && self.debugger.leap_back(count as u64 - 1) {
            count = 1;
        }
        for _ in 0..count {
            goal_now = goal(self.debugger.session().guest().calls.depth());
            let is_by_line = goal_now.is_some_and(|goal| goal.is_line);
            let pause =
                if is_by_line { self.step_by_line(direction, goal_now) } else { self.travel(direction, goal_now) };
            let goes_on = pause == Pause::Goal
                || goal_now.is_none() && matches!(pause, Pause::Breakpoint | Pause::Watchpoint(_) | Pause::Register(_));
            remark = self.explain(pause, direction)?;
            if !goes_on || self.interrupted.load(Ordering::Relaxed) {
                break;
            }
        }
        if self.debugger.has_exited() {
            return Ok(remark);
        }
        let changes =
            if goal_now.is_some() && remark.is_empty() { self.changes(&before, is_instruction) } else { remark };
        Ok(changes
            + &self.place()
            + &if is_instruction { self.instruction_line(self.debugger.address()) } else { String::new() })
    }

    /// Steps by one line. It never stops in a prologue, since no variable can be looked at there.
    fn step_by_line(&mut self, direction: Direction, goal: Option<Goal>) -> Pause {
        let start = self.debugger.session().counts().instructions;
        let mut pause = self.travel(direction, goal);
        if pause == Pause::Goal && self.end_of_prologue().is_some() {
            self.pass_prologue();
            // If a step back has only come to where it began, it goes through the prologue to the line before.
            if direction == Backward && self.debugger.session().counts().instructions >= start {
                self.travel(Backward, goal);
                pause = self.travel(Backward, goal);
                if pause == Pause::Goal {
                    self.pass_prologue();
                }
            }
        }
        pause
    }

    fn end_of_prologue(&self) -> Option<u32> {
        self.variables.end_of_prologue(&self.program.image, self.debugger.address())
    }

    /// On entering a function that has variables, goes on until its parameters can be looked at.
    fn pass_prologue(&mut self) {
        let (address, calls) = (self.debugger.address(), &self.debugger.session().guest().calls);
        let (body, depth) = (self.end_of_prologue(), calls.depth());
        let is_before_body = |it: &Self| {
            let session = it.debugger.session();
            let is_same_call = session.guest().calls.depth() == depth && !session.has_ended();
            // The function's first line may hold a call too, which the user has yet to step into.
            let next = session.memory().word(session.cpu().pc).ok().and_then(Instruction::decode);
            is_same_call
                && !next.is_some_and(|next| next.op.links())
                && body.is_some_and(|body| (address..body).contains(&session.cpu().pc))
        };
        while is_before_body(self) && !self.interrupted.load(Ordering::Relaxed) {
            self.travel(Forward, Some(Goal::INSTRUCTION));
        }
    }

    fn travel(&mut self, direction: Direction, goal: Option<Goal>) -> Pause {
        self.chosen_frame = None;
        let go = if direction == Forward { Debugger::forward } else { Debugger::backward };
        loop {
            let pause = go(&mut self.debugger, goal);
            // The user has no wish to be asked for input after Ctrl-C.
            if pause.is_under_way() && self.interrupted.load(Ordering::Relaxed) {
                return pause;
            }
            self.debugger.attend(&pause, self.host);
            if !pause.is_under_way() {
                return pause;
            }
        }
    }

    fn explain(&mut self, pause: Pause, direction: Direction) -> Answer {
        Ok(match pause {
            Pause::Goal | Pause::Violation => {
                return Ok(if pause == Pause::Goal { String::new() } else { "stopped at the violation\n".into() });
            }
            Pause::Breakpoint => self.reached_breakpoint(),
            Pause::Watchpoint(watchpoint) => self.watched_store(&watchpoint, direction),
            Pause::Register(change) => self.changed_register(change, direction),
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

    fn cycles(&self) -> String {
        let counts = self.debugger.session().counts();
        format!("{} instructions and {} cycles", grouped(counts.instructions), grouped(counts.cycles))
    }
}
