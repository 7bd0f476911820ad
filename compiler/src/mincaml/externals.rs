//! Checks each external against the C function of its name. An external's type is inferred from its uses, and a call
//! with the wrong types would pass and fetch its values in the wrong registers.

use mipskit_diagnostics::Diagnostic;

use super::infer::Typing;
use super::syntax::{Program, VariableKind};
use super::types::{Shape, TypeId, Types};
use super::{Result, Source, builtins};
use crate::options::Sight;
use crate::program::{Parameter, Passing, Signature};
use crate::scalar::Type;
use crate::tree;

/// The C functions that an external may name.
pub struct Foreign<'a> {
    pub program: &'a mut tree::Program,
    /// Gives the signature of a function that the library's headers declare.
    pub library: &'a dyn Fn(&str) -> Option<Signature>,
    pub sight: Sight,
}

/// Also solves the types that only the C function can tell, such as that of a result that is dropped.
pub fn check(source: Source, program: &Program, typing: &mut Typing, foreign: Foreign) -> Result<()> {
    let mut not_the_librarys = Vec::new();
    for (id, variable) in program.variables.iter().filter(|(_, variable)| variable.kind == VariableKind::External) {
        let (name, ty) = (&variable.name, typing.of_variable[id]);
        let is_importable = matches!(typing.types.shape(ty), Shape::Function(..) | Shape::Array(_));
        if builtins::find(name).is_some() || !is_importable {
            continue;
        }
        let symbols = &foreign.program.globals.symbols;
        let own = symbols.external_named(name).filter(|&symbol| symbols[symbol].defined.is_some());
        let signature = match own {
            Some(own) => foreign.program.functions.iter().find(|it| it.symbol == own).map(|it| it.signature.clone()),
            None => (foreign.library)(name),
        };
        let Some(signature) = signature else { continue };
        if own.is_none() && foreign.sight != Sight::Whole {
            // Another part may define the name as the program uses it. Only the linker can tell.
            not_the_librarys.extend((!agrees(&mut typing.types.clone(), ty, &signature)).then_some(name.as_str()));
            continue;
        }
        let [used_as] = typing.types.texts([ty]);
        if !agrees(&mut typing.types, ty, &signature) {
            let message = format!("`{name}` is used as `{used_as}`, but C's `{name}` is `{}`", spelled(&signature));
            return Err(explained(source.error(variable.span, message), &signature));
        }
    }
    if !not_the_librarys.is_empty() {
        foreign.program.globals.assumptions.push(("own", not_the_librarys.join(",")));
    }
    Ok(())
}

fn agrees(types: &mut Types, ty: TypeId, signature: &Signature) -> bool {
    let Shape::Function(mut parameters, result) = types.shape(ty).clone() else { return false };
    parameters.retain(|&parameter| *types.shape(parameter) != Shape::Unit);
    let wanted = &signature.parameters;
    let is_variadic = signature.passing == Passing::Variadic;
    // A variadic function takes even a leading double in integer registers.
    let starts_with_float = wanted.first() == Some(&Parameter::Scalar(Type::F64));
    let counts_agree = if is_variadic {
        parameters.len() >= wanted.len() && !starts_with_float
    } else {
        parameters.len() == wanted.len()
    };
    counts_agree
        && parameters
            .iter()
            .zip(wanted)
            .all(|(&given, wanted)| matches!(*wanted, Parameter::Scalar(wanted) if holds(types, given, wanted)))
        && (*types.shape(result) == Shape::Unit
            || match signature.result {
                Some(wanted) => holds(types, result, wanted),
                None => types.unify(result, Types::UNIT).is_ok(),
            })
}

/// Whether a value of MinCaml's type is the machine value that C wants.
fn holds(types: &mut Types, ty: TypeId, wanted: Type) -> bool {
    match wanted {
        Type::I32 => *types.shape(ty) != Shape::Float,
        Type::F64 => types.unify(ty, Types::FLOAT).is_ok(),
        Type::I64 | Type::F32 => false,
    }
}

fn spelled(signature: &Signature) -> String {
    let scalar = |ty| match ty {
        Type::I32 => "int",
        Type::F64 => "float",
        Type::I64 => "long long",
        Type::F32 => "single-precision float",
    };
    let parameter = |parameter: &Parameter| if let Parameter::Scalar(ty) = *parameter { scalar(ty) } else { "struct" };
    let mut words: Vec<&str> = signature.parameters.iter().map(parameter).collect();
    words.extend(words.is_empty().then_some("unit"));
    words.push(signature.result.map_or("unit", scalar));
    words.join(" -> ")
}

fn explained(error: Diagnostic, signature: &Signature) -> Diagnostic {
    match signature.result {
        Some(Type::F64) => error.help("`truncate` turns a `float` into an `int`, and `float_of_int` does the opposite"),
        _ => error.note("here `int` stands for any word of C's, which may also be a `bool` or an array"),
    }
}
