//! The verifier must find each way of keeping a stray address while MinCaml's collector may run.

use mipskit_compiler::opt;
use mipskit_compiler::options::Options;
use mipskit_compiler::tac::{self, Program};

use super::parsed;

fn program(quality: &str, body: &str) -> Program {
    parsed(&format!("function f(a, i) {quality}\n k = i << 2\n{}\nend\n", body.replace("; ", "\n")))
}

fn is_sound(quality: &str, body: &str) -> bool {
    let function = &mut program(quality, body).functions[0];
    tac::ssa::construct(function);
    tac::verify_ssa(function).inspect_err(|flaw| assert!(flaw.message.contains("collector"), "{flaw:?}")).is_ok()
}

const UNSOUND: [&str; 6] = [
    "p = a + k; call g(); x = p[8]; return x",
    "p = a - 8; call g(); q = p + k; x = q[0]; return x",
    "p = a + k; call g(); q = i ? p : a; q[4] = 1; return 0",
    "b = call g(); p = b + k; if i goto L; call g(); L:; x = p[-4]; return x",
    "b = a[0]; p = b + k; L:; call g(); x = p[0]; p = p + 4; if x goto L; return 0",
    "p = a + k; call g(); L:; x = p[0]; p = p + 4; if x goto L; return 0",
];

#[test]
fn a_stray_address_may_not_wait_across_a_call() {
    for body in UNSOUND {
        assert!(!is_sound("collected", body), "{body}");
        assert!(is_sound("", body), "{body}");
    }
}

#[test]
fn references_elements_and_numbers_may() {
    for body in [
        "call g(); x = a[8]; return x",
        "p = a + k; call g(); x = p[0]; return x",
        "p = a + k; x = p[4]; call g(); p[0] = x; return 0",
        "j = i + 1; call g(); k = j << 2; p = a + k; x = p[4]; return x",
        "call g(); p = a + k; L:; x = p[4]; p = p + 4; if x goto L; call g(); return 0",
    ] {
        assert!(is_sound("collected", body), "{body}");
    }
}

#[test]
fn a_file_that_has_stray_addresses_of_its_own_still_compiles() {
    for body in UNSOUND {
        let mut program = program("collected", body);
        opt::run(&mut program, &Options { verify: true, ..Options::default() });
        assert!(program.functions[0].came_with_strays, "{body}");
    }
}

#[test]
fn the_optimiser_does_not_share_a_stray_address_between_the_two_sides_of_a_call() {
    let load = |offset: i32| format!("j = i + {offset}; k = j << 2; p = a + k; x = p[0]");
    let mut program = program("collected", &format!("{}; call g(x); {}; return x", load(1), load(2)));
    opt::run(&mut program, &Options::default());
    assert!(!program.functions[0].came_with_strays);
    tac::verify_ssa(&program.functions[0]).unwrap();
}
