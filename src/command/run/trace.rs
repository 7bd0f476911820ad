//! `--trace` prints a line for each instruction, with the cycle in which it ended and what it changed.

use std::io::Write;

use mipskit_isa::{Class, Instruction, Op, Resource, ResourceSet};
use mipskit_machine::{CLOSED_PIPE_STATUS, Counts, Cpu, Host, Run, Session};

use crate::command::launch::Program;
use crate::command::source_text::{SourceText, function_name};
use crate::command::tap::Tap;

/// Runs and traces the program. It ends early if nobody reads the trace any more.
pub fn run(program: &Program, host: &mut dyn Host) -> Run {
    let mut session = match Session::start(&program.image, &program.config, host) {
        Ok(session) => session,
        Err(run) => return *run,
    };
    let mut tracer = Tracer { program, text: SourceText::new(program), place: None };
    // A message belongs after the line of the instruction that it is about.
    let mut messages = Vec::new();
    session.step(host);
    let mut is_read = true;
    while is_read && !session.has_ended() {
        let line = tracer.step(&mut session, &mut Tap { host, diagnose: |_: &mut dyn Host, it| messages.push(it) });
        is_read = std::io::stderr().write_all(line.as_bytes()).is_ok();
        messages.drain(..).for_each(|message| host.diagnose(message));
    }
    let is_cut_short = !session.has_ended();
    let mut run = session.finish();
    if is_cut_short {
        run.report.exit = CLOSED_PIPE_STATUS;
    }
    run
}

struct Tracer<'a> {
    program: &'a Program,
    text: SourceText<'a>,
    /// The function, file and line of the last instruction.
    place: Option<(String, Option<(&'a str, u32)>)>,
}

impl Tracer<'_> {
    fn step(&mut self, session: &mut Session, host: &mut dyn Host) -> String {
        let (before, counts, data) = (session.cpu().clone(), session.counts(), session.data_address());
        let word = session.memory().word(before.pc).unwrap_or_default();
        session.step(host);
        let has_run = session.counts().instructions > counts.instructions;
        let cycle = if has_run { session.counts().cycles.to_string() } else { "-".into() };
        let instruction = Instruction::decode(word).filter(|_| has_run || !session.has_ended());
        let mut remarks =
            instruction.map(|instruction| effects(instruction, &before, data, session)).unwrap_or_default();
        remarks.extend(stalls(&counts, &session.counts()));
        let text = self.program.image.instruction_text(before.pc, word);
        let line = format!("{cycle:>9}  {:08x}  {text:<32}{}", before.pc, remarks.join("  "));
        self.heading(before.pc) + line.trim_end() + "\n"
    }

    /// Names the function and shows the source line, when either has changed.
    fn heading(&mut self, address: u32) -> String {
        let image = &self.program.image;
        let line = image.location(address).filter(|_| !image.is_library(address)).map(|at| (at.file, at.line));
        let place = (function_name(image, address), line);
        if self.place.as_ref() == Some(&place) {
            return String::new();
        }
        let (function, _) = self.place.insert(place);
        match line {
            Some((file, line)) => {
                format!("{function}, {file}:{line}:  {}\n", self.text.line(file, line).unwrap_or_default().trim_start())
            }
            None => format!("{function}:\n"),
        }
    }
}

fn effects(instruction: Instruction, before: &Cpu, data: Option<u32>, session: &Session) -> Vec<String> {
    let (op, after) = (instruction.op, session.cpu());
    // A system call may write any register, so its writes are found by comparing.
    let candidates = if op == Op::Syscall { ResourceSet::ALL } else { ResourceSet::EMPTY };
    let changed = candidates.iter().filter(|&register| before.resource(register) != after.resource(register));
    let written = changed.fold(instruction.writes(), ResourceSet::with);
    let shown = written.iter().filter(|register| register.index() != 0);
    let mut effects: Vec<_> = shown.filter_map(|register| register_effect(register, written, op, session)).collect();
    if let Some(address) = data {
        let mut bytes = [0; 8];
        let is_stored = op.class() != Class::Load
            && session.memory().read(address, &mut bytes[..op.memory_bytes() as usize]).is_ok();
        let place = session.value_text(address);
        effects.push(match u64::from_le_bytes(bytes) {
            _ if op.class() == Class::Load => format!("from {place}"),
            _ if !is_stored => format!("to {place}"),
            value if op.memory_bytes() == 8 => format!("{:?} to {place}", f64::from_bits(value)),
            value => format!("{} to {place}", session.value_text(value as u32)),
        });
    }
    effects
}

/// Describes a register's new value. A pair that is written together is shown as one double.
fn register_effect(register: Resource, written: ResourceSet, op: Op, session: &Session) -> Option<String> {
    let cpu = session.cpu();
    let value = match register.as_float() {
        Some(half)
            if written.contains(Resource::float(half.even())) && written.contains(Resource::float(half.odd())) =>
        {
            (half == half.even()).then(|| format!("{:?}", cpu.double(half)))?
        }
        Some(half) if op == Op::Mthc1 => return Some(format!("{} = {:?}", half.even(), cpu.double(half.even()))),
        Some(_) if op == Op::Mtc1 || op.mnemonic().contains(".w.") => session.value_text(cpu.resource(register)),
        Some(single) => format!("{:?}", cpu.single(single)),
        None => session.value_text(cpu.resource(register)),
    };
    Some(format!("{register} = {value}"))
}

fn stalls(before: &Counts, after: &Counts) -> impl Iterator<Item = String> {
    let causes = before.stalls.by_cause().into_iter().zip(after.stalls.by_cause());
    causes.filter(|((_, old), (_, new))| new > old).map(|((cause, old), (_, new))| format!("[{cause} +{}]", new - old))
}
