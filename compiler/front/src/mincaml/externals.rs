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

/// Checks the program's externals. This also solves the types that only the C function can tell, such as the type of a
/// result that is dropped.
pub fn check(source: Source, program: &Program, typing: &mut Typing, foreign: Foreign) -> Result<()> {
    let mut must_be_user_defined = Vec::new();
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
            // Another object file may define the name with the type that the program uses. Only the linker can tell.
            must_be_user_defined.extend((!agrees(&mut typing.types.clone(), ty, &signature)).then_some(name.as_str()));
            continue;
        }
        let [used_as] = typing.types.texts([ty]);
        if !agrees(&mut typing.types, ty, &signature) {
            let message =
                format!("`{name}` is used as `{used_as}`, but C's `{name}` is `{}`", signature_text(&signature));
            return Err(with_explanation(source.error(variable.span, message), &signature));
        }
    }
    if !must_be_user_defined.is_empty() {
        foreign.program.globals.assumptions.push(("own", must_be_user_defined.join(",")));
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
        && parameters.iter().zip(wanted).all(
            |(&given, wanted)| matches!(*wanted, Parameter::Scalar(wanted) if is_represented_as(types, given, wanted)),
        )
        && (*types.shape(result) == Shape::Unit
            || match signature.result {
                Some(wanted) => is_represented_as(types, result, wanted),
                None => types.unify(result, Types::UNIT).is_ok(),
            })
}

/// Returns true if a value of the MinCaml type `ty` is represented as the machine type that C wants.
fn is_represented_as(types: &mut Types, ty: TypeId, wanted: Type) -> bool {
    match wanted {
        Type::I32 => *types.shape(ty) != Shape::Float,
        Type::F64 => types.unify(ty, Types::FLOAT).is_ok(),
        Type::I64 | Type::F32 => false,
    }
}

/// Writes a C signature in the notation of MinCaml's types.
fn signature_text(signature: &Signature) -> String {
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

fn with_explanation(error: Diagnostic, signature: &Signature) -> Diagnostic {
    match signature.result {
        Some(Type::F64) => error.help("`truncate` turns a `float` into an `int`, and `float_of_int` does the opposite"),
        _ => error.note("here `int` stands for any word of C's, which may also be a `bool` or an array"),
    }
}
