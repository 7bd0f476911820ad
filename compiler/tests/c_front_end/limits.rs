//! Tests that a program which is merely large is translated, and that one which passes a limit gets a message and never
//! overflows the stack.

use super::translate;

fn nest(count: usize, open: &str, inside: &str, close: &str) -> String {
    format!("{}{inside}{}", open.repeat(count), close.repeat(count))
}

fn in_function(body: String) -> String {
    format!("struct s {{ struct s *next; }}; int f(int x, int *a, struct s *p) {{ {body}; return x; }}")
}

/// Returns a program for each way of nesting, to the given depth.
fn nestings(depth: usize) -> Vec<String> {
    let bodies = [
        nest(depth, "x + ", "x", ""),
        nest(depth, "x && ", "x", ""),
        nest(depth, "x++, ", "x", ""),
        nest(depth, "x += ", "1", ""),
        nest(depth, "x ? x : ", "x", ""),
        nest(depth, "(", "x", ")"),
        nest(depth, "(char)", "x", ""),
        nest(depth, "a[", "0", "]"),
        nest(depth, "f(", "x", ", a, p)"),
        nest(depth, "", "p", "->next"),
        nest(depth, "{", "", "}"),
        nest(depth, "if (x) x--; else ", "x++", ""),
        nest(depth, "while (x) ", "x++", ""),
        nest(1, "int y = ", &nest(depth, "{", "1", "}"), ""),
        nest(1, "int ", &nest(depth, "(", "y", ")"), ""),
        nest(depth, "struct { ", "int y", "; } m"),
    ];
    bodies.map(in_function).into()
}

fn errors(source: &str) -> Vec<String> {
    let (code, messages) = translate("a.c", source.as_bytes());
    let errors: Vec<_> = messages.into_iter().filter(|it| it.is_error()).map(|it| it.message).collect();
    assert_eq!(code.is_none(), !errors.is_empty());
    errors
}

#[test]
fn deep_nesting_is_translated() {
    for source in nestings(14_000).into_iter().chain([in_function(nest(20_000, "x + ", "x", ""))]) {
        assert_eq!(errors(&source), [""; 0], "{}", &source[..120]);
    }
}

#[test]
fn deeper_nesting_is_refused() {
    for source in nestings(40_000) {
        assert_eq!(errors(&source), ["this is nested more than 30000 levels deep"], "{}", &source[..120]);
    }
}

#[test]
fn each_other_limit_is_named() {
    let doubling: String = (1..40).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)).collect();
    let wider: String = (1..40).map(|level| format!("typedef void (*t{level})(t{0}, t{0});", level - 1)).collect();
    let refusals = [
        (format!("#define M0\n{doubling}M39"), "macro expansion passes the limit"),
        (format!("#define F(x) x\n{}", nest(2_000, "F(", "1", ")")), "macro calls are nested"),
        (format!("int {}p;", "*".repeat(5_000)), "pointers, arrays and functions"),
        (format!("typedef int t0; {wider}"), "pointers, arrays and functions"),
        (format!("struct s {{ {} }};", nest(3_000, "struct { ", "int x;", " };")), "anonymous members are nested"),
        (in_function(nest(3_000, "({ ", "x", "; })")), "are open here"),
    ];
    for (source, words) in refusals {
        let errors = errors(&source);
        assert!(errors.first().is_some_and(|first| first.contains(words)), "{words}: {errors:?}");
    }
}

#[test]
fn messages_stop_at_a_hundred() {
    assert_eq!(errors(&"int x = y z;\n".repeat(10_000)).len(), 100);
}
