//! Applies gcc's `-W` flags to the compiler's warnings. A name that we have no warning for changes nothing.

use mipskit_compiler::options::Standard;
use mipskit_diagnostics::{Diagnostic, Severity};

use crate::gcc_flags::lists;

/// The warnings that gcc gives only when it is asked to, each with the groups that turn it on.
const OPTIONAL: [(&str, &[&str]); 10] = [
    ("array-bounds", &["all"]),
    ("return-type", &["all"]),
    ("parentheses", &["all"]),
    ("comment", &["all"]),
    ("unused-value", &["all", "unused"]),
    ("pointer-sign", &["all", "pedantic", PEDANTIC_ERRORS]),
    ("format", &["all"]),
    ("format-extra-args", &["all", "format"]),
    ("empty-body", &["extra"]),
    ("old-style-definition", &[]),
];

/// The warnings about implicit declarations, and the groups that hold them. They are on by default, except in C89.
const IMPLICIT: ([&str; 2], &[&str]) = (["implicit-function-declaration", "implicit-int"], &["all", "implicit"]);

/// `-pedantic-errors` makes errors of the warnings about what the standard forbids.
const PEDANTIC_ERRORS: &str = "pedantic-errors";
const FORBIDDEN: &str = "implicit-* int-conversion incompatible-pointer-types discarded-qualifiers pointer-sign";

/// The group of all the optional warnings, under clang's name for it. It is on unless it is turned off.
const EVERYTHING: &str = "everything";

fn promoted(warning: Diagnostic, cause: &str) -> Diagnostic {
    Diagnostic { severity: Severity::Error, ..warning }.note(format!("`{cause}` makes this warning an error"))
}

/// The words that follow each `-W`, in order.
#[derive(Clone, Debug, Default)]
pub struct Warnings(Vec<String>);

impl Warnings {
    pub(crate) fn new(words: &[String], standard: Standard) -> Self {
        let first = (standard < Standard::C99).then(|| "no-implicit".to_owned());
        let respelt = words.iter().map(|word| word.replace("error-implicit-function-", "error=implicit-function-"));
        Self(first.into_iter().chain(respelt).collect())
    }

    /// Drops a warning that is turned off, and makes an error of one under `-Werror`.
    pub(crate) fn apply(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        if diagnostic.requested == Some(Severity::Error) {
            return Some(promoted(diagnostic, "#pragma GCC diagnostic error"));
        } else if diagnostic.is_error() || diagnostic.requested.is_some() || self.0.is_empty() {
            return Some(diagnostic);
        }
        let name = diagnostic.flag.unwrap_or_default();
        let optional = OPTIONAL.iter().find(|(optional, _)| *optional == name).map(|(_, groups)| *groups);
        let groups = optional.unwrap_or(if IMPLICIT.0.contains(&name) { IMPLICIT.1 } else { &[] });
        let as_error =
            |names: &[&str]| self.last(|word| word.strip_prefix("error=").is_some_and(|it| names.contains(&it)));
        let as_warning = |names: &[&str]| {
            let is_on = self.last(|word| word.split('=').next().is_some_and(|it| names.contains(&it)));
            as_error(names).filter(|&is_error| is_error && is_on.is_none()).or(is_on)
        };
        // An error that is asked for by its group also overrides the silence of C89.
        let by_group = as_error(groups).filter(|&is_error| is_error).or(as_warning(groups));
        let by_default = optional.and(self.last(|word| word == EVERYTHING));
        if !as_warning(&[name]).or(by_group).or(by_default).unwrap_or(true) {
            return None;
        }
        let is_forbidden = self.last(|word| word == PEDANTIC_ERRORS).filter(|_| lists(FORBIDDEN, name));
        if !as_error(&[name])
            .or(as_error(groups))
            .or(is_forbidden)
            .or(self.last(|word| word == "error"))
            .unwrap_or(false)
        {
            return Some(diagnostic);
        }
        let flag = if name.is_empty() { "-Werror".into() } else { format!("-Werror={name}") };
        Some(promoted(diagnostic, &flag))
    }

    /// Returns whether the last flag that fits turns its subject on, or `None` if no flag fits.
    fn last(&self, fits: impl Fn(&str) -> bool) -> Option<bool> {
        self.0.iter().rev().find_map(|word| {
            let subject = word.strip_prefix("no-");
            fits(subject.unwrap_or(word)).then(|| subject.is_none() && !word.ends_with("=0"))
        })
    }
}
