//! The answer that every allocator returns, as in regalloc2: a register for each operand, and a list of *edits* that
//! move values between registers and stack slots.
//!
//! [`Answer::apply`] turns an answer into code, and refuses one that cannot be code at all. The
//! [checker](super::checker) then decides whether that code does what the original did.

use std::collections::BTreeMap;

use mipskit_sort::{CollectByInsertion, StableSort};
use serde::Deserialize;

use super::notation::physical_register;
use super::problem::{Problem, is_move};
use crate::ids::Id;
use crate::mips::code::{
    BlockId, Class, Function, Instruction, Kind, Operation, Register, RegisterInfo, RegisterSet, SlotId,
};
use crate::program::Location;

#[derive(Debug, Deserialize)]
pub struct Answer {
    /// The registers for each instruction of each block. A copy or a constant that is left out has `None`.
    pub operands: Vec<Vec<Option<Operands>>>,
    /// Edits at the same place happen in the order in which they are listed.
    pub edits: Vec<Edit>,
    /// The source variables that each slot holds, for listings. The allocator's slots are numbered after the problem's.
    #[serde(skip)]
    pub slot_variables: Vec<(SlotId, RegisterInfo)>,
}

/// The registers of an instruction's sources, and then that of its destination.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vec<Register>")]
pub struct Operands {
    registers: [Register; 4],
    count: u8,
}

/// A copy, spill, reload or constant that the allocator adds to the code.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Edit {
    pub block: u32,
    /// The edit goes before the instruction at this position in the block.
    pub before: usize,
    pub kind: Kind,
    pub from: Place,
    pub to: Place,
    /// The source line that the edit counts towards. With `None`, it takes the line of the instruction after it.
    #[serde(skip)]
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "JsonPlace")]
pub enum Place {
    Register(Register),
    /// The allocator numbers its slots as it likes.
    Slot(u32),
    /// An index into [`Problem::constants`].
    Constant(u32),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = r#"expected a register such as "$t0", {"slot": N} or {"constant": N}"#)]
enum JsonPlace {
    Register(String),
    Slot { slot: u32 },
    Constant { constant: u32 },
}

impl TryFrom<JsonPlace> for Place {
    type Error = String;

    fn try_from(written: JsonPlace) -> Result<Self, String> {
        Ok(match written {
            JsonPlace::Register(name) => Self::Register(physical_register(&name)?),
            JsonPlace::Slot { slot } => Self::Slot(slot),
            JsonPlace::Constant { constant } => Self::Constant(constant),
        })
    }
}

impl TryFrom<Vec<Register>> for Operands {
    type Error = &'static str;

    fn try_from(registers: Vec<Register>) -> Result<Self, &'static str> {
        if registers.len() <= 4 { Ok(Self::new(registers)) } else { Err("no instruction has more than 4 operands") }
    }
}

impl Operands {
    fn new(list: impl IntoIterator<Item = Register>) -> Self {
        let mut operands = Self { registers: [Register::ZERO; 4], count: 0 };
        for register in list {
            operands.registers[usize::from(operands.count)] = register;
            operands.count += 1;
        }
        operands
    }

    fn of(instruction: &Instruction) -> Self {
        Self::new(instruction.sources().iter().copied().chain(instruction.destination))
    }

    pub fn registers(&self) -> &[Register] {
        &self.registers[..self.count.into()]
    }
}

impl Answer {
    /// Extracts the answer from `rewritten`, a copy of the problem's function that a built-in allocator has allocated.
    pub fn from_rewritten(problem: &Problem, rewritten: &Function) -> Self {
        let slot_variables = rewritten.spilled.iter().map(|&(slot, value)| (slot, rewritten.registers[value].clone()));
        let slot_variables = slot_variables.filter(|(_, value)| value.name.is_some()).collect();
        let mut answer =
            Self { operands: Vec::with_capacity(rewritten.blocks.len()), edits: Vec::new(), slot_variables };
        for (id, block) in problem.function.blocks.iter() {
            let mut operands = Vec::with_capacity(block.instructions.len());
            for new in &rewritten.blocks[id].instructions {
                if let Some((kind, from, to)) = as_edit(problem, new) {
                    let location = Some(new.location);
                    answer.edits.push(Edit { block: id.0, before: operands.len(), kind, from, to, location });
                } else {
                    let rest = &block.instructions[operands.len()..];
                    operands.extend(rest.iter().take_while(|old| is_move(&problem.function, old)).map(|_| None));
                    operands.push(Some(Operands::of(new)));
                }
            }
            answer.operands.push(operands);
        }
        answer
    }

