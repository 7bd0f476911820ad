//! Estimates how often each block of a function runs in the program as a whole. It uses a profile if there is one.
//! Otherwise it counts the loops around the block, and those around the calls of the function.

use crate::graph::{Flow, LoopId};
use crate::ids::Table;
use crate::tac::{BlockId, Function, Likelihood};

/// The runs for each million steps of the program at which a block reaches the heat of one, two and three loops.
const MEASURED_HEAT: [f32; 3] = [50.0, 500.0, 5000.0];
/// A block that runs less often than this for each call, and for each trip of its loop, is rare.
const RARE: f32 = 0.02;
/// A loop that makes fewer trips than this for each call is judged as if it made so many.
const RARE_LOOP: f32 = 0.1;

pub struct Hotness<'a> {
    flow: &'a Flow,
    /// How often each block runs for each call of the function.
    pub frequency: Table<BlockId, f32>,
    /// The frequency, with a guess that the cases of a switch matter more than their equal shares of it say. A function
    /// with a large switch is often the heart of its program.
    pub weight: Table<BlockId, f32>,
    outer_loops: u32,
    measured_calls: Option<f32>,
}

impl<'a> Hotness<'a> {
    /// `outer_loops` is the number of loops in which the function may be called.
    pub fn of(function: &Function, flow: &'a Flow, outer_loops: u32) -> Self {
        let frequency = Likelihood::of(function, flow).frequency;
        let mut boost = Table::filled(1.0, frequency.len());
        for &id in flow.dominators.preorder().iter().filter(|_| function.attributes.measured_calls.is_none()) {
            let Some(above) = flow.dominators.immediate(id) else { continue };
            let cases = flow.cfg.successors(above).len();
            let is_case = cases > 2 && frequency[id] < frequency[above];
            let most = (cases as f32).sqrt();
            boost[id] = boost[above] * if is_case { most.min(frequency[above] / frequency[id]) } else { 1.0 };
        }
        let weight = frequency.values().zip(boost.values()).map(|(frequency, boost)| frequency * boost).collect();
        Self { flow, frequency, weight, outer_loops, measured_calls: function.attributes.measured_calls }
    }

    /// Returns how often the block runs for each million steps of the program, if a profile tells.
    pub fn measured(&self, block: BlockId) -> Option<f32> {
        self.measured_calls.map(|calls| calls * self.frequency[block])
    }

    /// Returns the block's *heat*: the number of loops that it runs in, or that would make it as busy as it is.
    pub fn heat(&self, block: BlockId) -> u32 {
        match self.measured(block) {
            Some(runs) => MEASURED_HEAT.partition_point(|&least| least <= runs) as u32,
            None => self.outer_loops + self.flow.loops.depth(block),
        }
    }

    /// Tells whether the loop is worth more code. Without a profile, it must itself be entered in a loop.
    pub fn is_busy(&self, id: LoopId) -> bool {
        self.heat(self.flow.loops.all[id].header) > u32::from(self.measured_calls.is_none())
    }

    /// Tells whether most calls of the function never come to the block.
    pub fn is_rare(&self, block: BlockId) -> bool {
        let header = self.flow.loops.innermost(block).map_or(BlockId::ENTRY, |id| self.flow.loops.all[id].header);
        self.weight[block] < RARE * self.frequency[header].clamp(RARE_LOOP, 1.0)
    }
}
