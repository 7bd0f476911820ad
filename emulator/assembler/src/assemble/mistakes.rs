//! Warns of beginners' mistakes: handwritten code that assembles, but does not do what its author meant.

use mipskit_isa::{Access, Flow, Instruction, Op, Operand, Reg};
use rustc_hash::FxHashSet;

use super::Assembler;
use super::cursor::Cursor;
use super::expression::Value;
use super::flow::Ending;
use super::operands::{Operands, Written};
use super::problem::Problem;
use super::symbols::SymbolId;
use crate::behaviour::Start;
use crate::notes::{at_address, row_at};
use crate::{DelaySlots, Position};

/// Each suspect jump needs a search from its target, and a compiler's dead code may hold thousands of them.
const MAX_SUSPECT_JUMPS: usize = 50;

/// The evidence so far, which is judged when the whole file is known.
#[derive(Default)]
pub struct Mistakes {
    /// The target and position of the last instruction other than `nop`, if it was a `j` and no label has come since.
    last_jump: Option<(SymbolId, Position)>,
    /// The jumps that are followed by an instruction that nothing can reach.
    suspect_jumps: Vec<(SymbolId, Position)>,
    /// The last instruction was a branch under `.set noreorder`, in a file that has no delay slots.
    is_slot_meant: bool,
    has_warned_of_slot: bool,
    /// The labels of data among the code. The flag is set if the data could be a table of numbers or an encoded
    /// instruction.
    data_in_code: Vec<(SymbolId, bool)>,
}

impl Mistakes {
    pub fn forget_jump(&mut self) {
        self.last_jump = None;
    }
}

