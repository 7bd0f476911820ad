//! What a call passes and gets back.

use crate::scalar::Type;

/// A function that returns a structure takes its address as a first `I32` parameter and returns that, as o32 has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// At a call, one for each argument, the unnamed ones too.
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
    pub passing: Passing,
}

impl Signature {
    pub fn of_scalars(parameters: &[Type], result: Option<Type>) -> Self {
        Self {
            parameters: parameters.iter().copied().map(Parameter::Scalar).collect(),
            result,
            passing: Passing::Standard,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    Scalar(Type),
    /// Bytes passed by value. The argument is their address, and the call makes the copy.
    Aggregate {
        size: u32,
        align: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// By the convention of the callee: o32, unless the program's own functions were given another.
    Standard,
    /// By o32, to a function with `...`.
    Variadic,
    /// Each `I32` and each `F64` in a register of its own and nothing on the stack, so that a tail call never moves
    /// `$sp`. Only the program's own code calls such a function, directly or through its address.
    Separate,
}

impl Passing {
    /// How many integers, and how many floats, [`Passing::Separate`] can take.
    pub const SEPARATE_REGISTERS: usize = 8;
}
