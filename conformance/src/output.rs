//! Compares what a program printed with its `.out` file.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use mipskit_diagnostics::decode_text;
use similar::TextDiff;

/// A wrong program may print megabytes, and the start of the difference says enough.
const MAX_DIFF_LINES: usize = 60;
const MAX_LINE_CHARACTERS: usize = 300;
const MAX_COMPARED_LINES: usize = 2000;

/// How much of a program's output has to be as expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compare {
    /// Every byte must match.
    Exact,
    /// Everything must match except white space at the ends of lines and of the output.
    Trimmed,
    /// Only the numbers must match, in order.
    Numbers,
}

impl Compare {
    const NAMES: [(&str, Self); 3] = [("exact", Self::Exact), ("trimmed", Self::Trimmed), ("numbers", Self::Numbers)];

    /// Returns true if `actual` matches `expected`, which is a `.out` file as it is stored.
    pub(crate) fn matches(self, expected: &[u8], actual: &[u8]) -> bool {
        match self {
            Self::Exact => matches(expected, actual),
            Self::Trimmed => expected == actual || trimmed(&decode_text(expected)) == trimmed(actual),
            Self::Numbers => numbers(&decode_text(expected)).eq(numbers(actual)),
        }
    }

    /// Says how two outputs that do not match differ.
    pub(crate) fn difference(self, expected: &[u8], actual: &[u8]) -> String {
        let expected = decode_text(expected);
        match self {
            Self::Exact => difference(&expected, actual),
            Self::Trimmed => difference(&trimmed(&expected), &trimmed(actual)),
            Self::Numbers => {
                let same = numbers(&expected).zip(numbers(actual)).take_while(|(left, right)| left == right).count();
                let [wanted, found] = [&expected, actual].map(|text| numbers(text).nth(same));
                match (wanted, found, same + 1) {
                    (Some(wanted), Some(found), place) => {
                        format!("number {place} of the output should be {wanted}, but it is {found}")
                    }
                    (Some(wanted), None, place) => format!("the output ends before number {place}, which is {wanted}"),
                    (None, found, _) => {
                        let found = found.map(|number| number.text).unwrap_or_default();
                        format!("the output should end after {same} numbers, but it goes on with {found:.40}")
                    }
                }
            }
        }
    }
}

impl fmt::Display for Compare {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES.iter().find(|(_, it)| it == self).map_or("", |(name, _)| name))
    }
}

impl FromStr for Compare {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::NAMES.iter().find(|(known, _)| *known == name).map(|(_, compare)| *compare);
        found.ok_or_else(|| "expected exact, trimmed or numbers".into())
    }
}

/// Returns true if `actual` is exactly the stored file `expected`. A file that was saved on Windows matches too: its
/// byte-order mark only says how to read it, and if it has any Windows line ending then line endings are ignored.
pub fn matches(expected: &[u8], actual: &[u8]) -> bool {
    expected == actual || {
        let text = decode_text(expected);
        text == actual || has_windows_line_ends(&text) && with_unix_line_ends(&text).eq(with_unix_line_ends(actual))
    }
}

/// Returns a likely cause of a difference that is hard to see.
pub fn hidden_cause(expected: &[u8], actual: &[u8], input: &[u8]) -> Option<&'static str> {
    Some(if has_windows_line_ends(input) {
        "the `.in` file has Windows line ends, and the program reads each `\\r`"
    } else if Compare::Trimmed.matches(expected, actual) {
        "they differ only in line ends, or in white space at the end of a line or of the file"
    } else {
        return None;
    })
}

pub(crate) fn has_numbers(expected: &[u8]) -> bool {
    numbers(&decode_text(expected)).next().is_some()
}

fn trimmed(text: &[u8]) -> Vec<u8> {
    let lines = text.trim_ascii_end().split(|&byte| byte == b'\n');
    lines.flat_map(|line| line.trim_ascii_end().iter().chain(b"\n")).copied().collect()
}

/// A number in a program's output. Two are equal if their values are, like `1.50` and `1.5`, or `0x10` and `16`.
struct Number<'a> {
    text: &'a str,
}

impl Number<'_> {
    fn as_integer(&self) -> Option<i128> {
        let lower = self.text.to_ascii_lowercase();
        if lower.contains('x') {
            i128::from_str_radix(&lower.replacen("0x", "", 1), 16).ok()
        } else {
            lower.parse().ok()
        }
    }

    /// Returns the value as a double, or `None` for an integer that is too long to be held exactly.
    fn as_real(&self) -> Option<f64> {
        let integer =
            || self.as_integer().filter(|it| it.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS).map(|it| it as f64);
        if self.text.contains(['.', 'e', 'E']) { self.text.parse().ok().or_else(integer) } else { integer() }
    }
}

impl PartialEq for Number<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
            || self.as_integer().is_some_and(|it| Some(it) == other.as_integer())
            || self.as_real().is_some_and(|it| it.is_finite() && Some(it) == other.as_real())
    }
}

