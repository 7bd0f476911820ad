//! A counted loop that never ends, since its counter wraps round, must not end once it is optimised.

use mipskit_compiler::opt;
use mipskit_compiler::options::Options;
use mipskit_compiler::scalar::Value;
use mipskit_compiler::tac::{self, Program, Stop};

use super::parsed;

const STEPS: u64 = 2_000;

fn outcome(program: &Program, arguments: [i32; 2], steps: u64) -> Result<Option<Value>, Stop> {
    let main = program.globals.symbols.find("main").expect("there is a main");
    tac::interpret(program, main, &arguments.map(Value::I32), steps, &mut |name, _, _| {
        Err(Stop::Undefined(name.into()))
    })
}

#[test]
fn a_loop_ends_just_when_it_did_before() {
    let (mut endless, mut ending) = (0, 0);
    for comparison in ["<", "<=", ">", ">=", "!=", "<u", "<=u", ">u", ">=u"] {
        for step in [1_i32, 2, 3, 8, 4096, -1, -2, -8] {
            let text = format!(
                "function main(i, limit)\n s = 0\n goto test\nbody:\n s = s * 3\n s = s + i\n i = i + {step}\n\
                 test:\n if i {comparison} limit goto body\n return s\nend\n"
            );
            let original = parsed(&text);
            let mut optimised = original.clone();
            opt::run(&mut optimised, &Options::default());
            for edge in [0, -1, i32::MAX, i32::MIN] {
                for limit in [edge, edge.wrapping_sub(step.signum())] {
                    for start in [limit.wrapping_sub(5 * step), limit.wrapping_sub(5 * step + 1)] {
                        let expected = outcome(&original, [start, limit], 10 * STEPS);
                        assert_eq!(outcome(&optimised, [start, limit], STEPS), expected, "{start} {limit}\n{text}");
                        *if expected == Err(Stop::OutOfSteps) { &mut endless } else { &mut ending } += 1;
                    }
                }
            }
        }
    }
    assert!(endless > 100 && ending > 100);
}
