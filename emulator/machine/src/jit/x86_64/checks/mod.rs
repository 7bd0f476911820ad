//! The shadow checks in translated code.
//!
//! Most instructions read only clean registers, and need no code of their own. One *guard* tests what a whole stretch of
//! them reads, and their writes are noted together at the end of the block. An instruction that has met a trouble in the
//! interpreter gets code for that trouble, before its own code, and a callout for all else.

mod access;
mod frames;
mod masks;
mod pops;

use dynasmrt::DynamicLabel;
use mipskit_isa::{Instruction, Reg, Resource, ResourceSet};

use super::EAX;
use super::emitter::Emitter;
use super::operands::{Arithmetic, Operand};
use crate::jit::checks::{Callout, Duty};
use crate::jit::code::Progress;
use crate::shadow::translated::{Precedent, Unnoted, offset, trouble};
use crate::shadow::{Facts, Shadow};

const STACK_POINTER: Resource = Resource::integer(Reg::SP);

/// An instruction, with the troubles that its code is to be ready for.
#[derive(Clone, Copy)]
pub(super) struct Watched {
    facts: Facts,
    troubles: u8,
}

impl Watched {
    pub fn new(shadow: &Shadow, (address, instruction): (u32, Instruction)) -> Self {
        let (facts, mut troubles) = (shadow.facts(address, instruction), shadow.troubles(address));
        if facts.bytes != 0 && troubles & (trouble::STACK | trouble::ELSEWHERE) == 0 {
            troubles |= if instruction.rs() == Reg::SP { trouble::STACK } else { trouble::ELSEWHERE };
        }
        Self { facts, troubles }
    }

    fn has(&self, trouble: u8) -> bool {
        self.troubles & trouble != 0
    }

    /// Whether it gets code even if it is no load or store.
    pub fn has_code(&self) -> bool {
        self.is_unguarded() || self.facts.writes.contains(STACK_POINTER)
    }

    /// Whether its operands may be suspect, so that no guard covers it.
    fn is_unguarded(&self) -> bool {
        self.has(trouble::DOUBT) || self.facts.has_marks()
    }

    fn may_be_dirty(&self) -> bool {
        match self.facts.bytes {
            0 => self.has(trouble::DOUBT),
            _ => self.facts.is_load && self.has(trouble::DIRTY),
        }
    }

    fn may_restore(&self) -> bool {
        self.facts.is_load && self.has(trouble::SAVE)
    }

    /// The registers that a store empties.
    fn stored(&self) -> ResourceSet {
        let data = self.facts.data_registers().filter(|_| self.facts.bytes != 0 && !self.facts.is_load);
        data.fold(ResourceSet::EMPTY, ResourceSet::with)
    }

    /// The registers that its code takes to be clean.
    fn guarded(&self) -> ResourceSet {
        self.facts.operands() | if self.has(trouble::DIRTY) { ResourceSet::EMPTY } else { self.stored() }
    }
}

/// What the code so far in a block has made sure of.
#[derive(Clone, Copy)]
pub(super) struct Known {
    /// These are not suspect, or will not be once the block's writes are noted.
    clean: ResourceSet,
    /// The instructions before this index have had their guard.
    guarded_until: u32,
    /// By `$sp` and `$fp`: the accesses through it before this index have been found to lie in the stack.
    framed_until: [u32; 2],
}

impl Default for Known {
    fn default() -> Self {
        Self { clean: ResourceSet::EMPTY.with(Resource::integer(Reg::ZERO)), guarded_until: 0, framed_until: [0; 2] }
    }
}

impl<'a> Emitter<'a> {
    fn shadow(&self) -> &'a Shadow<'a> {
        self.job.shadow.expect("only code that checks has watched instructions")
    }

    fn watched(&self, index: u32) -> Option<Watched> {
        self.plans[self.at.node].watched.get(index as usize).copied()
    }

