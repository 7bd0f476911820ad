//! Decides which registers and stack words hold the arguments and the result of a call.
//!
//! With a home area, as in o32 (System V ABI, MIPS supplement, "Argument Passing"), the arguments are laid out like
//! the members of a structure, whose first words go in the argument registers. Floats have registers of their own only
//! while nothing else has come before them. Without a home area, each argument takes the next free registers of its
//! class, or else goes wholly on the stack.

use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Convention, FReg, Pops, Reg, Resource};
use smallvec::SmallVec;

use crate::program::assembly::InlineAssembly;
use crate::program::{Parameter, Passing, Signature};
use crate::scalar::Type;

/// What an o32 caller leaves for the callee to store the four argument registers in.
pub const HOME_BYTES: u32 = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub parameters: Vec<Argument>,
    pub result: Option<Argument>,
    /// The offset just past the last parameter, where a variadic function finds the rest.
    pub end: u32,
    /// How much stack the caller provides, from `0($sp)` upwards.
    pub stack_bytes: u32,
    /// The part of `stack_bytes` that the callee takes off.
    pub popped: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// The argument is in this register, or in its pair.
    Float(FReg, Type),
    /// `count` words, the lowest first. As many as there are `registers` go in those. Word `n` of the rest lies
    /// `offset + 4 * n` bytes above `$sp` at the call.
    Words { registers: SmallVec<[Reg; 4]>, count: u32, offset: u32 },
}

/// Where one word of an argument travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Integer(Reg),
    /// A single register, which may be the odd one of a pair.
    Float(FReg),
    Stack(u32),
}

impl Argument {
    pub fn word_count(&self) -> u32 {
        match self {
            Self::Float(_, ty) => ty.size() / 4,
            Self::Words { count, .. } => *count,
        }
    }

    pub fn word(&self, index: u32) -> Word {
        match self {
            Self::Float(register, _) => Word::Float(if index == 0 { *register } else { register.odd() }),
            Self::Words { registers, offset, .. } => registers
                .get(index as usize)
                .map_or(Word::Stack(offset + 4 * index), |&register| Word::Integer(register)),
        }
    }

    pub fn words(&self) -> impl Iterator<Item = Word> + '_ {
        (0..self.word_count()).map(|index| self.word(index))
    }

    pub fn uses_stack(&self) -> bool {
        matches!(self, Self::Words { registers, count, .. } if registers.len() < *count as usize)
    }
}

impl Placement {
    /// `convention` must be o32 for [`Passing::Variadic`].
    pub fn of(signature: &Signature, convention: &Convention) -> Self {
        if signature.passing == Passing::Separate {
            return Self::in_registers(signature, convention);
        }
        let (parameters, end) = if convention.home_area {
            as_structure(signature, convention)
        } else {
            by_class(signature, &convention.arguments, &convention.float_arguments, convention.alignment)
        };
        let home = if convention.home_area { 4 * convention.arguments.len() as u32 } else { 0 };
        let mut stack_bytes = end.max(home).next_multiple_of(convention.alignment);
        let popped = if convention.pops == Pops::Callee { stack_bytes } else { 0 };
        let result = signature.result.map(|ty| {
            in_result_registers(ty, convention).filter(|_| !convention.result_in_record).unwrap_or_else(|| {
                let offset = stack_bytes;
                stack_bytes += ty.size().next_multiple_of(convention.alignment);
                Argument::Words { registers: SmallVec::new(), count: ty.size() / 4, offset }
            })
        });
        Self { parameters, result, end, stack_bytes, popped }
    }

    /// The operands of inline assembly are in the registers that its text was written for.
    pub fn of_assembly(assembly: &InlineAssembly, signature: &Signature) -> Self {
        let argument = |register: Resource, ty: Type| match register.as_float() {
            Some(float) => Argument::Float(float, ty),
            None => {
                let count = ty.size() / 4;
                let registers = (register.index() as u8..).take(count as usize).map(Reg::new).collect();
                Argument::Words { registers, count, offset: 0 }
            }
        };
        let types = signature.parameters.iter().map(|parameter| match *parameter {
            Parameter::Scalar(ty) => ty,
            Parameter::Aggregate { .. } => unreachable!("assembly takes a structure by its address"),
        });
        Self {
            parameters: assembly.arguments.iter().zip(types).map(|(&register, ty)| argument(register, ty)).collect(),
            result: assembly.result.zip(signature.result).map(|(register, ty)| argument(register, ty)),
            end: 0,
            stack_bytes: if assembly.calls { HOME_BYTES } else { 0 },
            popped: 0,
        }
    }

    /// Every register that the convention lets a callee change carries arguments, its own choices first, and only what
    /// is left over goes on the stack. Both ends of the call must be ours.
    pub fn in_registers(signature: &Signature, convention: &Convention) -> Self {
        let (integers, floats) = spare_registers(convention);
        let (parameters, end) = by_class(signature, &integers, &floats, 8);
        let result = signature.result.map(|ty| {
            in_result_registers(ty, convention).unwrap_or_else(|| {
                if ty.is_float() {
                    return Argument::Float(floats[0], ty);
                }
                let count = ty.size() / 4;
                Argument::Words { registers: integers[..count as usize].into(), count, offset: 0 }
            })
        });
        Self { parameters, result, end, stack_bytes: end.next_multiple_of(8), popped: 0 }
    }

    /// Refuses a convention that leaves too few registers for [`Passing::Separate`].
    pub fn require_separate(convention: &Convention) -> Result<(), Diagnostic> {
        let (integers, floats) = spare_registers(convention);
        if integers.len().min(floats.len()) < Passing::SEPARATE_REGISTERS || convention.is_saved(Reg::T9) {
            return Err(Diagnostic::error(
                "this convention leaves too few caller-saved registers for MinCaml's arguments",
            ));
        }
        if [Type::I32, Type::F64].into_iter().any(|ty| in_result_registers(ty, convention).is_none()) {
            return Err(Diagnostic::error("MinCaml's tail calls need `results` and `float-results` to name registers"));
        }
        Ok(())
    }

