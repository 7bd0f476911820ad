//! Follows every path through finished code, keeping track of what each register holds. It is an abstract
//! interpretation, and works out its facts for itself: it shares no analysis with the passes that it checks.

use mipskit_isa::{Op, Resource, ResourceSet};

use super::{Checked, Contract, require, within};
use crate::mips::code::{Function, Immediate, Instruction, Object, Operation, Purpose, Register, RegisterSet};

const STACK_ALIGNMENT: i32 = 8;

/// A block or a piece. Its successors are positions among the others.
pub struct Stretch<'a> {
    pub body: &'a [Instruction],
    /// A piece's jump, with the instruction in its delay slot.
    pub jump: Option<(&'a Instruction, Option<&'a Instruction>)>,
    pub successors: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    /// On some path, nothing has been put there that the program may read.
    Undefined,
    Unknown,
    Number(i32),
    /// The value of `$sp` on entry, plus an offset.
    Stack(i32),
    /// The value that this register had on entry.
    Initial(Register),
}

#[derive(Clone, PartialEq, Eq)]
struct State {
    values: [Value; Resource::COUNT],
    /// The registers whose initial values are in memory, each with its address. In a static record that is unknown.
    saves: Vec<(Register, Value)>,
}

pub fn check(function: &Function, contract: Contract, stretches: &[Stretch], entry: usize) -> Checked {
    let mut states: Vec<Option<State>> = vec![None; stretches.len()];
    states[entry] = Some(State::on_entry(function, contract));
    let mut work = std::collections::BTreeSet::new();
    work.insert(entry);
    while let Some(id) = work.pop_first() {
        let state = states[id].clone().expect("only a stretch that has been reached is waiting");
        let mut walk = Walk { function, contract, state };
        walk.through(&stretches[id]).map_err(within(format_args!("L{id}")))?;
        for &successor in &stretches[id].successors {
            let joined = states[successor].as_ref().map_or_else(|| walk.state.clone(), |old| old.join(&walk.state));
            if states[successor].as_ref() != Some(&joined) {
                states[successor] = Some(joined);
                work.insert(successor);
            }
        }
    }
    Ok(())
}

impl State {
    fn on_entry(function: &Function, contract: Contract) -> Self {
        let mut state = Self { values: [Value::Undefined; Resource::COUNT], saves: Vec::new() };
        let given = contract.arguments | function.reserved.without(Register::AT);
        given.iter().for_each(|register| state.set(register, Value::Unknown));
        kept_for_caller(function).iter().for_each(|register| state.set(register, Value::Initial(register)));
        state.set(Register::SP, Value::Stack(0));
        state.values[Register::ZERO.0 as usize] = Value::Number(0);
        state
    }

    fn get(&self, register: Register) -> Value {
        self.values[register.0 as usize]
    }

    fn set(&mut self, register: Register, value: Value) {
        if register != Register::ZERO {
            self.values[register.0 as usize] = value;
        }
    }

    fn fill(&mut self, resources: ResourceSet, value: Value) {
        resources.iter().for_each(|resource| self.values[resource.index()] = value);
    }

    /// Gives what is true whichever of the two paths was taken.
    fn join(&self, other: &Self) -> Self {
        let either = |index: usize| match (self.values[index], other.values[index]) {
            (first, second) if first == second => first,
            (Value::Undefined, _) | (_, Value::Undefined) => Value::Undefined,
            _ => Value::Unknown,
        };
        let saves = self.saves.iter().copied().filter(|save| other.saves.contains(save)).collect();
        Self { values: std::array::from_fn(either), saves }
    }
}

fn kept_for_caller(function: &Function) -> RegisterSet {
    function.callee_saved.with(Register::RA)
}

/// The state of the machine on the way through one stretch.
struct Walk<'a> {
    function: &'a Function,
    contract: Contract,
    state: State,
}

