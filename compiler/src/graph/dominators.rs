//! The dominator tree. Block A *dominates* block B if every path from the entry to B passes through A. The nearest such
//! A, other than B itself, is B's *immediate dominator* and its parent in the tree.
//!
//! ```text
//! control flow     dominator tree
//!      A                 A
//!     / \              / | \
//!    B   C            B  C  D      D can be reached without B and without C
//!     \ /
//!      D
//! ```
//!
//! The tree is found by iterating in reverse postorder (Cooper, Harvey and Kennedy, "A Simple, Fast Dominance
//! Algorithm").

use super::{BlockId, Cfg, Lists};
use crate::ids::Table;

#[derive(Clone, Debug)]
pub struct Dominators {
    immediate: Table<BlockId, Option<BlockId>>,
    children: Lists<BlockId>,
    preorder: Vec<BlockId>,
    /// For each block, the range of indices in `preorder` that holds the blocks it dominates.
    subtree: Table<BlockId, (u32, u32)>,
}

impl Dominators {
    pub fn of(cfg: &Cfg) -> Self {
        let immediate = immediate_dominators(cfg);
        let order = cfg.reverse_postorder();
        let links: Vec<_> = order.iter().filter_map(|&block| Some((immediate[block]?, block))).collect();
        let children = Lists::group(cfg.block_count(), &links);

        let mut size = Table::filled(1, cfg.block_count());
        for &(parent, child) in links.iter().rev() {
            size[parent] += size[child];
        }
        let mut subtree = Table::filled((u32::MAX, u32::MAX), cfg.block_count());
        let mut preorder = order.to_vec();
        subtree[BlockId::ENTRY] = (0, size[BlockId::ENTRY]);
        for &block in order {
            let mut next = subtree[block].0;
            preorder[next as usize] = block;
            next += 1;
            for &child in children.of(block) {
                subtree[child] = (next, next + size[child]);
                next += size[child];
            }
        }
        Self { immediate, children, preorder, subtree }
    }

    /// Returns the immediate dominator. The entry and unreachable blocks have none.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.immediate[block]
    }

    /// Returns the blocks that this one immediately dominates, in reverse postorder.
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        self.children.of(block)
    }

    /// Returns the reachable blocks, each followed at once by all the blocks that it dominates.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }

    /// Returns true if `above` dominates `below`. A reachable block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (first, end) = self.subtree[above];
        (first..end).contains(&self.subtree[below].0)
    }

    /// Returns the nearest block that dominates both blocks, which must be reachable.
    pub fn common(&self, mut first: BlockId, second: BlockId) -> BlockId {
        while !self.dominates(first, second) {
            first = self.immediate[first].expect("the entry dominates all");
        }
        first
    }

    /// Returns each block's *dominance frontier*: the joins at which its dominance ends.
    pub fn frontiers(&self, cfg: &Cfg) -> Lists<BlockId> {
        let mut pairs = Vec::new();
        let mut latest = Table::filled(None, cfg.block_count());
        for &join in cfg.reverse_postorder() {
            for &predecessor in cfg.predecessors(join) {
                let mut runner = Some(predecessor);
                while let Some(block) =
                    runner.filter(|&block| runner != self.immediate[join] && latest[block] != Some(join))
                {
                    latest[block] = Some(join);
                    pairs.push((block, join));
                    runner = self.immediate[block];
                }
            }
        }
        Lists::group(cfg.block_count(), &pairs)
    }
}

fn immediate_dominators(cfg: &Cfg) -> Table<BlockId, Option<BlockId>> {
    let mut immediate = Table::filled(None, cfg.block_count());
    immediate[BlockId::ENTRY] = Some(BlockId::ENTRY);
    // Each block notes the latest search that climbed past it, so that no search climbs the same path twice.
    let (mut climbed, mut search) = (Table::filled(0, cfg.block_count()), 0_u64);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.reverse_postorder()[1..] {
            let known = cfg.predecessors(block).iter().copied().filter(|&from| immediate[from].is_some());
            search += 1;
            let found = known.reduce(|mut first, mut second| {
                while first != second && climbed[second] != search {
                    let later = if cfg.position(first) > cfg.position(second) { &mut first } else { &mut second };
                    climbed[*later] = search;
                    *later = immediate[*later].expect("already visited");
                }
                first
            });
            changed |= std::mem::replace(&mut immediate[block], found) != found;
        }
    }
    immediate[BlockId::ENTRY] = None;
    immediate
}