impl fmt::Display for Number<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.MAX_LINE_CHARACTERS$}", self.text)
    }
}

fn numbers(mut text: &[u8]) -> impl Iterator<Item = Number<'_>> {
    std::iter::from_fn(move || {
        let first = text.iter().position(u8::is_ascii_digit)?;
        let start = first - usize::from(text[..first].ends_with(b"-"));
        let end = first + number_length(&text[first..]);
        let number = str::from_utf8(&text[start..end]).expect("a number is ASCII");
        // A dash straight after a number, as in `3-4`, is not a sign.
        text = text[end..].strip_prefix(b"-").unwrap_or(&text[end..]);
        Some(Number { text: number })
    })
}

/// Returns the length of the unsigned number that `text` begins with.
fn number_length(text: &[u8]) -> usize {
    // Each part counts only if a digit follows its prefix.
    let part = |at: usize, prefixes: &[&str], is_digit: fn(&u8) -> bool| {
        let rest = &text[at..];
        let lengths = prefixes.iter().filter_map(|prefix| {
            let (head, tail) = rest.split_at_checked(prefix.len())?;
            let digits =
                head.eq_ignore_ascii_case(prefix.as_bytes()).then(|| tail.iter().take_while(|it| is_digit(it)));
            Some(digits?.count()).filter(|&count| count > 0).map(|count| prefix.len() + count)
        });
        at + lengths.max().unwrap_or(0)
    };
    match part(0, &["0x"], u8::is_ascii_hexdigit) {
        0 => [&[""][..], &["."], &["e", "e+", "e-"]].iter().fold(0, |at, it| part(at, it, u8::is_ascii_digit)),
        length => length,
    }
}

fn has_windows_line_ends(text: &[u8]) -> bool {
    text.windows(2).any(|pair| pair == b"\r\n")
}

fn with_unix_line_ends(text: &[u8]) -> impl Iterator<Item = u8> {
    (0..text.len()).filter(|&at| !text[at..].starts_with(b"\r\n")).map(|at| text[at])
}

/// Returns a unified diff in which control characters, and spaces at the end of a line, can be seen.
pub fn difference(expected: &[u8], actual: &[u8]) -> String {
    let expected: Vec<u8> = with_unix_line_ends(&decode_text(expected)).collect();
    let lines = |text| <[u8]>::split_inclusive(text, |&byte| byte == b'\n');
    let same = lines(&expected).zip(lines(actual)).take_while(|(left, right)| left == right).count();
    let skipped = same.saturating_sub(3);
    let window = |text| lines(text).skip(skipped).take(MAX_COMPARED_LINES).map(visible).collect::<String>();
    let (old, new) = (window(&expected), window(actual));
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&old, &new);
    let mut text = format!("the output differs from line {} (- expected, + actual)", same + 1);
    let hunks = diff.unified_diff().to_string();
    let mut shown = hunks.lines().map(|line| if line.starts_with("@@") { "..." } else { line }).skip(1);
    for line in shown.by_ref().take(MAX_DIFF_LINES) {
        text.push('\n');
        text.extend(line.chars().take(MAX_LINE_CHARACTERS));
    }
    if shown.next().is_some() {
        text += "\n...";
    }
    text
}

fn visible(line: &[u8]) -> String {
    let body = line.strip_suffix(b"\n").unwrap_or(line);
    let mut text = String::new();
    for chunk in body.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() {
                text.extend(character.escape_debug());
            } else {
                text.push(character);
            }
        }
        text += &chunk.invalid().escape_ascii().to_string();
    }
    let kept = text.trim_end_matches(' ');
    format!("{kept}{}{}", "·".repeat(text.len() - kept.len()), if body.len() < line.len() { "\n" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_comparison_ignores_only_what_it_says() {
        use Compare::*;
        for (expected, actual, matching) in [
            ("a 1\n", "a 1\n", &[Exact, Trimmed, Numbers][..]),
            ("a 1\r\nb\r\n", "a 1\nb\n", &[Exact, Trimmed, Numbers]),
            ("a 1\nb\n", "a 1 \t\nb\n\n", &[Trimmed, Numbers]),
            ("a 1\nb\n", " a 1\nb\n", &[Numbers]),
            ("a 1\nb\n", "a 1\n\nb\n", &[Numbers]),
            ("1.5, 16, 3-4, 1000.", "x=1.50000000 0x10 3 4 1.0E3", &[Numbers]),
            ("-1", "1", &[]),
            ("1 2", "12", &[]),
            ("1 2", "1 2 3", &[]),
            ("9007199254740993", "9007199254740992", &[]),
            ("1e999", "2e999", &[]),
        ] {
            let found =
                [Exact, Trimmed, Numbers].into_iter().filter(|it| it.matches(expected.as_bytes(), actual.as_bytes()));
            assert_eq!(found.collect::<Vec<_>>(), matching, "{expected:?} and {actual:?}");
        }
    }
}
