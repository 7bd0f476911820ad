//! The verifier of virtual code. Under `--verify` it runs after selection and each pass before allocation, after frames,
//! after layout and after scheduling. [The allocators' checker](crate::regalloc) covers the step between.
//!
//! At every stage:
//!
//! 1. An instruction has the operands that the instruction table gives it: so many registers, each of the right class,
//!    and an immediate that fits its field.
//! 2. A block ends with its only terminator, and has as many successors as that takes. No edge leads to the entry, and
//!    each entry of a jump table is one of the successors.
//!
//! Before allocation:
//!
//! 3. The function begins with `entry`, every block can be reached, and no edge is critical.
//! 4. Each virtual register is written on every path before it is read.
//!
//! Once the frame is built:
//!
//! 5. Only real registers and machine instructions are left.
//! 6. Each register, HI, LO and condition code holds a value on every path on which it is read. A call leaves none in
//!    what it may change, and a pseudo-instruction leaves none in `$at`.
//! 7. Unless the function has a frame pointer, `$sp` is at one known offset wherever paths meet. It is a multiple of 8
//!    at a call, and is back where the caller expects it at a return or a tail call.
//! 8. No spilled value or saved register is stored or loaded below `$sp`.
//! 9. At a return or a tail call, `$ra` and each callee-saved register hold what they held on entry.
//!
//! Once the code is laid out, where 6 to 9 take each delay slot to run after its jump has read its registers:
//!
//! 10. A piece has its only jump at its end, and as many targets as that takes. It runs into the next piece after a
//!     branch or a call, and never after another jump. Each piece that can be reached has one place in memory.
//! 11. A delay slot holds one machine instruction that is no jump, and code for SPIM has none.

mod operands;
mod values;

use mipskit_sort::StableSort;

use super::code::{Function, Instruction, Operation, RegisterSet};
use super::listing::{Listing, Piece};
use crate::graph::Cfg;
use crate::regalloc::Liveness;

/// What is wrong with the code, or nothing.
pub type Checked = Result<(), String>;

/// What finished code must agree on with its callers and its machine.
#[derive(Clone, Copy, Debug)]
pub struct Contract {
    /// The registers that hold arguments on entry.
    pub arguments: RegisterSet,
    /// The bytes of arguments that the function takes off the stack.
    pub popped: u32,
    pub has_delay_slots: bool,
}

/// Checks code that is yet to be allocated.
pub fn selected(function: &Function) -> Checked {
    check_blocks(function, operands::check)?;
    let first = &function.blocks[Function::ENTRY].instructions[0];
    require(matches!(first.operation, Operation::Entry(_)), "the function does not begin with `entry`")?;
    let cfg = Cfg::of(function);
    for (id, block) in function.blocks.iter() {
        let is_join = |&successor| cfg.predecessors(successor).len() > 1;
        let is_critical = block.successors.len() > 1 && block.successors.iter().any(is_join);
        require(cfg.is_reachable(id), "nothing leads here")
            .and(require(!is_critical, "a critical edge starts here"))
            .map_err(within(id))?;
    }
    match Liveness::of(function).live_in(Function::ENTRY).first() {
        Some(register) => Err(format!("{register} may be read before it is written")),
        None => Ok(()),
    }
}

/// Checks code that has its frame.
pub fn framed(function: &Function, contract: Contract) -> Checked {
    check_blocks(function, operands::check_finished)?;
    let stretches = function.blocks.values().map(|block| values::Stretch {
        body: &block.instructions,
        jump: None,
        successors: block.successors.iter().map(|successor| successor.0 as usize).collect(),
    });
    values::check(function, contract, &stretches.collect::<Vec<_>>(), 0)
}

