//! Converts functions into and out of static single assignment form.
//!
//! Construction follows Cytron, Ferrante, Rosen, Wegman and Zadeck: a variable gets a parameter at each block of the
//! iterated dominance frontier of its assignments where it is live, and a walk down the dominator tree then renames it.
//!
//! Temporaries that already obey the rule are left alone, so construction also *repairs*. A pass may copy blocks without
//! renaming anything, or assign a temporary wherever it likes, and then call [`construct`].
//!
//! ```text
//!     x = 0                       goto L(0)
//! L:  x = x + 1               L(x1):
//!     if x < 9 goto L             x2 = x1 + 1
//!                                 if x2 < 9 goto L(x2)
//! ```

use super::{BlockId, Function, Instruction, Operand, Operation, Temp, Terminator};
use crate::graph::{Cfg, Dominators, Lists};
use crate::ids::Table;
use crate::program::Location;

/// Puts a function into SSA form. A variable that is read before it is assigned reads as zero.
pub fn construct(function: &mut Function) {
    function.remove_unreachable();
    let cfg = Cfg::of(function);
    let dominators = Dominators::of(&cfg);
    let sites = Sites::of(function);
    let is_variable = |temp: Temp| match *sites.assignments.of(temp) {
        [only] => sites.reads.of(temp).iter().any(|&read| read == only || !dominators.dominates(only, read)),
        [] => !sites.reads.of(temp).is_empty(),
        _ => true,
    };
    let variables: Table<Temp, bool> = function.temps.ids().map(is_variable).collect();
    if variables.values().any(|&variable| variable) {
        place_parameters(function, &cfg, &dominators, &sites, &variables);
        rename(function, &dominators, &variables);
    }
}

/// Where each temporary is assigned and read.
struct Sites {
    /// The blocks that assign each temporary. A block is listed once for each assignment in it.
    assignments: Lists<BlockId>,
    /// The blocks that read each temporary before they assign it.
    reads: Lists<BlockId>,
}

impl Sites {
    fn of(function: &Function) -> Self {
        let mut assignments: Vec<_> = function.scalar_parameters().map(|temp| (temp, BlockId::ENTRY)).collect();
        let mut reads = Vec::new();
        let mut last_seen = Table::filled(None, function.temps.len());
        function.scalar_parameters().for_each(|temp| last_seen[temp] = Some(BlockId::ENTRY));
        for (id, block) in function.blocks.iter() {
            let mut note = |temp: Option<Temp>, assigns: bool| {
                let Some(temp) = temp else { return };
                let is_first = last_seen[temp].replace(id) != Some(id);
                if assigns {
                    assignments.push((temp, id));
                } else if is_first {
                    reads.push((temp, id));
                }
            };
            block.parameters.iter().for_each(|&parameter| note(Some(parameter), true));
            for instruction in &block.instructions {
                instruction.operation.for_each_operand(|operand| note(operand.as_temp(), false));
                note(instruction.result, true);
            }
            block.terminator.for_each_operand(|operand| note(operand.as_temp(), false));
        }
        let count = function.temps.len();
        Self { assignments: Lists::group(count, &assignments), reads: Lists::group(count, &reads) }
    }
}

/// Adds the block parameters. Each one, and each argument for it, is the variable itself until it is renamed.
fn place_parameters(
    function: &mut Function,
    cfg: &Cfg,
    dominators: &Dominators,
    sites: &Sites,
    variables: &Table<Temp, bool>,
) {
    let frontiers = dominators.frontiers(cfg);
    // Each mark holds the latest variable that it is true of, and so needs no clearing.
    let unmarked: Table<BlockId, Option<Temp>> = Table::filled(None, function.blocks.len());
    let (mut assigns, mut live_in, mut joins) = (unmarked.clone(), unmarked.clone(), unmarked);
    let mut placed = Vec::new();
    let mut work: Vec<BlockId> = Vec::new();
    for variable in variables.ids().filter(|&temp| variables[temp] && !sites.reads.of(temp).is_empty()) {
        let mark = Some(variable);
        sites.assignments.of(variable).iter().for_each(|&block| assigns[block] = mark);

        work.extend(sites.reads.of(variable));
        work.iter().for_each(|&block| live_in[block] = mark);
        while let Some(block) = work.pop() {
            for &before in cfg.predecessors(block) {
                if assigns[before] != mark && std::mem::replace(&mut live_in[before], mark) != mark {
                    work.push(before);
                }
            }
        }

        work.extend(sites.assignments.of(variable));
        work.dedup();
        while let Some(block) = work.pop() {
            for &join in frontiers.of(block) {
                if live_in[join] == mark && std::mem::replace(&mut joins[join], mark) != mark {
                    placed.push((join, variable));
                    work.push(join);
                }
            }
        }
    }
    let placed = Lists::group(function.blocks.len(), &placed);
    for (id, block) in function.blocks.iter_mut() {
        block.parameters.extend(placed.of(id));
        for edge in block.terminator.edges_mut() {
            edge.arguments.extend(placed.of(edge.target).iter().map(|&variable| Operand::Temp(variable)));
        }
    }
}

