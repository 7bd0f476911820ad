//! The signature of a function: what a call passes and what it gets back.

use crate::scalar::Type;

/// The parameters and the result of a function or a call. As in o32, a function that returns a structure takes the
/// structure's address as a first `I32` parameter, and returns that address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// At a call there is one parameter for each argument, including the unnamed arguments of a variadic function.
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

/// How the arguments are passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// The callee's convention is used. That is o32, unless the program's own functions were given another.
    Standard,
    /// The callee is declared with `...`, and o32 is used.
    Variadic,
    /// Each `I32` and each `F64` goes in a register of its own and nothing goes on the stack, so that a tail call never
    /// moves `$sp`. Only the program's own code calls such a function, directly or through its address.
    Separate,
}

impl Passing {
    /// [`Passing::Separate`] can take this many integers, and this many floats.
    pub const SEPARATE_REGISTERS: usize = 8;
}
