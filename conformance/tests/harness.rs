//! The harness itself: what it passes, what it fails, and what it says.

use std::fs;
use std::time::Duration;

use mipskit_conformance::{TestOptions, TestResults, test};
use mipskit_driver::{Options, Shard};
use pretty_assertions::assert_eq;
use tempfile::TempDir;

const PRINTS_7: &str =
    "main: li $a0, 7\n li $v0, 1\n syscall\n li $a0, 10\n li $v0, 11\n syscall\n li $v0, 10\n syscall\n";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn run(folder: &TempDir, adjust: impl FnOnce(&mut TestOptions)) -> TestResults {
    let mut asked = TestOptions::default();
    adjust(&mut asked);
    test([folder.path()], &asked).unwrap()
}

/// `why` is empty for a case that is to pass.
#[track_caller]
fn check(files: &[(&str, &str)], why: &str) {
    let results = run(&folder(files), |_| ());
    assert_eq!(results.cases.len(), 1);
    let case = &results.cases[0];
    assert!(case.passed == why.is_empty() && case.message.contains(why), "wanted `{why}`, got `{}`", case.message);
}

#[test]
fn output_is_compared_exactly_but_for_windows_line_ends() {
    for (output, why) in
        [("7\n", ""), ("7\r\n", ""), ("\u{feff}7\r\n", ""), ("7", "only in line ends"), ("7 \n", "-7·"), ("8\n", "+7")]
    {
        check(&[("a.s", PRINTS_7), ("a.out", output)], why);
    }
}

#[test]
fn a_call_must_be_of_the_cases_own_function_and_each_wrong_one_is_named() {
    check(&[("a.c", "// test: call abs(-3) = 3\nint my_abs(int n) { return n; }\n")], "has no `abs`");
    let text = "// test: call same(1) = 2\n// test: call same(3) = 4\nint same(int n) { return n; }\n";
    check(&[("a.c", text)], "it returned 1\nsame(3): expected 4");
}

#[test]
fn a_failure_comes_with_the_warning_that_explains_it() {
    check(&[("a.s", &format!("li $s0, 1\n{PRINTS_7}")), ("a.out", "8\n")], "this code never runs");
}

#[test]
fn each_expectation_can_fail() {
    for (comment, why) in [
        ("exit 0", ""),
        ("exit 3", "expected exit status 3, but got 0"),
        ("instructions 8", ""),
        ("instructions 9", "expected 9 instructions, but counted 8"),
        ("cycles <= 99", ""),
        ("cycles <= 8", "expected at most 8 cycles"),
        ("error", "expected an error at line 1, but got exit status 0"),
        ("fault trap", "expected the fault `trap` at line 1"),
        ("violation heap", "expected the violation `heap` at line 1"),
        ("flags --max-instructions 3", "limit"),
        ("flags --cpu quantum", "`quantum`"),
        ("speed 3", "unknown expectation"),
    ] {
        check(&[("a.s", &format!("# test: {comment}\n{PRINTS_7}"))], why);
    }
}

#[test]
fn an_ending_must_be_of_its_kind_and_at_its_line() {
    check(&[("a.s", "main: nop\n lw $t0, 0($zero) # test: fault unmapped\n")], "");
    check(
        &[("a.s", "main: nop # test: fault unmapped\n lw $t0, 0($zero)\n")],
        "at line 1, but got the fault `unmapped`",
    );
    check(&[("a.s", "main: nop\n lw $t0, 0($zero) # test: fault trap\n")], "but got the fault `unmapped`");
    check(&[("a.s", "main: nop # test: error\n addd $t0\n")], "expected an error at line 1");
    check(&[("a.s", "main: li $s0, 1\n jr $ra\n")], "the violation `callee-saved`");
    check(&[("a.s", "# test: flags --no-deny\nmain: li $s0, 1\n jr $ra\n")], "");
}

#[test]
fn a_call_checks_the_result_the_arguments_and_the_convention() {
    let store = "f: sw $a1, 4($a0)\n lw $v0, 0($a0)\n jr $ra";
    for (call, body, why) in [
        ("f(1, 2, 3, 4, 5) = 5", "f: lw $v0, 16($sp)\n jr $ra", ""),
        ("f(1) = -2", "f: move $v0, $a0\n jr $ra", "f(1): expected -2, but it returned 1"),
        ("f([5, 0] -> [5, 9], 9) = 5", store, ""),
        ("f([5, 0] -> [5, 8], 9) = 5", store, "it holds [5, 9]"),
        ("f(\"abc\") = \"bc\"", "f: addiu $v0, $a0, 1\n jr $ra", ""),
        ("f(\"abc\") = \"bc\"", "f: li $v0, 0\n jr $ra", "the address 0x0"),
        ("f(0.1, 0.2) = 0.3", "f: add.d $f0, $f12, $f14\n jr $ra", ""),
        ("f(0.5f) = 1.5f", "f: add.s $f0, $f12, $f12\n jr $ra", "it returned 1.0f"),
        ("f(1) = 1", "f: move $s0, $a0\n move $v0, $s0\n jr $ra", "callee-saved"),
        ("f(1) = 1", "f: addu $v0, $a0, $t0\n jr $ra", "expected 1"),
        ("f(1) = 1", "f: li $v0, 10\n syscall", "never returned"),
        ("g(1) = 1", "f: jr $ra", "`g`"),
    ] {
        check(&[("a.s", &format!("# test: call {call}\n{body}\n"))], why);
    }
}

