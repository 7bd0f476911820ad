//! Translates floating point. The host computes in the guest's rounding mode, and gathers the flags for it.
//!
//! The two agree on everything but NaNs and invalid operations. Those show in the result, and are done again in Rust;
//! the host's own flag for them is ignored. The guest's registers always have their values in the context.

use super::emitter::Emitter;
use super::operands::home;
use crate::cpu::{Slot, ZERO};
use crate::jit::context::field;
use crate::semantics::fpu::{FLAGS_SHIFT, FloatOp, FloatStatus, Operation, Rounding, flag};
use crate::semantics::{Kind, MicroOp};

/// The bit of the MXCSR for each of the guest's flags.
const HOST_FLAGS: [(u32, u32); 4] =
    [(flag::DIVISION_BY_ZERO, 2), (flag::OVERFLOW, 3), (flag::UNDERFLOW, 4), (flag::INEXACT, 5)];
const NOTHING_TRAPS: u32 = 0x1f80;
const SIGN: u32 = 1 << 31;

/// Returns the MXCSR for the guest.
pub(in crate::jit) fn float_environment(status: &FloatStatus) -> u32 {
    let rounding = match Rounding::from_bits(status.control) {
        Rounding::Nearest => 0,
        Rounding::Down => 1,
        Rounding::Up => 2,
        Rounding::TowardZero => 3,
    };
    let raised = HOST_FLAGS.into_iter().filter(|(flag, _)| status.control >> FLAGS_SHIFT & flag != 0);
    raised.fold(NOTHING_TRAPS | rounding << 13, |environment, (_, bit)| environment | 1 << bit)
}

pub(in crate::jit) fn note_float_flags(environment: u32, status: &mut FloatStatus) {
    for (flag, bit) in HOST_FLAGS {
        status.control |= ((environment >> bit & 1) * flag) << FLAGS_SHIFT;
    }
}

/// A vector register that holds the value of a slot, or of a pair.
#[derive(Clone, Copy)]
pub(super) struct FloatCopy {
    pub vector: u8,
    pub slot: Slot,
    pub wide: bool,
}

/// The twelve vector registers that are free for copies, starting with the least recently used. An empty one holds
/// `ZERO`.
pub(super) struct FloatCopies([FloatCopy; 12]);

impl Default for FloatCopies {
    fn default() -> Self {
        Self(std::array::from_fn(|index| FloatCopy { vector: index as u8 + 1, slot: ZERO, wide: false }))
    }
}

impl FloatCopies {
    fn touch(&mut self, index: usize) -> &mut FloatCopy {
        self.0[index..].rotate_left(1);
        &mut self.0[11]
    }

    pub fn held(&self) -> Vec<FloatCopy> {
        self.0.into_iter().filter(|copy| copy.slot != ZERO).collect()
    }

    pub fn vacate(&mut self) -> u8 {
        let copy = self.touch(0);
        copy.slot = ZERO;
        copy.vector
    }

    /// Notes that an instruction has written these slots, and perhaps left a copy.
    pub fn follow(&mut self, writes: u64, new: Option<FloatCopy>) {
        for copy in &mut self.0 {
            if writes >> copy.slot & if copy.wide { 3 } else { 1 } != 0 {
                copy.slot = ZERO;
            }
            *copy = new.filter(|new| new.vector == copy.vector).unwrap_or(*copy);
        }
    }
}

/// Emits the instruction for doubles or that for singles.
macro_rules! by_width {
    ($emitter:expr, $wide:expr; $double:ident | $single:ident $($operands:tt)*) => {
        if $wide { asm!($emitter; $double $($operands)*) } else { asm!($emitter; $single $($operands)*) }
    };
}

