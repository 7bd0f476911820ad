//! Each command of a worked example in the manual prints what the manual says.
//!
//! An example is a `console` block. A line that starts with `$ ` is a shell command, and the lines after it are its
//! standard output and standard error. What follows the debugger's prompt is also typed into the command.
#![cfg(unix)]

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const DEBUGGER_PROMPT: &str = "(mipskit) ";

#[test]
fn learning_assembly() {
    follow("docs/learning-assembly.md", "examples/tutorial");
}

#[test]
fn writing_a_compiler() {
    follow("docs/writing-a-compiler.md", "examples/tutorial");
}

#[test]
fn teaching() {
    follow("docs/teaching.md", "examples/assignment");
}

#[test]
fn studying_allocation() {
    follow("docs/studying-allocation.md", "examples/tutorial");
}

#[test]
fn every_pass_is_described() {
    let pages =
        ["docs/optimiser.md", "docs/back-end.md"].map(|page| fs::read_to_string(Path::new(ROOT).join(page)).unwrap());
    let is_described = |name: &str| pages.iter().any(|page| page.contains(&format!("| `{name}` | `-O")));
    let passes = run("mipskit passes", "", Path::new(ROOT));
    let names: Vec<_> = passes.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(names.contains(&"fold"), "{passes}");
    let missing: Vec<_> = names.into_iter().filter(|name| !is_described(name)).collect();
    assert!(missing.is_empty(), "the manual lacks {missing:?}");
}

#[test]
fn only_dots_match_other_text() {
    assert!(fits("one ...\n...\nfour\n", "one 1\ntwo\nthree\nfour\n"));
    assert!(!fits("one ...\n...\nfour\n", "one 1\ntwo\nfive\n"));
    assert!(!fits("one\n", "one\ntwo\n"));
}

/// Returns whether `text` matches `pattern`, in which `...` stands for any text and a line of just `...` for any lines.
fn fits(pattern: &str, text: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern == text,
        Some((start, rest)) => text.strip_prefix(start).is_some_and(|text| {
            let rest =
                if start.is_empty() || start.ends_with('\n') { rest.strip_prefix('\n').unwrap_or(rest) } else { rest };
            (0..=text.len()).filter_map(|at| text.get(at..)).any(|text| fits(rest, text))
        }),
    }
}

/// Runs the commands of `page` in a copy of the folder `example`, with the other examples around it.
fn follow(page: &str, example: &str) {
    let root = Path::new(ROOT);
    let copy = tempfile::tempdir().unwrap();
    assert!(Command::new("cp").arg("-R").arg(root.join("examples")).arg(copy.path()).status().unwrap().success());

    let page = fs::read_to_string(root.join(page)).unwrap();
    let blocks = page.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).map(|step| format!("{step}\n")).collect();
    assert!(!steps.is_empty());
    for (command, expected) in steps.iter().map(|step| step.split_once('\n').unwrap()) {
        let typed = expected.split_inclusive('\n').filter_map(|line| line.strip_prefix(DEBUGGER_PROMPT));
        let printed = run(command, &typed.collect::<String>(), &copy.path().join(example));
        assert!(fits(expected, &printed), "$ {command}\n{printed}\nbut the manual has\n{expected}");
    }
}

/// Runs `command` in a shell that finds the `mipskit` under test, and returns all that it prints.
fn run(command: &str, input: &str, folder: &Path) -> String {
    let ours = Path::new(env!("CARGO_BIN_EXE_mipskit")).parent().unwrap().to_owned();
    let path = env::join_paths([ours].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut shell = Command::new("sh")
        .args(["-c", &format!("exec 2>&1; {command}")])
        .current_dir(folder)
        .env("PATH", path)
        .env("NO_COLOR", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    shell.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    String::from_utf8(shell.wait_with_output().unwrap().stdout).unwrap()
}
