//! Virtual code that is printed and read back must be the same code.

use mipskit_compiler::mips::code::{Function, Instruction, Printer, parse};
use mipskit_compiler::mips::{self, verify};
use mipskit_compiler::options::{Level, Options, Target};
use mipskit_compiler::program::Location;
use mipskit_compiler::tac::Program;
use mipskit_driver::{Build, Source};

use crate::{Subject, optimised, usual_settings};

/// It has what the random programs lack.
const C: &str = r#"
int printf(const char *, ...), _setjmp(void *) __attribute__((returns_twice));
extern int $odd;
volatile float level; double samples[9000]; struct point { int x; short y; } *here;
float scale(int a, int b, int c, int d, float e, double f) { return level * e + f * 0.1 + __builtin_nan("") + 1e-30f; }
int run(void **code, int n, ...) {
    static void *const labels[] = {&&add, &&stop};
    char room[n + 1];
    if (_setjmp(room)) __builtin_trap();
    goto *labels[n];
add: __asm__ volatile("addu %0, %0, %0" : "+r"(n) : : "memory"); here->y = n / here->x; goto **code++;
stop: return printf("%f", samples[n] + samples[8000], $odd) + ((int (*)(int))*code)(n);
}"#;

fn unlocated(function: &Function) -> Vec<Instruction> {
    let mut instructions: Vec<Instruction> = function.instructions().copied().collect();
    instructions.iter_mut().for_each(|instruction| instruction.location = Location::NONE);
    instructions
}

fn check(program: &Program, options: &Options) {
    let (functions, symbols) = mips::virtual_code(program, options).unwrap();
    for function in &functions {
        let text = Printer { function, symbols: &symbols }.to_string();
        let read = parse("virtual", &text, &mut symbols.clone()).unwrap_or_else(|error| panic!("{error} in\n{text}"));
        let [read] = &read[..] else { panic!("expected one function in\n{text}") };
        pretty_assertions::assert_eq!(Printer { function: read, symbols: &symbols }.to_string(), text);
        pretty_assertions::assert_eq!(unlocated(read), unlocated(function));
        for (new, old) in read.blocks.values().zip(function.blocks.values()) {
            assert_eq!((&new.successors, &new.labels), (&old.successors, &old.labels));
            assert_eq!((new.frequency, new.loop_depth), (old.frequency, old.loop_depth));
        }
        let mut named = function.instructions().flat_map(Instruction::definitions);
        assert!(named.all(|register| read.kind(register) == function.kind(register)), "{text}");
        let facts = |it: &Function| (it.reserved, it.callee_saved, it.frame_base, it.returns_twice, it.tables.clone());
        assert_eq!(facts(read), facts(function));
        assert_eq!(verify::selected(read), Ok(()), "{text}");
    }
}

#[test]
fn virtual_code_reads_back() {
    let kinds = [(Level::O2, Target::Linux), (Level::O0, Target::Linux), (Level::O2, Target::Spim)];
    let all = kinds.map(|(level, target)| Options { level, target, ..Options::default() });
    for (seed, options) in (0..120).zip(all.iter().cycle()) {
        check(&optimised(&Subject::new(seed).source, options), options);
    }
    for options in all {
        let (sources, mut settings) = ([Source::new("rest.c", C.into()).unwrap()], usual_settings());
        settings.compiler = options;
        let mut build = Build::new(&sources, &settings);
        let Some(program) = build.optimise() else { panic!("{:?}", build.finish()) };
        check(&program, &settings.compiler);
    }
}
