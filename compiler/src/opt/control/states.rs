//! Threads a state machine: a loop that switches on a variable which its own arms set to constants.
//!
//! The way from an arm round to the switch is copied once for each constant, and each copy goes straight to its arm.
//!
//! ```text
//! loop: switch state                  a: …; goto b
//!       a: …; state = B; goto loop => b: …
//!       b: …
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Flow, LoopId};
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Hotness, cost};
use crate::tac::{Block, BlockId, Case, Function, Operand, Temp, Terminator};

/// The most instructions that the copies may add to a loop.
const MAX_GROWTH: u32 = 300;

/// One of the temporaries that carry the state, and the constant that it holds.
type Known = Option<(Temp, i32)>;

pub fn run(function: &mut Function, context: &Context) -> bool {
    if !function.blocks.values().any(|block| matches!(block.terminator, Terminator::Switch { .. })) {
        return false;
    }
    let flow = Flow::of(function);
    let (definitions, hotness) = (Definitions::of(function), Hotness::of(function, &flow, context.heat));
    let mut tried = FxHashSet::default();
    let threaded = flow.cfg.reverse_postorder().iter().find_map(|&block| {
        let Terminator::Switch { value: Operand::Temp(state), .. } = function.blocks[block].terminator else {
            return None;
        };
        let id = flow.loops.innermost(block).filter(|_| hotness.heat(block) > 0)?;
        let is_parameter = function.blocks[definitions.block(state.into())].parameters.contains(&state);
        (is_parameter && tried.insert(id)).then_some(())?;
        Machine::find(function, &flow, &definitions, id, state)?.copies(block)
    });
    let Some(threaded) = threaded else { return false };
    for (id, block) in threaded {
        function.blocks.grow(id.0 as usize + 1, Block::new(Terminator::Unreachable, block.location));
        function.blocks[id] = block;
    }
    true
}

struct Machine<'a> {
    function: &'a Function,
    flow: &'a Flow,
    id: LoopId,
    /// The parameters of the loop's blocks through which the state comes to the switch.
    carriers: FxHashSet<Temp>,
    /// Each carrier with the blocks from which a use of it can be reached.
    live: FxHashSet<(Temp, BlockId)>,
}

impl<'a> Machine<'a> {
    fn find(
        function: &'a Function,
        flow: &'a Flow,
        definitions: &Definitions,
        id: LoopId,
        state: Temp,
    ) -> Option<Self> {
        let natural = &flow.loops.all[id];
        let mut sources: FxHashMap<Temp, Vec<Temp>> = FxHashMap::default();
        for &block in &natural.blocks {
            if matches!(function.blocks[block].terminator, Terminator::ComputedGoto { .. }) {
                return None;
            }
            for edge in function.blocks[block].terminator.edges().iter().filter(|it| flow.loops.contains(id, it.target))
            {
                for (&parameter, argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                    sources.entry(parameter).or_default().extend(argument.as_temp());
                }
            }
        }
        let (mut carriers, mut work) = (FxHashSet::default(), vec![state]);
        while let Some(temp) = work.pop() {
            work.extend(sources.get(&temp).filter(|_| carriers.insert(temp)).into_iter().flatten());
        }
        function.blocks[natural.header].parameters.iter().find(|parameter| carriers.contains(*parameter))?;

        let (mut live, mut work) = (FxHashSet::default(), Vec::new());
        for &block in &natural.blocks {
            function.blocks[block].terminator.for_each_operand(|operand| {
                work.extend(operand.as_temp().filter(|temp| carriers.contains(temp)).map(|temp| (temp, block)));
            });
        }
        while let Some((temp, block)) = work.pop() {
            if live.insert((temp, block)) && definitions.block(temp.into()) != block {
                work.extend(flow.cfg.predecessors(block).iter().map(|&from| (temp, from)));
            }
        }
        Some(Self { function, flow, id, carriers, live })
    }

