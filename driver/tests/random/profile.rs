//! Counting changes nothing that a program does, and neither do counts, however wrong they are.

use mipskit_compiler::opt;
use mipskit_compiler::program::DataItem;
use mipskit_compiler::tac::{Program, profile};

use crate::dice::Dice;
use crate::{Subject, machine, seeds, usual_settings};

/// Returns the profile that the program would leave if its counters came to hold nonsense.
pub fn invented(instrumented: &Program, seed: u64) -> String {
    let data = instrumented.globals.data.last().expect("the table comes last");
    let mut table = vec![0; data.size as usize];
    let mut dice = Dice::new(seed);
    for counter in table.chunks_exact_mut(8) {
        let large = dice.bits() >> 40;
        counter.copy_from_slice(&dice.pick(&[0, 1, 1000, large, u64::MAX]).to_le_bytes());
    }
    for (offset, item) in &data.items {
        let DataItem::Bytes(bytes) = item else { panic!("the table holds no address") };
        table[*offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    profile::text(&table).expect("the table is whole")
}

#[test]
fn counting_and_counts_keep_the_meaning() {
    let settings = usual_settings();
    // The multiples of five are in MinCaml, which comes in SSA form.
    for seed in seeds().step_by(4).filter(|seed| seed % 5 != 0) {
        let subject = Subject::new(seed);
        let (mut counting, mut guided) = (subject.original.clone(), subject.original.clone());
        profile::instrument(&mut counting);
        assert!(profile::apply(&mut guided, "p", &invented(&counting, seed)).is_none(), "seed {seed}");
        for (way, mut program) in [("counting", counting), ("guided", guided)] {
            opt::run(&mut program, &settings.compiler);
            let way = format!("seed {seed}, {way}");
            subject.check_interpreted(&way, &program);
            subject.check(&way, |limit| machine::run(&subject.source, &program, &settings, subject.input, limit));
        }
    }
}

#[test]
fn a_profile_that_does_not_fit_gives_a_warning() {
    let [original, other] = [1, 2].map(|seed| Subject::new(seed).original);
    let mut counting = original.clone();
    profile::instrument(&mut counting);
    let text = invented(&counting, 0);
    let warning = |program: &Program, text: &str| profile::apply(&mut program.clone(), "p", text).map(|it| it.message);
    assert_eq!(warning(&original, &text.replace('\n', " \r\n\r\n")), None);
    assert!(warning(&other, &text).unwrap().contains("out of date"));
    for damaged in
        ["", &text[..text.len() / 2], &text.replace("\nend", " x\nend"), &text.replace("profile 1", "profile 2")]
    {
        assert!(warning(&original, damaged).unwrap().contains("damaged at line"), "{damaged}");
    }
}
