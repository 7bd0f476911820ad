//! Damaged copies of the cases must give errors or verified code. For a long run, set `PROPTEST_CASES` and
//! `PROPTEST_RNG_SEED`.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

use super::{cases, translate};

/// Splits the text into words and single other characters, each with the blanks before it.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut pieces = Vec::new();
    let mut rest = text.trim_end();
    while let Some(first) = rest.trim_start().chars().next() {
        let start = rest.len() - rest.trim_start().len();
        let length = if is_word(first) {
            rest[start..].find(|letter| !is_word(letter)).unwrap_or(rest.len() - start)
        } else {
            first.len_utf8()
        };
        let (piece, after) = rest.split_at(start + length);
        pieces.push(piece);
        rest = after;
    }
    pieces
}

/// Makes one random change. Most changes keep the syntax valid, since otherwise little would reach the type checker.
fn damage<'a>(pieces: &mut Vec<&'a str>, donor: &[&'a str], (kind, place, source, length): (u8, Index, Index, usize)) {
    let at = place.index(pieces.len());
    let is_word = |piece: &str| piece.ends_with(char::is_alphanumeric);
    let alike = |from: &[&'a str]| {
        from[source.index(from.len())..].iter().copied().find(|it| is_word(it) == is_word(pieces[at]))
    };
    let run = &donor[source.index(donor.len())..];
    match kind {
        0 => _ = pieces.drain(at..(at + length).min(pieces.len() - 1)),
        1 => _ = pieces.splice(at..at, run.iter().copied().take(length)),
        2 | 3 => pieces[at] = alike(donor).unwrap_or(";"),
        _ => pieces[at] = alike(pieces).unwrap_or(";"),
    }
}

#[test]
fn damaged_programs_give_errors_or_verified_code() {
    let files: Vec<_> = ["c", "errors", "scope"].into_iter().flat_map(cases).collect();
    let texts: Vec<_> = files.iter().map(|(_, text)| pieces(text)).collect();
    let mut config = ProptestConfig { failure_persistence: None, max_shrink_iters: 200, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let changes = prop::collection::vec((0..8u8, any::<Index>(), any::<Index>(), 1..12usize), 1..5);
    let outcome =
        TestRunner::new(config).run(&(0..texts.len(), 0..texts.len(), changes), |(victim, donor, changes)| {
            let mut pieces = texts[victim].clone();
            changes.into_iter().for_each(|change| damage(&mut pieces, &texts[donor], change));
            let source = pieces.concat();
            let outcome = std::panic::catch_unwind(|| {
                translate(files[victim].0.with_extension("fuzz").to_str().unwrap(), source.as_bytes())
            });
            let is_sound = outcome
                .is_ok_and(|(code, messages)| code.is_none() == messages.iter().any(|message| message.is_error()));
            prop_assert!(is_sound, "{source}");
            Ok(())
        });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
