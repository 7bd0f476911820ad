//! A second run of a failed case, which records each instruction of the check that fails.

use mipskit_assembler::Image;
use mipskit_isa::{Access, Class, Instruction, Op, Operand, Reg, Resource, ResourceSet};
use mipskit_machine::{Checks, Config, Cpu, Guest, Machine, Memory, Observer, Permissions, Stop, Watch};

use crate::abi::Place;
use crate::partner::{ENTRY, Partner, Site};

const STACK_END: u32 = 0x7fff_f000;
/// The arguments of any call lie within this many words of `$sp`.
const ARGUMENT_WORDS: u32 = 64;
/// The search for the inputs of a value looks at no more than this many instructions.
const MAX_FOLLOWED_STEPS: usize = 300;

/// The location of one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    /// A register, and the index of a byte in it.
    Register(Resource, u32),
    Memory(u32),
}

impl Spot {
    /// Returns the first byte of the word that holds this byte.
    pub fn word(self) -> Self {
        match self {
            Self::Register(register, _) => Self::Register(register, 0),
            Self::Memory(address) => Self::Memory(address & !3),
        }
    }

    pub fn plus(self, bytes: u32) -> Self {
        match self {
            Self::Register(register, byte) => Self::Register(register, byte + bytes),
            Self::Memory(address) => Self::Memory(address.wrapping_add(bytes)),
        }
    }
}

/// One executed instruction.
#[derive(Clone, Copy)]
pub struct Step {
    pub pc: u32,
    pub instruction: Instruction,
    /// The address that the instruction loads from or stores to, if it does.
    pub address: u32,
    pub is_partner: bool,
}

impl Step {
    pub fn is_load(&self) -> bool {
        self.instruction.op.class() == Class::Load
    }

    pub fn is_store(&self) -> bool {
        self.instruction.op.memory_bytes() > 0 && !self.is_load()
    }

    pub fn writes(&self, spot: Spot) -> bool {
        match (spot, self.instruction.op) {
            (Spot::Register(register, _), _) => self.instruction.writes().contains(register),
            (Spot::Memory(address), Op::Swl) => (self.address & !3..=self.address).contains(&address),
            (Spot::Memory(address), Op::Swr) => (self.address..=self.address | 3).contains(&address),
            (Spot::Memory(address), op) => self.is_store() && address.wrapping_sub(self.address) < op.memory_bytes(),
        }
    }

    /// Returns the first byte of each word, or smaller piece, that the instruction writes.
    pub fn written(&self) -> Vec<Spot> {
        let stored = (0..self.instruction.op.memory_bytes()).step_by(4).filter(|_| self.is_store());
        let stored = stored.map(|offset| Spot::Memory(self.address.wrapping_add(offset)));
        stored.chain(self.instruction.writes().iter().map(|register| Spot::Register(register, 0))).collect()
    }

    /// Returns the bytes that decide what the instruction writes to `spot`. An instruction that fills only part of a
    /// register gives none.
    fn operands(&self, spot: Spot) -> Vec<Spot> {
        let (op, reads) = (self.instruction.op, self.instruction.reads());
        let keeps_destination = op.operands().first().is_some_and(|first| first.access() == Some(Access::ReadWrite));
        match self.source(spot, true) {
            _ if keeps_destination => Vec::new(),
            Some(source) => vec![source],
            None if op.memory_bytes() > 0 => Vec::new(),
            None => reads.iter().map(|register| Spot::Register(register, 0)).collect(),
        }
    }

    /// Returns where the byte written to `spot` came from, if the instruction only moves that byte. Unless
    /// `follows_narrowing` is set, a shift or an extension counts as a computation.
    fn source(&self, spot: Spot, follows_narrowing: bool) -> Option<Spot> {
        let (instruction, op) = (self.instruction, self.instruction.op);
        let named = || instruction.named_by(op.operands()[0]).iter();
        let (register, byte) = match spot {
            _ if matches!(op, Op::Lwl | Op::Lwr | Op::Swl | Op::Swr) => return None,
            _ if matches!(op.memory_bytes(), 1 | 2) && !follows_narrowing => return None,
            Spot::Memory(address) => {
                let offset = address.wrapping_sub(self.address);
                return Some(Spot::Register(named().nth(offset as usize / 4)?, offset % 4));
            }
            Spot::Register(register, byte) => (register, byte),
        };
        let half = instruction.writes().iter().position(|written| written == register)?;
        if self.is_load() {
            return Some(Spot::Memory(self.address).plus(4 * half as u32 + byte % op.memory_bytes()));
        }
        let read = |index: usize| instruction.reads().iter().nth(index);
        let has_one_source = instruction.rs() == Reg::ZERO || instruction.rt() == Reg::ZERO;
        let whole_bytes = instruction.shift().is_multiple_of(8).then_some(instruction.shift() / 8);
        let (source, byte) = match op {
            Op::Add | Op::Addu | Op::Or if has_one_source => (read(0), byte),
            Op::Addi | Op::Addiu | Op::Ori if instruction.unsigned() == 0 => (read(0), byte),
            Op::MovS | Op::MovD => (read(half), byte),
            Op::Mfc1 | Op::Mfhc1 | Op::Mtc1 | Op::Mthc1 | Op::Mflo | Op::Mfhi => (read(0), byte),
            _ if !follows_narrowing => return None,
            Op::Seb | Op::Seh | Op::Andi => (read(0), byte),
            Op::Sll => (read(0), byte.checked_sub(whole_bytes?)?),
            Op::Srl | Op::Sra | Op::Ext => (read(0), (byte + whole_bytes?).min(3)),
            _ => return None,
        };
        Some(Spot::Register(source?, byte))
    }
}

