//! Reads one instruction, with the facts in braces after it.

use mipskit_isa::{Access, Class, Op};

use super::operand::{is_register, number, register_list, register_ranges};
use super::{Parsed, Reader, first_word, list};
use crate::mips::code::{Call, Constant, Fault, Immediate, Instruction, Kind, Memory, Object, Operation, Register};
use crate::program::{Field, SymbolKind};
use crate::scalar::{Type, Value};
use crate::tac::ALIAS_KINDS;

impl Reader<'_> {
    /// Returns the instruction, and the names of its successors if it ends a block.
    pub(super) fn instruction<'t>(
        &mut self,
        mnemonic: &str,
        text: &'t str,
        facts: &[&str],
    ) -> Parsed<(Instruction, Vec<&'t str>)> {
        let operation = match mnemonic {
            "entry" => Operation::Entry(register_list(text)?),
            "return" => Operation::Return(register_list(text)?),
            "call" => Operation::Call(self.call(text, facts)?),
            "tail" => Operation::TailCall(self.call(text, facts)?),
            _ => return self.instruction_with_operands(mnemonic, &list(text), facts),
        };
        Ok((Instruction::bare(operation, self.location), Vec::new()))
    }

    fn instruction_with_operands<'t>(
        &mut self,
        mnemonic: &str,
        operands: &[&'t str],
        facts: &[&str],
    ) -> Parsed<(Instruction, Vec<&'t str>)> {
        let (names, rest) = operands.split_at(operands.iter().take_while(|operand| is_register(operand)).count());
        let mut registers = names.iter().map(|name| self.register(name)).collect::<Parsed<Vec<_>>>()?;
        let kind = match registers.first() {
            _ if facts.contains(&"single") => Kind::Single,
            first => first.map_or(Kind::Word, |&register| self.function.kind(register)),
        };
        let mut successors = Vec::new();
        let operation = match (mnemonic, rest) {
            ("move", []) => Operation::Copy(Kind::Word),
            ("mov.s", []) => Operation::Copy(Kind::Single),
            ("mov.d", []) => Operation::Copy(Kind::Double),
            ("li", [value]) => Operation::Constant(Constant::Integer(number(value)?)),
            ("li.s", [value]) => Operation::Constant(Constant::Float(float(Type::F32, value)?)),
            ("li.d", [value]) => Operation::Constant(Constant::Float(float(Type::F64, value)?)),
            ("la", _) => Operation::Constant(self.address_constant(rest)?),
            ("load", [slot]) => Operation::Constant(Constant::Argument(kind, self.slot(slot)?.0)),
            ("spill", [slot]) => Operation::Spill(kind, self.slot(slot)?.0),
            ("reload", [slot]) => Operation::Reload(kind, self.slot(slot)?.0),
            ("barrier", []) => Operation::Barrier,
            ("count", [block]) => Operation::Count(number(block)?),
            ("unreachable", []) => Operation::Unreachable,
            ("j" | "jr", _) => {
                successors.extend(rest);
                let table = facts.iter().find_map(|fact| fact.strip_prefix("through "));
                let table = table.map(|name| self.table(name)).transpose()?;
                if mnemonic == "j" { Operation::Jump } else { Operation::JumpRegister(table) }
            }
            _ => {
                let op = Op::ALL
                    .iter()
                    .copied()
                    .find(|op| op.mnemonic() == mnemonic)
                    .ok_or_else(|| format!("`{mnemonic}` with these operands is no instruction"))?;
                self.machine_operation(op, rest, facts, &mut registers, &mut successors)?
            }
        };
        let has_destination = match operation {
            Operation::Copy(_) | Operation::Constant(_) | Operation::Reload(..) | Operation::Load(..) => true,
            // With three registers, a division is the assembler's pseudo-instruction.
            Operation::Compute(Op::Div | Op::Divu, _) => registers.len() == 3,
            Operation::Compute(op, _) => {
                op.class() != Class::Fcmp && op.operands().iter().any(|it| it.access().is_some_and(Access::writes))
            }
            _ => false,
        };
        let destination = (has_destination && !registers.is_empty()).then(|| registers.remove(0));
        if registers.len() > 3 {
            return Err("an instruction reads at most three registers".to_owned());
        }
        Ok((Instruction::new(operation, destination, &registers, self.location), successors))
    }

    /// `rest` is what follows the leading registers. An address adds to `registers`, and a branch to `successors`.
    fn machine_operation<'t>(
        &mut self,
        op: Op,
        rest: &[&'t str],
        facts: &[&str],
        registers: &mut Vec<Register>,
        successors: &mut Vec<&'t str>,
    ) -> Parsed<Operation> {
        if op.memory_bytes() > 0 {
            let address = if let [address] = rest { address.strip_suffix(')') } else { None };
            let (offset, base) = address.and_then(|it| it.rsplit_once('(')).ok_or("expected `offset(base)`")?;
            registers.push(self.register(base)?);
            let index = is_register(offset).then(|| self.register(offset)).transpose()?;
            registers.extend(index);
            let offset = if index.is_some() { Immediate::None } else { self.immediate(&[offset])? };
            let access = if op.class() == Class::Store { Operation::Store } else { Operation::Load };
            return Ok(access(op, offset, self.memory(facts)?));
        }
        if op.has_delay_slot() {
            let ways = rest.split_last().and_then(|(ways, before)| Some((ways.split_once(" else ")?, before)));
            let ((taken, other), before) = ways.ok_or("expected two blocks with `else` between them")?;
            successors.extend([taken.trim(), other.trim()]);
            let code = if let Immediate::Condition(code) = self.immediate(before)? { code } else { 0 };
            return Ok(Operation::Branch(op, code));
        }
        Ok(match facts {
            [] => Operation::Compute(op, self.immediate(rest)?),
            ["divide"] => Operation::Trap(op, Fault::DivideByZero),
            ["bounds"] => Operation::Trap(op, Fault::Bounds(rest.first().map(|limit| number(limit)).transpose()?)),
            ["trap"] => Operation::Trap(op, Fault::Trap),
            _ => return Err("expected `divide`, `bounds` or `trap` in the braces".to_owned()),
        })
    }

    fn address_constant(&mut self, operands: &[&str]) -> Parsed<Constant> {
        Ok(match self.immediate(operands)? {
            Immediate::Absolute(address) => Constant::Address(address),
            Immediate::Global(address) => Constant::Global(address),
            Immediate::High(address) => Constant::High(address),
            Immediate::Slot(slot, offset) => Constant::Slot(slot, offset),
            _ => return Err("expected an address".to_owned()),
        })
    }

    fn memory(&mut self, facts: &[&str]) -> Parsed<Memory> {
        let mut memory = Memory::UNKNOWN;
        for fact in facts {
            match first_word(fact) {
                ("in", slot) if slot.starts_with('[') => memory.object = Object::Slot(self.slot(slot)?.0),
                ("in", name) => memory.object = Object::Symbol(self.symbol(name, SymbolKind::Data)?),
                ("constant", "") => memory.object = Object::ReadOnly,
                ("volatile", "") => memory.volatile = true,
                ("field", numbers) => {
                    let (record, offset) = first_word(numbers);
                    memory.alias.field = Some(Field { record: number(record)?, offset: number(offset)? });
                }
                _ => {
                    let kind = ALIAS_KINDS.iter().find(|(name, _)| name == fact);
                    memory.alias.kind = kind.ok_or_else(|| format!("`{fact}` is no fact about memory"))?.1;
                }
            }
        }
        Ok(memory)
    }

    fn call(&mut self, text: &str, facts: &[&str]) -> Parsed<Call> {
        let (text, results) = text.split_once("->").unwrap_or((text, ""));
        let parts = text.trim().strip_suffix(')').and_then(|call| call.split_once('('));
        let (callee, arguments) = parts.ok_or("expected `name(arguments)`")?;
        let mut call =
            Call { arguments: register_list(arguments)?, results: register_list(results)?, ..Call::default() };
        match callee {
            "*$t9" => call.arguments.insert(Register::T9),
            name => call.callee = Some(self.symbol(name, SymbolKind::Function)?),
        }
        for fact in facts {
            match first_word(fact) {
                ("changes", registers) => call.clobbers = register_ranges(registers)?,
                ("body", "") => call.to_body = true,
                ("inline", "") => call.is_inline = true,
                ("pops", bytes) => call.popped = number(bytes)?,
                _ => return Err(format!("`{fact}` is no fact about a call")),
            }
        }
        Ok(call)
    }
}

/// Reads a decimal number, or the bits of a NaN in hexadecimal.
fn float(ty: Type, text: &str) -> Parsed<Value> {
    match (text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok()), ty) {
        (Some(bits), _) => Ok(Value::from_bits(ty, bits)),
        (None, Type::F32) => number(text.strip_suffix('f').unwrap_or(text)).map(Value::float),
        (None, _) => number(text).map(Value::double),
    }
}
