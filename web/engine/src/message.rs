//! Errors, warnings, violations and faults, in the form that the page shows.

use mipskit_assembler::Location;
use mipskit_diagnostics::{Diagnostic, Excerpt};
use mipskit_driver::Error;
use serde::{Deserialize, Serialize};

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

impl From<Location<'_>> for Place {
    fn from(location: Location) -> Self {
        Self { file: location.file.to_owned(), line: location.line }
    }
}

impl From<&Excerpt> for Place {
    fn from(excerpt: &Excerpt) -> Self {
        Self { file: excerpt.file.clone(), line: excerpt.line }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    is_error: bool,
    title: String,
    help: Option<String>,
    /// The whole message, as the command line prints it.
    text: String,
    place: Option<Place>,
    /// The characters to underline. A column or a length of 0 means the rest of the line.
    column: u32,
    length: u32,
    /// The moment of the run at which it was given. A message about building has none.
    pub position: Option<u64>,
    pub ways_back: Vec<WayBack>,
}

/// An earlier moment that explains a message about a run.
#[derive(Serialize)]
pub struct WayBack {
    pub reason: String,
    pub cause: Cause,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Cause {
    /// The last time that this line ran.
    Line(Place),
    /// The last change of this register, or the last store to this address or variable.
    Write(String),
}

impl From<&Diagnostic> for Message {
    fn from(diagnostic: &Diagnostic) -> Self {
        let excerpt = diagnostic.excerpt.as_deref().filter(|excerpt| excerpt.line != 0);
        Self {
            is_error: diagnostic.is_error(),
            title: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            text: diagnostic.to_string(),
            place: excerpt.map(Place::from),
            column: excerpt.map_or(0, |excerpt| excerpt.column),
            length: excerpt.map_or(0, |excerpt| excerpt.length),
            position: None,
            ways_back: Vec::new(),
        }
    }
}

/// Why a request could not be served.
pub struct Failure(pub Vec<Message>);

impl From<&[Diagnostic]> for Failure {
    fn from(diagnostics: &[Diagnostic]) -> Self {
        Self(diagnostics.iter().map(Message::from).collect())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        error.diagnostics().into()
    }
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Error::new(cause).into()
    }
}

impl From<&str> for Failure {
    fn from(cause: &str) -> Self {
        Error::new(cause).into()
    }
}
