//! The engine, asked as the page asks it. `web/tests` has the tests of the page itself.

use std::sync::{Mutex, MutexGuard, PoisonError};

use mipskit_workbench::Engine;
use serde_json::{Value, json};

/// A process has one mounted disk, so the tests take turns.
static DISK: Mutex<()> = Mutex::new(());

struct Page {
    engine: Engine,
    program: Value,
    _turn: MutexGuard<'static, ()>,
}

impl Page {
    fn new(files: &[(&str, &str)]) -> Self {
        let (_turn, mut engine) = (DISK.lock().unwrap_or_else(PoisonError::into_inner), Engine::default());
        engine.set_files(files.iter().map(|(name, text)| (name.into(), text.as_bytes().into())).collect());
        let program = json!({"files": [files[0].0], "flags": [], "typedFlags": "", "arguments": "", "typedInput": ""});
        Self { engine, program, _turn }
    }

    fn ask(&mut self, mut request: Value) -> Value {
        request["program"] = self.program.clone();
        let mut answer: Value = serde_json::from_str(&self.engine.answer(&request.to_string())).unwrap();
        assert!(answer["Err"].is_null(), "{answer}");
        answer["Ok"].take()
    }

    /// Returns the last progress of a motion that advances `slice` instructions at a time.
    fn travel(&mut self, motion: Value, slice: u64) -> Value {
        self.ask(json!({"kind": "begin", "motion": motion}));
        let slices = std::iter::repeat_with(|| self.ask(json!({"kind": "advance", "instructions": slice})));
        slices.take(1_000_000).find(|progress| progress["status"] != "moving").expect("the motion stops")
    }

    fn run(&mut self, slice: u64) -> Value {
        self.travel(json!({"kind": "run", "pausesAtViolations": false}), slice)
    }

    fn report(&mut self) -> Value {
        self.ask(json!({"kind": "look", "wants": {}}))["report"].take()
    }
}

#[test]
fn a_run_in_slices_of_any_length_equals_a_run_in_one_piece() {
    for name in ["closures/closures.ml", "factorial/factorial.s", "rows/rows.s"] {
        let source = std::fs::read_to_string(format!("{}/../examples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let mut page = Page::new(&[(name, &source)]);
        let whole = page.ask(json!({"kind": "measure"}))["report"].take();
        for slice in [1, 7, 1000, 1 << 40] {
            page.ask(json!({"kind": "load"}));
            assert_eq!(page.run(slice)["status"], "ended");
            assert_eq!(page.report(), whole, "{name} in slices of {slice}");
        }
    }
}

#[test]
fn going_back_over_a_read_takes_back_its_output_and_asks_again() {
    let mut page = Page::new(&[("echo.s", "main: li $v0, 5\nsyscall\nmove $a0, $v0\nli $v0, 1\nsyscall\njr $ra\n")]);
    page.ask(json!({"kind": "load"}));
    for typed in ["12", "345"] {
        assert_eq!(page.run(100)["status"], "wantsLine");
        assert_eq!(page.ask(json!({"kind": "input", "text": format!("{typed}\n")})), 0);
        assert_eq!(page.ask(json!({"kind": "advance", "instructions": 100}))["printedBytes"], typed.len());
        assert_eq!(page.engine.take_output(), typed.as_bytes());
        let back = page.travel(json!({"kind": "rewind"}), 100);
        assert_eq!(
            [&back["status"], &back["printedBytes"], &back["inputBytes"]],
            [&json!("atStart"), &json!(0), &json!(0)]
        );
    }
}

#[test]
fn a_program_sees_the_projects_files_and_cannot_fill_the_page() {
    let source = r#"#include "sub/../name.h"
        #include <stdio.h>
        int main(void) {
            int first = fgetc(fopen(NAME, "r"));
            FILE *copy = fopen("copy", "w"), *huge = fopen("huge", "w");
            fputc(first, copy);
            fseek(huge, 1 << 30, SEEK_SET);
            fputc(1, huge);
            return (fclose(huge) == EOF) + 2 * (fopen("/etc/passwd", "r") == NULL);
        }"#;
    let mut page = Page::new(&[("a.c", source), ("name.h", "#define NAME \"sub/data\""), ("sub/data", "x")]);
    page.ask(json!({"kind": "load"}));
    page.run(1 << 20);
    assert_eq!(page.report()["exit"], 3);
    assert_eq!(page.engine.written_file("copy").unwrap(), b"x");
}

#[test]
fn a_flood_of_output_comes_in_small_pieces() {
    let source =
        format!(".data\ns: .asciiz \"{}\"\n.text\nmain: la $a0, s\nli $v0, 4\nsyscall\nj main\n", "x".repeat(1000));
    let mut page = Page::new(&[("flood.s", &source)]);
    page.ask(json!({"kind": "load"}));
    page.ask(json!({"kind": "begin", "motion": {"kind": "run", "pausesAtViolations": false}}));
    page.ask(json!({"kind": "advance", "instructions": 1_000_000}));
    assert!((1..100_000).contains(&page.engine.take_output().len()));
}
