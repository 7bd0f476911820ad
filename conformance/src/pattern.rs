//! The pattern of `--pattern`, which chooses files by name as a shell does.

use std::fmt;
use std::path::Path;

/// Each pair of braces multiplies the number of alternatives, so that number needs a limit.
const MAX_ALTERNATIVES: usize = 10_000;

/// A pattern with `*`, `?`, `[a-z]` and `{c,ml}`. Unlike a shell's, its `*` also matches `/`.
pub struct Pattern {
    text: String,
    alternatives: Vec<glob::Pattern>,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, String> {
        let refuse = |cause: &str| format!("the pattern `{text}` is not valid: {cause}");
        // Shells take both `[^a]` and `[!a]`, but the glob crate knows only the second.
        let expanded = expand_braces(text.replace("[^", "[!")).map_err(|cause| refuse(&cause))?;
        let alternatives = expanded.iter().map(|it| glob::Pattern::new(it).map_err(|error| refuse(error.msg)));
        Ok(Self { text: text.to_owned(), alternatives: alternatives.collect::<Result<_, _>>()? })
    }

    pub fn matches(&self, path: &Path) -> bool {
        let name = path.to_string_lossy();
        self.alternatives.iter().any(|alternative| alternative.matches(&name))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Turns `*.{c,ml}` into `*.c` and `*.ml`. Inner braces are expanded first.
fn expand_braces(text: String) -> Result<Vec<String>, String> {
    let (mut pending, mut expanded) = (vec![text], Vec::new());
    while let Some(text) = pending.pop() {
        if !text.contains(['{', '}']) {
            expanded.push(text);
            continue;
        }
        let (start, after) = text.split_once('}').ok_or("a `{` is not closed")?;
        let (before, choices) = start.rsplit_once('{').ok_or("a `}` closes nothing")?;
        pending.extend(choices.split(',').map(|choice| format!("{before}{choice}{after}")));
        if pending.len() + expanded.len() > MAX_ALTERNATIVES {
            return Err(format!("its braces make more than {MAX_ALTERNATIVES} alternatives"));
        }
    }
    Ok(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_chooses_names() {
        let names = ["a.c", "b.ml", "b.cl", "good/a.cl", "good/deep/c.cl"];
        for (text, expected) in [
            ("*.cl", &["b.cl", "good/a.cl", "good/deep/c.cl"][..]),
            ("good/*.cl", &["good/a.cl", "good/deep/c.cl"]),
            ("**/a.*", &["a.c", "good/a.cl"]),
            ("?.{c,{m,c}l}", &["a.c", "b.ml", "b.cl"]),
            ("[a-b].[^m]*", &["a.c", "b.cl"]),
            ("*.C", &[]),
        ] {
            let pattern = Pattern::new(text).unwrap();
            let chosen: Vec<_> = names.into_iter().filter(|name| pattern.matches(Path::new(name))).collect();
            assert_eq!(chosen, expected, "{text}");
        }
    }

    #[test]
    fn a_broken_pattern_is_refused_with_its_cause() {
        let huge = "{a,b}".repeat(40);
        for (text, cause) in [("*.{c", "not closed"), ("a}", "closes nothing"), ("[a", "range"), (&huge, "more than")] {
            assert!(Pattern::new(text).is_err_and(|message| message.contains(cause)), "{text}");
        }
    }
}
