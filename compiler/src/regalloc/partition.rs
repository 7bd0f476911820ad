//! Disjoint sets, by union and find with path halving.

use crate::ids::{Id, Table};

#[derive(Clone)]
pub struct Partition<I> {
    parent: Table<I, I>,
}

impl<I: Id> Partition<I> {
    /// Each of `count` ids alone.
    pub fn new(count: usize) -> Self {
        Self { parent: (0..count).map(I::new).collect() }
    }

    /// The member that stands for this one's set.
    pub fn find(&mut self, mut member: I) -> I {
        while self.parent[member] != member {
            self.parent[member] = self.parent[self.parent[member]];
            member = self.parent[member];
        }
        member
    }

    /// What stood for the set of `kept` stands for both.
    pub fn join(&mut self, kept: I, other: I) {
        let (kept, other) = (self.find(kept), self.find(other));
        self.parent[other] = kept;
    }
}
