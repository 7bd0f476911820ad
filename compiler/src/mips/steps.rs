//! Lets a loop variable and its next value share a register.
//!
//! After `q = p + 4`, a use of `p` keeps both alive, and the copy from `q` back to `p` then costs an instruction on every
//! trip. Most such uses can read `q` instead, with another offset.

use mipskit_isa::Op;

use super::code::{BlockId, Function, Immediate, Instruction, Kind, Operation, Register, fits_signed};
use crate::graph::{Cfg, Dominators, Lists};
use crate::ids::Table;

/// A block, and a position in it.
type Point = (BlockId, usize);

/// A variable with more uses than this is left alone, which keeps the time linear.
const MOST_USES: usize = 64;

/// `next = old + stride`, where `next` is later copied to `old`.
#[derive(Clone, Copy)]
struct Step {
    old: Register,
    next: Register,
    stride: i32,
    at: Point,
    /// How often those copies run.
    gain: f32,
}

pub fn run(function: &mut Function) {
    let steps = find_steps(function);
    if steps.is_empty() {
        return;
    }
    let dominators = Dominators::of(&Cfg::of(&*function));
    let mut pairs = Vec::new();
    for (id, block) in function.blocks.iter() {
        for (position, instruction) in block.instructions.iter().enumerate() {
            pairs.extend(instruction.sources().iter().map(|&source| (source, (id, position))));
        }
    }
    pairs.dedup();
    let uses = Lists::group(function.registers.len(), &pairs);
    let mut additions: Vec<(Point, Instruction)> = Vec::new();
    for step in steps.into_iter().filter(|step| uses.of(step.old).len() <= MOST_USES) {
        let is_later = |&(block, position): &Point| {
            if block == step.at.0 { position > step.at.1 } else { dominators.dominates(step.at.0, block) }
        };
        let is_current =
            |&(block, position): &Point| function.blocks[block].instructions[position].sources().contains(&step.old);
        let later: Vec<Point> = uses.of(step.old).iter().copied().filter(is_later).filter(is_current).collect();
        let price = |&(block, position): &Point| match step.adjusted(function.blocks[block].instructions[position]) {
            Some(_) => 0.0,
            None => function.blocks[block].frequency,
        };
        if later.iter().map(price).sum::<f32>() >= step.gain
            || later.iter().any(|&point| step.is_overwritten(function, point))
        {
            continue;
        }
        for (block, position) in later {
            let mut instruction = function.blocks[block].instructions[position];
            function.blocks[block].instructions[position] = step.adjusted(instruction).unwrap_or_else(|| {
                let earlier = function.new_register_like(step.old);
                additions.push(((block, position), step.back_into(earlier, &instruction)));
                instruction.rename(|register| if register == step.old { earlier } else { register });
                instruction
            });
        }
    }
    additions.sort_by_key(|&(point, _)| std::cmp::Reverse(point));
    additions
        .into_iter()
        .for_each(|((block, position), new)| function.blocks[block].instructions.insert(position, new));
}

fn find_steps(function: &Function) -> Vec<Step> {
    let mut steps: Table<Register, Option<Step>> = Table::filled(None, function.registers.len());
    for (id, block) in function.blocks.iter() {
        for (position, instruction) in block.instructions.iter().enumerate() {
            match (instruction.operation, instruction.destination, instruction.sources()) {
                (Operation::Compute(Op::Addiu, Immediate::Number(stride)), Some(next), &[old])
                    if fits_signed(-stride) && old != next =>
                {
                    steps[next] = Some(Step { old, next, stride, at: (id, position), gain: 0.0 });
                }
                (Operation::Copy(_), Some(to), &[from]) => {
                    steps[from].iter_mut().filter(|step| step.old == to).for_each(|step| step.gain += block.frequency);
                }
                _ => {}
            }
        }
    }
    steps.into_values().flatten().filter(|step| step.gain > 0.0).collect()
}

impl Step {
    fn back_into(self, to: Register, user: &Instruction) -> Instruction {
        Instruction::compute(Op::Addiu, to, &[self.next], Immediate::Number(-self.stride), user.location)
    }

    /// Whether the use is one that must keep its form, or comes after the variable has had its new value.
    fn is_overwritten(self, function: &Function, (block, position): Point) -> bool {
        let code = &function.blocks[block].instructions;
        let mut copies = code[..=position]
            .iter()
            .rev()
            .take_while(|it| matches!(it.operation, Operation::Copy(_) | Operation::Constant(_)));
        copies.any(|copy| copy.destination.is_some_and(|to| to == self.old || to.is_physical()))
    }

    /// An instruction that does the same from the next value, if one can.
    fn adjusted(self, mut instruction: Instruction) -> Option<Instruction> {
        let base = instruction.base_position();
        let offset = match instruction.operation {
            Operation::Copy(Kind::Word) => return Some(self.back_into(instruction.destination?, &instruction)),
            Operation::Compute(Op::Addiu, Immediate::Number(offset))
            | Operation::Load(_, Immediate::Number(offset), _)
            | Operation::Store(_, Immediate::Number(offset), _) => offset - self.stride,
            _ => return None,
        };
        if !fits_signed(offset) || instruction.sources()[..base].contains(&self.old) {
            return None;
        }
        instruction.sources_mut()[base] = self.next;
        instruction.set_immediate(Immediate::Number(offset));
        Some(instruction)
    }
}
