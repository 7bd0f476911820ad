//! Runs one micro-operation.

use super::test::{self, LIKELY, LINKS_IF_NOT_TAKEN, LINKS_IF_TAKEN};
use super::{Kind, MicroOp, fpu, kinds};
use crate::Guest;
use crate::cpu::{Cpu, HI, LINKED, LO, RA, SP, Slot, ZERO};
use crate::memory::{Access, Memory, Refusal};
use crate::timing::DataAccess;

/// What a branch or jump chose.
#[derive(Clone, Copy, Default)]
pub(crate) struct Decision {
    pub taken: bool,
    /// The target of a jump through a register. Other jumps leave this alone.
    pub target: u32,
}

/// The reason why the next instruction is not simply the one that follows. Except after `Annul`, no state has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interruption {
    /// A branch-likely instruction was not taken, so its delay slot is skipped.
    Annul,
    Memory(Refusal),
    Overflow,
    Trap,
    FloatingPoint,
    ZeroDivisor,
    Privileged,
}

impl From<Refusal> for Interruption {
    fn from(refusal: Refusal) -> Self {
        Self::Memory(refusal)
    }
}

#[inline(always)]
pub(crate) fn execute(op: &MicroOp, guest: &mut Guest, decision: &mut Decision) -> Result<(), Interruption> {
    use Kind::*;
    let Guest { cpu, memory, calls } = guest;
    let (s, immediate) = (cpu[op.s], op.immediate);
    let address = s.wrapping_add(immediate);
    match op.kind {
        Add => cpu[op.d] = (s as i32).checked_add(cpu[op.t] as i32).ok_or(Interruption::Overflow)? as u32,
        Addi => cpu[op.d] = (s as i32).checked_add(immediate as i32).ok_or(Interruption::Overflow)? as u32,
        Sub => cpu[op.d] = (s as i32).checked_sub(cpu[op.t] as i32).ok_or(Interruption::Overflow)? as u32,
        Addu => cpu[op.d] = s.wrapping_add(cpu[op.t]),
        Addiu => cpu[op.d] = address,
        Subu => cpu[op.d] = s.wrapping_sub(cpu[op.t]),
        And => cpu[op.d] = s & cpu[op.t],
        Andi => cpu[op.d] = s & immediate,
        Or => cpu[op.d] = s | cpu[op.t],
        Ori => cpu[op.d] = s | immediate,
        Xor => cpu[op.d] = s ^ cpu[op.t],
        Xori => cpu[op.d] = s ^ immediate,
        Nor => cpu[op.d] = !(s | cpu[op.t]),
        Slt => cpu[op.d] = u32::from((s as i32) < cpu[op.t] as i32),
        Slti => cpu[op.d] = u32::from((s as i32) < immediate as i32),
        Sltu => cpu[op.d] = u32::from(s < cpu[op.t]),
        Sltiu => cpu[op.d] = u32::from(s < immediate),
        Sll => cpu[op.d] = s.wrapping_shl(immediate),
        Srl => cpu[op.d] = s.wrapping_shr(immediate),
        Sra => cpu[op.d] = (s as i32).wrapping_shr(immediate) as u32,
        Rotr => cpu[op.d] = s.rotate_right(immediate),
        Sllv => cpu[op.d] = s.wrapping_shl(cpu[op.t]),
        Srlv => cpu[op.d] = s.wrapping_shr(cpu[op.t]),
        Srav => cpu[op.d] = (s as i32).wrapping_shr(cpu[op.t]) as u32,
        Rotrv => cpu[op.d] = s.rotate_right(cpu[op.t]),
        Clz => cpu[op.d] = s.leading_zeros(),
        Clo => cpu[op.d] = s.leading_ones(),
        Ext => cpu[op.d] = s.wrapping_shr(op.t.into()) & immediate,
        Ins => cpu[op.d] = cpu[op.d] & !immediate | s.wrapping_shl(op.t.into()) & immediate,
        Seb => cpu[op.d] = s as i8 as u32,
        Seh => cpu[op.d] = s as i16 as u32,
        Wsbh => cpu[op.d] = s.swap_bytes().rotate_right(16),
        Movz => cpu[op.d] = if cpu[op.t] == 0 { s } else { cpu[op.d] },
        Movn => cpu[op.d] = if cpu[op.t] != 0 { s } else { cpu[op.d] },
        MovzPair => cpu.set_pair(op.d, cpu.pair(if cpu[op.t] == 0 { op.s } else { op.d })),
        MovnPair => cpu.set_pair(op.d, cpu.pair(if cpu[op.t] != 0 { op.s } else { op.d })),
        Mult => set_product(cpu, signed_product(s, cpu[op.t])),
        Multu => set_product(cpu, unsigned_product(s, cpu[op.t])),
        Madd => set_product(cpu, product(cpu).wrapping_add(signed_product(s, cpu[op.t]))),
        Maddu => set_product(cpu, product(cpu).wrapping_add(unsigned_product(s, cpu[op.t]))),
        Msub => set_product(cpu, product(cpu).wrapping_sub(signed_product(s, cpu[op.t]))),
        Msubu => set_product(cpu, product(cpu).wrapping_sub(unsigned_product(s, cpu[op.t]))),
        Mul => cpu[op.d] = s.wrapping_mul(cpu[op.t]),
        MulAndMult => {
            set_product(cpu, signed_product(s, cpu[op.t]));
            cpu[op.d] = cpu[LO];
        }
        Div | Divu => divide(op, cpu)?,

        Lb => cpu[op.d] = i8::from_le_bytes(memory.load(address)?) as u32,
        Lbu => cpu[op.d] = u8::from_le_bytes(memory.load(address)?).into(),
        Lh => cpu[op.d] = i16::from_le_bytes(memory.load(address)?) as u32,
        Lhu => cpu[op.d] = u16::from_le_bytes(memory.load(address)?).into(),
        Lw => cpu[op.d] = u32::from_le_bytes(memory.load(address)?),
        Sb => memory.store(address, [cpu[op.d] as u8])?,
        Sh => memory.store(address, (cpu[op.d] as u16).to_le_bytes())?,
        Sw => memory.store(address, cpu[op.d].to_le_bytes())?,
        LoadPair if address.is_multiple_of(8) => cpu.set_pair(op.d, u64::from_le_bytes(memory.load(address)?)),
        StorePair if address.is_multiple_of(8) => memory.store(address, cpu.pair(op.d).to_le_bytes())?,
        LoadPair | StorePair => access_pair_by_words(op, address, cpu, memory)?,
        Lwl | Lwr | Swl | Swr => access_part_of_word(op, address, cpu, memory)?,
        Ll => (cpu[op.d], cpu[LINKED]) = (u32::from_le_bytes(memory.load(address)?), 1),
        Sc => store_conditionally(op, address, cpu, memory)?,
        LoadIndexed | LoadPairIndexed | StoreIndexed | StorePairIndexed => access_indexed(op, cpu, memory)?,
        PushLink => {
            memory.store(address, cpu[op.d].to_le_bytes())?;
            calls.note_link(address);
        }

        AddiuStack => cpu.set_stack_pointer(address),
        AddiStack => {
            cpu.set_stack_pointer((s as i32).checked_add(immediate as i32).ok_or(Interruption::Overflow)? as u32)
        }
        WriteStack => write_stack_pointer(op, guest)?,

        Beq => decision.taken = s == cpu[op.t],
        Bne => decision.taken = s != cpu[op.t],
        Blez => decision.taken = s as i32 <= 0,
        Bgtz => decision.taken = s as i32 > 0,
        Bltz => decision.taken = (s as i32) < 0,
        Bgez => decision.taken = s as i32 >= 0,
        OtherBranch => {
            decision.taken = test::holds(op.d, s, cpu[op.t]);
            if op.d & if decision.taken { LINKS_IF_TAKEN } else { LINKS_IF_NOT_TAKEN } != 0 {
                cpu[RA] = immediate;
            }
            if !decision.taken && op.d & LIKELY != 0 {
                return Err(Interruption::Annul);
            }
        }
        Jump => (decision.taken, cpu[op.d]) = (true, immediate),
        JumpRegister => (*decision, cpu[op.d]) = (Decision { taken: true, target: s }, immediate),

        TrapIf if test::holds(op.d, s, cpu[op.t].wrapping_add(immediate)) => return Err(Interruption::Trap),
        TrapIf => {}
        Float => fpu::execute(op, cpu)?,
        Cfc1 | Ctc1 => execute_fallback(op, cpu)?,
        Privileged => return Err(Interruption::Privileged),
    }
    Ok(())
}

