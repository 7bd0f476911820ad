//! Translates abstract stack code to MIPS, one instruction at a time.
//!
//! `$sp` points at the next free word, so the top entry in memory is at `4($sp)`. Only instructions that SPIM and MARS
//! have are used, and no delay slot is filled.

/// Writes one instruction.
macro_rules! op {
    ($machine:expr, $mnemonic:expr, $($operand:expr),+) => {{
        let operands = [$($operand.to_string()),+].join(", ");
        $machine.out.instruction($mnemonic, operands)
    }};
}

mod arithmetic;
mod calls;
mod entry;
mod memory;
mod operands;

use std::fmt;

use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Convention, Reg};

use self::operands::Operands;
use super::Routine;
use super::code::{Instruction, Mark};
use super::frame::{self, Frame};
use super::registers::Registers;
use crate::ids::Table;
use crate::mips::abi::{Argument, Conventions, Record, RecordBase, Word};
use crate::mips::text::{Assembly, Header, Section};
use crate::options::Options;
use crate::program::{Globals, SymbolId};
use crate::scalar::Type;
use crate::tree::{Function, LabelId};

/// A conditional branch over more abstract instructions than this might not reach its target.
const MAX_BRANCH_DISTANCE: usize = 1000;

/// The settings that all of a program's functions share.
pub struct Shared<'a> {
    conventions: &'a Conventions<'a>,
    o32: Convention,
    registers: Registers,
    options: &'a Options,
    has_fixed_record: Table<SymbolId, bool>,
    /// The registers that a call into another convention may change: o32's caller-saved registers, and any that carry
    /// an argument or a result.
    foreign_clobbers: Vec<Word>,
}

impl<'a> Shared<'a> {
    pub fn new(
        conventions: &'a Conventions<'a>,
        registers: Registers,
        options: &'a Options,
        functions: &[Routine],
        has_fixed_record: Table<SymbolId, bool>,
    ) -> Self {
        let o32 = Convention::o32();
        let pairs = o32.float_caller_saved().flat_map(|pair| [pair, pair.odd()]);
        let mut foreign_clobbers: Vec<_> =
            o32.caller_saved().map(Word::Integer).chain(pairs.map(Word::Float)).collect();
        for Routine { function, .. } in functions {
            let placement = frame::placement(conventions.of_function(function.symbol), &function.signature);
            for word in placement.parameters.iter().chain(&placement.result).flat_map(register_words) {
                if !foreign_clobbers.contains(&word) {
                    foreign_clobbers.push(word);
                }
            }
        }
        Self { conventions, o32, registers, options, has_fixed_record, foreign_clobbers }
    }

    /// Returns the registers that the function must save. The working registers are caller-saved, so only calls and
    /// inline assembly can change a register that `convention` preserves.
    fn registers_to_save(&self, routine: &Routine, convention: &Convention, globals: &Globals) -> Vec<Word> {
        let callee =
            |call: &super::code::Call| self.conventions.of_call(routine.function.symbol, call.target, &call.signature);
        let crosses = routine.calls().any(|call| callee(call).name != convention.name);
        let keeps = |convention: &Convention, word: Word| match word {
            Word::Integer(register) => convention.is_saved(register),
            Word::Float(register) => convention.is_float_saved(register),
            Word::Stack(_) => false,
        };
        let mut changes = self.foreign_clobbers.clone();
        changes.retain(|&word| crosses && keeps(convention, word));
        let blocks = routine.calls().filter_map(|call| globals.symbols[call.target?].assembly.as_ref());
        for register in blocks.flat_map(|assembly| assembly.changed.iter()) {
            let floats = register.as_float().into_iter().flat_map(|pair| [pair, pair.odd()]).map(Word::Float);
            for word in register.as_integer().map(Word::Integer).into_iter().chain(floats) {
                // Entry stubs rely on every function preserving o32's callee-saved registers.
                let must_keep = keeps(convention, word) || keeps(&self.o32, word);
                changes.extend((must_keep && !changes.contains(&word)).then_some(word));
            }
        }
        changes
    }
}

/// Returns the leading words of an argument, which are passed in registers.
fn register_words(argument: &Argument) -> impl Iterator<Item = Word> {
    argument.words().take_while(|word| !matches!(word, Word::Stack(_)))
}

/// A memory address, as an offset from a register.
#[derive(Clone, Copy)]
struct Address(i32, Reg);

impl Address {
    fn plus(self, bytes: u32) -> Self {
        Self(self.0 + bytes as i32, self.1)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.0, self.1)
    }
}

#[derive(Clone, Copy, Default)]
struct LabelInfo {
    /// The label's index in the abstract code.
    position: usize,
    depth: usize,
    carries: Option<Type>,
}

