//! The model's caches. The code in line only tests whether a line is the first of its set.

use mipskit_isa::Replacement;

use super::emitter::Emitter;
use crate::jit::context::field;
use crate::timing::cache::CacheState;
use crate::timing::{Mishap, Side};

impl<'a> Emitter<'a> {
    fn cache(&self, side: Side) -> Option<&'a CacheState> {
        self.job.meter.caches[side as usize].as_ref()
    }

    pub fn has_data_cache(&self) -> bool {
        self.cache(Side::Data).is_some()
    }

    /// Takes the block's instruction at `index` through the instruction cache, once it has completed.
    pub fn fetch(&mut self, index: u32) {
        let Some(cache) = self.cache(Side::Instruction) else { return };
        let (shape, address) = (cache.shape, self.version().shape.address_of(index));
        if index > 0 && !address.is_multiple_of(shape.line_bytes) {
            return;
        }
        let line = address / shape.line_bytes;
        let set = (line % shape.sets() * cache.stride() * 4) as i32;
        let (other, back) = self.detour(move |emitter| {
            asm!(emitter; lea rcx, [rax + set]; mov eax, line as i32);
            emitter.use_line(Side::Instruction, cache, index);
        });
        asm!(self; mov rax, [rbx + field!(state.lines) + 8 * Side::Instruction as i32]
            ; cmp DWORD [rax + set], line as i32
            ; jne =>other
            ; =>back);
    }

    /// Takes the address in `eax` through the data cache, once the access has succeeded.
    pub fn note_access(&mut self, index: u32, is_pair: bool) {
        let Some(cache) = self.cache(Side::Data) else { return };
        let splits = is_pair && self.job.meter.splits_pairs();
        if splits {
            asm!(self; push rax);
        }
        self.note_word(cache, index);
        if splits {
            asm!(self; pop rax; add eax, 4; inc QWORD [rbx + field!(state.second_accesses)]);
            self.note_word(cache, index);
        }
    }

    fn note_word(&mut self, cache: &'a CacheState, index: u32) {
        let (shape, stride) = (cache.shape, cache.stride());
        let (other, back) = self.detour(move |emitter| {
            asm!(emitter; lea rcx, [r14 + rcx * 8]);
            emitter.use_line(Side::Data, cache, index);
        });
        asm!(self; shr eax, shape.line_bytes.ilog2() as i8; mov ecx, eax; and ecx, shape.sets() as i32 - 1);
        match stride {
            1 => asm!(self; cmp eax, [r14 + rcx * 4]),
            2 => asm!(self; cmp eax, [r14 + rcx * 8]),
            _ => asm!(self; imul ecx, ecx, stride as i32; cmp eax, [r14 + rcx * 4]),
        }
        asm!(self; jne =>other; =>back);
    }

    /// Uses the line in `eax`, which is not the first of its set. If the set has two ways, it is at `rcx`.
    fn use_line(&mut self, side: Side, cache: &CacheState, index: u32) {
        // Either way, the carry says whether it missed. The host cannot guess that, so with two ways nothing branches.
        if (cache.shape.ways, cache.shape.replacement) == (2, Replacement::LeastRecentlyUsed) {
            asm!(self; movd xmm0, [rcx]; mov [rcx], eax; sub eax, [rcx + 4]; movd [rcx + 4], xmm0; neg eax);
        } else {
            self.call_routine(self.job.routines.use_line[side as usize]);
        }
        self.count_mishap_if_carry(side.miss(), index);
    }

    pub fn count_mishap_if_carry(&mut self, mishap: Mishap, index: u32) {
        asm!(self; sbb rax, rax; sub [rbx + field!(state.mishaps) + 8 * mishap as i32], rax);
        if self.job.meter.by_address.is_some() {
            let counter = (self.version().shape.first_op + index) as usize * Mishap::ALL.len() + mishap as usize;
            asm!(self; sub [rbx + field!(blame) + 8 * counter as i32], rax);
        }
    }
}