    pub fn uses_stack(&self) -> bool {
        self.parameters.iter().chain(&self.result).any(Argument::uses_stack)
    }
}

/// Returns the size and alignment of a parameter among the arguments.
fn shape(parameter: Parameter) -> (u32, u32) {
    match parameter {
        Parameter::Scalar(ty) => (ty.size(), ty.size()),
        Parameter::Aggregate { size, align } => (size.next_multiple_of(4), align.clamp(4, 8)),
    }
}

fn float_type(parameter: Parameter) -> Option<Type> {
    match parameter {
        Parameter::Scalar(ty) if ty.is_float() => Some(ty),
        _ => None,
    }
}

fn as_structure(signature: &Signature, convention: &Convention) -> (Vec<Argument>, u32) {
    let mut floats = convention.float_arguments.iter();
    let mut leading = signature.passing != Passing::Variadic;
    let mut end = 0_u32;
    let place = |&parameter: &Parameter| {
        let (size, align) = shape(parameter);
        let offset = end.next_multiple_of(align.min(convention.alignment));
        end = offset + size;
        let float = float_type(parameter).filter(|_| leading).and_then(|ty| Some(Argument::Float(*floats.next()?, ty)));
        leading = float.is_some();
        float.unwrap_or_else(|| {
            let registers = convention.arguments.iter().copied().skip(offset as usize / 4).take(size as usize / 4);
            Argument::Words { registers: registers.collect(), count: size / 4, offset }
        })
    };
    (signature.parameters.iter().map(place).collect(), end)
}

fn by_class(signature: &Signature, mut integers: &[Reg], mut floats: &[FReg], alignment: u32) -> (Vec<Argument>, u32) {
    let has_float_registers = !floats.is_empty();
    let mut end = 0_u32;
    let place = |&parameter: &Parameter| {
        let (size, align) = shape(parameter);
        let count = size / 4;
        let in_registers = match float_type(parameter).filter(|_| has_float_registers) {
            Some(ty) => floats.split_off_first().map(|&register| Argument::Float(register, ty)),
            None => integers.split_off(..count as usize).map(|registers| Argument::Words {
                registers: registers.into(),
                count,
                offset: 0,
            }),
        };
        in_registers.unwrap_or_else(|| {
            let offset = end.next_multiple_of(align.min(alignment));
            end = offset + size;
            Argument::Words { registers: SmallVec::new(), count, offset }
        })
    };
    (signature.parameters.iter().map(place).collect(), end)
}

/// Returns `None` if the convention has too few result registers.
fn in_result_registers(ty: Type, convention: &Convention) -> Option<Argument> {
    if let Some(&register) = convention.float_results.first().filter(|_| ty.is_float()) {
        return Some(Argument::Float(register, ty));
    }
    let count = ty.size() / 4;
    let registers = convention.results.get(..count as usize)?;
    Some(Argument::Words { registers: registers.into(), count, offset: 0 })
}

/// The registers that allocators hand out last come first. `$t9` is left for the address of the callee.
fn spare_registers(convention: &Convention) -> (Vec<Reg>, Vec<FReg>) {
    fn choose<R: Copy + PartialEq>(candidates: impl Iterator<Item = R>, is_free: impl Fn(R) -> bool) -> Vec<R> {
        let mut chosen = Vec::new();
        for register in candidates {
            if chosen.len() < Passing::SEPARATE_REGISTERS && is_free(register) && !chosen.contains(&register) {
                chosen.push(register);
            }
        }
        chosen
    }
    let integers = [4, 5, 6, 7, 2, 3, 24].into_iter().chain((8..24).rev()).map(Reg::new);
    let floats = [12, 14, 0, 2].into_iter().chain((4..32).step_by(2).rev()).map(FReg::new);
    (
        choose(convention.arguments.iter().copied().chain(integers), |register| {
            register != Reg::T9 && !convention.is_saved(register) && !convention.reserved.contains(&register)
        }),
        choose(convention.float_arguments.iter().copied().chain(floats), |register| {
            !convention.is_float_saved(register) && !convention.float_reserved.contains(&register)
        }),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use Type::*;

    fn first_words(parameters: &[Type], passing: Passing) -> Vec<Word> {
        let signature = Signature { passing, ..Signature::of_scalars(parameters, None) };
        Placement::of(&signature, &Convention::o32()).parameters.iter().map(|argument| argument.word(0)).collect()
    }

    #[test]
    fn o32_gives_registers_only_to_leading_floats() {
        let (f12, f14) = (Word::Float(FReg::F12), Word::Float(FReg::F14));
        let [a0, a2] = [Reg::A0, Reg::A2].map(Word::Integer);
        assert_eq!(first_words(&[F32, F32, F32], Passing::Standard), [f12, f14, a2]);
        assert_eq!(first_words(&[F32, F64, I32], Passing::Standard), [f12, f14, Word::Stack(16)]);
        assert_eq!(first_words(&[I32, F64], Passing::Standard), [a0, a2]);
        assert_eq!(first_words(&[F64, F64], Passing::Variadic), [a0, a2]);
    }

    #[test]
    fn separate_passing_leaves_the_stack_alone() {
        let parameters = [[I32, F64]; Passing::SEPARATE_REGISTERS].concat();
        assert!(!first_words(&parameters, Passing::Separate).iter().any(|word| matches!(word, Word::Stack(_))));
    }
}
