//! What a case's `test:` comments say.

use std::fmt;

use mipskit_diagnostics::{Diagnostic, Excerpt};
use mipskit_machine::{Check, FaultKind};

use crate::call::Call;

const OPENERS: [&str; 4] = ["#", "//", "/*", "(*"];
const CLOSERS: [&str; 2] = ["*/", "*)"];
const KINDS: &str = "exit, flags, with, call, cycles, instructions, error, fault and violation";

#[derive(Clone, Debug, Default)]
pub struct Expectations {
    pub exit: Option<u8>,
    pub flags: Vec<String>,
    /// Further files of the program, relative to the case.
    pub companions: Vec<String>,
    pub calls: Vec<Call>,
    pub cycles: Option<Count>,
    pub instructions: Option<Count>,
    /// Each with the line at which it is to be reported.
    pub endings: Vec<(Ending, u32)>,
}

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
        for (number, line) in (1..).zip(String::from_utf8_lossy(source).lines()) {
            for (start, directive) in directives(line) {
                let at = || Excerpt::of_line(file, number, line.as_bytes(), start..start + directive.len());
                expectations.add(directive.trim(), number).map_err(|cause| Diagnostic::error(cause).at(at()))?;
            }
        }
        Ok(expectations)
    }

    pub fn expects_error(&self) -> bool {
        self.endings.iter().any(|(ending, _)| *ending == Ending::Error)
    }

    fn add(&mut self, directive: &str, line: u32) -> Result<(), String> {
        let (kind, rest) = directive.split_once(char::is_whitespace).unwrap_or((directive, ""));
        let rest = rest.trim();
        let words = || shlex::split(rest).ok_or("a quotation is not closed");
        match kind {
            "exit" => {
                let status: i32 = rest.parse().map_err(|_| format!("`{rest}` is not an exit status"))?;
                set_once(&mut self.exit, status as u8, kind)?;
            }
            "flags" => self.flags.extend(words()?),
            "with" => self.companions.extend(words()?),
            "call" => self.calls.push(rest.parse()?),
            "cycles" => set_once(&mut self.cycles, Count::parse(rest)?, kind)?,
            "instructions" => set_once(&mut self.instructions, Count::parse(rest)?, kind)?,
            "error" if rest.is_empty() => self.endings.push((Ending::Error, line)),
            "error" => return Err(format!("`test: error` takes nothing more, but `{rest}` follows it")),
            "fault" => self.endings.push((Ending::Fault(rest.parse()?), line)),
            "violation" => self.endings.push((Ending::Violation(rest.parse()?), line)),
            _ => return Err(format!("unknown expectation `{kind}`; the expectations are {KINDS}")),
        }
        Ok(())
    }
}

fn set_once<T>(slot: &mut Option<T>, value: T, kind: &str) -> Result<(), String> {
    slot.replace(value).map_or(Ok(()), |_| Err(format!("the case already has a `test: {kind}`")))
}

pub fn has_directive(source: &[u8]) -> bool {
    String::from_utf8_lossy(source).lines().any(|line| !directives(line).is_empty())
}

/// The text after each `test:` that follows a comment opener, up to the next opener or closer, with its offset.
fn directives(line: &str) -> Vec<(usize, &str)> {
    let mut found = Vec::new();
    if !line.contains("test:") {
        return found;
    }
    let mut open: Option<usize> = None;
    let mut at = 0;
    while let Some(first) = line[at..].chars().next() {
        let rest = &line[at..];
        let opened = OPENERS.iter().find_map(|opener| rest.strip_prefix(opener));
        let directive = opened.and_then(|comment| comment.trim_start().strip_prefix("test:"));
        let ends = directive.is_some()
            || CLOSERS.iter().any(|closer| rest.starts_with(closer))
            || opened.is_some() && line[..at].ends_with(char::is_whitespace);
        if let Some(start) = open.take_if(|_| ends) {
            found.push((start, &line[start..at]));
        }
        match directive {
            Some(text) => {
                at = line.len() - text.trim_start().len();
                open = Some(at);
            }
            None => at += quotation_length(rest).unwrap_or(first.len_utf8()),
        }
    }
    found.extend(open.map(|start| (start, &line[start..])));
    found
}

/// The length of the string or character literal that `text` begins with. A quote that is never closed is prose.
pub fn quotation_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices();
    let (_, quote) = characters.next().filter(|(_, first)| matches!(first, '"' | '\''))?;
    let mut count = 0;
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return Some(at + 1);
        }
        count += 1;
        if quote == '\'' && count > 1 {
            break;
        }
        if character == '\\' {
            characters.next();
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(line: &str) -> Vec<&str> {
        directives(line).into_iter().map(|(_, text)| text.trim()).collect()
    }

    #[test]
    fn finds_directives_only_straight_after_an_opener() {
        assert_eq!(texts("#@ end   # test: violation expression-stack"), ["violation expression-stack"]);
        assert_eq!(texts("x (* test: error *) y /*test: exit 3*/"), ["error", "exit 3"]);
        assert_eq!(texts("// test: exit 3 // since it's 1 + 2 # test: cycles <= 9"), ["exit 3", "cycles <= 9"]);
        assert_eq!(texts("li $a0, '\"' # test: call f(\" # */\", '#')"), ["call f(\" # */\", '#')"]);
        assert_eq!(texts("/* Knuth's test: pointers */ puts(\"// test: no\");"), [""; 0]);
    }

    #[test]
    fn a_mistake_is_reported_at_its_line() {
        for (text, cause) in
            [("exti 3", "unknown expectation `exti`"), ("fault oops", "unknown fault"), ("cycles < 3", "not a count")]
        {
            let error = Expectations::read("a.s", format!("\n# test: {text}\r\n").as_bytes()).unwrap_err();
            assert!(error.message.contains(cause), "{}", error.message);
            assert_eq!(error.excerpt.unwrap().line, 2);
        }
    }
}
