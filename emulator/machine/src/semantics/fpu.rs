//! The floating-point unit: its operations and its control register, the FCSR.
//!
//! `softfloat` defines the results. The host's faster arithmetic stands in for it when the two cannot differ: rounding
//! is to nearest, the inexact flag is already set, and the result is an ordinary number.
//!
//! The FCSR's Cause field holds the flags of the last operation alone, and the host does not report them. So they are
//! computed lazily: the operation is remembered, and `softfloat` repeats it if the program ever reads the field.

use std::cmp::Ordering;

use mipskit_assembler::behaviour::FloatUnit;

use super::softfloat::{Arithmetic, Format};
pub(crate) use super::softfloat::{Rounding, flag};
use super::{Interruption, MicroOp};
use crate::cpu::{Cpu, FIRST_CONDITION, Slot};

const ROUNDING: u32 = 3;
pub(crate) const FLAGS_SHIFT: u32 = 2;
const ENABLES_SHIFT: u32 = 7;
const CAUSE_SHIFT: u32 = 12;
const FLAGS: u32 = 31 << FLAGS_SHIFT;
const ENABLES: u32 = 31 << ENABLES_SHIFT;
const CAUSE: u32 = 63 << CAUSE_SHIFT;
const FLUSH_TO_ZERO: u32 = 1 << 24;
const CONDITION_BITS: [u32; 8] = [23, 25, 26, 27, 28, 29, 30, 31];
/// The implementation register of a 24Kf.
const IMPLEMENTATION: u32 = 0x0073_9300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Negate,
    Absolute,
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
    Reciprocal,
    ReciprocalRoot,
    MultiplyAdd,
    MultiplySubtract,
    NegatedMultiplyAdd,
    NegatedMultiplySubtract,
    Compare,
    Convert,
    FromInteger,
    ToInteger,
}

use Operation::*;

impl Operation {
    const ALL: [Self; 17] = [
        Negate,
        Absolute,
        Add,
        Subtract,
        Multiply,
        Divide,
        SquareRoot,
        Reciprocal,
        ReciprocalRoot,
        MultiplyAdd,
        MultiplySubtract,
        NegatedMultiplyAdd,
        NegatedMultiplySubtract,
        Compare,
        Convert,
        FromInteger,
        ToInteger,
    ];

    /// Returns whether the operation updates the FCSR. Negation and absolute value only change a sign, and do not.
    pub fn sets_cause(self) -> bool {
        !matches!(self, Negate | Absolute)
    }

