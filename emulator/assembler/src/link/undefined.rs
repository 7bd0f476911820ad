//! SPIM runs a program that has undefined labels, and stops only at an instruction that names one.

use rustc_hash::FxHashSet;

use super::layout::LinkerSymbol;
use crate::object::{Definition, ObjectSymbol};
use crate::relocation::{RelocationKind, write_word};
use crate::{LinkOptions, Object};

/// The `break` that takes the place of such an instruction. No program has a use for its code, which is all ones.
pub const UNDEFINED_LABEL_TRAP: u32 = 0x03ff_ffcd;

/// Replaces each instruction that names an undefined label with a trap. In data, such a label is 0.
pub fn trap_undefined(objects: &mut [Object], options: &LinkOptions) {
    let is_visible = |symbol: &&ObjectSymbol| {
        let is_root = matches!(&*symbol.name, "main" | "__start") || options.keep.contains(&symbol.name);
        symbol.is_exported() || is_root && symbol.definition != Definition::Undefined
    };
    let symbols = objects.iter().flat_map(|object| &object.symbols);
    let defined: FxHashSet<String> = symbols.filter(is_visible).map(|symbol| symbol.name.clone()).collect();
    for Object { sections, symbols, .. } in objects {
        for section in sections {
            section.relocations.retain(|relocation| {
                let ObjectSymbol { name, definition, .. } = &symbols[relocation.symbol as usize];
                let is_known = *definition != Definition::Undefined
                    || defined.contains(name)
                    || LinkerSymbol::named(name).is_some();
                if !is_known && relocation.kind != RelocationKind::Word {
                    write_word(&mut section.bytes, relocation.offset, UNDEFINED_LABEL_TRAP);
                }
                is_known
            });
        }
    }
}