/// Runs an operation that translated code leaves to Rust, always or for some operands. None of these touches memory.
#[inline(never)]
pub(crate) fn execute_fallback(op: &MicroOp, cpu: &mut Cpu) -> Result<(), Interruption> {
    match op.kind {
        Kind::Div | Kind::Divu => divide(op, cpu)?,
        Kind::Cfc1 => cpu[op.d] = cpu.float_control(op.immediate),
        Kind::Ctc1 => cpu.write_float_control(op.immediate, cpu[op.s])?,
        Kind::Float => fpu::execute(op, cpu)?,
        Kind::Privileged => return Err(Interruption::Privileged),
        kinds!(computations, trapping, products, pair_moves, loads, stores, stack_writes, branches, jumps) => {
            unreachable!("translated code does {:?} itself", op.kind)
        }
    }
    Ok(())
}

#[inline(never)]
fn write_stack_pointer(op: &MicroOp, guest: &mut Guest) -> Result<(), Interruption> {
    execute(&op.unwrapped(), guest, &mut Decision::default())?;
    guest.cpu.set_stack_pointer(guest.cpu[SP]);
    Ok(())
}

fn signed_product(left: u32, right: u32) -> u64 {
    (i64::from(left as i32) * i64::from(right as i32)) as u64
}

fn unsigned_product(left: u32, right: u32) -> u64 {
    u64::from(left) * u64::from(right)
}

