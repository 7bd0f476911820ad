//! MinCaml's tuples and closures: keeps off the heap those that do not escape, and allocates the others in line.
//!
//! Such a *record* is filled as it is made, never changes, and cannot be compared. So one that is only ever read is no
//! more than its fields. Where it passes from block to block, the fields go instead; then it is a slot, which
//! [`super::promote`] turns into temporaries.
//!
//! ```text
//! let p = (a, b) in let (x, y) = p in x + y   =>   a + b
//! ```

use std::collections::{BTreeMap, BTreeSet};

use mipskit_sort::CollectByInsertion;

use crate::graph::Lists;
use crate::ids::Table;
use crate::mincaml::{ALLOCATE, HEADER_BYTES, RUN};
use crate::opt::Context;
use crate::opt::edit::{Appender, Substitution, retain_parameters};
use crate::program::{Access, AliasKind, Location, Variable};
use crate::scalar::{BinaryOp, Comparison, Type};
use crate::tac::{
    Address, Block, BlockId, Condition, Edge, Function, Instruction, Operand, Operation, Slot, Temp, Terminator,
};

/// The probability that the current run has no room for a record.
const RUN_IS_FULL: f32 = 0.005;

/// The offset and type of each field that is read.
type Fields = BTreeSet<(i32, Type)>;

pub fn keep_local(function: &mut Function, context: &Context) -> bool {
    let allocated: BTreeMap<Temp, i32> =
        function.instructions().filter_map(|it| allocation(it, context)).collect_by_insertion();
    if allocated.is_empty() {
        return false;
    }
    let flow = Flow::of(function, &allocated);
    let local: Vec<Temp> = allocated.keys().copied().filter(|&record| !flow.escapes[record]).collect();
    pass_fields(function, &flow.parameters_reached(&local));
    let mut slots = Substitution::new();
    for record in local {
        let slot = Slot { size: allocated[&record] as u32, align: 8, variable: Variable::TEMPORARY };
        slots.replace(record, Operand::Slot(function.slots.push(slot), HEADER_BYTES));
    }
    for block in function.blocks.values_mut() {
        block.instructions.retain(|instruction| !instruction.result.is_some_and(|result| slots.replaces(result)));
    }
    slots.apply(function)
}

/// Returns the record that the instruction allocates, and its size.
fn allocation(instruction: &Instruction, context: &Context) -> Option<(Temp, i32)> {
    let call = instruction.operation.as_call()?;
    let &[size] = &call.arguments[..] else { return None };
    (context.statics.globals.symbols[call.direct()?].name() == ALLOCATE)
        .then_some((instruction.result?, size.as_int()?))
}

fn field_access(operation: &Operation) -> Option<(Temp, i32, Access)> {
    let (Operation::Load { address, access } | Operation::Store { address, access, .. }) = *operation else {
        return None;
    };
    (access.alias.kind == AliasKind::Immutable).then_some((address.base.as_temp()?, address.offset, access))
}

/// Where each temporary goes.
struct Flow {
    /// The temporary, or a parameter that it reaches, is used other than as the address of a field.
    escapes: Table<Temp, bool>,
    /// The fields that are read through the temporary, or through a parameter that it reaches.
    read: Table<Temp, Fields>,
    passed_to: Lists<Temp>,
}

impl Flow {
    fn of(function: &Function, allocated: &BTreeMap<Temp, i32>) -> Self {
        let count = function.temps.len();
        let (mut escapes, mut read) = (Table::filled(false, count), Table::filled(Fields::new(), count));
        let mut passes = Vec::new();
        for block in function.blocks.values() {
            let mut escape = |operand: &Operand| operand.as_temp().into_iter().for_each(|temp| escapes[temp] = true);
            for Instruction { operation, .. } in &block.instructions {
                match (operation, field_access(operation)) {
                    (Operation::Load { .. }, Some((record, offset, access))) => {
                        read[record].insert((offset, access.width.ty()));
                    }
                    (Operation::Store { value, .. }, Some((record, ..))) if allocated.contains_key(&record) => {
                        escape(value);
                    }
                    _ => operation.for_each_operand(&mut escape),
                }
            }
            block.terminator.for_each_input(escape);
            for edge in block.terminator.edges() {
                let pairs = edge.arguments.iter().zip(&function.blocks[edge.target].parameters);
                passes.extend(pairs.filter_map(|(argument, &parameter)| Some((argument.as_temp()?, parameter))));
            }
        }
        let reversed: Vec<_> = passes.iter().map(|&(argument, parameter)| (parameter, argument)).collect();
        let sources = Lists::group(count, &reversed);
        let mut pending: Vec<Temp> = passes.iter().map(|&(_, parameter)| parameter).collect();
        while let Some(parameter) = pending.pop() {
            for &source in sources.of(parameter) {
                let before = (escapes[source], read[source].len());
                escapes[source] |= escapes[parameter];
                let fields = read[parameter].clone();
                read[source].extend(fields);
                pending.extend((before != (escapes[source], read[source].len())).then_some(source));
            }
        }
        Self { escapes, read, passed_to: Lists::group(count, &passes) }
    }

