//! Keeps the conditions that are known to hold in the block that is being folded. They come from the branches and the
//! checks that dominate it.

use rustc_hash::FxHashMap;

use crate::graph::Dominators;
use crate::opt::analysis::implication;
use crate::scalar::Type;
use crate::tac::{BlockId, Condition, Temp};

/// Only this many of the latest facts about a temporary are tried.
const MAX_TRIED: usize = 6;

#[derive(Default)]
pub struct Facts {
    /// Each fact has its block, its subject, and the place of the previous fact about that.
    stack: Vec<(Condition, BlockId, Temp, Option<usize>)>,
    latest: FxHashMap<Temp, usize>,
}

impl Facts {
    /// Forgets what does not dominate the block.
    pub fn enter(&mut self, block: BlockId, dominators: &Dominators) {
        while let Some((_, _, subject, previous)) = self.stack.pop_if(|(_, at, ..)| !dominators.dominates(*at, block)) {
            match previous {
                Some(previous) => self.latest.insert(subject, previous),
                None => self.latest.remove(&subject),
            };
        }
    }

    pub fn learn(&mut self, condition: Condition, block: BlockId) {
        for subject in [condition.left, condition.right].into_iter().filter_map(|operand| operand.as_temp()) {
            let previous = self.latest.insert(subject, self.stack.len());
            self.stack.push((condition, block, subject, previous));
        }
    }

    pub fn decide(&self, query: Condition, ty: Type) -> Option<bool> {
        let about =
            |subject: Temp| std::iter::successors(self.latest.get(&subject).copied(), |&place| self.stack[place].3);
        let subjects = [query.left, query.right].into_iter().filter_map(|operand| operand.as_temp());
        let mut places = subjects.flat_map(|subject| about(subject).take(MAX_TRIED));
        places.find_map(|place| implication::decide(self.stack[place].0, query, ty))
    }
}
