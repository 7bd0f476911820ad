//! Builds the call graph, and estimates how often each function runs. A function is identified by its index in the
//! program.

use crate::graph::Flow;
use crate::ids::Table;
use crate::options::Options;
use crate::program::{Globals, Linkage, SymbolId};
use crate::tac::edit::symbols_in;
use crate::tac::{Call, Function, Operand, Program};

pub struct CallGraph {
    numbers: Table<SymbolId, Option<usize>>,
    /// The functions that each function calls, with one entry for each call.
    pub callees: Vec<Vec<usize>>,
    /// The functions, each after all that it calls or names, as far as recursion allows.
    pub bottom_up: Vec<usize>,
    pub is_recursive: Vec<bool>,
    pub address_taken: Vec<bool>,
    /// Code that the compiler does not see may name the function.
    pub exported: Vec<bool>,
}

impl CallGraph {
    pub fn of(program: &Program, options: &Options) -> Self {
        let Program { globals, functions } = program;
        let mut numbers = Table::filled(None, globals.symbols.len());
        for (number, function) in functions.iter().enumerate() {
            numbers[function.symbol] = (globals.symbols[function.symbol].linkage != Linkage::Weak).then_some(number);
        }
        let mut other_uses = vec![0_i32; functions.len()];
        let in_data = globals.data.iter().flat_map(symbols_in).filter_map(|symbol| numbers[symbol]);
        in_data.for_each(|number| other_uses[number] += 1);
        let (mut callees, mut named) = (Vec::new(), Vec::new());
        for function in functions {
            let called: Vec<usize> = function.calls().filter_map(|call| numbers[call.direct()?]).collect();
            let mut mentions = Vec::new();
            function.for_each_operand(|operand| {
                if let Operand::Symbol(symbol, _) = *operand {
                    mentions.extend(numbers[symbol]);
                }
            });
            mentions.iter().for_each(|&number| other_uses[number] += 1);
            called.iter().for_each(|&number| other_uses[number] -= 1);
            callees.push(called);
            named.push(mentions);
        }
        let exported = globals.exported(&options.entry_points);
        let (bottom_up, is_recursive) = components(&named);
        Self {
            numbers,
            callees,
            bottom_up,
            is_recursive,
            address_taken: other_uses.into_iter().map(|uses| uses > 0).collect(),
            exported: functions.iter().map(|function| exported[function.symbol]).collect(),
        }
    }

    /// Returns the function that a call is sure to reach.
    pub fn callee(&self, call: &Call) -> Option<usize> {
        *self.numbers.get(call.direct()?)?
    }

    /// Tells whether every way into the function is a call that can be seen.
    pub fn is_closed(&self, function: usize) -> bool {
        !self.address_taken[function] && !self.exported[function]
    }

    /// Returns the number of loops in which each function may run. Recursion counts as two, as does having unseen
    /// callers. A program with a `main` is taken to have no unseen callers but through pointers.
    pub fn heat(&self, functions: &[Function], globals: &Globals) -> Vec<u32> {
        const UNSEEN: u32 = 2;
        let has_main = globals.symbols.find("main").is_some_and(|main| self.numbers[main].is_some());
        let mut heat: Vec<Option<u32>> = vec![None; functions.len()];
        for &caller in self.bottom_up.iter().rev() {
            let function = &functions[caller];
            let called = heat[caller].unwrap_or(if has_main { 0 } else { UNSEEN });
            let own = called.max(if self.address_taken[caller] { UNSEEN } else { 0 });
            let own = own + 2 * u32::from(self.is_recursive[caller]);
            heat[caller] = Some(own);
            if self.callees[caller].is_empty() {
                continue;
            }
            let loops = Flow::of(function).loops;
            for (id, block) in function.blocks.iter() {
                for callee in block.calls().filter_map(|call| self.callee(call)) {
                    heat[callee] = heat[callee].max(Some(own + loops.depth(id)));
                }
            }
        }
        heat.into_iter().flatten().collect()
    }
}

/// Finds strongly connected components by Tarjan's method. Returns the nodes in the order in which they close, and
/// which lie on a cycle.
fn components(successors: &[Vec<usize>]) -> (Vec<usize>, Vec<bool>) {
    const CLOSED: usize = usize::MAX;
    let count = successors.len();
    let (mut order, mut on_cycle) = (Vec::new(), vec![false; count]);
    // The lowest place on the stack that each node reaches.
    let mut lowest: Vec<Option<usize>> = vec![None; count];
    let mut stack = Vec::new();
    for root in 0..count {
        let mut path = Vec::new();
        let mut entering = lowest[root].is_none().then_some(root);
        loop {
            if let Some(node) = entering.take() {
                lowest[node] = Some(stack.len());
                path.push((node, stack.len(), 0));
                stack.push(node);
            }
            let Some((node, place, tried)) = path.last_mut() else { break };
            match successors[*node].get(*tried) {
                Some(&next) if lowest[next].is_none() => entering = Some(next),
                Some(&next) => {
                    lowest[*node] = lowest[*node].min(lowest[next]);
                    on_cycle[*node] |= lowest[next] != Some(CLOSED);
                    *tried += 1;
                }
                None => {
                    if lowest[*node] == Some(*place) {
                        stack[*place..].iter().for_each(|&member| lowest[member] = Some(CLOSED));
                        order.extend(stack.drain(*place..).rev());
                    }
                    path.pop();
                }
            }
        }
    }
    (order, on_cycle)
}
