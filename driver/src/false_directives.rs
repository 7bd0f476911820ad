//! Removes comments in assembly that C's preprocessor would take for directives.
//!
//! A file that ends in `.S` is preprocessed, but students also give that name to files for SPIM, whose comments may
//! begin `# if`, `# else` or `# define`. If no line of a file is unmistakably a directive, then none is one.

use std::borrow::Cow;
use std::collections::HashSet;

/// The advice that goes with an error from preprocessing assembly.
pub const HELP: &str = "a file that ends in `.S` goes through C's preprocessor, where a comment such as `# if` is a \
    directive; one that ends in `.s` does not";

/// Returns the text without its whole-line comments, or unchanged if it has real directives. Lines keep their numbers.
pub fn disarm(text: &[u8]) -> Cow<'_, [u8]> {
    if has_directives(text) {
        return text.into();
    }
    let lines = text.split(|&byte| byte == b'\n').map(|line| match comment(line) {
        Some(comment) if !comment.starts_with(b"@") => &[][..],
        // A backslash at the end of a comment would join the next line to it.
        _ if line.contains(&b'#') => {
            let last = line.iter().rposition(|&byte| byte != b'\\' && !byte.is_ascii_whitespace());
            &line[..last.map_or(0, |last| last + 1)]
        }
        _ => line,
    });
    lines.collect::<Vec<_>>().join(&b'\n').into()
}

fn has_directives(text: &[u8]) -> bool {
    let lines = || text.split(|&byte| byte == b'\n');
    let code = lines().flat_map(|line| line.split(|&byte| byte == b'#').next());
    let names_in_code: HashSet<&[u8]> = code.flat_map(words).collect();
    let has_endif = lines().filter_map(comment).any(|comment| words(comment).next() == Some(b"endif"));
    let is_macro = |word: &[u8]| !word.iter().any(u8::is_ascii_lowercase) || word.starts_with(b"_");
    lines().filter_map(comment).any(|comment| {
        let is_tight = !comment.first().is_some_and(u8::is_ascii_whitespace);
        let comment = comment.trim_ascii();
        let (directive, rest) = comment.split_at(comment.iter().take_while(|byte| is_in_word(byte)).count());
        let (rest, name) = (rest.trim_ascii(), words(rest).next().unwrap_or_default());
        match directive {
            b"include" => rest.starts_with(b"\"") || rest.starts_with(b"<"),
            b"define" => names_in_code.contains(name) && (is_tight || is_macro(name)) || is_tight && is_macro(name),
            b"ifdef" | b"ifndef" => has_endif,
            b"if" => {
                let is_condition =
                    words(rest).all(|word| is_macro(word) || word == b"defined") && !rest.contains(&b'$');
                has_endif && !rest.is_empty() && (is_condition || is_tight && words(rest).any(|it| it == b"defined"))
            }
            _ => false,
        }
    })
}

/// Returns the text after the `#`, if the line starts with one.
fn comment(line: &[u8]) -> Option<&[u8]> {
    line.trim_ascii_start().strip_prefix(b"#")
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !is_in_word(byte)).filter(|word| !word.is_empty())
}
