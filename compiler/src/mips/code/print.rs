//! Writes virtual code as text, for `--emit virtual`. [`super::parse`] reads it back, and `docs/virtual-code.md`
//! describes it. The text has everything but the source locations and what only a debugger needs.

use std::fmt::{self, Display, Formatter, Write, from_fn};

use mipskit_isa::Op;
use mipskit_sort::StableSort;

use super::{
    Address, Block, Call, Constant, Fault, Function, Immediate, Instruction, Kind, Label, Memory, Object, Operation,
    Purpose, Register, RegisterSet, Slot, SlotId,
};
use crate::program::{Location, SymbolId, Symbols, Variable};
use crate::tac::ALIAS_KINDS;

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub function: &'a Function,
    pub symbols: &'a Symbols,
}

impl<'a> Printer<'a> {
    /// Shows a virtual register as `%7`, or as `%sum.7` if it holds a variable.
    pub fn register(self, register: Register) -> impl Display + 'a {
        from_fn(move |f| match &self.function.registers[register].name {
            Some(name) => write!(f, "%{}.{}", escaped(name), register.0 - Register::FIRST_VIRTUAL),
            None => register.fmt(f),
        })
    }

    /// Shows an instruction briefly, without its successors or the facts that follow it in braces.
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
        let (callee, arguments) = match call.callee {
            Some(symbol) => (self.symbol(symbol), call.arguments),
            None => ("*$t9".to_owned(), call.arguments.without(Register::T9)),
        };
        let arrow = if call.results.is_empty() { "" } else { " -> " };
        format!("{callee}({arguments}){arrow}{}", call.results)
    }

    fn constant(self, constant: Constant) -> (&'static str, String) {
        match constant {
            Constant::Integer(value) => ("li", value.to_string()),
            Constant::Float(value) => {
                let is_nan = value.as_real().is_some_and(f64::is_nan);
                let text = if is_nan { format!("{:#x}", value.bits()) } else { value.to_string() };
                (if value.ty().size() == 4 { "li.s" } else { "li.d" }, text)
            }
            Constant::Address(address) => ("la", self.address(address)),
            Constant::Global(address) => ("la", self.immediate(Immediate::Global(address))),
            Constant::High(address) => ("la", self.immediate(Immediate::High(address))),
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

    /// The compiler's own labels begin with `@`, which no symbol's text does.
    fn address(self, address: Address) -> String {
        let name = match address.label {
            Label::Symbol(symbol) => self.symbol(symbol),
            Label::Literal(number) => format!("@literal{number}"),
            Label::Table(table) => format!("@{table}"),
            Label::Record => "@record".to_owned(),
        };
        with_offset(name, address.offset)
    }

    fn symbol(self, symbol: SymbolId) -> String {
        escaped(self.symbols[symbol].name())
    }

    fn slot(self, slot: SlotId, offset: i32) -> String {
        let name = match &self.function.slots[slot].purpose {
            Purpose::Variable(Variable { name: Some(name), .. })
            | Purpose::Incoming(_, Some(Variable { name: Some(name), .. })) => format!("{}.{}", escaped(name), slot.0),
            _ => slot.to_string(),
        };
        format!("[{}]", with_offset(name, offset))
    }

    /// Lists what is known of an instruction but cannot be seen in its operands.
    fn facts(self, instruction: &Instruction) -> Vec<String> {
        let fact = |text: &str| vec![text.to_owned()];
        match instruction.operation {
            Operation::Load(.., memory) | Operation::Store(.., memory) => self.memory_facts(memory),
            Operation::Spill(Kind::Single, _)
            | Operation::Reload(Kind::Single, _)
            | Operation::Constant(Constant::Argument(Kind::Single, _)) => fact("single"),
            Operation::Trap(_, Fault::DivideByZero) => fact("divide"),
            Operation::Trap(_, Fault::Bounds(_)) => fact("bounds"),
            Operation::Trap(_, Fault::Trap) => fact("trap"),
            Operation::JumpRegister(Some(table)) => vec![format!("through @{table}")],
            Operation::Call(call) | Operation::TailCall(call) => {
                let facts = [
                    (!call.clobbers.is_empty()).then(|| format!("changes {}", ranges(call.clobbers))),
                    call.to_body.then(|| "body".to_owned()),
                    call.is_inline.then(|| "inline".to_owned()),
                    (call.popped > 0).then(|| format!("pops {}", call.popped)),
                ];
                facts.into_iter().flatten().collect()
            }
            _ => Vec::new(),
        }
    }

    fn memory_facts(self, Memory { object, alias, volatile }: Memory) -> Vec<String> {
        let object = match object {
            Object::Unknown => None,
            Object::Symbol(symbol) => Some(format!("in {}", self.symbol(symbol))),
            Object::Slot(slot) => Some(format!("in {}", self.slot(slot, 0))),
            Object::ReadOnly => Some("constant".to_owned()),
        };
        let kind = ALIAS_KINDS.iter().find(|&&(_, kind)| kind == alias.kind).map(|&(name, _)| name.to_owned());
        let field = alias.field.map(|field| format!("field {} {}", field.record, field.offset));
        [object, kind, field, volatile.then(|| "volatile".to_owned())].into_iter().flatten().collect()
    }

    fn declarations(self, f: &mut impl Write) -> fmt::Result {
        let function = self.function;
        writeln!(f, "    .reserved {}", ranges(function.reserved))?;
        writeln!(f, "    .saved {}", ranges(function.callee_saved))?;
        if function.frame_base != Register::SP {
            writeln!(f, "    .frame {}", function.frame_base)?;
        }
        if function.returns_twice {
            writeln!(f, "    .returns_twice")?;
        }
        let mut named: Vec<Register> =
            function.instructions().flat_map(|it| it.sources().iter().copied().chain(it.destination)).collect();
        named.stable_sort();
        named.dedup();
        for (directive, kind) in [(".single", Kind::Single), (".double", Kind::Double)] {
            let floats = named.iter().filter(|&&register| register.is_virtual() && function.kind(register) == kind);
            let floats: Vec<String> = floats.map(|&register| self.register(register).to_string()).collect();
            floats.chunks(8).try_for_each(|line| writeln!(f, "    {directive} {}", line.join(", ")))?;
        }
        for (id, Slot { size, align, purpose }) in function.slots.iter() {
            let purpose = match purpose {
                Purpose::Variable(_) => "variable".to_owned(),
                Purpose::Spill => "spill".to_owned(),
                Purpose::Saved(register) => format!("saved {register}"),
                Purpose::Incoming(offset, _) => format!("incoming {offset}"),
                Purpose::AboveOutgoing => "outgoing".to_owned(),
            };
            writeln!(f, "    .slot {}, size {size}, align {align}, {purpose}", self.slot(id, 0))?;
        }
        for (id, entries) in function.tables.iter() {
            write!(f, "    .table @{id}")?;
            entries.iter().try_for_each(|entry| write!(f, ", {entry}"))?;
            writeln!(f)?;
        }
        Ok(())
    }

    fn block<W: Write>(self, f: &mut W, block: &Block, locate: impl Fn(&mut W, Location)) -> fmt::Result {
        for instruction in &block.instructions {
            locate(f, instruction.location);
            let mut text = self.instruction(instruction).to_string();
            match (instruction.operation, &block.successors[..]) {
                (Operation::Jump, [to]) => write!(text, "       {to}")?,
                (Operation::Branch(..), [taken, other]) => write!(text, ", {taken} else {other}")?,
                (Operation::JumpRegister(_), all) => all.iter().try_for_each(|to| write!(text, ", {to}"))?,
                _ => {}
            }
            match self.facts(instruction) {
                facts if facts.is_empty() => writeln!(f, "    {text}")?,
                facts => writeln!(f, "    {text:<39} {{{}}}", facts.join(", "))?,
            }
        }
        Ok(())
    }

    /// Writes the whole function, and tells `locate` where in the source each line comes from before it is written.
    pub fn write<W: Write>(self, f: &mut W, locate: impl Fn(&mut W, Location)) -> fmt::Result {
        writeln!(f, "function {}", self.symbol(self.function.symbol))?;
        self.declarations(f)?;
        for (id, block) in self.function.blocks.iter() {
            locate(f, Location::NONE);
            write!(f, "{:<43} {{frequency {:?}, depth {}", format!("{id}:"), block.frequency, block.loop_depth)?;
            block.labels.iter().try_for_each(|&label| write!(f, ", label {}", self.symbol(label)))?;
            writeln!(f, "}}")?;
            self.block(f, block, &locate)?;
        }
        Ok(())
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, |_, _| {})
    }
}

fn with_offset(name: String, offset: i32) -> String {
    if offset == 0 { name } else { format!("{name}{offset:+}") }
}

/// Writes each character that could be taken for syntax as a backslash, its code in hexadecimal, and a semicolon.
fn escaped(name: &str) -> String {
    let mut text = String::new();
    for (position, letter) in name.char_indices() {
        let may_follow = letter.is_numeric() || matches!(letter, '$' | '\'');
        if letter.is_alphabetic() || matches!(letter, '_' | '.') || position > 0 && may_follow {
            text.push(letter);
        } else {
            _ = write!(text, "\\{:x};", u32::from(letter));
        }
    }
    text
}

/// Shows a set with each run of neighbouring registers as a range, such as `$v0-$t7 $ra $f0-$f18`.
fn ranges(set: RegisterSet) -> String {
    let registers: Vec<Register> = set.iter().collect();
    let are_neighbours = |first: &Register, second: &Register| match second.as_float() {
        Some(_) => first.as_float().is_some() && second.0 == first.0 + 2,
        None => second.0 == first.0 + 1,
    };
    let show = |run: &[Register]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    registers.chunk_by(are_neighbours).map(show).collect::<Vec<_>>().join(" ")
}
