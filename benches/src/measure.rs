//! Measures what a run spent in each function, and how much of that went on spill code and copies.

use std::collections::BTreeMap;

use mipskit_assembler::{Image, MarkKind};
use mipskit_compiler::regalloc::Outcome;
use mipskit_isa::{Instruction, Op, Reg};
use mipskit_machine::{Profile, Report};

use crate::{FunctionRow, Row, Setup};

/// The counts of one run. They follow from the code alone, so runs with the same code can share them.
#[derive(Clone)]
pub struct Measurement {
    whole: Counts,
    functions: BTreeMap<String, Counts>,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    cycles: u64,
    instructions: u64,
    spill_loads: u64,
    spill_stores: u64,
    moves: u64,
    code_bytes: u64,
}

impl Measurement {
    pub fn of(image: &Image, report: &Report, profile: &Profile) -> Self {
        let mut functions = BTreeMap::<String, Counts>::new();
        let mut whole = Counts { code_bytes: image.own_code_bytes().into(), ..Counts::default() };
        for function in image.functions().filter(|function| !image.is_library(function.address)) {
            let spent = functions.entry(function.name.clone()).or_default();
            spent.code_bytes += u64::from(function.size);
            for address in (function.address..function.address + function.size).step_by(4) {
                let counts = profile.at(address);
                spent.cycles += counts.cycles;
                spent.instructions += counts.instructions;
                let is_marked = |kind| image.marks_at(address).iter().any(|mark| mark.kind == kind);
                let is_move = image.word_at(address).and_then(Instruction::decode).is_some_and(is_move);
                for total in [&mut *spent, &mut whole] {
                    total.spill_loads += u64::from(is_marked(MarkKind::Reload)) * counts.loads;
                    total.spill_stores += u64::from(is_marked(MarkKind::Spill)) * counts.stores;
                    total.moves += u64::from(is_move) * counts.instructions;
                }
            }
        }
        Self { whole: Counts { cycles: report.cycles, instructions: report.instructions, ..whole }, functions }
    }

    /// Returns the row of the whole run and the row of each function. Another compiler's code has no `allocations`.
    pub fn rows(&self, setup: &Setup, allocations: Option<&[(String, Outcome)]>) -> (Row, Vec<FunctionRow>) {
        let row = |name: &String, allocation: Option<&Outcome>| {
            let row = self.functions.get(name)?.row(setup, allocation.map_or(0, |it| it.spilled_values.into()));
            Some(FunctionRow { function: name.clone(), row, gap: allocation.and_then(|it| Some(it.optimality?.gap())) })
        };
        let functions = match allocations {
            Some(allocations) => {
                allocations.iter().filter_map(|(name, allocation)| row(name, Some(allocation))).collect()
            }
            None => self.functions.keys().filter_map(|name| row(name, None)).collect(),
        };
        let spilled_values = allocations.into_iter().flatten().map(|(_, it)| u64::from(it.spilled_values)).sum();
        (self.whole.row(setup, spilled_values), functions)
    }
}

impl Counts {
    fn row(self, setup: &Setup, spilled_values: u64) -> Row {
        let Self { cycles, instructions, spill_loads, spill_stores, moves, code_bytes } = self;
        Row {
            setup: setup.clone(),
            cycles,
            instructions,
            spill_loads,
            spill_stores,
            spilled_values,
            moves,
            code_bytes,
            spill_bound: None,
        }
    }
}

/// Returns true for a copy between registers. A copy of `$zero` only makes a constant, and does not count.
fn is_move(instruction: Instruction) -> bool {
    match instruction.op {
        Op::Or | Op::Addu => (instruction.rs() == Reg::ZERO) != (instruction.rt() == Reg::ZERO),
        op => matches!(op, Op::MovS | Op::MovD),
    }
}
