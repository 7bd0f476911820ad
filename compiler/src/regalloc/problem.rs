//! The problem that every allocator is given: one function, the registers on offer, and where each value is live.
//!
//! An allocator returns an [`Answer`](super::answer::Answer), and never touches the compiler's own copy of the code.
//! `docs/own-allocator.md` describes the JSON form of both.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Job;
use super::liveness::Liveness;
use super::palette::Palette;
use super::prepare::{self, PreSpilled};
use super::spilling;
use crate::ids::Table;
use crate::mips::code::{Class, Constant, Function, Instruction, Kind, Operation, Printer, Register, RegisterSet};
use crate::program::Symbols;

/// The version of the allocator and policy protocols. Later releases only add fields.
pub const VERSION: u32 = 1;

pub struct Problem {
    /// The function after [`prepare`]: every value has a definition on every path, and the pressure is limited.
    pub function: Function,
    pub palette: Palette,
    pub liveness: Liveness,
    pub pre_spilled: PreSpilled,
    /// The number of registers that the function came with. The rest are temporaries for the pre-spilled values.
    pub original_register_count: usize,
    /// The constants that the function makes, without repeats.
    pub constants: Vec<Constant>,
    pub constant_numbers: FxHashMap<Constant, u32>,
}

impl Problem {
    pub fn new(mut function: Function, palette: Palette) -> Self {
        let original_register_count = function.registers.len();
        let mut job = Job::new(&mut function, palette);
        let pre_spilled = prepare::run(&mut job);
        let liveness = job.liveness;
        let (mut constants, mut constant_numbers) = (Vec::new(), FxHashMap::default());
        for constant in function.instructions().filter_map(Instruction::as_constant) {
            constant_numbers.entry(constant).or_insert_with(|| {
                constants.push(constant);
                constants.len() as u32 - 1
            });
        }
        Self { function, palette, liveness, pre_spilled, original_register_count, constants, constant_numbers }
    }

    /// Returns the problem as one line of JSON, without a line break.
    pub fn to_json(&self, symbols: &Symbols) -> String {
        let (function, palette) = (&self.function, self.palette);
        let printer = Printer { function, symbols };
        let rematerializable = spilling::constants(function);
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
            values: function.virtual_registers().map(|value| self.value_view(value, &rematerializable)).collect(),
            constants: self.constants.iter().map(|it| ConstantView { kind: it.kind(), cost: it.cost() }).collect(),
            blocks: blocks.collect(),
        };
        serde_json::to_string(&view).expect("a problem is plain data")
    }

    fn value_view(&self, value: Register, rematerializable: &Table<Register, Option<Constant>>) -> ValueView<'_> {
        let info = &self.function.registers[value];
        let constant = rematerializable[value].map(|constant| self.constant_numbers[&constant]);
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

/// Returns true if the instruction is a copy or a constant that an allocator may leave out, because it only gives a new
/// name to a value that is available anyway.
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
