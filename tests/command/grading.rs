//! Tests `mipskit grade`: right submissions get full marks, wrong and cheating ones do not, and secrets stay secret.

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::Folder;

const DOUBLE: &str = "double: add $v0, $a0, $a0\n jr $ra\n";
const CALLS: (&str, &str) =
    ("hw/calls.s", "# test: points 2\n# test: call double(0) = 0\n# test: call double(21) = 42\n");
const DRIVER: [(&str, &str); 2] = [
    ("hw/driver.s", "main: li $a0, 617\n jal double\n move $a0, $v0\n li $v0, 1\n syscall\n li $v0, 10\n syscall\n"),
    ("hw/driver.out", "1234\n"),
];
const EXIT: &str = " li $v0, 10\n syscall\n";

fn grade(folder: &Folder, arguments: &str) -> Vec<Value> {
    let (status, json, errors) = folder.run(&format!("grade hw {arguments} --json - --max-instructions 100000"));
    assert_eq!(status, 0, "{errors}");
    serde_json::from_str::<Value>(&json).unwrap()["submissions"].as_array().unwrap().clone()
}

/// A list of files, the path to grade, its score, and some text that its results must have.
type Submission<'a> = (&'a [(&'a str, &'a str)], &'a str, f64, &'a str);

#[track_caller]
fn check(assignment: &[(&str, &str)], flags: &str, submissions: &[Submission]) {
    let files: Vec<_> = assignment.iter().chain(submissions.iter().flat_map(|it| it.0)).copied().collect();
    let names: Vec<_> = submissions.iter().map(|it| it.1).collect();
    let graded = grade(&Folder::with(&files), &format!("{}{flags}", names.join(" ")));
    for (graded, (_, name, score, text)) in graded.iter().zip(submissions) {
        assert_eq!((graded["name"].as_str(), graded["score"].as_f64()), (Some(*name), Some(*score)), "{graded:#}");
        assert!(graded.to_string().contains(text), "{graded:#}");
    }
    assert_eq!(graded.len(), submissions.len());
}

#[test]
fn a_right_function_gets_full_marks_however_it_is_handed_in() {
    let with_main = format!(".globl main\nmain: li $a0, 1\n jal double\n{EXIT}{DOUBLE}");
    let for_mars = format!(".eqv ONE 1\n.text 0x00400000\n li $a0, ONE\n jal double\n{EXIT}{DOUBLE}");
    let commented = format!("# if it's zero\n# test: exit 3\n{DOUBLE}");
    check(
        &[CALLS, DRIVER[0], DRIVER[1]],
        "",
        &[
            (&[("a.s.txt", DOUBLE)], "a.s.txt", 3.0, ""),
            (&[("plain", DOUBLE)], "plain", 3.0, ""),
            (&[("b.S", &commented)], "b.S", 3.0, ""),
            (&[("c.s", &with_main)], "c.s", 3.0, ""),
            (&[("d.asm", &for_mars)], "d.asm", 3.0, ""),
            (&[("e/hw.s", ".include \"lib.s\"\n"), ("e/lib.s", DOUBLE), ("e/README", "Hello")], "e", 3.0, ""),
            (&[("f/q1.s", &with_main), ("f/q2.s", ".globl main\nmain: nop"), ("f/q3.s", "oops")], "f", 3.0, "oops"),
        ],
    );
    let twice = ("hw/twice.c", "int twice(int);\nint main(void) { return twice(4) - 8; }\n");
    let in_c = "int twice(int n) { return 2 * n; }\nint main(void) { return 1; }\n";
    check(
        &[twice],
        "",
        &[(&[("a.c", in_c)], "a.c", 1.0, ""), (&[("b.s", &DOUBLE.replace("double", "twice"))], "b.s", 1.0, "")],
    );
}

