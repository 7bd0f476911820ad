//! Tidies the control-flow graph: skips empty blocks, drops branches whose edges agree and parameters whose arguments
//! do, and joins blocks that always run together (after Cooper and Torczon's Clean, "Engineering a Compiler", 10.2.2).
//!
//! ```text
//! a: x = 1; jump b
//! b: jump c           =>   a: x = 1; return x
//! c: return x
//! ```

use mipskit_sort::StableSort;

use crate::graph::{Lists, reverse_postorder};
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::edit::{self, Substitution};
use crate::scalar::Comparison;
use crate::tac::{Block, BlockId, Case, Condition, Edge, Function, Operand, Terminator};

pub fn run(function: &mut Function, _: &Context) -> bool {
    function.remove_unreachable();
    let mut changed = remove_redundant_parameters(function);
    if skip_empty_blocks(function) | simplify_terminators(function) {
        function.remove_unreachable();
        remove_redundant_parameters(function);
        changed = true;
    }
    changed | join_blocks(function)
}

/// A parameter is redundant if it gets only one value besides its own, or all the same values as an earlier one.
fn remove_redundant_parameters(function: &mut Function) -> bool {
    let edges = function.blocks.values().flat_map(|block| block.terminator.edges());
    let incoming: Vec<(BlockId, &[Operand])> =
        edges.filter(|edge| !edge.arguments.is_empty()).map(|edge| (edge.target, &edge.arguments[..])).collect();
    if incoming.is_empty() {
        return false;
    }
    let incoming = Lists::group(function.blocks.len(), &incoming);
    let order = reverse_postorder(function);
    let mut substitution = Substitution::new();
    let mut by_arguments = Vec::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &order {
            by_arguments.clear();
            for (index, &parameter) in function.blocks[block].parameters.iter().enumerate() {
                if substitution.replaces(parameter) {
                    continue;
                }
                let arguments = incoming.of(block).iter().map(|arguments| substitution.resolve(arguments[index]));
                let mut others = arguments.clone().filter(|&argument| argument != parameter.into());
                if let Some(only) = others.next().filter(|&first| others.all(|other| other == first)) {
                    substitution.replace(parameter, only);
                    changed = true;
                } else {
                    by_arguments.push((arguments.collect::<smallvec::SmallVec<[Operand; 4]>>(), parameter));
                }
            }
            by_arguments.stable_sort();
            for twins in by_arguments.chunk_by(|first, second| first.0 == second.0) {
                for &(_, twin) in &twins[1..] {
                    substitution.replace(twin, twins[0].1.into());
                    changed = true;
                }
            }
        }
    }
    edit::retain_parameters(function, |parameter| !substitution.replaces(parameter)) && substitution.apply(function)
}

/// A block that only passes values on is skipped, unless later blocks use its parameters.
fn skip_empty_blocks(function: &mut Function) -> bool {
    let is_empty = |block: &Block| {
        block.instructions.is_empty() && block.label.is_none() && matches!(block.terminator, Terminator::Jump(_))
    };
    if !function.blocks.values().skip(1).any(is_empty) {
        return false;
    }
    let mut other_uses = function.use_counts();
    let mut onward: Table<BlockId, Option<Edge>> = Table::filled(None, function.blocks.len());
    let mut changed = false;
    for id in reverse_postorder(function).into_iter().rev() {
        let block = &function.blocks[id];
        if let (true, [edge]) = (is_empty(block), block.terminator.edges()) {
            let passed = edge.arguments.iter().filter_map(|argument| argument.as_temp());
            passed.filter(|temp| block.parameters.contains(temp)).for_each(|temp| other_uses[temp] -= 1);
            if edge.target != id && block.parameters.iter().all(|&parameter| other_uses[parameter] == 0) {
                onward[id] = Some(through(function, &onward, edge).unwrap_or_else(|| edge.clone()));
            }
        }
    }
    for id in function.blocks.ids() {
        for index in 0..function.blocks[id].terminator.edges().len() {
            let edge = &function.blocks[id].terminator.edges()[index];
            // An empty block that leads to another is part of an endless loop, or is skipped the next time.
            if let Some(shorter) = through(function, &onward, edge).filter(|shorter| onward[shorter.target].is_none()) {
                function.blocks[id].terminator.edges_mut()[index] = shorter;
                changed = true;
            }
        }
    }
    changed
}

