//! A block dominates another if every path from the entry to that one passes through it. Found by iterating in reverse
//! postorder (Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm").

use super::{BlockId, Cfg, Lists};
use crate::ids::Table;

#[derive(Clone, Debug)]
pub struct Dominators {
    immediate: Table<BlockId, Option<BlockId>>,
    children: Lists<BlockId>,
    preorder: Vec<BlockId>,
    /// The places in `preorder` of the blocks that each dominates: the first, and one past the last.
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

    /// `None` for the entry, and for a block that cannot be reached.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.immediate[block]
    }

    /// In reverse postorder.
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        self.children.of(block)
    }

    /// The reachable blocks, each followed at once by all that it dominates.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }

    /// A reachable block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (first, end) = self.subtree[above];
        (first..end).contains(&self.subtree[below].0)
    }

    /// The nearest block that dominates both, which must be reachable.
    pub fn common(&self, mut first: BlockId, second: BlockId) -> BlockId {
        while !self.dominates(first, second) {
            first = self.immediate[first].expect("the entry dominates all");
        }
        first
    }

    /// For each block, the joins at which its dominance ends.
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
    // The latest search that climbed past each block. It need not do so twice, however many predecessors lie below.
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
