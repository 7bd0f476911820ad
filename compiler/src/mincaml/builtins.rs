//! The external functions whose types are known, as OCaml has them. Any other external's type is inferred from its use.

use super::types::{TypeId, Types};
use crate::scalar::{Type, UnaryOp};

pub struct Builtin {
    pub parameters: &'static [TypeId],
    pub result: TypeId,
    pub meaning: Meaning,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Operator(UnaryOp),
    /// The C library's function of the same name.
    Library,
    /// The library's function of the same name after `__mincaml_`.
    Runtime,
}

pub fn find(name: &str) -> Option<Builtin> {
    const UNIT: TypeId = Types::UNIT;
    const INT: TypeId = Types::INT;
    const FLOAT: TypeId = Types::FLOAT;
    let (parameters, result, meaning): (&[TypeId], _, _) = match name {
        "float_of_int" | "float" => (&[INT], FLOAT, Meaning::Operator(UnaryOp::Convert(Type::F64))),
        "int_of_float" | "truncate" => (&[FLOAT], INT, Meaning::Operator(UnaryOp::Convert(Type::I32))),
        "abs_float" => (&[FLOAT], FLOAT, Meaning::Operator(UnaryOp::Abs)),
        "sqrt" => (&[FLOAT], FLOAT, Meaning::Operator(UnaryOp::Sqrt)),
        "floor" | "ceil" | "exp" | "log" | "log10" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh"
        | "cosh" | "tanh" => (&[FLOAT], FLOAT, Meaning::Library),
        "atan2" | "hypot" | "pow" => (&[FLOAT, FLOAT], FLOAT, Meaning::Library),
        "abs" => (&[INT], INT, Meaning::Library),
        "print_int" | "print_byte" | "prerr_int" | "prerr_byte" => (&[INT], UNIT, Meaning::Runtime),
        "print_float" | "prerr_float" => (&[FLOAT], UNIT, Meaning::Runtime),
        "print_newline" | "prerr_newline" => (&[UNIT], UNIT, Meaning::Runtime),
        "read_int" => (&[UNIT], INT, Meaning::Runtime),
        "read_float" => (&[UNIT], FLOAT, Meaning::Runtime),
        _ => return None,
    };
    Some(Builtin { parameters, result, meaning })
}
