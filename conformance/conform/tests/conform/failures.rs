//! A wrong compiler must fail, and must be told which rule it broke, at the line of the instruction that broke it.

use std::fs;
use std::path::Path;

use mipskit_conform::{Level, Selection};
use mipskit_conformance::foreign::{Breakdown, Compiled, Refusal};

use crate::{assembly, only, ours, run};

/// Compiles a case with each `from` replaced by `to`. Returns the failure's sentence and the line that it names.
fn failure(case: &str, edits: &[(&str, &str)]) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    let damage = |text: String| edits.iter().fold(text, |text, (from, to)| text.replace(from, to));
    let results = run(only(&[case]), folder.path(), &|source| assembly(damage(ours(&["-O2"], source))));
    let message = &results.tests.cases[0].message;
    let (place, sentence) = message.lines().next().and_then(|line| line.split_once(": ")).expect("the case fails");
    let (file, line) = place.rsplit_once(':').unwrap();
    let text = fs::read_to_string(file).unwrap();
    (sentence.to_owned(), text.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap().to_owned())
}

#[track_caller]
fn assert_says(case: &str, edits: &[(&str, &str)], sentence: &str, instruction: &str) {
    let (said, line) = failure(case, edits);
    assert!(said.contains(sentence) && line.contains(instruction), "`{said}` at `{line}`");
}

#[test]
fn a_misplaced_argument_is_named_on_both_sides_of_a_call() {
    let low = [(" 16($sp)", " 0($sp)")];
    assert_says("4-stack/parameters", &low, "argument 5 is read from 0($sp); o32 puts it at 16($sp)", "lw $v0, 0($sp)");
    assert_says("4-stack/arguments", &low, "argument 5 is passed at 0($sp); o32 puts it at 16($sp)", ", 0($sp)");
    assert_says("3-calls/parameters", &[("$a3", "$t9")], "argument 4 is read from $t9; o32 puts it in $a3", "$t9");
    assert_says("3-calls/arguments", &[("$a3", "$t9")], "argument 4 is passed in $t9; o32 puts it in $a3", "$t9");
    assert_says(
        "8-floats/parameters",
        &[("$f14", "$f16")],
        "argument 2 is read from $f16; o32 puts it in $f14",
        "$f16",
    );
}

#[test]
fn a_misplaced_result_is_named() {
    assert_says("1-integers/constants", &[("$v0", "$v1")], "the result is left in $v1; o32 puts it in $v0", "$v1");
    assert_says("1-integers/division", &[("$v0", "$v1")], "the result is left in $v1; o32 puts it in $v0", "$v1");
    assert_says("3-calls/arguments", &[(", $v0", ", $v1")], "is read from $v1; o32 puts it in $v0", "$v1");
}

#[test]
fn a_register_that_is_not_the_compilers_to_use_is_named() {
    assert_says("1-integers/constants", &[("jr $ra", "li $s7, 1\njr $ra")], "returns with $s7 changed", "li $s7");
    assert_says("1-integers/constants", &[("jr $ra", "li $k1, 1\njr $ra")], "$k1 is written; o32 reserves", "li $k1");
    assert_says("3-calls/live_across", &[("$s0", "$t9")], "a value is kept in $t9 across the call of `outside`", "$t9");
}

#[test]
fn a_wrong_value_is_shown_with_its_rule_and_the_instruction_that_computed_it() {
    let (sentence, unsigned) = ("`<` on `int` compares all the bits as signed numbers", [("slt ", "sltu ")]);
    assert_says("3-calls/comparisons", &unsigned, sentence, "sltu");
    assert_says("6-types/narrow.c", &[("lb ", "lbu ")], "returns 128, and not -128: a plain `char` is signed", "lbu");
}

#[test]
fn a_mark_hides_nothing() {
    let unchecked = [("slt ", "sltu "), (".set noreorder", "#@ unchecked\n.set noreorder")];
    assert_says("3-calls/comparisons", &unchecked, "compares all the bits", "sltu");
}

#[test]
fn a_compiler_that_breaks_down_fails_that_case_alone() {
    let compile = |source: &Path| match source.file_stem().unwrap().to_str().unwrap() {
        "constants" => Err(Breakdown { cause: "it hung".into(), is_runaway: true }),
        "arithmetic" => Ok(Compiled::Refused(Refusal { status: 1, said: "syntax error".into() })),
        "division" => Ok(Compiled::Assembly((0..=255).cycle().take(100_000).collect())),
        "comparisons" => assembly(String::new()),
        "unary" => assembly(ours(&[], source).replace("jr $ra", "b .")),
        "locals" => assembly(ours(&[], source).replace("jr $ra", "li $v0, 10\nsyscall")),
        _ => assembly(ours(&[], source)),
    };
    let results = run(
        Selection { level: Level::Integers, ..Selection::default() },
        tempfile::tempdir().unwrap().path(),
        &compile,
    );
    let expected =
        ["it hung", "syntax error", "does not build", "does not build", "may never end", "", "never returns"];
    for (case, expected) in results.tests.cases.iter().zip(expected) {
        assert!(
            case.passed == expected.is_empty() && case.message.contains(expected),
            "{}: {}",
            case.name,
            case.message
        );
        assert!(case.message.len() < 10_000, "{} floods the terminal", case.name);
    }
    assert_eq!((results.levels[0].passed, results.levels[0].failed), (1, 6));
}

#[test]
fn a_failing_random_program_is_reduced_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let selection = Selection { level: Level::Types, random: 4, ..only(&["random/"]) };
    let results = run(selection, folder.path(), &|source| assembly(ours(&["-O0"], source).replace("subu ", "addu ")));
    assert!(results.tests.failed >= 2);
    for case in &results.tests.cases {
        let kept = fs::read_to_string(folder.path().join(&case.name));
        assert_eq!(kept.is_ok(), !case.passed);
        assert!(kept.as_ref().map_or(0, |text| text.lines().count()) <= 25, "{}", kept.unwrap());
    }
}