    fn parameters_reached(&self, records: &[Temp]) -> BTreeMap<Temp, &Fields> {
        let (mut reached, mut pending) = (BTreeMap::new(), records.to_vec());
        while let Some(record) = pending.pop() {
            let next = self.passed_to.of(record).iter();
            pending.extend(next.filter(|&&parameter| reached.insert(parameter, &self.read[parameter]).is_none()));
        }
        reached
    }
}

/// Replaces each of these parameters by one for each field. A record from elsewhere is taken apart on its way in.
fn pass_fields(function: &mut Function, records: &BTreeMap<Temp, &Fields>) {
    let mut field_of = BTreeMap::new();
    for (&record, fields) in records {
        field_of.extend(fields.iter().map(|&(offset, ty)| ((record, offset, ty), function.new_temp(ty))));
    }
    let fields_of = |parameter| field_of.range((parameter, i32::MIN, Type::I32)..=(parameter, i32::MAX, Type::F64));
    let field = |record: Operand, offset, access: Access| {
        let ty = access.width.ty();
        match record.as_temp().and_then(|record| field_of.get(&(record, offset, ty))) {
            Some(&parameter) => Operation::Copy(parameter.into()),
            // On this path the variable has no value yet.
            None if record.as_constant().is_some() => Operation::Copy(Operand::zero(ty)),
            None => Operation::Load { address: Address { base: record, offset }, access },
        }
    };
    for block in function.blocks.ids() {
        for instruction in &mut function.blocks[block].instructions {
            if let Some((record, offset, access)) = field_access(&instruction.operation)
                && records.contains_key(&record)
            {
                instruction.operation = field(record.into(), offset, access);
            }
        }
        for index in 0..function.blocks[block].terminator.edges().len() {
            let Edge { target, arguments } = function.blocks[block].terminator.edges()[index].clone();
            for (argument, parameter) in arguments.into_iter().zip(function.blocks[target].parameters.clone()) {
                for (&(_, offset, ty), _) in fields_of(parameter) {
                    let value =
                        Appender { function, block }.compute(ty, field(argument, offset, Access::immutable(ty)));
                    function.blocks[block].terminator.edges_mut()[index].arguments.push(value);
                }
            }
        }
    }
    for block in function.blocks.values_mut() {
        let added: Vec<Temp> = block.parameters.iter().flat_map(|&it| fields_of(it)).map(|(_, &field)| field).collect();
        block.parameters.extend(added);
    }
    retain_parameters(function, |parameter| !records.contains_key(&parameter));
}

/// Bumps the pointer in line, and calls only when the run is full. This comes last, since other passes take the call
/// for one that touches no memory.
pub fn allocate_in_line(function: &mut Function, context: &Context) -> bool {
    let Some(run) = context.statics.globals.symbols.find(RUN) else { return false };
    let block_count = function.blocks.len();
    for block in function.blocks.ids() {
        for index in (0..function.blocks[block].instructions.len()).rev() {
            if let Some((record, size)) = allocation(&function.blocks[block].instructions[index], context) {
                bump(function, block, index, record, size, Operand::Symbol(run, 0).into());
            }
        }
    }
    function.blocks.len() > block_count
}

fn bump(function: &mut Function, block: BlockId, index: usize, record: Temp, size: i32, run: Address) {
    let old = &mut function.blocks[block];
    let instructions = old.instructions.split_off(index + 1);
    let Instruction { operation: call, location, .. } = old.instructions.pop().expect("it is the allocation");
    let rest = Block { parameters: vec![record], instructions, ..Block::new(old.terminator.clone(), old.location) };
    let target = function.blocks.push(rest);
    let [next, limit, end, called] = [Type::I32; 4].map(|ty| function.new_temp(ty));
    let mut arm = |instruction, record: Operand| {
        let jump = Terminator::Jump(Edge { target, arguments: vec![record] });
        function.blocks.push(Block { instructions: vec![instruction], ..Block::new(jump, Location::NONE) })
    };
    let store = Operation::Store { address: run, value: end.into(), access: Access::WORD };
    let fast = arm(Instruction::effect(store, location), next.into());
    let slow = arm(Instruction::assign(called, call, location), called.into());
    let load = |address| Operation::Load { address, access: Access::WORD };
    let sum = Operation::Binary(BinaryOp::Add, next.into(), Operand::int(size));
    let old = &mut function.blocks[block];
    let steps = [(next, load(run)), (limit, load(run.plus(4))), (end, sum)];
    old.instructions.extend(steps.map(|(result, operation)| Instruction::assign(result, operation, location)));
    let condition = Condition { comparison: Comparison::GtU, left: end.into(), right: limit.into() };
    old.terminator =
        Terminator::Branch { condition, edges: [slow.into(), fast.into()], probability: Some(RUN_IS_FULL) };
    old.location = location;
}
