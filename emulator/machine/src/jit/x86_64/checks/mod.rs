//! The shadow checks in translated code.
//!
//! Most instructions read only clean registers, and need no code of their own. One *guard* tests what a whole stretch
//! of them reads, and their writes are noted together at the end of the block. An instruction gets code for the cases
//! in its feedback, before its own code, and a callout for all else.
//!
//! ```text
//! addu $t0, $t1, $t2     test r14d, $t1 | $t2 | $t3 ; jnz leave     one guard for both
//! subu $t4, $t0, $t3     and  r14d, ~($t0 | $t4)                    at the end of the block
//! ```

mod access;
mod frames;
mod knowledge;
mod marks;
mod masks;
mod pops;
mod propagation;
mod stack;
mod taints;

use mipskit_isa::{Instruction, Reg, Resource, ResourceSet};

pub(super) use self::knowledge::Known;
use super::EAX;
use super::emitter::Emitter;
use super::operands::{Operand, home};
use crate::cpu::{SP, ZERO};
use crate::jit::checks::{Callout, Duty, LightDuty};
use crate::jit::code::Progress;
use crate::shadow::translated::{Unnoted, offset, seen};
use crate::shadow::{Facts, Shadow};

const STACK_POINTER: Resource = Resource::integer(Reg::SP);

/// An instruction, with the feedback that its code is to be ready for.
#[derive(Clone, Copy)]
pub(super) struct Watched {
    facts: Facts,
    feedback: u8,
}

impl Watched {
    pub fn new(shadow: &Shadow, (address, instruction): (u32, Instruction)) -> Self {
        let (facts, mut feedback) = (shadow.facts(address, instruction), shadow.feedback(address));
        if facts.bytes != 0 && feedback & (seen::STACK | seen::ELSEWHERE) == 0 {
            feedback |= if instruction.rs() == Reg::SP { seen::STACK } else { seen::ELSEWHERE };
        }
        Self { facts, feedback }
    }

    fn has(&self, kinds: u8) -> bool {
        self.feedback & kinds != 0
    }

    /// Returns whether the checks may look at the registers here, even if it is no load or store.
    pub fn has_code(&self) -> bool {
        self.has(seen::SUSPECT_OPERAND) || self.facts.has_marks() || self.facts.writes.contains(STACK_POINTER)
    }

    /// Returns whether it is `lwl` or `lwr` with code to merge the taints of the word and of the register.
    fn merges_taints(&self) -> bool {
        let Facts { is_load, is_partial, writes, .. } = self.facts;
        is_load && is_partial && !writes.is_empty() && self.has(seen::SUSPECT_OPERAND | seen::SUSPECT_DATA)
    }

    fn may_taint_result(&self) -> bool {
        match self.facts.bytes {
            0 => self.has(seen::SUSPECT_OPERAND),
            _ => self.facts.is_load && self.has(seen::SUSPECT_DATA) || self.merges_taints(),
        }
    }

    /// Returns the registers that send it to its observation or to Rust if they are suspect.
    fn operands(&self) -> ResourceSet {
        if self.merges_taints() { self.facts.reads } else { self.facts.operands() }
    }

    fn may_restore(&self) -> bool {
        self.facts.is_load && self.has(seen::SAVE)
    }

    /// Returns the registers that a store writes to memory.
    fn stored(&self) -> ResourceSet {
        let data = self.facts.data_registers().filter(|_| self.facts.bytes != 0 && !self.facts.is_load);
        data.fold(ResourceSet::EMPTY, ResourceSet::with)
    }

    /// Returns the registers that its code takes to be clean.
    fn guarded(&self) -> ResourceSet {
        self.operands() | if self.has(seen::SUSPECT_DATA) { ResourceSet::EMPTY } else { self.stored() }
    }
}

impl<'a> Emitter<'a> {
    fn shadow(&self) -> &'a Shadow<'a> {
        self.job.shadow.expect("only code that checks has watched instructions")
    }

