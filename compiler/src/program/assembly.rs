//! Inline assembly. Up to the back end, a block of it is a call of a function about which nothing is known, so no pass
//! needs a rule for it. The back end passes the operands in the registers given here, and writes the text in place of
//! the call.

use mipskit_isa::{Resource, ResourceSet};

#[derive(Clone, Debug, Default)]
pub struct InlineAssembly {
    /// It names real registers.
    pub text: String,
    /// The register of each argument. One of 64 bits takes the next register too.
    pub arguments: Vec<Resource>,
    pub result: Option<Resource>,
    /// Every register that the text or the passing of its operands may change. A pair of floats goes by its even one.
    pub changed: ResourceSet,
    /// The text calls a function, which needs the home area of o32.
    pub calls: bool,
}

/// Cuts text into names, and the single characters between them.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '$');
    let mut rest = text;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let length = rest.find(|character| !is_in_name(character)).unwrap_or(rest.len()).max(first.len_utf8());
        let word;
        (word, rest) = rest.split_at(length);
        Some(word)
    })
}

/// The labels that the text defines, other than numbered ones, which may be defined again and again.
pub fn labels(text: &str) -> impl Iterator<Item = &str> {
    let is_named = |word: &str| word.starts_with(|first: char| first.is_ascii_alphabetic() || "_.$".contains(first));
    let statements = text.lines().flat_map(|line| line.split(['#', '"']).next().unwrap_or_default().split(';'));
    let heads = statements.flat_map(|statement| statement.rsplit(':').skip(1).map(str::trim));
    heads.filter(move |&head| is_named(head) && words(head).count() == 1)
}
