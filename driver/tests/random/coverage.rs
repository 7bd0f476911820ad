//! Random programs test a pass only if it changes some of them.

use mipskit_compiler::options::{Options, Sight};
use mipskit_compiler::tac::{Program, profile};
use mipskit_compiler::{mips, opt};

use crate::profile::invented;
use crate::{Subject, optimised};

/// Each pass must change one of this many programs, and so about a hundred or more of the long run's.
const SEEDS: u64 = 1000;

fn assembly(program: &Program, options: &Options) -> String {
    mips::generate(program, options).expect("a random program compiles").text
}

/// Every fourth program gets an invented profile, since some passes run only with one.
fn optimised_for(seed: u64, subject: &Subject, options: &Options) -> Program {
    if seed % 4 != 3 || seed.is_multiple_of(5) {
        return optimised(&subject.source, options);
    }
    let (mut counting, mut guided) = (subject.original.clone(), subject.original.clone());
    profile::instrument(&mut counting);
    profile::apply(&mut guided, "p", &invented(&counting, seed));
    opt::run(&mut guided, options);
    guided
}

#[test]
fn every_pass_changes_some_random_program() {
    let usual = Options { sight: Sight::Whole, ..Options::default() };
    let mut idle: Vec<&str> = mipskit_compiler::passes().map(|(name, _)| name).collect();
    for seed in 0..SEEDS {
        let subject = Subject::new(seed);
        let program = optimised_for(seed, &subject, &usual);
        let text = assembly(&program, &usual);
        idle.retain(|&pass| {
            let without = Options { disabled_passes: vec![pass.into()], ..usual.clone() };
            let other = opt::PASSES.iter().any(|it| it.0 == pass).then(|| optimised_for(seed, &subject, &without));
            assembly(other.as_ref().unwrap_or(&program), &without) == text
        });
        if idle.is_empty() {
            return;
        }
    }
    panic!("no random program reaches these passes: {idle:?}");
}