/// Checks code that is laid out, before or after it is scheduled.
pub fn listed(listing: &Listing, function: &Function, contract: Contract) -> Checked {
    let mut sorted = listing.order();
    for &id in &sorted {
        check_piece(&listing.pieces[id], listing, function, contract).map_err(within(format_args!("L{id}")))?;
    }
    sorted.stable_sort();
    require(sorted.is_sorted_by(|first, second| first < second), "a piece has two places in memory")?;
    let mut targets = sorted.iter().flat_map(|&id| &listing.pieces[id].targets);
    require(targets.all(|target| sorted.binary_search(target).is_ok()), "a jump's target has no place in memory")?;
    let stretches = listing.pieces.values().map(|piece| values::Stretch {
        body: &piece.body,
        jump: piece.jump.as_ref().map(|jump| (jump, piece.slot.as_ref())),
        successors: piece.successors().map(|successor| successor.0 as usize).collect(),
    });
    values::check(function, contract, &stretches.collect::<Vec<_>>(), listing.heads[0].0 as usize)
}

fn check_blocks(function: &Function, check_instruction: fn(&Instruction, &Function) -> Checked) -> Checked {
    require(!function.blocks.is_empty(), "the function has no blocks")?;
    for (id, block) in function.blocks.iter() {
        let check = || {
            let last = block.instructions.last().filter(|last| last.is_terminator());
            let terminator = last.ok_or("the block does not end with a terminator")?;
            require(!block.body().iter().any(Instruction::is_terminator), "a terminator is not at the end")?;
            let count = block.successors.len();
            check_successor_count(terminator, count)?;
            let is_target = |&to| to != Function::ENTRY && function.blocks.get(to).is_some();
            require(block.successors.iter().all(is_target), "an edge leads to the entry or to no block")?;
            if let Operation::JumpRegister(Some(table)) = terminator.operation {
                let is_within = function.tables[table].iter().all(|&entry| (entry as usize) < count);
                require(is_within, "an entry of the jump table is no successor")?;
            }
            block.instructions.iter().try_for_each(|instruction| check_instruction(instruction, function))
        };
        check().map_err(within(id))?;
    }
    Ok(())
}

fn check_piece(piece: &Piece, listing: &Listing, function: &Function, contract: Contract) -> Checked {
    let is_jump = |instruction: &Instruction| instruction.is_call() || instruction.is_terminator();
    require(!piece.body.iter().any(is_jump), "a jump is not at the end")?;
    if let Some(slot) = &piece.slot {
        require(piece.jump.is_some() && contract.has_delay_slots, "there is no delay slot to fill")?;
        require(slot.fits_slot() && !is_jump(slot), "the delay slot holds something but one plain instruction")?;
    }
    piece.instructions().try_for_each(|instruction| operands::check_finished(instruction, function))?;
    let Some(jump) = &piece.jump else { return require(piece.targets.is_empty(), "it has targets but no jump") };
    require(is_jump(jump), "it ends with something that is no jump")?;
    check_successor_count(jump, piece.targets.len() + usize::from(piece.is_branch()))?;
    let goes_on = piece.is_branch() || jump.is_call();
    require(piece.next.is_some() == goes_on, "only a branch or a call runs into the next piece, and each must")?;
    if let Operation::JumpRegister(Some(table)) = jump.operation {
        let mut targets = piece.targets.clone();
        targets.stable_sort();
        let is_within = listing.tables[table].iter().all(|entry| targets.binary_search(entry).is_ok());
        require(is_within, "an entry of the jump table is no successor")?;
    }
    Ok(())
}

fn check_successor_count(jump: &Instruction, count: usize) -> Checked {
    let wanted = match jump.operation {
        Operation::Jump => 1,
        Operation::Branch(..) => 2,
        Operation::JumpRegister(_) => count,
        _ => 0,
    };
    if count == wanted { Ok(()) } else { Err(format!("expected {wanted} successors, found {count}")) }
}

fn require(holds: bool, flaw: &str) -> Checked {
    if holds { Ok(()) } else { Err(flaw.to_owned()) }
}

/// Adds the name of a block or a piece to a flaw that was found in it.
fn within(place: impl std::fmt::Display) -> impl FnOnce(String) -> String {
    move |flaw| format!("in {place}, {flaw}")
}
