//! The plain engine fetches, decodes, executes and times one instruction. It is the oracle for the other two, and
//! takes over from them for whatever is rare.

use mipskit_isa::{Class, Instruction, Op};

use crate::calls::{Role, Transfer};
use crate::machine::{Machine, Position};
use crate::memory::{Access, Refusal};
use crate::semantics::{Decision, Interruption, MicroOp, execute, written_by};
use crate::timing::DataAccess;
use crate::{Cause, Exception, Observer, Stop};

/// The hardware register that counts cycles.
const CYCLE_COUNTER: u8 = 2;

impl Machine<'_> {
    pub(crate) fn step<O: Observer>(&mut self, observer: &mut O) -> Option<Stop> {
        self.resume_stepping();
        let address = self.guest.cpu.pc;
        let instruction = match self.fetch(address) {
            Ok(instruction) => instruction,
            Err(cause) => return Some(Stop::Exception(Exception { address, instruction: None, cause })),
        };
        if self.meter.totals.instructions >= self.instruction_limit && self.stub_until.is_none() {
            return Some(Stop::InstructionLimit);
        }
        if !std::mem::replace(&mut self.announced, true) && O::WATCHES {
            let prepared = observer.prepare(address, instruction);
            if observer.before(&self.guest, address, &prepared) {
                return Some(Stop::Paused);
            }
        }
        let raise = |cause| Some(Stop::Exception(Exception { address, instruction: Some(instruction), cause }));
        if self.delayed.is_some() && instruction.op.has_delay_slot() {
            return raise(Cause::BranchInDelaySlot);
        }

        let op = self.guest.calls.isa_variant.lower(instruction, address);
        self.guest.calls.note_writes(written_by(instruction, op), &self.guest.cpu);
        let data = op.data_access(&self.guest.cpu);
        let (mut decision, mut annulled) = (Decision::default(), false);
        let mut stop = (instruction.op == Op::Syscall).then_some(Stop::Syscall { address });
        match execute(&op, &mut self.guest, &mut decision) {
            Ok(()) => {}
            Err(Interruption::Annul) => annulled = true,
            Err(Interruption::ZeroDivisor) if std::mem::replace(&mut self.divided_by_zero, true) => {}
            Err(Interruption::ZeroDivisor) => stop = Some(Stop::ZeroDivisor { address }),
            Err(Interruption::Privileged)
                if instruction.op == Op::Rdhwr && instruction.rd().number() == CYCLE_COUNTER =>
            {
                self.guest.cpu.set(instruction.rt(), self.meter.totals.cycles as u32);
            }
            Err(Interruption::Privileged) => return raise(Cause::Privileged),
            Err(Interruption::Overflow) => return raise(Cause::Overflow),
            Err(Interruption::Trap) => return raise(Cause::Trap),
            Err(Interruption::FloatingPoint) => return raise(Cause::FloatingPoint),
            Err(Interruption::Memory(Refusal::CodeChanged)) => return None,
            Err(Interruption::Memory(refusal)) => return raise(self.refused_access(instruction, op, refusal)),
        }

        self.count(address, instruction, data);
        if !instruction.op.has_delay_slot() {
            self.advance(observer);
            return stop;
        }
        let delay_slots = self.guest.calls.isa_variant.delay_slots;
        if self.stub_until.is_none() {
            if annulled || decision.taken && !delay_slots && self.scoreboard.bubbles_after(op) {
                self.meter.charge(address, self.scoreboard.bubble());
            }
            if let Some(target) = instruction.target(address).filter(|_| op.is_conditional_branch()) {
                self.meter.predict(address, target, decision.taken);
            }
        }
        self.delayed = Some(self.transfer(address, instruction, decision));
        if delay_slots && !annulled {
            (self.guest.cpu.pc, self.announced) = (address.wrapping_add(4), false);
        } else {
            self.advance(observer);
        }
        None
    }

    /// Brings the scoreboard up to date after the other engines.
    pub(crate) fn resume_stepping(&mut self) {
        let state = match std::mem::replace(&mut self.position, Position::Stepping) {
            Position::Version(version) => self.graph.versions[version as usize].state,
            Position::State(state) => state,
            Position::Stepping | Position::Boundary => return,
        };
        self.scoreboard = self.graph.scoreboard(state);
    }

    pub(crate) fn fetch(&self, address: u32) -> Result<Instruction, Cause> {
        let word = self.guest.memory.fetch(address).map_err(|refusal| cause_of(refusal, address, Access::Fetch))?;
        Instruction::decode(word).ok_or(Cause::Reserved { word })
    }

    pub(crate) fn count(&mut self, address: u32, instruction: Instruction, data: Option<DataAccess>) {
        if self.stub_until.is_none() {
            self.meter.charge(address, self.scoreboard.issue(instruction));
            self.meter.access_caches(address, data);
            self.meter.uncached_accesses += u64::from(data.is_none() && instruction.op.memory_bytes() > 0);
        }
    }

    /// Moves past an instruction that is not waiting for its delay slot.
    pub(crate) fn advance(&mut self, observer: &mut impl Observer) {
        self.announced = false;
        let Some(transfer) = self.delayed.take() else {
            self.guest.cpu.pc = self.guest.cpu.pc.wrapping_add(4);
            return;
        };
        self.guest.cpu.pc = transfer.target;
        self.guest.follow_any(transfer, observer);
        self.note_path();
        self.position = Position::Boundary;
    }

    pub(crate) fn transfer(&self, jump: u32, instruction: Instruction, decision: Decision) -> Transfer {
        let isa_variant = self.guest.calls.isa_variant;
        if !decision.taken {
            return Transfer { role: Role::Jump, jump, target: isa_variant.return_point(jump) };
        }
        let target = instruction.target(jump).unwrap_or(decision.target);
        Transfer { role: Role::of(instruction, jump, isa_variant), jump, target }
    }

    fn refused_access(&self, instruction: Instruction, op: MicroOp, refusal: Refusal) -> Cause {
        let access = if instruction.op.class() == Class::Load { Access::Load } else { Access::Store };
        let address = op.data_access(&self.guest.cpu).expect("memory refused an access").address;
        cause_of(refusal, address, access)
    }
}

fn cause_of(refusal: Refusal, address: u32, access: Access) -> Cause {
    match refusal {
        Refusal::Unaligned => Cause::Unaligned { address, access },
        Refusal::Unmapped | Refusal::CodeChanged => Cause::Unmapped { address, access },
    }
}