    fn watched(&self, index: u32) -> Option<Watched> {
        self.plans[self.at.node].watched.get(index as usize).copied()
    }

    /// Returns the instructions from `index` on that are sure to run if that one does, unless the code is left.
    fn certain_from(&self, index: u32) -> &[Watched] {
        let shape = &self.version().shape;
        let end = shape.length - u32::from(self.job.graph.annuls(shape) && index <= shape.jump_index);
        &self.plans[self.at.node].watched[index as usize..end as usize]
    }

    /// Emits the equivalent of `Shadow::check` for the block's instruction at `index`.
    pub fn check(&mut self, index: u32) {
        self.at.recovery.is_shown = false;
        let Some(watched) = self.watched(index) else { return };
        let facts = watched.facts;
        if watched.has_code() || facts.bytes != 0 {
            self.materialize(if watched.has_code() { !0 } else { facts.reads.0 | watched.stored().0 });
        }
        if index >= self.at.known.guarded_until {
            self.guard(index);
        }
        // The code must not be left after the marks have run, unless the whole instruction has been checked.
        if facts.bytes != 0 {
            self.test_alignment_first(index);
            self.require_cells(watched, index);
        }
        if facts.bytes != 0 || facts.has_marks() || watched.has(seen::SUSPECT_OPERAND) {
            let (slow, done) = self.detour(self.step_in_rust(Watched { facts: facts.without_marks(), ..watched }));
            if facts.has_marks() {
                self.run_marks(watched, index, slow, done);
            }
            if facts.bytes != 0 {
                self.follow_suspects(watched, slow);
                self.check_access(watched, index, slow, done);
            } else if watched.has(seen::SUSPECT_OPERAND) {
                self.follow_suspects(watched, slow);
            }
            asm!(self; =>done);
        }
        self.put_off_noting(watched);
        self.forget_moved_bases(watched, index);
        if facts.writes.contains(STACK_POINTER) {
            self.before_stack_pointer(index);
        }
    }

    /// Leaves if anything is suspect that the instructions from `index` on take to be clean, up to the first that
    /// may meet or make a suspect register.
    fn guard(&mut self, index: u32) {
        let (mut tested, mut clean, mut end) = (ResourceSet::EMPTY, self.at.known.clean, index);
        for watched in self.certain_from(index) {
            end += 1;
            if watched.has(seen::SUSPECT_OPERAND) {
                break;
            }
            tested = tested | (watched.guarded() - clean);
            clean = clean | watched.facts.writes;
            if watched.may_taint_result() {
                break;
            }
        }
        (self.at.known.clean, self.at.known.guarded_until) = (self.at.known.clean | tested, end);
        if !tested.is_empty() {
            let guard_failed = self.departure(Progress::GuardFailed(index as u16));
            self.jump_if_suspect(tested, guard_failed);
        }
    }

    /// Puts off noting the writes of an instruction that has been checked until the end of the block.
    fn put_off_noting(&mut self, watched: Watched) {
        let (writes, known, unnoted) = (watched.facts.writes, &mut self.at.known, &mut self.at.recovery.unnoted);
        if watched.may_taint_result() {
            (known.clean, unnoted.clean) = (known.clean - writes, unnoted.clean - writes);
        } else {
            (known.clean, unnoted.clean) = (known.clean | writes, unnoted.clean | (writes - known.clean));
        }
        unnoted.written = if watched.may_restore() { unnoted.written - writes } else { unnoted.written | writes };
        self.at.recovery.is_shown = true;
    }

