//! Handles branches and jumps that cannot reach their labels on the hardware, but that SPIM or MARS assembles.
//!
//! A far branch is *relaxed* into a near branch to an indirect jump. That moves the code after it, so it takes another
//! pass.
//!
//! ```text
//! beq $t0, $t1, far    =>         beq $t0, $t1, 1f
//!                                 b   2f
//!                              1: la  $at, far
//!                                 jr  $at
//!                              2:
//! ```

use mipskit_isa::{Field, Instruction, Op, Reg};

use super::Assembler;
use super::cursor::Cursor;
use super::expression::Value;
use super::problem::{Problem, Span};
use super::symbols::SymbolId;
use crate::DelaySlots;
use crate::notes::row_at;
use crate::object::{Section, SectionKind};
use crate::relocation::{Relocation, RelocationKind, read_word, write_word};

impl Assembler<'_> {
    /// Notes each label that a branch of this pass could not reach. Returns whether any is new, so that another pass is
    /// needed.
    pub(super) fn finds_far_branches(&mut self) -> bool {
        if !self.behaviour.branches_leave_segments || self.options.delay_slots != DelaySlots::None {
            return false;
        }
        let (sections, known) = (&self.output.sections, self.symbols.far_labels.len());
        for (index, section) in (0..).zip(sections) {
            for branch in section.relocations.iter().filter(|it| it.kind == RelocationKind::Branch) {
                let Some((theirs, target)) = self.label_place(SymbolId(branch.symbol)) else { continue };
                let kind = sections[theirs as usize].kind;
                let is_far = match theirs == index {
                    true => {
                        self.behaviour.branches_reach_anywhere
                            && branch.kind.apply(0, branch.offset, target, 0).is_err()
                    }
                    false => kind.is_code() && kind != section.kind && !self.options.memory.is_compact(),
                };
                self.symbols.far_labels.extend(is_far.then_some((index, branch.symbol)));
            }
        }
        self.symbols.far_labels.len() > known
    }

    /// Relaxes the word at `last`, if it is a branch to a far label. MARS itself keeps all the bits of a branch's
    /// distance, so there the branch simply works.
    pub(super) fn relax_branch(&mut self, last: u32, span: Span, cursor: &Cursor<'_>) {
        let (index, far_labels) = (self.output.current, &self.symbols.far_labels);
        let is_far = |it: &mut Relocation| {
            (it.offset, it.kind) == (last, RelocationKind::Branch) && far_labels.contains(&(index, it.symbol))
        };
        let section = self.output.section();
        let Some(Relocation { symbol, addend, .. }) = section.relocations.pop_if(is_far) else { return };
        let to_the_jump = Field::IMMEDIATE.set(read_word(&section.bytes, last), 1);
        write_word(&mut section.bytes, last, to_the_jump);
        self.word(Instruction::new(Op::Beq).with(Field::IMMEDIATE, 3));
        let scratch = self.at();
        self.load_address(scratch, Value { symbol: Some(SymbolId(symbol)), number: addend.into() }, Reg::ZERO);
        self.emit_fields(Op::Jr, &[scratch.number()]);
        let problem = Problem::new(span, "no branch reaches this far on the hardware, so this one jumps through `$at`");
        self.warn(cursor, problem.help("load the address with `la`, and use `jr`"));
    }

    /// Replaces each jump between user and kernel code with `break`. No `j` can reach so far, but SPIM only complains,
    /// and runs the program.
    pub(super) fn replace_far_jumps(&mut self) {
        if !self.behaviour.tolerates_far_jumps {
            return;
        }
        let memory = self.options.memory;
        let region = |section: &Section| {
            let usual = if section.kind == SectionKind::KernelText { memory.kernel_text } else { memory.text };
            section.kind.is_code().then_some(section.fixed_address.unwrap_or(usual) >> 31)
        };
        let regions: Vec<_> = self.output.sections.iter().map(region).collect();
        for (index, &own) in regions.iter().enumerate() {
            let mut relocations = std::mem::take(&mut self.output.sections[index].relocations);
            relocations.retain(|&Relocation { offset, kind, symbol, .. }| {
                let theirs = self.label_place(SymbolId(symbol)).and_then(|(section, _)| regions[section as usize]);
                let is_far = kind == RelocationKind::Jump && theirs.is_some() && theirs != own;
                if is_far {
                    let section = &mut self.output.sections[index];
                    write_word(&mut section.bytes, offset, Op::Break.bits());
                    let position = row_at(&section.notes.assembly_lines, offset).map(|row| row.position);
                    let message = "no jump reaches between `.text` and `.ktext`, so this is assembled as `break`";
                    self.warn_at(
                        position.unwrap_or_default(),
                        message,
                        "load the address with `la`, and use `jr` or `jalr`",
                    );
                }
                !is_far
            });
            self.output.sections[index].relocations = relocations;
        }
    }
}