    /// Returns the number of different slots that the edits use.
    pub fn slot_count(&self) -> usize {
        self.slot_kinds().len()
    }

    /// Returns, for each slot, the widest kind of value that is stored to it or loaded from it.
    fn slot_kinds(&self) -> BTreeMap<u32, Kind> {
        let mut kinds = BTreeMap::new();
        for edit in &self.edits {
            if let (Place::Slot(slot), _) | (_, Place::Slot(slot)) = (edit.from, edit.to) {
                kinds.entry(slot).and_modify(|kind: &mut Kind| *kind = edit.kind.max(*kind)).or_insert(edit.kind);
            }
        }
        kinds
    }

    /// Rewrites `function`, which starts as a copy of the problem's, with physical registers only.
    pub fn apply(&self, problem: &Problem, function: &mut Function) -> Result<(), String> {
        let blocks = &problem.function.blocks;
        if self.operands.len() != blocks.len() {
            return Err(format!("`operands` has {} blocks, and the function {}", self.operands.len(), blocks.len()));
        }
        let mut edits: Vec<_> = self.edits.iter().enumerate().collect();
        edits.stable_sort_by_key(|(_, edit)| (edit.block, edit.before));
        let is_misplaced = |edit: &Edit| {
            let block = blocks.get(BlockId(edit.block));
            block.is_none_or(|block| edit.before >= block.instructions.len()) || (edit.block, edit.before) == (0, 0)
        };
        if let Some((number, Edit { block, before, .. })) = edits.iter().find(|(_, edit)| is_misplaced(edit)) {
            return Err(format!(
                "edit {number} is before instruction {before} of block {block}, but an edit must come after the \
                 function's entry and before the end of a block"
            ));
        }
        function.slots = problem.function.slots.clone();
        let slots: BTreeMap<u32, SlotId> = self
            .slot_kinds()
            .into_iter()
            .map(|(slot, kind)| (slot, function.new_spill_slot(kind)))
            .collect_by_insertion();
        function.spilled.clear();
        for (slot, value) in &self.slot_variables {
            let own = slot.index().checked_sub(problem.function.slots.len());
            if let Some(&slot) = own.map_or(Some(slot), |number| slots.get(&(number as u32))) {
                let value = function.registers.push(value.clone());
                function.spilled.push((slot, value));
            }
        }
        let mut writer = Writer { problem, slots, edits: edits.into_iter().peekable() };
        for (id, operands) in blocks.ids().zip(&self.operands) {
            let code = &mut function.blocks[id].instructions;
            code.clear();
            writer.block(id, operands, code).map_err(|cause| format!("in block {}, {cause}", id.0))?;
        }
        Ok(())
    }
}

/// Returns the kind, source and destination of the instruction if it can be expressed as an edit.
fn as_edit(problem: &Problem, new: &Instruction) -> Option<(Kind, Place, Place)> {
    let own = |slot: SlotId| Some(Place::Slot(slot.index().checked_sub(problem.function.slots.len())? as u32));
    let to = new.destination.filter(|&to| !problem.function.reserved.contains(to)).map(Place::Register);
    match new.operation {
        Operation::Copy(kind) => Some((kind, Place::Register(new.sources()[0]), to?)),
        Operation::Constant(made) => Some((made.kind(), Place::Constant(problem.constant_numbers[&made]), to?)),
        Operation::Spill(kind, slot) => Some((kind, Place::Register(new.sources()[0]), own(slot)?)),
        Operation::Reload(kind, slot) => Some((kind, own(slot)?, to?)),
        _ => None,
    }
}

/// Writes the code of an answer, block by block.
struct Writer<'a> {
    problem: &'a Problem,
    slots: BTreeMap<u32, SlotId>,
    /// The edits that are still to be written, each with its index in the answer.
    edits: std::iter::Peekable<std::vec::IntoIter<(usize, &'a Edit)>>,
}

/// The registers that a run of consecutive moves may name. They are the palette, and the registers through which the
/// problem's own moves in that run pass arguments and results.
#[derive(Clone, Copy)]
struct AllowedRegisters {
    to_read: RegisterSet,
    to_write: RegisterSet,
}

