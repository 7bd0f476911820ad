//! Each command of a worked example in the manual prints what the manual says.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// `...` stands for any text, and a line that is just `...` for any lines.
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

#[test]
fn the_tutorial_tells_the_truth() {
    follow("docs/tutorial.md", "examples/tutorial");
}

#[test]
fn the_page_on_grading_tells_the_truth() {
    follow("docs/grading.md", "examples/assignment");
}

/// Runs the commands of `page` in a copy of `example`.
fn follow(page: &str, example: &str) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = tempfile::tempdir().unwrap();
    assert!(
        Command::new("cp").arg("-R").arg(root.join(example).join(".")).arg(folder.path()).status().unwrap().success()
    );
    let ours = Path::new(env!("CARGO_BIN_EXE_mipskit")).parent().unwrap().to_owned();
    let path = env::join_paths([ours].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();

    let page = fs::read_to_string(root.join(page)).unwrap();
    let blocks = page.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).map(|step| format!("{step}\n")).collect();
    assert!(!steps.is_empty());
    for (command, expected) in steps.iter().map(|step| step.split_once('\n').unwrap()) {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("exec 2>&1; {command}")])
            .current_dir(folder.path())
            .env("PATH", &path)
            .env("NO_COLOR", "1");
        let printed = String::from_utf8(shell.output().unwrap().stdout).unwrap();
        assert!(fits(expected, &printed), "$ {command}\n{printed}\nbut the manual has\n{expected}");
    }
}
