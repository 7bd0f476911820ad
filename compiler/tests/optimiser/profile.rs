//! Counting changes nothing that a program does, and neither do counts, however wrong they are.

use mipskit_compiler::opt;
use mipskit_compiler::program::DataItem;
use mipskit_compiler::tac::{Program, Stop, profile};

use super::{INPUTS, STEPS, behaviour, generate, options, parsed, seeds};

/// The profile that the program would leave if its counters came to hold nonsense.
fn invented(instrumented: &Program, seed: u64) -> String {
    let data = instrumented.globals.data.last().expect("the table comes last");
    let mut table = vec![0; data.size as usize];
    let mut state = seed;
    for counter in table.chunks_exact_mut(8) {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        counter.copy_from_slice(&[0, 1, 1000, state >> 40, u64::MAX][(state >> 33) as usize % 5].to_le_bytes());
    }
    for (offset, item) in &data.items {
        let DataItem::Bytes(bytes) = item else { panic!("the table holds no address") };
        table[*offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    profile::text(&table).expect("the table is whole")
}

#[test]
fn counting_and_counts_keep_the_meaning() {
    for seed in seeds().step_by(4) {
        let original = parsed(&generate::program(seed));
        let (mut counting, mut guided) = (original.clone(), original.clone());
        profile::instrument(&mut counting);
        assert!(profile::apply(&mut guided, "p", &invented(&counting, seed)).is_none(), "seed {seed}");
        for mut program in [counting, guided] {
            opt::run(&mut program, &options(seed));
            for input in INPUTS {
                let expected = behaviour(&original, input, STEPS);
                let is_same = || behaviour(&program, input, 50 * STEPS) == expected;
                assert!(expected.1 == Err(Stop::OutOfSteps) || is_same(), "seed {seed}, input {input:?}");
            }
        }
    }
}

#[test]
fn a_profile_that_does_not_fit_gives_a_warning() {
    let [original, other] = [1, 2].map(|seed| parsed(&generate::program(seed)));
    let mut counting = original.clone();
    profile::instrument(&mut counting);
    let text = invented(&counting, 0);
    let warning = |program: &Program, text: &str| profile::apply(&mut program.clone(), "p", text).map(|it| it.message);
    assert_eq!(warning(&original, &text.replace('\n', " \r\n\r\n")), None);
    assert!(warning(&other, &text).unwrap().contains("out of date"));
    for damaged in ["", &text[..text.len() / 2], &text.replace(" 1000", " x"), &text.replace("profile 1", "profile 2")]
    {
        assert!(warning(&original, damaged).unwrap().contains("damaged at line"), "{damaged}");
    }
}