impl Writer<'_> {
    fn block(&mut self, id: BlockId, operands: &[Option<Operands>], code: &mut Vec<Instruction>) -> Result<(), String> {
        let function = &self.problem.function;
        let old = &function.blocks[id].instructions;
        if operands.len() != old.len() {
            return Err(format!("`operands` has {} instructions, and the block {}", operands.len(), old.len()));
        }
        let mut position = 0;
        for run in old.split_inclusive(|instruction| !is_move(function, instruction)) {
            let allowed = self.allowed(&run[..run.len() - 1]);
            for old in run {
                while let Some((number, edit)) = self.edits.next_if(|(_, it)| (it.block, it.before) == (id.0, position))
                {
                    let new = self.instruction(edit, old.location).and_then(|new| allowed.check(new));
                    code.push(new.map_err(|cause| format!("edit {number} {cause}"))?);
                }
                let new = match (operands[position], is_move(function, old)) {
                    (None, true) => Ok(None),
                    (None, false) => Err("is left out, but is neither a copy nor a constant".into()),
                    (Some(operands), true) => with_operands(old, operands).and_then(|new| allowed.check(new)).map(Some),
                    (Some(operands), false) => with_operands(old, operands).map(Some),
                };
                code.extend(new.map_err(|cause| format!("instruction {position} {cause}"))?);
                position += 1;
            }
        }
        Ok(())
    }

    fn allowed(&self, moves: &[Instruction]) -> AllowedRegisters {
        let is_physical = |register: &Register| register.is_physical();
        let read = moves.iter().flat_map(Instruction::sources).copied().filter(is_physical).collect();
        let written = moves.iter().filter_map(|it| it.destination).filter(is_physical).collect();
        AllowedRegisters { to_read: self.problem.palette.all | read, to_write: self.problem.palette.all | written }
    }

    fn instruction(&self, edit: &Edit, nearby: Location) -> Result<Instruction, String> {
        let (kind, location) = (edit.kind, edit.location.unwrap_or(nearby));
        match (edit.from, edit.to) {
            (Place::Register(from), Place::Register(to)) => Ok(Instruction::copy(kind, to, from, location)),
            (Place::Register(from), Place::Slot(slot)) => {
                Ok(Instruction::spill(kind, self.slots[&slot], from, location))
            }
            (Place::Slot(slot), Place::Register(to)) => Ok(Instruction::reload(kind, to, self.slots[&slot], location)),
            (Place::Constant(number), Place::Register(to)) => match self.problem.constants.get(number as usize) {
                Some(&constant) => Ok(Instruction::constant(to, constant, location)),
                None => Err(format!("makes constant {number}, which the problem does not have")),
            },
            (_, Place::Constant(_)) => Err("writes to a constant".into()),
            (_, Place::Slot(_)) => Err("fills a slot from no register, which MIPS cannot do".into()),
        }
    }
}

impl AllowedRegisters {
    /// Returns the move unchanged if it names only allowed registers of the right class.
    fn check(self, new: Instruction) -> Result<Instruction, String> {
        let kind = match new.operation {
            Operation::Copy(kind) | Operation::Spill(kind, _) | Operation::Reload(kind, _) => kind,
            _ => new.as_constant().map_or(Kind::Word, |constant| constant.kind()),
        };
        let read = new.sources().iter().map(|&register| ("reads", register, self.to_read));
        for (verb, register, allowed) in read.chain(new.destination.map(|to| ("writes", to, self.to_write))) {
            if !allowed.contains(register) {
                return Err(format!("{verb} {register}, which is not on offer here"));
            }
            if register.as_integer().is_some() != (kind.class() == Class::Integer) {
                return Err(format!("{verb} {register}, which cannot hold a value of that kind"));
            }
        }
        Ok(new)
    }
}

fn with_operands(old: &Instruction, operands: Operands) -> Result<Instruction, String> {
    let wanted = Operands::of(old).count;
    if operands.count != wanted {
        return Err(format!("has {wanted} operands, and is given {} registers", operands.count));
    }
    let (mut new, mut registers) = (*old, operands.registers().iter());
    new.rename(|name| registers.next().copied().unwrap_or(name));
    Ok(new)
}
