//! The optimiser.

use crate::options::Options;
use crate::tac::{self, Program};

/// Leaves every function in SSA form, at every level.
pub fn run(program: &mut Program, options: &Options) {
    for function in &mut program.functions {
        tac::ssa::construct(function);
        if options.verify {
            tac::verify_ssa(function).expect("construction gives SSA form");
        }
    }
}

/// The name of each pass that can be turned off, and what it does.
pub const PASSES: &[(&str, &str)] = &[];
