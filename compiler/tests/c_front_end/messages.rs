//! Tests the wording of errors. The conformance harness asks only that each marked line has an error. Here the error
//! must contain the words in the line's comment, and no other line may get a message.

use mipskit_compiler::Stage;
use mipskit_diagnostics::Diagnostic;
use pretty_assertions::assert_eq;

use super::{cases, show, translate};

/// If the line expects a message, returns whether it is an error, and some words that it must contain.
fn expectation(line: &str) -> Option<(bool, &str)> {
    let (_, words) = line.rsplit_once("// ")?;
    words
        .strip_prefix("warning: ")
        .map(|words| (false, words))
        .or(line.contains("test: error").then_some((true, words)))
}

#[test]
fn each_marked_line_has_its_message_and_no_other_has_any() {
    let mut faults = Vec::new();
    for (path, text) in cases("errors") {
        let name = path.to_str().unwrap();
        let (_, messages) = translate(name, text.as_bytes());
        let elsewhere = messages.iter().filter(|message| message.excerpt.as_ref().is_none_or(|at| at.file != name));
        faults.extend(elsewhere.map(ToString::to_string));
        let line_of = |message: &Diagnostic| message.excerpt.as_ref().unwrap().line;
        for (line, number) in text.lines().zip(1..) {
            let found: Vec<_> = messages.iter().filter(|message| line_of(message) == number).collect();
            let is_right = match expectation(line) {
                Some((is_error, words)) => {
                    found.iter().any(|it| it.is_error() == is_error && it.message.contains(words))
                }
                None => found.is_empty(),
            };
            if !is_right {
                faults.push(format!("{name}:{number}: {:?}", found.iter().map(|it| &it.message).collect::<Vec<_>>()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_definition_in_two_files_shows_both() {
    let (_, messages) = show(Stage::Tree, &[("a.c", b"int count;"), ("b.c", b"\nint count = 2;")]);
    let places = [messages[0].excerpt.as_deref(), messages[0].notes[0].excerpt.as_ref()].map(Option::unwrap);
    assert_eq!(messages[0].message, "`count` is defined in two files");
    assert_eq!(places.map(|at| (&*at.file, at.line)), [("b.c", 2), ("a.c", 1)]);
}

#[test]
fn help_names_the_missing_header_or_the_likely_spelling() {
    let helps =
        |source: &str| translate("a.c", source.as_bytes()).1.into_iter().filter_map(|it| it.help).collect::<Vec<_>>();
    assert_eq!(helps("bool flag;"), ["`bool` comes with `#include <stdbool.h>`"]);
    assert_eq!(helps("uint8_t byte;"), ["`uint8_t` comes with `#include <stdint.h>`"]);
    assert_eq!(helps("int f(void) { return puts(\"\"); }"), ["`puts` comes with `#include <stdio.h>`"]);
    assert_eq!(helps("int f(int length) { return lenght; }"), ["did you mean `length`?"]);
    assert_eq!(helps("struct s { int count; } s = {.cuont = 1};"), ["did you mean `count`?"]);
    assert_eq!(helps("struct node; node *head;"), ["write `struct node`"]);
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = "#define TWO \\\n  2\n// cafe\nint f(void) {\n    return __LINE__ * TWO;\n}\n";
    let expected = translate("a.c", clean.as_bytes());
    assert!(expected.0.as_ref().is_some_and(|code| code.contains("5 * 2")), "{expected:?}");
    let latin_1 = clean.replace("cafe", "caf\u{e9}").chars().map(|letter| letter as u8).collect();
    let texts =
        [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), clean.replace('\n', " \n"), clean.trim_end().into()];
    for variant in texts.map(String::into_bytes).into_iter().chain([latin_1]) {
        assert_eq!(translate("a.c", &variant), expected, "{}", variant.escape_ascii());
    }
}

#[test]
fn a_comment_that_swallows_the_next_line_draws_a_warning() {
    // The second comment ends with a character of Shift-JIS whose last byte is a backslash.
    for comment in [&b"// C:\\"[..], b"// \x95\x5c", b"//\\"] {
        let (_, messages) = translate("a.c", &[b"int a; \\\n", comment, b"\r\nint b;\n// plain\nint c;"].concat());
        let found: Vec<_> = messages.iter().map(|it| (it.flag, it.excerpt.as_ref().unwrap().line)).collect();
        assert_eq!(found, [(Some("comment"), 2)]);
    }
}
