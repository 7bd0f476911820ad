//! Works out what the shadow checks need to know of an instruction, once, when it is decoded.

use mipskit_assembler::HeapEntry;
use mipskit_isa::{Access, Class, Instruction, Op, Operand, Reg, Resource, ResourceSet};

use super::bits;
use crate::Cpu;

#[derive(Clone, Copy)]
pub struct Facts {
    pub pc: u32,
    pub instruction: Instruction,
    /// The registers that count as read: not a store's data, nor a destination that is partly kept.
    pub reads: ResourceSet,
    pub writes: ResourceSet,
    /// The instruction keeps some of its destination, or may leave it alone.
    pub keeps_destination: bool,
    /// The first register named: the one that a load fills or a store empties, or the even one of a pair.
    pub data: Resource,
    /// The number of bytes that it loads or stores.
    pub bytes: u8,
    pub is_load: bool,
    pub is_jump: bool,
    /// It moves a part of an unaligned word, as `lwl` does.
    pub is_partial: bool,
    /// It may jump to an instruction with marks, which will ask how it was reached.
    pub may_reach_marks: bool,
    /// The value that it then leaves in `Jump::skipped_marks`.
    pub skipped_marks: u32,
    is_indexed: bool,
    /// It lies in a function marked `#@ unchecked`, or in an exception handler.
    pub exempt: bool,
    /// Where its marks start in the image's list, and where they end.
    pub marks: (u32, u32),
    pub has_expression_marks: bool,
    pub heap_entry: Option<HeapEntry>,
}

impl Facts {
    /// Works out the facts as if the instruction had no marks.
    pub fn of(pc: u32, instruction: Instruction) -> Self {
        let op = instruction.op;
        let counted = op.operands().iter().filter(|operand| match operand {
            Operand::Memory | Operand::Indexed => true,
            _ => operand.access() == Some(Access::Read) && op.memory_bytes() == 0,
        });
        let reads = counted.fold(op.implicit_reads(), |set, &operand| set | instruction.named_by(operand));
        let first = op.operands().first();
        let data = first.and_then(|&operand| instruction.named_by(operand).iter().next());
        Self {
            pc,
            instruction,
            reads: if bits::ignores_operands(instruction) { ResourceSet::EMPTY } else { reads },
            writes: instruction.writes(),
            keeps_destination: first.is_some_and(|operand| operand.access() == Some(Access::ReadWrite)),
            data: data.unwrap_or(Resource::integer(Reg::ZERO)),
            bytes: op.memory_bytes() as u8,
            is_load: op.class() == Class::Load,
            is_jump: op.has_delay_slot(),
            is_partial: matches!(op, Op::Lwl | Op::Lwr | Op::Swl | Op::Swr),
            may_reach_marks: false,
            skipped_marks: 0,
            marks: (0, 0),
            is_indexed: op.operands().contains(&Operand::Indexed),
            exempt: false,
            has_expression_marks: false,
            heap_entry: None,
        }
    }

    /// Returns the registers whose shadows the instruction depends on, except for the data of a store.
    #[inline]
    pub fn operands(&self) -> ResourceSet {
        if self.keeps_destination && (self.is_load || self.bytes == 0) { self.reads | self.writes } else { self.reads }
    }

    /// Returns the registers that a load fills or a store empties, in the order of their words in memory.
    pub fn data_registers(&self) -> impl Iterator<Item = Resource> + Clone + use<> {
        let high = self.data.as_float().filter(|_| self.bytes == 8).map(|low| Resource::float(low.odd()));
        [self.data].into_iter().chain(high)
    }

    #[cfg(translator)]
    pub fn without_marks(self) -> Self {
        Self { has_expression_marks: false, heap_entry: None, ..self }
    }

    #[inline]
    pub fn has_marks(&self) -> bool {
        self.has_expression_marks || self.heap_entry.is_some()
    }

    /// Returns the address that a load or store is about to use.
    #[inline]
    pub fn address(&self, cpu: &Cpu) -> u32 {
        let offset = if self.is_indexed { cpu.get(self.instruction.rt()) } else { self.instruction.signed() as u32 };
        cpu.get(self.instruction.rs()).wrapping_add(offset)
    }

    /// Returns whether a branch or jump is about to be taken.
    pub fn is_taken(&self, cpu: &Cpu) -> bool {
        let [rs, rt] = [self.instruction.rs(), self.instruction.rt()].map(|register| cpu.get(register) as i32);
        match self.instruction.op {
            Op::Beq | Op::Beql => rs == rt,
            Op::Bne | Op::Bnel => rs != rt,
            Op::Blez | Op::Blezl => rs <= 0,
            Op::Bgtz | Op::Bgtzl => rs > 0,
            Op::Bltz | Op::Bltzl | Op::Bltzal | Op::Bltzall => rs < 0,
            Op::Bgez | Op::Bgezl | Op::Bgezal | Op::Bgezall => rs >= 0,
            Op::Bc1f | Op::Bc1fl => cpu.resource(self.data) == 0,
            Op::Bc1t | Op::Bc1tl => cpu.resource(self.data) != 0,
            _ => true,
        }
    }
}