fn rename(function: &mut Function, dominators: &Dominators, variables: &Table<Temp, bool>) {
    let mut versions = Versions { current: Table::filled(None, variables.len()), hidden: Vec::new() };
    function.scalar_parameters().for_each(|temp| versions.current[temp] = Some(temp));
    let Function { blocks, temps, .. } = function;
    for &id in dominators.preorder() {
        versions.enter(id, dominators);
        let read = |operand: &mut Operand, versions: &Versions, temps: &Table<Temp, super::TempInfo>| {
            if let Some(temp) = operand.as_temp().filter(|&temp| variables[temp]) {
                *operand = versions.current[temp].map_or(Operand::zero(temps[temp].ty), Operand::Temp);
            }
        };
        let assign = |temp: &mut Temp, versions: &mut Versions, temps: &mut Table<Temp, super::TempInfo>| {
            if variables[*temp] {
                let version = temps.push(temps[*temp].clone());
                versions.hidden.push((id, *temp, versions.current[*temp].replace(version)));
                *temp = version;
            }
        };
        let block = &mut blocks[id];
        block.parameters.iter_mut().for_each(|parameter| assign(parameter, &mut versions, temps));
        for instruction in &mut block.instructions {
            instruction.operation.for_each_operand_mut(|operand| read(operand, &versions, temps));
            instruction.result.iter_mut().for_each(|result| assign(result, &mut versions, temps));
        }
        block.terminator.for_each_operand_mut(|operand| read(operand, &versions, temps));
    }
}

/// The name that each variable has at the current place in the walk.
struct Versions {
    current: Table<Temp, Option<Temp>>,
    /// The assignments on the way down the tree, each with its block, its variable, and the version that it hid.
    hidden: Vec<(BlockId, Temp, Option<Temp>)>,
}

impl Versions {
    /// Forgets the assignments that do not dominate the block.
    fn enter(&mut self, block: BlockId, dominators: &Dominators) {
        while let Some((_, variable, earlier)) = self.hidden.pop_if(|(at, ..)| !dominators.dominates(*at, block)) {
            self.current[variable] = earlier;
        }
    }
}

/// Returns a function to plain form. The arguments of each edge become copies to the parameters.
pub fn destruct(function: &mut Function) {
    for from in function.blocks.ids() {
        for index in 0..function.blocks[from].terminator.edges().len() {
            let edge = &mut function.blocks[from].terminator.edges_mut()[index];
            let (target, arguments) = (edge.target, std::mem::take(&mut edge.arguments));
            let copies = function.blocks[target].parameters.iter().copied().zip(arguments);
            let copies: Vec<_> = copies.filter(|&(to, from)| from != to.into()).collect();
            if copies.is_empty() {
                continue;
            }
            let is_only_edge = matches!(function.blocks[from].terminator, Terminator::Jump(_));
            let block = if is_only_edge { from } else { function.split_edge(from, index) };
            let sequence = in_sequence(function, copies);
            function.blocks[block].instructions.extend(sequence);
        }
    }
    function.blocks.values_mut().for_each(|block| block.parameters.clear());
}

/// Turns parallel copies into a sequence. A source that an earlier copy would overwrite is set aside first.
fn in_sequence(function: &mut Function, mut copies: Vec<(Temp, Operand)>) -> Vec<Instruction> {
    let copy = |to, from| Instruction::assign(to, Operation::Copy(from), Location::NONE);
    let mut overwritten = rustc_hash::FxHashSet::default();
    let mut sequence = Vec::new();
    for (to, from) in &mut copies {
        if let Some(source) = from.as_temp().filter(|source| overwritten.contains(source)) {
            let aside = function.temp_like(source);
            sequence.push(copy(aside, std::mem::replace(from, aside.into())));
        }
        overwritten.insert(*to);
    }
    sequence.extend(copies.into_iter().map(|(to, from)| copy(to, from)));
    sequence
}
