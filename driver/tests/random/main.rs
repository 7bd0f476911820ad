//! Random programs must do the same in the interpreter before they are optimised, in the interpreter afterwards, and on
//! the emulator. `MIPSKIT_SEEDS=0..100000` chooses other programs than the usual few, and `make random` runs those.
//! With `MIPSKIT_EMULATE_EVERY=4`, only every fourth program is verified and emulated, which halves the time.

mod coverage;
mod dice;
mod interpreter;
mod machine;
mod mincaml;
mod profile;
mod tac;
mod virtual_code;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mipskit_compiler::options::{Level, Options, Sight};
use mipskit_compiler::regalloc::Allocator;
use mipskit_compiler::tac::{Program, View};
use mipskit_compiler::{Compiler, Language};
use mipskit_diagnostics::Disk;
use mipskit_driver::{Settings, Source};

use dice::Dice;

/// A program emits this word as it enters a loop that never ends.
const ENDLESS: i32 = 0x0e9d_1e55;
/// The steps that a program may take in the interpreter before it is optimised.
const STEPS: u64 = 30_000;
/// A program that is known to end has this long to do it, in steps or instructions.
const AMPLE: u64 = 30_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Ending {
    Exit,
    Bounds,
    StillRunning,
    Other(String),
}

#[derive(Debug, PartialEq, Eq)]
struct Behaviour {
    output: Vec<u8>,
    ending: Ending,
}

/// One random program, with its input and with what the interpreter says that it does.
struct Subject {
    source: Source,
    input: [i32; 2],
    original: Program,
    expected: Behaviour,
}

impl Subject {
    /// Every fifth program is in MinCaml.
    fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let input = [(); 2].map(|()| dice.bits() as i32 >> dice.pick(&[0, 0, 16, 26, 30]));
        let source = match seed % 5 {
            0 => Source::new(format!("{seed}.ml"), mincaml::program(dice).into()),
            _ => Source::new(format!("{seed}.tac"), tac::program(dice).into()),
        };
        let source = source.expect("its name tells its language");
        let original = unoptimised(&source);
        let expected = interpreter::run(&original, input, STEPS);
        Self { source, input, original, expected }
    }

    fn is_endless(&self) -> bool {
        self.expected.ending == Ending::StillRunning
            && self.expected.output.chunks(4).any(|word| word == ENDLESS.to_le_bytes())
    }

    /// Checks another way of running the program, which is given a limit on its steps. A program that is still running
    /// must agree as far as it has come, and an endless one must not end.
    fn check(&self, way: &str, run: impl FnOnce(u64) -> Behaviour) {
        let expected = &self.expected;
        assert!(!matches!(expected.ending, Ending::Other(_)), "the generator is wrong: {:?}", expected.ending);
        let is_cut_short = expected.ending == Ending::StillRunning;
        let found = run(if is_cut_short { 2 * STEPS } else { AMPLE });
        let difference = found.output.iter().zip(&expected.output).position(|(found, expected)| found != expected);
        assert_eq!(difference, None, "{way}, the output differs at this byte");
        if !is_cut_short || self.is_endless() || matches!(found.ending, Ending::Other(_)) {
            assert_eq!(found.ending, expected.ending, "{way}, it ends differently");
        }
        assert!(is_cut_short || found.output.len() == expected.output.len(), "{way}, the output has another length");
    }

    fn check_interpreted(&self, way: &str, program: &Program) {
        self.check(way, |steps| interpreter::run(program, self.input, steps));
    }

    fn check_compiled(&self, way: &str, settings: &Settings) {
        let optimised = optimised(&self.source, &settings.compiler);
        self.check_interpreted(&format!("optimised {way}"), &optimised);
        self.check(&format!("emulated {way}"), |limit| {
            machine::run(&self.source, &optimised, settings, self.input, limit)
        });
    }
}

/// Three-address code is taken just as it is written, so that the reference does not rest on SSA form.
fn unoptimised(source: &Source) -> Program {
    if source.language != mipskit_driver::Language::Compiled(Language::Tac) {
        return optimised(source, &Options { level: Level::O0, ..Options::default() });
    }
    let (mut program, mut diagnostics) = (Program::default(), Vec::new());
    mipskit_compiler::tac::parse(&mut program, &source.name, &source.bytes, &mut diagnostics);
    assert!(diagnostics.is_empty(), "{diagnostics:?} in\n{}", String::from_utf8_lossy(&source.bytes));
    program
}

fn optimised(source: &Source, options: &Options) -> Program {
    // About half the programs are treated as if they had several files, so that what they export becomes static.
    let library_defines = source.bytes.len().is_multiple_of(2).then_some((|_| false) as fn(&str) -> bool);
    let options = &Options { sight: Sight::Whole, library_defines, ..options.clone() };
    let (inputs, mut diagnostics) = ([source.as_input().expect("it is for the compiler")], Vec::new());
    let program = Compiler { inputs: &inputs, options, files: &Disk, diagnostics: &mut diagnostics }.optimise();
    program.unwrap_or_else(|| panic!("{diagnostics:?} in\n{}", String::from_utf8_lossy(&source.bytes)))
}