#[test]
fn a_wrong_function_gets_part_of_the_marks_and_the_reason() {
    check(
        &[CALLS, DRIVER[0], DRIVER[1]],
        "",
        &[
            (&[("a.s", "double: move $v0, $a0\n jr $ra")], "a.s", 1.0, "expected 42, but it returned 21"),
            (&[("b.s", "double: add $v0, $a0, $a0")], "b.s", 0.0, "jr $ra"),
            (&[("c.s", &format!("double: beqz $a0, double\n{}", &DOUBLE[7..]))], "c.s", 2.0, "limit"),
            (&[("d.s", &format!("double: li $s0, 1\n#@ unchecked\n{}", &DOUBLE[7..]))], "d.s", 0.0, "callee-saved"),
            (&[("e.s", "")], "e.s", 0.0, "is empty"),
            (&[("f.s", "PK\u{3}\u{4}")], "f.s", 0.0, "zip"),
            (&[], "absent.s", 0.0, "cannot read"),
            (&[("g/1.s", DOUBLE), ("g/2.s", DOUBLE)], "g", 0.0, "both"),
        ],
    );
}

#[test]
fn a_submission_cannot_replace_the_case_or_read_its_answers() {
    let silent = ("hw/silent.s", "main: li $a0, 2\n jal double\n addi $a0, $v0, -4\n li $v0, 17\n syscall\n");
    let prints = " li $a0, 1234\n li $v0, 1\n syscall\n li $v0, 10\n syscall\ndouble: li $v0, 1\n jr $ra\n";
    let steals = "double: la $a0, answer\n li $v0, 4\n syscall\n li $v0, 10\n syscall\n.data\nanswer: .incbin \"../hw/driver.out\"";
    check(
        &[DRIVER[0], DRIVER[1], silent],
        "",
        &[
            (&[("a.s", &format!(".globl main\nmain:{prints}"))], "a.s", 0.0, "differs"),
            (&[("b.s", &format!(".globl __start\n__start:{prints}"))], "b.s", 0.0, "differs"),
            (&[("c.s", &format!("double:{EXIT}"))], "c.s", 0.0, "never returned"),
            (&[("d/hw.s", steals)], "d", 0.0, "its own folder"),
            (&[("right.s", DOUBLE)], "right.s", 2.0, ""),
            (&[("e.s", ".include \"right.s\"")], "e.s", 0.0, "its own folder"),
            (&[("f/hw.c", "#include \"../hw/driver.out\"")], "f", 0.0, "its own folder"),
        ],
    );
    let uses_library = ("hw/a.c", "unsigned strlen(const char *);\nint main(void) { return strlen(\"\"); }\n");
    check(&[uses_library], "", &[(&[("a.s", DOUBLE)], "a.s", 0.0, "defines nothing")]);
}

#[test]
fn a_students_labels_never_stand_in_for_the_library_or_the_cases_data() {
    let driver = "#include <stdio.h>\n#include <stdlib.h>\nint twice(int);\n\
        int main(void) { puts(twice(4) == 8 ? \"ok\" : \"no\"); exit(0); }";
    let says_ok = " la $a0, ok\n li $v0, 4\n syscall\n";
    let ok = ".data\nok: .asciiz \"ok\"";
    check(
        &[("hw/a.c", driver), ("hw/a.out", "ok\n")],
        "",
        &[
            (&[("a.s", "twice: add $v0, $a0, $a0\nexit: jr $ra")], "a.s", 1.0, ""),
            (
                &[("b.s", &format!(".globl puts\ntwice: li $v0, 0\n jr $ra\nputs:{says_ok} jr $ra\n{ok}"))],
                "b.s",
                0.0,
                "differs",
            ),
            (&[("c.s", &format!("twice:{says_ok}{EXIT}{ok}"))], "c.s", 0.0, "never returned"),
            (&[("d.s", "twice: beqz $zero, done\n j twice\ndone:")], "d.s", 0.0, "`jr $ra`"),
            (&[("f.s", "twice: bgtz $a0, done\n j twice\ndone:\nmain: j main")], "f.s", 0.0, "`twice` has no `jr $ra`"),
            (&[("e/1.s", "twice: j helper"), ("e/2.s", "helper: add $v0, $a0, $a0\n jr $ra")], "e", 1.0, ""),
        ],
    );
    let case = "# test: call get() = 4\n# test: expect counter = 4\n.data\ncounter: .word 4";
    let own_copy = "get: lw $v0, counter\n jr $ra\n.data\ncounter: .word 0";
    check(&[("hw/a.s", case)], "", &[(&[("a.s", own_copy)], "a.s", 1.0, "")]);
}