impl Assembler<'_> {
    fn warns_of_mistakes(&self) -> bool {
        self.behaviour.is_handwritten && !self.options.allows_beginner_mistakes
    }

    /// Notes that data is about to be emitted. `is_string_or_space` is set for a string and for `.space`.
    pub(super) fn note_data(&mut self, is_string_or_space: bool) {
        if self.output.in_code() && self.behaviour.is_handwritten {
            self.clues.rules_out_mars = true;
            let may_be_meant = !is_string_or_space && self.clues.has_code;
            self.mistakes.data_in_code.extend(self.output.pending_labels.last().map(|&label| (label, may_be_meant)));
        }
    }

    /// Checks the statement that has just been assembled, whose last word is at `last`.
    pub(super) fn review_instruction(&mut self, last: u32, operands: &Operands, cursor: &Cursor<'_>) {
        let is_wanted = self.behaviour.is_handwritten;
        let Some(instruction) = is_wanted.then(|| self.instruction_at(self.output.current, last)).flatten() else {
            return;
        };
        let (is_nop, jumps) = (instruction.word == 0, instruction.op.has_delay_slot());
        let fills_slot = self.mistakes.is_slot_meant || self.output.slot_is_open;
        if self.mistakes.is_slot_meant && !is_nop && !std::mem::replace(&mut self.mistakes.has_warned_of_slot, true) {
            let message = "`.set noreorder` is ignored, so this is not in the delay slot of the branch before it";
            self.warn_at(self.position, message, "for delay slots, pass `--dialect gnu` or add `.module fp=32`");
        }
        self.mistakes.is_slot_meant = jumps && !self.settings.reorder && self.delay_slots() != DelaySlots::Filled;
        if !self.warns_of_mistakes() || is_nop || fills_slot {
            return;
        }
        if writes_zero(instruction, &operands.written) {
            let problem = Problem::new(operands.spans[0].clone(), "`$zero` is always 0, so this result is lost");
            self.warn(cursor, problem.help("the first operand is the one that is written"));
        }
        self.mistakes.suspect_jumps.extend(self.mistakes.last_jump.take().filter(|_| !jumps));
        if let (Op::J, &[Written::Immediate(Value { symbol: Some(target), number: 0 })]) =
            (instruction.op, &operands.written[..])
        {
            self.mistakes.last_jump = Some((target, self.position));
        }
    }

    /// Gives the warnings that need the whole file. The branches must still have their relocations.
    pub(super) fn warn_of_mistakes(&mut self) {
        self.warn_of_code_above_main();
        if self.warns_of_mistakes() {
            self.warn_of_data_in_code();
            self.warn_of_misspelt_main();
            self.warn_of_jumps_to_functions();
        }
    }

    /// Returns the labels that are named by the instructions for which `is_wanted` holds.
    fn named_by(&self, is_wanted: fn(Op) -> bool) -> FxHashSet<u32> {
        let code = (0..).zip(&self.output.sections).filter(|(_, section)| section.kind.is_code());
        let uses = code.flat_map(|(index, section)| section.relocations.iter().map(move |it| (index, it)));
        uses.filter(|(index, it)| self.instruction_at(*index, it.offset).is_some_and(|user| is_wanted(user.op)))
            .map(|(_, it)| it.symbol)
            .collect()
    }

    fn warn_of_data_in_code(&mut self) {
        if self.mistakes.data_in_code.is_empty() {
            return;
        }
        let has_data_segment = self.output.sections.iter().any(|section| !section.kind.is_code());
        let (run, used) = (self.named_by(Op::has_delay_slot), self.named_by(|_| true));
        let is_misplaced = |&&(label, may_be_meant): &&(SymbolId, bool)| {
            let is_jump_table = self.label_place(label).is_some_and(|(section, offset)| {
                !at_address(&self.output.sections[section as usize].relocations, offset, |it| it.offset).is_empty()
            });
            let is_entry = matches!(&*self.symbols.name(label), "main" | "__start") || run.contains(&label.0);
            !(is_jump_table || is_entry || may_be_meant && (has_data_segment || !used.contains(&label.0)))
        };
        if let Some(&(label, _)) = self.mistakes.data_in_code.iter().find(is_misplaced) {
            let message = format!("`{}` is data, but it lies among the code", self.symbols.name(label));
            self.warn_at(self.symbols[label].position, &message, "put `.data` before the data, and `.text` after it");
        }
    }

    fn warn_of_misspelt_main(&mut self) {
        let is_label = |name: &[u8]| self.symbols.find(name).is_some_and(|it| self.label_place(it).is_some());
        if is_label(b"main") || is_label(b"__start") {
            return;
        }
        let is_like_main = |&label: &SymbolId| {
            self.symbols.all[label.0 as usize].name.eq_ignore_ascii_case(b"main") && self.label_place(label).is_some()
        };
        let Some(label) = self.all_symbols().find(is_like_main) else { return };
        // MARS starts at the first instruction, whatever it is called.
        let is_start = self.behaviour.start == Start::FirstInstruction && self.label_place(label) == Some((0, 0));
        let is_harmless = is_start && self.options.is_dialect_given;
        if !is_harmless && !self.named_by(Op::links).contains(&label.0) {
            let message =
                format!("`{}` is not `main`, so the program starts at its first instruction", self.symbols.name(label));
            self.warn_at(self.symbols[label].position, &message, "labels are case-sensitive: write `main`");
        }
    }

    /// A `j` was meant to be a call if its target is a whole function, and only a return could reach the code after it.
    fn warn_of_jumps_to_functions(&mut self) {
        let suspects = std::mem::take(&mut self.mistakes.suspect_jumps);
        let called = if suspects.is_empty() { FxHashSet::default() } else { self.named_by(Op::links) };
        let mut searches = 0;
        for (label, position) in suspects {
            let Some((section, offset)) = self.label_place(label) else { continue };
            let before = (1..=2).filter_map(|back| self.instruction_at(section, offset.checked_sub(4 * back)?));
            let follows_end = before
                .into_iter()
                .find(|it| it.word != 0)
                .is_none_or(|last| last.op == Op::Syscall || last.op.flow() == Flow::JumpRegister && !last.op.links());
            if !(follows_end || called.contains(&label.0) || self.is_exported(label)) || searches == MAX_SUSPECT_JUMPS {
                continue;
            }
            searches += 1;
            let body = self.reachability(section, offset);
            if body.ending == Ending::Returns && body.reached.len() > 1 {
                let name = self.symbols.name(label).into_owned();
                let message =
                    format!("`{name}` ends with `jr $ra`, but `j` does not set `$ra`, so it will not come back");
                self.warn_at(position, &message, &format!("a call is written `jal {name}`"));
            }
        }
    }

    /// MARS starts at the first instruction and SPIM at `main`, so a program written for MARS would lose its opening.
    fn warn_of_code_above_main(&mut self) {
        let is_started_at_main = self.behaviour.start == Start::Stub && self.symbols.find(b"__start").is_none();
        let Some(main) = self.symbols.find(b"main").filter(|_| is_started_at_main) else { return };
        let Some((index, offset)) = self.label_place(main) else { return };
        let labels = self.all_symbols().filter(|&it| !self.is_temporary(it)).filter_map(|it| self.label_place(it));
        let end = labels.filter(|place| place.0 == index).fold(offset, |end, place| end.min(place.1));
        let section = &self.output.sections[index as usize];
        let opens_with_main = section.relocations.first().is_some_and(|it| it.offset == 0 && it.symbol == main.0);
        if let Some(row) = row_at(&section.notes.assembly_lines, 0).filter(|_| end > 0 && !opens_with_main) {
            let help = "MARS would start here; for that, add `--dialect mars`";
            self.warn_at(row.position, "this code never runs: the program starts at `main`", help);
        }
    }
}

/// Returns whether the statement names `$zero` as its destination, and is not one of the usual ways to do nothing.
fn writes_zero(last: Instruction, written: &[Written]) -> bool {
    let is_zero = |operand: &Written| [Written::Integer(Reg::ZERO), Written::Immediate(Value::of(0))].contains(operand);
    let has_no_effect = written.iter().all(is_zero) || last.op == Op::Sll && last.rt() == Reg::ZERO;
    let fills_zero = matches!(last.op.operands().first(), Some(&Operand::Integer(field, access))
        if access != Access::Read && last.field(field) == 0);
    written.first() == Some(&Written::Integer(Reg::ZERO)) && fills_zero && !has_no_effect && !last.op.has_delay_slot()
}
