//! The flags that say how a case is judged. A case can give them itself, like the flags for building and running.

use std::collections::BTreeSet;
use std::str::FromStr;

use mipskit_assembler::{WrittenInstruction, is_mnemonic};

use crate::output::Compare;

/// The name that stands for every pseudo-instruction.
const PSEUDO: &str = "pseudo";

/// How output is compared, and which instructions the code under test may use.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rules {
    /// `None` means an exact comparison in `test`, and a trimmed one in `grade`.
    pub compare: Option<Compare>,
    /// The code may use none of these instructions.
    pub forbid: Mnemonics,
    /// If this is not empty, the code may use only these instructions.
    pub permit: Mnemonics,
}

/// A set of instruction names. It parses from a list with commas or spaces, in which `pseudo` means every
/// pseudo-instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mnemonics(BTreeSet<String>);

impl FromStr for Mnemonics {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let names = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|name| !name.is_empty());
        let names: BTreeSet<_> = names.map(str::to_ascii_lowercase).collect();
        match names.iter().find(|name| *name != PSEUDO && !is_mnemonic(name)) {
            Some(unknown) => Err(format!("there is no instruction `{unknown}`")),
            None if names.is_empty() => Err("expected names of instructions, such as `mul,div`".into()),
            None => Ok(Self(names)),
        }
    }
}

impl FromIterator<Self> for Mnemonics {
    fn from_iter<T: IntoIterator<Item = Self>>(lists: T) -> Self {
        Self(lists.into_iter().flat_map(|list| list.0).collect())
    }
}

impl Mnemonics {
    fn has(&self, instruction: &WrittenInstruction) -> bool {
        self.0.contains(instruction.mnemonic) || instruction.is_pseudo && self.0.contains(PSEUDO)
    }

    fn joined(&self, separator: &str) -> String {
        self.0.iter().map(String::as_str).collect::<Vec<_>>().join(separator)
    }
}

impl Rules {
    /// Takes these flags out of a case's `words`, and adds them to the rules. Returns the other words.
    pub(crate) fn take_from(&mut self, words: &[String]) -> Result<Vec<String>, String> {
        let (mut words, mut others) = (words.iter(), Vec::new());
        while let Some(word) = words.next() {
            let (flag, attached) = word.split_once('=').map_or((word.as_str(), None), |(flag, it)| (flag, Some(it)));
            let mut value = || attached.or_else(|| words.next().map(String::as_str)).unwrap_or_default();
            let about = |cause: String| format!("`{flag}`: {cause}");
            match flag {
                "--compare" => self.compare = Some(value().parse().map_err(about)?),
                "--forbid" => self.forbid.0.extend(value().parse::<Mnemonics>().map_err(about)?.0),
                "--permit" => self.permit.0.extend(value().parse::<Mnemonics>().map_err(about)?.0),
                _ => others.push(word.clone()),
            }
        }
        Ok(others)
    }

    /// Returns the flags that give these rules.
    pub(crate) fn words(&self) -> Vec<String> {
        let lists = [("forbid", &self.forbid), ("permit", &self.permit)].into_iter();
        let lists =
            lists.filter(|(_, list)| !list.0.is_empty()).map(|(flag, it)| format!("--{flag}={}", it.joined(",")));
        self.compare.iter().map(|compare| format!("--compare={compare}")).chain(lists).collect()
    }

    pub(crate) fn restricts_instructions(&self) -> bool {
        !self.forbid.0.is_empty() || !self.permit.0.is_empty()
    }

    /// Returns the reason why `instruction` may not be used, if it may not.
    pub(crate) fn broken_rule(&self, instruction: &WrittenInstruction) -> Option<String> {
        let name = instruction.mnemonic;
        if self.forbid.0.contains(name) {
            Some(format!("`{name}` is forbidden here"))
        } else if self.forbid.has(instruction) {
            Some(format!("this `{name}` is a pseudo-instruction, and those are forbidden here"))
        } else if !self.permit.0.is_empty() && !self.permit.has(instruction) {
            Some(format!("`{name}` is not permitted here; the permitted instructions are {}", self.permit.joined(", ")))
        } else {
            None
        }
    }
}