    /// The instructions from `index` on that are sure to run if that one does, unless the code is left.
    fn certain_from(&self, index: u32) -> &[Watched] {
        let shape = &self.version().shape;
        let end = shape.length - u32::from(self.job.graph.annuls(shape) && index <= shape.jump_index);
        &self.plans[self.at.node].watched[index as usize..end as usize]
    }

    /// As `Shadow::check`, for the block's instruction at `index`.
    pub fn check(&mut self, index: u32) {
        self.at.standing.is_shown = false;
        let Some(watched) = self.watched(index) else { return };
        let facts = watched.facts;
        if index >= self.at.known.guarded_until {
            self.guard(index);
        }
        if facts.bytes != 0 {
            self.test_alignment_first(index);
        }
        if facts.has_marks() {
            self.step_in_rust(watched)(self);
        } else if facts.bytes != 0 || watched.has(trouble::DOUBT) {
            let (slow, done) = self.detour(self.step_in_rust(watched));
            if facts.bytes == 0 {
                self.follow_doubt(watched, facts.writes, slow);
            } else {
                self.follow_doubt(watched, ResourceSet::EMPTY, slow);
                self.check_access(watched, index, slow, done);
            }
            asm!(self; =>done);
        }
        self.put_off_noting(watched);
        if facts.writes.contains(STACK_POINTER) {
            self.before_stack_pointer(index);
        }
    }

    /// Leaves if anything is suspect that the instructions from `index` on take to be clean, up to the first trouble.
    fn guard(&mut self, index: u32) {
        let (mut tested, mut clean, mut end) = (ResourceSet::EMPTY, self.at.known.clean, index);
        for watched in self.certain_from(index) {
            end += 1;
            if watched.is_unguarded() {
                break;
            }
            tested = tested | (watched.guarded() - clean);
            clean = clean | watched.facts.writes;
            if watched.may_be_dirty() {
                break;
            }
        }
        (self.at.known.clean, self.at.known.guarded_until) = (self.at.known.clean | tested, end);
        if !tested.is_empty() {
            let doubted = self.departure(Progress::Doubted(index as u16));
            self.jump_if_suspect(tested, doubted);
        }
    }

    /// The instruction has been checked. What the code has not noted of its writes is noted at the end of the block.
    fn put_off_noting(&mut self, watched: Watched) {
        let (writes, known, unnoted) = (watched.facts.writes, &mut self.at.known, &mut self.at.standing.unnoted);
        if watched.may_be_dirty() {
            (known.clean, unnoted.clean) = (known.clean - writes, unnoted.clean - writes);
        } else {
            (known.clean, unnoted.clean) = (known.clean | writes, unnoted.clean | (writes - known.clean));
        }
        unnoted.written = if watched.may_restore() { unnoted.written - writes } else { unnoted.written | writes };
        self.at.standing.is_shown = true;
    }

    /// Notes the writes of the block's first `count` instructions, which are all that run.
    pub fn finish_checks(&mut self, count: u32) {
        let Unnoted { clean, written } = std::mem::take(&mut self.at.standing.unnoted);
        self.at.standing.is_shown = false;
        self.clear_suspect(clean);
        let start = self.offset();
        self.add_written(written);
        // That of `$sp` has been noted at once.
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

    /// Whether the block's branch must tell its target that it was taken.
    pub fn may_reach_marks(&self) -> bool {
        self.watched(self.version().shape.jump_index).is_some_and(|watched| watched.facts.may_reach_marks)
    }

    /// The block's branch or jump is taken.
    pub fn note_jump(&mut self, target: Operand) {
        if self.may_reach_marks() {
            let target = self.in_register(target, EAX);
            asm!(self; mov DWORD [r13 + offset::JUMP_FROM], self.version().shape.jump() as i32
                ; mov [r13 + offset::JUMP_TARGET], Rd(target));
        }
    }

    /// Gives what emits a callout from here. The flags then say whether the code may go on.
    fn callout(&self, duty: Duty, watched: Watched) -> impl FnOnce(&mut Self) + use<'a> {
        let (standing, copies) = (self.at.standing, self.copies.held());
        move |emitter| {
            let Watched { facts, troubles } = watched;
            asm!(emitter; mov eax, emitter.tables.callouts.len() as i32);
            emitter.tables.callouts.push(Callout {
                duty,
                facts,
                map: standing.map,
                unnoted: standing.unnoted,
                troubles,
            });
            emitter.call_routine(emitter.job.routines.call_out);
            copies.into_iter().for_each(|copy| emitter.fill(copy));
        }
    }

