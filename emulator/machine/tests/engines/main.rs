//! The scoreboard, the interpreter and the translator must agree on everything, at every stop.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer run, or another.

mod careless;
mod cpus;
mod extremes;
mod generator;
#[cfg(translator)]
mod host;
mod shadow;
mod trial;

use mipskit_isa::{CpuModel, Flow, Instruction, Op};
use proptest::prelude::{Just, ProptestConfig, Rng, Strategy};
use proptest::test_runner::{RngSeed, TestRunner};

use generator::Random;
use trial::Trial;

/// Runs `test` on the configured number of cases, divided by `share`.
fn for_random_cases(share: u32, test: impl Fn(&mut Random)) {
    let mut config = ProptestConfig { failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() };
    config.cases = config.cases.div_ceil(share);
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let result = TestRunner::new(config).run(&Just(()).prop_perturb(|(), random| random), |random| {
        test(&mut Random(random));
        Ok(())
    });
    assert!(result.is_ok(), "the failure is shown above");
}

#[test]
fn engines_agree_on_random_programs() {
    for_random_cases(1, |random| Trial::structured(random).assert_engines_agree());
}

/// The translator converts branches and keeps the host's flags only without caches, a predictor or a profile.
#[test]
fn engines_agree_on_bare_translations() {
    for_random_cases(1, |random| {
        let mut trial = Trial::structured(random);
        (trial.config.cpu, trial.config.profile) = (CpuModel::default(), false);
        trial.assert_engines_agree();
    });
}

#[test]
fn engines_agree_on_converted_branches() {
    for_random_cases(1, |random| {
        for _ in 0..4 {
            let mut trial = Trial::of_words(&generator::loop_of_diamonds(random), random);
            (trial.config.cpu, trial.config.profile, trial.image.delay_slots) = (CpuModel::default(), false, true);
            trial.config.limits.instructions = Some(3000);
            trial.assert_engines_agree();
        }
    });
}

#[test]
fn engines_agree_when_code_goes_hot_in_mid_run() {
    for_random_cases(8, |random| {
        let mut trial = Trial::structured(random);
        trial.config.limits.instructions = Some(300_000);
        trial.assert_engines_agree();
    });
}

#[test]
fn engines_agree_on_random_words() {
    for_random_cases(2, |random| {
        let length = 8 + random.below(200);
        let words = (0..length).map(|index| {
            let (op, noise) = (random.pick(Op::ALL), random.0.next_u32());
            let fields = op.operands().iter().fold(0, |all, operand| all | operand.mask());
            let word = if random.one_in(20) { noise } else { op.bits() | noise & fields };
            // Most jumps stay within the program.
            let target = random.below(length);
            match Instruction::decode(word).filter(|_| !random.one_in(10)).map(|it| it.op.flow()) {
                Some(Flow::Branch | Flow::BranchLikely) => word & !0xffff | target.wrapping_sub(index + 1) & 0xffff,
                Some(Flow::Jump) => word & !0x03ff_ffff | (generator::TEXT / 4 + target),
                _ => word,
            }
        });
        let words: Vec<_> = words.collect();
        let mut trial = Trial::of_words(&words, random);
        trial.image.delay_slots = random.one_in(2);
        trial.assert_engines_agree();
    });
}

#[test]
fn machines_run_side_by_side() {
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| for_random_cases(32, |random| Trial::structured(random).assert_engines_agree()));
        }
    });
}
