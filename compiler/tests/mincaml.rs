//! Tests what running a MinCaml program cannot show. The programs that are run are in `conformance/cases/mincaml`.

use mipskit_diagnostics::{Diagnostic, Disk};
use proptest::prelude::*;

use mipskit_compiler::options::{Level, Options};
use mipskit_compiler::tac::View;
use mipskit_compiler::{Compiler, Input, Language, Stage};

fn show(stage: Stage, level: Level, source: &[u8]) -> Result<String, Diagnostic> {
    let inputs = [Input { name: "a.ml", source, language: Language::MinCaml }];
    let (options, mut diagnostics) = (Options { level, verify: true, ..Options::default() }, Vec::new());
    let shown =
        Compiler { inputs: &inputs, options: &options, files: &Disk, diagnostics: &mut diagnostics }.show(stage);
    shown.ok_or_else(|| diagnostics.pop().expect("a failure leaves an error"))
}

fn code(level: Level, source: &str) -> String {
    show(Stage::Tac(View::Code), level, source.as_bytes()).unwrap()
}

fn error(source: impl AsRef<[u8]>) -> String {
    show(Stage::Tree, Level::O0, source.as_ref()).unwrap_err().message
}

#[test]
fn only_a_function_used_as_a_value_gets_a_closure() {
    let source = b"let rec adder n =
        let rec twice x = x + n + n in
        let rec add x = twice x in add in
        print_int ((adder 3) 4)";
    let expected = "\
function adder : int -> (int -> int)
  parameters n
=
  let add = make_closure(add; n) in
  add

function twice : int -> int
  parameters x
  extra parameter n : int
=
  (x + n) + n

function add : int -> int
  parameters x.2
  in its closure n : int
=
  call_direct twice(x.2; n)

main =
  call_external print_int(call_closure call_direct adder(3)(4))
";
    pretty_assertions::assert_eq!(show(Stage::Closures, Level::O0, source).unwrap(), expected);
}

#[test]
fn records_that_do_not_escape_stay_off_the_heap() {
    let source = include_str!("../../conformance/cases/mincaml/no_escape.ml");
    assert!(code(Level::O0, source).contains("call __mincaml_allocate"));
    assert!(!code(Level::O2, source).contains("call __mincaml_allocate"));
}

#[test]
fn errors_name_both_types_or_what_the_language_lacks() {
    assert_eq!(error("let rec f x = (x, 1.0) in (f 1).(0)"), "this has type `int * float`, but `'a array` is expected");
    assert!(error("let f = fun x -> x in ()").contains("no anonymous functions"));
    assert!(error("print_int 1;;").contains("no `;;`"));
    assert!(error("print_string \"a\"").contains("no strings"));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let clean = show(Stage::Asm, Level::O0, b"(* cafe *)\nprint_int 1\n").unwrap();
    assert_eq!(show(Stage::Asm, Level::O0, b"(* caf\xe9 *)\r\nprint_int 1").unwrap(), clean);
}

#[test]
fn long_programs_compile_and_endless_nesting_is_refused() {
    for long in [
        format!("print_int (0{})", " + 1".repeat(20_000)),
        format!("{} ()", "if read_int () = 0 then () else ".repeat(3_000)),
        format!("let x = 0 in {} print_int x", "let x = x + 1 in ".repeat(20_000)),
    ] {
        assert!(code(Level::O0, &long).contains("function main"));
    }
    for start in ["(", "- ", "if true then ", "let x = ", "let rec f x = ", "1 + ", "a.("] {
        assert!(error(start.repeat(60_000)).contains("too deeply"), "{start}");
    }
}

#[test]
fn a_type_of_exponential_size_is_checked_and_shown_briefly() {
    let source = format!(
        "let a = 0 in let b = 0 in {} (if true then a else b) + 1",
        "let a = (a, a) in let b = (b, b) in ".repeat(200)
    );
    assert!(error(source).len() < 500);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_program_compiles_or_gets_an_error_with_a_place(from: prop::sample::Index, to: prop::sample::Index) {
        let whole = include_str!("../../conformance/cases/mincaml/closure_stored.ml");
        let mut words: Vec<&str> = whole.split(' ').collect();
        let to = to.index(words.len());
        words[to] = *from.get(&words);
        if let Err(error) = show(Stage::Tac(View::Code), Level::O0, words.join(" ").as_bytes()) {
            prop_assert!(error.excerpt.is_some_and(|excerpt| excerpt.line > 0));
        }
    }
}
