//! Tests that what the compiler assumes depends on how much of the program it sees.

use mipskit_compiler::options::{Dynamic, Options, Sight};

use super::compile;

fn text(source: &str, sight: Sight) -> String {
    compile(&[source], &Options { sight, ..Options::default() }).unwrap()
}

#[test]
fn only_a_whole_program_can_leave_errno_unread() {
    let source = "#include <math.h>\ndouble f(double x) { return log(x) * log(x); }";
    let calls = |sight| text(source, sight).matches("jal\tlog").count();
    assert_eq!([Sight::Whole, Sight::Part, Sight::Object].map(calls), [1, 2, 2]);
}

#[test]
fn an_object_without_main_takes_no_room_near_gp() {
    let source = "int count; double next(void) { return ++count * 0.1; }";
    assert!(text(source, Sight::Library).contains("%gp_rel"));
    assert!(!text(source, Sight::Object).contains("%gp_rel"));
}

#[test]
fn an_object_records_its_dynamic_scopes() {
    let assumptions = |source: &str, dynamic| {
        let text = compile(&[source], &Options { dynamic, ..Options::default() }).unwrap();
        text.lines().filter_map(|line| line.strip_prefix("\t#@ assume ")).collect::<Vec<_>>().join("; ")
    };
    let binds = "_Dynamic int base; void g(void); void f(void) { _Dynamic int base = 2; g(); }";
    let jumps = "#include <setjmp.h>\njmp_buf buffer; void h(void) { setjmp(buffer); }";
    assert_eq!(assumptions(binds, Dynamic::Shallow), "dynamic shallow; rebinds base.binding");
    assert_eq!(assumptions(binds, Dynamic::Deep), "dynamic deep; rebinds __newest_binding");
    assert_eq!(assumptions(jumps, Dynamic::Shallow), "restores -");
    assert_eq!(assumptions("int plain;", Dynamic::Deep), "");
}

#[test]
fn forced_inlining_stops_doubling() {
    let mut source = "volatile int v; static inline __attribute__((always_inline)) void f0(void) { v++; }".to_owned();
    for level in 1..=40 {
        source += &format!(
            "static inline __attribute__((always_inline)) void f{level}(void) {{ f{0}(); f{0}(); }}",
            level - 1
        );
    }
    let lines = text(&(source + "int main(void) { f40(); }"), Sight::Whole).lines().count();
    assert!(lines < 300_000, "{lines}");
}
