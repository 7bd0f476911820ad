//! What the translator does to the process, where there is one.

use std::fs;
use std::process::Command;

use mipskit_machine::Engine;

use crate::for_random_cases;
use crate::trial::Trial;

/// Runs one test of this file's executable in a process of its own, after a shell command.
fn assert_passes_after(command: &str, test: &str) {
    let script = format!("{command} && exec \"$0\" --exact {test}");
    let output = Command::new("sh").args(["-c", &script]).arg(std::env::current_exe().unwrap()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
}

#[test]
fn code_is_translated_and_never_writable_and_executable_at_once() {
    let mut has_seen_code = false;
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| {
            for_random_cases(16, |random| drop(Trial::structured(random).history(Engine::Jit)));
        });
        while !worker.is_finished() {
            for line in fs::read_to_string("/proc/self/maps").unwrap().lines() {
                let fields: Vec<_> = line.split_whitespace().collect();
                assert!(!fields[1].contains("wx"), "{line}");
                has_seen_code |= fields[1].contains('x') && fields.len() == 5;
            }
        }
    });
    assert!(has_seen_code);
}

#[test]
fn without_address_space_the_interpreter_gives_the_same_results() {
    assert_passes_after("ulimit -v 2000000", "extremes::a_function_that_went_hot_long_ago_is_still_checked");
}
