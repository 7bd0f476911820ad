//! Finds the few jumps that mean more than their opcode says, by reading the program once before it runs.
//!
//! A wrong return and a `longjmp` can leave the machine in just the same state. What tells them apart is the code
//! before the jump: only `longjmp` replaces `$sp`. Likewise a `j` is a call only if the code before it has set `$ra`.
//!
//! ```text
//! la $ra, back           lw $sp, 4($a0)           lw $ra, 4($sp)
//! j  f                   jr $ra                   jr $ra
//! (a call)               (a stack switch)         (a plain return)
//! ```
//!
//! The faster engines leave these jumps out of their blocks. Only the scoreboard runs them, so only it must know of
//! them.

use std::iter::successors;

use mipskit_isa::{Field, Flow, Instruction, Op, Reg, Resource};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reading::{Code, Source, is_return, may_write};

/// How many instructions may come between `la $ra` and the jump that calls.
const CALL_DISTANCE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unusual {
    /// A jump or branch that follows `la $ra, return_point`.
    Call { return_point: u32 },
    /// A `jr` that comes after `$sp` has been given a value from outside the frame, as in `longjmp` and `swapcontext`.
    StackSwitch,
    /// A `jr $ra` that comes after a variable has been added to `$sp`. This is how gcc's unwinder reaches a handler.
    UnwinderReturn,
    /// A return from one of the convention's garbage collectors.
    CollectorReturn,
}

#[derive(Debug, Default)]
pub(crate) struct UnusualJumps {
    jumps: FxHashMap<u32, Unusual>,
    /// The sorted addresses of the instructions that give `$sp` a value from outside the frame.
    replacements: Vec<u32>,
    has_unwinder: bool,
}

impl UnusualJumps {
    pub fn find(code: Code, collectors: &[u32]) -> Self {
        let (mut found, mut additions) = (Self::default(), Vec::new());
        for (address, instruction) in candidates(code) {
            let writes = |register| instruction.writes().contains(Resource::integer(register));
            if writes(Reg::RA) && !instruction.op.links() && instruction.op != Op::Lw {
                found.note_calls(code, address, instruction);
            } else if writes(Reg::SP) && !code.result(address, instruction).is_own() {
                found.replacements.push(address);
            } else if writes(Reg::SP) && adds_variable(code, address, instruction) {
                additions.push(address);
            }
        }
        let meanings = [
            (collectors, Unusual::CollectorReturn),
            (&additions[..], Unusual::UnwinderReturn),
            (&found.replacements[..], Unusual::StackSwitch),
        ];
        for (starts, meaning) in meanings {
            let jumps = register_jumps_after(code, starts).into_iter();
            let jumps = jumps.filter(|&(_, jump)| meaning == Unusual::StackSwitch || is_return(jump));
            found.jumps.extend(jumps.map(|(address, _)| (address, meaning)));
        }
        Self { has_unwinder: !additions.is_empty(), ..found }
    }

    #[inline]
    pub fn at(&self, address: u32) -> Option<Unusual> {
        self.jumps.get(&address).copied()
    }

    /// Returns whether the instruction at `address` gives `$sp` a value from outside the frame.
    #[inline]
    pub fn replaces_stack(&self, address: u32) -> bool {
        self.replacements.binary_search(&address).is_ok()
    }

    /// Returns whether the instruction at `address` belongs to a compiled function that returns as gcc's unwinder does.
    /// In such a function, the handler's registers are deliberately written over the saved ones.
    pub fn is_in_unwinder(&self, code: Code, address: u32) -> bool {
        let is_unwinder_return = |&(jump, _): &(u32, Instruction)| self.at(jump) == Some(Unusual::UnwinderReturn);
        self.has_unwinder
            && !code.0.is_spim_style(address)
            && register_jumps_after(code, &[address]).iter().any(is_unwinder_return)
    }

    /// If the instruction at `start` points `$ra` at code, the jumps that follow it in a straight line are calls.
    fn note_calls(&mut self, code: Code, start: u32, instruction: Instruction) {
        let Source::Constant(return_point) = code.result(start, instruction) else { return };
        if code.at(return_point).is_none() {
            return;
        }
        let line_at = |address: u32| Some((address, code.at(address)?));
        let lines = successors(line_at(code.with_its_jump(start)), |&(at, line)| line_at(code.onward(at, line)?));
        let keeps_link = |&(address, line): &(u32, Instruction)| {
            !is_return(line) && (address == start || !line.writes().contains(Resource::integer(Reg::RA)))
        };
        let lines: Vec<_> = lines.take(CALL_DISTANCE).take_while(keeps_link).collect();
        // A branch to one of these lines only skips or repeats part of what prepares the call.
        let is_local = |target: u32| target == return_point || lines.iter().any(|&(address, _)| address == target);
        for &(address, line) in lines.iter().filter(|(_, line)| line.op.has_delay_slot()) {
            let target = line.target(address);
            if !target.is_some_and(is_local) && leaves_for_callee(code, address, target, return_point) {
                self.jumps.insert(address, Unusual::Call { return_point });
            }
        }
    }
}

