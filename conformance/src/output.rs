//! Comparing what a program printed with its `.out` file.

use std::time::Duration;

use similar::TextDiff;

/// A wrong program may print megabytes; the start of the difference says enough.
const MAX_DIFF_LINES: usize = 60;
const MAX_LINE_CHARACTERS: usize = 300;
const MAX_COMPARED_LINES: usize = 2000;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// An `.out` saved on Windows matches too: line ends and a byte-order mark count only if it has none.
pub fn matches(expected: &[u8], actual: &[u8]) -> bool {
    let unmarked = expected.strip_prefix(BYTE_ORDER_MARK).unwrap_or(expected);
    expected == actual || unmarked == actual || has_windows_line_ends(unmarked) && unix(unmarked).eq(unix(actual))
}

/// A likely cause of a difference that is hard to see.
pub fn hidden_cause(expected: &[u8], actual: &[u8], input: &[u8]) -> Option<&'static str> {
    let is_utf16 = |text: &[u8]| text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff");
    Some(if is_utf16(expected) || is_utf16(input) {
        "the `.out` or `.in` file is saved as UTF-16; save it as UTF-8"
    } else if input.starts_with(BYTE_ORDER_MARK) {
        "the `.in` file starts with a byte-order mark, and the program reads it"
    } else if has_windows_line_ends(input) {
        "the `.in` file has Windows line ends, and the program reads each `\\r`"
    } else if trimmed(&unix(expected).collect::<Vec<_>>()).eq(trimmed(actual)) {
        "they differ only in line ends, or in white space at the end of a line or of the file"
    } else {
        return None;
    })
}

fn trimmed(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.trim_ascii_end().split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii_end)
}

fn has_windows_line_ends(text: &[u8]) -> bool {
    text.windows(2).any(|pair| pair == b"\r\n")
}

fn unix(text: &[u8]) -> impl Iterator<Item = u8> {
    (0..text.len()).filter(|&at| !text[at..].starts_with(b"\r\n")).map(|at| text[at])
}

/// A unified diff, in which control characters and spaces at the end of a line can be seen.
pub fn difference(expected: &[u8], actual: &[u8]) -> String {
    let expected: Vec<u8> = unix(expected).collect();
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
