//! Functions with far more live values than registers, which must not take time or memory out of proportion.

use mipskit_isa::{Convention, Op};

use super::allocated_to;
use crate::ids::Id;
use crate::mips::code::{Block, BlockId, Function, Immediate, Instruction, Kind, Operation, Register, RegisterSet};
use crate::program::{Location, SymbolId};
use crate::regalloc::colouring::Colouring;
use crate::regalloc::liveness::Liveness;
use crate::regalloc::palette::Palette;
use crate::regalloc::spilling::Backing;
use crate::regalloc::{Allocator, Job, Options, checker, copies, prepare};

/// Builds a chain of blocks, each of which holds one instruction of `body`.
fn chain(values: usize, body: impl FnOnce(&[Register]) -> Vec<Instruction>) -> Function {
    let reserved: RegisterSet = Convention::o32().reserved.iter().copied().collect();
    let mut function = Function::new(SymbolId(0), reserved.with(Register::RA), RegisterSet::EMPTY);
    let values: Vec<_> = (0..values).map(|_| function.new_register(Kind::Word)).collect();
    let entry = Instruction::bare(Operation::Entry(RegisterSet::EMPTY), Location::NONE);
    for instruction in [entry].into_iter().chain(body(&values)) {
        let mut block = Block::new(1.0, 0);
        block.instructions.push(instruction);
        block.jump(BlockId::new(function.blocks.len() + 1), Location::NONE);
        function.blocks.push(block);
    }
    let mut last = Block::new(1.0, 0);
    last.instructions.push(Instruction::bare(Operation::Return(RegisterSet::EMPTY), Location::NONE));
    function.blocks.push(last);
    function
}

fn add(to: Register, from: Register) -> Instruction {
    Instruction::compute(Op::Addiu, to, &[from], Immediate::Number(1), Location::NONE)
}

/// Builds a function in which `count` values are live at once: all are written, and only then is each one updated.
fn all_live_at_once(count: usize) -> Function {
    chain(count, |values| {
        let written = values.iter().map(|&value| add(value, Register::ZERO));
        written.chain(values.iter().map(|&value| add(value, value))).collect()
    })
}

#[test]
fn the_checker_carries_no_more_facts_for_more_live_values() {
    let [small, large] = [300, 3000].map(|count| {
        let (original, options) =
            (all_live_at_once(count), Options { allocator: Allocator::LinearScan, ..Options::default() });
        let palette = Palette::new(&original, &options);
        let (function, pre_spilled) = allocated_to(&original, palette, &options);
        assert_eq!(checker::check(&original, &function, palette, &pre_spilled), Ok(()));
        let tracked = original.virtual_registers().filter(|value| !pre_spilled.contains_key(value));
        let (liveness, _) = Liveness::trace(&original, tracked, u32::MAX);
        original.blocks.ids().map(|block| liveness.live_in(block).len()).max()
    });
    assert_eq!(small, large);
}

#[test]
fn the_checker_proves_where_pre_spilled_values_live() {
    let (original, options) = (all_live_at_once(200), Options::default());
    let palette = Palette::new(&original, &options);
    let (function, pre_spilled) = allocated_to(&original, palette, &options);
    let [(first, Backing::Slot(slot)), (second, other)] = Vec::from_iter(pre_spilled.clone().into_iter().take(2))[..]
    else {
        panic!("some values are pre-spilled")
    };
    let mut broken = function.clone();
    for block in broken.blocks.values_mut() {
        block.instructions.retain(|it| it.operation != Operation::Spill(Kind::Word, slot));
    }
    assert!(checker::check(&original, &broken, palette, &pre_spilled).unwrap_err().contains("not left where it lives"));

    let mut claims = pre_spilled;
    claims.insert(first, other);
    assert!(checker::check(&original, &function, palette, &claims).unwrap_err().contains("both live in"));
    claims.insert(second, Backing::Slot(slot));
    assert!(checker::check(&original, &function, palette, &claims).is_err());
}

#[test]
fn a_long_chain_of_coalesced_copies_leaves_one_step_to_its_end() {
    let mut function = chain(2000, |values| {
        let copies = values.windows(2).map(|pair| Instruction::copy(Kind::Word, pair[1], pair[0], Location::NONE));
        [add(values[0], Register::ZERO)].into_iter().chain(copies).collect()
    });
    let (palette, copies) = (Palette::new(&function, &Options::default()), copies::affinities(&function));
    let mut job = Job::new(&mut function, palette);
    prepare::run(&mut job);
    let mut colouring = Colouring::new(&mut job);
    copies.iter().for_each(|&copy| colouring.merge(copy.to, copy.from, copy));
    let end = copies[copies.len() - 1].to;
    assert!(copies.iter().all(|copy| colouring.alias(copy.from) == end));
    assert!(copies.iter().all(|copy| colouring.aliases[copy.from].get() == end));
}
