//! Finds the code that would go wrong if a `nop` were put after each branch.
//!
//! A file written for SPIM or MARS is padded in that way to join a program with delay slots. Labels move with the
//! code, so only a file that counts instructions notices. There are three signs of that:
//!
//! - A branch or an address, such as `table + 8`, means another statement once the file is padded.
//! - A register gets the address of code that holds a branch, and is then added to or loaded through.
//! - A label is followed by blocks of equal length that each end in a jump, and nothing leads to the second.
//!
//! For example, this code counts on each entry of its table taking 4 bytes, but with a `nop` each would take 8:
//!
//! ```text
//!         la   $t0, table
//!         addu $t0, $t0, $a0
//!         jr   $t0
//! table:  j    case0
//!         j    case1
//! ```

use std::collections::BTreeSet;

use mipskit_diagnostics::Excerpt;
use mipskit_isa::{Flow, Instruction, Op, Reg};
use mipskit_sort::CollectByInsertion;

use crate::Object;
use crate::notes::{at_address, row_at};
use crate::object::{Definition, Section};
use crate::relocation::{Relocation, RelocationKind, read_word};

/// A section's number, and an offset in it.
type Place = (usize, u32);

impl Object {
    /// Returns the first line that padding would break. `padded` is the same file, assembled with the `nop`s.
    pub fn line_broken_by_padding(&self, padded: &Self) -> Option<Excerpt> {
        let code = Code::new(self, padded);
        let (section, offset) = (code.moved_reference(padded))
            .or_else(|| code.sections().find_map(|section| code.address_arithmetic(section)))
            .or_else(|| code.table_of_jumps())?;
        let position = row_at(&self.sections[section].notes.assembly_lines, offset)?.position;
        Some(Excerpt::of_position(self.files.get(position.file as usize)?, position.line, position.column))
    }

    fn target_of(&self, relocation: &Relocation) -> Option<Place> {
        match self.symbols[relocation.symbol as usize].definition {
            Definition::InSection { section, offset } if self.sections[section as usize].kind.is_code() => {
                Some((section as usize, offset.wrapping_add_signed(relocation.addend)))
            }
            _ => None,
        }
    }

    fn relocation_at(&self, (section, offset): Place) -> Option<&Relocation> {
        at_address(&self.sections[section].relocations, offset, |relocation| relocation.offset).first()
    }

    /// Returns the statement that holds a place, as its section and row, and how many bytes into it the place lies.
    fn statement_at(&self, (section, offset): Place) -> (usize, usize, u32) {
        let Section { notes, size, .. } = &self.sections[section];
        let rows = &notes.assembly_lines;
        match rows.partition_point(|row| row.address <= offset).checked_sub(1) {
            Some(row) if offset < *size => (section, row, offset - rows[row].address),
            _ => (section, rows.len(), offset.wrapping_sub(*size)),
        }
    }

    fn statement_size(&self, section: usize, row: usize) -> Option<u32> {
        let Section { notes, size, .. } = self.sections.get(section)?;
        let start = notes.assembly_lines.get(row)?.address;
        Some(notes.assembly_lines.get(row + 1).map_or(*size, |next| next.address) - start)
    }

    /// Returns the place of every branch, jump or address that leads into this object's code, paired with its target.
    fn references(&self) -> Vec<(Place, Place)> {
        let mut references = Vec::new();
        for (index, section) in self.sections.iter().enumerate() {
            let relocated = section.relocations.iter();
            references.extend(relocated.filter_map(|it| Some(((index, it.offset), self.target_of(it)?))));
            for (offset, instruction) in instructions(section) {
                if matches!(instruction.op.flow(), Flow::Branch | Flow::BranchLikely)
                    && self.relocation_at((index, offset)).is_none()
                {
                    references.extend(instruction.target(offset).map(|target| ((index, offset), (index, target))));
                }
            }
        }
        references
    }
}

fn instructions(section: &Section) -> impl Iterator<Item = (u32, Instruction)> {
    let count = if section.kind.is_code() { section.bytes.len() as u32 / 4 } else { 0 };
    (0..count).filter_map(|index| Some((4 * index, Instruction::decode(read_word(&section.bytes, 4 * index))?)))
}

fn is_unconditional_jump(instruction: Instruction) -> bool {
    match instruction.op {
        Op::Beq | Op::Bgez => instruction.reads().integers() & !1 == 0,
        op => matches!(op, Op::J | Op::Jr),
    }
}

/// An object that is not padded, with the places of its jumps and labels.
struct Code<'a> {
    object: &'a Object,
    /// The branches and jumps, without any data that looks like one.
    jumps: BTreeSet<Place>,
    labels: BTreeSet<Place>,
}

impl<'a> Code<'a> {
    fn new(object: &'a Object, padded: &Object) -> Self {
        let mut jumps = BTreeSet::new();
        for (index, section) in object.sections.iter().enumerate() {
            for (offset, _) in instructions(section).filter(|(_, it)| it.op.has_delay_slot()) {
                let (_, row, _) = object.statement_at((index, offset));
                if padded.statement_size(index, row) != object.statement_size(index, row) {
                    jumps.insert((index, offset));
                }
            }
        }
        let named = object.symbols.iter().filter_map(|symbol| match symbol.definition {
            Definition::InSection { section, offset } => Some((section as usize, offset)),
            _ => None,
        });
        Self {
            object,
            jumps,
            labels: named.chain(object.references().into_iter().map(|(_, to)| to)).collect_by_insertion(),
        }
    }

