//! Reads the words of a command line, and those of its response files.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::Path;

use mipskit_diagnostics::{Disk, Files};

use crate::Error;

/// Response files may name one another, so one that names itself needs a limit.
const MAX_RESPONSE_FILES: usize = 2000;

pub struct Words(VecDeque<OsString>);

impl Words {
    /// Each `@FILE` stands for the words in that file, which are quoted as in a shell.
    pub fn new(words: Vec<OsString>) -> Result<Self, Error> {
        let (mut unread, mut read, mut files) = (Self(words.into()), VecDeque::new(), 0);
        while let Some(word) = unread.next() {
            let Some(name) = word.to_str().and_then(|word| word.strip_prefix('@')) else {
                read.push_back(word);
                continue;
            };
            let refuse = |cause: &str| Error::new(format!("cannot read the response file `{name}`: {cause}"));
            files += 1;
            if files > MAX_RESPONSE_FILES {
                return Err(refuse(&format!("there are more than {MAX_RESPONSE_FILES}, or one names itself")));
            }
            let text = Disk.read_text(Path::new(name)).map_err(|error| refuse(&error.to_string()))?;
            let text = String::from_utf8_lossy(&text).replace("\r\n", "\n");
            let inner = shlex::split(&text).ok_or_else(|| refuse("a quotation is not closed"))?;
            unread.push_front(inner.into_iter().map(OsString::from).collect());
        }
        Ok(Self(read))
    }

    pub fn next(&mut self) -> Option<OsString> {
        self.0.pop_front()
    }

    pub fn push_front(&mut self, words: Vec<OsString>) {
        words.into_iter().rev().for_each(|word| self.0.push_front(word));
    }

    /// Returns what follows `name` in `flag`, or else the next word.
    pub fn value(&mut self, flag: &str, name: &str) -> Result<OsString, Error> {
        match &flag[name.len()..] {
            "" => self.next().ok_or_else(|| Error::new(format!("`{name}` needs a value"))),
            joined => Ok(joined.into()),
        }
    }

    pub fn text(&mut self, flag: &str, name: &str) -> Result<String, Error> {
        self.value(flag, name).map(|value| value.to_string_lossy().into_owned())
    }
}
