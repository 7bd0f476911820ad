//! The model's caches. Most code in line only tests whether a line is the first of its set.
//!
//! A small cache with one way, or with two and LRU, is *near*: its lines are copied into the context, and translated
//! code does all the work. For any other, Rust searches the set.

use super::emitter::Emitter;
use crate::jit::context::{NEAR_LINES, field, is_near};
use crate::timing::cache::CacheState;
use crate::timing::{Freeze, Side};

/// An access is made without a branch if one in so many has had to search its set, since the host would guess wrong.
const RESTLESS_RATIO: u64 = 12;

fn near_lines(side: Side) -> i32 {
    field!(state.near_lines) + 4 * (side as usize * NEAR_LINES) as i32
}

impl<'a> Emitter<'a> {
    fn cache(&self, side: Side) -> Option<&'a CacheState> {
        self.job.meter.caches[side as usize].as_ref()
    }

    /// Returns whether the access of the block's instruction at `index` goes through a data cache.
    pub fn notes_access(&self, index: u32) -> bool {
        self.cache(Side::Data).is_some() && !self.plans[self.at.node].skipped_accesses[index as usize]
    }

    /// Takes the block's instruction at `index` through the instruction cache, once it has completed.
    pub fn fetch(&mut self, index: u32) {
        const SIDE: Side = Side::Instruction;
        let Some(cache) = self.cache(SIDE) else { return };
        let address = self.version().shape.address_of(index);
        let line = cache.line_of(address);
        if index > 0 && !address.is_multiple_of(cache.shape.line_bytes) || self.job.pins.is_pinned(line, cache) {
            return;
        }
        let (other, back) = self.detour(move |emitter| {
            asm!(emitter; mov eax, line as i32; mov ecx, cache.set_of(line) as i32);
            emitter.search(SIDE, cache, index);
        });
        let first = (4 * cache.set_of(line) * cache.stride()) as i32;
        if is_near(cache) {
            asm!(self; cmp DWORD [rbx + near_lines(SIDE) + first], line as i32);
        } else {
            asm!(self; mov rax, [rbx + field!(state.lines) + 8 * SIDE as i32]; cmp DWORD [rax + first], line as i32);
        }
        asm!(self; jne =>other; =>back);
    }

    /// Takes the address in `eax` through the data cache, once the access has succeeded.
    pub fn note_access(&mut self, index: u32, is_pair: bool) {
        let Some(cache) = self.cache(Side::Data).filter(|_| self.notes_access(index)) else { return };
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
        const SIDE: Side = Side::Data;
        let (shape, lines) = (cache.shape, near_lines(SIDE));
        asm!(self; shr eax, shape.line_bytes.ilog2() as i8; mov ecx, eax; and ecx, shape.sets() as i32 - 1);
        match (is_near(cache), shape.ways) {
            (true, 1) if self.is_restless(index) => return self.search(SIDE, cache, index),
            (true, 1) => asm!(self; cmp eax, [rbx + rcx * 4 + lines]),
            (true, _) if self.is_restless(index) => return self.use_either_way(lines, index),
            (true, _) => asm!(self; cmp eax, [rbx + rcx * 8 + lines]),
            (false, _) => asm!(self; imul ecx, ecx, 4 * cache.stride() as i32
                ; add rcx, [rbx + field!(state.lines) + 8 * SIDE as i32]
                ; cmp eax, [rcx]),
        }
        let (other, back) = self.detour(move |emitter| emitter.search(SIDE, cache, index));
        asm!(self; jne =>other; =>back);
    }

    fn is_restless(&self, index: u32) -> bool {
        let (graph, shape) = (self.job.graph, &self.version().shape);
        let versions = graph.blocks[&shape.address].versions.iter();
        let runs: u64 = versions.map(|&version| graph.versions[version as usize].runs()).sum();
        self.job.meter.searches.get(&shape.address_of(index)).is_some_and(|searches| searches * RESTLESS_RATIO > runs)
    }

    /// Uses the line in `eax` in the set of two ways whose number is in `ecx`, with no branch at all.
    fn use_either_way(&mut self, lines: i32, index: u32) {
        let is_in_slot = index > self.version().shape.jump_index;
        if is_in_slot {
            asm!(self; push rdx);
        }
        // If the line is first already, the second stands in for it: it is found, and stays where it is.
        asm!(self; mov edx, [rbx + rcx * 8 + lines]
            ; mov [rbx + rcx * 8 + lines], eax
            ; cmp edx, eax
            ; cmove edx, [rbx + rcx * 8 + lines + 4]
            ; cmove eax, edx
            ; sub eax, [rbx + rcx * 8 + lines + 4]
            ; mov [rbx + rcx * 8 + lines + 4], edx
            ; neg eax);
        if is_in_slot {
            asm!(self; pop rdx);
        }
        self.count_freeze_if_carry(Freeze::DataMiss, index);
    }

    /// Uses the line in `eax`, which is not the first of a set with several ways. A near cache has the set's number in
    /// `ecx`.
    fn search(&mut self, side: Side, cache: &CacheState, index: u32) {
        let lines = near_lines(side);
        // Each of these sets the carry for a miss.
        match (is_near(cache), cache.shape.ways) {
            (true, 1) => asm!(self; movd xmm0, eax
                ; sub eax, [rbx + rcx * 4 + lines]
                ; movd [rbx + rcx * 4 + lines], xmm0
                ; neg eax),
            (true, _) => asm!(self; movd xmm0, [rbx + rcx * 8 + lines]
                ; mov [rbx + rcx * 8 + lines], eax
                ; sub eax, [rbx + rcx * 8 + lines + 4]
                ; movd [rbx + rcx * 8 + lines + 4], xmm0
                ; neg eax),
            (false, _) => self.call_routine(self.job.routines.use_line[side as usize]),
        }
        self.count_freeze_if_carry(side.miss(), index);
    }

    pub fn count_freeze_if_carry(&mut self, freeze: Freeze, index: u32) {
        asm!(self; sbb rax, rax; sub [rbx + field!(state.freezes) + 8 * freeze as i32], rax);
        if self.job.meter.by_address.is_some() {
            let counter = (self.version().shape.first_op + index) as usize * Freeze::ALL.len() + freeze as usize;
            asm!(self; sub [rbx + field!(blame) + 8 * counter as i32], rax);
        }
    }
}
