//! Gives each slot its offset in the frame. From `$sp` upwards come the outgoing arguments, spilled values, variables
//! from the smallest to the largest, and saved registers. So even in a large frame, a 16-bit offset reaches what is
//! used most.

use std::collections::{BTreeMap, BTreeSet};

use mipskit_isa::Reg;
use mipskit_sort::StableSort;

use crate::ids::Table;
use crate::mips::abi::{Argument, Content, Field, Placement, Record, RecordBase};
use crate::mips::code::{Constant, Function, Immediate, Operation, Purpose, Register, Slot, SlotId};
use crate::mips::unit::Unit;
use crate::tac::{self, Incoming, Operand};

pub struct Frame {
    /// How far `$sp` moves.
    pub size: u32,
    /// The offsets from `$sp`, or from the start of the static record. A slot that is unused, or is the caller's, has
    /// none.
    offsets: Table<SlotId, Option<u32>>,
    pub fixed: Option<StaticRecord>,
}

/// The record under `--frames static`, which holds all but the outgoing arguments.
#[derive(Clone, Copy)]
pub struct StaticRecord {
    pub size: u32,
    pub align: u32,
    pub is_near: bool,
}

/// Where a byte of a slot is.
pub enum Place {
    Stack(i32),
    Static(i32),
}

impl Frame {
    pub fn new(function: &Function, unit: &mut Unit) -> Self {
        let is_outgoing = |slot: &&Slot| slot.purpose == Purpose::AboveOutgoing;
        let outgoing = function.slots.values().find(is_outgoing).map_or(0, |slot| slot.size.next_multiple_of(8));
        let is_static = unit.has_fixed_record[function.symbol];
        let mut offsets = Table::filled(None, function.slots.len());
        let (mut end, mut align) = (if is_static { 0 } else { outgoing }, 8);
        for id in in_order(function, unit.options.debug) {
            let slot = &function.slots[id];
            let start = end.next_multiple_of(slot.align);
            (offsets[id], end, align) = (Some(start), start + slot.size, align.max(slot.align));
        }
        let fixed = is_static.then(|| StaticRecord { size: end, align, is_near: unit.storage.take_room(end + align) });
        let alignment = unit.conventions.of_function(function.symbol).alignment.max(8);
        Self { size: if is_static { outgoing } else { end }.next_multiple_of(alignment), offsets, fixed }
    }

    /// `has_record` says whether `$sp` has moved yet.
    pub fn place(&self, function: &Function, slot: SlotId, offset: i32, has_record: bool) -> Place {
        let Slot { size, purpose, .. } = &function.slots[slot];
        let own = || offset.wrapping_add(self.offsets[slot].expect("a slot that is used has a place") as i32);
        match purpose {
            Purpose::Incoming(above, _) => {
                Place::Stack(offset.wrapping_add(above + if has_record { self.size as i32 } else { 0 }))
            }
            Purpose::AboveOutgoing => Place::Stack(size.next_multiple_of(8) as i32),
            _ if self.fixed.is_some() => Place::Static(own()),
            _ => Place::Stack(own()),
        }
    }