fn through(function: &Function, onward: &Table<BlockId, Option<Edge>>, edge: &Edge) -> Option<Edge> {
    let next = onward[edge.target].as_ref()?;
    let parameters = &function.blocks[edge.target].parameters;
    let passed = |&argument: &Operand| {
        parameters
            .iter()
            .position(|&parameter| argument == parameter.into())
            .map_or(argument, |index| edge.arguments[index])
    };
    Some(Edge { target: next.target, arguments: next.arguments.iter().map(passed).collect() })
}

fn simplify_terminators(function: &mut Function) -> bool {
    let mut changed = false;
    for id in function.blocks.ids() {
        let is_dead_end = |edge: &Edge| {
            let target = &function.blocks[edge.target];
            target.instructions.is_empty() && target.terminator == Terminator::Unreachable
        };
        let simpler = match &function.blocks[id].terminator {
            Terminator::Branch { edges: [first, second], .. } if first == second || is_dead_end(second) => {
                Some(Terminator::Jump(first.clone()))
            }
            Terminator::Branch { edges: [first, second], .. } if is_dead_end(first) => {
                Some(Terminator::Jump(second.clone()))
            }
            Terminator::Switch { value, cases, edges } => simpler_switch(function, *value, cases, edges),
            _ => None,
        };
        if let Some(simpler) = simpler {
            function.blocks[id].terminator = simpler;
            changed = true;
        }
    }
    changed
}

/// Shares edges that are alike, and drops the cases that do what the default does.
fn simpler_switch(function: &Function, value: Operand, cases: &[Case], edges: &[Edge]) -> Option<Terminator> {
    let mut distinct = vec![&edges[0]];
    let mut numbers = rustc_hash::FxHashMap::from_iter([((edges[0].target, &edges[0].arguments), 0)]);
    let mut kept: Vec<Case> = Vec::new();
    for case in cases {
        let edge = &edges[case.edge];
        let number = *numbers.entry((edge.target, &edge.arguments)).or_insert_with(|| {
            distinct.push(edge);
            distinct.len() - 1
        });
        match kept.last_mut() {
            _ if number == 0 => {}
            Some(last) if last.edge == number && last.high + 1 == case.low => {
                last.high = case.high;
                last.probability = last.probability.zip(case.probability).map(|(first, second)| first + second);
            }
            _ => kept.push(Case { edge: number, ..*case }),
        }
    }
    match kept[..] {
        [] => Some(Terminator::Jump(edges[0].clone())),
        [Case { low, high, probability, .. }] if low == high => {
            let right = crate::scalar::Value::from_bits(function.type_of(value), low as u64).into();
            let condition = Condition { comparison: Comparison::Eq, left: value, right };
            Some(Terminator::Branch { condition, edges: [distinct[1].clone(), edges[0].clone()], probability })
        }
        _ if kept.len() == cases.len() && distinct.len() == edges.len() => None,
        _ => Some(Terminator::Switch { value, cases: kept, edges: distinct.into_iter().cloned().collect() }),
    }
}

/// Blocks with one way in have no parameters by now.
fn join_blocks(function: &mut Function) -> bool {
    let mut ways_in = Table::filled(0_u32, function.blocks.len());
    function.blocks.values().flat_map(|block| block.terminator.edges()).for_each(|edge| ways_in[edge.target] += 1);
    let follower = |block: &Block| match &block.terminator {
        Terminator::Jump(edge) if ways_in[edge.target] == 1 && edge.arguments.is_empty() => Some(edge.target),
        _ => None,
    };
    if !function.blocks.values().any(|block| follower(block).is_some()) {
        return false;
    }
    for id in reverse_postorder(function) {
        while let Some(next) = follower(&function.blocks[id]) {
            let location = function.blocks[next].location;
            let next = std::mem::replace(&mut function.blocks[next], Block::new(Terminator::Unreachable, location));
            let block = &mut function.blocks[id];
            block.instructions.extend(next.instructions);
            block.terminator = next.terminator;
            block.location = if location.is_known() { location } else { block.location };
        }
    }
    function.remove_unreachable();
    true
}
