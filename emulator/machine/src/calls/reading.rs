//! Analyses a program's code without running it, to find where control can go next and where a register's value comes
//! from.
//!
//! A value is traced by a backward scan over the lines above its use. That is a heuristic, since it ignores branches:
//!
//! ```text
//! lui $t0, 0x1001
//! ori $t0, $t0, 8        $t0 is Constant(0x10010008)
//! addiu $t1, $sp, 16     $t1 is Frame
//! lw $sp, 4($a0)         $sp is Foreign
//! ```
//!
//! The analysis reads the image and not memory, so its answers hold for the whole run and are the same for every
//! engine.

use std::cell::Cell;
use std::collections::BTreeSet;

use mipskit_assembler::{Image, SymbolKind};
use mipskit_isa::{Field, Flow, Instruction, Op, Reg, Resource};

/// The search for the writer of a register goes back this many instructions.
const LOOK_BACK: u32 = 128;
/// The search goes back less far for `$fp`, which is taken to point into the frame unless it has just been changed.
const FRAME_POINTER_LOOK_BACK: u32 = 16;
/// Tracing one value reads at most this many instructions in all.
const TRACE_FUEL: u32 = 256;
/// The system calls that end a program: SPIM's two, and Linux's `exit` and `exit_group`.
const EXIT_CALLS: [u32; 4] = [10, 17, 4001, 4246];

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Constant(u32),
    /// The function computed it from its own `$sp` or `$fp`.
    Frame,
    /// The function loaded it from its own frame, and the store that put it there was not found.
    Kept,
    /// It is an argument, or was loaded from somewhere else.
    Foreign,
}

impl Source {
    /// Returns whether a function that gives this value to `$sp` is only restoring what it had before.
    pub fn is_own(self) -> bool {
        matches!(self, Self::Frame | Self::Kept)
    }
}

/// The instructions that can run once a function has been called, including those of its callees.
pub(crate) struct Reach {
    pub addresses: BTreeSet<u32>,
    /// One of them calls or jumps through a register, so others may run too.
    pub is_open: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Code<'a>(pub &'a Image);

