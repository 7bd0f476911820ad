//! Disjoint sets (union-find) with path halving.

use crate::ids::{Id, Table};

#[derive(Clone)]
pub struct DisjointSets<I> {
    parent: Table<I, I>,
}

impl<I: Id> DisjointSets<I> {
    /// Puts each of `count` ids in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parent: (0..count).map(I::new).collect() }
    }

    /// Returns the representative of the set that holds `member`.
    pub fn find(&mut self, mut member: I) -> I {
        while self.parent[member] != member {
            self.parent[member] = self.parent[self.parent[member]];
            member = self.parent[member];
        }
        member
    }

    /// Unites two sets. The representative of `kept` becomes the representative of both.
    pub fn join(&mut self, kept: I, other: I) {
        let (kept, other) = (self.find(kept), self.find(other));
        self.parent[other] = kept;
    }
}
