//! Runs three-address code of either form, as plainly as can be. It says what a program means: a pass is right if the
//! program does the same here before it and after.

mod memory;

pub use memory::Memory;

use super::{Address, BlockId, Call, Case, Function, Incoming, Operand, Operation, Program, SlotId, Temp, Terminator};
use crate::ids::Table;
use crate::program::{Access, Parameter, SymbolId};
use crate::scalar::{Type, Value};

/// Calls are limited to this depth, since they recurse on the host's stack.
const MAX_CALL_DEPTH: u32 = 500;

/// Why a run gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Unmapped,
    Unaligned,
    DivideByZero,
    Bounds,
    Trap,
    StackOverflow,
    OutOfMemory,
    /// It came to `unreachable`, or jumped to what is no label of its function.
    Lost,
    /// Neither the program nor the host has this function.
    Undefined(String),
    OutOfSteps,
}

/// Runs the functions that the program does not define.
pub type Host<'a> = dyn FnMut(&str, &[Value], &mut Memory) -> Result<Option<Value>, Stop> + 'a;

/// Calls the function, and stops it if it takes more than `steps` instructions and jumps.
pub fn interpret(
    program: &Program,
    function: SymbolId,
    arguments: &[Value],
    steps: u64,
    host: &mut Host,
) -> Result<Option<Value>, Stop> {
    let mut functions = Table::filled(None, program.globals.symbols.len());
    program.functions.iter().for_each(|function| functions[function.symbol] = Some(function));
    let mut interpreter =
        Interpreter { program, functions, memory: Memory::new(&program.globals)?, host, steps, depth: 0 };
    let parameters = arguments.iter().map(|argument| Parameter::Scalar(argument.ty())).collect();
    interpreter.call(Request {
        callee: interpreter.memory.address(function),
        arguments: arguments.to_vec(),
        parameters,
    })
}

struct Interpreter<'a, 'host> {
    program: &'a Program,
    functions: Table<SymbolId, Option<&'a Function>>,
    memory: Memory,
    host: &'a mut Host<'host>,
    steps: u64,
    depth: u32,
}

struct Frame {
    temps: Table<Temp, Value>,
    slots: Table<SlotId, u32>,
    /// Where the arguments that have no parameter begin.
    unnamed: u32,
}

/// A call that is about to be made.
struct Request {
    callee: u32,
    arguments: Vec<Value>,
    parameters: Vec<Parameter>,
}

enum Ending {
    Return(Option<Value>),
    TailCall(Request),
}

fn word(value: u32) -> Value {
    Value::I32(value as i32)
}