impl Code<'_> {
    pub fn at(self, address: u32) -> Option<Instruction> {
        self.0.code_at(address).filter(|_| address.is_multiple_of(4))?;
        Instruction::decode(self.0.word_at(address)?)
    }

    /// Returns the address that follows the jump at `jump` and its delay slot.
    pub fn after(self, jump: u32) -> u32 {
        jump.wrapping_add(if self.0.delay_slots { 8 } else { 4 })
    }

    /// Returns the address of the jump that `address` would follow. This is the inverse of `after`.
    pub fn before(self, address: u32) -> u32 {
        address.wrapping_sub(self.after(0))
    }

    /// Returns the address of the jump whose delay slot is at `address`, or else `address` itself.
    pub fn with_its_jump(self, address: u32) -> u32 {
        let previous = address.wrapping_sub(4);
        let is_slot = self.0.delay_slots && self.at(previous).is_some_and(|jump| jump.op.has_delay_slot());
        if is_slot { previous } else { address }
    }

    pub fn starts_function(self, address: u32) -> bool {
        self.0.symbols_at(address).first().is_some_and(|symbol| symbol.kind == SymbolKind::Function)
    }

    /// Returns whether two addresses may lie in the same function. In a program without symbols, any two may.
    pub fn may_share_function(self, one: u32, other: u32) -> bool {
        let start = |address| self.0.function_at(address).map(|function| function.address);
        start(one) == start(other)
    }

    pub fn follows_call(self, address: u32) -> bool {
        self.at(self.before(address)).is_some_and(|call| call.op.links())
    }

    /// Returns the fall-through successor of an instruction: where control goes if it does not jump, or once its callee
    /// has returned.
    pub fn onward(self, address: u32, instruction: Instruction) -> Option<u32> {
        let is_unconditional = match instruction.op {
            Op::Beq | Op::Beql => instruction.rs() == instruction.rt(),
            Op::Bgez | Op::Bgezl => instruction.rs() == Reg::ZERO,
            Op::Syscall => {
                matches!(self.source(Reg::V0, address), Source::Constant(number) if EXIT_CALLS.contains(&number))
            }
            Op::Break | Op::Eret => true,
            op => matches!(op.flow(), Flow::Jump | Flow::JumpRegister) && !op.links(),
        };
        let next = if instruction.op.has_delay_slot() { self.after(address) } else { address.wrapping_add(4) };
        (!is_unconditional).then_some(next)
    }

    /// Finds the instructions that can run from `entry`. The search does not fall through into an address for which
    /// `stops` holds, though it does follow jumps there.
    pub fn reach(self, entry: u32, stops: impl Fn(u32) -> bool) -> Reach {
        let (mut reach, mut work) = (Reach { addresses: BTreeSet::new(), is_open: false }, vec![entry]);
        while let Some(address) = work.pop() {
            let Some(instruction) = self.at(address).filter(|_| reach.addresses.insert(address)) else { continue };
            reach.is_open |= instruction.op.flow() == Flow::JumpRegister && !is_return(instruction);
            work.extend(instruction.target(address));
            work.extend(self.onward(address, instruction).filter(|&next| !stops(next)));
        }
        reach
    }

    /// Returns the source of the value that `register` has at `address`, judging by the lines above it.
    pub fn source(self, register: Reg, address: u32) -> Source {
        self.trace(register, address, &Cell::new(TRACE_FUEL))
    }

    /// Returns the source of the value that the instruction at `address` writes.
    pub fn result(self, address: u32, instruction: Instruction) -> Source {
        self.evaluate(address, instruction, &Cell::new(TRACE_FUEL))
    }

    fn trace(self, register: Reg, address: u32, fuel: &Cell<u32>) -> Source {
        let (look_back, at_entry) = match register {
            Reg::ZERO => return Source::Constant(0),
            Reg::SP => return Source::Frame,
            Reg::FP => (FRAME_POINTER_LOOK_BACK, Source::Frame),
            _ => (LOOK_BACK, Source::Foreign),
        };
        let writes = |writer: Instruction| {
            (register == Reg::RA || may_write(writer.word, register))
                && writer.writes().contains(Resource::integer(register))
        };
        let writer = self.lines_above(address, look_back, fuel).find(|&(_, writer)| writes(writer));
        writer.map_or(at_entry, |(at, writer)| self.evaluate(at, writer, fuel))
    }

    /// Returns up to `count` earlier instructions of the same function, the nearest first. Each uses one unit of
    /// `fuel`.
    fn lines_above(self, address: u32, count: u32, fuel: &Cell<u32>) -> impl Iterator<Item = (u32, Instruction)> {
        let earlier = &self.0.symbols[..self.0.symbols.partition_point(|symbol| symbol.address <= address)];
        let near = earlier.iter().rev().map(|symbol| symbol.address).take_while(|start| address - start < 4 * count);
        let start = near.filter(|start| (address - start).is_multiple_of(4)).find(|&start| self.starts_function(start));
        (1..=start.map_or(count, |start| (address - start) / 4)).map_while(move |back| {
            fuel.set(fuel.get().checked_sub(1)?);
            let line = address.wrapping_sub(4 * back);
            Some((line, self.at(line)?))
        })
    }

    fn evaluate(self, address: u32, instruction: Instruction, fuel: &Cell<u32>) -> Source {
        use Source::{Constant, Foreign, Frame, Kept};
        let rs = || self.trace(instruction.rs(), address, fuel);
        let rt = || self.trace(instruction.rt(), address, fuel);
        let combine = |left, right, operation: fn(u32, u32) -> u32| match (left, right) {
            (Constant(left), Constant(right)) => Constant(operation(left, right)),
            (Frame, _) | (_, Frame) => Frame,
            (Kept, Constant(_)) | (Constant(_), Kept) => Kept,
            _ => Foreign,
        };
        let (signed, unsigned) = (Constant(instruction.signed() as u32), Constant(instruction.unsigned()));
        match instruction.op {
            Op::Lui => Constant(instruction.unsigned() << 16),
            Op::Addi | Op::Addiu => combine(rs(), signed, u32::wrapping_add),
            Op::Ori => combine(rs(), unsigned, |left, right| left | right),
            Op::Add | Op::Addu => combine(rs(), rt(), u32::wrapping_add),
            Op::Sub | Op::Subu => combine(rs(), rt(), u32::wrapping_sub),
            Op::Or => combine(rs(), rt(), |left, right| left | right),
            Op::And => combine(rs(), rt(), |left, right| left & right),
            Op::Sll | Op::Srl | Op::Ins if rt() == Frame => Frame,
            Op::Lw if rs() == Frame => {
                let slot = (Op::Sw, instruction.rs(), instruction.signed());
                let mut lines = self.lines_above(address, LOOK_BACK, fuel);
                let store = lines.find(|(_, store)| (store.op, store.rs(), store.signed()) == slot);
                // A saved register holds the caller's value, which says nothing about the stack.
                let store = store.filter(|(_, store)| (Reg::V0..=Reg::T7).contains(&store.rt()));
                store.map_or(Kept, |(at, store)| self.trace(store.rt(), at, fuel))
            }
            // This is how code reads the program counter.
            op if op.links() && instruction.target(address) == Some(self.after(address)) => {
                Constant(self.after(address))
            }
            _ => Foreign,
        }
    }
}

/// Returns whether a word names `register` in a field that can hold a destination. This is much quicker than decoding.
#[inline]
pub(crate) fn may_write(word: u32, register: Reg) -> bool {
    // The opcodes SPECIAL, SPECIAL2 and SPECIAL3 have a destination in `rd`.
    let opcode = word >> 26;
    let has_three_registers = (opcode == 0) | (opcode == 0x1c) | (opcode == 0x1f);
    let names = |field: Field| word >> field.shift & 31 == u32::from(register.number());
    names(Field::RT) | (has_three_registers & names(Field::RD))
}

/// Returns whether the instruction is `jr $ra`.
pub(crate) fn is_return(instruction: Instruction) -> bool {
    instruction.op.flow() == Flow::JumpRegister && instruction.writes().is_empty() && instruction.rs() == Reg::RA
}