impl Walk<'_> {
    fn through(&mut self, stretch: &Stretch) -> Checked {
        let is_known = matches!(self.state.get(Register::SP), Value::Stack(_));
        require(is_known || self.function.frame_base != Register::SP, "`$sp` is not at one known offset")?;
        for (instruction, slot) in stretch.body.iter().map(|it| (it, None)).chain(stretch.jump) {
            self.issue(instruction)?;
            slot.into_iter().try_for_each(|slot| self.issue(slot))?;
            self.transfer(instruction)?;
        }
        Ok(())
    }

    /// Does what an instruction does before its delay slot runs, which for most is everything.
    fn issue(&mut self, instruction: &Instruction) -> Checked {
        self.read(instruction.reads(), instruction)?;
        let result = match instruction.operation {
            Operation::Return(_) => return self.expect_initial(RegisterSet::of(Register::RA)),
            Operation::Call(call) => {
                if !call.is_inline {
                    self.state.set(Register::RA, Value::Unknown);
                }
                return Ok(());
            }
            Operation::Load(.., memory) | Operation::Store(.., memory) => self.access(instruction, memory.object)?,
            _ => self.evaluate(instruction),
        };
        if instruction.is_macro() {
            self.state.set(Register::AT, Value::Undefined);
        }
        self.state.fill(instruction.state_spoiled(), Value::Undefined);
        self.state.fill(instruction.state_written(), Value::Unknown);
        instruction.destination.into_iter().for_each(|to| self.state.set(to, result));
        Ok(())
    }

    /// Does what a call or a return does after its delay slot has run.
    fn transfer(&mut self, jump: &Instruction) -> Checked {
        self.read(jump.implicit_uses().into(), jump)?;
        let stack = self.state.get(Register::SP);
        match jump.operation {
            Operation::Call(call) => {
                let is_misaligned = matches!(stack, Value::Stack(offset) if offset % STACK_ALIGNMENT != 0);
                require(!is_misaligned, "`$sp` is no multiple of 8 at a call")?;
                let changed = (call.clobbers - self.function.reserved).with(Register::AT);
                self.state.fill(ResourceSet::from(changed) | jump.state_spoiled(), Value::Undefined);
                self.state.fill(call.results.into(), Value::Unknown);
                self.state.set(Register::SP, sum(stack, Value::Number(call.popped as i32)));
                Ok(())
            }
            Operation::Return(results) => {
                require(stack == Value::Stack(self.contract.popped as i32), "`$sp` is not restored")?;
                self.expect_initial(self.function.callee_saved - results)
            }
            Operation::TailCall(_) => {
                require(stack == Value::Stack(0), "`$sp` is not restored")?;
                self.expect_initial(kept_for_caller(self.function))
            }
            _ => Ok(()),
        }
    }

    fn read(&self, resources: ResourceSet, reader: &Instruction) -> Checked {
        match resources.iter().find(|resource| self.state.values[resource.index()] == Value::Undefined) {
            Some(resource) => Err(format!("`{}` reads {resource}, which may hold no value", reader.op().mnemonic())),
            None => Ok(()),
        }
    }

    fn expect_initial(&self, registers: RegisterSet) -> Checked {
        let lost = registers.iter().find(|&register| self.state.get(register) != Value::Initial(register));
        lost.map_or(Ok(()), |register| Err(format!("{register} is not restored")))
    }

    /// Knows just the arithmetic with which a frame is made and reached.
    fn evaluate(&self, instruction: &Instruction) -> Value {
        let source = |position: usize| self.state.get(instruction.sources()[position]);
        match instruction.operation {
            Operation::Copy(_) => source(0),
            Operation::Compute(Op::Addiu, Immediate::Number(number)) => sum(source(0), Value::Number(number)),
            Operation::Compute(Op::Addu, _) => sum(source(0), source(1)),
            Operation::Compute(Op::Subu, _) => match source(1) {
                Value::Number(number) => sum(source(0), Value::Number(number.wrapping_neg())),
                _ => Value::Unknown,
            },
            Operation::Compute(Op::Lui, Immediate::Number(high)) => Value::Number(high << 16),
            Operation::Compute(Op::Ori, Immediate::Number(low)) => match source(0) {
                Value::Number(number) => Value::Number(number | low),
                _ => Value::Unknown,
            },
            _ => Value::Unknown,
        }
    }

    /// Follows the loads and stores that the compiler makes for itself, and gives the value that a load finds. The
    /// program's own accesses are its own affair.
    fn access(&mut self, instruction: &Instruction, object: Object) -> Result<Value, String> {
        let Object::Slot(slot) = object else { return Ok(Value::Unknown) };
        let purpose = &self.function.slots[slot].purpose;
        if matches!(purpose, Purpose::Variable(_) | Purpose::Incoming(..)) {
            return Ok(Value::Unknown);
        }
        let base = self.state.get(instruction.sources()[instruction.base_position()]);
        let address = match (base, instruction.immediate()) {
            (Value::Stack(_), Immediate::Number(offset)) => sum(base, Value::Number(offset)),
            _ => Value::Unknown,
        };
        if let (Value::Stack(address), Value::Stack(top)) = (address, self.state.get(Register::SP)) {
            require(address >= top, "the frame is used below `$sp`")?;
        }
        let saved = if let Purpose::Saved(register) = *purpose { Some(register) } else { None };
        if let Operation::Load(..) = instruction.operation {
            let found = saved.filter(|&register| self.state.saves.contains(&(register, address)));
            return Ok(found.map_or(Value::Unknown, Value::Initial));
        }
        let size = instruction.op().memory_bytes() as i32;
        let function = self.function;
        let is_overwritten = |&(register, at): &(Register, Value)| match (at, address) {
            _ if saved == Some(register) => true,
            (Value::Stack(at), Value::Stack(to)) => to < at + function.kind(register).size() as i32 && at < to + size,
            _ => false,
        };
        self.state.saves.retain(|save| !is_overwritten(save));
        let stored = self.state.get(instruction.sources()[0]);
        self.state.saves.extend(saved.filter(|&register| stored == Value::Initial(register)).zip(Some(address)));
        Ok(Value::Unknown)
    }
}

fn sum(first: Value, second: Value) -> Value {
    match (first, second) {
        (Value::Number(first), Value::Number(second)) => Value::Number(first.wrapping_add(second)),
        (Value::Stack(offset), Value::Number(more)) | (Value::Number(more), Value::Stack(offset)) => {
            Value::Stack(offset.wrapping_add(more))
        }
        _ => Value::Unknown,
    }
}
