//! Works out which bits of a result are undefined, given those of the operands.
//!
//! A bit is undefined only if some filling of the operands' undefined bits could change it. So masking garbage away
//! gives a defined value, and a comparison that the defined bits settle is defined. The rules for sums and comparisons
//! are the exact ones of Memcheck (Seward and Nethercote, USENIX 2005).
//!
//! ```text
//! ????0101 & 00001111 = 00000101      ????0101 + 00000001 = ????0110
//! ```
//!
//! `jit/x86_64/checks/propagation.rs` has the same rules as host code.

use mipskit_isa::{Instruction, Op, Reg};

const SIGN: u32 = 1 << 31;

/// A value and the mask of its undefined bits.
#[derive(Clone, Copy, Debug)]
pub struct Partial {
    pub value: u32,
    pub undefined: u32,
}

impl Partial {
    pub const fn exact(value: u32) -> Self {
        Self { value, undefined: 0 }
    }

    const fn least(self) -> u32 {
        self.value & !self.undefined
    }

    const fn greatest(self) -> u32 {
        self.value | self.undefined
    }

    /// Flips the sign, so that unsigned order is the signed order of the original.
    const fn biased(self) -> Self {
        Self { value: self.value ^ SIGN, ..self }
    }
}

fn sum(a: Partial, b: Partial) -> u32 {
    a.undefined | b.undefined | (a.least().wrapping_add(b.least()) ^ a.greatest().wrapping_add(b.greatest()))
}

fn difference(a: Partial, b: Partial) -> u32 {
    a.undefined | b.undefined | (a.least().wrapping_sub(b.greatest()) ^ a.greatest().wrapping_sub(b.least()))
}

/// A product is undefined from its operands' lowest undefined bit up, unless one of them is surely zero.
fn product(a: Partial, b: Partial) -> u32 {
    let either = a.undefined | b.undefined;
    if a.greatest() == 0 || b.greatest() == 0 { 0 } else { either | either.wrapping_neg() }
}

fn and(a: Partial, b: Partial) -> u32 {
    (a.undefined | b.undefined) & a.greatest() & b.greatest()
}

fn or(a: Partial, b: Partial) -> u32 {
    (a.undefined | b.undefined) & !a.least() & !b.least()
}

pub fn equality_is_open(a: Partial, b: Partial) -> bool {
    let either = a.undefined | b.undefined;
    either != 0 && (a.value ^ b.value) & !either == 0
}

fn below_is_open(a: Partial, b: Partial) -> bool {
    a.least() < b.greatest() && a.greatest() >= b.least()
}

fn less_is_open(a: Partial, b: Partial) -> bool {
    below_is_open(a.biased(), b.biased())
}

/// Returns the undefined bits of an integer instruction's result, from its operands rs and rt. Returns `None` if there
/// is no rule finer than "all of them".
pub fn result(instruction: Instruction, rs: Partial, rt: Partial) -> Option<u32> {
    let (signed, unsigned) = (Partial::exact(instruction.signed() as u32), Partial::exact(instruction.unsigned()));
    let field = ((1u64 << instruction.size()) - 1) as u32;
    let amount = match instruction.op {
        Op::Sllv | Op::Srlv | Op::Srav | Op::Rotrv if rs.undefined & 31 != 0 => return None,
        Op::Sllv | Op::Srlv | Op::Srav | Op::Rotrv => rs.value & 31,
        _ => instruction.shift(),
    };
    Some(match instruction.op {
        Op::Add | Op::Addu => sum(rs, rt),
        Op::Addi | Op::Addiu => sum(rs, signed),
        Op::Sub | Op::Subu => difference(rs, rt),
        Op::Mul => product(rs, rt),
        Op::And => and(rs, rt),
        Op::Andi => and(rs, unsigned),
        Op::Or | Op::Nor => or(rs, rt),
        Op::Ori => or(rs, unsigned),
        Op::Xor => rs.undefined | rt.undefined,
        Op::Xori => rs.undefined,
        Op::Slt | Op::Sltu if compares_with_garbage(instruction, rs, rt) => 1,
        Op::Slt => less_is_open(rs, rt).into(),
        Op::Slti => less_is_open(rs, signed).into(),
        Op::Sltu => below_is_open(rs, rt).into(),
        Op::Sltiu => below_is_open(rs, signed).into(),
        Op::Sll | Op::Sllv => rt.undefined << amount,
        Op::Srl | Op::Srlv => rt.undefined >> amount,
        Op::Sra | Op::Srav => (rt.undefined as i32 >> amount) as u32,
        Op::Rotr | Op::Rotrv => rt.undefined.rotate_right(amount),
        Op::Ext => rs.undefined >> amount & field,
        Op::Ins => rt.undefined & !(field << amount) | (rs.undefined & field) << amount,
        Op::Seb => rt.undefined as i8 as u32,
        Op::Seh => rt.undefined as i16 as u32,
        Op::Wsbh => rt.undefined.swap_bytes().rotate_right(16),
        Op::Clz if rs.least() > rs.undefined => 0,
        Op::Clo if !rs.greatest() > rs.undefined => 0,
        _ => return None,
    })
}

/// An order between a register and one that is wholly undefined is taken to be open, even if the first happens to hold
/// the least or the greatest number.
fn compares_with_garbage(instruction: Instruction, rs: Partial, rt: Partial) -> bool {
    (rs.undefined == !0 || rt.undefined == !0) && ![instruction.rs(), instruction.rt()].contains(&Reg::ZERO)
}

