//! The model's caches. The code in line only tests whether a line is the most recently used of its set.

use mipskit_isa::Cache;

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
        let set = (line % shape.sets() * shape.ways * 4) as i32;
        let (other, back) = self.detour(move |emitter| {
            asm!(emitter; lea rcx, [rax + set]; mov eax, line as i32);
            emitter.use_line(Side::Instruction, shape, index);
        });
        asm!(self; mov rax, [rbx + field!(state.lines) + 8 * Side::Instruction as i32]
            ; cmp DWORD [rax + set], line as i32
            ; jne =>other
            ; =>back);
    }

    /// Takes the address in `eax` through the data cache, once the access has succeeded.
    pub fn note_access(&mut self, index: u32) {
        let Some(cache) = &self.job.meter.caches[Side::Data as usize] else { return };
        let shape = cache.shape;
        let (other, back) = self.detour(move |emitter| {
            match shape.ways {
                2 => asm!(emitter; lea rcx, [r14 + rcx * 8]),
                _ => asm!(emitter; lea rcx, [r14 + rcx * 4]),
            }
            emitter.use_line(Side::Data, shape, index);
        });
        asm!(self; shr eax, shape.line_bytes.ilog2() as i8; mov ecx, eax; and ecx, shape.sets() as i32 - 1);
        match shape.ways {
            1 => asm!(self; cmp eax, [r14 + rcx * 4]),
            2 => asm!(self; cmp eax, [r14 + rcx * 8]),
            ways => asm!(self; imul ecx, ecx, ways as i32; cmp eax, [r14 + rcx * 4]),
        }
        asm!(self; jne =>other; =>back);
    }

    /// Uses the line in `eax`, which is not the first of the set at `rcx`.
    fn use_line(&mut self, side: Side, shape: Cache, index: u32) {
        // Either way, the carry says whether it missed. The host cannot guess that, so with two ways nothing branches.
        if shape.ways == 2 {
            asm!(self; movd xmm0, [rcx]; mov [rcx], eax; sub eax, [rcx + 4]; movd [rcx + 4], xmm0; neg eax);
        } else {
            self.call_routine(self.job.routines.use_line[side as usize]);
        }
        asm!(self; sbb rax, rax; sub [rbx + field!(state.misses) + 8 * side as i32], rax);
        if self.job.meter.by_address.is_some() {
            let counter = field!(blame) + 16 * (self.version().shape.first_op + index) as i32 + 8 * side as i32;
            asm!(self; sub [rbx + counter], rax);
        }
    }
}
