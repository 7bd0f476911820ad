//! Parses what a case's `test:` comments expect.

use std::fmt;

use mipskit_diagnostics::{Diagnostic, Excerpt};
use mipskit_machine::{Check, FaultKind};
use mipskit_sort::StableSort;

use super::comments::directives;
use crate::call::{Assignment, Call, State};

pub const KINDS: [&str; 16] = [
    "exit",
    "flags",
    "with",
    "args",
    "call",
    "set",
    "expect",
    "cycles",
    "instructions",
    "error",
    "fault",
    "violation",
    "points",
    "hidden",
    "skip",
    "xfail",
];

#[derive(Clone, Debug, Default)]
pub struct Expectations {
    pub exit: Option<u8>,
    pub flags: Vec<String>,
    /// Further files of the program, relative to the case.
    pub companions: Vec<String>,
    pub arguments: Vec<String>,
    pub calls: Vec<Call>,
    /// The `set` and `expect` comments that come before any call, and so belong to the run of `main`.
    pub state: State,
    pub cycles: Option<Count>,
    pub instructions: Option<Count>,
    pub endings: Vec<ExpectedEnding>,
    pub points: Option<f64>,
    pub is_hidden: bool,
    /// The reason why the case is not run.
    pub skip: Option<String>,
    /// The reason why the case must fail.
    pub xfail: Option<String>,
}

#[derive(Clone, Debug)]
pub struct ExpectedEnding {
    pub ending: Ending,
    /// The line at which the ending must be reported.
    pub line: u32,
    /// The text that the ending's message must contain.
    pub text: String,
}

/// An error, fault or violation that a case can expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Error,
    Fault(FaultKind),
    Violation(Check),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error => f.write_str("an error"),
            Self::Fault(kind) => write!(f, "the fault `{kind}`"),
            Self::Violation(check) => write!(f, "the violation `{check}`"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Exactly(u64),
    AtMost(u64),
}

impl Count {
    fn parse(text: &str) -> Result<Self, String> {
        let number = |digits: &str| {
            digits
                .trim()
                .replace([',', '_'], "")
                .parse()
                .map_err(|_| format!("`{text}` is not a count, such as `42` or `<= 42`"))
        };
        match text.strip_prefix("<=") {
            Some(budget) => number(budget).map(Self::AtMost),
            None => number(text).map(Self::Exactly),
        }
    }

    pub fn allows(self, count: u64) -> bool {
        match self {
            Self::Exactly(expected) => count == expected,
            Self::AtMost(budget) => count <= budget,
        }
    }

    /// Returns the count as an upper bound, for when only some of the case's runs are counted.
    pub fn for_part(self) -> Self {
        let (Self::Exactly(count) | Self::AtMost(count)) = self;
        Self::AtMost(count)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(count) => write!(f, "{count}"),
            Self::AtMost(count) => write!(f, "at most {count}"),
        }
    }
}

impl Expectations {
    pub fn read(file: &str, source: &[u8]) -> Result<Self, Diagnostic> {
        let mut expectations = Self::default();
        for directive in directives(&String::from_utf8_lossy(source)) {
            let at = || Excerpt::of_line(file, directive.number, directive.line.as_bytes(), directive.span.clone());
            expectations.add(directive.text(), directive.number).map_err(|cause| Diagnostic::error(cause).at(at()))?;
        }
        Ok(expectations)
    }

    pub fn expects_error(&self) -> bool {
        self.endings.iter().any(|expected| expected.ending == Ending::Error)
    }

    /// Returns true if any comment says what the program must do, and not only how to run it.
    pub fn judges_something(&self) -> bool {
        let has_count = self.cycles.is_some() || self.instructions.is_some();
        let has_ending = self.exit.is_some() || !self.endings.is_empty();
        has_count || has_ending || !self.state.expected.is_empty() || self.calls.iter().any(Call::expects_something)
    }

    /// Returns every function and label that the comments name.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.calls.iter().flat_map(Call::names).chain(self.state.names()).collect();
        names.stable_sort();
        names.dedup();
        names
    }

    fn add(&mut self, directive: &str, line: u32) -> Result<(), String> {
        let (kind, rest) = directive.split_once(char::is_whitespace).unwrap_or((directive, ""));
        let (kind, rest) = (kind.to_ascii_lowercase(), rest.trim());
        let words = || shlex::split(rest).ok_or("a quotation is not closed");
        let mut expect = |ending, text: &str| self.endings.push(ExpectedEnding { ending, line, text: text.into() });
        match kind.as_str() {
            "error" => expect(Ending::Error, unquoted(rest)),
            "fault" => expect(Ending::Fault(rest.parse()?), ""),
            "violation" => expect(Ending::Violation(rest.parse()?), ""),
            "exit" => {
                let status: i32 = rest.parse().map_err(|_| format!("`{rest}` is not an exit status"))?;
                set_once(&mut self.exit, status as u8, &kind)?;
            }
            "flags" => self.flags.extend(words()?),
            "with" => self.companions.extend(words()?),
            "args" => self.arguments.extend(words()?),
            "call" => self.calls.push(rest.parse()?),
            "set" => self.latest_state().set(rest.parse::<Assignment>()?)?,
            "expect" => self.latest_state().expect(rest.parse::<Assignment>()?),
            "cycles" => set_once(&mut self.cycles, Count::parse(rest)?, &kind)?,
            "instructions" => set_once(&mut self.instructions, Count::parse(rest)?, &kind)?,
            "points" => {
                let points = rest.parse().ok().filter(|points| (0.0..=1e9).contains(points));
                let points = points.ok_or_else(|| format!("`{rest}` is not a number of points, such as `5` or `0.5`"));
                set_once(&mut self.points, points?, &kind)?;
            }
            "hidden" if rest.is_empty() => self.is_hidden = true,
            "hidden" => return Err(format!("`test: hidden` takes nothing more, but `{rest}` follows it")),
            "skip" => set_once(&mut self.skip, rest.into(), &kind)?,
            "xfail" => set_once(&mut self.xfail, rest.into(), &kind)?,
            _ => return Err(format!("unknown expectation `{kind}`; the expectations are {}", KINDS.join(", "))),
        }
        Ok(())
    }

    /// Returns the state that a `set` or `expect` belongs to: that of the call above it, or else that of the run of
    /// `main`.
    fn latest_state(&mut self) -> &mut State {
        self.calls.last_mut().map_or(&mut self.state, |call| &mut call.state)
    }
}

fn set_once<T>(slot: &mut Option<T>, value: T, kind: &str) -> Result<(), String> {
    slot.replace(value).map_or(Ok(()), |_| Err(format!("the case already has a `test: {kind}`")))
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_reported_at_its_line() {
        for (text, cause) in [
            ("exti 3", "unknown expectation `exti`"),
            ("fault oops", "unknown fault"),
            ("cycles < 3", "not a count"),
            ("points NaN", "not a number of points"),
            ("points -1", "not a number of points"),
            ("set $s9 = 1", "no register `$s9`"),
            ("set $sp = 1", "cannot be set"),
            ("expect table", "expected `=`"),
            ("expect $f0 = 2", "2.0f"),
            ("call f(byte[1, 2)", "expected `,` or `]`"),
        ] {
            let error = Expectations::read("a.s", format!("\n# test: {text}\r\n").as_bytes()).unwrap_err();
            assert!(error.message.contains(cause), "{}", error.message);
            assert_eq!(error.excerpt.unwrap().line, 2);
        }
    }
}
