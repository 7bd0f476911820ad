//! Tests of single passes and rules. The random programs that test all passes together are in `driver/tests/random`.

mod collector;
mod passes;
mod termination;

use mipskit_compiler::tac::{self, Program};

fn parsed(text: &str) -> Program {
    let (mut program, mut diagnostics) = (Program::default(), Vec::new());
    tac::parse(&mut program, "test.tac", text.as_bytes(), &mut diagnostics);
    assert!(diagnostics.is_empty(), "{diagnostics:?} in\n{text}");
    program
}
