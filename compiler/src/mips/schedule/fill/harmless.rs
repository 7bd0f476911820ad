//! Decides which instructions may run on a path that does not need them.

use mipskit_isa::{Class, Op, Unit};

use super::{Filler, HORIZON};
use crate::mips::code::{Immediate, Instruction, Object, Operation, Purpose, Register, RegisterSet};
use crate::mips::listing::PieceId;

/// This many pieces are searched for an access that shows a load to be safe.
const MAX_PIECES_BACK: usize = 6;

impl Filler<'_> {
    /// Tells whether the instruction of `donor` may run before the jump that ends the piece `id`.
    pub(super) fn is_harmless(&self, id: PieceId, donor: PieceId, instruction: &Instruction) -> bool {
        let receiver = &self.listing.pieces[id];
        if receiver.sole_target().is_some() {
            return true;
        }
        let class = instruction.op().class();
        let is_pure = match instruction.operation {
            Operation::Compute(..) | Operation::Copy(_) => {
                !matches!(class, Class::Div | Class::Divu) && class.unit() != Some(Unit::FloatDivide)
            }
            Operation::Load(.., memory) => {
                let is_mapped = matches!(instruction.sources(), [Register::GP | Register::SP])
                    && memory.object != Object::Unknown
                    || self.is_within_reached_structure(id, instruction);
                let is_reload =
                    matches!(memory.object, Object::Slot(slot) if self.function.slots[slot].purpose == Purpose::Spill);
                receiver.is_branch() && is_mapped && !memory.volatile && (self.may_reload_in_vain || !is_reload)
            }
            _ => false,
        };
        let touched = instruction.reads() | instruction.writes();
        is_pure
            && instruction.destination != Some(Register::SP)
            && match receiver.jump {
                Some(Instruction { operation: Operation::Call(call), .. }) => {
                    let by_callee = (call.clobbers | call.arguments).with(Register::AT).with(Register::SP);
                    !touched.intersects(by_callee.into()) && touched.0 >> Register::FIRST_VIRTUAL == 0
                }
                _ => {
                    let other = receiver.successors().find(|&other| other != donor);
                    other.is_some_and(|other| !instruction.writes().intersects(self.live[other]))
                }
            }
    }

    /// Tells whether the load is of a member of a structure, and a later member has just been reached through the same
    /// register. The structure is then known to be there, at least as far as that member.
    fn is_within_reached_structure(&self, mut id: PieceId, load: &Instruction) -> bool {
        let member = |access: &Instruction| {
            let Immediate::Number(offset) = access.immediate() else { return None };
            let is_whole = !matches!(access.op(), Op::Lwl | Op::Lwr | Op::Swl | Op::Swr);
            let field = access.memory()?.alias.field.filter(|_| is_whole)?;
            let start = i64::from(offset) - i64::from(field.offset);
            let end = i64::from(offset) + i64::from(access.op().memory_bytes());
            Some(((access.sources()[access.base_position()], field.record, start), end))
        };
        let Some((structure, end)) = member(load) else { return false };
        let base = RegisterSet::of(structure.0).into();
        for _ in 0..MAX_PIECES_BACK {
            let piece = &self.listing.pieces[id];
            for earlier in piece.slot.iter().chain(&piece.jump).chain(piece.body.iter().rev().take(HORIZON)) {
                // A call may free the structure.
                if piece.jump.is_some_and(|jump| jump.is_call()) || earlier.writes().intersects(base) {
                    return false;
                }
                if member(earlier).is_some_and(|(reached, its_end)| reached == structure && its_end >= end) {
                    return true;
                }
            }
            let is_only_source = |&source: &PieceId| {
                self.ways_in[id] == 1 && self.listing.pieces[source].successors().any(|successor| successor == id)
            };
            match self.sources.get(id).copied().flatten().filter(is_only_source) {
                Some(source) if piece.body.len() <= HORIZON => id = source,
                _ => break,
            }
        }
        false
    }
}
