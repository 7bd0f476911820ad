//! Guesses which functions of a large program matter, without a profile.
//!
//! A function is likely to be busy if it is called from many places, from loops, or from busy functions. Guessed
//! frequencies multiply wildly along a chain of calls, so each call passes on only the square root of its own. Functions
//! are then ranked by how busy they are for their size.

use mipskit_sort::StableSort;

use super::{CallGraph, Hotness, cost};
use crate::graph::Flow;
use crate::tac::Function;

/// A function counts as at least this large, since a call of it takes time too.
const MIN_SIZE: u32 = 8;

/// Returns, for each function, the share of the program's code that is guessed to be busier.
pub fn ranks(functions: &[Function], graph: &CallGraph) -> Vec<f32> {
    let sizes: Vec<u32> = functions.iter().map(cost::function_size).collect();
    let mut calls: Vec<f32> = (0..functions.len()).map(|number| f32::from(!graph.is_closed(number))).collect();
    let mut density = vec![0.0; functions.len()];
    for &caller in graph.bottom_up.iter().rev() {
        let (function, own) = (&functions[caller], calls[caller]);
        density[caller] = own / (sizes[caller].max(MIN_SIZE) as f32).sqrt();
        if graph.callees[caller].is_empty() {
            continue;
        }
        let weight = Hotness::of(function, &Flow::of(function), 0).weight;
        for (id, block) in function.blocks.iter() {
            block
                .calls()
                .filter_map(|call| graph.callee(call))
                .for_each(|callee| calls[callee] += (own * weight[id]).sqrt());
        }
    }
    let mut order: Vec<usize> = (0..functions.len()).collect();
    order.stable_sort_by(|&first, &second| density[second].total_cmp(&density[first]));
    let (total, mut busier, mut ranks) = (sizes.iter().sum::<u32>().max(1), 0, vec![0.0; functions.len()]);
    for number in order {
        ranks[number] = busier as f32 / total as f32;
        busier += sizes[number];
    }
    ranks
}
