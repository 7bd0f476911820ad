//! Describes the parameters and the result of each function, so that a unit test can call it from outside the program.

use crate::pipeline::Compiler;
use crate::program::{Encoding, Globals, Signature, SourceType, TypeId};
use crate::scalar::Width;

#[derive(Clone, Debug)]
pub struct Prototype {
    pub signature: Signature,
    /// For each parameter, the scalar type that it leads to through any pointers and arrays, if the source tells.
    pub elements: Vec<Option<Width>>,
    pub result_elements: Option<Width>,
}

impl Compiler<'_> {
    /// Returns the prototype of each function that the program defines. Element types are known only if
    /// [`crate::options::Options::debug`] is set.
    pub fn prototypes(&mut self) -> Option<Vec<(String, Prototype)>> {
        let program = self.on_large_stack(Self::lowered)?;
        let globals = &program.globals;
        let described = program.functions.iter().map(|function| {
            let (result, parameters) = match function.attributes.source_type.map(|ty| &globals.types[ty]) {
                Some(SourceType::Function { result, parameters, .. }) => (*result, &parameters[..]),
                _ => (None, &[][..]),
            };
            let elements = parameters.iter().map(|&ty| scalar_within(globals, ty)).collect();
            let result_elements = result.and_then(|ty| scalar_within(globals, ty));
            let prototype = Prototype { signature: function.signature.clone(), elements, result_elements };
            (globals.symbols[function.symbol].name().to_owned(), prototype)
        });
        Some(described.collect())
    }
}

fn scalar_within(globals: &Globals, ty: TypeId) -> Option<Width> {
    match globals.types[ty] {
        SourceType::Pointer(inner) | SourceType::Const(inner) | SourceType::Volatile(inner) => {
            scalar_within(globals, inner?)
        }
        SourceType::Typedef { target, .. } => scalar_within(globals, target?),
        SourceType::Array { element, .. } | SourceType::VariableArray { element } => scalar_within(globals, element),
        SourceType::Enum { size, .. } => width(size, Encoding::Signed),
        SourceType::Base { size, encoding, .. } => width(size, encoding),
        SourceType::Record { .. } | SourceType::Function { .. } => None,
    }
}

fn width(size: u32, encoding: Encoding) -> Option<Width> {
    let signed = matches!(encoding, Encoding::Signed | Encoding::SignedChar);
    Some(match (size, encoding) {
        (4, Encoding::Float) => Width::F32,
        (8, Encoding::Float) => Width::F64,
        (1, _) if signed => Width::I8,
        (1, _) => Width::U8,
        (2, _) if signed => Width::I16,
        (2, _) => Width::U16,
        (4, _) => Width::I32,
        (8, _) => Width::I64,
        _ => return None,
    })
}
