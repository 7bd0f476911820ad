//! Tests the flags of gcc that change what a program means, and the preprocessor on its own.

use mipskit_compiler::options::{Options, Sight};
use mipskit_compiler::{Compiler, Form, Preprocessed};
use pretty_assertions::assert_eq;

use super::{FILES, cases, compile, repository};

fn options(flags: &str) -> Options {
    let mut options = Options { sight: Sight::Whole, ..Options::default() };
    flags.split_whitespace().for_each(|flag| assert!(options.dialect.set(flag), "{flag}"));
    options
}

fn preprocess(name: &str, source: &str, form: Form, options: &Options) -> Preprocessed {
    let mut compiler = Compiler { inputs: &[], options, files: &*FILES, diagnostics: &mut Vec::new() };
    compiler.preprocess(name, source.as_bytes(), form).unwrap()
}

fn preprocessed_text(name: &str, source: &str, form: Form, options: &Options) -> String {
    String::from_utf8(preprocess(name, source, form, options).text).unwrap()
}

#[test]
fn each_flag_lets_a_program_compile_that_otherwise_does_not() {
    let programs: [(&str, &[&str]); 7] = [
        ("-funsigned-char", &["_Static_assert((char)-1 == 255 && '\\xff' == 255 && _Generic(*\"\", char: 1), \"\");"]),
        ("-std=c99", &["int asm, typeof; _Static_assert(__STDC_VERSION__ == 199901 && __STRICT_ANSI__, \"\");"]),
        ("-ansi", &["#include <stdio.h>\nint inline, restrict;"]),
        ("-ffreestanding", &["_Static_assert(!__STDC_HOSTED__, \"\");"]),
        ("-fcommon", &["int x;", "int x;", "int x = 2;", "int x;"]),
        ("-fgnu89-inline", &["extern inline int f(void) { return 1; }", "int f(void) { return 2; }"]),
        ("-std=gnu89", &["extern inline int f(void) { return 1; } int f(void) { return 2; }"]),
    ];
    for (flag, sources) in programs {
        assert!(compile(sources, &options(flag)).is_some(), "{flag}");
        assert!(compile(sources, &options("")).is_none(), "{flag}");
    }
}

#[test]
fn each_flag_keeps_what_would_otherwise_be_optimised_away() {
    let programs = [
        ("-fno-strict-aliasing", "int f(int *i, float *x) { *i = 1; *x = 0; return *i; }", "\tlw\t"),
        ("-fno-builtin", "#include <string.h>\nint f(void) { return strlen(\"abc\"); }", "strlen"),
        ("-fno-builtin-abs", "#include <stdlib.h>\nint f(int n) { return abs(n); }", "abs"),
        ("-ffreestanding", "void f(char *p, int n) { while (n--) *p++ = 0; }", "\tsb\t"),
    ];
    for (flag, source, kept) in programs {
        assert!(compile(&[source], &options(flag)).unwrap().contains(kept), "{flag}");
        assert!(!compile(&[source], &options("")).unwrap().contains(kept), "{flag}");
    }
}

#[test]
fn common_variables_take_the_largest_size() {
    assert!(compile(&["char x[3];", "double x[2];"], &options("-fcommon")).unwrap().contains(".comm\tx, 16, 8"));
}

#[test]
fn portable_text_gives_the_same_code_under_other_flags() {
    let instructions = |text: String| -> Vec<String> {
        text.lines().filter(|line| !line.contains(".loc") && !line.contains(".file")).map(String::from).collect()
    };
    let own = Options { level: mipskit_compiler::options::Level::O0, ..options("-funsigned-char") };
    let other = Options { dialect: options("-ansi").dialect, ..own.clone() };
    let mut compared = 0;
    for (_, source) in cases("c") {
        if let Some(expected) = compile(&[&source], &own) {
            let portable = preprocessed_text("a.c", &source, Form::Portable, &own);
            assert_eq!(instructions(compile(&[&portable], &other).unwrap()), instructions(expected));
            compared += 1;
        }
    }
    assert!(compared > 15);
}

#[test]
fn preprocessed_text_keeps_lines_and_tokens_apart() {
    let source = "#define NEGATE(x) -x\nint a = -NEGATE(\n1);\n\n#pragma pack(2)\n  int b;\n";
    let text = |form| preprocessed_text("a.c", source, form, &options(""));
    assert_eq!(text(Form::Marked), "# 1 \"a.c\"\n\nint a = - -\n1;\n#pragma pack(2)\n# 6 \"a.c\"\n  int b;\n");
    assert_eq!(text(Form::Bare), "int a = - -\n1;\n#pragma pack(2)\n  int b;\n");
    assert!(text(Form::Macros).lines().any(|line| line == "#define NEGATE(x) -x"));
}

#[test]
fn dependencies_list_each_included_file_once() {
    let folder = repository().join("conformance/cases/c");
    let options =
        Options { system_dirs: vec![folder.clone()], forced_includes: vec![folder.join("with_tail.h")], ..options("") };
    let found = preprocess("a.c", "#include <once.h>\n#include <once.h>\n#include <stdio.h>\n", Form::Bare, &options);
    let listed: Vec<_> = found.dependencies.iter().map(|it| (it.path.clone().into(), it.is_system)).collect();
    assert_eq!(listed, [(folder.join("with_tail.h"), false), (folder.join("once.h"), true)]);
}
