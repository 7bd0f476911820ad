//! Each pass has a program whose code is different without it.

use mipskit_compiler::opt::PASSES;
use mipskit_compiler::options::{Options, Sight};
use mipskit_compiler::tac::{self, View};
use mipskit_compiler::{Compiler, Input, Language};
use mipskit_diagnostics::Disk;

const C: &[(&str, &str)] = &[
    ("fold", "int f(int a, int b) { return a < b ? 1 : 0; }"),
    ("value-numbering", "int f(int a, int b) { return (a * b) / (a * b + 1); }"),
    ("dead-code", "int f(int a) { int b = a * a; return a; }"),
    ("tidy", "int f(int a) { if (a) {} else {} return a; }"),
    ("propagate", "int f(int a) { int k = 1; while (a--) { if (k != 1) k = 2; } return k; }"),
    ("unused-bits", "void f(char *p, int a, int b) { *p = ((a & 0xffff) + b) * (short)b; }"),
    ("addresses", "int f(int *p, int i) { return p[i + 3]; }"),
    ("division", "int f(int a) { return a / 7; }"),
    ("scalars", "int f(int a, int n) { int v[2] = {a, 1}; while (n--) v[0] += v[1], v[1] ^= n; return v[0]; }"),
    ("builtins", "void *memcpy(void *, const void *, unsigned); void f(char *p, char *q) { memcpy(p, q, 24); }"),
    ("loads", "int f(int *p, int a) { *p = a; return *p; }"),
    ("partial-loads", "void g(void); int f(int *p) { if (*p == 3) g(); return *p; }"),
    ("stores", "void f(int *p) { *p = 1; *p = 2; }"),
    ("repeats", "unsigned strlen(const char *); int f(char *p) { return strlen(p) * strlen(p); }"),
    (
        "strings",
        "int strcmp(const char *, const char *); int f(char **p) { while (strcmp(*p, \"ab\")) p++; return **p; }",
    ),
    ("bytes", "unsigned f(unsigned char *p) { return p[0] | p[1] << 8 | p[2] << 16 | (unsigned)p[3] << 24; }"),
    ("intervals", "void g(void); void f(int a) { if (a >= 48 && a < 58) g(); }"),
    (
        "states",
        "void f(char *p, int *n) { for (int s = 0; *p; p++) switch (s) {
            case 0: if (*p == 1) s = 1, n[0]++; break;
            case 1: s = 2, n[1]++; break;
            case 2: if (*p == 3) s = 0, n[2]++; } }",
    ),
    ("thread", "void g(int); void f(int a) { int b = 0; if (a) g(1), b = 1; g(2); if (b) g(3); }"),
    (
        "tables",
        "int f(int a) { int b = 0; switch (a) { case 0: b = 9; break; case 1: b = 4; break; case 2: b = 77; break;
            case 3: b = 5; break; case 4: b = 1; break; case 5: b = 13; } return b + a; }",
    ),
    ("chains", "void g(void); void f(int c) { if (c == 32 || c == 9 || c == 13 || c == 20 || c == 1) g(); }"),
    ("carry", "int a[999], b[999]; void f(void) { for (int i = 1; i < 998; i++) b[i] = a[i - 1] * a[i + 1] + a[i]; }"),
    ("internalise", "__attribute__((noinline)) int g(int a) { return a * a; } int main(void) { return g(5); }"),
    ("select", "int f(int a, int b) { if (a < b) a = b; return a * 3; }"),
    ("factor", "void g(int), h(int); void f(int a, int b) { if (a) g(b * b); else h(b * b); }"),
    ("sink", "void g(int); void f(int a, int b) { int c = b * b; if (a) g(c); }"),
    ("rotate", "void g(int); void f(int n) { for (int i = 0; i < n; i++) g(i); }"),
    ("narrow", "void g(int); void f(void) { for (long long i = 0; i < 1000; i++) g(i); }"),
    ("hoist", "void g(int); void f(int a, int n) { while (n--) g(a * a); }"),
    ("promote", "int total; void f(short *p, int n) { while (n--) total += p[n]; }"),
    ("unswitch", "void f(int *p, int *q, int a, int n) { while (n--) if (a) p[n] = n; else q[2 * n]++; }"),
    ("induction", "void f(int (*p)[7], int n) { for (int i = 0; i < n; i++) p[i][0] = 1; }"),
    ("exit-test", "int f(int *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += p[i]; return s; }"),
    ("idioms", "void f(char *p, int n) { for (int i = 0; i < n; i++) p[i] = 0; }"),
    ("unroll-fully", "int f(int *p) { int s = 0; for (int i = 0; i < 3; i++) s += p[i]; return s; }"),
    ("unroll", "int f(int *p) { int s = 0; for (int i = 0; i < 4000; i++) s += p[i]; return s; }"),
    ("rebase", "int f(int *p) { int s = 0; while (*p++ != 7) s += p[-1] * p[3]; return s; }"),
    (
        "steps",
        "int *f(int *p) { int *last; do last = p++; while (*p * 3 != 7 * (int)p); return (int *)((int)last & -8); }",
    ),
    ("inline", "static int g(int a) { return a + 1; } int f(int a) { return g(a); }"),
    (
        "fast-paths",
        "#define FOUR(x) x x x x
            void h(int); void g(int *p) { if (p[0] < p[1]) { p[0]++; return; }
            FOUR(FOUR(FOUR(h(*p);))) __builtin_trap(); }
            void f(int *p, int n) { while (n--) g(p); }",
    ),
    (
        "no-return",
        "void h(int); __attribute__((noinline)) void g(void) { for (;;) h(0); } void f(int a) { if (a) g(), h(1); }",
    ),
    ("overlap", "void f(float *p, float *q, int n) { for (int i = 0; i < n; i++) q[i] = p[i] * p[i] + 1; }"),
    ("separate", "void f(float *s, float *p, int n) { for (int i = 0; i < n; i++) *s += p[i]; }"),
    ("pipeline", "void f(float *p, float k) { for (; *(char *)p != 1; p -= 2) p[1] = p[1] * k * k * k; }"),
    ("superblocks", "void g(void); int f(int *p) { if (__builtin_expect(*p == 3, 0)) g(); return p[1] * 3; }"),
    ("recursion", "int f(int n) { return n < 2 ? n : f(n - 1) ^ f(n - 2); }"),
    (
        "structures",
        "struct s { int a, b; }; __attribute__((noinline)) static int g(struct s v) { return v.a * v.b; }
            int f(int a, int b) { return g((struct s){a, b}) + 1; }",
    ),
    (
        "arguments",
        "__attribute__((noinline)) static int g(int a, int b) { return a * b; } int f(int a) { return g(a, 5); }",
    ),
    ("effects", "__attribute__((noinline)) int g(int a) { return a * a; } int f(int a) { return g(a) * g(a); }"),
    ("unused", "static int g(void) { return 1; } int f(void) { return g(); }"),
    ("tail-recursion", "int f(int a, int b) { return b ? f(b, a % b) : a; }"),
    ("tail-calls", "int g(int); int f(int a) { return g(a + 1); }"),
];

