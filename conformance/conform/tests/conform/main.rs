//! Runs the suite against our own compiler, both as it is and with its assembly damaged. `check_conform.py` tries gcc
//! and clang.

mod failures;
mod levels;

use std::path::Path;

use mipskit_conform::{Compile, Conform, Level, Request, Results, Selection};
use mipskit_conformance::foreign::{Breakdown, Compiled};
use mipskit_conformance::{TestOptions, test};
use mipskit_driver::{Build, Options, Source};

/// Returns what our compiler writes with these flags, with one space between the words of a line.
fn ours(flags: &[&str], source: &Path) -> String {
    let options = Options::new().flags(flags).unwrap();
    let sources = [Source::read(source).unwrap()];
    let mut build = Build::new(&sources, options.settings());
    let text = build.assembly().unwrap_or_else(|| panic!("{:?}", build.finish()));
    text.lines().map(|line| line.trim().replace('\t', " ") + "\n").collect()
}

fn assembly(text: String) -> Result<Compiled, Breakdown> {
    Ok(Compiled::Assembly(text.into_bytes()))
}

fn run(selection: Selection, keep: &Path, compile: &Compile) -> Results {
    let request = Request { selection, keep: Some(keep.to_owned()), ..Request::default() };
    Conform::new(&request, compile).unwrap().run(&|_| ()).unwrap()
}

fn only(names: &[&str]) -> Selection {
    Selection { only: names.iter().map(|&name| name.to_owned()).collect(), ..Selection::default() }
}

#[track_caller]
fn assert_passes(selection: Selection, flags: &[&str]) {
    let results = run(selection, tempfile::tempdir().unwrap().path(), &|source| assembly(ours(flags, source)));
    let failed: Vec<_> = results.tests.cases.iter().filter(|case| !case.passed).map(|case| &*case.message).collect();
    assert!(failed.is_empty() && results.tests.passed > 0, "with {flags:?}:\n{}", failed.join("\n"));
}

#[test]
fn our_compiler_passes_every_level() {
    assert_passes(Selection::default(), &["-O2"]);
}

/// Set `MIPSKIT_SEEDS=1000..5000` to try more programs.
#[test]
fn our_compiler_passes_random_programs() {
    let given = std::env::var("MIPSKIT_SEEDS").unwrap_or("0..6".into());
    let (first, end) = given.split_once("..").expect("MIPSKIT_SEEDS is a range");
    let (first, end): (u64, u64) = (first.parse().unwrap(), end.parse().unwrap());
    let variants: [(Level, &[&str]); 6] = [
        (Level::Stack, &["-O2", "--verify"]),
        (Level::Types, &["-O2", "--verify", "--regs=5"]),
        (Level::Indirect, &["-O2", "--verify"]),
        (Level::Indirect, &["-O1", "--allocator=briggs", "--regs=6", "--float-regs=4"]),
        (Level::Indirect, &["-O0"]),
        (Level::Floats, &["-O2", "--allocator=linear-scan"]),
    ];
    for (number, (level, flags)) in (0..).zip(variants) {
        let seed = first + (number << 32);
        assert_passes(Selection { level, random: (end - first) as u32, seed, ..only(&["random/"]) }, flags);
    }
}

#[test]
fn exported_cases_are_ordinary_cases() {
    let folder = tempfile::tempdir().unwrap();
    let selection = only(&["1-integers/locals", "4-stack/arguments", "7-structures/unions"]);
    assert_eq!(mipskit_conform::export(&selection, &Options::new(), folder.path()).unwrap(), 3);
    let counts = || test([folder.path()], &TestOptions::default()).map(|it| (it.passed, it.failed)).unwrap();
    assert_eq!(counts(), (3, 0));

    let edited = folder.path().join("1-integers/locals.c");
    let text = std::fs::read_to_string(&edited).unwrap().replace("x = 305419896", "x = 305419897");
    std::fs::write(&edited, &text).unwrap();
    assert_eq!(counts(), (2, 1));
    assert!(mipskit_conform::export(&selection, &Options::new(), folder.path()).is_err());
    assert_eq!(std::fs::read_to_string(&edited).unwrap(), text);
}

#[test]
fn a_file_of_the_users_is_not_written_over() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("1-integers")).unwrap();
    std::fs::write(folder.path().join("1-integers/locals.s"), "mine").unwrap();
    let request = Request { keep: Some(folder.path().to_owned()), ..Request::default() };
    let refusal = Conform::new(&request, &|_| unreachable!()).err().unwrap().to_string();
    assert!(refusal.contains("locals.s` is there already"), "{refusal}");
}
