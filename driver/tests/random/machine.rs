//! Compiles an optimised random program to MIPS, links it with the real library, and runs it on the emulator.

use mipskit_compiler::tac::Program;
use mipskit_driver::{Build, ProgramFiles, Settings, Source, capture};
use mipskit_machine::{FaultKind, Outcome};

use crate::{Behaviour, Ending};

/// The three functions through which a random program reads and writes.
const SYSTEM: &str = "
    .set noreorder
    .globl input, emit, dump
input:
    move $a1, $sp
    li $a0, 0
    li $a2, 4
    li $v0, 4003
    syscall
    jr $ra
    lw $v0, 0($sp)
emit:
    sw $a0, 0($sp)
    move $a0, $sp
    li $a1, 4
dump:
    move $a2, $a1
    move $a1, $a0
    li $a0, 1
    li $v0, 4004
    syscall
    jr $ra
    li $v0, 0
";

pub fn run(source: &Source, optimised: &Program, settings: &Settings, input: [i32; 2], instructions: u64) -> Behaviour {
    let sources = [source.clone(), Source::new("system.s", SYSTEM.into()).expect("it is assembly")];
    let input = input.map(i32::to_le_bytes).concat();
    let mut build = Build::new(&sources, settings);
    build.optimised = Some(optimised);
    let Some(built) = build.image() else { panic!("it does not build: {:?}", build.finish()) };
    let mut config = settings.machine.clone();
    config.limits.instructions = Some(instructions);
    let run = capture(&ProgramFiles(&sources), &input, |host| mipskit_machine::run(&built.image, &config, host).report);
    let ending = match (run.report.outcome, run.report.fault.map(|fault| fault.kind)) {
        _ if !run.report.violations.is_empty() => Ending::Other(run.messages.join("\n")),
        (Outcome::Exit, _) => Ending::Exit,
        (Outcome::Fault, Some(FaultKind::Bounds)) => Ending::Bounds,
        (Outcome::Limit, _) => Ending::StillRunning,
        _ => Ending::Other(run.messages.join("\n")),
    };
    Behaviour { output: run.stdout, ending }
}