    /// Notes the writes of the block's first `count` instructions, which are all that run.
    pub fn finish_checks(&mut self, count: u32) {
        let Unnoted { clean, written } = std::mem::take(&mut self.at.recovery.unnoted);
        self.at.recovery.is_shown = false;
        self.clear_suspect(clean);
        let start = self.offset();
        self.add_written(written);
        // The writer of `$sp` has been noted at once.
        let mut noted = ResourceSet::EMPTY.with(STACK_POINTER);
        for Watched { facts, .. } in (0..count).rev().filter_map(|index| self.watched(index)).collect::<Vec<_>>() {
            (facts.writes - noted).iter().for_each(|register| self.note_writer(register, facts.pc));
            noted = noted | facts.writes;
        }
        self.keep_flags_from(start);
    }

    fn note_writer(&mut self, register: Resource, pc: u32) {
        asm!(self; mov DWORD [r13 + offset::WRITERS + 4 * register.index() as i32], pc as i32);
    }

    /// Returns whether the block's branch must tell its target that it was taken.
    pub fn may_reach_marks(&self) -> bool {
        self.watched(self.version().shape.jump_index).is_some_and(|watched| watched.facts.may_reach_marks)
    }

    /// Notes that the block's branch or jump is taken.
    pub fn note_jump(&mut self, target: Operand) {
        let jump = self.watched(self.version().shape.jump_index);
        if let Some(Watched { facts, .. }) = jump.filter(|jump| jump.facts.may_reach_marks) {
            let target = self.in_register(target, EAX);
            asm!(self; mov DWORD [r13 + offset::JUMP_FROM], facts.pc as i32
                ; mov DWORD [r13 + offset::JUMP_SKIPPED_MARKS], facts.skipped_marks as i32
                ; mov [r13 + offset::JUMP_TARGET], Rd(target));
        }
    }

    /// Returns a function that emits a callout from here. The host's flags then say zero if the code must be left.
    fn callout(&self, duty: Duty, watched: Watched) -> impl FnOnce(&mut Self) + use<'a> {
        let (recovery, copies) = (self.at.recovery, self.copies.held());
        let Watched { facts, feedback } = watched;
        let named = |registers: &[Reg]| registers.iter().fold(0u128, |all, register| all | 1 << register.number());
        let arguments = if facts.heap_entry.is_some() { named(&[Reg::A0, Reg::A1]) } else { 0 };
        let (routine, needed) = match duty {
            Duty::Step => {
                (self.job.routines.call_out, arguments | named(&[facts.instruction.rs(), facts.instruction.rt()]))
            }
            Duty::Call { .. } | Duty::Return => (self.job.routines.call_out, !0),
            Duty::Light(LightDuty::Pop) => (self.job.routines.call_out_lightly, 0),
            Duty::Light(LightDuty::Marks) => (self.job.routines.call_out_lightly, arguments),
            Duty::Light(LightDuty::LeaveAllocator) => (self.job.routines.call_out_lightly, named(&[Reg::V0])),
        };
        move |emitter| {
            // The routine itself stores `$sp`.
            for (host, slot) in super::MAPPED.into_iter().zip(recovery.map) {
                if needed >> slot & 1 != 0 && ![ZERO, SP].contains(&slot) {
                    emitter.copy(Operand::Memory(home(slot)), Operand::Register(host));
                }
            }
            asm!(emitter; mov eax, emitter.tables.callouts.len() as i32);
            emitter.tables.callouts.push(Callout { duty, facts, unnoted: recovery.unnoted, feedback });
            emitter.call_routine(routine);
            copies.into_iter().for_each(|copy| emitter.fill(copy));
        }
    }

    /// Returns a function that emits a callout which checks the instruction in full.
    fn step_in_rust(&self, watched: Watched) -> impl FnOnce(&mut Self) + use<'a> {
        let callout = self.callout(Duty::Step, watched);
        move |emitter| {
            callout(emitter);
            let before = emitter.at;
            (emitter.at.recovery.unnoted, emitter.at.recovery.is_shown) = (Unnoted::default(), true);
            let guard_failed = emitter.departure(Progress::GuardFailed(before.restart));
            asm!(emitter; jz =>guard_failed);
            emitter.at = before;
        }
    }
}
