//! The nine levels of C, each of which adds to the levels before it (`docs/conform.md`).

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Integers = 1,
    Control,
    Calls,
    Stack,
    Memory,
    Types,
    Structures,
    Floats,
    Indirect,
}

impl Level {
    pub const ALL: [Self; 9] = [
        Self::Integers,
        Self::Control,
        Self::Calls,
        Self::Stack,
        Self::Memory,
        Self::Types,
        Self::Structures,
        Self::Floats,
        Self::Indirect,
    ];

    pub fn number(self) -> usize {
        self as usize
    }

    pub fn name(self) -> &'static str {
        ["integers", "control", "calls", "stack", "memory", "types", "structures", "floats", "indirect"]
            [self.number() - 1]
    }
}

impl FromStr for Level {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|level| text.parse() == Ok(level.number()) || text == level.name());
        found.ok_or_else(|| format!("expected 1 to 9, or one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}
