use mipskit_isa::Op;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Decodes by searching the whole table, which the decoder's index must agree with.
fn search_table(word: u32) -> Option<Op> {
    Op::ALL.iter().copied().find(|&op| {
        let repeated = if matches!(op, Op::Clz | Op::Clo) { mipskit_isa::Field::RT.mask() } else { 0 };
        word & !op.operands().iter().fold(repeated, |all, operand| all | operand.mask()) == op.bits()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn decoding_agrees_with_a_search_of_the_table(bits in any::<u32>(), mask in any::<u32>()) {
        for word in Op::ALL.iter().map(|op| op.bits() ^ bits & mask & mask.rotate_left(7)) {
            prop_assert_eq!(Op::decode(word), search_table(word), "{:#010x}", word);
        }
    }
}

#[test]
fn help_names_only_registers_that_the_instruction_has() {
    for op in Op::ALL {
        let quoted = op.help().split('`').skip(1).step_by(2);
        let words = quoted.flat_map(|code| code.split(|character: char| !character.is_alphanumeric()));
        for register in words.filter(|word| ["rd", "rs", "rt", "fd", "fs", "ft", "fr"].contains(word)) {
            assert!(op.syntax().contains(&format!("${register}")), "{}: {}", op.syntax(), op.help());
        }
    }
}
