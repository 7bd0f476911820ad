//! What every allocator is given: one function, the registers on offer, and where each value is live.
//!
//! An allocator gives back an [`Answer`](super::answer::Answer), and never touches the compiler's own copy of the code.
//! `docs/own-allocator.md` describes both as JSON.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Job;
use super::liveness::Liveness;
use super::palette::Palette;
use super::prepare::{self, Residents};
use super::spilling;
use crate::ids::Table;
use crate::mips::code::{Class, Constant, Function, Instruction, Kind, Operation, Printer, Register, RegisterSet};
use crate::program::Symbols;

/// The version of both protocols. Later releases only add fields.
pub const VERSION: u32 = 1;

pub struct Problem {
    /// Every value has a definition on every path, and no point is crowded.
    pub function: Function,
    pub palette: Palette,
    pub liveness: Liveness,
    pub residents: Residents,
    /// How many registers the function came with. The rest are temporaries that serve the residents.
    pub named: usize,
    /// Each constant that the function makes, once.
    pub constants: Vec<Constant>,
    pub constant_numbers: FxHashMap<Constant, u32>,
}

impl Problem {
    pub fn new(mut function: Function, palette: Palette) -> Self {
        let named = function.registers.len();
        let mut job = Job::new(&mut function, palette);
        let residents = prepare::run(&mut job);
        let liveness = job.liveness;
        let (mut constants, mut constant_numbers) = (Vec::new(), FxHashMap::default());
        for constant in function.instructions().filter_map(Instruction::as_constant) {
            constant_numbers.entry(constant).or_insert_with(|| {
                constants.push(constant);
                constants.len() as u32 - 1
            });
        }
        Self { function, palette, liveness, residents, named, constants, constant_numbers }
    }

    /// One line, without its line break.
    pub fn to_json(&self, symbols: &Symbols) -> String {
        let (function, palette) = (&self.function, self.palette);
        let printer = Printer { function, symbols };
        let remade = spilling::constants(function);
        let blocks = function.blocks.iter().map(|(id, block)| BlockView {
            successors: block.successors.iter().map(|successor| successor.0).collect(),
            frequency: block.frequency,
            loop_depth: block.loop_depth,
            live_in: self.liveness.live_in(id),
            live_out: self.liveness.live_out(id),
            instructions: block.instructions.iter().map(|it| self.instruction_view(printer, it)).collect(),
        });
        let view = ProblemView {
            version: VERSION,
            function: symbols[function.symbol].name(),
            registers: RegistersView {
                integer: list(palette.of(Class::Integer)),
                float: list(palette.of(Class::Float)),
                callee_saved: list(palette.callee_saved),
            },
            values: function.virtual_registers().map(|value| self.value_view(value, &remade)).collect(),
            constants: self.constants.iter().map(|it| ConstantView { kind: it.kind(), cost: it.cost() }).collect(),
            blocks: blocks.collect(),
        };
        serde_json::to_string(&view).expect("a problem is plain data")
    }

    fn value_view(&self, value: Register, remade: &Table<Register, Option<Constant>>) -> ValueView<'_> {
        let info = &self.function.registers[value];
        let constant = remade[value].map(|constant| self.constant_numbers[&constant]);
        ValueView { kind: info.kind, name: info.name.as_deref(), constant }
    }

    fn instruction_view<'a>(&self, printer: Printer<'a>, instruction: &'a Instruction) -> InstructionView<'a> {
        let is_move = is_move(&self.function, instruction);
        InstructionView {
            text: printer.instruction(instruction).to_string(),
            reads: instruction.sources(),
            writes: instruction.destination.as_slice(),
            updates: instruction.reads_destination(),
            arguments: list(instruction.implicit_uses()),
            results: list(instruction.implicit_definitions()),
            clobbers: list(instruction.clobbers() & self.palette.all),
            copy: if let Operation::Copy(kind) = instruction.operation { is_move.then_some(kind) } else { None },
            constant: instruction.as_constant().filter(|_| is_move).map(|made| self.constant_numbers[&made]),
        }
    }
}

/// Whether the instruction only gives a new name to what exists already, so that an allocator may leave it out.
pub fn is_move(function: &Function, instruction: &Instruction) -> bool {
    matches!(instruction.operation, Operation::Copy(_) | Operation::Constant(_))
        && instruction.destination.is_some_and(|to| !function.reserved.contains(to))
}

fn list(registers: RegisterSet) -> Vec<Register> {
    registers.iter().collect()
}

#[derive(Serialize)]
struct ProblemView<'a> {
    version: u32,
    function: &'a str,
    registers: RegistersView,
    values: Vec<ValueView<'a>>,
    constants: Vec<ConstantView>,
    blocks: Vec<BlockView<'a>>,
}

#[derive(Serialize)]
struct RegistersView {
    integer: Vec<Register>,
    float: Vec<Register>,
    callee_saved: Vec<Register>,
}

#[derive(Serialize)]
struct ValueView<'a> {
    kind: Kind,
    name: Option<&'a str>,
    constant: Option<u32>,
}

#[derive(Serialize)]
struct ConstantView {
    kind: Kind,
    cost: u32,
}

#[derive(Serialize)]
struct BlockView<'a> {
    successors: Vec<u32>,
    frequency: f32,
    loop_depth: u32,
    live_in: &'a [Register],
    live_out: &'a [Register],
    instructions: Vec<InstructionView<'a>>,
}

#[derive(Serialize)]
struct InstructionView<'a> {
    text: String,
    reads: &'a [Register],
    writes: &'a [Register],
    updates: bool,
    arguments: Vec<Register>,
    results: Vec<Register>,
    clobbers: Vec<Register>,
    copy: Option<Kind>,
    constant: Option<u32>,
}