/// A moment at which control passed between the partner and the compiled code.
pub struct Crossing {
    /// The index of the first step on the other side.
    pub step: usize,
    pub target: u32,
    /// The address of the last instruction before the crossing, which is the jump or its delay slot.
    pub last_pc: u32,
    pub is_into_partner: bool,
    registers: Vec<u32>,
    stack: Vec<u32>,
}

impl Crossing {
    pub fn stack_pointer(&self) -> u32 {
        self.registers[Reg::SP.index()]
    }

    pub fn word(&self, place: Place) -> u32 {
        match place {
            Place::Register(register) => self.registers[register.index()],
            Place::Stack(offset) => self.stack.get(offset as usize / 4).copied().unwrap_or(0),
        }
    }

    pub fn spot(&self, place: Place) -> Spot {
        match place {
            Place::Register(register) => Spot::Register(register, 0),
            Place::Stack(offset) => Spot::Memory(self.stack_pointer().wrapping_add(offset)),
        }
    }
}

/// One move of a value on its way: the index of the step, and the place that the step took the value from.
#[derive(Clone, Copy)]
pub struct Hop {
    pub step: usize,
    pub from: Spot,
}

/// How a value came to be where it is.
pub struct History {
    /// The moves that the compiled code made, the last first.
    pub hops: Vec<Hop>,
    /// The step that computed the value. If there is none, the partner put it where the earliest hop found it.
    pub computed_by: Option<usize>,
}

pub struct Trace<'a> {
    /// The index of the check that was under way.
    pub check: usize,
    pub steps: Vec<Step>,
    /// The first crossing enters the function that the check calls.
    pub crossings: Vec<Crossing>,
    /// The instruction that could not complete.
    pub stopped_at: u32,
    guest: Guest<'a>,
}

impl<'a> Trace<'a> {
    /// Runs the case again and records it. `partner_line` gives the line of an address that is in the partner. `config`
    /// must have all checks off.
    pub fn of(
        image: &'a Image,
        config: &'a Config,
        partner: &Partner,
        partner_line: &dyn Fn(u32) -> Option<u32>,
    ) -> Option<Self> {
        debug_assert_eq!(config.checks, Checks::OFF);
        let mut memory = Memory::new(config.limits.memory);
        for segment in &image.segments {
            let permissions = Permissions { read: true, write: segment.writable, execute: segment.executable };
            memory.map(segment.address, segment.size, permissions).ok()?;
            memory.poke(segment.address, &segment.bytes).ok()?;
        }
        let stack_bytes = config.limits.stack_bytes();
        memory.map(STACK_END - stack_bytes, stack_bytes + 4 * ARGUMENT_WORDS, Permissions::READ_WRITE).ok()?;
        let mut cpu = Cpu::new(image.symbol(ENTRY)?.address);
        cpu.set(Reg::SP, STACK_END);
        cpu.set(Reg::GP, image.symbol("_gp").map_or(image.memory.gp, |symbol| symbol.address));

        let mut machine = Machine::new(image, config, cpu, memory);
        let (steps, crossings) = Default::default();
        let mut watch = Watch::new(Recorder { partner, partner_line, check: None, steps, crossings });
        let stopped_at = loop {
            match machine.run(&mut watch) {
                Stop::Exception(exception) => break exception.address,
                Stop::InstructionLimit | Stop::Syscall { .. } => return None,
                _ => {}
            }
        };
        let Recorder { check, steps, crossings, .. } = watch.observer;
        let trace = Self { check: check?, steps, crossings, stopped_at, guest: machine.guest };
        (!trace.crossings.is_empty()).then_some(trace)
    }

