//! Finds which of the written instructions `--forbid` and `--permit` apply to in a run.
//!
//! An instruction counts whether or not it is executed. But a file often holds more than the function that a case
//! calls, such as the student's own `main` or the answer to the next question. Code that only those reach does not
//! count.

use std::collections::HashSet;

use mipskit_assembler::{Image, SUBMITTED_MAIN, SymbolKind};
use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Class, Flow, Instruction, Op, Reg, Resource};

use super::program::Program;
use super::run::addresses;
use crate::case::Rules;

/// Returns an error for each instruction that breaks the rules. `used` names the functions that the run enters, and is
/// empty if it runs the whole of the code under test.
pub fn broken_rules(rules: &Rules, program: &Program, used: &[String], entries: &[String]) -> Vec<Diagnostic> {
    let exempt = exempt_lines(&program.image, used, entries);
    let counted = program.instructions.iter().filter(|it| !exempt.contains(&(&*it.file, it.line)));
    counted.filter_map(|it| Some(Diagnostic::error(rules.broken_rule(it)?).at(it.excerpt()))).collect()
}

fn exempt_lines<'a>(image: &'a Image, used: &[String], entries: &[String]) -> HashSet<(&'a str, u32)> {
    let reached = reach(image, addresses(image, used));
    let decoded = |&address: &u32| image.word_at(address).and_then(Instruction::decode);
    if used.is_empty() || reached.iter().filter_map(decoded).any(can_go_anywhere) {
        return HashSet::new();
    }
    let is_entry = |name: &str| ["main", SUBMITTED_MAIN].contains(&name) || entries.iter().any(|entry| entry == name);
    let others = image.symbols.iter().filter(|it| it.kind != SymbolKind::Data && it.global || is_entry(&it.name));
    let lines = |addresses: HashSet<u32>| -> HashSet<_> {
        addresses.into_iter().filter_map(|it| image.assembly_location(it)).map(|it| (it.file, it.line)).collect()
    };
    &lines(reach(image, others.map(|symbol| symbol.address).collect())) - &lines(reached)
}

/// Returns true if the instruction jumps through a register other than `$ra`, or computes a value for `$ra`.
fn can_go_anywhere(instruction: Instruction) -> bool {
    match instruction.op.flow() {
        Flow::JumpRegister => instruction.rs() != Reg::RA,
        Flow::Next => {
            let is_copy =
                matches!(instruction.op, Op::Add | Op::Addu | Op::Or) || instruction.op.class() == Class::Load;
            instruction.writes().contains(Resource::integer(Reg::RA)) && !is_copy
        }
        Flow::Branch | Flow::BranchLikely | Flow::Jump => false,
    }
}

/// Returns the addresses in the program's own code that can be reached from `pending`.
fn reach(image: &Image, mut pending: Vec<u32>) -> HashSet<u32> {
    let (mut reached, mut delay_slots) = (HashSet::new(), Vec::new());
    while let Some(address) = pending.pop() {
        if image.code_at(address).is_none_or(|code| code.library) || !reached.insert(address) {
            continue;
        }
        let Some(instruction) = image.word_at(address).and_then(Instruction::decode) else { continue };
        let is_call = !instruction.writes().is_empty();
        let goes_on = match instruction.op.flow() {
            Flow::Next => true,
            Flow::Jump | Flow::JumpRegister => is_call,
            Flow::Branch | Flow::BranchLikely => is_call || !is_always_taken(instruction),
        };
        pending.extend(instruction.target(address));
        if goes_on {
            pending.push(address.wrapping_add(4));
        } else if image.delay_slots {
            delay_slots.push(address.wrapping_add(4));
        }
    }
    reached.extend(delay_slots);
    reached
}

/// Recognises the two forms that assemblers give `b`.
fn is_always_taken(branch: Instruction) -> bool {
    branch.op == Op::Beq && branch.rs() == branch.rt() || branch.op == Op::Bgez && branch.rs() == Reg::ZERO
}