    pub fn has_addend(self) -> bool {
        matches!(self, MultiplyAdd | MultiplySubtract | NegatedMultiplyAdd | NegatedMultiplySubtract)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FloatOp {
    pub operation: Operation,
    /// The operands take 64 bits.
    pub wide_source: bool,
    pub wide_result: bool,
    pub unit: FloatUnit,
    /// The instruction is `cvt.w`, for which MARS uses Java's cast.
    pub is_cast: bool,
    /// The slot of an addend, the condition of a comparison, or how to round to an integer.
    pub detail: u8,
}

impl FloatOp {
    pub const CURRENT_ROUNDING: u8 = 4;
    /// The bits of a comparison's condition.
    const IF_UNORDERED: u8 = 1;
    pub const IF_EQUAL: u8 = 2;
    pub const IF_LESS: u8 = 4;

    pub fn pack(self) -> u32 {
        let traits = u8::from(self.wide_source) | u8::from(self.wide_result) << 1 | u8::from(self.is_cast) << 2;
        u32::from_le_bytes([self.operation as u8, traits, self.detail, self.unit as u8])
    }

    #[inline]
    pub fn unpack(packed: u32) -> Self {
        let [operation, traits, detail, unit] = packed.to_le_bytes();
        let [wide_source, wide_result, is_cast] = [1, 2, 4].map(|bit| traits & bit != 0);
        let unit = [FloatUnit::Mips, FloatUnit::X86, FloatUnit::Java][usize::from(unit)];
        Self { operation: Operation::ALL[usize::from(operation)], wide_source, wide_result, unit, is_cast, detail }
    }

    /// Computes the operation with `softfloat`, and returns the result and the flags that it raises.
    fn by_softfloat(self, [left, right, addend]: [u64; 3], control: u32) -> (u64, u32) {
        let (source, format) = (Format::of(self.wide_source), Format::of(self.wide_result));
        let own_rounding = self.operation == ToInteger && self.detail != Self::CURRENT_ROUNDING;
        let rounding = Rounding::from_bits(if own_rounding { self.detail.into() } else { control });
        let flush_to_zero = control & FLUSH_TO_ZERO != 0;
        let mut unit = Arithmetic { format, rounding, flush_to_zero, kind: self.unit, flags: 0 };
        let result = match self.operation {
            Negate => left ^ format.sign(true),
            Absolute => left & !format.sign(true),
            Add => unit.add(left, right),
            Subtract => unit.subtract(left, right),
            Multiply => unit.multiply(left, right),
            Divide => unit.divide(left, right),
            SquareRoot => unit.square_root(left),
            Reciprocal => unit.divide(format.one(), left),
            ReciprocalRoot => {
                let root = unit.square_root(left);
                unit.divide(format.one(), root)
            }
            // MIPS32 release 2 rounds the product, so nothing is fused.
            MultiplyAdd | MultiplySubtract | NegatedMultiplyAdd | NegatedMultiplySubtract => {
                let subtracts = matches!(self.operation, MultiplySubtract | NegatedMultiplySubtract);
                let negates = matches!(self.operation, NegatedMultiplyAdd | NegatedMultiplySubtract);
                let product = unit.multiply(left, right);
                unit.add(product, addend ^ format.sign(subtracts)) ^ format.sign(negates)
            }
            Compare => self.holds(unit.compare(left, right, source, self.detail & 8 != 0)),
            Convert => unit.convert(left, source),
            FromInteger => unit.convert_integer(if self.wide_source { left as i64 } else { (left as i32).into() }),
            ToInteger => unit.round_to_integer(left, source, if self.wide_result { 64 } else { 32 }, self.is_cast),
        };
        // An x86 passes on the first operand that is a NaN, with its sign.
        let operands: &[u64] = match self.operation {
            _ if self.unit != FloatUnit::X86 => &[],
            Add | Subtract | Multiply | Divide => &[left, right],
            SquareRoot | Convert => &[left],
            Negate | Absolute | Reciprocal | ReciprocalRoot | Compare | FromInteger | ToInteger => &[],
            MultiplyAdd | MultiplySubtract | NegatedMultiplyAdd | NegatedMultiplySubtract => &[],
        };
        (operands.iter().find_map(|&operand| format.quiet_nan(operand, source)).unwrap_or(result), unit.flags)
    }

    fn holds(self, order: Option<Ordering>) -> u64 {
        let bit = match order {
            None => Self::IF_UNORDERED,
            Some(Ordering::Equal) => Self::IF_EQUAL,
            Some(Ordering::Less) => Self::IF_LESS,
            Some(Ordering::Greater) => 0,
        };
        u64::from(self.detail & bit != 0)
    }
}

/// Computes the result with the host's arithmetic, if the operation can raise no flag but inexact.
macro_rules! by_host {
    ($op:ident, $operands:ident, $float:ty) => {{
        let [left, right, addend] = $operands.map(|bits| <$float>::from_bits(bits as _));
        let ordinary = |value: $float| (value.is_finite() && value.abs() > <$float>::MIN_POSITIVE).then_some(value);
        let sum = |value: $float| value.is_finite().then_some(value);
        let product = || if left == 0.0 || right == 0.0 { sum(left * right) } else { ordinary(left * right) };
        let result = match $op.operation {
            Add => sum(left + right),
            Subtract => sum(left - right),
            Multiply => product(),
            Divide => ordinary(left / right),
            SquareRoot => ordinary(left.sqrt()),
            MultiplyAdd => sum(product()? + addend),
            MultiplySubtract => sum(product()? - addend),
            NegatedMultiplyAdd => sum(-(product()? + addend)),
            NegatedMultiplySubtract => sum(-(product()? - addend)),
            Compare => return Some($op.holds(Some(left.partial_cmp(&right)?))),
            Negate | Absolute | Reciprocal | ReciprocalRoot | Convert | FromInteger | ToInteger => None,
        };
        result.map(|value| value.to_bits().into())
    }};
}

#[inline]
fn by_host(op: FloatOp, operands: [u64; 3]) -> Option<u64> {
    if op.wide_source { by_host!(op, operands, f64) } else { by_host!(op, operands, f32) }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct FloatStatus {
    /// The FCSR without its condition codes, which are among the slots.
    pub control: u32,
    /// A packed `FloatOp` whose flags are the Cause field, or 0 if the field in `control` is right.
    pub last: u32,
    /// The operands of `last`. The high half of a 32-bit operand means nothing.
    pub last_operands: [u64; 3],
}

impl FloatStatus {
    /// Returns whether an operation can do more than give IEEE's result and set flags.
    pub fn traps_or_flushes(&self) -> bool {
        self.control & (ENABLES | FLUSH_TO_ZERO) != 0
    }

    /// Returns `control` with its Cause field brought up to date.
    fn with_cause(&self) -> u32 {
        if self.last == 0 {
            return self.control;
        }
        let op = FloatOp::unpack(self.last);
        let operands = self.last_operands.map(|bits| if op.wide_source { bits } else { bits & 0xffff_ffff });
        self.control & !CAUSE | op.by_softfloat(operands, self.control).1 << CAUSE_SHIFT
    }
}

#[inline(never)]
pub(super) fn execute(micro: &MicroOp, cpu: &mut Cpu) -> Result<(), Interruption> {
    let op = FloatOp::unpack(micro.immediate);
    let operands =
        [micro.s, micro.t, op.detail].map(|slot| if op.wide_source { cpu.pair(slot) } else { cpu[slot].into() });
    let status = &mut cpu.float_status;
    let inexact = flag::INEXACT << FLAGS_SHIFT;
    let relaxed = status.control & (ROUNDING | inexact) == inexact && !status.traps_or_flushes();
    let result = if relaxed && let Some(result) = by_host(op, operands) {
        (status.last, status.last_operands) = (micro.immediate, operands);
        result
    } else {
        let (result, flags) = op.by_softfloat(operands, status.control);
        if op.operation.sets_cause() {
            (status.control, status.last) = (status.control & !CAUSE | flags << CAUSE_SHIFT, 0);
            if flags << ENABLES_SHIFT & status.control != 0 {
                return Err(Interruption::FloatingPoint);
            }
            status.control |= flags << FLAGS_SHIFT;
        }
        result
    };
    if op.wide_result {
        cpu.set_pair(micro.d, result);
    } else {
        cpu[micro.d] = result as u32;
    }
    Ok(())
}

impl Cpu {
    pub fn fcsr(&self) -> u32 {
        let conditions = (FIRST_CONDITION..).zip(CONDITION_BITS).map(|(slot, bit)| self[slot] << bit);
        conditions.fold(self.float_status.with_cause(), |fcsr, condition| fcsr | condition)
    }

    pub fn set_fcsr(&mut self, value: u32) {
        self.float_status.control = value & (ROUNDING | FLAGS | ENABLES | CAUSE | FLUSH_TO_ZERO);
        self.float_status.last = 0;
        for (slot, bit) in (FIRST_CONDITION..).zip(CONDITION_BITS) {
            self[slot] = value >> bit & 1;
        }
    }

    /// Returns the control register that `cfc1` reads. Registers 25, 26 and 28 are views of parts of the FCSR.
    #[inline(never)]
    pub fn float_control(&self, register: u32) -> u32 {
        let fcsr = self.fcsr();
        match register {
            0 => IMPLEMENTATION,
            25 => (0..8).map(|code: Slot| self[FIRST_CONDITION + code] << code).sum(),
            26 => fcsr & (CAUSE | FLAGS),
            28 => fcsr & (ENABLES | ROUNDING) | (fcsr & FLUSH_TO_ZERO) >> 22,
            31 => fcsr,
            _ => self.spare_controls[register as usize],
        }
    }

    #[inline(never)]
    pub(super) fn write_float_control(&mut self, register: u32, value: u32) -> Result<(), Interruption> {
        let replacing = |mask: u32, bits: u32| self.fcsr() & !mask | bits & mask;
        let fcsr = match register {
            25 => replacing(0xfe80_0000, value >> 1 << 25 | (value & 1) << 23),
            26 => replacing(CAUSE | FLAGS, value),
            28 => replacing(ENABLES | ROUNDING | FLUSH_TO_ZERO, value & (ENABLES | ROUNDING) | (value & 4) << 22),
            31 => value,
            _ => {
                self.spare_controls[register as usize] = value;
                return Ok(());
            }
        };
        // The sixth cause, an unimplemented operation, is always enabled.
        if (fcsr & CAUSE) >> CAUSE_SHIFT & ((fcsr & ENABLES) >> ENABLES_SHIFT | 32) != 0 {
            return Err(Interruption::FloatingPoint);
        }
        self.set_fcsr(fcsr);
        Ok(())
    }
}
