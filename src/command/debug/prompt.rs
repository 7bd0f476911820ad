//! Reads the user's commands: on a terminal with editing, history and completion, and otherwise line by line.

use std::io::{self, BufRead, IsTerminal};

use mipskit_driver::Error;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::DefaultHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use super::commands::command_names;
use crate::terminal;

const PROMPT: &str = "(mipskit) ";

/// The prompt has an editor only if the commands come from a terminal.
pub struct Prompt(Option<Editor<Vocabulary, DefaultHistory>>);

impl Prompt {
    pub fn new() -> Result<Self, Error> {
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
        Ok(Self(io::stdin().is_terminal().then(|| Editor::with_config(config)).transpose().map_err(Error::new)?))
    }

    pub fn is_typed(&self) -> bool {
        self.0.is_some()
    }

    /// Returns the next command, or `None` at the end of input. `names` gives those that an operand could use now.
    pub fn read(&mut self, names: impl FnOnce() -> Vec<String>) -> Result<Option<String>, Error> {
        let Some(editor) = &mut self.0 else { return read_plainly() };
        editor.set_helper(Some(Vocabulary { names: names() }));
        loop {
            match editor.readline(PROMPT) {
                Ok(line) => return Ok(Some(line.trim().to_owned())),
                Err(ReadlineError::Interrupted) => {}
                Err(ReadlineError::Eof) => return Ok(None),
                Err(error) => return Err(Error::new(format!("cannot read a command: {error}"))),
            }
        }
    }
}

/// Shows the command after its prompt, so that the output reads as a dialogue.
fn read_plainly() -> Result<Option<String>, Error> {
    terminal::print(PROMPT)?;
    let mut line = Vec::new();
    let has_ended = io::stdin().lock().read_until(b'\n', &mut line).unwrap_or(0) == 0;
    let line = String::from_utf8_lossy(&line).trim().to_owned();
    terminal::print(&format!("{line}\n"))?;
    Ok((!has_ended).then_some(line))
}

struct Vocabulary {
    names: Vec<String>,
}

impl Vocabulary {
    /// Returns where the last word of `typed` starts, and the words that it could become.
    fn completions(&self, typed: &str) -> (usize, Vec<String>) {
        let start =
            typed.trim_end_matches(|character: char| character.is_alphanumeric() || "_$.".contains(character)).len();
        let words: Vec<&str> = match typed[..start].trim() {
            "" => command_names().collect(),
            "help" | "h" => {
                command_names().chain(mipskit_assembler::reference().iter().map(|entry| entry.name)).collect()
            }
            _ => self.names.iter().map(String::as_str).collect(),
        };
        let mut matches: Vec<_> = words.into_iter().filter(|word| word.starts_with(&typed[start..])).collect();
        matches.sort_unstable();
        matches.dedup();
        (start, matches.into_iter().map(str::to_owned).collect())
    }
}

impl Completer for Vocabulary {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.completions(&line[..cursor]))
    }
}

impl Hinter for Vocabulary {
    type Hint = String;
}

impl Highlighter for Vocabulary {}
impl Validator for Vocabulary {}
impl Helper for Vocabulary {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completion_depends_on_the_command() {
        let vocabulary = Vocabulary { names: ["$sp", "$s0", "total"].map(String::from).into() };
        let complete = |typed| vocabulary.completions(typed);
        assert_eq!(complete("bac"), (0, ["back", "backi", "backtrace"].map(String::from).into()));
        assert_eq!(complete("help addi"), (5, ["addi", "addiu"].map(String::from).into()));
        assert_eq!(complete("print 8($s"), (8, ["$s0", "$sp"].map(String::from).into()));
    }
}