/// Returns the instructions that may write `$sp` or `$ra`. The commonest are left out, so that a large program is read
/// quickly.
fn candidates(code: Code<'_>) -> impl Iterator<Item = (u32, Instruction)> {
    const RUN: usize = 16;
    let runs = code.0.code.iter().filter_map(move |code_range| {
        let (range, segment) = (&code_range.range, code.0.segment_at(code_range.range.start)?);
        let bytes = segment.bytes.get((range.start - segment.address) as usize..)?;
        let words = bytes.as_chunks().0;
        Some(range.clone().step_by(4 * RUN).zip(words[..words.len().min(range.len().div_ceil(4))].chunks(RUN)))
    });
    let start = |op: Op, base: Reg, data: Reg| {
        Field::RS.set(Field::RT.set(op.bits(), data.number().into()), base.number().into())
    };
    let routine =
        [start(Op::Addiu, Reg::SP, Reg::SP), start(Op::Sw, Reg::SP, Reg::RA), start(Op::Lw, Reg::SP, Reg::RA)];
    // These tests have no branch, so the host makes them on several words at once.
    let is_routine =
        move |word: u32| routine.iter().fold(false, |any, &it| any | (it == Field::IMMEDIATE.set(word, 0)));
    let is_wanted = move |word: u32| (may_write(word, Reg::SP) | may_write(word, Reg::RA)) & !is_routine(word);
    runs.flatten()
        .filter(move |(_, run)| run.iter().fold(false, |any, &word| any | is_wanted(u32::from_le_bytes(word))))
        .flat_map(|(start, run)| {
            (0..).zip(run).map(move |(index, &word)| (start + 4 * index, u32::from_le_bytes(word)))
        })
        .filter(move |&(_, word)| is_wanted(word))
        .filter_map(|(address, word)| Some((address, Instruction::decode(word)?)))
}

/// Returns whether the jump at `jump` goes to a function that is meant to come back to `return_point`.
fn leaves_for_callee(code: Code, jump: u32, target: Option<u32>, return_point: u32) -> bool {
    // A compiler that is short of registers may keep in `$ra` the address of a function, or of a label without a symbol.
    let has_label = !code.0.symbols_at(return_point).is_empty();
    let leaves = has_label || target.is_some_and(|target| !code.may_share_function(jump, target));
    return_point == code.after(jump) || code.0.is_spim_style(jump) || leaves && !code.starts_function(return_point)
}

fn adds_variable(code: Code, address: u32, instruction: Instruction) -> bool {
    let other = if instruction.rs() == Reg::SP { instruction.rt() } else { instruction.rs() };
    // The unwinder shares its epilogue with a path that adds zero.
    matches!(instruction.op, Op::Add | Op::Addu)
        && other != Reg::ZERO
        && [instruction.rs(), instruction.rt()].contains(&Reg::SP)
        && !matches!(code.source(other, address), Source::Constant(1..))
}

/// Finds the first `jr` on each path from `starts`. A path ends where the function restores `$sp` from its own frame.
fn register_jumps_after(code: Code, starts: &[u32]) -> Vec<(u32, Instruction)> {
    let mut work: Vec<u32> = starts.iter().map(|&start| code.with_its_jump(start)).collect();
    let (mut jumps, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(address) = work.pop() {
        let Some(instruction) = code.at(address).filter(|_| seen.insert(address)) else { continue };
        let stack_pointer = Resource::integer(Reg::SP);
        let takes_back = instruction.writes().contains(stack_pointer)
            && !instruction.reads().contains(stack_pointer)
            && code.result(address, instruction).is_own();
        if instruction.op.links() {
            // What follows a call that never returns is often another function.
            work.extend(Some(code.after(address)).filter(|&next| !code.starts_function(next)));
        } else if instruction.op.flow() == Flow::JumpRegister {
            jumps.push((address, instruction));
        } else if !takes_back {
            work.extend(instruction.target(address).into_iter().chain(code.onward(address, instruction)));
        }
    }
    jumps
}
