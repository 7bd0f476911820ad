//! The `overrun` check: an access just outside an argument of `test: call`, and a system call's string that passes the
//! end of its label's data.
//!
//! The words around an argument are forbidden in the same table as those around the blocks of the heap.

use std::ops::Range;

use mipskit_assembler::{Image, Symbol, SymbolKind};
use mipskit_isa::{Op, Operand, Reg};

use super::Shadow;
use super::finding::FindingKind;
use crate::calls::reading::{Code, Source};

pub(super) const PRINT_STRING: u32 = 4;
pub(super) const READ_STRING: u32 = 8;
/// The guard reaches this far on each side of a label's data.
const LABEL_GUARD_BYTES: u32 = 32;
/// Code may name an array by an address just before it, to count from 1. Alignment leaves gaps of less than this too.
const SLACK: u32 = 8;

/// An argument that is passed by address.
#[derive(Clone, Debug)]
pub struct Guarded {
    /// The name that messages give it.
    pub name: String,
    pub data: Range<u32>,
    /// The data, and the forbidden bytes on each side.
    pub with_guards: Range<u32>,
}

impl Guarded {
    /// Guards the labels that are passed to `function`, with no guard at or above `heap`.
    ///
    /// The data beside a label is other labels' data, which the function has a right to if it can come by their
    /// addresses: by naming them, through a pointer in the data, or as arguments. Only handwritten code is plain enough
    /// to tell.
    pub fn labels(image: &Image, names: &[String], function: u32, heap: u32) -> Vec<Self> {
        let labels: Vec<&Symbol> = names.iter().filter_map(|name| image.symbol(name)).collect();
        let Some(mut known) = (!labels.is_empty()).then(|| addresses_named(image, function)).flatten() else {
            return Vec::new();
        };
        let data = image.segments.iter().filter(|segment| !segment.executable);
        let words = data.flat_map(|segment| segment.bytes.as_chunks().0).map(|&word| u32::from_le_bytes(word));
        known.extend(words.filter(|&word| image.segment_at(word).is_some()));
        known.extend(labels.iter().map(|label| label.address));
        known.sort_unstable();
        let is_off_limits = |address: u32| match label_at(image, address) {
            Some(label) => {
                let first = known.partition_point(|&known| known < label.address.saturating_sub(SLACK));
                // What names a guarded label is no reason to open the one after it.
                let is_own =
                    |known: &&u32| labels.iter().any(|own| **known < label.address && extent(own).contains(known));
                known[first..].iter().find(|known| !is_own(known)).is_none_or(|&known| known >= extent(label).end)
            }
            None => {
                let is_padding = (1..SLACK).any(|back| label_at(image, address.wrapping_sub(back)).is_some());
                address < heap && (is_padding || image.segment_at(address).is_none())
            }
        };
        let guard = |label: &&Symbol| {
            let data = extent(label);
            let before =
                (1..=LABEL_GUARD_BYTES).take_while(|&back| is_off_limits(data.start.wrapping_sub(back))).count();
            let after = (0..LABEL_GUARD_BYTES).take_while(|&on| is_off_limits(data.end.wrapping_add(on))).count();
            let with_guards = data.start.saturating_sub(before as u32)..data.end.saturating_add(after as u32);
            Self { name: format!("`{}`", label.name), data, with_guards }
        };
        labels.iter().filter(|label| label.kind == SymbolKind::Data).map(guard).collect()
    }
}

fn extent(label: &Symbol) -> Range<u32> {
    label.address..label.address.saturating_add(label.size)
}

/// Returns the label whose data holds `address`.
pub fn label_at(image: &Image, address: u32) -> Option<&Symbol> {
    image.symbol_before(address).filter(|label| label.kind == SymbolKind::Data && extent(label).contains(&address))
}