    /// Returns the new blocks, and new contents for old ones, if they settle the switch often enough and are not too
    /// large.
    fn copies(&self, switch: BlockId) -> Option<Vec<(BlockId, Block)>> {
        let natural = &self.flow.loops.all[self.id];
        let size: u32 = natural.blocks.iter().map(|&block| cost::block_size(&self.function.blocks[block])).sum();
        let entries = self.flow.cfg.predecessors(natural.header).iter().filter(|&&from| !self.contains(from));
        let mut work: Vec<(BlockId, Known)> = Vec::new();
        let mut numbers: FxHashMap<(BlockId, Known), BlockId> = FxHashMap::default();
        for &from in entries {
            work.extend(numbers.insert((from, None), from).is_none().then_some((from, None)));
        }
        let mut next = self.function.blocks.len() as u32;
        let (mut made, mut total, mut settled) = (Vec::new(), 0, 0);
        while let Some((original, known)) = work.pop() {
            let mut block = self.specialised(original, known);
            total += if self.contains(original) { cost::block_size(&block) } else { 0 };
            settled += u32::from(original == switch && block.terminator.edges().len() == 1);
            if total > size + MAX_GROWTH {
                return None;
            }
            for (index, revealed) in self.revealed(&block.terminator).into_iter().enumerate() {
                let edge = &mut block.terminator.edges_mut()[index];
                if self.contains(edge.target) {
                    let key = (edge.target, self.carried(edge.target, &edge.arguments, revealed.or(known)));
                    edge.target = *numbers.entry(key).or_insert_with(|| {
                        work.push(key);
                        next += u32::from(key.1.is_some());
                        if key.1.is_some() { BlockId(next - 1) } else { key.0 }
                    });
                }
            }
            made.push((numbers[&(original, known)], block));
        }
        (settled > 1).then_some(made)
    }

    fn contains(&self, block: BlockId) -> bool {
        self.flow.loops.contains(self.id, block)
    }

    /// Returns the block with the state written as a constant, and with a jump for a test that this settles.
    fn specialised(&self, original: BlockId, known: Known) -> Block {
        let block = &self.function.blocks[original];
        let Some((temp, value)) = known else { return block.clone() };
        let known = |operand: Operand| if operand == temp.into() { Operand::int(value) } else { operand };
        let taken = match &block.terminator {
            Terminator::Switch { value, cases, .. } => known(*value).as_int().map(|it| Case::choose(cases, it.into())),
            Terminator::Branch { condition, .. } => {
                let constants = known(condition.left).as_constant().zip(known(condition.right).as_constant());
                constants.map(|(left, right)| usize::from(!condition.comparison.evaluate(left, right)))
            }
            _ => None,
        };
        let jump = taken.map(|taken| Terminator::Jump(block.terminator.edges()[taken].clone()));
        let (parameters, instructions) = (block.parameters.clone(), block.instructions.clone());
        let terminator = jump.unwrap_or_else(|| block.terminator.clone());
        let mut copy = Block { parameters, instructions, ..Block::new(terminator, block.location) };
        copy.for_each_operand_mut(|operand| *operand = known(*operand));
        copy
    }

    /// Finds what each edge tells of the state. An edge of a switch that only one value takes tells that value.
    fn revealed(&self, terminator: &Terminator) -> Vec<Known> {
        let mut revealed = vec![None; terminator.edges().len()];
        if let &Terminator::Switch { value: Operand::Temp(state), ref cases, .. } = terminator
            && self.carriers.contains(&state)
            && self.function.temps[state].ty == crate::scalar::Type::I32
        {
            let mut is_taken = vec![false; revealed.len()];
            is_taken[0] = true;
            for case in cases {
                let is_only = !std::mem::replace(&mut is_taken[case.edge], true) && case.low == case.high;
                revealed[case.edge] = is_only.then_some((state, case.low as i32));
            }
        }
        revealed
    }

    /// Finds what is known of the state in a block that is entered with these arguments.
    fn carried(&self, target: BlockId, arguments: &[Operand], known: Known) -> Known {
        let parameters = &self.function.blocks[target].parameters;
        let constant = |(&parameter, &argument): (&Temp, &Operand)| {
            let passed = known.filter(|&(temp, _)| argument == temp.into()).map(|(_, value)| value);
            Some((parameter, argument.as_int().or(passed)?))
        };
        let is_live = |&(temp, _): &(Temp, i32)| self.live.contains(&(temp, target));
        let kept = known.filter(|(temp, _)| !parameters.contains(temp));
        parameters.iter().zip(arguments).filter_map(constant).chain(kept).find(is_live)
    }
}
