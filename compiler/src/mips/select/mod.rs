//! Instruction selection: from three-address code in SSA form to virtual code.
//!
//! Each instruction is translated in turn. A pattern may look through an operand at the instruction that made it, and
//! read that one's operands instead; whatever this leaves unused is removed afterwards. A constant that needs a
//! register gets a stand-in, and [`constants`] decides at the end where each is made.
//!
//! ```text
//! t = x >> 8; u = t & 15   =>   ext %u, %x, 8, 4
//! ```

mod address;
mod arithmetic;
mod bits;
mod calls;
mod condition;
mod constants;
mod control;
mod entry;
mod float;
mod memory;
mod multiply;
mod origin;
mod switch;

use mipskit_isa::Op;
use rustc_hash::FxHashMap;

use super::Pass;
use super::abi::Placement;
use super::code::{
    Block, BlockId, Constant, Fault, Function, Immediate, Instruction, Kind, Object, Operation, Register, SlotId,
    TableId,
};
use super::tidy;
use super::unit::{Unit, moves_stack};
use crate::graph::Flow;
use crate::ids::Table;
use crate::options::Level;
use crate::program::{Location, SymbolId};
use crate::scalar::{BinaryOp, Type, Value};
use crate::tac::{self, Likelihood, Operand, Temp};

/// A function's virtual code, and what the later steps must know besides.
pub struct Selected {
    pub function: Function,
    /// Where its arguments and its result travel.
    pub placement: Placement,
    /// Tells whether each jump table is near `$gp`.
    pub near_tables: Table<TableId, bool>,
    /// Labels whose addresses are taken, though nothing can jump there.
    pub stray_labels: Vec<SymbolId>,
}

pub fn run(source: &tac::Function, unit: &mut Unit) -> Selected {
    let flow = Flow::of(source);
    let mut selector = Selector::new(source, &flow, unit);
    for &block in flow.cfg.reverse_postorder() {
        selector.translate_block(block);
    }
    let Selector { mut code, placement, near_tables, stand_ins, .. } = selector;
    tidy::order_blocks(&mut code);
    tidy::remove_dead(&mut code, unit.options.level == Level::O0);
    constants::place(&mut code, &stand_ins, unit.runs(Pass::Constants));
    let stray = source.blocks.iter().filter(|&(id, _)| !flow.cfg.is_reachable(id));
    Selected { function: code, placement, near_tables, stray_labels: stray.filter_map(|(_, it)| it.label).collect() }
}

/// The registers that hold a value. Only an `I64` has a high one.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Held {
    low: Register,
    high: Register,
}

impl From<Register> for Held {
    fn from(low: Register) -> Self {
        Self { low, high: Register::ZERO }
    }
}

/// Where a slot of three-address code is.
#[derive(Clone, Copy)]
enum Home {
    Slot(SlotId),
    /// It is aligned more strictly than the stack, so its address is worked out on entry.
    Pointer(Register),
}

struct Selector<'a, 'unit> {
    source: &'a tac::Function,
    flow: &'a Flow,
    unit: &'a mut Unit<'unit>,
    likelihood: Likelihood,
    /// Patterns may span several instructions.
    combines: bool,
    definitions: Table<Temp, Option<(&'a tac::Operation, BlockId)>>,
    uses: Table<Temp, u32>,
    /// How many of the uses are as the address of a load or a store.
    address_uses: Table<Temp, u32>,
    objects: Table<Temp, Option<origin::Origin>>,
    placement: Placement,

    /// The code that is being made. Its first blocks have the numbers of the source's blocks.
    code: Function,
    held: Table<Temp, Held>,
    homes: Table<tac::SlotId, Home>,
    /// The slot that stands for the space for outgoing arguments, and has its size.
    outgoing: SlotId,
    near_tables: Table<TableId, bool>,
    constants: FxHashMap<Constant, Register>,
    stand_ins: constants::StandIns,
    /// Each index that has been added to `$gp` or to the frame's base: the sum, and the source block that has it.
    sums: FxHashMap<(Register, Register), (Register, BlockId)>,
    products: multiply::Products,
    next_condition: u8,

    source_block: BlockId,
    block: BlockId,
    location: Location,
}

impl<'a, 'unit> Selector<'a, 'unit> {
    fn new(source: &'a tac::Function, flow: &'a Flow, unit: &'a mut Unit<'unit>) -> Self {
        let convention = unit.conventions.of_function(source.symbol);
        let mut code = Function::new(source.symbol, unit.reserved(convention), unit.callee_saved(convention));
        if moves_stack(source) {
            code.frame_base = Register::FP;
            code.reserved.insert(Register::FP);
        }
        code.returns_twice =
            source.calls().filter_map(tac::Call::direct).any(|it| unit.globals.symbols[it].returns_twice);
        code.importance = source.attributes.importance();
        let likelihood = Likelihood::of(source, flow);
        let mut definitions = Table::filled(None, source.temps.len());
        let mut address_uses = Table::filled(0, source.temps.len());
        for (id, block) in source.blocks.iter() {
            let labels = block.label.into_iter().collect();
            code.blocks.push(Block {
                labels,
                origin: Some(id),
                ..Block::new(likelihood.frequency[id], flow.loops.depth(id))
            });
            for instruction in &block.instructions {
                instruction.result.inspect(|&result| definitions[result] = Some((&instruction.operation, id)));
                if let tac::Operation::Load { address, .. } | tac::Operation::Store { address, .. } =
                    instruction.operation
                {
                    address.base.as_temp().inspect(|&base| address_uses[base] += 1);
                }
            }
        }
        let mut selector = Self {
            source,
            flow,
            likelihood,
            combines: unit.runs(Pass::Combine),
            definitions,
            uses: source.use_counts(),
            address_uses,
            objects: origin::origins(source, &flow.cfg),
            placement: unit.conventions.at_entry(source.symbol, &source.signature),
            outgoing: entry::outgoing_slot(&mut code),
            code,
            held: Table::filled(Register::ZERO.into(), source.temps.len()),
            homes: Table::new(),
            near_tables: Table::new(),
            constants: FxHashMap::default(),
            stand_ins: constants::StandIns::default(),
            sums: FxHashMap::default(),
            products: multiply::Products::default(),
            next_condition: 0,
            source_block: BlockId::ENTRY,
            block: BlockId::ENTRY,
            location: source.start,
            unit,
        };
        for &parameter in source.blocks.values().flat_map(|block| &block.parameters) {
            let held = selector.fresh(source.temps[parameter].ty);
            selector.bind(parameter, held);
        }
        selector
    }

