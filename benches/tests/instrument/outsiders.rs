//! Allocators, policies and compilers in other processes. Each here is a few words of `sh`.
#![cfg(unix)]

use mipskit_bench::bench;
use mipskit_compiler::Stage;
use mipskit_compiler::regalloc::Allocator;
use mipskit_driver::{Build, Options, Source};

use super::{crowded, options, write};

/// A command that gives this answer to every question.
fn answering(line: &str) -> String {
    format!("exec:sh -c 'while read -r question; do echo \"$0\"; done' '{line}'")
}

const SUCCESSOR: &str = "int next(int x) { return x + 1; }";
const RIGHT: &str = r#"{"operands": [[[], null, ["$t0", "$s0"], ["$s0", "$v0"], []]], "edits": [
    {"block": 0, "before": 1, "kind": "word", "from": "$a0", "to": {"slot": 7}},
    {"block": 0, "before": 2, "kind": "word", "from": {"slot": 7}, "to": "$t0"}]}"#;

fn stage(stage: Stage, flags: &[&str]) -> Result<String, String> {
    let options = Options::new().flags(["--regs", "4"]).unwrap().flags(flags).unwrap();
    let sources = [Source::in_language("next.c".into(), SUCCESSOR.into(), None)];
    let mut build = Build::new(&sources, options.settings());
    build.stage(stage).ok_or_else(|| build.finish()[0].to_string())
}

#[test]
fn the_problem_is_a_line_of_json_and_a_right_answer_becomes_code() {
    let problem: serde_json::Value = serde_json::from_str(&stage(Stage::Problem, &[]).unwrap()).unwrap();
    assert_eq!(problem["registers"]["integer"], serde_json::json!(["$t0", "$t1", "$s0", "$s1"]));
    assert_eq!(problem["blocks"][0]["instructions"][1]["reads"], serde_json::json!(["$a0"]));
    let code = stage(Stage::Asm, &["--allocator", &answering(&RIGHT.replace('\n', ""))]).unwrap();
    assert!(code.contains("$s0, $t0, 1") && code.contains("reload"), "{code}");
}

#[test]
fn a_wrong_late_or_malformed_answer_names_the_function_and_the_cause() {
    let changed = |from: &str, to: &str| answering(&RIGHT.replace('\n', "").replacen(from, to, 1));
    for (command, cause) in [
        (changed("\"$t0\"", "\"$t1\""), "in block 0, instruction 2 does not find %0 in $t1"),
        (changed("\"$t0\"}", "\"$t7\"}"), "edit 1 writes $t7, which is not on offer"),
        (changed("$t0", "t0"), "`t0` is no register"),
        (answering("hello"), "malformed"),
        ("exec:cat".into(), "missing field `operands`"),
        ("exec:sh -c 'exit 3'".into(), "without answering"),
        ("exec:no-such-allocator".into(), "could not be started"),
        ("exec:sleep 100".into(), "did not answer in time"),
    ] {
        let limit = if command.contains("sleep") { "0.1" } else { "100" };
        let error = stage(Stage::Asm, &["--allocator", &command, "--exec-timeout", limit]).unwrap_err();
        assert!(error.contains("function `next`") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_policy_chooses_for_every_allocator() {
    let (_folder, file) = crowded();
    let mut options = options(&Allocator::ALL[..4], &[], &[5]);
    let policies = [0, 1, 999].map(|choice| answering(&format!("{{\"spill\": {choice}}}")));
    options.spill_commands = policies.map(|command| command["exec:".len()..].to_owned()).into();
    let results = bench([file], &options).unwrap();
    assert_eq!((results.rows.len(), results.failures.len()), (8, 4));
    // `split` is last, and improves on its choices afterwards.
    assert!(results.rows.chunks(2).take(3).all(|pair| pair[0].cycles != pair[1].cycles), "{results}");
    assert!(results.failures.iter().all(|failure| failure.message.contains("`main`: it chose candidate 999")));
}

#[test]
fn a_case_cannot_start_a_command() {
    for flags in [&["--allocator", "exec:true"][..], &["--spill=exec:true"]] {
        let flags: Vec<_> = flags.iter().map(ToString::to_string).collect();
        assert!(Options::new().flags_in(&flags, ".".as_ref()).unwrap_err().to_string().contains("runs a command"));
    }
}

#[test]
fn another_compiler_joins_the_table_and_is_judged_like_the_rest() {
    let (folder, file) = write(&[("seven.c", "int main(void) { return 7; }"), ("other.ml", "print_int 7")]);
    let returning = |name: &str, value: &str| {
        let assembly = format!(".globl main\\nmain: li $v0, {value}\\n jr $ra\\n");
        format!("{name}=sh -c 'grep -q main \"$0\" && printf \"$1\"' {{input}} '{assembly}'")
    };
    let mut options = options(&[], &[], &[6, 7]);
    options.compilers = vec![returning("steady", "7"), returning("moody", "{regs}")];
    let results = bench([folder.path()], &options).unwrap();
    let rivals = results.rows.iter().map(|row| &row.setup).filter(|setup| setup.allocator != "split");
    assert_eq!(
        Vec::from_iter(rivals.map(|it| (&*it.allocator, it.regs))),
        [("moody", 7), ("steady", 6), ("steady", 7)]
    );
    assert!(matches!(&results.failures[..], [only] if only.message.contains("exits with 6")), "{results}");
    assert!(results.notes.iter().any(|note| note.contains("skipped `steady` on the .ml programs")));

    options.compilers = vec!["broken=false".into()];
    assert_eq!(bench([&file], &options).unwrap().failures.len(), 2);
    options.compilers = vec!["split=true".into()];
    assert!(bench([&file], &options).unwrap_err().to_string().contains("the name of an allocator"));
}
