//! What gcc's `-W` flags make of the compiler's warnings. A name that we have no warning for changes nothing.

use mipskit_diagnostics::{Diagnostic, Severity};

/// The warnings that gcc gives only when it is asked to, each with the groups that turn it on.
const OPTIONAL: [(&str, &[&str]); 6] = [
    ("array-bounds", &["all"]),
    ("return-type", &["all"]),
    ("format", &["all"]),
    ("format-extra-args", &["all", "format"]),
    ("empty-body", &["extra"]),
    ("old-style-definition", &[]),
];

/// The group of all the optional warnings, under clang's name for it. It is on unless it is turned off.
const EVERYTHING: &str = "everything";

/// What follows each `-W`, in order.
#[derive(Clone, Debug, Default)]
pub struct Warnings(pub(crate) Vec<String>);

impl Warnings {
    /// Drops a warning that is turned off, and makes an error of one under `-Werror`.
    pub(crate) fn apply(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        if diagnostic.is_error() || self.0.is_empty() {
            return Some(diagnostic);
        }
        let name = diagnostic.flag.unwrap_or_default();
        let groups = OPTIONAL.iter().find(|(optional, _)| *optional == name).map(|(_, groups)| *groups);
        let by_name = self.last(|word| word.strip_prefix("error=") == Some(name));
        let is_on = self.last(|word| word.split('=').next() == Some(name)).or(by_name.filter(|&is_error| is_error));
        let by_group = |groups: &[&str]| {
            let is_in =
                |word: &str| word.trim_start_matches("error=").split('=').next().is_some_and(|it| groups.contains(&it));
            self.last(is_in).or(self.last(|word| word == EVERYTHING))
        };
        if !is_on.or_else(|| by_group(groups?)).unwrap_or(true) {
            return None;
        }
        if !by_name.or(self.last(|word| word == "error")).unwrap_or(false) {
            return Some(diagnostic);
        }
        let flag = if name.is_empty() { "-Werror".into() } else { format!("-Werror={name}") };
        Some(
            Diagnostic { severity: Severity::Error, ..diagnostic }
                .note(format!("`{flag}` makes this warning an error")),
        )
    }

    /// Whether the last flag that fits turns its subject on, or `None` if none fits.
    fn last(&self, fits: impl Fn(&str) -> bool) -> Option<bool> {
        self.0.iter().rev().find_map(|word| {
            let subject = word.strip_prefix("no-");
            fits(subject.unwrap_or(word)).then(|| subject.is_none() && !word.ends_with("=0"))
        })
    }
}