    /// Returns the byte that a spot held when the run stopped.
    pub fn byte(&self, spot: Spot) -> u8 {
        match spot {
            Spot::Register(register, byte) => self.guest.cpu.resource(register).unbounded_shr(8 * byte) as u8,
            Spot::Memory(address) => (self.guest.memory.word(address & !3).unwrap_or(0) >> (address % 4 * 8)) as u8,
        }
    }

    pub fn last_write(&self, spot: Spot, before: usize) -> Option<usize> {
        self.steps[..before].iter().rposition(|step| step.writes(spot))
    }

    pub fn history(&self, mut spot: Spot, follows_narrowing: bool) -> History {
        let mut hops: Vec<Hop> = Vec::new();
        loop {
            let writer = self.last_write(spot, hops.last().map_or(self.steps.len(), |hop| hop.step));
            let Some(step) = writer.filter(|&step| !self.steps[step].is_partner) else {
                // Static data that nothing has written came from the compiler, like a constant.
                let is_static = writer.is_none() && matches!(spot, Spot::Memory(address) if self.is_static(address));
                return History { computed_by: hops.last().map(|hop| hop.step).filter(|_| is_static), hops };
            };
            let Some(from) = self.steps[step].source(spot, follows_narrowing) else {
                return History { hops, computed_by: Some(step) };
            };
            hops.push(Hop { step, from });
            spot = from;
        }
    }

    /// Finds the inputs that `spot` was computed from: the places where the compiled code picked up something that the
    /// partner had left.
    pub fn inputs_of(&self, spot: Spot) -> Vec<Hop> {
        let (mut found, mut visited) = (Vec::new(), Vec::new());
        let mut pending = vec![Hop { step: self.steps.len(), from: spot }];
        while let Some(hop) = pending.pop().filter(|_| visited.len() < MAX_FOLLOWED_STEPS) {
            match self.last_write(hop.from, hop.step).filter(|&step| !self.steps[step].is_partner) {
                Some(step) if visited.contains(&step) => {}
                Some(step) => {
                    visited.push(step);
                    pending.extend(self.steps[step].operands(hop.from).into_iter().map(|from| Hop { step, from }));
                }
                None => found.extend((hop.step < self.steps.len()).then_some(hop)),
            }
        }
        found
    }

    pub fn is_static(&self, address: u32) -> bool {
        address < STACK_END / 2
    }

    /// Returns the index of the last crossing at or before this step.
    pub fn crossing_before(&self, step: usize) -> usize {
        self.crossings.partition_point(|crossing| crossing.step <= step).saturating_sub(1)
    }
}

struct Recorder<'a> {
    partner: &'a Partner,
    partner_line: &'a dyn Fn(u32) -> Option<u32>,
    check: Option<usize>,
    steps: Vec<Step>,
    crossings: Vec<Crossing>,
}

impl Observer for Recorder<'_> {
    /// The step, and the index of the check whose call it helps to make.
    type Prepared = (Step, Option<usize>);

    fn prepare(&mut self, pc: u32, instruction: Instruction) -> Self::Prepared {
        let site = (self.partner_line)(pc).map(|line| self.partner.site(line));
        let check = if let Some(Site::Call(index)) = site { Some(*index) } else { None };
        (Step { pc, instruction, address: 0, is_partner: site.is_some() }, check)
    }

    fn before(&mut self, guest: &Guest, _: u32, &(step, check): &Self::Prepared) -> bool {
        if check.is_some() && check != self.check {
            self.check = check;
            self.steps.clear();
            self.crossings.clear();
        }
        let cpu = &guest.cpu;
        if let Some(last) = self.steps.last().filter(|last| last.is_partner != step.is_partner) {
            let word = |index: u32| guest.memory.word(cpu.get(Reg::SP).wrapping_add(4 * index)).unwrap_or(0);
            self.crossings.push(Crossing {
                step: self.steps.len(),
                target: step.pc,
                last_pc: last.pc,
                is_into_partner: step.is_partner,
                registers: ResourceSet::ALL.iter().map(|register| cpu.resource(register)).collect(),
                stack: (0..ARGUMENT_WORDS).map(word).collect(),
            });
        }
        let instruction = step.instruction;
        let is_indexed = instruction.op.operands().contains(&Operand::Indexed);
        let offset = if is_indexed { cpu.get(instruction.rt()) } else { instruction.signed() as u32 };
        self.steps.push(Step { address: cpu.get(instruction.rs()).wrapping_add(offset), ..step });
        false
    }
}
