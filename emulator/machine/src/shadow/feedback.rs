//! *Feedback* is what the shadow checks have met at each instruction so far. It changes no finding. The translator
//! reads it, so that it can emit short code for what has happened, and leave all else to Rust.

use std::cell::Cell;
use std::rc::Rc;

use mipskit_assembler::Image;
use mipskit_isa::{Op, Resource, ResourceSet};
use smallvec::SmallVec;

use super::Shadow;
use super::bits;
use super::code::Facts;
use super::finding::Origin;
use super::taint::Taint;
use crate::Cpu;

const MAX_ENTRIES: usize = 1 << 22;

/// The kinds of feedback, with a bit for each.
pub mod seen {
    /// An operand is suspect.
    pub const SUSPECT_OPERAND: u8 = 1;
    /// An access is to the stack, or to other memory.
    pub const STACK: u8 = 2;
    pub const ELSEWHERE: u8 = 4;
    /// The data that is loaded or stored is suspect.
    pub const SUSPECT_DATA: u8 = 8;
    /// A store is a save, or a load finds one.
    pub const SAVE: u8 = 16;
    /// An access meets a word with flags, a word below `$sp`, or another activation's save.
    pub const FLAGGED: u8 = 32;
    /// An access meets a word outside the stack that has held an undefined bit.
    pub const TAINTED: u8 = 64;
}

/// The bits of [`seen`] for each instruction, indexed by the low bits of its address. Instructions that share an entry
/// only get more general code. Snapshots share the table.
#[derive(Clone)]
pub struct Feedback(Rc<[Cell<u8>]>);

impl Feedback {
    pub fn new(image: &Image) -> Self {
        let instructions: usize = image.code.iter().map(|code| code.range.len() / 4).sum();
        Self(vec![Cell::new(0); instructions.next_power_of_two().min(MAX_ENTRIES)].into())
    }

    #[inline]
    pub fn at(&self, pc: u32) -> &Cell<u8> {
        &self.0[(pc as usize / 4) & (self.0.len() - 1)]
    }
}

/// Says which of some registers are suspect, and whether each of those is undefined or stale.
#[derive(Clone, PartialEq)]
pub struct Suspicion {
    pub suspect: ResourceSet,
    /// The taints of the undefined ones. The others are stale.
    pub taints: SmallVec<[(Resource, Taint); 2]>,
}

/// What an instruction did with suspect operands. With the same operands it would do so again and find nothing new, so
/// this works like an inline cache.
#[derive(Clone)]
pub struct Observation {
    pub word: u32,
    /// The number of times that the interpreter has seen the same operands since.
    pub repeats: u64,
    pub operands: Suspicion,
    /// A test of equality keeps the undefined bits of both sides here, and whether all the others were equal.
    pub equality: Option<(u32, bool)>,
    /// The operands that stopped being suspect when the instruction ran.
    pub cleared: ResourceSet,
    /// The results that were undefined. Those of a load or store are not included.
    pub results: SmallVec<[(Resource, Taint); 2]>,
}

impl Shadow<'_> {
    #[inline]
    pub(super) fn note(&mut self, kinds: u8) {
        let entry = self.feedback.at(self.pc);
        self.feedback_changes += usize::from(kinds & !entry.replace(entry.get() | kinds) != 0);
    }

    fn suspicion_of(&self, registers: ResourceSet) -> Suspicion {
        let undefined = (registers & self.registers.undefined()).iter();
        let taints = undefined.map(|register| (register, self.registers.taint(register))).collect();
        Suspicion { suspect: registers & self.registers.suspect, taints }
    }

    /// Lets `follow` deal with an instruction's suspect operands, and remembers what came of it.
    pub(super) fn follow_suspects(&mut self, facts: &Facts, cpu: &Cpu, follow: impl FnOnce(&mut Self)) {
        self.note(seen::SUSPECT_OPERAND);
        let (operands, instruction) = (self.suspicion_of(facts.operands()), facts.instruction);
        let [mut rs, mut rt] = self.operands(facts, cpu);
        for (operand, register) in [(&mut rs, instruction.rs()), (&mut rt, instruction.rt())] {
            if self.registers.stale().contains(Resource::integer(register)) && !self.defers(facts) {
                operand.undefined = 0;
            }
        }
        follow(self);

        let stays_silent = |pc: u32| !self.is_library(pc);
        let reads_in_library =
            |&(_, taint): &(_, Taint)| matches!(taint.origin(), Origin::StaleRead(pc) if !stays_silent(pc));
        let is_equality = matches!(instruction.op, Op::Beq | Op::Bne | Op::Beql | Op::Bnel);
        let equality = is_equality.then(|| (rs.undefined | rt.undefined, bits::equality_is_open(rs, rt)));
        let is_repeatable = match facts.bytes {
            _ if facts.keeps_destination => false,
            0 => is_equality || bits::ignores_values(instruction, rs, rt),
            _ => true,
        };
        let is_settled = facts.exempt || stays_silent(facts.pc) && !operands.taints.iter().any(reads_in_library);
        let known = self.observations.get_mut(&facts.pc);
        if let Some(known) = known.filter(|known| (known.word, &known.operands) == (instruction.word, &operands)) {
            known.repeats += 1;
        } else if is_repeatable && is_settled && !self.heap.is_busy() {
            let writes = if facts.bytes == 0 { facts.writes } else { ResourceSet::EMPTY };
            let (cleared, results) = (operands.suspect - self.registers.suspect, self.suspicion_of(writes).taints);
            self.observations.insert(
                facts.pc,
                Observation { word: instruction.word, repeats: 0, operands, equality, cleared, results },
            );
        }
    }

    pub fn observation(&self, facts: &Facts) -> Option<&Observation> {
        self.observations.get(&facts.pc).filter(|observation| observation.word == facts.instruction.word)
    }
}
