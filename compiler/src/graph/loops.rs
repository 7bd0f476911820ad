//! Finds natural loops. A *back edge* leads to a block that dominates its source. That block is the loop's *header*,
//! and the source is a *latch*. The loop is the header and every block that can reach a latch without passing the
//! header.
//!
//! ```text
//! A -> B -> C -> D -> E      D -> B is a back edge, so B, C and D are a loop
//!      ^         |
//!      +---------+
//! ```
//!
//! A cycle with two ways in has no header, and is not found.

use super::{BlockId, Cfg, Dominators};
use crate::ids::{Table, define_id};

define_id!(LoopId, "loop");

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// The nesting depth, which is 1 for an outermost loop.
    pub depth: u32,
    /// The blocks with an edge back to the header.
    pub latches: Vec<BlockId>,
    /// The loop's blocks in reverse postorder, including the blocks of inner loops.
    pub blocks: Vec<BlockId>,
    pub is_innermost: bool,
}

/// The loops of a function. An inner loop has a lower id than the loops around it.
#[derive(Clone, Debug)]
pub struct Loops {
    pub all: Table<LoopId, Loop>,
    innermost: Table<BlockId, Option<LoopId>>,
}

impl Loops {
    pub fn of(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut loops = Self { all: Table::new(), innermost: Table::filled(None, cfg.block_count()) };
        for &header in cfg.reverse_postorder().iter().rev() {
            let mut latches: Vec<_> =
                cfg.predecessors(header).iter().copied().filter(|&from| dominators.dominates(header, from)).collect();
            latches.dedup();
            if !latches.is_empty() {
                loops.discover(cfg, header, latches);
            }
        }
        for id in loops.all.ids().rev() {
            loops.all[id].depth = loops.all[id].parent.map_or(1, |parent| loops.all[parent].depth + 1);
        }
        for &block in cfg.reverse_postorder() {
            let mut around = loops.innermost[block];
            while let Some(id) = around {
                loops.all[id].blocks.push(block);
                around = loops.all[id].parent;
            }
        }
        loops
    }

    /// Adds a loop by walking back from its latches. The walk steps over each inner loop to that loop's header.
    fn discover(&mut self, cfg: &Cfg, header: BlockId, latches: Vec<BlockId>) {
        let mut work = latches.clone();
        let id =
            self.all.push(Loop { header, parent: None, depth: 0, latches, blocks: Vec::new(), is_innermost: true });
        self.innermost[header] = Some(id);
        while let Some(block) = work.pop() {
            match self.around(block).last() {
                None => {
                    self.innermost[block] = Some(id);
                    work.extend(cfg.predecessors(block));
                }
                Some(inner) if inner != id => {
                    self.all[inner].parent = Some(id);
                    self.all[id].is_innermost = false;
                    work.extend(cfg.predecessors(self.all[inner].header));
                }
                Some(_) => {}
            }
        }
    }

    /// Returns the innermost loop that holds the block. A block that was added after the analysis is in no loop.
    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost.get(block).copied().flatten()
    }

    /// Returns the loops that hold the block, from the innermost outwards.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost(block), |&id| self.all[id].parent)
    }

    /// Returns the number of loops that hold the block.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |id| self.all[id].depth)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.around(block).find(|&around| around >= id) == Some(id)
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.innermost(block).is_some_and(|id| self.all[id].header == block)
    }

    /// Returns true if the edge leaves the innermost loop that holds `from`.
    pub fn is_exit(&self, from: BlockId, to: BlockId) -> bool {
        self.innermost(from).is_some_and(|id| !self.contains(id, to))
    }
}
