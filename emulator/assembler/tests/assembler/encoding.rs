use mipskit_assembler::Dialect;
use mipskit_isa::{Field, Instruction, Op, Operand};
use pretty_assertions::assert_eq;
use proptest::prelude::*;

use crate::{Texts, image, linked, object};

/// Makes the instruction `op` with operands from `bits`, if the architecture allows them.
fn instruction(op: Op, bits: u32) -> Option<Instruction> {
    let mask = op.operands().iter().map(|operand| match *operand {
        Operand::Double(field, _) => field.mask() & !(1 << field.shift),
        operand => operand.mask(),
    });
    let word = op.bits() | bits & mask.fold(0, |all, mask| all | mask);
    let instruction = Instruction { op, word }.with(Field::RD, Field::RD.get(word));
    let has_field =
        !matches!(op, Op::Ext | Op::Ins) || instruction.size() > 0 && instruction.shift() + instruction.size() <= 32;
    has_field.then_some(instruction)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_instruction_assembles_from_its_own_text(bits in any::<u32>()) {
        let instructions: Vec<_> = (0..).zip(Op::ALL).filter_map(|(turn, &op)| instruction(op, bits.rotate_left(turn))).collect();
        let mut text = String::from("__start:\n");
        for (address, instruction) in (0x40_0000u32..).step_by(4).zip(&instructions) {
            let label = |target: u32| match instruction.op {
                Op::J | Op::Jal => target.to_string(),
                _ => format!(". + {}", target.wrapping_sub(address) as i32),
            };
            text += &format!("{}\n", instruction.display_with(address, label));
        }
        let image = image(Dialect::Spim, &text);
        for (address, instruction) in (0x40_0000..).step_by(4).zip(instructions) {
            prop_assert_eq!(image.word_at(address), Some(instruction.word), "{}", instruction.display(address));
        }
    }
}

const LISTED: &str = "\
        .data
count:  .word 3
        .text
main:   lw $t0, count
again:  bgt $t0, 1, again   #@ bounds
        jal helper
        .space 64
";

#[test]
fn a_listing_names_lines_labels_and_addresses() {
    let objects = [object(Dialect::Spim, LISTED), object(Dialect::Spim, "\n.globl helper\nhelper: .word -1")];
    let listing = linked(&objects).unwrap().disassemble(&Texts(&[]), false);
    let expected = "\
main:
  # a.s:4
  00400024  3c011001  lui     $at, 0x1001
  00400028  8c280000  lw      $t0, 0($at)              # count
again:
  # a.s:5
  0040002c  29010002  slti    $at, $t0, 2
  00400030  1020fffe  beq     $at, $zero, again        #@ bounds
  # a.s:6
  00400034  0c10001e  jal     helper
  # a.s:7
  00400038            .space 64

helper:
  # a.s:3
  00400078  ffffffff  .word   0xffffffff
";
    assert_eq!(listing, expected);
}

#[test]
fn the_listing_of_an_object_shows_what_is_left_to_the_linker() {
    let listing = object(Dialect::Spim, LISTED).disassemble();
    for wanted in ["# %hi(count)", "# %lo(count)", "jal     helper"] {
        assert!(listing.contains(wanted), "{listing}");
    }
}