pub struct Machine<'a, 'globals> {
    out: &'a mut Assembly<'globals>,
    shared: &'a Shared<'a>,
    registers: &'a Registers,
    function: &'a Function,
    frame: Frame,
    operands: Operands,
    labels: Table<LabelId, LabelInfo>,
    /// This prefix makes the function's labels unique in the file.
    label_prefix: String,
    /// For each unfinished expression, the number of entries that were in memory at its start, and whether it has a
    /// `#@ expr` mark.
    open: Vec<(usize, bool)>,
    marks_expressions: bool,
    /// The offset of the frame area that keeps the operands across a call of `setjmp`.
    stash: Option<i32>,
}

impl<'a, 'globals> Machine<'a, 'globals> {
    /// Writes a function or, if `is_stub` is set, its o32 entry stub.
    pub fn write(
        out: &'a mut Assembly<'globals>,
        shared: &'a Shared<'a>,
        routine: &'a Routine,
        is_stub: bool,
    ) -> Result<Record, Diagnostic> {
        let function = &routine.function;
        let convention = if is_stub { &shared.o32 } else { shared.conventions.of_function(function.symbol) };
        let is_static = shared.has_fixed_record[function.symbol] && !is_stub;
        let mut frame =
            Frame::lay_out(routine, convention, &shared.registers_to_save(routine, convention, out.globals), is_static)
                .ok_or_else(|| {
                    Diagnostic::error("the function's locals take more than 512 MiB")
                        .at(out.globals.excerpt(function.start))
                })?;
        let calls_setjmp =
            routine.calls().filter_map(|call| call.target).any(|callee| out.globals.symbols[callee].returns_twice);
        let stash = calls_setjmp.then(|| frame.add(calls::STASH_BYTES, frame::named("operands across setjmp")));
        let mut labels = Table::filled(LabelInfo::default(), function.labels.len());
        for (position, instruction) in routine.code.iter().enumerate() {
            if let Instruction::Label { label, depth, carries } = *instruction {
                labels[label] = LabelInfo { position, depth, carries };
            }
        }
        let mut machine = Self {
            out,
            shared,
            registers: &shared.registers,
            function,
            frame,
            operands: Operands::default(),
            labels,
            label_prefix: format!("$L{}{}_", function.symbol.0, if is_stub { "s" } else { "" }),
            open: Vec::new(),
            // A `longjmp` would arrive inside expressions that the emulator has not seen begin.
            marks_expressions: !is_stub && !calls_setjmp,
            stash,
        };
        let header = Header {
            symbol: function.symbol,
            is_body: !is_stub && shared.conventions.has_stub(function.symbol),
            convention: &convention.name,
            marks: &function.attributes.marks,
            location: function.start,
        };
        machine.body(&header, &routine.code)?;
        Ok(machine.into_record())
    }

    fn body(&mut self, header: &Header, code: &[Instruction]) -> Result<(), Diagnostic> {
        self.out.begin_function(header);
        self.describe_frame(".cfi_startproc");
        self.enter();
        for (position, instruction) in code.iter().enumerate() {
            self.instruction(instruction, position)?;
        }
        self.describe_frame(".cfi_endproc");
        self.out.end_function(header);
        if self.frame.is_static {
            let record = self.record_label();
            self.out.open_section(&record, Section::Zeroed, 4);
            self.out.label(record);
            op!(self, ".space", self.frame.size);
        }
        Ok(())
    }

    fn instruction(&mut self, instruction: &Instruction, position: usize) -> Result<(), Diagnostic> {
        match *instruction {
            Instruction::Push(value) => self.push_constant(value),
            Instruction::PushSymbol(symbol) => op!(self, "la", self.push(Type::I32).low, self.out.name(symbol)),
            Instruction::PushLocal(local) => self.push_local(local),
            Instruction::PushLocalAddress(local) => {
                let address = self.push(Type::I32).low;
                let home = self.local_home(local, address);
                self.add_constant(address, home.1, home.0);
            }
            Instruction::PushUnnamedArguments => {
                let address = self.push(Type::I32).low;
                let unnamed = self.entry_stack(address).plus(self.frame.placement.end);
                self.add_constant(address, unnamed.1, unnamed.0);
            }
            Instruction::PushFrameAddress => {
                let address = self.push(Type::I32).low;
                let entry = self.entry_stack(address);
                self.add_constant(address, entry.1, 0);
            }
            Instruction::SetLocal(local) => self.set_local(local),
            Instruction::Load(access) => self.load(access),
            Instruction::Store(access) => self.store(access),
            Instruction::Unary(op) => self.unary(op),
            Instruction::Binary(op) => self.binary(op),
            Instruction::Drop => self.drop_top(),
            Instruction::Copy { size, align } => {
                self.with_two(None, |machine, to, from, _| machine.copy_bytes(to.low, Some(from.low), size, align));
            }
            Instruction::Clear { size, align } => {
                let to = self.pop().1;
                self.copy_bytes(to.low, None, size, align);
            }
            Instruction::CheckBounds => self.with_two(None, |machine, index, length, _| {
                op!(machine, "tgeu", index.low, length.low);
                machine.out.mark_last("bounds");
            }),
            Instruction::Label { label, carries, .. } => self.place_label(label, carries),
            Instruction::Jump(label) => self.jump(label),
            Instruction::JumpIf { when, label } => self.jump_if(when, label, position),
            Instruction::ComputedJump => self.computed_jump(),
            Instruction::Prepare(ref call) => self.prepare(call),
            Instruction::PushBytes { size, align } => self.push_bytes(size, align),
            Instruction::Call(ref call) => self.call(call)?,
            Instruction::TailCall(ref call) => self.tail_call(call),
            Instruction::Return { with_value } => self.leave(with_value),
            Instruction::Trap => op!(self, "teq", Reg::ZERO, Reg::ZERO),
            Instruction::Allocate => self.allocate(),
            Instruction::SaveStack => self.save_stack(),
            Instruction::RestoreStack => self.restore_stack(),
            Instruction::Begin { result, mark } => self.begin(result, mark),
            Instruction::End => self.end(),
            Instruction::Line(location) => self.out.locate(location),
        }
        Ok(())
    }