impl Emitter<'_> {
    pub fn read_float(&mut self, slot: Slot, wide: bool) -> u8 {
        if let Some(index) = self.copies.0.iter().position(|copy| (copy.slot, copy.wide) == (slot, wide)) {
            return self.copies.touch(index).vector;
        }
        let copy = self.copies.touch(0);
        (copy.slot, copy.wide) = (slot, wide);
        let copy = *copy;
        self.fill(copy);
        copy.vector
    }

    pub fn fill(&mut self, FloatCopy { vector, slot, wide }: FloatCopy) {
        by_width!(self, wide; movsd | movss Rx(vector), [rbx + home(slot)]);
    }

    pub fn write_float(&mut self, FloatCopy { vector, slot, wide }: FloatCopy) {
        by_width!(self, wide; movsd | movss [rbx + home(slot)], Rx(vector));
    }

    pub fn move_pair(&mut self, op: MicroOp) -> Option<FloatCopy> {
        if (op.kind, op.t) == (Kind::MovzPair, ZERO) {
            let source = self.read_float(op.s, true);
            let result = FloatCopy { vector: self.copies.vacate(), slot: op.d, wide: true };
            asm!(self; movaps Rx(result.vector), Rx(source));
            self.write_float(result);
            return Some(result);
        }
        self.compare(self.operand(op.t), super::operands::Operand::Constant(0));
        asm!(self; mov rax, [rbx + home(op.d)]);
        match op.kind == Kind::MovzPair {
            true => asm!(self; cmovz rax, [rbx + home(op.s)]),
            false => asm!(self; cmovnz rax, [rbx + home(op.s)]),
        }
        asm!(self; mov [rbx + home(op.d)], rax);
        None
    }

    pub fn float(&mut self, micro: MicroOp, index: u32) -> Option<FloatCopy> {
        use Operation::*;
        let op = FloatOp::unpack(micro.immediate);
        let (operation, wide) = (op.operation, op.wide_source);
        let converts_plainly =
            !op.wide_result && (op.detail == FloatOp::CURRENT_ROUNDING || op.detail == Rounding::TowardZero as u8);
        if matches!(operation, Reciprocal | ReciprocalRoot) || operation == ToInteger && !converts_plainly {
            self.execute_in_rust(micro);
            return None;
        }
        let count = match operation {
            Add | Subtract | Multiply | Divide | Compare => 2,
            MultiplyAdd | MultiplySubtract | NegatedMultiplyAdd | NegatedMultiplySubtract => 3,
            Negate | Absolute | SquareRoot | Reciprocal | ReciprocalRoot | Convert | FromInteger | ToInteger => 1,
        };
        let mut operands = [0; 3];
        for (vector, slot) in operands.iter_mut().zip([micro.s, micro.t, op.detail]).take(count) {
            *vector = self.read_float(slot, wide);
        }
        let [left, right, addend] = operands;
        if operation == Compare {
            self.compare_floats(micro, op, [left, right], index);
            return None;
        }

        let result = FloatCopy { vector: self.copies.vacate(), slot: micro.d, wide: op.wide_result };
        let work = result.vector;
        asm!(self; movaps Rx(work), Rx(left));
        match operation {
            Negate | Absolute => {
                let mask = self.constant(if operation == Negate { [0, SIGN, 0, 0] } else { [!0, !SIGN, 0, 0] });
                by_width!(self, operation == Negate; xorps | andps Rx(work), [=>mask]);
                self.write_float(result);
                return Some(result);
            }
            Add => by_width!(self, wide; addsd | addss Rx(work), Rx(right)),
            Subtract => by_width!(self, wide; subsd | subss Rx(work), Rx(right)),
            Multiply => by_width!(self, wide; mulsd | mulss Rx(work), Rx(right)),
            Divide => by_width!(self, wide; divsd | divss Rx(work), Rx(right)),
            SquareRoot => by_width!(self, wide; sqrtsd | sqrtss Rx(work), Rx(work)),
            Convert => by_width!(self, wide; cvtsd2ss | cvtss2sd Rx(work), Rx(work)),
            FromInteger if wide => {
                asm!(self; movq rax, Rx(left));
                by_width!(self, op.wide_result; cvtsi2sd | cvtsi2ss Rx(work), rax);
            }
            FromInteger => {
                asm!(self; movd eax, Rx(left));
                by_width!(self, op.wide_result; cvtsi2sd | cvtsi2ss Rx(work), eax);
            }
            ToInteger if op.detail == FloatOp::CURRENT_ROUNDING => {
                by_width!(self, wide; cvtsd2si | cvtss2si eax, Rx(left))
            }
            ToInteger => by_width!(self, wide; cvttsd2si | cvttss2si eax, Rx(left)),
            MultiplyAdd | MultiplySubtract | NegatedMultiplyAdd | NegatedMultiplySubtract => {
                self.multiply_and_add(op, work, right, addend)
            }
            Compare | Reciprocal | ReciprocalRoot => unreachable!("{operation:?} has been translated above"),
        }
        let (invalid, back) = self.detour(move |emitter| {
            emitter.execute_in_rust(micro);
            emitter.fill(result);
        });
        if operation == ToInteger {
            asm!(self; cmp eax, 1; jo =>invalid; movd Rx(work), eax);
        } else {
            by_width!(self, op.wide_result; ucomisd | ucomiss Rx(work), Rx(work));
            asm!(self; jp =>invalid);
        }
        self.remember(micro, &operands[..count], index);
        self.write_float(result);
        asm!(self; =>back);
        Some(result)
    }

    fn multiply_and_add(&mut self, op: FloatOp, work: u8, factor: u8, addend: u8) {
        use Operation::*;
        by_width!(self, op.wide_source; mulsd | mulss Rx(work), Rx(factor));
        match matches!(op.operation, MultiplyAdd | NegatedMultiplyAdd) {
            true => by_width!(self, op.wide_source; addsd | addss Rx(work), Rx(addend)),
            false => by_width!(self, op.wide_source; subsd | subss Rx(work), Rx(addend)),
        }
        if matches!(op.operation, NegatedMultiplyAdd | NegatedMultiplySubtract) {
            let sign = self.constant(if op.wide_source { [0, SIGN, 0, 0] } else { [SIGN, 0, 0, 0] });
            asm!(self; xorps Rx(work), [=>sign]);
        }
    }

    fn compare_floats(&mut self, micro: MicroOp, op: FloatOp, operands @ [left, right]: [u8; 2], index: u32) {
        let (unordered, back) = self.detour(move |emitter| emitter.execute_in_rust(micro));
        asm!(self; xor eax, eax);
        by_width!(self, op.wide_source; ucomisd | ucomiss Rx(left), Rx(right));
        asm!(self; jp =>unordered);
        match (op.detail & FloatOp::IF_LESS != 0, op.detail & FloatOp::IF_EQUAL != 0) {
            (false, false) => {}
            (false, true) => asm!(self; sete al),
            (true, false) => asm!(self; setb al),
            (true, true) => asm!(self; setbe al),
        }
        asm!(self; mov [rbx + home(micro.d)], eax);
        self.remember(micro, &operands, index);
        asm!(self; =>back);
    }

    /// Keeps the operation for the FCSR's Cause field, unless the next instruction replaces it.
    fn remember(&mut self, micro: MicroOp, operands: &[u8], index: u32) {
        let next = self.job.graph.ops[self.version().shape.ops()].get(index as usize + 1);
        if next.is_some_and(|next| next.kind == Kind::Float && FloatOp::unpack(next.immediate).operation.sets_cause()) {
            return;
        }
        asm!(self; mov DWORD [rbx + field!(state.cpu.float_status.last)], micro.immediate as i32);
        for (&vector, place) in operands.iter().zip((field!(state.cpu.float_status.last_operands)..).step_by(8)) {
            asm!(self; movsd [rbx + place], Rx(vector));
        }
    }
}
