//! A set of small numbers in which the next member is found quickly, however far away it is.

const BITS: usize = u64::BITS as usize;

/// A bitmap, with a second bitmap that says which words of the first are not zero.
#[derive(Clone)]
pub struct ChunkSet {
    words: Vec<u64>,
    summary: Vec<u64>,
}

impl ChunkSet {
    /// Makes an empty set with room for the numbers below `count`.
    pub fn new(count: usize) -> Self {
        Self { words: vec![0; count.div_ceil(BITS)], summary: vec![0; count.div_ceil(BITS * BITS)] }
    }

    /// Returns the bitmap, with the least numbers in the low bits of the first word.
    #[cfg(translator)]
    pub fn bitmap(&self) -> &[u64] {
        &self.words
    }

    pub fn insert(&mut self, number: usize) {
        let word = number / BITS;
        self.words[word] |= 1 << (number % BITS);
        self.summary[word / BITS] |= 1 << (word % BITS);
    }

    pub fn remove(&mut self, number: usize) {
        let word = number / BITS;
        self.words[word] &= !(1 << (number % BITS));
        if self.words[word] == 0 {
            self.summary[word / BITS] &= !(1 << (word % BITS));
        }
    }

    /// Returns the least member that is not less than `from`.
    #[inline]
    pub fn next(&self, from: usize) -> Option<usize> {
        next_in_word(&self.words, from).or_else(|| {
            let word = next_in(&self.summary, from / BITS + 1)?;
            next_in_word(&self.words, word * BITS)
        })
    }
}

/// Finds the first set bit from `from` to the end of its word.
#[inline]
fn next_in_word(words: &[u64], from: usize) -> Option<usize> {
    let rest = words.get(from / BITS)? >> (from % BITS);
    (rest != 0).then(|| from + rest.trailing_zeros() as usize)
}

#[inline]
fn next_in(words: &[u64], from: usize) -> Option<usize> {
    next_in_word(words, from)
        .or_else(|| (from / BITS + 1..words.len()).find_map(|word| next_in_word(words, word * BITS)))
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_set;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_agrees_with_a_tree(added in btree_set(0..20_000usize, 0..12), removed in 0..12usize, from in 0..20_100usize) {
            let mut set = ChunkSet::new(20_000);
            added.iter().for_each(|&number| set.insert(number));
            added.iter().take(removed).for_each(|&number| set.remove(number));
            prop_assert_eq!(set.next(from), added.into_iter().skip(removed).find(|&number| number >= from));
        }
    }
}