fn product(cpu: &Cpu) -> u64 {
    u64::from(cpu[HI]) << 32 | u64::from(cpu[LO])
}

fn set_product(cpu: &mut Cpu, value: u64) {
    (cpu[HI], cpu[LO]) = ((value >> 32) as u32, value as u32);
}

/// The architecture leaves the result of a division by zero undefined. Like QEMU, we divide by one.
#[inline]
fn divide(op: &MicroOp, cpu: &mut Cpu) -> Result<(), Interruption> {
    let (dividend, divisor) = match cpu[op.t] {
        0 if op.immediate == 1 => return Err(Interruption::ZeroDivisor),
        divisor => (cpu[op.s], divisor.max(1)),
    };
    (cpu[LO], cpu[HI]) = if op.kind == Kind::Div {
        let (dividend, divisor) = (dividend as i32, divisor as i32);
        (dividend.wrapping_div(divisor) as u32, dividend.wrapping_rem(divisor) as u32)
    } else {
        (dividend / divisor, dividend % divisor)
    };
    Ok(())
}

#[inline(never)]
fn access_part_of_word(op: &MicroOp, address: u32, cpu: &mut Cpu, memory: &mut Memory) -> Result<(), Refusal> {
    let (word, register) = (u32::from_le_bytes(memory.load(address & !3)?), cpu[op.d]);
    let (below, above) = (address % 4 * 8, 24 - address % 4 * 8);
    let into_left = |old: u32, new: u32, shift: u32| old & !(u32::MAX << shift) | new << shift;
    let into_right = |old: u32, new: u32, shift: u32| old & !(u32::MAX >> shift) | new >> shift;
    match (matches!(op.kind, kinds!(loads)), matches!(op.kind, Kind::Lwl | Kind::Swl)) {
        (true, true) => cpu[op.d] = into_left(register, word, above),
        (true, false) => cpu[op.d] = into_right(register, word, below),
        (false, true) => memory.store(address & !3, into_right(word, register, above).to_le_bytes())?,
        (false, false) => memory.store(address & !3, into_left(word, register, below).to_le_bytes())?,
    }
    Ok(())
}

/// Loads or stores a double whose address is not a multiple of 8, and which may therefore lie on two pages.
#[inline(never)]
fn access_pair_by_words(op: &MicroOp, address: u32, cpu: &mut Cpu, memory: &mut Memory) -> Result<(), Refusal> {
    if address & u32::from(op.t) != 0 {
        return Err(Refusal::Unaligned);
    }
    let high = address.wrapping_add(4);
    if op.kind == Kind::LoadPair {
        (cpu[op.d], cpu[op.d + 1]) =
            (u32::from_le_bytes(memory.load(address)?), u32::from_le_bytes(memory.load(high)?));
        return Ok(());
    }
    memory.check(high, 4, Access::Store).map_err(|_| Refusal::Unmapped)?;
    memory.store(address, cpu[op.d].to_le_bytes())?;
    memory.store(high, cpu[op.d + 1].to_le_bytes())
}

#[inline(never)]
fn access_indexed(op: &MicroOp, cpu: &mut Cpu, memory: &mut Memory) -> Result<(), Refusal> {
    let DataAccess { address, is_pair } = op.data_access(cpu).expect("an indexed access has an address");
    match (matches!(op.kind, kinds!(loads)), is_pair) {
        (true, false) => cpu[op.d] = u32::from_le_bytes(memory.load(address)?),
        (true, true) => cpu.set_pair(op.d, u64::from_le_bytes(memory.load(address)?)),
        (false, false) => memory.store(address, cpu[op.d].to_le_bytes())?,
        (false, true) => memory.store(address, cpu.pair(op.d).to_le_bytes())?,
    }
    Ok(())
}

#[inline(never)]
fn store_conditionally(op: &MicroOp, address: u32, cpu: &mut Cpu, memory: &mut Memory) -> Result<(), Refusal> {
    let succeeds = op.sc_succeeds(cpu);
    if succeeds {
        memory.store(address, cpu[op.d].to_le_bytes())?;
    }
    let flag: Slot = if op.d == ZERO { LINKED } else { op.d };
    cpu[flag] = succeeds.into();
    cpu[LINKED] = 0;
    Ok(())
}
