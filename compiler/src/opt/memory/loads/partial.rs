//! Loads that are redundant on only some of the ways into their block.
//!
//! The address may depend on the block's parameters, so it is worked out for each edge as a sum, and compared with the
//! places that are known there. An edge that lacks the value gets a copy of the load.
//!
//! ```text
//! x = load p                   x = load p
//! if x == 3 then g()      =>   if x == 3 then { g(); x = load p }
//! y = load p                   y = x
//! ```

use rustc_hash::FxHashMap;

use super::{Contents, Forwarder, Known, Merge};
use crate::graph::Flow;
use crate::ids::Table;
use crate::opt::analysis::{Expression, Linear, Place, Touch};
use crate::tac::{BlockId, Function, Instruction, Likelihood, Operand, Operation, Temp, Terminator};

const MAX_WAYS_IN: usize = 6;
/// The pass looks at this many instructions of a block.
const WINDOW: usize = 24;
/// A longer sum is treated as one term.
const MAX_TERMS: usize = 4;
/// The share of the join's runs that must have the value already. No way gets slower, so the cost is only in size.
const MIN_SAVED: f32 = 0.25;

pub struct Joins {
    likelihood: Likelihood,
    /// The words that are sums of others.
    sums: FxHashMap<Temp, Linear>,
    /// The code to add to each edge, which is named by its block and its place there.
    additions: Vec<(BlockId, usize, Vec<Instruction>)>,
}

/// One edge into a join.
struct Way {
    from: BlockId,
    index: usize,
    frequency: f32,
    /// What the join's temporaries would be on this edge, as sums of values that exist before it.
    sums: FxHashMap<Temp, Linear>,
    /// The operands that hold those temporaries, as far as they have been computed.
    operands: FxHashMap<Temp, Operand>,
    added: Vec<Instruction>,
}

impl Joins {
    pub fn of(function: &Function, flow: &Flow) -> Self {
        let mut joins =
            Self { likelihood: Likelihood::of(function, flow), sums: FxHashMap::default(), additions: Vec::new() };
        for instruction in flow.cfg.reverse_postorder().iter().flat_map(|&id| &function.blocks[id].instructions) {
            let sum =
                Expression::of(&instruction.operation).and_then(|it| Linear::of(it, |word| Some(joins.sum(word))));
            joins.sums.extend(instruction.result.zip(sum.filter(|sum| sum.terms.len() <= MAX_TERMS)));
        }
        joins
    }

    fn sum(&self, word: Operand) -> Linear {
        word.as_temp().and_then(|temp| self.sums.get(&temp).cloned()).unwrap_or_else(|| word.into())
    }

