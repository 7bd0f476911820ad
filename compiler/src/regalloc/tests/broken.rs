//! Tests the checker on allocations that are broken on purpose. Not every change does harm, so a simple interpreter
//! decides. It runs both versions down random paths, and the checker must catch every difference that it finds.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{allocated, generate};
use crate::ids::Id;
use crate::mips::code::{BlockId, Class, Constant, Function, Instruction, Kind, Operation, Register, SlotId};
use crate::regalloc::palette::Palette;
use crate::regalloc::prepare::PreSpilled;
use crate::regalloc::{Allocator, Options, checker};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Datum {
    Constant(Constant),
    /// A result, identified by the instruction's step along the path and by its index among that instruction's results.
    Result(usize, usize),
}

/// Lists what each instruction along a path reads, except for the moves. `None` is a register that was never written.
fn operands(function: &Function, choices: &[usize]) -> Vec<Option<Datum>> {
    let (mut registers, mut slots) = (BTreeMap::from([(Register::ZERO, Some(Datum::Result(0, 99)))]), BTreeMap::new());
    let (mut read, mut step, mut block) = (Vec::new(), 0, &function.blocks[Function::ENTRY]);
    for choice in choices {
        for instruction in &block.instructions {
            let mut inputs = instruction.uses().map(|register| registers.get(&register).copied().flatten());
            let moved = match instruction.operation {
                Operation::Copy(_) => inputs.next().flatten(),
                Operation::Constant(constant) => Some(Datum::Constant(constant)),
                Operation::Reload(_, slot) => slots.get(&slot).copied().flatten(),
                Operation::Spill(_, slot) => {
                    slots.insert(slot, inputs.next().flatten());
                    continue;
                }
                _ => {
                    read.extend(inputs);
                    step += 1;
                    registers.extend(instruction.clobbers().iter().map(|register| (register, None)));
                    let results = instruction.definitions().enumerate();
                    registers.extend(results.map(|(index, register)| (register, Some(Datum::Result(step, index)))));
                    continue;
                }
            };
            registers.extend(instruction.destination.map(|register| (register, moved)));
        }
        match block.successors.len() {
            0 => break,
            count => block = &function.blocks[block.successors[choice % count]],
        }
    }
    read
}

fn behaves_differently(original: &Function, broken: &Function, random: &mut TestRng) -> bool {
    (0..8).any(|_| {
        let choices: Vec<usize> = (0..30).map(|_| random.random_range(0..60)).collect();
        let (wanted, found) = (operands(original, &choices), operands(broken, &choices));
        wanted.iter().zip(&found).any(|(wanted, found)| wanted.is_some() && wanted != found)
    })
}

type Fault = fn(&mut Vec<Instruction>, usize, Palette) -> Option<()>;

fn another(register: Register, palette: Palette) -> Option<Register> {
    let choices = palette.of(if register.as_float().is_some() { Class::Float } else { Class::Integer });
    choices.iter().find(|&other| other > register).or(choices.iter().next())
}

const FAULTS: [(&str, Fault); 6] = [
    ("wrong source", |code, at, palette| {
        let source = code[at].sources_mut().first_mut()?;
        another(*source, palette).map(|other| *source = other)
    }),
    ("wrong destination", |code, at, palette| {
        another(code[at].destination?, palette).map(|other| code[at].destination = Some(other))
    }),
    ("lost store", |code, at, _| matches!(code[at].operation, Operation::Spill(..)).then(|| drop(code.drain(at..=at)))),
    ("lost copy", |code, at, _| code[at].as_copy().map(|_| drop(code.drain(at..=at)))),
    ("wrong slot", |code, at, _| match &mut code[at].operation {
        Operation::Reload(_, slot) => slot.index().checked_sub(1).map(|other| *slot = SlotId::new(other)),
        _ => None,
    }),
    ("reload too early", |code, at, _| {
        (at > 1 && matches!(code[at].operation, Operation::Reload(..))).then(|| code.swap(at - 1, at))
    }),
];

fn small_case(random: &mut TestRng) -> (Function, Function, Palette) {
    let original = generate::function(random);
    let allocator = Allocator::ALL[random.random_range(0..Allocator::ALL.len())];
    let (function, palette) = allocated(&original, &Options { allocator, regs: Some(5), ..Options::default() });
    (original, function, palette)
}

#[test]
fn checker_rejects_every_harmful_fault() {
    let random = &mut TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut harmful = [0; FAULTS.len()];
    for _ in 0..60 {
        let (original, function, palette) = small_case(random);
        assert!(!behaves_differently(&original, &function, random));
        for (index, (name, fault)) in FAULTS.iter().enumerate().cycle().take(20 * FAULTS.len()) {
            let mut broken = function.clone();
            let code = &mut broken.blocks[BlockId::new(random.random_range(0..function.blocks.len()))].instructions;
            let at = random.random_range(0..code.len());
            if fault(code, at, palette).is_some() && behaves_differently(&original, &broken, random) {
                assert!(checker::check(&original, &broken, palette, &PreSpilled::new()).is_err(), "missed a {name}");
                harmful[index] += 1;
            }
        }
    }
    assert!(harmful.iter().all(|&count| count >= 5), "too few of some fault were tried: {harmful:?}");
}

#[test]
fn checker_rejects_half_a_double_and_a_register_beyond_k() {
    let random = &mut TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let allocate = |function: &Function| allocated(function, &Options { float_regs: Some(4), ..Options::default() });
    let reloads_double = |it: &&Instruction| matches!(it.operation, Operation::Reload(Kind::Double, _));
    let is_crowded = |it: &Function| allocate(it).0.instructions().filter(reloads_double).count() > 10;
    let original = std::iter::repeat_with(|| generate::function(random)).take(200).find(is_crowded).unwrap();
    let (mut function, palette) = allocate(&original);
    let fewer = Palette::new(&original, &Options { regs: Some(4), ..Options::default() });
    assert!(checker::check(&original, &function, fewer, &PreSpilled::new()).is_err());

    for instruction in function.blocks.values_mut().flat_map(|block| &mut block.instructions) {
        if let Operation::Reload(kind @ Kind::Double, _) = &mut instruction.operation {
            *kind = Kind::Single;
        }
    }
    assert!(checker::check(&original, &function, palette, &PreSpilled::new()).unwrap_err().contains("does not find"));
}