    fn begin(&mut self, result: Option<Type>, mark: Mark) {
        result.into_iter().for_each(|ty| self.make_room(ty));
        let marked = self.marks_expressions && mark != Mark::None;
        if marked {
            self.out.line(if mark == Mark::Pure { "\t#@ expr" } else { "\t#@ expr writes" });
        }
        self.open.push((self.operands.in_memory(), marked));
    }

    /// Ends an expression. At the mark the result is in a register, so that `$sp` is as it was at the start. Only then
    /// does a pure stack machine push the result.
    fn end(&mut self) {
        let (in_memory, marked) = self.open.pop().expect("expressions nest");
        self.fill_down_to(in_memory);
        if marked {
            self.out.line("\t#@ end");
        }
        if self.registers.cached == 0 {
            self.flush();
        }
    }

    fn label_name(&self, label: LabelId) -> String {
        format!("{}{}", self.label_prefix, label.0)
    }

    /// Makes a label for a jump within the code of one abstract instruction.
    fn new_label(&mut self) -> String {
        let label = self.labels.push(LabelInfo::default());
        self.label_name(label)
    }

    /// Places a label. Every path to it has all entries in memory, except for the one that the label carries.
    fn place_label(&mut self, label: LabelId, carries: Option<Type>) {
        if carries.is_some() {
            self.pop();
        }
        self.flush();
        self.out.label(self.label_name(label));
        if let Some(symbol) = self.function.labels[label] {
            self.out.label(self.out.name(symbol));
        }
        carries.into_iter().for_each(|ty| _ = self.push(ty));
    }

    fn jump(&mut self, label: LabelId) {
        if self.labels[label].carries.is_some() {
            self.pop();
        }
        self.abandon_above(self.labels[label].depth);
        self.out.jump("j", self.label_name(label));
    }

    fn jump_if(&mut self, when: bool, label: LabelId, position: usize) {
        let condition = self.pop().1.low;
        self.flush();
        let branch = |when| if when { "bnez" } else { "beqz" };
        if position.abs_diff(self.labels[label].position) <= MAX_BRANCH_DISTANCE {
            return self.out.jump(branch(when), format_args!("{condition}, {}", self.label_name(label)));
        }
        let past = self.new_label();
        self.out.jump(branch(!when), format_args!("{condition}, {past}"));
        self.out.jump("j", self.label_name(label));
        self.out.label(past);
    }

    fn computed_jump(&mut self) {
        let target = self.pop().1.low;
        let depths = self
            .function
            .labels
            .iter()
            .filter(|(_, symbol)| symbol.is_some())
            .map(|(label, _)| self.labels[label].depth);
        self.abandon_above(depths.filter(|&depth| depth <= self.operands.len()).max().unwrap_or(0));
        self.out.jump("jr", target);
    }

    fn add_constant(&mut self, sum: Reg, register: Reg, constant: i32) {
        match constant {
            0 if sum == register => {}
            0 => op!(self, "move", sum, register),
            _ => op!(self, if i16::try_from(constant).is_ok() { "addiu" } else { "addu" }, sum, register, constant),
        }
    }

    fn record_label(&self) -> String {
        self.out.name(self.function.symbol).with_suffix(".record").to_string()
    }

    fn into_record(self) -> Record {
        let function = self.function;
        let base =
            if self.frame.is_static { RecordBase::Static(self.record_label()) } else { RecordBase::Register(Reg::FP) };
        let Frame { size, is_static, entry_offset, mut fields, .. } = self.frame;
        if is_static {
            fields.iter_mut().for_each(|field| field.offset += size as i32 - 4);
        }
        let name = self.out.globals.symbols[function.symbol].name().to_owned();
        Record { function: function.symbol, name, base, size, entry_offset, fields, in_registers: Vec::new() }
    }
}
