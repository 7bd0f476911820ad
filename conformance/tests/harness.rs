//! Tests the harness itself: what it passes, what it fails, and what it says.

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

/// Runs one case, whose failure must say `why`. An empty `why` means that the case must pass.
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
        check(&[("a.s", &format!("# test: {comment}\n{PRINTS_7}")), ("a.out", "7\n")], why);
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
        ("f(1) = 2", "f: jr $ra", "expected 2, but it returned without putting a result in $v0"),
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
        ("e.out", "7\n"),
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
    let results = run(&folder(&[("a&'b.s", PRINTS_7), ("a&'b.out", "]]></failure>\u{1}\u{ffff}\n")]), |_| ());
    let xml = results.to_junit();
    assert_eq!(xml.matches("</failure>").count(), 1);
    assert!(xml.contains("a&amp;") && !xml.contains(['\u{1}', '\u{ffff}']), "{xml}");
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
        ("yes", "wrote more than"),
        ("ln -s {input} {output}", "did not write"),
    ] {
        let results = run(&cases, |asked| {
            asked.compiler = Some(command.into());
            asked.compiler_timeout = Duration::from_secs(if command.starts_with("sleep") { 0 } else { 60 });
        });
        let case = &results.cases[0];
        assert!(case.passed == why.is_empty() && case.message.contains(why), "{command}: {}", case.message);
    }
}

#[test]
fn nothing_passes_without_being_judged() {
    check(&[("a.s", PRINTS_7)], "--bless");
    check(&[("a.s", &format!("# test: flags -O1\n{PRINTS_7}"))], "--bless");
    check(&[("a.s", &format!("# test: exit 0\n{PRINTS_7}"))], "");
    for name in ["sum.out", "Sum.OUT", "Sum.out.txt", "Sum.s.out", "Sum.expected"] {
        check(&[("Sum.s", PRINTS_7), (name, "7\n")], "");
        check(&[("Sum.s", PRINTS_7), (name, "8\n")], "the output differs");
    }
    let results = run(&folder(&[("a.s", "main: jr $ra\n"), ("b.out", "7\n"), ("nohup.out", "")]), |_| ());
    assert_eq!((results.passed, results.failed), (1, 1));
    assert!(results.cases[1].name.ends_with("b.out") && results.cases[1].message.contains("belongs to no case"));
}

#[test]
fn sources_input_and_output_may_be_utf16() {
    let cases = folder(&[]);
    let echo = "main: li $v0, 5\n syscall\n move $a0, $v0\n li $v0, 1\n syscall\n jr $ra # test: exit 0\n";
    for (name, text) in [("a.s", echo), ("a.in", "42\r\n"), ("a.out", "42")] {
        let bytes: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        fs::write(cases.path().join(name), bytes).unwrap();
    }
    assert_eq!(run(&cases, |_| ()).cases[0].message, "");
}

#[test]
fn skip_xfail_and_the_text_of_an_error() {
    let results = run(&folder(&[("a.s", "# test: skip later\nrubbish\n")]), |_| ());
    assert_eq!((results.passed, results.failed, results.skipped), (0, 0, 1));
    assert!(results.to_junit().contains("<skipped"));
    assert!(run(&folder(&[("a.s", "# test: xfail a bug\nmain: break\n")]), |_| ()).cases[0].passed);
    check(&[("a.s", "# test: xfail a bug\nmain: jr $ra\n")], "remove that comment");
    check(&[("a.s", "main: addd $t0 # test: error unknown instruction\n")], "");
    check(&[("a.s", "main: addd $t0 # test: error too large\n")], "to say `too large`");
}

#[test]
fn a_case_has_one_report_and_one_set_of_limits() {
    let spin = "f: addi $a0, $a0, -1\n bgtz $a0, f\n jr $ra\n";
    let cases = folder(&[("a.s", &format!("# test: call f(100)\n# test: call f(10)\n# test: call f(1)\n{spin}"))]);
    let with_limit = |limit| {
        let flags = [format!("--max-instructions={limit}")];
        run(&cases, |asked| asked.options = Options::new().flags(flags).unwrap()).cases.remove(0)
    };
    let case = with_limit(230);
    assert!(case.passed, "{}", case.message);
    assert_eq!((case.instructions, case.report.unwrap().instructions), (225, 225));
    let case = with_limit(210);
    assert!(case.message.starts_with("f(100): the run reached a limit") && !case.message.contains("f(10):"));
}