    /// Adds to `known` the places that the start of the block loads and most of the ways into it have.
    pub fn complete(
        &mut self,
        forwarder: &mut Forwarder,
        id: BlockId,
        at_end: &Table<BlockId, Vec<Known>>,
        known: &mut Vec<Known>,
    ) {
        let Some(mut ways) = self.ways_into(forwarder, id) else { return };
        let block = &forwarder.function.blocks[id];
        let own: Vec<Temp> = block.definitions().take(block.parameters.len() + WINDOW).collect();
        // The load must be certain to run, and what it reads must not have changed since the join.
        let is_quiet = |instruction: &&Instruction| !instruction.operation.has_effect();
        let start: Vec<Instruction> = block.instructions.iter().take(WINDOW).take_while(is_quiet).cloned().collect();
        for instruction in &start {
            let Some(result) = instruction.result else { continue };
            let on_edge = |way: &Way, word: Operand| match word.as_temp().filter(|temp| own.contains(temp)) {
                Some(temp) => way.sums.get(&temp).cloned(),
                None => Some(self.sum(word)),
            };
            let Operation::Load { address, access } = instruction.operation else {
                for way in &mut ways {
                    let sum =
                        Expression::of(&instruction.operation).and_then(|it| Linear::of(it, |word| on_edge(way, word)));
                    way.sums.extend(sum.map(|sum| (result, sum)));
                }
                continue;
            };
            let Some(Touch::Place(place)) = forwarder.memory.touches(&instruction.operation).0 else { continue };
            let addresses: Option<Vec<Linear>> =
                ways.iter().map(|way| Some(on_edge(way, address.base)?.offset(address.offset))).collect();
            let Some(addresses) = addresses.filter(|_| !known.iter().any(|entry| entry.place.is_same(&place))) else {
                continue;
            };
            let find = |(way, address): (&Way, &Linear)| {
                let holds = |entry: &&Known| {
                    entry.width == access.width
                        && entry.place.size == place.size
                        && (entry.is_extended || place.size >= 4)
                        && entry.is_valid_for(&place)
                        && self.address_of(&entry.place) == *address
                };
                at_end[way.from].iter().rfind(holds).map(|entry| entry.contents)
            };
            let found: Vec<Option<Contents>> = ways.iter().zip(&addresses).map(find).collect();
            let saved: f32 = ways.iter().zip(&found).filter(|(_, it)| it.is_some()).map(|(way, _)| way.frequency).sum();
            let is_worthwhile = found.iter().filter(|it| it.is_none()).count() <= 2
                && saved > MIN_SAVED * ways.iter().map(|way| way.frequency).sum::<f32>();
            if !is_worthwhile {
                continue;
            }
            let mut inputs = Vec::new();
            for (way, found) in ways.iter_mut().zip(found) {
                let value = match found {
                    Some(contents) => forwarder.operand(contents, access.width),
                    None => way.compute(forwarder.function, &start, result.into()),
                };
                way.sums.insert(result, self.sum(value));
                way.operands.insert(result, value);
                inputs.push(Contents::Value(value));
            }
            let merge = forwarder.merges.push(Merge { block: id, inputs, width: access.width, parameter: None });
            let contents = Contents::Merged(merge);
            known.push(Known { place, contents, width: access.width, is_extended: true, is_untouched: false });
        }
        let needed = ways.into_iter().filter(|way| !way.added.is_empty());
        self.additions.extend(needed.map(|way| (way.from, way.index, way.added)));
    }

    fn address_of(&self, place: &Place) -> Linear {
        self.sum(place.base).offset(place.offset)
    }

    fn ways_into(&self, forwarder: &Forwarder, id: BlockId) -> Option<Vec<Way>> {
        let (function, cfg) = (&*forwarder.function, &forwarder.flow.cfg);
        let (block, sources) = (&function.blocks[id], cfg.predecessors(id));
        let is_join = (2..=MAX_WAYS_IN).contains(&sources.len())
            && block.label.is_none()
            && sources.windows(2).all(|pair| pair[0] != pair[1])
            && sources.iter().all(|&from| cfg.position(from) < cfg.position(id));
        let has_load = block.instructions.iter().take(WINDOW).any(|it| matches!(it.operation, Operation::Load { .. }));
        let way = |&from: &BlockId| {
            let index = cfg.successors(from).iter().position(|&to| to == id).expect("a predecessor leads to its block");
            let arguments = &function.blocks[from].terminator.edges()[index].arguments;
            let operands: FxHashMap<Temp, Operand> =
                block.parameters.iter().copied().zip(arguments.iter().copied()).collect();
            let sums = operands.iter().map(|(&parameter, &argument)| (parameter, self.sum(argument))).collect();
            let frequency = self.likelihood.frequency[from] * self.likelihood.probability(function, from, index);
            Way { from, index, frequency, sums, operands, added: Vec::new() }
        };
        (is_join && has_load).then(|| sources.iter().map(way).collect())
    }

    pub fn insert_loads(self, function: &mut Function) {
        for (from, index, added) in self.additions {
            let is_only_edge = matches!(function.blocks[from].terminator, Terminator::Jump(_));
            let block = if is_only_edge { from } else { function.split_edge(from, index) };
            function.blocks[block].instructions.extend(added);
        }
    }
}

impl Way {
    /// Gives the word's value on this edge, and copies those instructions of the join's `start` that it takes.
    fn compute(&mut self, function: &mut Function, start: &[Instruction], word: Operand) -> Operand {
        let Some(temp) = word.as_temp() else { return word };
        if let Some(&operand) = self.operands.get(&temp) {
            return operand;
        }
        let Some(mut copy) = start.iter().find(|it| it.result == Some(temp)).cloned() else { return word };
        copy.operation.for_each_operand_mut(|operand| *operand = self.compute(function, start, *operand));
        let result = function.temp_like(temp);
        self.added.push(Instruction { result: Some(result), ..copy });
        self.operands.insert(temp, result.into());
        result.into()
    }
}
