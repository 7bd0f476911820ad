//! A priority queue for entries that change often. It is a tournament tree, in which the lesser entry wins each match.
//!
//! When an entry changes, only the matches whose result changes are replayed, and most entries lose their first match.

use mipskit_sort::StableSort;

pub struct Tournament<T> {
    /// Match `n` is between the winners of `2n` and `2n + 1`. The second half of the table holds the entries.
    winners: Vec<Option<T>>,
}

impl<T: Copy + Ord> Tournament<T> {
    /// Makes room for `count` entries, which are all absent at first.
    pub fn new(count: usize) -> Self {
        Self { winners: vec![None; 2 * count.max(1)] }
    }

    pub fn set(&mut self, index: usize, mut entry: Option<T>) {
        let mut position = self.winners.len() / 2 + index;
        while std::mem::replace(&mut self.winners[position], entry) != entry && position > 1 {
            entry = match (entry, self.winners[position ^ 1]) {
                (Some(own), Some(rival)) => Some(own.min(rival)),
                (own, rival) => own.or(rival),
            };
            position /= 2;
        }
    }

    pub fn least(&self) -> Option<T> {
        self.winners[1]
    }

    /// Returns every entry, least first.
    pub fn sorted(&self) -> Vec<T> {
        let mut entries: Vec<T> = self.winners[self.winners.len() / 2..].iter().flatten().copied().collect();
        entries.stable_sort();
        entries
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::Tournament;
    use crate::regalloc::tests::seeded;

    proptest! {
        #![proptest_config(seeded(100))]
        #[test]
        fn finds_what_a_search_of_all_finds(count in 1..12_usize, changes in vec((0..99_usize, any::<Option<u8>>()), 40)) {
            let (mut tournament, mut plain) = (Tournament::new(count), vec![None; count]);
            for (index, entry) in changes {
                tournament.set(index % count, entry);
                plain[index % count] = entry;
                prop_assert_eq!(tournament.least(), plain.iter().flatten().copied().min());
            }
        }
    }
}
