//! Talks to allocators and spill policies that are external programs. The compiler sends one line of JSON and reads one
//! back. The code that supplies the [`ExternalProgram`] decides how the program is started.

use std::cell::RefCell;
use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Candidate;
use super::problem::VERSION;

/// An error shows this many characters of an answer that cannot be read.
const SHOWN_CHARACTERS: usize = 80;

/// An external program that answers the allocator's questions.
pub trait ExternalProgram: Send + Sync {
    /// Returns the name that the user gave, such as `exec:python3 allocator.py`.
    fn name(&self) -> &str;

    /// Starts the program. One conversation serves all the functions of a build.
    fn start(&self) -> Result<Box<dyn Conversation>, String>;
}

impl fmt::Debug for dyn ExternalProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The connection to a running [`ExternalProgram`].
pub trait Conversation {
    /// Sends a line and returns the reply, or the reason why none came.
    fn ask(&mut self, question: String) -> Result<String, String>;
}

/// An external program that is started when the first question is asked.
pub struct LazyConversation<'a> {
    external: &'a dyn ExternalProgram,
    conversation: RefCell<Option<Box<dyn Conversation>>>,
}

impl<'a> LazyConversation<'a> {
    pub fn new(external: &'a dyn ExternalProgram) -> Self {
        Self { external, conversation: RefCell::new(None) }
    }

    pub fn ask<T: DeserializeOwned>(&self, question: String) -> Result<T, String> {
        let conversation = &mut *self.conversation.borrow_mut();
        let conversation = match conversation {
            Some(started) => started,
            None => conversation.insert(self.external.start()?),
        };
        let line = conversation.ask(question)?;
        serde_json::from_str(&line).map_err(|error| {
            let start: String = line.trim_end().chars().take(SHOWN_CHARACTERS).filter(|it| !it.is_control()).collect();
            format!("its answer is malformed: {error}; the answer begins `{start}`")
        })
    }

    /// Asks a spill policy which of the candidates to spill.
    pub fn choose(&self, function: &str, candidates: &[Candidate]) -> Result<usize, String> {
        #[derive(Serialize)]
        struct Question<'a> {
            version: u32,
            function: &'a str,
            candidates: &'a [Candidate],
        }
        #[derive(Deserialize)]
        #[serde(expecting = r#"an object such as {"spill": 0}"#)]
        struct Reply {
            spill: usize,
        }

        let question = serde_json::to_string(&Question { version: VERSION, function, candidates });
        match self.ask(question.expect("a question is plain data"))? {
            Reply { spill } if spill < candidates.len() => Ok(spill),
            Reply { spill } => Err(format!("it chose candidate {spill}, but the last is {}", candidates.len() - 1)),
        }
    }
}