    fn translate_block(&mut self, id: BlockId) {
        let block = &self.source.blocks[id];
        (self.source_block, self.block) = (id, id);
        if id == BlockId::ENTRY {
            self.enter();
        }
        self.begin_products(block);
        for instruction in &block.instructions {
            self.location = instruction.location;
            if instruction.operation.as_call().is_some_and(|call| call.may_be_tail && self.sibling_call(call)) {
                return;
            }
            if let Some((result, held)) = instruction.result.zip(self.translate(instruction)) {
                self.bind(result, held);
            }
        }
        self.location = block.location;
        self.terminator(&block.terminator);
    }

    /// Gives the result, if there is one.
    fn translate(&mut self, instruction: &'a tac::Instruction) -> Option<Held> {
        use tac::Operation::*;
        Some(match instruction.operation {
            Copy(value) => self.value(value),
            Unary(op, value) => self.unary(op, value),
            Binary(BinaryOp::Compare(comparison), left, right) => {
                self.truth(tac::Condition { comparison, left, right }).into()
            }
            Binary(op, left, right) => match self.source.type_of(left) {
                Type::I32 => self.binary(op, left, right).into(),
                Type::I64 => self.wide_binary(&instruction.operation, op, left, right),
                Type::F32 | Type::F64 => self.float_binary(op, left, right).into(),
            },
            Select { condition, then, otherwise } => self.choose(condition, then, otherwise).into(),
            Pair { low, high } => Held { low: self.register(low), high: self.register(high) },
            High(value) => self.value(value).high.into(),
            Load { address, access } => self.load(address, access).into(),
            Call(ref call) => return self.call(call, instruction.result.is_some()),
            Allocate(size) => self.allocate(size).into(),
            SaveStack => self.copy_of(Register::SP, Kind::Word).into(),
            UnnamedArguments => self.incoming_address(self.placement.end).into(),
            FrameAddress => self.incoming_address(0).into(),
            ref effect => {
                self.effect(effect);
                return None;
            }
        })
    }

    fn effect(&mut self, operation: &tac::Operation) {
        use tac::Operation::*;
        match *operation {
            Store { address, value, access } => self.store(address, value, access),
            CopyBytes { to, from, size, align } => self.copy_bytes(to, from, size, align),
            ClearBytes { to, size, align } => self.clear_bytes(to, size, align),
            CheckBounds { index, length } => self.check_bounds(index, length),
            RestoreStack(note) => {
                let note = self.register(note);
                self.copy(Register::SP, note);
            }
            Barrier => self.emit(Operation::Barrier, None, &[]),
            _ => unreachable!("{operation:?} has a result"),
        }
    }

    fn check_bounds(&mut self, index: Operand, length: Operand) {
        let small = |operand: Operand| {
            operand.as_int().filter(|value| (0..i16::MAX.into()).contains(value) && !self.unit.is_spim())
        };
        let (op, immediate, tested) = match (small(index), small(length)) {
            (_, Some(length)) => (Op::Tgeiu, length, index),
            (Some(index), _) => (Op::Tltiu, index + 1, length),
            _ => {
                let sources = [self.register(index), self.register(length)];
                return self.emit(Operation::Trap(Op::Tgeu, Fault::Bounds(None)), None, &sources);
            }
        };
        let tested = self.register(tested);
        self.emit(Operation::Trap(op, Fault::Bounds(Some(immediate as i16))), None, &[tested]);
    }

    fn bind(&mut self, temp: Temp, held: Held) {
        self.held[temp] = held;
        for register in [held.low, held.high] {
            if register.is_virtual()
                && !self.stand_ins.contains_key(&register)
                && self.code.registers[register].name.is_none()
            {
                self.code.registers[register].name = self.source.temps[temp].name.as_deref().map(Into::into);
            }
        }
    }

