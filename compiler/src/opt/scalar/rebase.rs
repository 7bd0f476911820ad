//! Lets a variable and its next value share a register.
//!
//! Folding writes everything in terms of a variable's old value. So `p` is still wanted after `next = p + 4`, the two
//! need different registers, and a loop pays for a copy on every trip. These passes come last, and end the life of the
//! old value at its step:
//!
//! ```text
//! next = p + 4                x = p[0]
//! x = p[0]                    next = p + 4        # `rebase` delays the step until it is needed,
//! call f(next)                call f(next)
//! p[8] = x                    next[4] = x         # and gives the later uses another offset.
//! if x goto loop(next)        if x goto loop(next)
//! return p                    t = next - 4        # `steps` computes the old value again where that is rare.
//!                             return t
//! ```

use mipskit_sort::StableSort;
use rustc_hash::FxHashMap;

use crate::graph::{Cfg, Dominators, Flow};
use crate::ids::Table;
use crate::opt::Context;
use crate::program::Location;
use crate::scalar::{BinaryOp, Comparison};
use crate::tac::{Address, BlockId, Function, Instruction, Likelihood, Operand, Operation, Temp, Terminator};

/// A longer stride could push an offset out of an instruction's reach.
const MAX_STRIDE: u32 = 0xfff;

/// The instruction `next = old + stride`.
#[derive(Clone, Copy)]
struct Step {
    old: Temp,
    next: Temp,
    stride: i32,
}

impl Step {
    fn of(instruction: &Instruction) -> Option<Self> {
        let Operation::Binary(BinaryOp::Add, Operand::Temp(old), stride) = instruction.operation else { return None };
        let stride = stride.as_int().filter(|stride| stride.unsigned_abs() <= MAX_STRIDE)?;
        Some(Self { old, next: instruction.result?, stride })
    }
}

/// The steps that a walk down the dominator tree has passed.
struct TakenSteps<'a> {
    dominators: &'a Dominators,
    /// The latest step from each old value.
    latest: Table<Temp, Option<Step>>,
    /// The steps on the way down the tree, each with its block, its old value, and the step that it hid.
    hidden: Vec<(BlockId, Temp, Option<Step>)>,
    block: BlockId,
}

impl<'a> TakenSteps<'a> {
    fn new(function: &Function, dominators: &'a Dominators) -> Self {
        Self {
            dominators,
            latest: Table::filled(None, function.temps.len()),
            hidden: Vec::new(),
            block: BlockId::ENTRY,
        }
    }

    /// Forgets the steps that do not dominate the block.
    fn enter(&mut self, block: BlockId) {
        let dominators = self.dominators;
        while let Some((_, old, earlier)) = self.hidden.pop_if(|(at, ..)| !dominators.dominates(*at, block)) {
            self.latest[old] = earlier;
        }
        self.block = block;
    }

    fn take(&mut self, step: Step) {
        let earlier = self.latest[step.old].replace(step);
        self.hidden.push((self.block, step.old, earlier));
    }

    /// Returns the step that every path to this place has taken from the operand.
    fn after(&self, operand: Operand) -> Option<Step> {
        self.latest[operand.as_temp()?]
    }

    /// Makes the operation use a next value in place of an old one, if that only changes a constant.
    fn rebase(&self, operation: &mut Operation) {
        match operation {
            Operation::Load { address, .. } | Operation::Store { address, .. } => {
                if let Some(Step { next, stride, .. }) = self.after(address.base) {
                    *address = Address { base: next.into(), offset: address.offset.wrapping_sub(stride) };
                }
            }
            Operation::Binary(BinaryOp::Add, base, addend) => {
                if let Some((Step { next, stride, .. }, constant)) = self.after(*base).zip(addend.as_int()) {
                    (*base, *addend) = (next.into(), Operand::int(constant.wrapping_sub(stride)));
                }
            }
            _ => {}
        }
    }

    /// Does the same for a test of equality. A test against 0 is left alone, since it needs no register for its limit.
    fn rebase_test(&self, terminator: &mut Terminator) {
        if let Terminator::Branch { condition, .. } = terminator
            && matches!(condition.comparison, Comparison::Eq | Comparison::Ne)
            && let Some(Step { next, stride, .. }) = self.after(condition.left)
            && let Some(limit) = condition.right.displaced(stride).filter(|_| condition.right != Operand::int(0))
        {
            (condition.left, condition.right) = (next.into(), limit);
        }
    }
}

/// Delays each step within its block, and rewrites the later uses of the old value that cost nothing to rewrite.
pub fn run(function: &mut Function, _: &Context) -> bool {
    let variables = variables(function);
    let as_step =
        |instruction: &Instruction| Step::of(instruction).filter(|it| variables[it.old] == variables[it.next]);
    if !function.instructions().any(|instruction| as_step(instruction).is_some()) {
        return false;
    }
    let dominators = Dominators::of(&Cfg::of(function));
    let mut taken = TakenSteps::new(function, &dominators);
    let mut waiting: Table<Temp, Option<(Step, Instruction)>> = Table::filled(None, function.temps.len());
    for &id in dominators.preorder() {
        taken.enter(id);
        let block = &mut function.blocks[id];
        let mut emitted = Vec::with_capacity(block.instructions.len());
        let mut delayed = Vec::new();
        let mut emit = |step: Option<Step>, mut instruction: Instruction| {
            taken.rebase(&mut instruction.operation);
            step.into_iter().for_each(|step| taken.take(step));
            emitted.push(instruction);
        };
        for instruction in std::mem::take(&mut block.instructions) {
            instruction.operation.for_each_use(|temp| {
                waiting[temp].take().into_iter().for_each(|(step, needed)| emit(Some(step), needed));
            });
            match as_step(&instruction) {
                Some(step) => {
                    waiting[step.next] = Some((step, instruction));
                    delayed.push(step.next);
                }
                None => emit(None, instruction),
            }
        }
        delayed.into_iter().filter_map(|next| waiting[next].take()).for_each(|(step, last)| emit(Some(step), last));
        block.instructions = emitted;
        taken.rebase_test(&mut block.terminator);
    }
    true
}