#[test]
fn a_missing_function_fails_only_its_own_calls() {
    let text = "# test: call g() = 1\n# test: call f() = 1\nf: li $v0, 1\n jr $ra\n";
    let case = run(&folder(&[("a.s", text)]), |_| ()).cases.remove(0);
    assert!(case.message.starts_with("g(): ") && !case.message.contains("f()"), "{}", case.message);
    assert_eq!(case.instructions, 2);
}

#[test]
fn registers_and_labels_are_set_and_expected() {
    let data = "\n.data\ntable: .word 0, 0\nflags: .byte 1, 2, 3\nname: .space 8\nratio: .float 0.5\n";
    let swap = "f: lw $t0, 0($a0)\n lw $v1, 4($a0)\n sw $v1, 0($a0)\n sw $t0, 4($a0)\n jr $ra";
    for (comments, body, why) in [
        ("call f(table)|set table = [1, 2]|expect table = [2, 1]|expect $v1 = 2", swap, ""),
        ("call f(table)|set table = [1, 2]|expect table = [1, 2]", swap, "`table` to hold [1, 2], but it holds [2, 1]"),
        ("call f(table -> [0, 0])|expect $v1 = 9", swap, "expected $v1 to hold 9, but it holds 0"),
        ("call f(table)|set table = [1, 2, 3, 4, 5]", swap, "has 8 bytes"),
        ("call f(tabel)", swap, "`tabel`"),
        ("set table = [1, 2]|call f(table)", swap, "write it below the call"),
        ("call f(table+4) = table+8", "f: addi $v0, $a0, 4\n jr $ra", ""),
        ("call f()|expect flags = [1, 2, 3]|expect ratio = 0.5", "f: jr $ra", ""),
        ("call f()|expect flags = [1, 2, 4]", "f: jr $ra", "holds [1, 2, 3]"),
        ("call f() = 98|set name = \"ab\"|expect name = \"ab\"", "f: lb $v0, name+1\n jr $ra", ""),
        ("call f() = 5|set $s0 = 5", "f: move $v0, $s0\n jr $ra", ""),
        ("set $t0 = 4|expect $t1 = 8|expect table = 8", "main: add $t1, $t0, $t0\n sw $t1, table\n jr $ra", ""),
        ("set $t0 = 4|expect $t1 = 9", "main: add $t1, $t0, $t0\n li $v0, 10\n syscall", "holds 8"),
        ("args a \"b c\"|expect $t0 = 3|expect $t1 = \"b c\"", "main: move $t0, $a0\n lw $t1, 8($a1)\n jr $ra", ""),
    ] {
        let comments: String = comments.split('|').map(|comment| format!("# test: {comment}\n")).collect();
        check(&[("a.s", &format!("{comments}{body}{data}"))], why);
    }
}

#[test]
fn bytes_half_words_and_structures_are_arguments() {
    for (call, body, why) in [
        ("f(byte[1, -2, 3]) = -2", "lb $v0, 1($a0)", ""),
        ("f(half[1, 2] -> [1, 0])", "sh $zero, 2($a0)", ""),
        ("f(byte[1, 2]) = 0", "lb $v0, 2($a0)", "overrun"),
        ("f(byte[300])", "", "300 is not a value"),
        ("f(struct{byte 1, half 2, 3}) = 3", "lw $v0, 4($a0)", ""),
        ("f(struct{byte 1, 2} -> struct{0, 2})", "sb $zero, 0($a0)", ""),
        ("f(struct{1, struct{2, null}}) = 2", "lw $t0, 4($a0)\n lw $v0, 0($t0)", ""),
        ("f([inline struct{1, byte 2}, inline struct{3, byte 4}]) = 4", "lb $v0, 12($a0)", ""),
        ("f(inline struct{1, 2}, 3) = 5", "add $v0, $a1, $a2", ""),
        ("f(struct{1, 2}) = struct{1, 3}", "move $v0, $a0", "it returned struct{1, 2}"),
    ] {
        check(&[("a.s", &format!("# test: call {call}\nf: {body}\n jr $ra\n"))], why);
    }
    let by_value = "struct p { char c; int n; };\nint f(struct p p) { return p.c + p.n; }";
    check(&[("a.c", &format!("// test: call f(struct{{byte 1, 2}}) = 3\n{by_value}"))], "");
    check(&[("a.c", "// test: call f() = 3\n// test: set n = 3\nstatic int n;\nint f(void) { return n; }")], "");
}