    fn fresh(&mut self, ty: Type) -> Held {
        let low = self.code.new_register(Kind::of(ty));
        Held { low, high: if ty == Type::I64 { self.code.new_register(Kind::Word) } else { Register::ZERO } }
    }

    fn value(&mut self, operand: Operand) -> Held {
        match operand {
            Operand::Temp(temp) => self.held[temp],
            Operand::Constant(Value::I32(value)) => self.integer(value).into(),
            Operand::Constant(Value::I64(value)) => {
                Held { low: self.integer(value as i32), high: self.integer((value >> 32) as i32) }
            }
            Operand::Constant(float) => self.constant(Constant::Float(float)).into(),
            Operand::Symbol(symbol, offset) => self.symbol_address(symbol, offset).into(),
            Operand::Slot(slot, offset) => match self.homes[slot] {
                Home::Slot(slot) => self.constant(Constant::Slot(slot, offset)).into(),
                Home::Pointer(base) => self.add_number(base, offset).into(),
            },
        }
    }

    fn register(&mut self, operand: Operand) -> Register {
        self.value(operand).low
    }

    fn integer(&mut self, value: i32) -> Register {
        if value == 0 { Register::ZERO } else { self.constant(Constant::Integer(value)) }
    }

    /// Returns the stand-in for a constant.
    fn constant(&mut self, constant: Constant) -> Register {
        *self.constants.entry(constant).or_insert_with(|| {
            let register = self.code.new_register(constant.kind());
            self.stand_ins.insert(register, constant);
            register
        })
    }

    /// Returns the operation that made the operand, if a pattern may repeat that here without moving it into a loop.
    fn definition(&self, operand: Operand) -> Option<&'a tac::Operation> {
        let (operation, block) = self.definitions[operand.as_temp()?].filter(|_| self.combines)?;
        (self.flow.loops.innermost(block) == self.flow.loops.innermost(self.source_block)).then_some(operation)
    }

    /// Does the same as [`Self::definition`], if nothing else needs the operand.
    fn sole_definition(&self, operand: Operand) -> Option<&'a tac::Operation> {
        self.definition(operand).filter(|_| self.has_one_use(operand))
    }

    fn has_one_use(&self, operand: Operand) -> bool {
        operand.as_temp().is_some_and(|temp| self.uses[temp] == 1)
    }

    /// Returns the operands of the `op` that made `operand` for this use alone.
    fn made_by(&self, operand: Operand, op: BinaryOp) -> Option<(Operand, Operand)> {
        match self.sole_definition(operand)? {
            &tac::Operation::Binary(found, left, right) if found == op => Some((left, right)),
            _ => None,
        }
    }

    /// Does the same as [`Self::made_by`], where the second operand is a number.
    fn made_with_number(&self, operand: Operand, op: BinaryOp) -> Option<(Operand, i32)> {
        self.made_by(operand, op).and_then(|(left, right)| Some((left, right.as_int()?)))
    }

    fn is_in_loop(&self) -> bool {
        self.code.blocks[self.block].loop_depth > 0
    }

    fn emit(&mut self, operation: Operation, destination: Option<Register>, sources: &[Register]) {
        let instruction = Instruction::new(operation, destination, sources, self.location);

        self.code.blocks[self.block].instructions.push(instruction);
    }

    fn compute(&mut self, kind: Kind, op: Op, sources: &[Register], immediate: Immediate) -> Register {
        let result = self.code.new_register(kind);
        self.emit(Operation::Compute(op, immediate), Some(result), sources);
        result
    }

    fn word(&mut self, op: Op, sources: &[Register]) -> Register {
        self.compute(Kind::Word, op, sources, Immediate::None)
    }

    fn word_with(&mut self, op: Op, source: Register, number: i32) -> Register {
        self.compute(Kind::Word, op, &[source], Immediate::Number(number))
    }

    /// A constant is made in place.
    fn copy(&mut self, to: Register, from: Register) {
        match self.stand_ins.get(&from).copied().or((from == Register::ZERO).then_some(Constant::Integer(0))) {
            Some(constant) if !self.code.reserved.contains(to) => {
                self.emit(Operation::Constant(constant), Some(to), &[])
            }
            _ => {
                self.emit(Operation::Copy(self.code.kind(if from.is_virtual() { from } else { to })), Some(to), &[from])
            }
        }
    }

    fn copy_of(&mut self, from: Register, kind: Kind) -> Register {
        let to = self.code.new_register(kind);
        self.copy(to, from);
        to
    }

    /// Returns the object that an address points into.
    fn object(&self, address: Operand) -> Object {
        match origin::of_operand(address, &self.objects) {
            Some(origin::Origin::Symbol(symbol)) if !self.unit.storage.has_other_name(symbol) => Object::Symbol(symbol),
            Some(origin::Origin::Slot(slot)) => match self.homes[slot] {
                Home::Slot(slot) => Object::Slot(slot),
                Home::Pointer(_) => Object::Unknown,
            },
            _ => Object::Unknown,
        }
    }
}