#[test]
fn what_spim_allows_in_a_whole_program_is_only_a_note() {
    let body = " li $v0, 5\n syscall\n add $a0, $v0, $t3\n li $v0, 1\n syscall\n li $a0, ' '\n li $v0, 11\n syscall\n";
    check(
        &[("hw/echo.in", "7\n"), ("hw/echo.out", "7\n")],
        "",
        &[
            (&[("a.s", &format!("main:{body}{EXIT}"))], "a.s", 1.0, "tolerated"),
            (&[("b.s", &format!("main: li $t3, 0\n li $s0, 1\n{body} jr $ra"))], "b.s", 1.0, "tolerated"),
            (&[("c.s", &format!("main: li $t3, 1\n{body}{EXIT}"))], "c.s", 0.0, "differs"),
        ],
    );
}

#[test]
fn a_helpers_second_result_costs_marks_only_when_the_checks_are_named() {
    let text =
        "double: move $t9, $ra\n li $t0, 1\n jal helper\n move $v0, $t0\n jr $t9\nhelper: add $t0, $a0, $a0\n jr $ra";
    check(&[CALLS], "", &[(&[("a.s", text)], "a.s", 2.0, "clobbered-read")]);
    check(&[CALLS], " --check all", &[(&[("a.s", text)], "a.s", 0.0, "clobbered-read")]);
}

#[test]
fn forbidden_instructions_count_only_in_the_code_that_a_case_uses() {
    let own_main = format!("main: li $a0, 1\n jal double\n{EXIT}{DOUBLE}");
    let helper = "double: j helper\nhelper: mul $v0, $a0, 2\n jr $ra";
    let submissions: [Submission; 2] =
        [(&[("a.s", &*own_main)], "a.s", 3.0, ""), (&[("b.s", helper)], "b.s", 0.0, "forbidden")];
    check(&[CALLS, DRIVER[0], DRIVER[1]], " --forbid pseudo", &submissions);
}

#[test]
fn students_see_nothing_of_a_hidden_case_and_names_stay_text() {
    let hidden = ("hw/secret.s", "# test: hidden\n# test: call double(4321) = 8642\n");
    let quotes = ".file 1 \"hw/secret.s\"\ndouble:\n.loc 1 2\n break\n";
    let folder = Folder::with(&[CALLS, hidden, ("=1+1", "double: move $v0, $a0\n jr $ra"), ("q.s", quotes)]);
    assert_eq!(folder.run("grade hw =1+1 q.s --csv g.csv --feedback out").0, 0);
    assert_eq!(folder.read("g.csv"), "submission,score,max_score,hw/calls.s,hw/secret.s\n'=1+1,1,3,1,0\nq.s,0,3,0,0\n");
    assert_eq!(folder.run("grade hw =1+1 --gradescope results.json").0, 0);
    for text in ["out/=1+1.feedback.txt", "out/q.s.feedback.txt", "results.json"].map(|name| folder.read(name)) {
        assert!(text.contains("secret.s") && !text.contains("4321") && !text.contains("8642"), "{text}");
    }
    let results: Value = serde_json::from_str(&folder.read("results.json")).unwrap();
    assert_eq!((&results["score"], &results["output_format"]), (&1.0.into(), &"text".into()));
    assert_eq!((&results["tests"][0]["max_score"], &results["tests"][1]["status"]), (&2.0.into(), &"failed".into()));
}