const MINCAML: &[(&str, &str)] = &[
    ("escape", "let p = (read_int (), read_int ()) in let (a, b) = p in print_int (a + b)"),
    ("bump", "let a = Array.make 3 (0, 0) in a.(read_int ()) <- (read_int (), 2); let (x, y) = a.(1) in print_int x"),
    (
        "bounds",
        "let a = Array.make (read_int ()) 1 in let n = read_int () in
            let rec sum i s = if i >= n then s else sum (i + 1) (s + a.(i)) in print_int (sum 0 0)",
    ),
];

fn optimised(source: &str, language: Language, disabled_passes: Vec<String>) -> String {
    // Without a `main`, internalising would leave nothing.
    let library_defines = source.contains("main").then_some((|_| false) as fn(&str) -> bool);
    let options = Options { disabled_passes, library_defines, sight: Sight::Whole, verify: true, ..Options::default() };
    let (inputs, mut diagnostics) = ([Input { name: "p", source: source.as_bytes(), language }], Vec::new());
    let mut compiler = Compiler { inputs: &inputs, options: &options, files: &Disk, diagnostics: &mut diagnostics };
    let mut program = compiler.optimise().unwrap_or_else(|| panic!("{diagnostics:?} in {source}"));
    // A program that states its expectations is optimised again, as if a profile had found it busy.
    if source.contains("__builtin_expect") {
        program.functions.iter_mut().for_each(|function| function.attributes.measured_calls = Some(1e5));
        mipskit_compiler::opt::run(&mut program, &options);
    }
    let marked = program.functions.iter().flat_map(tac::Function::calls).filter(|call| call.may_be_tail).count();
    format!("{}{marked} tail calls", tac::show(&program, View::Ssa))
}

#[test]
fn each_pass_changes_its_program() {
    let fires = |pass: &str, programs: &[(&str, &str)], language| {
        programs.iter().any(|&(name, source)| {
            name == pass
                && optimised(source, language, Vec::new()) != optimised(source, language, vec![pass.to_owned()])
        })
    };
    let names = PASSES.iter().map(|&(name, _)| name);
    let idle: Vec<_> =
        names.filter(|pass| !fires(pass, C, Language::C) && !fires(pass, MINCAML, Language::MinCaml)).collect();
    assert!(idle.is_empty(), "these passes changed nothing: {idle:?}");
}