/// Names the variable that each temporary is a value of: an argument belongs to the same one as its parameter.
fn variables(function: &Function) -> Table<Temp, Temp> {
    let mut parents: Table<Temp, Temp> = function.temps.ids().collect();
    let root = |parents: &mut Table<Temp, Temp>, mut temp: Temp| {
        while parents[temp] != temp {
            parents[temp] = parents[parents[temp]];
            temp = parents[temp];
        }
        temp
    };
    for edge in function.blocks.values().flat_map(|block| block.terminator.edges()) {
        for (&parameter, argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
            if let Operand::Temp(argument) = *argument {
                let [first, second] = [parameter, argument].map(|temp| root(&mut parents, temp));
                parents[second] = first;
            }
        }
    }
    function.temps.ids().map(|temp| root(&mut parents, temp)).collect()
}

/// A place in a block where an operand is used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// The instruction with this index, or the terminator if there is no such instruction.
    Instruction(usize),
    /// The arguments of the terminator's edge with this index.
    Edge(usize),
}

/// Computes an old value again at each use that follows its step, if those run less often than the copy that is saved.
pub fn recompute(function: &mut Function, _: &Context) -> bool {
    if !function.instructions().any(|instruction| Step::of(instruction).is_some()) {
        return false;
    }
    let flow = Flow::of(function);
    let likelihood = Likelihood::of(function, &flow);
    let mut gains = copy_frequencies(function, &likelihood);
    let mut taken = TakenSteps::new(function, &flow.dominators);
    let mut uses: Vec<(BlockId, Place, Step)> = Vec::new();
    for &id in flow.dominators.preorder() {
        taken.enter(id);
        let block = &function.blocks[id];
        let mut note = |taken: &TakenSteps, operand: &Operand, place: Place| {
            uses.extend(taken.after(*operand).map(|step| (id, place, step)));
        };
        for (index, instruction) in block.instructions.iter().enumerate() {
            instruction.operation.for_each_operand(|operand| note(&taken, operand, Place::Instruction(index)));
            let step = Step::of(instruction).filter(|step| gains.contains_key(&(step.old, step.next)));
            step.into_iter().for_each(|step| taken.take(step));
        }
        block.terminator.for_each_input(|operand| note(&taken, operand, Place::Instruction(block.instructions.len())));
        for (index, edge) in block.terminator.edges().iter().enumerate() {
            edge.arguments.iter().for_each(|argument| note(&taken, argument, Place::Edge(index)));
        }
    }
    uses.stable_sort_by_key(|&(block, place, step)| (block, place, step.old));
    uses.dedup_by_key(|&mut (block, place, step)| (block, place, step.old));
    // On an edge, the subtraction takes the place of a copy, and so costs nothing.
    for &(block, _, step) in uses.iter().filter(|(_, place, _)| matches!(place, Place::Instruction(_))) {
        gains.entry((step.old, step.next)).and_modify(|gain| *gain -= likelihood.frequency[block]);
    }
    uses.retain(|(.., step)| gains[&(step.old, step.next)] > 0.0);
    for here in uses.chunk_by(|first, second| (first.0, first.1) == (second.0, second.1)).rev() {
        undo_steps(function, here[0].0, here[0].1, here.iter().map(|&(.., step)| step));
    }
    !uses.is_empty()
}

/// Returns how often each parameter is given each argument.
fn copy_frequencies(function: &Function, likelihood: &Likelihood) -> FxHashMap<(Temp, Temp), f32> {
    let mut frequencies = FxHashMap::default();
    for (id, block) in function.blocks.iter() {
        for (index, edge) in block.terminator.edges().iter().enumerate() {
            let frequency = likelihood.frequency[id] * likelihood.probability(function, id, index);
            for (&parameter, argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                if let Operand::Temp(argument) = *argument {
                    *frequencies.entry((parameter, argument)).or_default() += frequency;
                }
            }
        }
    }
    frequencies
}

/// Computes the old values of the steps just before the place, and uses those there.
fn undo_steps(function: &mut Function, id: BlockId, place: Place, steps: impl Iterator<Item = Step>) {
    let (id, mut index) = match place {
        Place::Instruction(index) => (id, index),
        Place::Edge(_) if matches!(function.blocks[id].terminator, Terminator::Jump(_)) => {
            (id, function.blocks[id].instructions.len())
        }
        Place::Edge(edge) => (function.split_edge(id, edge), 0),
    };
    for Step { old, next, stride } in steps {
        let again = function.temp_like(old);
        let replace = |operand: &mut Operand| *operand = if *operand == old.into() { again.into() } else { *operand };
        let block = &mut function.blocks[id];
        match block.instructions.get_mut(index) {
            Some(user) => user.operation.for_each_operand_mut(replace),
            None => block.terminator.for_each_operand_mut(replace),
        }
        let difference = Operation::Binary(BinaryOp::Add, next.into(), Operand::int(-stride));
        block.instructions.insert(index, Instruction::assign(again, difference, Location::NONE));
        index += 1;
    }
}
