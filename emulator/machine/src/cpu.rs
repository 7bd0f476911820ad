//! The state of the processor's registers.
//!
//! Every register is a word in one array, at the index of its [`Resource`]. So `mtc1`, `mflo` and `move` are all the
//! same operation to the engines, and `bc1t` is a `bne`.

use std::ops::{Index, IndexMut};

use mipskit_isa::{FReg, Reg, Resource};

use crate::semantics::fpu::FloatStatus;

/// An index into the array of registers.
pub(crate) type Slot = u8;

pub(crate) const ZERO: Slot = 0;
#[cfg(translator)]
pub(crate) const GP: Slot = Reg::GP.number();
pub(crate) const SP: Slot = Reg::SP.number();
pub(crate) const RA: Slot = Reg::RA.number();
pub(crate) const FIRST_FLOAT: Slot = Resource::float(FReg::F0).index() as Slot;
pub(crate) const HI: Slot = Resource::HI.index() as Slot;
pub(crate) const LO: Slot = Resource::LO.index() as Slot;
pub(crate) const FIRST_CONDITION: Slot = Resource::condition(0).index() as Slot;
/// A write to `$zero` goes to this slot, which nothing reads.
pub(crate) const DISCARD: Slot = Resource::COUNT as Slot;
pub(crate) const THREAD_POINTER: Slot = DISCARD + 1;
/// This slot is 1 between an `ll` and the next `sc`, and otherwise 0.
pub(crate) const LINKED: Slot = DISCARD + 2;
/// Translated code that does both ways of a branch at once keeps here whether the less used one is the real one.
#[cfg(translator)]
pub(crate) const PREDICATE: Slot = DISCARD + 3;

#[derive(Clone)]
pub struct Cpu {
    /// There are so many slots that neither a `Slot` nor the index after it needs a bounds check.
    pub(crate) slots: [u32; 257],
    pub(crate) float_status: FloatStatus,
    pub(crate) stack: StackDepth,
    /// The floating-point control registers that the architecture leaves undefined. SPIM keeps what is put there.
    pub(crate) spare_controls: [u32; 32],
    /// The address of the next instruction. In a delay slot, change it only through the machine.
    pub pc: u32,
}

/// Tracks how far down `$sp` has been. A value below `floor` points into some other stack, and does not count.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct StackDepth {
    pub start: u32,
    pub lowest: u32,
    pub floor: u32,
}

impl Cpu {
    /// Makes a processor that starts at `pc`, with all registers zero.
    pub fn new(pc: u32) -> Self {
        Self {
            slots: [0; _],
            float_status: FloatStatus::default(),
            stack: StackDepth::default(),
            spare_controls: [0; _],
            pc,
        }
    }

    #[inline]
    pub fn get(&self, register: Reg) -> u32 {
        self.slots[register.index()]
    }

    pub fn set(&mut self, register: Reg, value: u32) {
        self.set_resource(Resource::integer(register), value);
    }

    /// Returns the value of a register of any kind. A condition code is 0 or 1.
    #[inline]
    pub fn resource(&self, resource: Resource) -> u32 {
        self[resource.index() as Slot]
    }

    pub fn set_resource(&mut self, resource: Resource, value: u32) {
        match resource.index() as Slot {
            ZERO => {}
            slot @ FIRST_CONDITION.. => self[slot] = u32::from(value != 0),
            slot => self[slot] = value,
        }
    }

    pub fn single(&self, register: FReg) -> f32 {
        f32::from_bits(self.resource(Resource::float(register)))
    }

    pub fn set_single(&mut self, register: FReg, value: f32) {
        self.set_resource(Resource::float(register), value.to_bits());
    }

    /// Returns the double in the pair of registers that includes `register`.
    pub fn double(&self, register: FReg) -> f64 {
        f64::from_bits(self.pair(FIRST_FLOAT + register.even().number()))
    }

    pub fn set_double(&mut self, register: FReg, value: f64) {
        self.set_pair(FIRST_FLOAT + register.even().number(), value.to_bits());
    }

    /// Sets the value that `rdhwr $29` reads.
    pub fn set_thread_pointer(&mut self, value: u32) {
        self[THREAD_POINTER] = value;
    }

    /// Copies the state of `other`. This is quicker than a clone, since most slots exist only to spare a bounds check.
    #[cfg(translator)]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        let used = ..=usize::from(PREDICATE);
        self.slots[used].copy_from_slice(&other.slots[used]);
        (self.float_status, self.stack, self.pc) = (other.float_status, other.stack, other.pc);
    }

    #[inline]
    pub(crate) fn pair(&self, low: Slot) -> u64 {
        u64::from(self[low]) | u64::from(self.slots[usize::from(low) + 1]) << 32
    }

    #[inline]
    pub(crate) fn set_pair(&mut self, low: Slot, value: u64) {
        self[low] = value as u32;
        self.slots[usize::from(low) + 1] = (value >> 32) as u32;
    }

    #[inline]
    pub(crate) fn set_stack_pointer(&mut self, value: u32) {
        self[SP] = value;
        if value < self.stack.lowest && value >= self.stack.floor {
            self.stack.lowest = value;
        }
    }
}

impl Index<Slot> for Cpu {
    type Output = u32;

    #[inline]
    fn index(&self, slot: Slot) -> &u32 {
        &self.slots[usize::from(slot)]
    }
}

impl IndexMut<Slot> for Cpu {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut u32 {
        &mut self.slots[usize::from(slot)]
    }
}
