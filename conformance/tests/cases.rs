//! Runs our own cases through the harness.

use std::path::Path;

use mipskit_conformance::{TestOptions, TestResults, test};
use mipskit_driver::Options;
use pretty_assertions::assert_eq;

fn check(folders: &[&str], flags: &[&str], matrix: bool) -> TestResults {
    let mut asked = TestOptions::default();
    asked.options = Options::new().flags(["--verify"].iter().chain(flags)).unwrap();
    asked.matrix = matrix;
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let results = test(folders.iter().map(|folder| root.join(folder)), &asked).unwrap();
    let failed: Vec<_> = results.cases.iter().filter(|case| !case.passed).collect();
    for case in &failed {
        println!("FAIL {}\n{}\nrepeat with: {}\n", case.title(), case.message, case.command);
    }
    if let Some((case, (expected, actual))) = failed.iter().find_map(|case| Some((case, case.outputs.as_ref()?))) {
        assert_eq!(expected, actual, "the output of {}", case.title());
    }
    assert_eq!(failed.iter().map(|case| case.title()).collect::<Vec<_>>(), [""; 0]);
    results
}

#[test]
fn every_case_passes() {
    check(&["conformance/cases", "benches/programs"], &[], false);
}

#[test]
fn every_engine_gives_the_timing_cases_their_counts() {
    for engine in ["scoreboard", "interpreter", "jit"] {
        check(&["conformance/cases/timing"], &["--engine", engine], false);
    }
}

#[test]
fn the_benchmarks_run_without_optimisation() {
    check(&["benches/programs"], &["-O0", "--check=calls"], false);
}

#[test]
fn calls_keep_the_convention_however_they_are_compiled() {
    check(&["conformance/cases/calls", "conformance/cases/convention"], &[], true);
}

#[test]
fn each_scoping_method_works_on_each_kind_of_back_end() {
    for backend in ["registers", "accumulator"] {
        for (nonlocal, dynamic) in
            [("chain", "shallow"), ("chain", "deep"), ("display", "shallow"), ("display", "deep")]
        {
            check(
                &["conformance/cases/scope"],
                &["--backend", backend, "--nonlocal", nonlocal, "--dynamic", dynamic],
                false,
            );
        }
    }
}

#[test]
fn each_back_end_passes_the_c_suite_in_fewer_cycles_than_the_one_before() {
    let cycles = ["stack", "accumulator", "stack:4", "registers"].map(|backend| {
        let results = check(&["conformance/cases/c", "examples/methods"], &["--backend", backend], false);
        results.cases.iter().map(|case| case.cycles).sum::<u64>()
    });
    assert!(cycles.is_sorted_by(|earlier, later| earlier > later), "{cycles:?}");
}
