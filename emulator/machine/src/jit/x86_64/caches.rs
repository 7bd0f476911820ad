//! The model's caches. The code in line only tests whether a line is the most recently used of its set.

use super::emitter::Emitter;
use crate::jit::context::field;
use crate::timing::Side;

impl Emitter<'_> {
    pub fn has_data_cache(&self) -> bool {
        self.job.meter.caches[Side::Data as usize].is_some()
    }

    /// Takes the block's instruction at `index` through the instruction cache, once it has completed.
    pub fn fetch(&mut self, index: u32) {
        let Some(cache) = &self.job.meter.caches[Side::Instruction as usize] else { return };
        let (shape, address) = (cache.shape, self.version().shape.address_of(index));
        if index > 0 && !address.is_multiple_of(shape.line_bytes) {
            return;
        }
        let line = address / shape.line_bytes;
        let (other, back) = self.detour(move |emitter| {
            asm!(emitter; mov eax, line as i32);
            emitter.use_line(Side::Instruction, index);
        });
        asm!(self; mov rax, [rbx + field!(state.lines) + 8 * Side::Instruction as i32]
            ; cmp DWORD [rax + (line % shape.sets() * shape.ways * 4) as i32], line as i32
            ; jne =>other
            ; =>back);
    }

    /// Takes the address in `eax` through the data cache, once the access has succeeded.
    pub fn note_access(&mut self, index: u32) {
        let Some(cache) = &self.job.meter.caches[Side::Data as usize] else { return };
        let shape = cache.shape;
        let (other, back) = self.detour(move |emitter| emitter.use_line(Side::Data, index));
        asm!(self; shr eax, shape.line_bytes.ilog2() as i8; mov ecx, eax; and ecx, shape.sets() as i32 - 1);
        match shape.ways {
            1 => asm!(self; cmp eax, [r14 + rcx * 4]),
            2 => asm!(self; cmp eax, [r14 + rcx * 8]),
            ways => asm!(self; imul ecx, ecx, ways as i32; cmp eax, [r14 + rcx * 4]),
        }
        asm!(self; jne =>other; =>back);
    }

    fn use_line(&mut self, side: Side, index: u32) {
        self.call_routine(self.job.routines.use_line[side as usize]);
        if self.job.meter.by_address.is_some() {
            let counter = field!(blame) + 16 * (self.version().shape.first_op + index) as i32 + 8 * side as i32;
            asm!(self; adc QWORD [rbx + counter], 0);
        }
    }
}