fn seeds() -> std::ops::Range<u64> {
    let given = std::env::var("MIPSKIT_SEEDS").unwrap_or("0..300".into());
    let (first, end) = given.split_once("..").expect("MIPSKIT_SEEDS is a range");
    first.parse().expect("a number")..end.parse().expect("a number")
}

/// The settings of `-O2 --verify`.
fn usual_settings() -> Settings {
    let flags = ["-O2", "--verify", "--dialect", "gnu"];
    mipskit_driver::Options::new().flags(flags).expect("the flags are right").settings().clone()
}

/// Leaves out some passes, and chooses a level, an allocator and a number of registers.
fn unusual_settings(usual: &Settings, seed: u64) -> Settings {
    let (mut dice, mut settings) = (Dice::new(!seed), usual.clone());
    let options = &mut settings.compiler;
    options.level = dice.pick(&[Level::O0, Level::O1, Level::O2, Level::O2, Level::O2]);
    options.disabled_passes = mipskit_compiler::passes().filter(|_| dice.one_in(5)).map(|it| it.0.into()).collect();
    options.allocation.allocator = dice.pick(Allocator::ALL);
    options.allocation.regs = dice.pick(&[None, Some(4), Some(8)]);
    settings
}

/// Returns the kind of program that the seed gave.
fn check_seed(seed: u64, usual: &Settings, is_emulated: bool) -> &'static str {
    let subject = Subject::new(seed);
    if is_emulated {
        subject.check_compiled("at -O2", usual);
    } else {
        subject.check_interpreted("optimised at -O2", &optimised(&subject.source, &Options::default()));
    }
    if is_emulated && seed.is_multiple_of(16) {
        let text = mipskit_compiler::tac::show(&optimised(&subject.source, &usual.compiler), View::Code);
        let read_back = unoptimised(&Source::new("printed.tac", text.into()).expect("it is three-address code"));
        subject.check_interpreted("printed and read back", &read_back);
        let settings = unusual_settings(usual, seed);
        let Options { level, disabled_passes, allocation, .. } = &settings.compiler;
        let way =
            format!("at {level:?} by {} in {:?} without {disabled_passes:?}", allocation.allocator, allocation.regs);
        subject.check_compiled(&way, &settings);
    }
    match subject.expected.ending {
        Ending::StillRunning if subject.is_endless() => "endless",
        Ending::StillRunning => "compared in part",
        Ending::Bounds => "out of bounds",
        _ => "ended",
    }
}

#[test]
fn random_programs_keep_their_meaning() {
    let usual = usual_settings();
    let period = std::env::var("MIPSKIT_EMULATE_EVERY").map_or(1, |text| text.parse().expect("a number"));
    let (mut kinds, mut failed) = (BTreeMap::new(), Vec::new());
    for seed in seeds() {
        match catch_unwind(AssertUnwindSafe(|| check_seed(seed, &usual, seed.is_multiple_of(period)))) {
            Ok(kind) => *kinds.entry(kind).or_insert(0) += 1,
            Err(_) => failed.push(seed),
        }
        if failed.last() == Some(&seed) {
            let Subject { source, input, .. } = Subject::new(seed);
            let path = format!("{}/{}", env!("CARGO_TARGET_TMPDIR"), source.name);
            std::fs::write(&path, source.bytes).expect("the folder can be written");
            println!("seed {seed} failed: the program is {path}, and its input is {input:?}");
        }
        if failed.len() == 10 {
            break;
        }
    }
    println!("seeds {:?}: {kinds:?}", seeds());
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    let partial = kinds.get("compared in part").copied().unwrap_or(0);
    assert!(partial <= 1 + seeds().count() / 20, "too many programs run too long to be compared in full");
}

#[test]
fn the_comparison_notices_a_wrong_output_and_a_wrong_ending() {
    let fails = |subject: &Subject, output: &[u8], ending: Ending| {
        let found = Behaviour { output: output.to_vec(), ending };
        catch_unwind(AssertUnwindSafe(|| subject.check("wrongly", |_| found))).is_err()
    };
    let ending = (0..).map(Subject::new).find(|it| it.expected.ending == Ending::Exit).unwrap();
    let output = &ending.expected.output;
    assert!(!fails(&ending, output, Ending::Exit));
    assert!(fails(&ending, output, Ending::Bounds));
    assert!(fails(&ending, &output[..output.len() - 1], Ending::Exit));
    assert!(fails(&ending, &output.iter().map(|byte| byte ^ 1).collect::<Vec<_>>(), Ending::Exit));
    let endless = (0..1000).map(Subject::new).find(Subject::is_endless).unwrap();
    assert!(fails(&endless, &endless.expected.output, Ending::Exit));
}
