//! Inline assembly. Until the back end, an `asm` block is a call of a function about which nothing is known, so no pass
//! needs a rule for it. The back end passes the operands in the registers given here, and writes the text in place of
//! the call.

use mipskit_isa::{Resource, ResourceSet};

#[derive(Clone, Debug, Default)]
pub struct InlineAssembly {
    /// The assembly text, with each operand already replaced by a physical register.
    pub text: String,
    /// The register of each argument. A 64-bit argument takes the next register too.
    pub arguments: Vec<Resource>,
    pub result: Option<Resource>,
    /// Every register that the text or the passing of its operands may change. The even register of a floating-point
    /// pair stands for both.
    pub changed: ResourceSet,
    /// The text calls a function, so the frame needs o32's 16-byte argument area.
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

/// Returns the labels that the text defines. Numbered labels are left out, since they may be defined more than once.
pub fn labels(text: &str) -> impl Iterator<Item = &str> {
    let is_named = |word: &str| word.starts_with(|first: char| first.is_ascii_alphabetic() || "_.$".contains(first));
    let statements = text.lines().flat_map(|line| line.split(['#', '"']).next().unwrap_or_default().split(';'));
    let heads = statements.flat_map(|statement| statement.rsplit(':').skip(1).map(str::trim));
    heads.filter(move |&head| is_named(head) && words(head).count() == 1)
}
