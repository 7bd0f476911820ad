//! Calling one function of a program alone, as a unit test does.

use std::ops::Range;

use mipskit_assembler::Image;
use mipskit_isa::{Reg, Resource, ResourceSet};

use crate::shadow::{Guarded, Shadow};
use crate::{Check, Config, Cpu, Memory, OutOfMemory, Permissions};

/// Nothing is mapped here, so the machine stops when the function returns.
pub(super) const RETURN_POINT: u32 = 0x7000_0000;
/// Misaligned and unmapped as an address, and huge as a number.
const POISON: u32 = 0xdead_0001;
/// The room that is left on each side of an argument.
const GUARD_BYTES: usize = 256;

/// A call whose arguments have been laid out by the function's convention.
#[derive(Clone, Debug, Default)]
pub struct CallSetup {
    pub function: u32,
    /// The registers that are set. All others but `$gp`, `$sp` and `$ra` hold garbage, which the checks take as never
    /// written.
    pub registers: Vec<(Resource, u32)>,
    /// The bytes of the stack from `$sp` upwards. `$sp` is a multiple of 16.
    pub stack: Vec<u8>,
    /// The offset in `stack` at which the caller has pushed `$fp`, if the convention has a control link.
    pub link_offset: Option<u32>,
    /// The bytes at [`Self::DATA_ADDRESS`].
    pub data: Vec<u8>,
    /// The parts of `data` that the function may use, with their names. [`Self::place`] adds to both.
    pub placed: Vec<(String, Range<u32>)>,
    /// The labels that are arguments.
    pub guarded_labels: Vec<String>,
    /// The addresses at which other functions are known to start, though the program itself neither calls nor exports
    /// them.
    pub entries: Vec<u32>,
}

impl CallSetup {
    pub const DATA_ADDRESS: u32 = 0x6000_0000;

    /// Returns the value that a register starts with if the call gives it none.
    pub fn poison(register: Resource) -> u32 {
        POISON | (register.index() as u32) << 8
    }

    /// Makes room for an argument that is passed by address, and returns that address. The `overrun` check reports an
    /// access on either side of it, calling it `name`.
    pub fn place(&mut self, name: &str, bytes: &[u8]) -> u32 {
        self.data.resize(self.data.len().max(GUARD_BYTES).next_multiple_of(8), 0);
        let start = Self::DATA_ADDRESS + self.data.len() as u32;
        self.data.extend(bytes.iter().chain(&[0; GUARD_BYTES]));
        self.placed.push((name.into(), start..start + bytes.len() as u32));
        start
    }

    /// Has the `overrun` check watch both ends of the data at `label`, which is an argument.
    pub fn guard_label(&mut self, label: &str) {
        self.guarded_labels.push(label.into());
    }

    /// Has the checks watch what lies around the arguments. `stack_pointer` is that at the call, and the program's heap
    /// begins at `heap`.
    pub(super) fn guard(&self, shadow: &mut Shadow, image: &Image, config: &Config, stack_pointer: u32, heap: u32) {
        shadow.protect_callers_frame(stack_pointer + (self.stack.len() as u32).next_multiple_of(4));
        if config.checks.contains(Check::Overrun) {
            let placed = self.placed.iter().map(|(name, data)| {
                let with_guards = data.start - GUARD_BYTES as u32..data.end + GUARD_BYTES as u32;
                Guarded { name: name.clone(), data: data.clone(), with_guards }
            });
            shadow.guard(placed.chain(Guarded::labels(image, &self.guarded_labels, self.function, heap)).collect());
        }
    }

    /// Changes a loaded program, and returns the registers that now hold arguments.
    pub(super) fn apply(&self, image: &Image, cpu: &mut Cpu, memory: &mut Memory) -> Result<ResourceSet, OutOfMemory> {
        let stack_pointer = cpu.get(Reg::SP).saturating_sub(self.stack.len() as u32) & !15;
        memory.write(stack_pointer, &self.stack).map_err(|_| OutOfMemory)?;
        memory.map(Self::DATA_ADDRESS, self.data.len() as u32, Permissions::READ_WRITE)?;
        memory.write(Self::DATA_ADDRESS, &self.data).map_err(|_| OutOfMemory)?;
        for register in ResourceSet::ALL.iter() {
            cpu.set_resource(register, Self::poison(register));
        }
        cpu.set(Reg::GP, image.symbol("_gp").map_or(image.memory.gp, |symbol| symbol.address));
        cpu.set(Reg::SP, stack_pointer);
        cpu.set(Reg::RA, RETURN_POINT);
        cpu.pc = self.function;
        self.registers.iter().for_each(|&(register, value)| cpu.set_resource(register, value));
        Ok(self.registers.iter().fold(ResourceSet::EMPTY, |set, &(register, _)| set.with(register)))
    }
}
