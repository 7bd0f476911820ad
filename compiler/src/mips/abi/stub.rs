//! The o32 entry to a function that follows another convention.
//!
//! The stub keeps what o32 promises to keep and the body does not, moves each word of the arguments to its new place,
//! calls the body, and moves the result back. A word that changes registers goes by way of the stub's frame, so no move
//! can overwrite the source of another.

use mipskit_isa::{Convention, FReg, Reg};

use super::{Argument, Placement, Word};
use crate::mips::text::{Assembly, Header};
use crate::program::{Location, Signature, SymbolId};

/// Neither of these two registers carries an o32 argument or result.
const SCRATCH: Reg = Reg::T0;
const CALLERS_STACK: Reg = Reg::T1;

/// `convention` must be one whose `$sp` points at the last word used, with no control link.
pub fn write_stub(
    out: &mut Assembly,
    symbol: SymbolId,
    signature: &Signature,
    convention: &Convention,
    location: Location,
) {
    let o32 = Convention::o32();
    let (outer, inner) = (Placement::of(signature, &o32), Placement::of(signature, convention));
    let arguments = moves(&outer.parameters, &inner.parameters);
    let results = moves(inner.result.as_slice(), outer.result.as_slice());

    let staging = inner.stack_bytes.max(super::HOME_BYTES);
    let in_transit = arguments.iter().filter(|(_, to)| !matches!(to, Word::Stack(_))).count().max(results.len());
    let first_saved = (staging + 4 * in_transit as u32).next_multiple_of(8);
    let floats = o32.float_saved.iter().filter(|&&register| !convention.is_float_saved(register));
    let floats: Vec<(&FReg, u32)> = floats.zip((first_saved..).step_by(8)).collect();
    let integers = o32.saved.iter().filter(|&&register| !convention.is_saved(register)).chain(&[Reg::RA]);
    let integers: Vec<(&Reg, u32)> = integers.zip((first_saved + 8 * floats.len() as u32..).step_by(4)).collect();
    let old_stack = integers[integers.len() - 1].1 + 4;

    let header = Header { symbol, is_body: false, convention: &o32.name, marks: &[], location };
    out.begin_function(&header);
    out.allow_macros(true);
    out.instruction("move", format_args!("{CALLERS_STACK}, $sp"));
    out.instruction("addu", format_args!("$sp, $sp, -{}", (old_stack + 4).next_multiple_of(8)));
    if convention.alignment > o32.alignment {
        out.instruction("li", format_args!("{SCRATCH}, -{}", convention.alignment));
        out.instruction("and", format_args!("$sp, $sp, {SCRATCH}"));
    }
    out.instruction("sw", format_args!("{CALLERS_STACK}, {old_stack}($sp)"));
    let access_saved = |out: &mut Assembly, float, integer| {
        floats.iter().for_each(|(register, offset)| out.instruction(float, format_args!("{register}, {offset}($sp)")));
        for (register, offset) in &integers {
            out.instruction(integer, format_args!("{register}, {offset}($sp)"));
        }
    };
    access_saved(out, "sdc1", "sw");
    write_moves(out, &arguments, CALLERS_STACK, staging);
    let body = out.body_name(symbol);
    out.jump("jal", body);
    if inner.popped != 0 {
        out.instruction("addu", format_args!("$sp, $sp, -{}", inner.popped));
    }
    write_moves(out, &results, Reg::SP, staging);
    access_saved(out, "ldc1", "lw");
    out.instruction("lw", format_args!("$sp, {old_stack}($sp)"));
    out.jump("jr", Reg::RA);
    out.end_function(&header);
}

/// Lists the words that are not already in the right register.
fn moves(from: &[Argument], to: &[Argument]) -> Vec<(Word, Word)> {
    let pairs = from.iter().flat_map(Argument::words).zip(to.iter().flat_map(Argument::words));
    pairs.filter(|(from, to)| from != to || matches!(from, Word::Stack(_))).collect()
}

fn write_moves(out: &mut Assembly, moves: &[(Word, Word)], source_base: Reg, staging: u32) {
    let mut staged = Vec::new();
    // Registers are emptied first, since the scratch register may be one of them.
    let from_stack = |&&(from, _): &&(Word, Word)| matches!(from, Word::Stack(_));
    for &(from, to) in moves.iter().filter(|pair| !from_stack(pair)).chain(moves.iter().filter(from_stack)) {
        let offset = if let Word::Stack(offset) = to {
            offset
        } else {
            staged.push(to);
            staging + 4 * (staged.len() as u32 - 1)
        };
        match from {
            Word::Integer(register) => out.instruction("sw", format_args!("{register}, {offset}($sp)")),
            Word::Float(register) => out.instruction("swc1", format_args!("{register}, {offset}($sp)")),
            Word::Stack(source) => {
                out.instruction("lw", format_args!("{SCRATCH}, {source}({source_base})"));
                out.instruction("sw", format_args!("{SCRATCH}, {offset}($sp)"));
            }
        }
    }
    for (to, offset) in staged.into_iter().zip((staging..).step_by(4)) {
        match to {
            Word::Integer(register) => out.instruction("lw", format_args!("{register}, {offset}($sp)")),
            Word::Float(register) => out.instruction("lwc1", format_args!("{register}, {offset}($sp)")),
            Word::Stack(_) => unreachable!("only registers are staged"),
        }
    }
}
