//! Finds which registers are known to be aligned, so that most accesses need no test.
//!
//! An access that completes shows the alignment of its base, and arithmetic carries that along. What holds at the start
//! of a node is found by the usual forward analysis. Rust may enter there too, so it tests those facts first.
//!
//! ```text
//! lw    $t0, 0($a0)     tested; afterwards $a0 is a multiple of 4
//! addiu $a0, $a0, 8     and still is
//! lw    $t1, 4($a0)     no test
//! ```

use super::region::{Region, Way};
use crate::Cpu;
use crate::blocks::Graph;
use crate::calls::conventions::Popping;
use crate::calls::{CallStack, slots_of};
use crate::cpu::{GP, RA, SP, Slot, ZERO};
use crate::semantics::{Kind, MicroOp, kinds};

/// The number of low bits that are known to be zero in each integer register.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Alignments([u8; 32]);

impl Alignments {
    const MAX_BITS: u8 = 3;

    pub fn of(&self, slot: Slot) -> u8 {
        if slot == ZERO { Self::MAX_BITS } else { self.0.get(usize::from(slot)).copied().unwrap_or(0) }
    }

    fn set(&mut self, slot: Slot, bits: u8) {
        if let Some(known) = self.0.get_mut(usize::from(slot)) {
            *known = bits.min(Self::MAX_BITS);
        }
    }

    pub fn hold_in(&self, cpu: &Cpu) -> bool {
        self.0.iter().zip(&cpu.slots).fold(0, |wrong, (bits, value)| wrong | value & ((1 << bits) - 1)) == 0
    }

    pub fn meet(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].min(other.0[index])))
    }

    /// Learns from an operation that has completed.
    pub fn follow(&mut self, op: MicroOp) {
        use Kind::*;
        let op = op.plain();
        let (s, immediate) = (self.of(op.s), op.immediate.trailing_zeros() as u8);
        if !op.is_indexed() {
            self.set(op.s, s.max(op.aligned_bits().min(immediate)));
        }
        match op.kind {
            Add | Addu | Sub | Subu | Or => self.set(op.d, s.min(self.of(op.t))),
            Addi | Addiu | Ori => self.set(op.d, s.min(immediate)),
            Andi => self.set(op.d, s.max(immediate)),
            Sll => self.set(op.d, s + op.immediate as u8),
            Sb | Sh | Sw | Swl | Swr | StorePair | StoreIndexed | StorePairIndexed | PushLink => {}
            TrapIf | Beq | Bne | Blez | Bgtz | Bltz | Bgez => {}
            OtherBranch => self.set(RA, 0),
            Sc
            | Xor
            | Xori
            | And
            | Nor
            | Slt
            | Slti
            | Sltu
            | Sltiu
            | Srl
            | Sra
            | Rotr
            | Sllv
            | Srlv
            | Srav
            | Rotrv
            | Clz
            | Clo
            | Ext
            | Ins
            | Seb
            | Seh
            | Wsbh
            | Movz
            | Movn
            | Mul
            | kinds!(products, pair_moves, loads, stack_writes, jumps, fallbacks) => self.set(op.d, 0),
        }
    }

    /// Forgets all but the slots in `kept`, which still have their values.
    fn keeping(mut self, kept: u64) -> Self {
        slots_of(!kept & u64::from(u32::MAX)).for_each(|slot| self.set(slot, 0));
        self
    }
}

/// Returns what holds at the start of each node.
pub(super) fn analyse(
    region: &Region,
    graph: &Graph,
    calls: &CallStack,
    global_pointer: Option<u32>,
) -> Vec<Alignments> {
    let conventions = &calls.conventions;
    let shape = |version: u32| &graph.versions[version as usize].shape;
    // A return to translated code has passed the checks.
    let kept_by = |callee: u32| {
        let rules = conventions.rules(conventions.of_function(shape(callee).address));
        let restored = rules.saved | u64::from(rules.popping == Popping::Nothing) << SP;
        restored & !u64::from(calls.unrestored()) | u64::from(global_pointer.is_some()) << GP
    };
    let count = region.nodes.len();
    let (mut starts, mut is_stale) = (vec![Alignments([Alignments::MAX_BITS; _]); count], vec![true; count]);
    starts[0] = Alignments::default();
    starts[0].set(GP, global_pointer.map_or(0, |value| value.trailing_zeros() as u8));
    while is_stale.contains(&true) {
        for (index, node) in region.nodes.iter().enumerate() {
            if !std::mem::take(&mut is_stale[index]) {
                continue;
            }
            let (mut end, mut before_last) = (starts[index], starts[index]);
            for &op in &graph.ops[shape(node.version).ops()] {
                before_last = end;
                end.follow(op);
            }
            for edge in &node.edges {
                let arriving = match edge.way {
                    Way::Return(_) => end.keeping(node.callees.iter().fold(!0, |all, &callee| all & kept_by(callee))),
                    Way::Branch(false) if graph.annuls(shape(node.version)) => before_last,
                    Way::Branch(_) | Way::Target(_) => end,
                };
                let met = starts[edge.to].meet(arriving);
                is_stale[edge.to] |= met != std::mem::replace(&mut starts[edge.to], met);
            }
        }
    }
    starts
}
