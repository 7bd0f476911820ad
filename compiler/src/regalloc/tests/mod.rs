//! Property tests that generate a function, allocate it and check the result. To test the checker itself, some of them
//! break the allocation first.

mod answers;
mod bound;
mod broken;
mod generate;
mod growth;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::prepare::PreSpilled;
use super::problem::Problem;
use super::{Allocator, Options, Spill, built_in, checker, palette::Palette};
use crate::mips::code::Function;

pub fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn functions() -> impl Strategy<Value = Function> {
    Just(()).prop_perturb(|(), mut random| generate::function(&mut random))
}

fn options(allocator: Allocator) -> impl Strategy<Value = Options> {
    let count = || prop_oneof![3 => (4..9_u32).prop_map(Some), 2 => (9..26_u32).prop_map(Some), 1 => Just(None)];
    let spill = prop_oneof![Just(Spill::Default), prop::sample::select(Spill::ALL)];
    (spill, count(), count()).prop_map(move |(spill, regs, float_regs)| Options {
        allocator,
        spill: if allocator.takes(&spill) { spill } else { Spill::Default },
        regs,
        float_regs: float_regs.map(|count| count.min(16)),
        ..Options::default()
    })
}

fn allocated(original: &Function, options: &Options) -> (Function, Palette) {
    let palette = Palette::new(original, options);
    (allocated_to(original, palette, options).0, palette)
}

fn allocated_to(original: &Function, palette: Palette, options: &Options) -> (Function, PreSpilled) {
    let (problem, mut function) = (Problem::new(original.clone(), palette), original.clone());
    let (answer, _) = built_in::solve(&problem, options, None).unwrap();
    answer.apply(&problem, &mut function).unwrap();
    (function, problem.pre_spilled)
}

macro_rules! allocates_correctly {
    ($($name:ident: $allocator:ident, $cases:literal;)*) => {$(
        proptest! {
            #![proptest_config(seeded($cases))]
            #[test]
            fn $name(original in functions(), options in options(Allocator::$allocator)) {
                let (function, palette) = allocated(&original, &options);
                prop_assert_eq!(checker::check(&original, &function, palette, &PreSpilled::new()), Ok(()));
            }
        }
    )*};
}

allocates_correctly! {
    split_is_correct: Split, 600;
    chaitin_is_correct: Chaitin, 150;
    briggs_is_correct: Briggs, 250;
    linear_scan_is_correct: LinearScan, 150;
    exact_is_correct: Exact, 40;
    spill_all_is_correct: SpillAll, 50;
}