    /// Describes the record as people and debuggers see it.
    pub fn describe(&self, function: &Function, source: &tac::Function, placement: &Placement, unit: &Unit) -> Record {
        let name = unit.globals.symbols[function.symbol].name();
        let mut names = BTreeMap::<SlotId, BTreeSet<&str>>::new();
        for &(slot, value) in &function.spilled {
            if let Some(name) = function.registers[value].name.as_deref() {
                names.entry(slot).or_default().insert(name);
            }
        }
        let mut fields = Vec::new();
        for (id, Slot { size, purpose, .. }) in function.slots.iter() {
            let (offset, content) = match (purpose, self.offsets[id].map(|offset| offset as i32)) {
                (Purpose::Variable(variable), Some(offset)) => (offset, Content::Variable(variable.clone())),
                (Purpose::Spill, Some(offset)) => {
                    (offset, Content::Spill(names.remove(&id).map(|names| Vec::from_iter(names).join(", "))))
                }
                (Purpose::Saved(Register::RA), Some(offset)) => (offset, Content::ReturnAddress),
                (Purpose::Saved(register), Some(offset)) if *register == function.frame_base => {
                    (offset, Content::ControlLink)
                }
                (Purpose::Saved(register), Some(offset)) => (offset, Content::Saved(register.to_string())),
                _ if self.fixed.is_some() => continue,
                (Purpose::Incoming(above, Some(variable)), _) => {
                    (self.size as i32 + above, Content::Variable(variable.clone()))
                }
                (Purpose::AboveOutgoing, _) if *size > 0 => (0, Content::Outgoing),
                _ => continue,
            };
            fields.push(Field::new(offset, *size, content));
        }
        if let Some(Argument::Words { count, offset, .. }) =
            placement.result.as_ref().filter(|it| it.uses_stack() && self.fixed.is_none())
        {
            fields.push(Field::new((self.size + offset) as i32, 4 * count, Content::Result));
        }
        let (base, size) = match self.fixed {
            Some(record) => (RecordBase::Static(format!("{name}.record")), record.size),
            None => (RecordBase::Register(function.frame_base.as_integer().unwrap_or(Reg::SP)), self.size),
        };
        let in_registers = parameters_in_registers(source, placement);
        Record {
            function: function.symbol,
            name: name.into(),
            base,
            size,
            entry_offset: self.size as i32,
            fields,
            in_registers,
        }
    }
}

/// Lists the function's own slots that are in use, from the lowest address.
fn in_order(function: &Function, keeps_variables: bool) -> Vec<SlotId> {
    let is_kept = |slot: &Slot| match &slot.purpose {
        Purpose::Variable(variable) => keeps_variables && variable.name.is_some(),
        purpose => matches!(purpose, Purpose::Saved(_)),
    };
    let mut is_used: Table<SlotId, bool> = function.slots.values().map(is_kept).collect();
    for instruction in function.instructions() {
        if let (
            Operation::Spill(_, slot) | Operation::Reload(_, slot) | Operation::Constant(Constant::Slot(slot, _)),
            _,
        )
        | (_, Immediate::Slot(slot, _)) = (instruction.operation, instruction.immediate())
        {
            is_used[slot] = !matches!(function.slots[slot].purpose, Purpose::Incoming(..) | Purpose::AboveOutgoing);
        }
    }
    let mut order: Vec<SlotId> = function.slots.ids().filter(|&id| is_used[id]).collect();
    let is_large = order.iter().map(|&id| u64::from(function.slots[id].size)).sum::<u64>() > 30_000;
    order.stable_sort_by_key(|&id| match &function.slots[id] {
        Slot { purpose: Purpose::Saved(register), size, .. } => (if is_large { 0 } else { 3 }, 8 - size, register.0),
        Slot { purpose: Purpose::Spill, size, .. } => (1, 8 - size, 0),
        Slot { size, .. } => (2, *size, 0),
    });
    order
}

fn parameters_in_registers(source: &tac::Function, placement: &Placement) -> Vec<(String, String)> {
    let describe = |(number, (incoming, argument)): (usize, (&Incoming, &Argument))| {
        let name = match *incoming {
            Incoming::Scalar(temp) => source.temps[temp].name.as_deref().or_else(|| name_in_memory(source, temp)),
            Incoming::Aggregate(slot) => source.slots[slot].variable.name.as_deref(),
        };
        let registers = match argument {
            Argument::Float(register, _) => register.to_string(),
            Argument::Words { registers, .. } => registers.iter().map(Reg::to_string).collect::<Vec<_>>().join(", "),
        };
        (!registers.is_empty()).then(|| (name.map_or_else(|| (number + 1).to_string(), str::to_owned), registers))
    };
    source.parameters.iter().zip(&placement.parameters).enumerate().filter_map(describe).collect()
}

/// Finds the name of the variable that a parameter is stored to on entry.
fn name_in_memory(source: &tac::Function, parameter: tac::Temp) -> Option<&str> {
    source.blocks[Function::ENTRY].instructions.iter().find_map(|instruction| match instruction.operation {
        tac::Operation::Store { address: tac::Address { base: Operand::Slot(slot, 0), .. }, value, .. }
            if value == parameter.into() =>
        {
            source.slots[slot].variable.name.as_deref()
        }
        _ => None,
    })
}
