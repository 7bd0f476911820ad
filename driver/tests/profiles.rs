//! Each user of a profile must make a program faster when the profile is true than when it misleads.

use mipskit_assembler::Image;
use mipskit_driver::{Build, Options, Settings, Source, edge_profile};
use mipskit_machine::{Outcome, Session, Streams};

/// The passes that could gain from the same counts. Each case leaves out all but its own.
const PASSES: [&str; 6] = ["inline", "unroll", "layout", "tail-duplication", "unswitch", "select"];

const HEAD: &str = "int getchar(void); volatile int u, v; int table[1000];\n#define TEN(x) x x x x x x x x x x\n";

/// Each program takes one way if its input is `y` and another if it is `n`.
const CASES: [(&str, &str); 5] = [
    (
        "layout",
        "int main(void) { int c = getchar();
            for (int i = 0; i < 1000; i++) { if (c + u == 'y') v = i, v = 1; else v = 2, v = c, v = 3; v = 4; } }",
    ),
    (
        "inline",
        "void work(int i) { TEN(TEN(v = i;)) TEN(TEN(v = 1;)) }
        int main(void) { int n = getchar() == 'y' ? 1000 : 0;
            for (int i = 0; i < n; i++) work(i);
            for (int i = n; i < 1000; i++) work(-i); }",
    ),
    (
        "unroll",
        "int main(void) { int n = getchar() == 'y' ? 1000 : 2, s = 0;
            for (int i = 0; i < n; i++) s += table[i];
            return s; }",
    ),
    (
        "switches",
        "int main(void) { int c = getchar();
            for (int i = 0; i < 1000; i++) switch (c + u) {
                case 1: v = 1; break; case 'n': v = 2; break; case 'y': v = 3; break;
                case 900: v = 4; break; case 7000: v = 5; break; case 9000: v = 6; } }",
    ),
    ("allocator", CROWDED),
];

/// There are registers for the values of only one arm.
const CROWDED: &str = "int main(void) { int c = getchar(), a = v, b = v, d = v, e = v, f = v, g = v, h = v, j = v;
    for (int i = 0; i < 1000; i++) if (c + v == 'y') v = a, v = b, v = d, v = e, v = 0; else v = f, v = g, v = h, v = j; }";

fn settings(user: &str, more: &[&str]) -> Settings {
    let others: Vec<&str> = PASSES.into_iter().filter(|&pass| pass != user).collect();
    let flags =
        ["--verify", "--regs", if user == "allocator" { "7" } else { "25" }, "--disable-pass", &others.join(",")];
    Options::new().flags(flags.iter().chain(more)).unwrap().settings().clone()
}

/// `training` is the input of any first run.
fn built(source: &str, settings: &Settings, mut training: &[u8]) -> Image {
    let sources = [Source::new("p.c", format!("{HEAD}{source}").into()).unwrap()];
    let mut build = Build::new(&sources, settings);
    build.profile_input = Some(&mut training);
    let image = build.image().map(|built| built.image);
    let diagnostics = build.finish();
    assert!(diagnostics.is_empty(), "{diagnostics:?}");
    image.unwrap()
}

/// Returns the cycles, and the profile if the program counts its edges.
fn run(image: &Image, settings: &Settings, mut input: &[u8]) -> (u64, Option<String>) {
    let (output, errors) = (&mut std::io::sink(), &mut std::io::sink());
    let host = &mut Streams { input: &mut input, output, errors, diagnose: &mut drop };
    let Ok(mut session) = Session::start(image, &settings.machine, host) else { panic!("it does not load") };
    session.run_to_end(host);
    let profile = edge_profile(image, &session);
    let report = session.finish().report;
    assert_eq!((report.outcome, report.exit), (Outcome::Exit, 0));
    (report.cycles, profile)
}

#[test]
fn inlining_layout_unrolling_switches_and_the_allocator_follow_a_profile() {
    for (user, source) in CASES {
        let mut counting = settings(user, &[]);
        counting.compiler.counts_edges = true;
        let image = built(source, &counting, b"");
        let [true_cycles, misled_cycles] = [b"y", b"n"].map(|training| {
            let path = format!("{}/{user}.profile", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, run(&image, &counting, training).1.unwrap()).unwrap();
            let guided = settings(user, &["--use-profile", &path]);
            run(&built(source, &guided, b""), &guided, b"y").0
        });
        assert!(true_cycles + 500 < misled_cycles, "{user}: {true_cycles} and {misled_cycles}");
    }
}

#[test]
fn spill_profile_follows_its_first_run_and_leaves_no_counters() {
    for level in ["-O1", "-O2"] {
        let settings = settings("allocator", &["--spill", "profile", level]);
        let [(true_cycles, counts), (misled_cycles, _)] =
            [b"y", b"n"].map(|training| run(&built(CROWDED, &settings, training), &settings, b"y"));
        assert!(true_cycles + 500 < misled_cycles, "{level}: {true_cycles} and {misled_cycles}");
        assert_eq!(counts, None);
    }
}