/// Returns the addresses that are written in the code that `function` may run. Returns `None` if any of that code was
/// compiled.
fn addresses_named(image: &Image, function: u32) -> Option<Vec<u32>> {
    let code = Code(image);
    let reach = code.reach(function, |_| false);
    let mut lines: Vec<u32> = match reach.is_open {
        true => image.code.iter().flat_map(|code| code.range.clone().step_by(4)).collect(),
        false => reach.addresses.into_iter().collect(),
    };
    // The stub that calls `main` is the library's only code in SPIM's style.
    let is_compiled =
        |line| image.source_location(line).is_some() || image.is_library(line) && !image.is_spim_style(line);
    if lines.iter().copied().any(is_compiled) {
        return None;
    }
    if image.delay_slots {
        let jumps = lines.iter().filter(|&&line| code.at(line).is_some_and(|jump| jump.op.has_delay_slot()));
        lines.extend(jumps.map(|jump| jump + 4).collect::<Vec<_>>());
    }
    let upper_half = |base: Reg, line: u32| match code.source(base, line) {
        _ if base == Reg::GP => Some(image.memory.gp),
        Source::Constant(value) => Some(value),
        // In `lw $t0, table($t1)`, the index is added between the two halves of the address.
        _ => {
            let sum =
                code.at(line.wrapping_sub(4)).filter(|sum| matches!(sum.op, Op::Add | Op::Addu) && sum.rd() == base)?;
            [sum.rs(), sum.rt()].into_iter().find_map(|part| match code.source(part, line - 4) {
                _ if part == Reg::GP => Some(image.memory.gp),
                Source::Constant(value) if value >> 16 != 0 => Some(value),
                _ => None,
            })
        }
    };
    let named = |line: u32| {
        let instruction = code.at(line)?;
        let (base, offset) = (instruction.rs(), instruction.signed());
        match instruction.op {
            // One that is followed by the lower half of its address names nothing by itself.
            Op::Lui if instruction.rt() == Reg::AT => None,
            Op::Lui => Some(instruction.unsigned() << 16),
            Op::Ori => Some(upper_half(base, line)? | instruction.unsigned()),
            Op::Addi | Op::Addiu => Some(upper_half(base, line)?.wrapping_add_signed(offset)),
            op if op.operands().contains(&Operand::Memory) => Some(upper_half(base, line)?.wrapping_add_signed(offset)),
            _ => None,
        }
    };
    Some(lines.into_iter().filter_map(named).collect())
}

impl Shadow<'_> {
    /// Forbids the bytes on each side of these arguments.
    pub fn guard(&mut self, arguments: Vec<Guarded>) {
        for Guarded { data, with_guards, .. } in &arguments {
            self.forbid(with_guards.start.next_multiple_of(4)..data.start);
            self.forbid(data.end..with_guards.end);
        }
        self.guarded = arguments;
    }

    /// Forbids `bytes`, as far as the flags can say so: it leaves out a last word of which they are only the start.
    fn forbid(&mut self, bytes: Range<u32>) {
        let (first, end) = (bytes.start & !3, bytes.end & !3);
        if bytes.start < end {
            self.words.forbid(first..end, 4);
            self.words.forbid(first..first + 4, 4 - bytes.start % 4);
        }
    }

    pub fn guarded(&self, index: usize) -> &Guarded {
        &self.guarded[index]
    }

    /// Returns the nearest of the arguments whose guards cover `address`.
    pub(super) fn argument_near(&self, address: u32) -> Option<usize> {
        let distance = |data: &Range<u32>| address.saturating_sub(data.end) + data.start.saturating_sub(address);
        let near = self.guarded.iter().enumerate().filter(|(_, argument)| argument.with_guards.contains(&address));
        near.min_by_key(|(_, argument)| distance(&argument.data)).map(|(index, _)| index)
    }

    /// Notes that a system call is about to run, with this number in `$v0`.
    pub fn begin_system_call(&mut self, number: u32) {
        self.system_call = number;
    }

    /// Checks a string that the system call reads or writes in `bytes`.
    pub(super) fn judge_string(&mut self, bytes: &Range<u32>, is_store: bool) {
        if label_at(self.image, bytes.start).is_some_and(|label| bytes.end > extent(label).end) {
            self.find(FindingKind::StringOverrun { start: bytes.start, end: bytes.end, is_store });
        }
    }
}
