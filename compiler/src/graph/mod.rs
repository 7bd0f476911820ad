//! Analyses of control flow, for any code that is made of basic blocks. Each analysis is a value computed from the
//! code, so the caller must compute it again after changing the edges.

mod dominators;
mod frequency;
mod loops;

use mipskit_sort::StableSort;

pub use dominators::Dominators;
pub use frequency::frequencies;
pub use loops::{Loop, LoopId, Loops};

use crate::ids::{Id, Table, define_id};

define_id!(BlockId, "L");

impl BlockId {
    pub const ENTRY: Self = Self(0);
}

/// A control-flow graph whose blocks are numbered from [`BlockId::ENTRY`].
pub trait Graph {
    fn block_count(&self) -> usize;
    fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId>;
}

/// A list for each id, all in one allocation.
#[derive(Clone, Debug)]
pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Gathers the items of each of `count` ids, keeping their order.
    pub fn group<I: Id>(count: usize, pairs: &[(I, T)]) -> Self {
        let mut starts = vec![0; count + 1];
        for (id, _) in pairs {
            starts[id.index()] += 1;
        }
        for index in 1..=count {
            starts[index] += starts[index - 1];
        }
        let mut items: Vec<T> = pairs.iter().map(|pair| pair.1).collect();
        for &(id, item) in pairs.iter().rev() {
            starts[id.index()] -= 1;
            items[starts[id.index()] as usize] = item;
        }
        Self { starts, items }
    }

    pub fn of(&self, id: impl Id) -> &[T] {
        &self.items[self.starts[id.index()] as usize..self.starts[id.index() + 1] as usize]
    }
}

/// The control-flow graph that is reachable from the entry. A neighbour is listed once for each edge to it.
#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Lists<BlockId>,
    predecessors: Lists<BlockId>,
    order: Vec<BlockId>,
    position: Table<BlockId, u32>,
}

const UNREACHED: u32 = u32::MAX;

impl Cfg {
    pub fn of(graph: &impl Graph) -> Self {
        let count = graph.block_count();
        let successors = successor_lists(graph);
        let order = search(count, &successors);
        let mut position = Table::filled(UNREACHED, count);
        let mut incoming = Vec::with_capacity(successors.items.len());
        for (index, &block) in order.iter().enumerate() {
            position[block] = index as u32;
            incoming.extend(successors.of(block).iter().map(|&successor| (successor, block)));
        }
        Self { predecessors: Lists::group(count, &incoming), successors, order, position }
    }

    pub fn block_count(&self) -> usize {
        self.position.len()
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.successors.of(block)
    }

    /// Returns the block's predecessors, in reverse postorder.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.of(block)
    }

    /// Returns the reachable blocks, each after all its predecessors except those that close a cycle.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.order
    }

    /// Returns the block's index in [`Self::reverse_postorder`].
    pub fn position(&self, block: BlockId) -> u32 {
        self.position[block]
    }

    pub fn has_cycle(&self) -> bool {
        self.order.iter().any(|&from| self.successors(from).iter().any(|&to| self.position[to] <= self.position[from]))
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.position[block] != UNREACHED
    }
}

/// Gives the same as [`Cfg::reverse_postorder`], in less time than making a whole [`Cfg`] takes.
pub fn reverse_postorder(graph: &impl Graph) -> Vec<BlockId> {
    search(graph.block_count(), &successor_lists(graph))
}

fn successor_lists(graph: &impl Graph) -> Lists<BlockId> {
    let count = graph.block_count();
    let mut successors = Lists { starts: Vec::with_capacity(count + 1), items: Vec::with_capacity(2 * count) };
    successors.starts.push(0);
    for block in (0..count).map(BlockId::new) {
        graph.successors(block).for_each(|successor| successors.items.push(successor));
        successors.starts.push(successors.items.len() as u32);
    }
    successors
}

/// Orders the blocks by a depth-first search. It visits the last successor first, so that the first successor comes out
/// first, as in the source.
fn search(count: usize, successors: &Lists<BlockId>) -> Vec<BlockId> {
    let mut order = Vec::with_capacity(count);
    let mut seen = Table::filled(false, count);
    let mut path = Vec::with_capacity(count);
    path.push((BlockId::ENTRY, successors.of(BlockId::ENTRY).iter()));
    seen[BlockId::ENTRY] = true;
    while let Some((block, untried)) = path.last_mut() {
        match untried.rfind(|&&successor| !seen[successor]) {
            Some(&next) => {
                seen[next] = true;
                path.push((next, successors.of(next).iter()));
            }
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The three analyses that are usually wanted together.
#[derive(Clone, Debug)]
pub struct Flow {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
}

impl Flow {
    pub fn of(graph: &impl Graph) -> Self {
        let cfg = Cfg::of(graph);
        let dominators = Dominators::of(&cfg);
        let loops = Loops::of(&cfg, &dominators);
        Self { cfg, dominators, loops }
    }

    /// Returns the blocks in reverse postorder, but with the blocks of each loop together.
    pub fn reading_order(&self) -> Vec<BlockId> {
        let mut order = self.cfg.reverse_postorder().to_vec();
        order.stable_sort_by_cached_key(|&block| {
            let headers = self.loops.around(block).map(|id| self.loops.all[id].header);
            let mut path: Vec<u32> =
                std::iter::once(block).chain(headers).map(|block| self.cfg.position(block)).collect();
            path.reverse();
            path
        });
        order
    }
}
