//! Renders diagnostics as text for a terminal.

use std::fmt;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::{Diagnostic, Excerpt, Severity};

impl Diagnostic {
    /// Returns the message with ANSI colours. `Display` gives the same text without them.
    pub fn coloured(&self) -> String {
        Renderer::styled().render(&self.groups())
    }

    fn groups(&self) -> Vec<Group<'_>> {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut groups = Vec::new();
        let mut group =
            Group::with_title(level.primary_title(&self.message)).elements(self.excerpt.as_deref().map(show));
        for note in &self.notes {
            group = match &note.excerpt {
                Some(excerpt) => {
                    groups.push(group);
                    Level::NOTE.primary_title(&note.message).element(show(excerpt))
                }
                None => group.element(Level::NOTE.message(&note.message)),
            };
        }
        groups.push(group.elements(self.help.iter().map(|help| Level::HELP.message(help))));
        groups
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Renderer::plain().render(&self.groups()))
    }
}

fn show(excerpt: &Excerpt) -> Element<'_> {
    let Some(text) = &excerpt.text else {
        let origin = Origin::path(&excerpt.file);
        return if excerpt.line == 0 { origin } else { origin.line(excerpt.line as usize) }.into();
    };
    let offset = |characters: u32| text.char_indices().nth(characters as usize).map_or(text.len(), |(at, _)| at);
    let span = match excerpt.column {
        0 => text.len() - text.trim_start().len()..text.len(),
        column if excerpt.length == 0 => {
            let (start, rest) = (offset(column - 1), &text[offset(column - 1)..]);
            start
                ..start
                    + rest[..rest.find(" #").or(rest.find("\t#")).filter(|&end| end > 0).unwrap_or(rest.len())]
                        .trim_end()
                        .len()
        }
        column => offset(column - 1)..offset((column - 1).saturating_add(excerpt.length)),
    };
    let snippet = Snippet::source(text).path(&excerpt.file).line_start(excerpt.line as usize);
    snippet.annotation(AnnotationKind::Primary.span(span)).into()
}