    /// Gives what emits a callout that checks the instruction in full.
    fn step_in_rust(&self, watched: Watched) -> impl FnOnce(&mut Self) + use<'a> {
        let callout = self.callout(Duty::Step, watched);
        move |emitter| {
            callout(emitter);
            let before = emitter.at;
            (emitter.at.standing.unnoted, emitter.at.standing.is_shown) = (Unnoted::default(), true);
            let doubted = emitter.departure(Progress::Doubted(before.restart));
            asm!(emitter; jz =>doubted);
            emitter.at = before;
        }
    }

    /// Deals with operands that may be suspect, and with the `results` that depend on them.
    fn follow_doubt(&mut self, watched: Watched, results: ResourceSet, slow: DynamicLabel) {
        let (facts, operands) = (watched.facts, watched.facts.operands() - self.at.known.clean);
        self.jump_if_suspect(watched.guarded() - facts.operands() - self.at.known.clean, slow);
        let plainly = move |emitter: &mut Self, otherwise| {
            emitter.jump_if_suspect(operands, otherwise);
            emitter.clear_suspect(results);
        };
        let precedent = self.shadow().precedent(&facts).filter(|it| (it.operands.suspect - operands).is_empty());
        let Some(precedent) = precedent.filter(|_| !operands.is_empty()) else { return plainly(self, slow) };
        let again = move |emitter: &mut Self, otherwise| emitter.repeat(precedent, facts, operands, otherwise);
        // Whichever has happened more often lies in line.
        let back = if 2 * precedent.repeats > self.version().runs() {
            let (other, back) = self.detour(move |emitter| plainly(emitter, slow));
            again(self, other);
            back
        } else {
            let (other, back) = self.detour(move |emitter| again(emitter, slow));
            plainly(self, other);
            back
        };
        asm!(self; =>back);
    }

    /// Does what the precedent did, or goes to `slow` if the operands differ from its own.
    fn repeat(&mut self, precedent: &Precedent, facts: Facts, operands: ResourceSet, slow: DynamicLabel) {
        self.jump_if_in_allocator(slow);
        let Precedent { operands: suspicion, equality, forgiven, results, .. } = precedent;
        let undefined = suspicion.shades.iter().fold(ResourceSet::EMPTY, |set, &(register, _)| set.with(register));
        self.require_suspicion(operands, suspicion.suspect, undefined, slow);
        for &(register, shade) in &suspicion.shades {
            asm!(self; mov rax, QWORD masks::bits_of(shade); cmp rax, [r13 + masks::shade_of(register)]; jne =>slow);
        }
        if let Some((undefined, is_open)) = equality.filter(|&(undefined, _)| undefined != 0 && undefined != !0) {
            let [left, right] = [facts.instruction.rs(), facts.instruction.rt()].map(|it| self.operand(it.number()));
            self.copy(Operand::Register(EAX), left);
            self.apply(Arithmetic::Xor, Operand::Register(EAX), right);
            asm!(self; test eax, !undefined as i32);
            if is_open { asm!(self; jnz =>slow) } else { asm!(self; jz =>slow) }
        }
        let darkened = results.iter().fold(ResourceSet::EMPTY, |set, &(register, _)| set.with(register));
        self.clear_suspect((*forgiven | if facts.bytes == 0 { facts.writes } else { ResourceSet::EMPTY }) - darkened);
        // A counter that was never set keeps the very shade that it has.
        for &(register, shade) in results.iter().filter(|result| !suspicion.shades.contains(result)) {
            asm!(self; mov rax, QWORD masks::bits_of(shade); mov [r13 + masks::shade_of(register)], rax);
            self.make_suspect(register, true);
        }
    }
}