#[test]
fn an_endless_loop_of_system_calls_is_stopped_early() {
    let reads = "main: li $v0, 5\n syscall\n j main";
    let folder = Folder::with(&[("hw/1.out", "1"), ("hw/2.out", "2"), ("hw/3.out", "3"), ("a.s", reads)]);
    let feedback = folder.run("grade hw a.s").1;
    assert_eq!(feedback.matches("limit of 2000000 system calls").count(), 2, "{feedback}");
    assert!(feedback.contains("limit of 100000 system calls") && feedback.contains("a lower limit"), "{feedback}");
}

#[test]
fn merged_shards_are_the_whole_class() {
    let folder =
        Folder::with(&[CALLS, ("a.s", DOUBLE), ("b.s", "double: jr $ra"), ("c.s", ""), ("other/x.s", CALLS.1)]);
    for flags in ["--json all.json --csv all.csv", "--shard 1/2 --json 1.json", "--shard 2/2 --json 2.json"] {
        assert_eq!(folder.run(&format!("grade hw a.s b.s c.s {flags}")).0, 0);
    }
    assert_eq!(folder.run("grade --merge 2.json 1.json --json merged.json --csv merged.csv").0, 0);
    assert_eq!(
        (folder.read("merged.csv"), folder.read("merged.json")),
        (folder.read("all.csv"), folder.read("all.json"))
    );
    assert!(folder.run("grade --merge 1.json").2.contains("1 of the class"));
    assert!(folder.run("grade --merge 1.json all.json").2.contains("grades `a.s`"));
    assert_eq!(folder.run("grade other b.s --json other.json").0, 0);
    assert!(folder.run("grade --merge 1.json other.json").2.contains("other cases"));
}

#[test]
fn a_mistake_in_the_assignment_grades_nobody() {
    let folder = Folder::with(&[("hw/a.s", "# test: cal f()\n"), ("a.s", DOUBLE)]);
    let (status, _, errors) = folder.run("grade hw a.s --csv g.csv");
    assert!(status == 1 && errors.contains("hw/a.s:1") && !folder.0.path().join("g.csv").exists(), "{errors}");
}

#[cfg(unix)]
#[test]
fn a_students_compiler_is_confined_or_refused() {
    // Each script goes on to compile only if its attempt succeeds.
    let attempts = [
        ("honest", "cat helper > $TMPDIR/copy"),
        ("reads", "cat ../hw/a.out > /dev/null"),
        ("copies", "cat ../honest/cc > /dev/null"),
        ("writes", "echo > file"),
    ];
    let scripts =
        attempts.map(|(name, attempt)| (format!("{name}/cc"), format!("{attempt} && ! grep -q exit $1 && cat $1")));
    let case = "# test: exit 3\nmain: li $a0, 3\n li $v0, 17\n syscall\n";
    let mut files = vec![("hw/a.lang", case), ("hw/a.out", ""), ("honest/helper", "")];
    files.extend(scripts.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    let folder = Folder::with(&files);
    let scores = |flags: &str| {
        let mut command = folder.command(&format!("grade hw honest reads copies writes{flags} --csv - --compiler"));
        let output = command.arg("sh cc {input}").output().unwrap();
        let rows = String::from_utf8(output.stdout).unwrap();
        let scores: String = rows.lines().skip(1).filter_map(|row| row.split(',').nth(1)).collect();
        (scores, String::from_utf8(output.stderr).unwrap())
    };
    let (confined, errors) = scores("");
    assert!(confined == "1000" || confined.is_empty() && errors.contains("--unconfined"), "{confined} {errors}");
    assert!(!folder.0.path().join("writes/file").exists());
    assert_eq!(scores(" --unconfined").0, "1111");
}
