//! An external allocator may answer anything. Every answer must get a verdict, and none may cause a panic.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::generate;
use crate::mips::code::{Kind, Register};
use crate::regalloc::answer::{Answer, Place};
use crate::regalloc::palette::Palette;
use crate::regalloc::problem::Problem;
use crate::regalloc::{Options, built_in, checker};

fn verdict(problem: &Problem, answer: &Answer) -> Result<(), String> {
    let mut function = problem.function.clone();
    answer.apply(problem, &mut function).and_then(|()| checker::check_answer(problem, &function))
}

fn damage(answer: &mut Answer, random: &mut TestRng) {
    let register = Register(random.random_range(0..Register::FIRST_VIRTUAL));
    let places = [Place::Register(register), Place::Slot(random.random()), Place::Constant(random.random_range(0..20))];
    let (place, small) = (places[random.random_range(0..3)], random.random_range(0..20_usize));
    let (block, edit) = (random.random_range(0..answer.operands.len()), random.random_range(0..answer.edits.len()));
    let (operands, edit) = (&mut answer.operands[block], &mut answer.edits[edit]);
    let position = small % operands.len();
    match random.random_range(0..9) {
        0 => edit.from = place,
        1 => edit.to = place,
        2 => edit.before = small,
        3 => edit.block = small as u32,
        4 => edit.kind = [Kind::Word, Kind::Single, Kind::Double][small % 3],
        5 => operands[position] = None,
        6 => operands[position] = vec![register; random.random_range(0..5)].try_into().ok(),
        7 => drop(operands.split_off(position)),
        _ => drop(answer.operands.split_off(block)),
    }
}

#[test]
fn every_way_of_being_wrong_has_its_message() {
    let random = &mut TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let options = Options { regs: Some(5), float_regs: Some(5), ..Options::default() };
    let mut messages = String::new();
    for _ in 0..40 {
        let function = generate::function(random);
        let palette = Palette::new(&function, &options);
        let problem = Problem::new(function, palette);
        let (answer, _) = built_in::solve(&problem, &options, None).unwrap();
        assert_eq!(verdict(&problem, &answer), Ok(()));
        for _ in (0..50).filter(|_| !answer.edits.is_empty()) {
            let mut damaged =
                Answer { operands: answer.operands.clone(), edits: answer.edits.clone(), slot_variables: Vec::new() };
            damage(&mut damaged, random);
            messages.extend(verdict(&problem, &damaged).err());
        }
    }
    for cause in [
        "blocks, and the function",
        "instructions, and the block",
        "must come after the function's entry",
        "is neither a copy nor a constant",
        "operands, and is given",
        "which the problem does not have",
        "writes to a constant",
        "fills a slot from no register",
        "is not on offer",
        "cannot hold a value of that kind",
        "does not find",
    ] {
        assert!(messages.contains(cause), "no answer was refused with `{cause}`");
    }
}
