//! How fast the compiler, the assembler and the emulator are: `cargo bench -p mipskit-bench`.

use std::path::Path;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use mipskit_assembler::Image;
use mipskit_compiler::regalloc::Allocator;
use mipskit_driver::{Build, Options, ProgramFiles, Source, capture};
use mipskit_machine::Report;

/// Loops, a large switch and floating point.
const PROGRAMS: [&str; 3] = ["programs/sha256.c", "programs/stackvm.c", "programs/nbody.c"];

fn source(file: &str) -> [Source; 1] {
    [Source::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).expect("the file is ours")]
}

fn options(flags: &[&str]) -> Options {
    Options::new().flags(flags).expect("the flags are right")
}

fn assembly(sources: &[Source], options: &Options) -> String {
    Build::new(sources, options.settings()).assembly().expect("the program compiles")
}

fn image(sources: &[Source], options: &Options) -> Image {
    Build::new(sources, options.settings()).image().expect("the program builds").image
}

fn run(image: &Image, options: &Options, input: &[u8]) -> Report {
    let config = &options.settings().machine;
    capture(&ProgramFiles(&[]), input, |host| mipskit_machine::run(image, config, host).report).report
}

fn compiler(criterion: &mut Criterion) {
    let programs = PROGRAMS.map(source);
    let mut group = criterion.benchmark_group("compile");
    group.throughput(Throughput::Bytes(programs.iter().map(|[source]| source.bytes.len() as u64).sum()));
    for level in ["-O0", "-O2"] {
        let options = options(&[level]);
        group.bench_function(level, |bencher| bencher.iter(|| programs.each_ref().map(|it| assembly(it, &options))));
    }
}

/// From optimised three-address code to assembly text, where only the allocator differs.
fn back_end(criterion: &mut Criterion) {
    let sources = source(PROGRAMS[0]);
    let program = Build::new(&sources, Options::new().settings()).optimise().expect("the program compiles");
    let mut group = criterion.benchmark_group("generate");
    for allocator in Allocator::ALL {
        let options = options(&["--allocator", allocator.name(), "--regs", "8"]);
        let generate = || {
            let mut build = Build::new(&sources, options.settings());
            build.optimised = Some(&program);
            build.assembly().expect("the program compiles")
        };
        group.bench_function(allocator.name(), |bencher| bencher.iter(generate));
    }
}

fn assembler(criterion: &mut Criterion) {
    let options = Options::new();
    let text = assembly(&source(PROGRAMS[1]), &options);
    let mut group = criterion.benchmark_group("assemble");
    group.throughput(Throughput::Elements(text.lines().count() as u64));
    let sources = [Source::new("compiled.s", text.into_bytes()).expect("it is named as assembly")];
    group.bench_function("object", |bencher| bencher.iter(|| Build::new(&sources, options.settings()).object()));
    group.bench_function("executable", |bencher| bencher.iter(|| image(&sources, &options)));
}

fn emulator(criterion: &mut Criterion) {
    for (name, file, input) in [("fib", "speed/fib.s", "10\n"), ("sha256", PROGRAMS[0], "")] {
        let image = image(&source(file), &Options::new());
        let mut group = criterion.benchmark_group(format!("run {name}"));
        group.throughput(Throughput::Elements(run(&image, &Options::new(), input.as_bytes()).instructions));
        for flag in ["--engine=interpreter", "--engine=jit", "--check=all"] {
            let options = options(&[flag]);
            group.bench_function(flag, |bencher| bencher.iter(|| run(&image, &options, input.as_bytes())));
        }
    }
}

criterion_group! {
    name = tools;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    targets = compiler, back_end, assembler, emulator
}
criterion_main!(tools);
