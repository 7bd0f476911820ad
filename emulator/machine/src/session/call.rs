//! Calling one function of a program alone, as a unit test does.

use mipskit_assembler::Image;
use mipskit_isa::{Reg, Resource, ResourceSet};

use crate::{Cpu, Memory, OutOfMemory, Permissions};

/// Nothing is mapped here, so the machine stops when the function returns.
pub(super) const RETURN_POINT: u32 = 0x7000_0000;
/// Misaligned and unmapped as an address, and huge as a number.
const POISON: u32 = 0xdead_0001;

/// A call whose arguments have been laid out by the function's convention.
#[derive(Clone, Debug, Default)]
pub struct CallSetup {
    pub function: u32,
    /// All others but `$gp`, `$sp` and `$ra` hold garbage, which the checks take as never written.
    pub registers: Vec<(Resource, u32)>,
    /// From `$sp`, which is a multiple of 16, upwards.
    pub stack: Vec<u8>,
    /// Where in `stack` the caller has pushed `$fp`, if the convention has a control link.
    pub link_offset: Option<u32>,
    /// At [`Self::DATA_ADDRESS`].
    pub data: Vec<u8>,
}

impl CallSetup {
    pub const DATA_ADDRESS: u32 = 0x6000_0000;

    /// Changes a loaded program, and gives the registers that now hold arguments.
    pub(super) fn apply(&self, image: &Image, cpu: &mut Cpu, memory: &mut Memory) -> Result<ResourceSet, OutOfMemory> {
        let stack_pointer = cpu.get(Reg::SP).saturating_sub(self.stack.len() as u32) & !15;
        memory.write(stack_pointer, &self.stack).map_err(|_| OutOfMemory)?;
        memory.map(Self::DATA_ADDRESS, self.data.len() as u32, Permissions::READ_WRITE)?;
        memory.write(Self::DATA_ADDRESS, &self.data).map_err(|_| OutOfMemory)?;
        for register in ResourceSet::ALL.iter() {
            cpu.set_resource(register, POISON | (register.index() as u32) << 8);
        }
        cpu.set(Reg::GP, image.symbol("_gp").map_or(image.memory.gp, |symbol| symbol.address));
        cpu.set(Reg::SP, stack_pointer);
        cpu.set(Reg::RA, RETURN_POINT);
        cpu.pc = self.function;
        self.registers.iter().for_each(|&(register, value)| cpu.set_resource(register, value));
        Ok(self.registers.iter().fold(ResourceSet::EMPTY, |set, &(register, _)| set.with(register)))
    }
}
