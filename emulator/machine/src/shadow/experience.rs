//! What the shadow checks have met at each instruction. It changes no finding. The translator reads it, so that it can
//! emit short code for what has happened, and leave all else to Rust.

use std::cell::Cell;
use std::rc::Rc;

use mipskit_assembler::Image;
use mipskit_isa::{Op, Resource, ResourceSet};
use smallvec::SmallVec;

use super::Shadow;
use super::bits;
use super::code::Facts;
use super::finding::Origin;
use super::shade::Shade;
use crate::Cpu;

const MAX_ENTRIES: usize = 1 << 22;

/// What can happen at an instruction, a bit for each.
pub mod trouble {
    /// An operand is suspect.
    pub const DOUBT: u8 = 1;
    /// An access is to the stack, or to other memory.
    pub const STACK: u8 = 2;
    pub const ELSEWHERE: u8 = 4;
    /// The data that is loaded or stored is suspect.
    pub const DIRTY: u8 = 8;
    /// A store is a save, or a load finds one.
    pub const SAVE: u8 = 16;
    /// An access meets a word with flags, a word below `$sp`, or another activation's save.
    pub const FLAGGED: u8 = 32;
}

/// By the low bits of the address. Instructions that share an entry only get more general code. Snapshots share it too.
#[derive(Clone)]
pub struct Troubles(Rc<[Cell<u8>]>);

impl Troubles {
    pub fn new(image: &Image) -> Self {
        let instructions: usize = image.code.iter().map(|code| code.range.len() / 4).sum();
        Self(vec![Cell::new(0); instructions.next_power_of_two().min(MAX_ENTRIES)].into())
    }

    #[inline]
    pub fn at(&self, pc: u32) -> &Cell<u8> {
        &self.0[(pc as usize / 4) & (self.0.len() - 1)]
    }
}

/// Which of some registers are suspect, and how.
#[derive(Clone, PartialEq)]
pub struct Suspicion {
    pub suspect: ResourceSet,
    /// The shades of the undefined ones. The others are stale.
    pub shades: SmallVec<[(Resource, Shade); 2]>,
}

/// What an instruction did with suspect operands, and would do again with the same, finding nothing new.
#[derive(Clone)]
pub struct Precedent {
    pub word: u32,
    /// How often the interpreter has seen it since.
    pub repeats: u64,
    pub operands: Suspicion,
    /// For a test of equality: the undefined bits of both sides, and whether all the others were equal.
    pub equality: Option<(u32, bool)>,
    /// The operands that were suspect no longer.
    pub forgiven: ResourceSet,
    /// The results that were undefined. Those of a load or store are not included.
    pub results: SmallVec<[(Resource, Shade); 2]>,
}

impl Shadow<'_> {
    #[inline]
    pub(super) fn note(&mut self, trouble: u8) {
        let entry = self.troubles.at(self.pc);
        self.lessons += usize::from(trouble & !entry.replace(entry.get() | trouble) != 0);
    }

    fn suspicion_of(&self, registers: ResourceSet) -> Suspicion {
        let undefined = (registers & self.registers.undefined()).iter();
        let shades = undefined.map(|register| (register, self.registers.shade(register))).collect();
        Suspicion { suspect: registers & self.registers.suspect, shades }
    }

    /// Lets `follow` deal with an instruction's suspect operands, and remembers what came of it.
    pub(super) fn follow_doubt(&mut self, facts: &Facts, cpu: &Cpu, follow: impl FnOnce(&mut Self)) {
        self.note(trouble::DOUBT);
        let (operands, instruction) = (self.suspicion_of(facts.operands()), facts.instruction);
        let [mut rs, mut rt] = self.operands(facts, cpu);
        for (operand, register) in [(&mut rs, instruction.rs()), (&mut rt, instruction.rt())] {
            if self.registers.stale().contains(Resource::integer(register)) && !self.defers(facts) {
                operand.undefined = 0;
            }
        }
        follow(self);

        let stays_silent = |pc: u32| !self.image.is_library(pc);
        let reads_in_library =
            |&(_, shade): &(_, Shade)| matches!(shade.origin(), Origin::StaleRead(pc) if !stays_silent(pc));
        let is_equality = matches!(instruction.op, Op::Beq | Op::Bne | Op::Beql | Op::Bnel);
        let equality = is_equality.then(|| (rs.undefined | rt.undefined, bits::equality_is_open(rs, rt)));
        let is_repeatable = match facts.bytes {
            _ if facts.keeps_destination => false,
            0 => is_equality || bits::ignores_values(instruction, rs, rt),
            _ => true,
        };
        let is_settled = facts.exempt || stays_silent(facts.pc) && !operands.shades.iter().any(reads_in_library);
        let known = self.precedents.get_mut(&facts.pc);
        if let Some(known) = known.filter(|known| (known.word, &known.operands) == (instruction.word, &operands)) {
            known.repeats += 1;
        } else if is_repeatable && is_settled && self.heap.request.is_none() {
            let writes = if facts.bytes == 0 { facts.writes } else { ResourceSet::EMPTY };
            let (forgiven, results) = (operands.suspect - self.registers.suspect, self.suspicion_of(writes).shades);
            self.precedents.insert(
                facts.pc,
                Precedent { word: instruction.word, repeats: 0, operands, equality, forgiven, results },
            );
        }
    }

    pub fn precedent(&self, facts: &Facts) -> Option<&Precedent> {
        self.precedents.get(&facts.pc).filter(|precedent| precedent.word == facts.instruction.word)
    }
}
