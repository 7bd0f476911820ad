//! A listing whose lines know which line of the source they came from, so that a viewer can show the two side by side.

use std::fmt;

use crate::program::{Globals, Location};

/// The name of a source file, and the number of a line in it.
pub type Origin = (String, u32);

/// A printer names an origin, and all that it writes from then on has that origin. A line takes the origin of its end.
#[derive(Clone, Debug, Default)]
pub struct LinkedText {
    pub text: String,
    /// Each origin holds from its offset in the text up to the next one.
    origins: Vec<(usize, Option<Origin>)>,
}

impl LinkedText {
    /// Names the origin of what follows. Line 0 stands for no line.
    pub fn link(&mut self, file: &str, line: u32) {
        self.origins.push((self.text.len(), (line != 0).then(|| (file.to_owned(), line))));
    }

    pub fn link_location(&mut self, location: Location, globals: &Globals) {
        if location.is_known() { self.link(&globals.files[location.file], location.line) } else { self.unlink() }
    }

    /// Says that what follows comes from no line.
    pub fn unlink(&mut self) {
        self.origins.push((self.text.len(), None));
    }

    pub fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn append(&mut self, other: Self) {
        self.unlink();
        let start = self.text.len();
        self.origins.extend(other.origins.into_iter().map(|(offset, origin)| (start + offset, origin)));
        self.text += &other.text;
        self.unlink();
    }

    /// Puts a blank line between each two parts, which must end with a newline.
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut joined = Self::default();
        for (index, part) in parts.into_iter().enumerate() {
            joined.push_str(if index == 0 { "" } else { "\n" });
            joined.append(part);
        }
        joined
    }

    pub fn lines(&self) -> impl Iterator<Item = (Option<&Origin>, &str)> {
        self.text.split_terminator('\n').scan(0, |start, line| {
            let end = *start + line.len();
            *start = end + 1;
            let latest = self.origins[..self.origins.partition_point(|(offset, _)| *offset < end)].last();
            Some((latest.and_then(|(_, origin)| origin.as_ref()).filter(|_| !line.is_empty()), line))
        })
    }
}

impl From<String> for LinkedText {
    fn from(text: String) -> Self {
        Self { text, origins: Vec::new() }
    }
}

impl fmt::Write for LinkedText {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