impl Interpreter<'_, '_> {
    fn call(&mut self, mut request: Request) -> Result<Option<Value>, Stop> {
        let top = self.memory.top();
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_CALL_DEPTH).ok_or(Stop::StackOverflow)?;
        let result = loop {
            let symbol = self.memory.code_at(request.callee).ok_or(Stop::Unmapped)?;
            let Some(function) = self.functions[symbol] else {
                break (self.host)(self.program.globals.symbols[symbol].name(), &request.arguments, &mut self.memory)?;
            };
            let mut frame = self.enter(function, &request)?;
            let ending = self.run(function, &mut frame)?;
            self.memory.pop_to(top);
            match ending {
                Ending::Return(value) => break value,
                Ending::TailCall(next) => request = next,
            }
        };
        self.depth -= 1;
        Ok(result)
    }

    /// Lays all the arguments out as o32 does on the stack, and takes the parameters from there.
    fn enter(&mut self, function: &Function, request: &Request) -> Result<Frame, Stop> {
        let mut places = Vec::new();
        let mut unnamed = self.memory.push(0, 8)?;
        for (&argument, &parameter) in request.arguments.iter().zip(&request.parameters) {
            let (size, align) = match parameter {
                Parameter::Scalar(ty) => (ty.size(), ty.size()),
                Parameter::Aggregate { size, align } => (size, align.clamp(4, 8)),
            };
            let place = self.memory.push(size.next_multiple_of(4), align)?;
            match parameter {
                Parameter::Scalar(ty) => self.memory.store(place, ty.into(), argument)?,
                Parameter::Aggregate { .. } => self.memory.copy(place, argument.bits() as u32, size)?,
            }
            places.push(place);
            if places.len() <= function.parameters.len() {
                unnamed = self.memory.top();
            }
        }
        let slots =
            function.slots.values().map(|slot| self.memory.push(slot.size, slot.align)).collect::<Result<_, _>>()?;
        let mut frame =
            Frame { temps: function.temps.values().map(|temp| Value::from_bits(temp.ty, 0)).collect(), slots, unnamed };
        for (&incoming, place) in function.parameters.iter().zip(places) {
            match incoming {
                Incoming::Scalar(temp) => {
                    frame.temps[temp] = self.memory.load(place, function.temps[temp].ty.into())?
                }
                Incoming::Aggregate(slot) => self.memory.copy(frame.slots[slot], place, function.slots[slot].size)?,
            }
        }
        Ok(frame)
    }

    fn run(&mut self, function: &Function, frame: &mut Frame) -> Result<Ending, Stop> {
        let mut block = &function.blocks[BlockId::ENTRY];
        loop {
            self.steps = self.steps.checked_sub(1 + block.instructions.len() as u64).ok_or(Stop::OutOfSteps)?;
            for instruction in &block.instructions {
                if let Some((value, result)) = self.perform(&instruction.operation, frame)?.zip(instruction.result) {
                    frame.temps[result] = Value::from_bits(function.temps[result].ty, value.bits());
                }
            }
            let value = |operand| self.value(operand, frame);
            let edge = match &block.terminator {
                Terminator::Jump(edge) => edge,
                Terminator::Branch { condition, edges, .. } => {
                    &edges[usize::from(!condition.comparison.evaluate(value(condition.left), value(condition.right)))]
                }
                Terminator::Switch { value: chooser, cases, edges } => {
                    &edges[Case::choose(cases, value(*chooser).as_integer().expect("a switch takes an integer"))]
                }
                Terminator::ComputedGoto { address, edges } => {
                    let label = self.memory.code_at(value(*address).bits() as u32);
                    edges.iter().find(|edge| function.blocks[edge.target].label == label).ok_or(Stop::Lost)?
                }
                Terminator::Return(result) => return Ok(Ending::Return(result.map(value))),
                Terminator::TailCall(call) => return Ok(Ending::TailCall(self.request(call, frame))),
                Terminator::Trap => return Err(Stop::Trap),
                Terminator::Unreachable => return Err(Stop::Lost),
            };
            let arguments: Vec<Value> = edge.arguments.iter().map(|&argument| value(argument)).collect();
            block = &function.blocks[edge.target];
            block.parameters.iter().zip(arguments).for_each(|(&parameter, argument)| frame.temps[parameter] = argument);
        }
    }

    fn value(&self, operand: Operand, frame: &Frame) -> Value {
        match operand {
            Operand::Temp(temp) => frame.temps[temp],
            Operand::Slot(slot, offset) => word(frame.slots[slot].wrapping_add_signed(offset)),
            Operand::Symbol(symbol, offset) => word(self.memory.address(symbol).wrapping_add_signed(offset)),
            Operand::Constant(value) => value,
        }
    }

    fn request(&self, call: &Call, frame: &Frame) -> Request {
        Request {
            callee: self.value(call.callee, frame).bits() as u32,
            arguments: call.arguments.iter().map(|&argument| self.value(argument, frame)).collect(),
            parameters: call.signature.parameters.clone(),
        }
    }

    fn perform(&mut self, operation: &Operation, frame: &Frame) -> Result<Option<Value>, Stop> {
        let value = |operand| self.value(operand, frame);
        let bits = |operand| value(operand).bits() as u32;
        let place = |address: Address, access: Access| {
            let place = bits(address.base).wrapping_add_signed(address.offset);
            (access.unaligned || place.is_multiple_of(access.width.size())).then_some(place).ok_or(Stop::Unaligned)
        };
        Ok(Some(match *operation {
            Operation::Copy(operand) => value(operand),
            Operation::Unary(op, operand) => op.evaluate(value(operand)),
            Operation::Binary(op, left, right) => op.evaluate(value(left), value(right)).ok_or(Stop::DivideByZero)?,
            Operation::Select { condition, then, otherwise } => {
                value(if bits(condition) != 0 { then } else { otherwise })
            }
            Operation::Pair { low, high } => Value::from_bits(Type::I64, value(high).bits() << 32 | value(low).bits()),
            Operation::High(wide) => Value::from_bits(Type::I32, value(wide).bits() >> 32),
            Operation::Load { address, access } => self.memory.load(place(address, access)?, access.width)?,
            Operation::Store { address, value: stored, access } => {
                return self.memory.store(place(address, access)?, access.width, value(stored)).map(|()| None);
            }
            Operation::CopyBytes { to, from, size, .. } => {
                return self.memory.copy(bits(to), bits(from), size).map(|()| None);
            }
            Operation::ClearBytes { to, size, .. } => {
                return self.memory.at(bits(to), size).map(|bytes| bytes.fill(0)).map(|()| None);
            }
            Operation::Call(ref call) => return self.call(self.request(call, frame)),
            Operation::CheckBounds { index, length } => {
                return if bits(index) < bits(length) { Ok(None) } else { Err(Stop::Bounds) };
            }
            Operation::Allocate(size) => word(self.memory.push(bits(size), 8)?),
            Operation::SaveStack => word(self.memory.top()),
            Operation::RestoreStack(top) => {
                self.memory.pop_to(bits(top));
                return Ok(None);
            }
            Operation::Barrier => return Ok(None),
            Operation::UnnamedArguments | Operation::FrameAddress => word(frame.unnamed),
        }))
    }
}
