//! Random programs must do the same in the interpreter before the optimiser and after, with any passes left out.
//! `MIPSKIT_SEEDS=1000..50000` tries more of them.

mod collector;
mod generate;
mod passes;
mod profile;
mod termination;

use mipskit_compiler::opt::{self, PASSES};
use mipskit_compiler::options::{Level, Options};
use mipskit_compiler::scalar::{BinaryOp, Value};
use mipskit_compiler::tac::{self, Memory, Program, Stop, View};

const STEPS: u64 = 300_000;
const INPUTS: [[i32; 2]; 3] = [[0, 1], [0x1234_5677, -9], [30, i32::MIN + 5]];

fn parsed(text: &str) -> Program {
    let (mut program, mut diagnostics) = (Program::default(), Vec::new());
    tac::parse(&mut program, "random.tac", text.as_bytes(), &mut diagnostics);
    assert!(diagnostics.is_empty(), "{diagnostics:?} in\n{text}");
    program
}

/// What the program reports, and how it ends.
fn behaviour(program: &Program, input: [i32; 2], steps: u64) -> (Vec<Value>, Result<Option<Value>, Stop>) {
    let mut reported = Vec::new();
    let mut host = |name: &str, arguments: &[Value], memory: &mut Memory| {
        let divide = |op: BinaryOp| op.evaluate(arguments[0], arguments[1]).ok_or(Stop::DivideByZero).map(Some);
        let word = |place: usize| arguments[place].bits() as u32;
        match name {
            "emit" => reported.extend(arguments),
            "dump" => reported.extend(memory.at(word(0), 512)?.iter().map(|&byte| Value::I32(byte.into()))),
            "memset" => memory.at(word(0), word(2))?.fill(word(1) as u8),
            "memcpy" => memory.copy(word(0), word(1), word(2))?,
            "__divdi3" => return divide(BinaryOp::Div),
            "__udivdi3" => return divide(BinaryOp::DivUnsigned),
            "__moddi3" => return divide(BinaryOp::Rem),
            "__umoddi3" => return divide(BinaryOp::RemUnsigned),
            _ => return Err(Stop::Undefined(name.to_owned())),
        }
        Ok(None)
    };
    let main = program.globals.symbols.find("main").expect("there is a main");
    let ending = tac::interpret(program, main, &input.map(Value::I32), steps, &mut host);
    (reported, ending)
}

fn seeds() -> std::ops::Range<u64> {
    let given = std::env::var("MIPSKIT_SEEDS").unwrap_or("0..120".into());
    let (first, end) = given.split_once("..").expect("MIPSKIT_SEEDS is a range");
    first.parse().expect("a number")..end.parse().expect("a number")
}

/// A quarter of the seeds leave out some passes.
fn options(seed: u64) -> Options {
    let is_left_out = |&(place, _): &(usize, _)| {
        seed % 4 == 3 && (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> place).is_multiple_of(4)
    };
    let disabled_passes =
        PASSES.iter().enumerate().filter(is_left_out).map(|(_, (name, _))| (*name).to_owned()).collect();
    Options {
        level: if seed % 8 == 2 { Level::O1 } else { Level::O2 },
        disabled_passes,
        verify: true,
        ..Options::default()
    }
}

#[test]
fn optimising_and_printing_keep_the_meaning() {
    let mut finished = 0;
    for seed in seeds() {
        let text = generate::program(seed);
        let (original, options) = (parsed(&text), options(seed));
        let optimised = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let mut program = original.clone();
            opt::run(&mut program, &options);
            program
        }));
        let context = format!("seed {seed}, without {:?}:\n{text}", options.disabled_passes);
        let optimised = optimised.unwrap_or_else(|_| panic!("the optimiser failed on {context}"));
        let read_back = parsed(&tac::show(&optimised, View::Code));
        for input in INPUTS {
            let expected = behaviour(&original, input, STEPS);
            if expected.1 != Err(Stop::OutOfSteps) {
                assert!(matches!(expected.1, Ok(_) | Err(Stop::Bounds)), "{:?} from {context}", expected.1);
                assert!(
                    behaviour(&optimised, input, 50 * STEPS) == expected,
                    "optimising for {input:?} changed {context}"
                );
                assert!(behaviour(&read_back, input, 50 * STEPS) == expected, "printing changed {context}");
                finished += 1;
            }
        }
    }
    assert!(finished > 2 * seeds().count(), "most programs should end in time");
}
