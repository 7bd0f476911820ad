//! Internal to mipskit: a stable sort whose code is shared by all callers. Use the `mipskit` crate; this one may change
//! in any release.
//!
//! Each call of the standard library's `sort_by` gets its own copy of the algorithm, about 6 KB of machine code, and a
//! hundred copies slow the build and swell the workbench. Here one copy sorts the *indices* of the items, and the items
//! are then swapped into that order.
//!
//! ```
//! use mipskit_sort::StableSort;
//!
//! let mut words = ["three", "one", "two"];
//! words.stable_sort_by_key(|word| word.len());
//! assert_eq!(words, ["one", "two", "three"]);
//! ```

use std::cmp::Ordering;

/// These give the same results as a slice's `sort`, `sort_by` and `sort_by_key`.
pub trait StableSort<T> {
    fn stable_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn stable_sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.stable_sort_by(|first, second| key(first).cmp(&key(second)));
    }

    /// Computes each key only once, which suits a key that is costly.
    fn stable_sort_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn stable_sort(&mut self)
    where
        T: Ord,
    {
        self.stable_sort_by(T::cmp);
    }
}

impl<T> StableSort<T> for [T] {
    fn stable_sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let order = sorted_indices(self.len(), &mut |first, second| compare(&self[first], &self[second]));
        permute(order, &mut |first, second| self.swap(first, second));
    }

    fn stable_sort_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let order = sorted_indices(self.len(), &mut |first, second| keys[first].cmp(&keys[second]));
        permute(order, &mut |first, second| self.swap(first, second));
    }
}

/// `collect` makes a `BTreeMap` or a `BTreeSet` with yet another copy of the standard sort. This gives the same
/// collection without one.
pub trait CollectByInsertion: Iterator + Sized {
    fn collect_by_insertion<C: Default + Extend<Self::Item>>(self) -> C {
        let mut collection = C::default();
        collection.extend(self);
        collection
    }
}

impl<I: Iterator> CollectByInsertion for I {}

/// Returns the indices below `len` in sorted order, or none if the items are in order already.
fn sorted_indices(len: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|index| compare(index - 1, index).is_le()) {
        return Vec::new();
    }
    let mut order: Vec<usize> = (0..len).collect();
    order.sort_by(|&first, &second| compare(first, second));
    order
}

/// Brings the item at `order[place]` to each `place`, by following the cycles of the permutation.
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        while order[place] != start {
            let source = std::mem::replace(&mut order[place], place);
            swap(place, source);
            place = source;
        }
        order[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::StableSort;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_order_is_the_standard_librarys(items in prop::collection::vec((0..8u8, any::<u8>()), 0..60)) {
            let [mut expected, mut by_key, mut by_cached_key] = [(); 3].map(|()| items.clone());
            expected.sort_by_key(|item| item.0);
            by_key.stable_sort_by_key(|item| item.0);
            by_cached_key.stable_sort_by_cached_key(|item| item.0);
            prop_assert_eq!(&by_key, &expected);
            prop_assert_eq!(&by_cached_key, &expected);
            expected.sort();
            by_key.stable_sort();
            prop_assert_eq!(by_key, expected);
        }
    }
}
