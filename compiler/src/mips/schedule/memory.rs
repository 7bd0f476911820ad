//! Decides which accesses to memory must keep their order when instructions are scheduled.

use crate::mips::code::{Fault, Function, Instruction, Memory, Object, Operation, Purpose, Register};

/// Tells whether the instruction touches memory, or must keep its place among those that do.
pub fn is_ordered(instruction: &Instruction) -> bool {
    instruction.memory().is_some() || is_fence(instruction) || matches!(instruction.operation, Operation::Trap(..))
}

/// Tells whether no access may move past the instruction. A change of `$sp` is one such instruction, since a pointer
/// into the frame is valid only while `$sp` is below it.
fn is_fence(instruction: &Instruction) -> bool {
    instruction.is_note() || instruction.destination == Some(Register::SP)
}

/// Tells whether two instructions must keep their order. Both must satisfy [`is_ordered`]. `is_apart` says that their
/// addresses are known to differ.
pub fn must_precede(function: &Function, first: &Instruction, second: &Instruction, is_apart: bool) -> bool {
    use Operation::{Load, Store, Trap};
    match (first.operation, second.operation) {
        _ if is_fence(first) || is_fence(second) => true,
        (Trap(..), Trap(..)) => true,
        // A check of bounds guards the accesses after it.
        (Trap(_, fault), Load(.., memory) | Store(.., memory)) => {
            memory.volatile || fault != Fault::DivideByZero && !is_private(function, memory.object)
        }
        (Load(.., memory) | Store(.., memory), Trap(..)) => memory.volatile,
        (Load(.., one) | Store(.., one), Load(.., other) | Store(.., other)) if one.volatile && other.volatile => true,
        (Load(..), Load(..)) => false,
        (Store(.., one), Load(.., other)) => {
            !is_apart && may_share(function, one, other) && one.alias.may_overlap(other.alias)
        }
        // A store may give memory a new type, so types say nothing of what came before it.
        (Load(.., one) | Store(.., one), Store(.., other)) => !is_apart && may_share(function, one, other),
        _ => false,
    }
}

/// Tells whether no pointer can lead to the object.
fn is_private(function: &Function, object: Object) -> bool {
    match object {
        Object::Slot(slot) => {
            matches!(function.slots[slot].purpose, Purpose::Spill | Purpose::Saved(_) | Purpose::AboveOutgoing)
        }
        Object::ReadOnly => true,
        Object::Unknown | Object::Symbol(_) => false,
    }
}

fn may_share(function: &Function, one: Memory, other: Memory) -> bool {
    match (one.object, other.object) {
        (Object::Unknown, known) | (known, Object::Unknown) => !is_private(function, known),
        (one, other) => one == other,
    }
}