    fn sections(&self) -> std::ops::Range<usize> {
        0..self.object.sections.len()
    }

    fn instruction_at(&self, (section, offset): Place) -> Option<Instruction> {
        Instruction::decode(read_word(&self.object.sections[section].bytes, offset))
    }

    /// Returns the branches and jumps from `start` up to the next label.
    fn jumps_after(&self, start @ (section, _): Place) -> impl Iterator<Item = &Place> {
        let next = self.labels.range(start..).find(|&&label| label != start).filter(|label| label.0 == section);
        self.jumps.range(start..next.copied().unwrap_or((section, u32::MAX)))
    }

    /// Looks for the first sign: a reference whose target is another statement in the padded file.
    fn moved_reference(&self, padded: &Object) -> Option<Place> {
        let by_statement = |object: &Object, (from, to): (Place, Place)| {
            let ((section, row, _), to) = (object.statement_at(from), object.statement_at(to));
            // The branches within a pseudo-instruction are the assembler's own.
            ((to.0, to.1) != (section, row) && to != (section, row + 1, 0)).then_some((section, row, to))
        };
        let kept: BTreeSet<_> =
            padded.references().into_iter().filter_map(|it| by_statement(padded, it)).collect_by_insertion();
        let is_moved = |&(from, to): &(Place, Place)| {
            (self.jumps.contains(&from) || self.object.relocation_at(from).is_some())
                && by_statement(self.object, (from, to)).is_some_and(|it| !kept.contains(&it))
        };
        let is_by_number = |&&place: &&Place| {
            self.instruction_at(place).is_some_and(|it| it.op.flow() == Flow::Jump)
                && self.object.relocation_at(place).is_none()
        };
        let moved = self.object.references().into_iter().find(is_moved).map(|(from, _)| from);
        moved.or_else(|| self.jumps.iter().find(is_by_number).copied())
    }

    /// Looks for the second sign: arithmetic on an address in code. It follows the registers in the order of the text,
    /// which is enough for the ways in which people write this.
    fn address_arithmetic(&self, section: usize) -> Option<Place> {
        let mut holding_code = 0u32;
        for (offset, it) in instructions(&self.object.sections[section]) {
            let relocation = self.object.relocation_at((section, offset));
            let target = relocation.and_then(|relocation| self.object.target_of(relocation));
            let names_code = target.is_some_and(|target| self.jumps_after(target).next().is_some());
            let reads_code = it.reads().integers() & holding_code != 0;
            let is_sum = matches!(it.op, Op::Add | Op::Addu | Op::Sub | Op::Subu);
            let is_step = matches!(it.op, Op::Addi | Op::Addiu) && relocation.is_none();
            let is_move = (is_sum || it.op == Op::Or) && (it.rs() == Reg::ZERO || it.rt() == Reg::ZERO)
                || is_step && it.signed() == 0;
            let accesses_code = it.op.memory_bytes() > 0 && (names_code || holding_code >> it.rs().number() & 1 != 0);
            // Returning to `$ra + 4` is safe, since it lands on the skipped instruction's `nop`, if that has one.
            let moves_return = is_step && (it.rs(), it.rt()) == (Reg::RA, Reg::RA) && !matches!(it.signed(), 0 | 4);
            if (is_sum || is_step) && !is_move && reads_code || accesses_code || moves_return {
                return Some((section, offset));
            }
            // A call of the very next instruction is a way to read the program counter.
            let next = (section, offset + 4);
            let reads_counter = it.op.links() && target.or(it.target(offset).map(|to| (section, to))) == Some(next);
            let gives_code = if it.op.has_delay_slot() { reads_counter } else { names_code || is_move && reads_code };
            // After a call or a jump, only the saved registers are likely to hold what they held before.
            if it.op.links() || is_unconditional_jump(it) {
                holding_code &= (Reg::S0.number()..=Reg::S7.number()).map(|number| 1 << number).sum::<u32>();
            }
            let written = it.writes().integers() & !1;
            holding_code = if gives_code { holding_code | written } else { holding_code & !written };
        }
        None
    }

    /// Looks for the third sign: a label whose address is taken, followed by two equally long blocks that end in jumps.
    fn table_of_jumps(&self) -> Option<Place> {
        let object = self.object;
        let relocations = object.sections.iter().flat_map(|section| &section.relocations);
        let addresses = relocations.filter(|it| !matches!(it.kind, RelocationKind::Jump | RelocationKind::Branch));
        let taken: BTreeSet<Place> =
            addresses.filter_map(|relocation| object.target_of(relocation)).collect_by_insertion();
        taken.into_iter().find(|&start| {
            let leaves = |&&place: &&Place| self.instruction_at(place).is_some_and(is_unconditional_jump);
            let mut ends = self.jumps_after(start).filter(leaves).map(|&(_, offset)| offset + 4 - start.1);
            ends.next().zip(ends.next()).is_some_and(|(first, second)| second == 2 * first)
        })
    }
}