#[test]
fn instructions_are_judged_as_they_are_written() {
    let text = "# test: call f(2) = 4\nmain: li $a0, 2\n jal f\n li $v0, 10\n syscall\n";
    for (flags, body, why) in [
        ("--forbid mul", "add $v0, $a0, $a0", ""),
        ("--forbid mul", "add $v0, $a0, $a0\n jr $ra\n MUL $v0, $a0, $a0", "`mul` is forbidden"),
        ("--forbid mul", ".word 0x70841002", "`mul` is forbidden"),
        ("--forbid pseudo", "add $v0, $a0, $a0", ""),
        ("--forbid=pseudo", "li $v0, 4", "pseudo-instruction"),
        ("--permit add,jr", "add $v0, $a0, $a0", ""),
        ("--permit add,jr", "sll $v0, $a0, 1", "`sll` is not permitted"),
        ("--forbid mull", "", "no instruction `mull`"),
    ] {
        check(&[("a.s", &format!("# test: flags {flags}\n{text}f: {body}\n jr $ra\n"))], why);
    }
}

#[test]
fn a_case_that_has_become_slower_than_its_baseline_fails() {
    let cases = folder(&[("a.s", "main: nop\n jr $ra\n")]);
    let baseline = cases.path().join("before.json");
    fs::write(&baseline, run(&cases, |_| ()).to_json()).unwrap();
    fs::write(cases.path().join("a.s"), "main: nop\n nop\n jr $ra\n").unwrap();
    let within =
        |tolerance| run(&cases, |asked| (asked.baseline, asked.tolerance) = (Some(baseline.clone()), tolerance));
    assert!(within(0.0).cases[0].message.contains("regression"));
    assert_eq!(within(50.0).failed, 0);
}

#[cfg(unix)]
#[test]
fn only_an_orderly_refusal_is_an_expected_error() {
    let cases = folder(&[("a.lang", "x = // test: error no value\n")]);
    for (script, why) in [
        ("echo there is no value; exit 1", ""),
        ("cat; exit 1", "to say `no value`"),
        ("echo no value; exit 127", "could not be started"),
        ("echo no value; exit 139", "crashed"),
        ("echo no value; kill -KILL $$", "crashed"),
    ] {
        let case = run(&cases, |asked| asked.compiler = Some(format!("sh -c '{script}'"))).cases.remove(0);
        assert!(case.passed == why.is_empty() && case.message.contains(why), "{script}: {}", case.message);
    }
}

#[cfg(unix)]
#[test]
fn a_compiler_cannot_turn_checks_off_and_its_output_can_be_kept() {
    let cases = folder(&[("a.lang", "# test: call f() = 1\nf:\n#@ unchecked\n li $s0, 1\n li $v0, 1\n jr $ra\n")]);
    let kept = cases.path().join("kept");
    for trust_marks in [false, true] {
        let results = run(&cases, |asked| {
            (asked.compiler, asked.keep, asked.trust_marks) = (Some("cat".into()), Some(kept.clone()), trust_marks);
        });
        assert_eq!((results.cases.len(), results.cases[0].passed), (1, trust_marks));
        assert!(trust_marks || results.cases[0].message.contains("kept/a.lang.s:6"), "{}", results.cases[0].message);
    }
    assert!(fs::read_to_string(kept.join("a.lang.s")).unwrap().contains("li $s0, 1"));
}

#[test]
fn a_game_is_judged_by_its_picture() {
    let game = |colour: &str| {
        let flags = "# test: flags --display 4x4:2@0x10008000 --keys 50:a --max-instructions 1000\n";
        format!("{flags}main: lw $t0, 0xffff0000\n beqz $t0, main\n li $t0, {colour}\n sw $t0, 4($gp)\n j main\n")
    };
    let cases = folder(&[("a.s", &game("0xff0000"))]);
    assert_eq!(run(&cases, |_| ()).failed, 1);
    assert!(run(&cases, |asked| asked.bless = true).cases[0].blessed);
    assert_eq!(run(&cases, |_| ()).cases[0].message, "");
    fs::write(cases.path().join("a.s"), game("0xff00")).unwrap();
    let message = run(&cases, |_| ()).cases.remove(0).message;
    assert!(message.contains("in 4 of its pixels; the first, at x = 2 and y = 0, should be 0xff0000"), "{message}");
}