/// Returns whether [`result`] and [`decision_is_open`] give the same for all operands that have these undefined bits.
pub fn ignores_values(instruction: Instruction, rs: Partial, rt: Partial) -> bool {
    let either = rs.undefined | rt.undefined;
    match instruction.op {
        _ if either == 0 => true,
        Op::Or | Op::Nor | Op::Add | Op::Addu if [instruction.rs(), instruction.rt()].contains(&Reg::ZERO) => true,
        // No carry can reach a defined bit.
        Op::Add | Op::Addu | Op::Addi | Op::Addiu | Op::Sub | Op::Subu => either | either.wrapping_neg() == either,
        Op::Andi | Op::Ori | Op::Xor | Op::Xori | Op::Sll | Op::Srl | Op::Sra | Op::Rotr => true,
        Op::Ext | Op::Ins | Op::Seb | Op::Seh | Op::Wsbh => true,
        Op::And | Op::Or | Op::Nor | Op::Mul => rs.undefined & rt.undefined == !0,
        Op::Sllv | Op::Srlv | Op::Srav | Op::Rotrv => rs.undefined & 31 != 0,
        Op::Tge | Op::Tlt | Op::Tgeu | Op::Tltu => false,
        _ => either == !0 && [0, !0].contains(&rs.undefined) && [0, !0].contains(&rt.undefined),
    }
}

/// Returns whether undefined bits could change what a branch or a trap does. Returns `None` for any other instruction,
/// and for one that depends on every bit that it reads.
pub fn decision_is_open(instruction: Instruction, rs: Partial, rt: Partial) -> Option<bool> {
    let (zero, immediate) = (Partial::exact(0), Partial::exact(instruction.signed() as u32));
    Some(match instruction.op {
        Op::Beq | Op::Bne | Op::Beql | Op::Bnel | Op::Teq | Op::Tne => equality_is_open(rs, rt),
        Op::Teqi | Op::Tnei => equality_is_open(rs, immediate),
        Op::Blez | Op::Bgtz | Op::Blezl | Op::Bgtzl => less_is_open(zero, rs),
        Op::Bltz | Op::Bgez | Op::Bltzl | Op::Bgezl | Op::Bltzal | Op::Bgezal | Op::Bltzall | Op::Bgezall => {
            less_is_open(rs, zero)
        }
        Op::Tge | Op::Tlt => less_is_open(rs, rt),
        Op::Tgeu | Op::Tltu => below_is_open(rs, rt),
        Op::Tgei | Op::Tlti => less_is_open(rs, immediate),
        Op::Tgeiu | Op::Tltiu => below_is_open(rs, immediate),
        _ => return None,
    })
}

/// Returns whether the result is the same whatever the registers hold, as in `xor $t0, $t0, $t0`.
pub fn ignores_operands(instruction: Instruction) -> bool {
    let (rs, rt) = (instruction.rs().number(), instruction.rt().number());
    match instruction.op {
        Op::Xor | Op::Sub | Op::Subu | Op::Slt | Op::Sltu | Op::Beq | Op::Bne => rs == rt,
        Op::And | Op::Mul | Op::Mult | Op::Multu => rs == 0 || rt == 0,
        Op::Andi => instruction.unsigned() == 0,
        Op::Pref | Op::Prefx | Op::Cache | Op::Synci => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Undefined bits come in runs as well as scattered.
    fn partial() -> impl Strategy<Value = Partial> {
        let value = prop_oneof![any::<u32>(), 0..4u32];
        (value, any::<u32>(), 0..32u32, 0..32u32)
            .prop_map(|(value, bits, left, right)| Partial { value, undefined: bits << left >> right })
    }

    proptest! {
        #[test]
        fn no_filling_changes_a_defined_bit(a in partial(), b in partial(), fill: (u32, u32)) {
            let (x, y) = (a.value ^ fill.0 & a.undefined, b.value ^ fill.1 & b.undefined);
            type Meaning = fn(u32, u32) -> u32;
            let meanings: [(Op, Meaning); 10] = [
                (Op::Addu, u32::wrapping_add),
                (Op::Subu, u32::wrapping_sub),
                (Op::Mul, u32::wrapping_mul),
                (Op::And, |a, b| a & b),
                (Op::Nor, |a, b| !(a | b)),
                (Op::Slt, |a, b| ((a as i32) < b as i32).into()),
                (Op::Sltu, |a, b| (a < b).into()),
                (Op::Srav, |a, b| (b as i32 >> (a & 31)) as u32),
                (Op::Clz, |a, _| a.leading_zeros()),
                (Op::Clo, |a, _| a.leading_ones()),
            ];
            for (op, meaning) in meanings {
                let undefined = result(Instruction::new(op), a, b).unwrap_or(!0);
                prop_assert_eq!((meaning(a.value, b.value) ^ meaning(x, y)) & !undefined, 0, "{}", op);
            }
            prop_assert!(equality_is_open(a, b) || (a.value == b.value) == (x == y));
        }
    }

    #[test]
    fn a_search_for_a_zero_byte_is_settled_by_the_bytes_before_it() {
        let word = Partial { value: 0x1234_0041, undefined: 0xffff_0000 };
        let borrowed = difference(word, Partial::exact(0x0101_0101));
        let flags = Partial { value: word.value.wrapping_sub(0x0101_0101) & 0x8080_8080, undefined: borrowed };
        assert!(!equality_is_open(flags, Partial::exact(0)));
    }
}
