//! A cursor reads the words, numbers and strings of one statement.
//!
//! There is no separate lexer, since what makes a token depends on the directive: `1f` is a label, `1:3` is a repeated
//! value, and `.note.GNU-stack` is one name.

use super::problem::{Outcome, Problem, Span};

#[derive(Clone)]
pub struct Cursor<'t> {
    /// The whole line, to which spans refer.
    pub line: &'t [u8],
    pub at: usize,
    /// Where the statement ends: at a `;`, a comment or the end of the line.
    pub end: usize,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

/// Blanks include the form feed, and the Ctrl-Z with which DOS editors end a file.
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | 0x0b | 0x0c | 0x1a)
}

/// Returns the offset just after the string or character literal that opens at `start`, or else the end of `text`.
pub fn literal_end(text: &[u8], start: usize) -> usize {
    let step = |at: usize| at + if text.get(at) == Some(&b'\\') { 2 } else { 1 };
    let mut at = start + 1;
    if text[start] == b'"' {
        while text.get(at).is_some_and(|&byte| byte != b'"') {
            at = step(at);
        }
    } else {
        // GNU as needs no closing apostrophe, so only a numeric escape may run on.
        let escaped = text.get(at) == Some(&b'\\');
        at = step(at);
        while escaped && text.get(at).is_some_and(u8::is_ascii_hexdigit) {
            at += 1;
        }
    }
    (at + usize::from(text.get(at) == Some(&text[start]))).min(text.len())
}

pub fn lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

impl<'t> Cursor<'t> {
    /// Makes a cursor over the statement of `line` that begins at `start`.
    pub fn statement(line: &'t [u8], start: usize) -> Self {
        let mut end = start;
        while let Some(&byte) = line.get(end) {
            match byte {
                b'#' | b';' => break,
                b'"' | b'\'' => end = literal_end(line, end),
                _ => end += 1,
            }
        }
        Self { line, at: start, end }
    }

    /// Returns the next byte without skipping blanks, or 0 at the end of the statement.
    pub fn byte(&self) -> u8 {
        self.byte_after(0)
    }

    pub fn byte_after(&self, distance: usize) -> u8 {
        if self.at + distance < self.end { self.line[self.at + distance] } else { 0 }
    }

    pub fn character_at(&self, at: usize) -> Option<char> {
        self.line[at..self.end.min(at + 4)].utf8_chunks().next()?.valid().chars().next()
    }

    /// Skips blanks, and returns the byte after them.
    pub fn peek(&mut self) -> u8 {
        self.take_while(is_blank);
        self.byte()
    }

    pub fn at_end(&mut self) -> bool {
        self.peek();
        self.at >= self.end
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, byte: u8) -> Outcome {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", byte as char))) }
    }

    /// Skips commas, which may be missing or doubled, and returns whether anything follows.
    pub fn more(&mut self) -> bool {
        self.take_while(|byte| byte == b',' || is_blank(byte));
        self.at < self.end
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'t [u8] {
        let start = self.at;
        while self.at < self.end && wanted(self.line[self.at]) {
            self.at += 1;
        }
        &self.line[start..self.at]
    }

    /// Reads the rest of the statement, without blanks at either end.
    pub fn rest(&mut self) -> &'t [u8] {
        self.peek();
        self.take_while(|_| true).trim_ascii_end()
    }

    /// Reads a run of letters, digits, `_`, `.` and `$`, which may be empty.
    pub fn word(&mut self) -> &'t [u8] {
        self.peek();
        let start = self.at;
        loop {
            self.take_while(is_name_byte);
            match (self.byte() >= 0x80).then(|| self.character_at(self.at)) {
                Some(Some(letter)) if letter.is_alphabetic() => self.at += letter.len_utf8(),
                // The letters of Latin-1, and of the other old Windows code pages, lie from here up.
                Some(None) if self.byte() >= 0xc0 => self.at += 1,
                _ => return &self.line[start..self.at],
            }
        }
    }

    pub fn name(&mut self) -> Outcome<&'t [u8]> {
        self.more();
        let name = if self.byte().is_ascii_digit() { &[] } else { self.word() };
        if name.is_empty() { Err(self.expected("a name")) } else { Ok(name) }
    }

    /// Returns the span of `word`, which has just been read.
    pub fn span_of(&self, word: &[u8]) -> Span {
        self.at - word.len()..self.at
    }

    /// Returns the span from `start` to the cursor, without trailing blanks.
    pub fn since(&self, start: usize) -> Span {
        start..start + self.line[start..self.at].trim_ascii_end().len()
    }

    pub fn expected(&self, what: &str) -> Box<Problem> {
        let mut next = self.clone();
        if next.at_end() {
            let end = self.line[..self.end].trim_ascii_end().len();
            return Problem::new(end..end, format!("expected {what}, but the statement ends here"));
        }
        let start = next.at;
        if next.line[start..].starts_with(b"//") {
            return Problem::new(start..start + 2, "`//` does not start a comment").help("comments start with `#`");
        }
        if next.word().is_empty() {
            next.at += next.character_at(start).map_or(1, char::len_utf8);
        }
        let found = lossy(&self.line[start..next.at]);
        let found = if found.starts_with(char::is_control) { found.escape_default().collect() } else { found };
        Problem::new(start..next.at, format!("expected {what}, found `{found}`"))
    }

    pub fn finish(&mut self) -> Outcome {
        if self.more() { Err(self.expected("the end of the statement")) } else { Ok(()) }
    }

    /// Reads a floating-point number. It is parsed straight to its type, so that it is rounded only once.
    pub fn real<T: std::str::FromStr>(&mut self) -> Outcome<T> {
        self.more();
        let start = self.at;
        self.at += usize::from(matches!(self.byte(), b'+' | b'-'));
        if matches!(self.take_while(is_name_byte), [.., b'e' | b'E']) && matches!(self.byte(), b'+' | b'-') {
            self.at += 1;
            self.take_while(is_name_byte);
        }
        // MARS reads it as Java does, which allows a letter for its type.
        let number = match &self.line[start..self.at] {
            [number @ .., b'f' | b'F' | b'd' | b'D'] if number.last().is_some_and(u8::is_ascii_digit) => number,
            number => number,
        };
        lossy(number).parse().map_err(|_| {
            self.at = start;
            self.expected("a floating-point number")
        })
    }
}
