//! Virtual code as text, for `--emit virtual`.

use std::fmt::{self, Display, Formatter, from_fn};

use mipskit_isa::Op;

use super::{
    Address, Call, Constant, Fault, Function, Immediate, Instruction, Kind, Label, Operation, Purpose, Register, SlotId,
};
use crate::program::{Symbols, Variable};

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub function: &'a Function,
    pub symbols: &'a Symbols,
}

impl<'a> Printer<'a> {
    /// `%7`, or `%sum.7` if it holds a variable.
    pub fn register(self, register: Register) -> impl Display + 'a {
        from_fn(move |f| match &self.function.registers[register].name {
            Some(name) => write!(f, "%{name}.{}", register.0 - Register::FIRST_VIRTUAL),
            None => register.fmt(f),
        })
    }

    /// A terminator is shown without its successors.
    pub fn instruction(self, instruction: &'a Instruction) -> impl Display + 'a {
        from_fn(move |f| {
            let (mnemonic, operands) = self.parts(instruction);
            if operands.is_empty() { f.write_str(mnemonic) } else { write!(f, "{mnemonic:<7} {}", operands.join(", ")) }
        })
    }

    fn parts(self, instruction: &Instruction) -> (&'static str, Vec<String>) {
        let named = instruction.destination.iter().chain(instruction.sources());
        let mut operands: Vec<String> = named.map(|&register| self.register(register).to_string()).collect();
        let (mnemonic, last) = match instruction.operation {
            Operation::Compute(op, immediate) => (op.mnemonic(), self.immediate(immediate)),
            Operation::Load(op, immediate, _) | Operation::Store(op, immediate, _) => {
                let offset = if operands.len() == 3 { operands.remove(2) } else { self.immediate(immediate) };
                (op.mnemonic(), format!("{offset}({})", operands.remove(1)))
            }
            Operation::Copy(Kind::Word) => ("move", String::new()),
            Operation::Copy(Kind::Single) => ("mov.s", String::new()),
            Operation::Copy(Kind::Double) => ("mov.d", String::new()),
            Operation::Constant(constant) => self.constant(constant),
            Operation::Spill(_, slot) => ("spill", self.slot(slot, 0)),
            Operation::Reload(_, slot) => ("reload", self.slot(slot, 0)),
            Operation::Trap(op, Fault::Bounds(Some(number))) => (op.mnemonic(), number.to_string()),
            Operation::Trap(op, _) => (op.mnemonic(), String::new()),
            Operation::Barrier => ("barrier", String::new()),
            Operation::Count(number) => ("count", number.to_string()),
            Operation::Entry(arguments) => ("entry", arguments.to_string()),
            Operation::Call(call) => ("call", self.call(call)),
            Operation::Jump => ("j", String::new()),
            Operation::Branch(op @ (Op::Bc1t | Op::Bc1f), code) => (op.mnemonic(), format!("$fcc{code}")),
            Operation::Branch(op, _) => (op.mnemonic(), String::new()),
            Operation::JumpRegister(_) => ("jr", String::new()),
            Operation::Return(results) => ("return", results.to_string()),
            Operation::TailCall(call) => ("tail", self.call(call)),
            Operation::Unreachable => ("unreachable", String::new()),
        };
        operands.extend((!last.is_empty()).then_some(last));
        (mnemonic, operands)
    }

    fn call(self, call: Call) -> String {
        let callee = call.callee.map_or("*$t9", |symbol| self.symbols[symbol].name());
        let arrow = if call.results.is_empty() { "" } else { " -> " };
        format!("{callee}({}){arrow}{}", call.arguments.without(Register::T9), call.results)
    }

    fn constant(self, constant: Constant) -> (&'static str, String) {
        match constant {
            Constant::Integer(value) => ("li", value.to_string()),
            Constant::Float(value) => (if value.ty().size() == 4 { "li.s" } else { "li.d" }, value.to_string()),
            Constant::Address(address) | Constant::Global(address) => ("la", self.address(address)),
            Constant::High(address) => ("lui", self.immediate(Immediate::High(address))),
            Constant::Slot(slot, offset) => ("la", self.slot(slot, offset)),
            Constant::Argument(_, slot) => ("load", self.slot(slot, 0)),
        }
    }

    fn immediate(self, immediate: Immediate) -> String {
        match immediate {
            Immediate::None => String::new(),
            Immediate::Number(value) => value.to_string(),
            Immediate::Bits(position, size) => format!("{position}, {size}"),
            Immediate::Condition(code) => format!("$fcc{code}"),
            Immediate::High(address) => format!("%hi({})", self.address(address)),
            Immediate::Low(address) => format!("%lo({})", self.address(address)),
            Immediate::Global(address) => format!("%gp_rel({})", self.address(address)),
            Immediate::Absolute(address) => self.address(address),
            Immediate::Slot(slot, offset) => self.slot(slot, offset),
        }
    }

    fn address(self, address: Address) -> String {
        let name = match address.label {
            Label::Symbol(symbol) => self.symbols[symbol].name().to_owned(),
            Label::Literal(number) => format!("literal{number}"),
            Label::Table(table) => table.to_string(),
            Label::Record => "record".to_owned(),
        };
        with_offset(name, address.offset)
    }

    fn slot(self, slot: SlotId, offset: i32) -> String {
        let name = match &self.function.slots[slot].purpose {
            Purpose::Variable(Variable { name: Some(name), .. }) => format!("{name}.{}", slot.0),
            Purpose::Incoming(position, _) => return format!("[incoming{:+}]", position + offset),
            _ => slot.to_string(),
        };
        format!("[{}]", with_offset(name, offset))
    }
}

fn with_offset(name: String, offset: i32) -> String {
    if offset == 0 { name } else { format!("{name}{offset:+}") }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "function {}", self.symbols[self.function.symbol].name())?;
        for (id, block) in self.function.blocks.iter() {
            writeln!(
                f,
                "{:<11} # frequency {:.2}, loop depth {}",
                format!("{id}:"),
                block.frequency,
                block.loop_depth
            )?;
            for instruction in block.body() {
                writeln!(f, "    {}", self.instruction(instruction))?;
            }
            write!(f, "    {}", self.instruction(block.terminator()))?;
            match (block.terminator().operation, &block.successors[..]) {
                (Operation::Jump, [to]) => writeln!(f, "       {to}")?,
                (Operation::Branch(..), [taken, other]) => writeln!(f, ", {taken} else {other}")?,
                (_, []) => writeln!(f)?,
                (_, all) => writeln!(f, " to one of {all:?}")?,
            }
        }
        Ok(())
    }
}
