//! The built-in external functions, which have the same types as in OCaml. The type of any other external is inferred
//! from its uses.

use super::types::{TypeId, Types};
use crate::scalar::{Type, UnaryOp};

pub struct Builtin {
    pub parameters: &'static [TypeId],
    pub result: TypeId,
    pub implementation: Implementation,
}

/// How a call of a built-in function is compiled.
#[derive(Clone, Copy)]
pub enum Implementation {
    Operator(UnaryOp),
    /// It calls the C library's function of the same name.
    Library,
    /// It calls the runtime's function whose name is `__mincaml_` followed by this name.
    Runtime,
}

pub fn find(name: &str) -> Option<Builtin> {
    const UNIT: TypeId = Types::UNIT;
    const INT: TypeId = Types::INT;
    const FLOAT: TypeId = Types::FLOAT;
    let (parameters, result, implementation): (&[TypeId], _, _) = match name {
        "float_of_int" | "float" => (&[INT], FLOAT, Implementation::Operator(UnaryOp::Convert(Type::F64))),
        "int_of_float" | "truncate" => (&[FLOAT], INT, Implementation::Operator(UnaryOp::Convert(Type::I32))),
        "abs_float" => (&[FLOAT], FLOAT, Implementation::Operator(UnaryOp::Abs)),
        "sqrt" => (&[FLOAT], FLOAT, Implementation::Operator(UnaryOp::Sqrt)),
        "floor" | "ceil" | "exp" | "log" | "log10" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh"
        | "cosh" | "tanh" => (&[FLOAT], FLOAT, Implementation::Library),
        "atan2" | "hypot" | "pow" => (&[FLOAT, FLOAT], FLOAT, Implementation::Library),
        "abs" => (&[INT], INT, Implementation::Library),
        "print_int" | "print_byte" | "prerr_int" | "prerr_byte" => (&[INT], UNIT, Implementation::Runtime),
        "print_float" | "prerr_float" => (&[FLOAT], UNIT, Implementation::Runtime),
        "print_newline" | "prerr_newline" => (&[UNIT], UNIT, Implementation::Runtime),
        "read_int" => (&[UNIT], INT, Implementation::Runtime),
        "read_float" => (&[UNIT], FLOAT, Implementation::Runtime),
        _ => return None,
    };
    Some(Builtin { parameters, result, implementation })
}