#[test]
fn a_call_of_c_takes_its_types_from_the_prototype() {
    let source = "static float mean(const short *a, int n) { float s = 0; for (int i = 0; i < n; i++) s += a[i]; return s / n; }";
    for (call, why) in
        [("mean([1, -4], 2) = -1.5", ""), ("mean([1, 3], 2) = 2", ""), ("mean([1]) = 1", "takes 2 arguments")]
    {
        check(&[("a.c", &format!("// test: call {call}\n{source}\n"))], why);
    }
}

#[test]
fn a_companion_is_part_of_its_case() {
    check(&[("a.s", "# test: with b.s\n# test: call f() = 4\n"), ("b.s", "f: li $v0, 4\n jr $ra\n")], "");
}

#[test]
fn runaway_cases_leave_the_others_alone() {
    let hungry = "main: li $a0, 0x1000000\n li $v0, 9\n syscall\n j main\n";
    let loud = "main: li $a0, 65\n li $v0, 11\n syscall\n j main\n";
    let cases = folder(&[
        ("a.s", "main: j main\n"),
        ("b.s", hungry),
        ("c.s", loud),
        ("d.s", "main: jal main\n"),
        ("e.s", PRINTS_7),
    ]);
    let results = run(&cases, |asked| asked.options = Options::new().flags(["--max-instructions=99999"]).unwrap());
    assert_eq!(results.cases.iter().map(|case| case.passed).collect::<Vec<_>>(), [false, false, false, false, true]);
}

#[test]
fn blessing_writes_only_the_output_of_a_right_ending() {
    let cases = folder(&[("a.s", PRINTS_7), ("b.s", &format!("# test: exit 1\n{PRINTS_7}")), ("b.out", "old")]);
    assert_eq!(run(&cases, |asked| asked.bless = true).failed, 1);
    assert_eq!(["a.out", "b.out"].map(|name| fs::read_to_string(cases.path().join(name)).unwrap()), ["7\n", "old"]);
}

#[test]
fn shards_share_out_the_cases() {
    let cases = folder(&[("a.s", PRINTS_7), ("b.s", PRINTS_7), ("c.s", PRINTS_7)]);
    let names = |shard| run(&cases, |asked| asked.shard = shard).cases.into_iter().map(|case| case.name);
    let mut together: Vec<_> = (1..=4).flat_map(|part| names(Shard::new(part, 4).unwrap())).collect();
    together.sort();
    assert_eq!(together, names(Shard::WHOLE).collect::<Vec<_>>());
}

#[test]
fn finding_no_case_is_an_error() {
    let error = test([folder(&[("notes.txt", "")]).path()], &TestOptions::default()).unwrap_err();
    assert!(error.to_string().contains("found no case"));
}

#[test]
fn the_matrix_leaves_alone_what_a_case_has_chosen() {
    let cases = folder(&[("a.c", "// test: flags -O1 --allocator briggs\nint main(void) { return 0; }\n")]);
    let variants: Vec<_> =
        run(&cases, |asked| asked.matrix = true).cases.into_iter().map(|case| case.variant).collect();
    assert_eq!(
        variants,
        ["", "--regs=4 --float-regs=4", "--backend=accumulator", "--backend=stack", "--backend=stack:4"]
    );
}

#[test]
fn names_and_output_stay_text_in_junit() {
    let results = run(&folder(&[("a&'b.s", PRINTS_7), ("a&'b.out", "]]></failure>\u{1}\n")]), |_| ());
    let xml = results.to_junit();
    assert_eq!(xml.matches("</failure>").count(), 1);
    assert!(xml.contains("a&amp;") && !xml.contains('\u{1}'), "{xml}");
}

#[cfg(unix)]
#[test]
fn a_foreign_compiler_gets_file_names_as_arguments_and_a_time_limit() {
    let cases = folder(&[("a; $(b) {output}.lang", PRINTS_7), ("a; $(b) {output}.out", "7\n")]);
    for (command, why) in [
        ("cp {input} {output}", ""),
        ("cat", ""),
        ("false {input} {output}", "exited with status 1"),
        ("true {input} {output}", "did not write"),
        ("./no-such-compiler", "could not be started"),
        ("sleep 1000", "did not finish"),
    ] {
        let results = run(&cases, |asked| {
            asked.compiler = Some(command.into());
            asked.compiler_timeout = Duration::from_secs(if command.starts_with("sleep") { 0 } else { 60 });
        });
        let case = &results.cases[0];
        assert!(case.passed == why.is_empty() && case.message.contains(why), "{command}: {}", case.message);
    }
}
