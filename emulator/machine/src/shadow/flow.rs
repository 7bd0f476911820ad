//! Instructions that read a stale or undefined register: which of them is a violation, and how the rest pass the
//! undefined bits on to their results.

use mipskit_isa::{Class, Op, Reg, Resource, ResourceSet};

use super::Shadow;
use super::bits::{self, Partial};
use super::code::Facts;
use super::finding::{Finding, FindingKind, Holder, HomeUse, Origin, Sink};
use super::taint::Taint;
use crate::Cpu;

fn is_decision(facts: &Facts) -> bool {
    facts.instruction.op.class() == Class::Jump
        || bits::decision_is_open(facts.instruction, Partial::exact(0), Partial::exact(0)).is_some()
}

impl Shadow<'_> {
    /// Follows an instruction other than a load or a store.
    pub(super) fn compute(&mut self, facts: &Facts, cpu: &Cpu) {
        if is_decision(facts) {
            self.decide(facts, cpu);
            return self.registers.write(facts.writes);
        }
        self.read_stale(facts.reads, self.defers(facts));
        let taints = self.result_taints(facts, cpu);
        self.registers.write(facts.writes);
        for (resource, taint) in facts.writes.iter().zip(taints) {
            self.registers.add_taint(resource, taint);
        }
    }

    /// Returns whether a stale operand makes the result undefined, and is not reported at once.
    pub(super) fn defers(&self, facts: &Facts) -> bool {
        // `mtlo`, `madd` and `mflo` add to a word, whatever HI holds.
        let is_accumulating = facts.reads.contains(Resource::HI) && facts.writes.contains(Resource::LO);
        (self.defers_stale_reads || is_accumulating) && !self.exempt && facts.bytes == 0 && !is_decision(facts)
    }

    fn decide(&mut self, facts: &Facts, cpu: &Cpu) {
        self.read_stale(facts.reads, false);
        let [rs, rt] = self.operands(facts, cpu);
        if bits::decision_is_open(facts.instruction, rs, rt).unwrap_or(true) {
            self.depend_on(facts.reads, Sink::Branch);
        }
    }

    /// Reports what is suspect among `registers`, since every bit of them matters to `sink`.
    pub(super) fn depend_on(&mut self, registers: ResourceSet, sink: Sink) {
        self.read_stale(registers, false);
        for register in (registers & self.registers.undefined()).iter() {
            self.reach(Holder::Register(register), self.registers.taint(register).origin(), sink);
            self.registers.clear_suspicion(register);
        }
    }

    /// An undefined value has reached a place where it matters.
    pub(super) fn reach(&mut self, holder: Holder, origin: Origin, sink: Sink) {
        match origin {
            _ if self.exempt => {}
            Origin::StaleRead(pc) => {
                let finding = self.deferred.get_mut(&pc).and_then(Option::take);
                // A read in the library may yet be reported at another of the program's calls.
                if self.is_library(pc) {
                    self.deferred.remove(&pc);
                }
                finding.into_iter().for_each(|finding| self.record(finding));
            }
            Origin::HomeArea(call) => self.find_home_use(call, HomeUse::Value { used_at: self.pc }),
            Origin::Register(_) | Origin::Stack | Origin::Load(_) => {
                let is_tolerated = matches!(origin, Origin::Register(register) if self.tolerated.contains(register));
                self.record(Finding {
                    is_tolerated,
                    ..Finding::new(FindingKind::Uninitialized { holder, origin, sink }, self.pc)
                });
            }
        }
    }

    /// Optimising compilers run instructions early, on the chance that their results will be needed, and copy variables
    /// that have no value on this path. So in their code a stale read is reported only once its result matters.
    pub(super) fn read_stale(&mut self, registers: ResourceSet, defer: bool) {
        for register in (registers & self.registers.stale()).iter() {
            let kind = FindingKind::ClobberedRead { register, clobber: self.registers.clobbers[register.index()] };
            if defer {
                self.deferred.entry(self.pc).or_insert_with(|| {
                    Some(Finding { chain: Some(self.frames.chain()), ..Finding::new(kind, self.pc) })
                });
            } else {
                self.find(kind);
                self.registers.clear_suspicion(register);
            }
        }
    }

    /// Returns the taint of a register as the instruction sees it.
    fn source(&self, facts: &Facts, register: Resource) -> Taint {
        if !facts.reads.contains(register) {
            Taint::DEFINED
        } else if self.registers.stale().contains(register) {
            Taint::all(Origin::StaleRead(facts.pc))
        } else {
            self.registers.taint(register)
        }
    }

    pub(super) fn operands(&self, facts: &Facts, cpu: &Cpu) -> [Partial; 2] {
        let partial = |register: Reg| Partial {
            value: cpu.get(register),
            undefined: self.source(facts, Resource::integer(register)).undefined,
        };
        [partial(facts.instruction.rs()), partial(facts.instruction.rt())]
    }

    /// Returns the taint of each of the registers written, of which there are at most two.
    fn result_taints(&self, facts: &Facts, cpu: &Cpu) -> [Taint; 2] {
        let instruction = facts.instruction;
        let sources = facts.reads.iter().map(|register| self.source(facts, register));
        let kept =
            facts.writes.iter().filter(|_| facts.keeps_destination).map(|register| self.registers.taint(register));
        let Some(first_taint) = sources.chain(kept).find(|taint| taint.undefined != 0) else {
            return [Taint::DEFINED; 2];
        };
        let copied = |operand: usize| {
            let mut registers = instruction.named_by(instruction.op.operands()[operand]).iter();
            [(); 2].map(|()| registers.next().map_or(Taint::DEFINED, |register| self.source(facts, register)))
        };
        let [rs, mut rt] = self.operands(facts, cpu);
        match instruction.op {
            Op::MovS | Op::MovD | Op::Mfc1 | Op::Mfhc1 => copied(1),
            Op::Mtc1 | Op::Mthc1 | Op::Mthi | Op::Mtlo => copied(0),
            Op::Madd | Op::Maddu | Op::Msub | Op::Msubu => {
                let mut low = facts.reads.without(Resource::HI).iter().map(|register| self.source(facts, register));
                let low =
                    low.find(|taint| taint.undefined != 0).map_or(Taint::DEFINED, |taint| Taint::all(taint.origin()));
                [Taint::all(first_taint.origin()), low]
            }
            Op::Ins => {
                rt.undefined = self.registers.taint(Resource::integer(instruction.rt())).undefined;
                [Taint { undefined: bits::result(instruction, rs, rt).unwrap_or(!0), ..first_taint }; 2]
            }
            _ if facts.keeps_destination => match self.moves(facts, rt, cpu) {
                Ok(true) => copied(1),
                Ok(false) => {
                    [0, 1].map(|n| facts.writes.iter().nth(n).map_or(Taint::DEFINED, |r| self.registers.taint(r)))
                }
                Err(origin) => [Taint::all(origin); 2],
            },
            _ => [Taint { undefined: bits::result(instruction, rs, rt).unwrap_or(!0), ..first_taint }; 2],
        }
    }

    /// Returns whether a conditional move moves, or the origin of the undefined bits that leave that open.
    fn moves(&self, facts: &Facts, rt: Partial, cpu: &Cpu) -> Result<bool, Origin> {
        let instruction = facts.instruction;
        let (condition, open) = match instruction.op {
            Op::Movz | Op::MovzS | Op::MovzD | Op::Movn | Op::MovnS | Op::MovnD => {
                (Resource::integer(instruction.rt()), bits::equality_is_open(rt, Partial::exact(0)))
            }
            _ => {
                let code = Resource::condition(instruction.condition());
                (code, self.source(facts, code).undefined != 0)
            }
        };
        let on_zero = matches!(instruction.op, Op::Movz | Op::MovzS | Op::MovzD | Op::Movf | Op::MovfS | Op::MovfD);
        if open { Err(self.source(facts, condition).origin()) } else { Ok((cpu.resource(condition) == 0) == on_zero) }
    }
}
